"""Finds a place for each of a graph's labels, clear of the others and nearest to its owner.

A label that has no such place is left out; pointing at its state or action still shows it.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

Direction = tuple[int, int]
ABOVE, BELOW, LEFT_OF, RIGHT_OF = (0, -1), (0, 1), (-1, 0), (1, 0)
DIAGONALS = (1, 1), (-1, 1), (-1, -1), (1, -1)
LINE_PENALTY = 2.5  # Covering a line counts as much as being this many places down the list.


class LabelPlace(NamedTuple):
    """A place that a label could take, and the form that its text would have there."""

    box: QRectF
    form: str = ""


def beside(centre: QPointF, gap: float, size: QSizeF, direction: Direction) -> QRectF:
    """Return a box that lies `gap` pixels from a point, in a direction."""
    across, down = direction
    gap *= 0.75 if across and down else 1
    box = QRectF(QPointF(), size)
    offset = QPointF(across * (gap + size.width() / 2), down * (gap + size.height() / 2))
    box.moveCenter(centre + offset)
    return box


class LabelLayout:
    """Places labels greedily, so those that matter most should come first."""

    def __init__(self, bounds: QRectF, line_points: np.ndarray) -> None:
        """`line_points` are [point, (x, y)] along the lines that labels should rather not cover."""
        self._bounds = bounds
        self._line_points = line_points
        self._taken = np.zeros((0, 4))  # [box, (left, top, right, bottom)]

    def keep_clear(self, box: QRectF) -> None:
        """Mark a box as occupied."""
        self._taken = np.vstack([self._taken, _sides(box)])

    def place(
        self,
        candidates: Iterable[LabelPlace],
        owner: QPointF | None = None,
        rivals: np.ndarray | None = None,
        on_line: np.ndarray | None = None,
    ) -> LabelPlace | None:
        """Take the best free candidate, if any. Earlier ones are preferred.

        It must be nearer to `owner` than to any of the points `rivals`. `on_line` says which of the
        line points belong to the label's own line, which it may cover.
        """
        best, least_cost = None, np.inf
        points = self._line_points if on_line is None else self._line_points[~on_line]
        for rank, candidate in enumerate(self._within_bounds(candidates)):
            if rank >= least_cost:
                break
            box = candidate.box
            if not self._is_free(box) or not _is_nearest(box, owner, rivals):
                continue
            left, top, right, bottom = _sides(box)
            is_covered = (points > (left, top)).all(axis=1) & (points < (right, bottom)).all(axis=1)
            cost = rank + LINE_PENALTY * min(int(is_covered.sum()), 3)
            if cost < least_cost:
                best, least_cost = candidate, cost
        if best is not None:
            self.keep_clear(best.box)
        return best

    def moved_inside(self, box: QRectF) -> QRectF:
        """Return a box, moved by as little as brings it within the bounds."""
        bounds = self._bounds
        left = max(bounds.left(), min(box.left(), bounds.right() - box.width()))
        top = max(bounds.top(), min(box.top(), bounds.bottom() - box.height()))
        return QRectF(QPointF(left, top), box.size())

    def _within_bounds(self, candidates: Iterable[LabelPlace]) -> Iterator[LabelPlace]:
        for box, form in candidates:
            if box.width() <= self._bounds.width():
                yield LabelPlace(self.moved_inside(box), form)

    def _is_free(self, box: QRectF) -> bool:
        left, top, right, bottom = _sides(box.adjusted(0.1, 0.1, -0.1, -0.1))
        starts_before = (self._taken[:, :2] < (right, bottom)).all(axis=1)
        return not (starts_before & (self._taken[:, 2:] > (left, top)).all(axis=1)).any()


def _sides(box: QRectF) -> tuple[float, float, float, float]:
    return box.left(), box.top(), box.right(), box.bottom()


def _is_nearest(box: QRectF, owner: QPointF | None, rivals: np.ndarray | None) -> bool:
    """Return whether no rival is nearer than the owner to the middle of a box."""
    if owner is None or rivals is None:
        return True
    middle = np.array(box.center().toTuple())
    own_distance = np.hypot(*(middle - owner.toTuple()))
    return bool(np.hypot(*(rivals - middle).T).min() >= own_distance - 1e-6)

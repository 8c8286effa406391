"""Finds places for the labels of a plot's lines. All is in pixels, with y pointing down."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

CLEARANCE = 3  # between a label and any line
GAP = 6  # between a label and the point of its own line that it stands by
SAMPLES = 300  # points along a line that are tested against a label
TRIED_POINTS = 40


def spread(
    wanted: Sequence[float], heights: Sequence[float], top: float, bottom: float
) -> list[float]:
    """Return a centre for each label, near the wanted one, so that none overlap.

    The labels keep their order, and stay between `top` and `bottom` if they fit there.
    """
    order = np.argsort(wanted, kind="stable")
    sizes = np.asarray(heights, float)[order]
    packed = np.cumsum(sizes) - sizes / 2  # the centres of a stack that starts at 0
    # Each block of labels that touch is shifted by the mean of the shifts that they want.
    blocks: list[list[float]] = []
    for shift in np.asarray(wanted, float)[order] - packed:
        blocks.append([shift])
        while len(blocks) > 1 and np.mean(blocks[-2]) > np.mean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = np.array([np.mean(block) for block in blocks for _ in block])
    centres = np.empty(len(order))
    centres[order] = packed + np.maximum(np.minimum(shifts, bottom - sizes.sum()), top)
    return list(centres)


def sampled(points: np.ndarray, area: QRectF) -> np.ndarray:
    """Return closely spaced points along the parts of a polyline that are in an area."""
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) > 1:
        count = max(2, 4 * SAMPLES // len(points))
        points = np.linspace(points[:-1], points[1:], count, axis=1).reshape(-1, 2)
    return points[_inside(points, area)]


def place_by_line(
    own: np.ndarray, size: tuple[float, float], data: np.ndarray, taken: list[QRectF], area: QRectF
) -> QRectF | None:
    """Return a free box that touches a line, as near to its end as possible, if there is one."""
    width, height = size
    for x, y in own[:: -(len(own) // TRIED_POINTS + 1)].tolist():
        for left, top in (
            (x + GAP, y - height / 2),
            (x + GAP / 2, y + GAP / 2),
            (x - width - GAP, y - height / 2),
            (x - width - GAP / 2, y - height - GAP / 2),
            (x - width / 2, y - height - GAP),
            (x - width / 2, y + GAP),
        ):
            box = QRectF(left, top, width, height)
            around = box.adjusted(-CLEARANCE, -CLEARANCE, CLEARANCE, CLEARANCE)
            is_free = area.contains(box) and not any(map(around.intersects, taken))
            if is_free and not _inside(data, around).any():
                return box
    return None


def _inside(points: np.ndarray, box: QRectF) -> np.ndarray:
    x, y = points.T
    return (box.left() <= x) & (x <= box.right()) & (box.top() <= y) & (y <= box.bottom())

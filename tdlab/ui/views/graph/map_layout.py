"""Computes where the maps of a world with two or more axes lie on screen."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from tdlab.ui.views.charts.text import line_height, tick_metrics
from tdlab.worlds.finite.state_layout import NO_STATE, StateLayout

# In pixels.
GAP = 10  # between maps
LARGEST_CELL = 64
WIDEST_LABEL = 70
MOST_ELONGATED = 1.7  # the ratio of a cell's longer side to its shorter
MOST_SEPARATE_SLICES = 4  # With more, each map shows both the values and the policy.


@dataclass(frozen=True)
class MapLayout:
    """Places a map for each slice of a layout, in each of `kinds` groups, such as value and policy.

    A slice is what remains when all but the last two axes are fixed.
    """

    layout: StateLayout
    kinds: int
    width: float
    height: float
    heading_height: float  # above each group

    @cached_property
    def states(self) -> np.ndarray:
        """[slice, row from the top, column]: the state of each cell."""
        states = self.layout.states.reshape(-1, *self.layout.states.shape[-2:])
        return states if self.layout.axes[-2].downward else states[:, ::-1]

    @cached_property
    def slice_titles(self) -> list[str]:
        """What is fixed in each slice. The only slice of two axes has an empty title."""
        named = [
            [f"{axis.name} {label}".strip() for label in axis.labels]
            for axis in self.layout.axes[:-2]
        ]
        return [", ".join(parts) for parts in product(*named)]

    @cached_property
    def label_width(self) -> float:
        """The width of the labels of the vertical axis."""
        longest = sorted(self.layout.axes[-2].labels, key=len)[-3:]
        return min(WIDEST_LABEL, max(map(tick_metrics().horizontalAdvance, longest))) + 5

    @cached_property
    def maps(self) -> list[list[QRectF]]:
        """[kind][slice]: the rectangle of each map, in the arrangement with the largest cells."""
        options = (
            self._arranged(side_by_side, columns)
            for side_by_side in (True, False)
            for columns in range(1, len(self.states) + 1)
            if len(self.states) % columns == 0
        )
        return max(options, key=lambda maps: maps[0][0].width() * maps[0][0].height())

    def group(self, kind: int) -> QRectF:
        """Return the rectangle around the maps of one kind."""
        return self.maps[kind][0] | self.maps[kind][-1]

    def heading(self, kind: int) -> QRectF:
        """Return where the heading of a group lies."""
        group = self.group(kind)
        top = group.top() - self._title_height - self.heading_height
        has_neighbour = kind + 1 < self.kinds and self.group(kind + 1).left() > group.left()
        right = self.group(kind + 1).left() - GAP if has_neighbour else self.width
        return QRectF(group.left(), top, right - group.left(), self.heading_height)

    def cell_of(self, state: int, kind: int) -> QRectF | None:
        """Return a state's cell in the maps of one kind, if it has one."""
        index = self._indices.get(state)
        if index is None:
            return None
        which, row, column = map(int, np.unravel_index(index, self.states.shape))
        return self._cell(self.maps[kind][which], row, column)

    def state_at(self, point: QPointF) -> int | None:
        """Return the state whose cell, in any map, includes a pixel."""
        for maps in self.maps:
            for states, box in zip(self.states, maps, strict=True):
                first = self._cell(box, 0, 0)
                row = math.floor((point.y() - box.top()) / first.height())
                column = math.floor((point.x() - box.left()) / first.width())
                if 0 <= row < states.shape[0] and 0 <= column < states.shape[1]:
                    return None if states[row, column] == NO_STATE else int(states[row, column])
        return None

    @cached_property
    def _indices(self) -> dict[int, int]:
        return {state: index for index, state in enumerate(self.states.ravel().tolist())}

    @property
    def _title_height(self) -> float:
        return line_height() if len(self.states) > 1 else 2

    def _cell(self, box: QRectF, row: int, column: int) -> QRectF:
        width, height = box.width() / self.states.shape[2], box.height() / self.states.shape[1]
        return QRectF(box.left() + column * width, box.top() + row * height, width, height)

    def _arranged(self, side_by_side: bool, columns: int) -> list[list[QRectF]]:
        count, cells_down, cells_across = self.states.shape
        rows = count // columns
        groups_across, groups_down = (self.kinds, 1) if side_by_side else (1, self.kinds)
        # What each group needs beside its maps.
        left = line_height() + self.label_width
        spare_x = left + GAP * columns
        spare_y = self.heading_height + rows * self._title_height + 2 * line_height() + 2
        cell_width = max(1, (self.width / groups_across - spare_x) / columns) / cells_across
        cell_height = max(1, (self.height / groups_down - spare_y) / rows) / cells_down
        longest = min(LARGEST_CELL, MOST_ELONGATED * min(cell_width, cell_height))
        width = cells_across * min(cell_width, longest)
        height = cells_down * min(cell_height, longest, 1.25 * cell_width)

        group_width, group_height = spare_x + columns * width, spare_y + rows * height
        x = (self.width - groups_across * group_width) / 2 + left
        y = (self.height - groups_down * group_height) / 2 + self.heading_height
        maps = []
        for kind in range(self.kinds):
            offset = (
                QPointF(kind * group_width, 0) if side_by_side else QPointF(0, kind * group_height)
            )
            first = QRectF(x, y + self._title_height, width, height).translated(offset)
            places = product(range(rows), range(columns))
            step_x, step_y = width + GAP, height + self._title_height
            maps.append([first.translated(j * step_x, i * step_y) for i, j in places])
        return maps

"""Decides where a cell's numbers go, and finds the places that they leave for marks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF

from tdlab.ui.views.grid.cell_geometry import CellGeometry
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.fitted_text import fitting_size
from tdlab.worlds.finite.grid import Cell

# In cells: in an undivided cell the number moves up, and the agent and the arrow move down.
NUMBER_LIFT = 0.11
MARK_DROP = 0.26
DIGIT_HEIGHT = 0.8  # of the font size, with a little room above and below


def smallest_cell_with_numbers(geometry: CellGeometry) -> int:
    """Return the size of the smallest cell, in pixels, in which every facet's number is legible."""
    if not geometry.actions:
        size = 28
    elif geometry.triangles:
        size = 54
    else:
        size = 78
    return size * theme.legible(9) // 9


@dataclass(frozen=True)
class Placement:
    """The positions and sizes, in pixels, of all that is drawn in the cells."""

    viewport: Viewport
    geometry: CellGeometry
    has_numbers: bool

    # Numbers

    @cached_property
    def font_size(self) -> int:
        proportional = 9 * self.viewport.cell_size / smallest_cell_with_numbers(self.geometry)
        proportional *= theme.legible(9) / 9
        size = round(proportional if proportional < 12 else 12 + (proportional - 12) * 0.55)
        return fitting_size("0.00", self.number_width, size)

    @property
    def number_width(self) -> float:
        """The width that any one number may take."""
        if not self.geometry.actions:
            return min(0.86 * self.viewport.cell_size, 18 + 0.5 * self.viewport.cell_size)
        return (0.35 if self.geometry.triangles else 0.3) * self.viewport.cell_size

    def value_offset(self, facet: int | None) -> QPointF:
        """Return where a facet's value is, from the centre of its cell."""
        if self.has_numbers and not self.geometry.actions:
            down, right = -NUMBER_LIFT, 0.0
        elif self.has_numbers and facet is not None and facet == self.geometry.exit_facet:
            down, right = 1 / 3, 0.0  # below the agent, and clear of the exit's label
        else:
            down, right = self.geometry.label_offset(facet)
        return QPointF(right, down) * self.viewport.cell_size

    def value_position(self, cell: Cell, facet: int | None) -> QPointF:
        return self.viewport.centre(cell) + self.value_offset(facet)

    def number_box(self, cell: Cell, facet: int | None) -> QRectF:
        """Return the box within which a facet's digits stay."""
        box = QRectF(0, 0, self.number_width, DIGIT_HEIGHT * self.font_size)
        box.moveCenter(self.value_position(cell, facet))
        return box

    @property
    def frame_margin(self) -> float:
        """The room above and below a number, within the frame that marks it."""
        return 0.25 * self.font_size + 1.5

    # Marks

    @property
    def centre_has_number(self) -> bool:
        return self.has_numbers and "stay" in self.geometry.actions

    @property
    def mark_radius(self) -> float:
        """The radius of the agent, and of the disc behind a cell's arrows."""
        size = self.viewport.cell_size
        if self.has_numbers:
            return size * (0.11 if self.geometry.actions else 0.16)
        return max(4.0, min(0.22 * size, 4 + 0.1 * size))

    @property
    def line_width(self) -> float:
        size = self.viewport.cell_size
        return max(1.4, min(size / 20, 1.4 + size / 70))

    @property
    def tag_font_size(self) -> int:
        return round(max(9.0, min(self.viewport.cell_size / 6.5, 6 + self.viewport.cell_size / 15)))

    def anchor(self, cell: Cell) -> QPointF:
        """Return where a cell's agent and arrows go."""
        drop = MARK_DROP if self.has_numbers and not self.geometry.actions else 0.0
        return self.viewport.corner(cell[0] + 0.5 + drop, cell[1] + 0.5)

    def bulge(self, start: Cell, end: Cell) -> float:
        """Return how far the line of a move must bend aside, to pass between the numbers."""
        is_level, is_upright = start[0] == end[0], start[1] == end[1]
        if not self.has_numbers or is_level == is_upright:
            cells = 0.0
        elif self.geometry.triangles:
            cells = 0.26 if is_level else 0.33
        elif self.geometry.actions:
            cells = 1 / 6
        else:
            cells = 0.0 if is_level else 0.44
        return cells * self.viewport.cell_size

    def is_clear(self, box: QRectF) -> bool:
        """Return whether a box keeps off the places of numbers, in whichever cells it reaches."""
        if not self.has_numbers:
            return True
        top, left = self.viewport.point_at(box.topLeft())
        bottom, right = self.viewport.point_at(box.bottomRight())
        return not any(
            box.intersects(self.number_box((row, column), facet))
            for row in range(math.floor(top), math.floor(bottom) + 1)
            for column in range(math.floor(left), math.floor(right) + 1)
            for facet in range(max(1, len(self.geometry.moves)))
        )

    def first_clear(self, boxes: Iterable[QRectF]) -> QRectF | None:
        return next(filter(self.is_clear, boxes), None)

    def tag_box(
        self, cell: Cell, width: float, height: float, at_right: bool, in_corner: bool = False
    ) -> QRectF | None:
        """Return a place for a tag at one side of a cell, or None if the numbers leave none.

        That is a corner or else, unless it must be `in_corner`, a gap between two rows of numbers.
        """
        outer = self.viewport.box(cell).adjusted(1.5, 1.5, -1.5, -1.5)
        left = outer.right() - width if at_right else outer.left()
        tops = [outer.top(), outer.bottom() - height]
        if not in_corner:
            tops.append(self.viewport.corner(cell[0] + 0.33, 0).y() - height / 2)
        boxes = [QRectF(left, top, width, height) for top in tops]
        if self.has_numbers and not self.geometry.actions and in_corner:
            # The lower corners are near the arrow, and a long tag must also clear a number's frame.
            clears_frame = self.is_clear(boxes[0].adjusted(0, 0, 0, self.frame_margin))
            return boxes[0] if clears_frame else None
        return self.first_clear(boxes)

"""Converts between a grid's cells and a widget's pixels, under zoom and pan."""

import math
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF

from tdlab.worlds.finite.grid import Cell
from tdlab.worlds.finite.strokes import Point

# All in pixels. The left and top margins hold the row and column numbers.
LEFT_MARGIN = 20
DIGIT_WIDTH = 7  # the left margin grows by this for each digit of a row's number beyond two
TOP_MARGIN = 16
RIGHT_MARGIN = 3
BOTTOM_MARGIN = 3
LARGEST_FITTED_CELL = 260
LARGEST_CELL = 320
SMALLEST_WHOLE_CELL = 12  # from this size up, a fitted cell is a whole number of pixels


def _area_within_margins(shape: tuple[int, int], widget_size: tuple[int, int]) -> QRectF:
    left = LEFT_MARGIN + DIGIT_WIDTH * max(0, len(str(shape[0] - 1)) - 2)
    width = max(8, widget_size[0] - left - RIGHT_MARGIN)
    height = max(8, widget_size[1] - TOP_MARGIN - BOTTOM_MARGIN)
    return QRectF(left, TOP_MARGIN, width, height)


def _fit(rows: int, columns: int, area: QRectF, largest: float) -> tuple[float, float, float]:
    """Return the cell size, left and top of so many cells, centred and as large as fits."""
    cell_size = min(area.width() / columns, area.height() / rows, largest)
    if cell_size >= SMALLEST_WHOLE_CELL:
        cell_size = math.floor(cell_size)
    left = round(area.left() + (area.width() - columns * cell_size) / 2)
    top = round(area.top() + (area.height() - rows * cell_size) / 2)
    return cell_size, left, top


@dataclass(frozen=True)
class Viewport:
    """The position and size of a grid within a widget."""

    shape: tuple[int, int]  # rows, columns
    widget_size: tuple[int, int]  # width, height
    cell_size: float  # the side of a cell, in pixels
    left: float  # of the grid's first column, which may lie outside the widget
    top: float
    crop: tuple[float, float, float, float] | None = (
        None  # x, y, width and height of all that shows
    )

    @classmethod
    def fitting(cls, shape: tuple[int, int], widget_size: tuple[int, int]) -> "Viewport":
        """Return the viewport that shows the whole grid, centred and as large as fits."""
        area = _area_within_margins(shape, widget_size)
        return cls(shape, widget_size, *_fit(*shape, area, LARGEST_FITTED_CELL))

    @classmethod
    def showing(
        cls, shape: tuple[int, int], rows: range, columns: range, box: QRectF
    ) -> "Viewport":
        """Return the viewport that fits only some rows and columns into a box, without rulers."""
        size, left, top = _fit(len(rows), len(columns), box, math.inf)
        crop = left, top, len(columns) * size, len(rows) * size
        widget_size = math.ceil(box.right()) + 1, math.ceil(box.bottom()) + 1
        return cls(
            shape, widget_size, size, left - columns.start * size, top - rows.start * size, crop
        )

    @property
    def has_rulers(self) -> bool:
        return self.crop is None

    @property
    def area(self) -> QRectF:
        """The part of the widget that is left for the grid."""
        return (
            QRectF(*self.crop) if self.crop else _area_within_margins(self.shape, self.widget_size)
        )

    @property
    def visible_rect(self) -> QRectF:
        """The part of the widget that the grid covers."""
        whole = QRectF(
            self.left, self.top, self.shape[1] * self.cell_size, self.shape[0] * self.cell_size
        )
        return whole & self.area

    def panned(self, right: float, down: float) -> "Viewport":
        """Return this viewport moved by some pixels, but never so far that the grid is lost."""

        def clamp(start: float, cells: int, area_start: float, area_length: float) -> float:
            in_sight = min(area_length, cells * self.cell_size) / 2
            lowest = area_start + in_sight - cells * self.cell_size
            highest = area_start + area_length - in_sight
            return min(highest, max(lowest, start))

        area = self.area
        left = clamp(self.left + right, self.shape[1], area.left(), area.width())
        top = clamp(self.top + down, self.shape[0], area.top(), area.height())
        return replace(self, left=left, top=top)

    def zoomed(self, factor: float, about: QPointF) -> "Viewport":
        """Return this viewport scaled about a pixel, to no less than the whole grid's size."""
        row, column = self.point_at(about)
        smallest = Viewport.fitting(self.shape, self.widget_size).cell_size
        cell_size = min(LARGEST_CELL, max(smallest, self.cell_size * factor))
        moved = replace(
            self,
            cell_size=cell_size,
            left=about.x() - column * cell_size,
            top=about.y() - row * cell_size,
        )
        return moved.panned(0, 0)

    def point_at(self, position: QPointF) -> Point:
        """Return the fractional (row, column) at a pixel."""
        row = (position.y() - self.top) / self.cell_size
        column = (position.x() - self.left) / self.cell_size
        return row, column

    def corner(self, row: float, column: float) -> QPointF:
        """Return the pixel at a fractional (row, column): for whole ones, a cell's top left."""
        return QPointF(self.left + column * self.cell_size, self.top + row * self.cell_size)

    def centre(self, cell: Cell) -> QPointF:
        return self.corner(cell[0] + 0.5, cell[1] + 0.5)

    def box(self, cell: Cell) -> QRectF:
        return QRectF(self.corner(*cell), self.corner(cell[0] + 1, cell[1] + 1))

    def visible_cells(self) -> tuple[range, range]:
        """Return the rows and the columns that are at least partly in sight."""
        visible = self.visible_rect
        top, left = self.point_at(visible.topLeft())
        bottom, right = self.point_at(visible.bottomRight())
        rows = range(max(0, int(top)), min(self.shape[0], math.ceil(bottom)))
        columns = range(max(0, int(left)), min(self.shape[1], math.ceil(right)))
        return rows, columns

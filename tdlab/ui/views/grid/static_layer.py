"""Draws the rulers and the lines of a grid, which do not change from step to step."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from tdlab.ui.views.grid.cell_geometry import CellGeometry
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE, RIGHT
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import can_stand

WIND_COLOUR = "#c9d0de"  # a grey, since any hue might be taken for a value
# The smallest cells, in pixels, that get each kind of detail.
SMALLEST_WITH_LINES = 7
SMALLEST_WITH_LABELS = 22
RULER_STRIDES = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def draw_rulers(painter: QPainter, viewport: Viewport) -> None:
    """Number the columns above the grid and the rows to its left."""
    visible = viewport.visible_rect
    rows, columns = viewport.visible_cells()
    painter.setFont(theme.text_font(11))
    painter.setPen(theme.MUTED)
    digits = len(str(max(viewport.shape)))
    for column in _round_numbers(columns, (8 * digits + 6) / viewport.cell_size):
        x = viewport.centre((0, column)).x()
        if visible.left() <= x <= visible.right():
            painter.drawText(QRectF(x - 20, visible.top() - 16, 40, 15), CENTRE, str(column))
    for row in _round_numbers(rows, 15 / viewport.cell_size):
        y = viewport.centre((row, 0)).y()
        if visible.top() <= y <= visible.bottom():
            painter.drawText(QRectF(visible.left() - 44, y - 8, 40, 16), RIGHT, str(row))


def _round_numbers(numbers: range, least_stride: float) -> range:
    """Return the multiples of the smallest round stride that keeps the labels apart."""
    stride = next((stride for stride in RULER_STRIDES if stride >= least_stride), 10_000)
    return range(math.ceil(numbers.start / stride) * stride, numbers.stop, stride)


def draw_lines(painter: QPainter, viewport: Viewport, world: Grid, geometry: CellGeometry) -> None:
    """Draw the lines between cells, and those between facets where there is room."""
    if viewport.cell_size < SMALLEST_WITH_LINES:
        return
    if viewport.cell_size >= SMALLEST_WITH_LABELS:
        if geometry.actions:
            _draw_facet_lines(painter, viewport, world, geometry)
        painter.setPen(theme.pen(theme.RULE, 1.2))
    else:
        painter.setPen(theme.pen(theme.faded(theme.RULE, 90 / 255), 0.8))
    painter.drawLines(_grid_lines(viewport))


def _draw_facet_lines(
    painter: QPainter, viewport: Viewport, world: Grid, geometry: CellGeometry
) -> None:
    """Divide each cell that has moves into its triangles, or its 3 × 3 block."""
    if geometry.triangles:
        in_cell = [(0.0, 0.0, 1.0, 1.0), (0.0, 1.0, 1.0, 0.0)]
    else:
        in_cell = [line for at in (1 / 3, 2 / 3) for line in ((at, 0, at, 1), (0, at, 1, at))]
    corner = viewport.corner
    painter.setPen(theme.pen(theme.faded(theme.FACET_LINE, 0.9), min(1.5, viewport.cell_size / 60)))
    painter.drawLines(
        [
            QLineF(corner(row + top, column + left), corner(row + bottom, column + right))
            for row, column in cells_in_sight(viewport, can_stand(world.tiles))
            for top, left, bottom, right in in_cell
        ]
    )


def _grid_lines(viewport: Viewport) -> list[QLineF]:
    rows, columns = viewport.visible_cells()
    top, bottom, left, right = rows.start, rows.stop, columns.start, columns.stop
    corner = viewport.corner
    across = [QLineF(corner(y, left), corner(y, right)) for y in range(top, bottom + 1)]
    return across + [QLineF(corner(top, x), corner(bottom, x)) for x in range(left, right + 1)]


def cells_in_sight(viewport: Viewport, mask: np.ndarray) -> list[Cell]:
    """Return the cells in sight for which the mask is true, row by row."""
    rows, columns = viewport.visible_cells()
    offsets = np.argwhere(mask[rows.start : rows.stop, columns.start : columns.stop])
    return [(row + rows.start, column + columns.start) for row, column in offsets.tolist()]

"""What a page adds to the sandbox's drawing of a grid, so that the back row can see it."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPolygonF

from tdlab.explain.symbols import OLD
from tdlab.ui.slides.drawing import draw_arrow
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import DIRECTIONS

SMALLEST_CELL = 14  # for any of these marks, in pixels


def tint_wind(painter: QPainter, viewport: Viewport, grid: Grid, scene: GridScene) -> None:
    """Tint each windy cell, the more the stronger its wind."""
    strengths = np.abs(grid.wind).max(axis=2)
    if viewport.cell_size >= SMALLEST_CELL:
        for row, column in np.argwhere(strengths).tolist():
            colour = theme.faded(theme.ACCENT, 0.09 * min(int(strengths[row, column]), 3))
            painter.fillRect(viewport.box((row, column)), colour)


def draw_trail(painter: QPainter, viewport: Viewport, grid: Grid, scene: GridScene) -> None:
    """Draw the episode's moves so far as one line."""
    trail = scene.frame.trail[:, :, 0]
    states = [*trail[:, 0].tolist(), *trail[-1:, 1].tolist()]
    points = [viewport.centre(grid.cell(state)) for state in states]
    if len(points) > 1 and not grid.acting_cells[grid.cell(states[-1])]:
        points[-1] = points[-1] * 0.6 + points[-2] * 0.4  # It stops short of a goal's label.
    painter.setPen(theme.pen(theme.faded(theme.MUTED, 0.75), 2.4))
    painter.drawPolyline(QPolygonF(points))


def draw_action_arrows(
    painter: QPainter, viewport: Viewport, grid: Grid, amounts: np.ndarray
) -> None:
    """Draw an arrow for each move whose amount, in [state, action], is not 0."""
    if viewport.cell_size < SMALLEST_CELL:
        return
    for state, action in np.argwhere(np.nan_to_num(amounts)).tolist():
        down, right = DIRECTIONS.get(grid.action_names[action], (0, 0))
        centre = viewport.centre(grid.cell(state))
        reach = QPointF(right, down) * 0.36 * viewport.cell_size
        width = viewport.cell_size / 13
        draw_arrow(painter, centre - reach, centre + reach, theme.PARTS[OLD], width)

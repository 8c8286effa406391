"""What a page adds to the sandbox's drawing of a grid, so that the back row can see it."""

from dataclasses import replace
from functools import lru_cache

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


@lru_cache(4)
def without_wind(grid: Grid) -> Grid:
    """Return a grid for which the sandbox draws no badges, since `draw_wind` takes their place."""
    return replace(grid, wind=np.zeros_like(grid.wind)) if grid.windy.any() else grid


def draw_wind(painter: QPainter, viewport: Viewport, grid: Grid, scene: GridScene) -> None:
    """Tint each windy cell, and draw a chevron for each cell by which its wind pushes."""
    if viewport.cell_size < SMALLEST_CELL:
        return
    grid = scene.world
    unit = viewport.cell_size / 7
    painter.setPen(theme.pen(theme.faded(theme.ACCENT, 0.4), 0.3 * unit))
    for row, column in np.argwhere(grid.windy).tolist():
        wind = grid.wind[row, column]
        strength = int(np.abs(wind).max())
        box = viewport.box((row, column))
        painter.fillRect(box, theme.faded(theme.ACCENT, 0.07 * min(strength, 3)))
        down, right = np.sign(wind).tolist()
        along, across = QPointF(right, down) * unit, QPointF(-down, right) * unit
        spacing = min(1.0, 4 / strength)
        for index in range(strength if grid.acting_cells[row, column] else 0):
            tip = box.center() + along * (0.5 + spacing * (index - (strength - 1) / 2))
            painter.drawPolyline(QPolygonF([tip - along + across, tip, tip - along - across]))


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

"""Paints a scene of a grid: its colours, then the static layer, then the marks."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPixmap

from tdlab.ui.views.grid import marks, static_layer
from tdlab.ui.views.grid.cell_geometry import WHOLE_CELL, CellGeometry
from tdlab.ui.views.grid.jumps import draw_jumps
from tdlab.ui.views.grid.raster import Raster
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.overlays import draw_overlay
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import argb, image_of, is_dark
from tdlab.ui.widgets.pictures import pixel_ratio_of
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import Tile

# Where an undivided cell has both a number and an arrow, they move apart by these fractions of it.
NUMBER_LIFT = 0.2
ARROW_DROP = 0.17


class GridRenderer:
    """Paints scenes, and caches the raster and the static layer from one to the next."""

    def __init__(self) -> None:
        self._raster: Raster | None = None
        self._static_key: tuple[Raster, Grid] | None = None
        self._static_pixmap = QPixmap()

    def paint(self, painter: QPainter, viewport: Viewport, world: Grid, scene: GridScene) -> None:
        """Paint a scene. `world` may differ from the scene's by edits that it has yet to show."""
        pixel_ratio = pixel_ratio_of(painter)
        raster = self._raster
        if raster is None or not raster.is_valid_for(viewport, scene.geometry, pixel_ratio):
            raster = self._raster = Raster(viewport, scene.geometry, pixel_ratio)

        layer = scene.layer
        numbers = layer.numbers.take(raster.states, axis=0)
        if layer.scale is None:
            colours = np.full(numbers.shape, argb(theme.BLANK), np.uint32)
        else:
            colours = layer.scale.colours(layer.shade(numbers))
        pixels = raster.pixels(world, colours)  # must outlive the image, which does not copy it
        painter.drawImage(raster.target, image_of(pixels))
        if self._static_key != (raster, world):
            self._static_pixmap = _render_static_layer(raster, world)
            self._static_key = raster, world
        painter.drawPixmap(0, 0, self._static_pixmap)

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(viewport.visible_rect.adjusted(-4, -4, 4, 4))
        if viewport.cell_size >= marks.SMALLEST_WITH_ARROWS:
            _mark_cells(painter, raster, world, scene, colours)
        to_pixels = partial(_unit_square_to_pixels, viewport)
        draw_overlay(painter, to_pixels, scene.overlay, scene.frame)
        _mark_step(painter, viewport, world, scene)


def paint_bare_grid(painter: QPainter, viewport: Viewport, world: Grid) -> None:
    """Paint a grid's tiles, without any values or agent."""
    raster = Raster(viewport, WHOLE_CELL, pixel_ratio_of(painter))
    pixels = raster.pixels(world, np.full((*raster.states.shape, 1), argb(theme.BLANK), np.uint32))
    painter.drawImage(raster.target, image_of(pixels))
    painter.drawPixmap(0, 0, _render_static_layer(raster, world))


def _render_static_layer(raster: Raster, world: Grid) -> QPixmap:
    viewport = raster.viewport
    width, height = viewport.widget_size
    pixmap = QPixmap(round(width * raster.pixel_ratio), round(height * raster.pixel_ratio))
    pixmap.setDevicePixelRatio(raster.pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        static_layer.draw_rulers(painter, viewport)
        painter.setClipRect(viewport.visible_rect)
        static_layer.draw_lines(painter, viewport, world, raster.geometry)
        static_layer.draw_tiles(painter, viewport, world)
        thin_walls = raster.thin_wall_pixels(world)
        if thin_walls is not None:
            painter.drawImage(raster.target, image_of(thin_walls))
        draw_jumps(painter, viewport, world)
    return pixmap


def _mark_cells(
    painter: QPainter, raster: Raster, world: Grid, scene: GridScene, colours: np.ndarray
) -> None:
    """Draw the hatching, arrows and numbers of the visible cells where the agent acts."""
    viewport = raster.viewport
    is_open = world.acting_cells.ravel()[raster.states]
    states = raster.states[is_open]
    is_exit = world.exit_cells.ravel()[states]
    cells = np.column_stack(np.divmod(states, world.shape[1]))
    layer = scene.layer
    if layer.never_ends is not None:
        marks.draw_hatching(painter, viewport, cells[layer.never_ends[states]])

    numbers = None if scene.numbers is None else scene.numbers[states]
    has_one_number = numbers is not None and numbers.shape[1] == 1
    number_geometry = WHOLE_CELL if has_one_number else scene.geometry
    if numbers is not None and number_geometry.exit_facet is not None:
        # Visits, traces and changes have a 0 even for the actions that a cell lacks.
        is_exit_facet = np.arange(numbers.shape[1]) == number_geometry.exit_facet
        numbers = np.where(is_exit[:, None] == is_exit_facet, numbers, np.nan)
    centre_is_taken = numbers is not None and "stay" in number_geometry.actions

    action_scores = None
    if scene.show_fixed_policy:
        action_scores = _fixed_policy_at(world, cells)
    elif scene.show_arrows and not centre_is_taken and layer.action_scores is not None:
        action_scores = layer.action_scores[states]

    lift = 0.0
    if action_scores is not None and len(action_scores) > 0:
        lift = NUMBER_LIFT
        arrow_cells = cells + (ARROW_DROP, 0) if has_one_number else cells
        small = numbers is not None
        moves = CellGeometry(world.action_names).moves
        move_scores = action_scores[~is_exit, : len(moves)]
        marks.draw_greedy_arrows(
            painter, viewport, moves, arrow_cells[~is_exit], move_scores, small
        )
    if numbers is not None:
        on_dark = is_dark(colours[is_open])
        marks.draw_numbers(painter, viewport, number_geometry, cells, numbers, on_dark, lift)


def _fixed_policy_at(world: Grid, cells: np.ndarray) -> np.ndarray:
    """Return the painted policy's probabilities as [cell, action], 0 where nothing is painted."""
    policies = (world.policy.get((row, column), {}) for row, column in cells.tolist())
    return np.array([[policy.get(name, 0.0) for name in world.action_names] for policy in policies])


def _mark_step(painter: QPainter, viewport: Viewport, world: Grid, scene: GridScene) -> None:
    """Draw the trail, the update, the debugger's highlights, the agent and its transition."""
    frame = scene.frame
    if scene.show_trail:
        marks.draw_trail(painter, viewport, world, frame, has_numbers=scene.numbers is not None)
    marks.draw_update(painter, viewport, world, scene.geometry, frame)
    marks.draw_highlights(painter, viewport, world, scene.geometry, frame.config, scene.highlights)
    agent_cell = _agent_cell(world, scene)
    if agent_cell is not None:
        marks.draw_agent(painter, viewport, agent_cell)
    if frame.moved:
        record = frame.moved.record
        if viewport.visible_rect.contains(viewport.centre(world.cell(record.landing))):
            painter.setClipping(False)  # the reward's tag may stand above the first row
            marks.draw_transition(painter, viewport, world, record)


def _unit_square_to_pixels(viewport: Viewport, points: np.ndarray) -> np.ndarray:
    """Map features' coordinates, which run from the first cell's centre to the last's, to pixels.

    Features have no axis for a side of the grid that is one cell long.
    """
    last_cell = np.array(viewport.shape) - 1
    cells = np.zeros((len(points), 2))
    cells[:, last_cell > 0] = points * last_cell[last_cell > 0]
    return (cells[:, ::-1] + 0.5) * viewport.cell_size + (viewport.left, viewport.top)


def _agent_cell(world: Grid, scene: GridScene) -> Cell | None:
    """Return the cell in which to draw the agent, if any.

    That is where the step on show left it. Before the first step, or if an edit has since blocked
    that cell, it is the start, provided that there is only one.
    """
    frame = scene.frame
    if frame.config.method.is_model_based:
        return None
    if frame.agent:
        cell = world.cell(frame.agent[0])
        if world.acting_cells[cell] or world.tiles[cell] == scene.world_at_step.tiles[cell]:
            return cell
    starts = np.flatnonzero(world.tiles == Tile.START)
    return world.cell(starts[0]) if len(starts) == 1 else None

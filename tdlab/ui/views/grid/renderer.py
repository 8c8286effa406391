"""Paints a scene of a grid: its colours, the static layer, the marks, and last the numbers."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPixmap, QRegion

from tdlab.explain import symbols
from tdlab.ui.views.components import StateAction, touched_values
from tdlab.ui.views.grid import marks, moves, policy_arrows, static_layer, tile_labels
from tdlab.ui.views.grid.cell_geometry import WHOLE_CELL, CellGeometry
from tdlab.ui.views.grid.jumps import draw_jumps
from tdlab.ui.views.grid.numbers import draw_numbers
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.grid.raster import Raster
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.overlays import draw_overlay
from tdlab.ui.views.step_animation import StepProgress
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import argb, image_of
from tdlab.ui.widgets.pictures import pixel_ratio_of
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import Tile

FINISHED = StepProgress()


class _Tags(NamedTuple):
    """Where the static layer has labels."""

    boxes: list[QRectF]  # which the reward's tag keeps off
    elsewhere: QRegion  # to which frames and arrows are clipped, so that they pass behind


class _StaticLayer(NamedTuple):
    pixmap: QPixmap
    tags: _Tags


class _OpenCells(NamedTuple):
    """The visible cells in which the agent acts."""

    mask: np.ndarray  # over the raster's states
    states: np.ndarray
    cells: np.ndarray  # [cell, (row, column)]
    is_exit: np.ndarray


class GridRenderer:
    """Paints scenes, and caches the raster and the static layer from one to the next."""

    def __init__(self) -> None:
        self._raster: Raster | None = None
        self._static_key: tuple | None = None
        self._static = _StaticLayer(QPixmap(), _Tags([], QRegion()))

    def paint(
        self,
        painter: QPainter,
        viewport: Viewport,
        world: Grid,
        scene: GridScene,
        progress: StepProgress = FINISHED,
    ) -> None:
        """Paint a scene. `world` may differ from the scene's by edits that it has yet to show."""
        pixel_ratio = pixel_ratio_of(painter)
        raster = self._raster
        if raster is None or not raster.is_valid_for(viewport, scene.geometry, pixel_ratio):
            raster = self._raster = Raster(viewport, scene.geometry, pixel_ratio)
        placement = Placement(viewport, scene.geometry, scene.show_numbers)

        layer = scene.layer
        numbers = layer.numbers.take(raster.states, axis=0)
        if progress.travel < 1:
            _restore_old_value(numbers, raster, scene)
        if layer.scale is None:
            colours = np.full(numbers.shape, argb(theme.ZERO), np.uint32)
        else:
            colours = layer.scale.colours(layer.shade(numbers))
        pixels = raster.pixels(world, colours)  # must outlive the image, which does not copy it

        painter.save()
        painter.drawImage(raster.target, image_of(pixels))
        tags = self._paint_static_layer(painter, raster, placement, world)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        clip = viewport.visible_rect.adjusted(-3, -3, 3, 3)
        painter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
        if scene.show_trail:
            moves.draw_trail(painter, placement, world, scene.frame)
        if viewport.cell_size >= policy_arrows.SMALLEST_WITH_ARROWS:
            _mark_cells(painter, placement, world, scene, _open_cells(raster, world))
        to_pixels = partial(_unit_square_to_pixels, viewport)
        draw_overlay(painter, to_pixels, scene.overlay, scene.frame)
        for decorate in scene.decorations:
            painter.save()
            decorate(painter, viewport, world, scene)
            painter.restore()
        _mark_step(painter, placement, world, scene, progress, tags)
        if placement.has_numbers:
            _write_numbers(painter, placement, _open_cells(raster, world), numbers, colours)
        painter.restore()
        if scene.show_step:  # unclipped, since its arc may leave the grid
            marks.draw_travelling_values(painter, placement, world, scene.frame, progress.travel)

    def _paint_static_layer(
        self, painter: QPainter, raster: Raster, placement: Placement, world: Grid
    ) -> _Tags:
        """Paint the static layer from its cached pixmap; in an SVG or a PDF, as lines and text."""
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:
            return _draw_static_layer(painter, raster, placement, world)
        key = raster, world, placement.has_numbers, theme.appearance
        if self._static_key != key:
            pixmap = clear_pixmap(raster.viewport, raster.pixel_ratio)
            with QPainter(pixmap) as on_pixmap:
                tags = _draw_static_layer(on_pixmap, raster, placement, world)
            self._static, self._static_key = _StaticLayer(pixmap, tags), key
        painter.drawPixmap(0, 0, self._static.pixmap)
        return self._static.tags


def clear_pixmap(viewport: Viewport, pixel_ratio: float) -> QPixmap:
    """Return a transparent picture of the size of a viewport's widget."""
    width, height = viewport.widget_size
    pixmap = QPixmap(round(width * pixel_ratio), round(height * pixel_ratio))
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def paint_tiles_over(
    painter: QPainter, viewport: Viewport, world: Grid, wall_opacity: float, with_lines: bool
) -> None:
    """Paint a grid's walls and tiles, and leave what is under its open cells in sight."""
    raster = Raster(viewport, WHOLE_CELL, pixel_ratio_of(painter))
    pixels = raster.pixels(world, np.zeros((*raster.states.shape, 1), np.uint32))
    painter.save()
    painter.setClipRect(viewport.visible_rect, Qt.ClipOperation.IntersectClip)
    if with_lines:
        static_layer.draw_lines(painter, viewport, world, WHOLE_CELL)
    painter.save()
    painter.setOpacity(wall_opacity * painter.opacity())
    painter.drawImage(raster.target, image_of(pixels))
    painter.restore()
    _draw_tiles(painter, raster, Placement(viewport, WHOLE_CELL, has_numbers=False), world)
    painter.restore()


def paint_bare_grid(painter: QPainter, viewport: Viewport, world: Grid) -> None:
    """Paint a grid's tiles, without any values or agent."""
    raster = Raster(viewport, WHOLE_CELL, pixel_ratio_of(painter))
    pixels = raster.pixels(world, np.full((*raster.states.shape, 1), argb(theme.ZERO), np.uint32))
    painter.drawImage(raster.target, image_of(pixels))
    placement = Placement(viewport, WHOLE_CELL, has_numbers=False)
    _draw_static_layer(painter, raster, placement, world)


def _draw_static_layer(
    painter: QPainter, raster: Raster, placement: Placement, world: Grid
) -> _Tags:
    """Draw all that does not change from step to step, and return where its tags are."""
    viewport = raster.viewport
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if viewport.has_rulers:
        static_layer.draw_rulers(painter, viewport)
    clip = viewport.visible_rect.adjusted(-0.5, -0.5, 0.5, 0.5)
    painter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
    static_layer.draw_lines(painter, viewport, world, raster.geometry)
    tags = _draw_tiles(painter, raster, placement, world)
    painter.restore()
    elsewhere = QRegion(0, 0, *viewport.widget_size)
    for box in tags:
        elsewhere -= QRegion(box.toRect())
    return _Tags(tags, elsewhere)


def _draw_tiles(
    painter: QPainter, raster: Raster, placement: Placement, world: Grid
) -> list[QRectF]:
    """Draw the labelled tiles, thin walls, tags and jumps, and return the boxes of the tags."""
    tile_labels.draw_tiles(painter, raster.viewport, world)
    thin_walls = raster.thin_wall_pixels(world)
    if thin_walls is not None:
        painter.drawImage(raster.target, image_of(thin_walls))
    return tile_labels.draw_tags(painter, placement, world) + draw_jumps(painter, placement, world)


def _restore_old_value(numbers: np.ndarray, raster: Raster, scene: GridScene) -> None:
    """Show the updated value as it was, for as long as what changes it is on its way."""
    explanation = scene.frame.shown
    _, written = touched_values(scene.frame)
    if explanation is None or explanation.update is None or not written:
        return
    [(state, action)] = written
    facet = action if action is not None and scene.geometry.actions else 0
    if (action is None) == (not scene.geometry.actions):
        shown = numbers[..., facet]
        shown[(raster.states == state) & (shown == explanation.update.new)] = explanation.update.old


def _open_cells(raster: Raster, world: Grid) -> _OpenCells:
    mask = world.acting_cells.ravel()[raster.states]
    states = raster.states[mask]
    cells = np.column_stack(np.divmod(states, world.shape[1]))
    return _OpenCells(mask, states, cells, world.exit_cells.ravel()[states])


def _mark_cells(
    painter: QPainter, placement: Placement, world: Grid, scene: GridScene, shown: _OpenCells
) -> None:
    """Draw the cells' hatching and their policy."""
    layer = scene.layer
    if layer.never_ends is not None:
        marks.draw_hatching(
            painter, placement.viewport, shown.cells[layer.never_ends[shown.states]]
        )
    names = CellGeometry(world.action_names).moves
    states, cells = shown.states[~shown.is_exit], shown.cells[~shown.is_exit]
    if len(states) == 0 or placement.centre_has_number:
        return
    draw = partial(policy_arrows.draw_policy_arrows, painter, placement, names, cells)
    if scene.show_fixed_policy:
        draw(policy_arrows.greedy_lengths(_fixed_policy_at(world, cells, names)))
    elif scene.show_arrows and layer.action_scores is not None:
        probabilities = None if layer.is_exact else scene.frame.action_probabilities
        if probabilities is None:
            draw(policy_arrows.greedy_lengths(layer.action_scores[states, : len(names)]))
        else:
            lengths = policy_arrows.probability_lengths(probabilities[states, : len(names)])
            draw(lengths, are_probabilities=True)


def _fixed_policy_at(world: Grid, cells: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    """Return the painted policy's probabilities as [cell, action], 0 where nothing is painted."""
    policies = (world.policy.get((row, column), {}) for row, column in cells.tolist())
    return np.array([[policy.get(name, 0.0) for name in names] for policy in policies])


def _write_numbers(
    painter: QPainter,
    placement: Placement,
    shown: _OpenCells,
    numbers: np.ndarray,
    colours: np.ndarray,
) -> None:
    numbers = numbers[shown.mask]
    if placement.geometry.exit_facet is not None:
        # Visits, traces and changes have a 0 even for the actions that a cell lacks.
        is_exit_facet = np.arange(numbers.shape[1]) == placement.geometry.exit_facet
        numbers = np.where(shown.is_exit[:, None] == is_exit_facet, numbers, np.nan)
    draw_numbers(painter, placement, shown.cells, numbers, colours[shown.mask])


def _mark_step(
    painter: QPainter,
    placement: Placement,
    world: Grid,
    scene: GridScene,
    progress: StepProgress,
    tags: _Tags,
) -> None:
    """Draw the debugger's highlights, the move, the update, the agent and its reward."""
    frame = scene.frame
    painter.save()
    if tags.boxes:
        painter.setClipRegion(tags.elsewhere, Qt.ClipOperation.IntersectClip)
    marks.draw_highlights(painter, placement, world, frame.config, scene.highlights)
    if scene.show_step:
        _mark_move_and_update(painter, placement, world, frame)
    painter.restore()
    if not scene.show_step:
        return
    record = frame.moved.record if frame.moved else None
    taken = tags.boxes
    agent_cell = _agent_cell(world, scene)
    if agent_cell is not None:
        position = moves.agent_position(placement, world, agent_cell, record, progress.glide)
        moves.draw_agent(painter, placement, position)
        corner = QPointF(placement.mark_radius, placement.mark_radius)
        taken = [*taken, QRectF(position - corner, position + corner)]
    if record is not None and progress.glide >= 1:
        moves.draw_reward_tag(painter, placement, world, record, taken)


def _mark_move_and_update(
    painter: QPainter, placement: Placement, world: Grid, frame: Frame
) -> None:
    shown_by_move: StateAction | None = None
    if frame.moved:
        record = frame.moved.record
        taken = record.state[0], record.action
        if taken in touched_values(frame)[1]:
            shown_by_move = taken
        colour = theme.PARTS[symbols.OLD] if shown_by_move else theme.INK
        moves.draw_move(painter, placement, world, record, colour)
    marks.draw_update(painter, placement, world, frame, shown_by_move)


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

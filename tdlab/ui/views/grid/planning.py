"""Draws what a method that plans knows and does: its model, its queue and its planning updates."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tdlab.algorithms.support.learned_model import LearnedModel
from tdlab.explain.minibatch import is_sample
from tdlab.explain.planning import is_planned
from tdlab.ui.views.grid.model_layers import MODEL, QUEUE
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.highlights import arc_between, draw_arrow
from tdlab.ui.views.layer_tabs import LEARNED
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import DIRECTIONS

SMALLEST_WITH_MODEL = 18  # pixels of a cell
SMALLEST_WITH_RANKS = 30
MOST_PLANNED = 100  # of a step's planning updates, the latest so many are drawn
MOST_RANKED = 9  # of the queue
FAINT_OPACITY = 0.4  # of a planning update that changed nothing


def draw_planning(painter: QPainter, viewport: Viewport, world: Grid, scene: GridScene) -> None:
    """The decoration for methods that plan with a learned model, or replay minibatches."""
    method = scene.frame.config.method
    if not (method.learns_model or method.learns_from_minibatches):
        return
    placement = Placement(viewport, scene.geometry, scene.show_numbers)
    model = scene.frame.learned_model
    if model is not None and scene.layer.name == MODEL:
        _draw_model(painter, placement, scene.world, model)
    if scene.show_step:
        draw_planning_updates(painter, placement, world, scene.frame)
    if model is not None and scene.layer.name in ("", LEARNED, QUEUE):
        _draw_queue(painter, placement, world, model)


def _draw_model(painter: QPainter, placement: Placement, world: Grid, model: LearnedModel) -> None:
    """Draw each remembered outcome; in the colour of errors if the world can no longer give it."""
    viewport = placement.viewport
    if viewport.cell_size < SMALLEST_WITH_MODEL:
        return
    entries = model.entries
    rows, columns = viewport.visible_cells()
    entry_rows, entry_columns = np.divmod(entries["state"], world.shape[1])
    is_shown = np.isin(entry_rows, rows) & np.isin(entry_columns, columns)
    is_shown &= world.acting_cells.ravel()[entries["state"]] & (entries["tried_at"] > 0)
    is_outdated = model.is_outdated(world.model)
    for number in np.flatnonzero(is_shown):
        entry = entries[number]
        colour = theme.ALARM if is_outdated[number] else theme.MUTED
        width = placement.line_width * (1.0 if is_outdated[number] else 0.55)
        start, end = world.cell(entry["state"]), world.cell(entry["next_state"])
        action = int(entry["action"])
        offset = end[0] - start[0], end[1] - start[1]
        is_as_intended = any(offset) and offset == DIRECTIONS.get(world.action_names[action])
        if is_as_intended and not placement.has_numbers:  # Short arrows keep a full model legible.
            centre = viewport.centre(start)
            tip = centre + QPointF(offset[1], offset[0]) * 0.45 * viewport.cell_size
            line = arc_between(centre, tip, 0)
            draw_arrow(painter, line, colour, width, 0.1 * viewport.cell_size)
        else:
            _draw_outcome(painter, placement, world, start, action, end, colour, width)


def _draw_outcome(
    painter: QPainter,
    placement: Placement,
    world: Grid,
    start: Cell,
    action: int,
    end: Cell,
    colour: str,
    width: float,
    dashed: bool = False,
) -> None:
    """Draw an arrow to the next cell, or a line that a bar stops if the action led nowhere."""
    size = placement.viewport.cell_size
    centre = placement.anchor(start)
    if start != end:
        # Opposite moves bend to opposite sides, so that both can be seen.
        bulge = placement.bulge(start, end) or 0.09 * size
        line = arc_between(centre, placement.anchor(end), bulge)
        draw_arrow(painter, line, colour, width, 0.17 * size, 0.3 * size, dashed)
        return
    down, right = DIRECTIONS.get(world.action_names[action], (0, 0))
    along = QPointF(right, down) * size
    painter.setPen(theme.pen(colour, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if along.isNull():
        painter.drawEllipse(centre, 0.14 * size, 0.14 * size)
        return
    stop = placement.viewport.centre(start) + along * (0.47 if placement.has_numbers else 0.42)
    aside = QPointF(along.y(), -along.x()) * 0.1
    painter.drawLine(stop - aside, stop + aside)
    if not placement.has_numbers:
        painter.drawLine(centre + along * 0.17, stop)


def draw_planning_updates(
    painter: QPainter, placement: Placement, world: Grid, frame: Frame
) -> None:
    """Draw the step's simulated or replayed moves as dashed arrows, and the one on show boldly."""
    explanation = frame.shown
    if explanation is None:
        return
    current = explanation.update
    if is_sample(current):
        made = explanation.record.updates if explanation.has("remember") else []
    else:
        made = list(filter(is_planned, explanation.record.updates[: explanation.updates_written]))
        current = current if is_planned(current) else None
    if current is not None and explanation.has("recall") and explanation.has("remember"):
        made = [*(update for update in made if update is not current), current]
    for update in made[-MOST_PLANNED:]:
        is_current = update is current
        is_faint = (update.new == update.old or current is not None) and not is_sample(update)
        painter.setOpacity(FAINT_OPACITY if is_faint and not is_current else 1.0)
        start = world.cell(update.state[0])
        end = world.cell(update.branches[0].next_state[0])
        width = placement.line_width * (1.1 if is_current else 0.7)
        colour = theme.PLANNED
        _draw_outcome(painter, placement, world, start, update.action, end, colour, width, True)
    painter.setOpacity(1.0)


def _draw_queue(painter: QPainter, placement: Placement, world: Grid, model: LearnedModel) -> None:
    """Number the first pairs in the queue, at the side of the cell where their actions point."""
    size = placement.viewport.cell_size
    if model.queue is None or size < SMALLEST_WITH_RANKS:
        return
    radius = 0.62 * placement.tag_font_size
    painter.setFont(theme.text_font(placement.tag_font_size, True))
    for rank, number in enumerate(model.queue["entry"][:MOST_RANKED].tolist(), 1):
        entry = model.entries[number]
        down, right = DIRECTIONS.get(world.action_names[entry["action"]], (0, 0))
        offset = QPointF(right, down) * 0.34
        if placement.has_numbers:  # beside the action's number
            offset = QPointF(right, down) * 0.39 + QPointF(abs(down), -abs(right)) * 0.22
        centre = placement.viewport.centre(world.cell(entry["state"])) + offset * size
        painter.setPen(theme.pen(theme.BLACK, 1))
        painter.setBrush(QColor(theme.WAITING))
        painter.drawEllipse(centre, radius, radius)
        corner = QPointF(radius, radius)
        painter.drawText(QRectF(centre - corner, centre + corner), CENTRE, str(rank))

"""Marks the values of a grid that an update or the debugger is about."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tdlab.config.run_config import RunConfig
from tdlab.explain import symbols
from tdlab.tape.record import State
from tdlab.ui.session.interaction import Highlights
from tdlab.ui.views.components import StateAction, action_of_column, touched_values
from tdlab.ui.views.grid.moves import SMALLEST_WITH_MOVE, resting_place
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.highlights import arc_between, draw_arrow, draw_ring, draw_route
from tdlab.ui.views.step_animation import draw_travelling_value, travelling_values
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import DIRECTIONS

MOST_MARKED = 120  # values of each kind


def draw_hatching(painter: QPainter, viewport: Viewport, cells: np.ndarray) -> None:
    """Hatch some cells, given as [cell, (row, column)]."""
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.BDiagPattern)
    painter.setOpacity(0.35 * painter.opacity())
    painter.drawRects([viewport.box((row, column)) for row, column in cells.tolist()])
    painter.restore()


def draw_update(
    painter: QPainter,
    placement: Placement,
    world: Grid,
    frame: Frame,
    shown_by_move: StateAction | None,
) -> None:
    """Mark the values that await an update, and those that this update read and wrote.

    The colours are those of the same values in the formula. Without numbers, the value that is
    `shown_by_move` needs no mark besides the arrow of the move.
    """
    read, written = touched_values(frame)
    colours: dict[StateAction, str] = {
        (state, action_of_column(frame.config, column)): theme.WAITING
        for state, column in frame.last_waiting(MOST_MARKED)
    }
    for pairs, part in (read[:MOST_MARKED], symbols.NEXT), (written, symbols.OLD):
        for pair in pairs:
            colours.pop(pair, None)  # it moves to the end, and so is drawn on top
        colours |= dict.fromkeys(pairs, theme.PARTS[part])
    for (state, action), colour in colours.items():
        is_shown = (state, action) == shown_by_move and _has_direction(placement, action)
        if placement.has_numbers or not is_shown:
            draw_value_mark(painter, placement, world.cell(state), action, colour)


def _has_direction(placement: Placement, action: int | None) -> bool:
    """Return whether an action has a facet at one side of its cell, with room for an arrow."""
    actions = placement.geometry.actions
    if action is None or not actions or placement.viewport.cell_size < SMALLEST_WITH_MOVE:
        return False
    return any(DIRECTIONS.get(actions[action], ()))


def draw_value_mark(
    painter: QPainter, placement: Placement, cell: Cell, action: int | None, colour: str
) -> None:
    """Mark one value: with a frame round its number, or with its action's arrow, or its cell."""
    viewport = placement.viewport
    width = placement.line_width
    if placement.has_numbers and (action is not None or not placement.geometry.actions):
        _draw_frame(painter, _around_number(placement, cell, action), colour, 0.8 * width)
    elif action is None or not _has_direction(placement, action):
        inset = width if viewport.cell_size >= SMALLEST_WITH_MOVE else 0
        _draw_frame(
            painter, viewport.box(cell).adjusted(inset, inset, -inset, -inset), colour, width
        )
    elif colour == theme.WAITING:
        painter.setPen(theme.pen(theme.BLACK, 1))
        painter.setBrush(QColor(colour))
        painter.drawEllipse(placement.value_position(cell, action), 1.8 * width, 1.8 * width)
    else:
        down, right = DIRECTIONS[placement.geometry.actions[action]]
        centre = viewport.centre(cell)
        line = arc_between(centre, centre + QPointF(right, down) * 0.49 * viewport.cell_size, 0)
        draw_arrow(painter, line, colour, width, placement.mark_radius)


def _around_number(placement: Placement, cell: Cell, action: int | None) -> QRectF:
    across, down = 1 + 0.4 * placement.line_width, placement.frame_margin
    return placement.number_box(cell, action).adjusted(-across, -down, across, down)


def _draw_frame(painter: QPainter, box: QRectF, colour: str, width: float) -> None:
    halo = theme.BLACK if colour == theme.WAITING else theme.PAPER
    rounding = min(0.3 * box.height(), 3 * width)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in theme.pen(halo, width + 1.6), theme.pen(colour, width):
        painter.setPen(pen)
        painter.drawRoundedRect(box, rounding, rounding)


def _position_of(
    placement: Placement, world: Grid, config: RunConfig, state: State, column: int | None
) -> QPointF:
    action = None if column is None else action_of_column(config, column)
    return placement.value_position(world.cell(state[0]), action)


def draw_highlights(
    painter: QPainter, placement: Placement, world: Grid, config: RunConfig, highlights: Highlights
) -> None:
    """Draw the greedy path, the picked value, and the chain of updates that it came from."""
    width = placement.line_width
    if highlights.greedy_path:
        cells = [world.cell(state[0]) for state in highlights.greedy_path]
        path = [placement.anchor(cells[0])]
        path += [resting_place(placement, world, end, start) for start, end in pairwise(cells)]
        bulges = [placement.bulge(*move) for move in pairwise(cells)]
        draw_route(painter, path, theme.PATH, width, bulges=bulges)
    if highlights.chain:
        chain = [_position_of(placement, world, config, *value) for value in highlights.chain]
        # Between numbers, a straight line would read as a minus sign.
        cells = [world.cell(state[0]) for state, _ in highlights.chain]
        bulges = [placement.bulge(*move) for move in pairwise(cells)]
        if placement.has_numbers:
            bulges = [max(bulge, 0.2 * placement.viewport.cell_size) for bulge in bulges]
        draw_route(painter, chain, theme.CHAIN, width * 0.8, not placement.has_numbers, bulges)
    if highlights.selected:
        state, column = highlights.selected
        cell, action = world.cell(state[0]), action_of_column(config, column)
        if placement.has_numbers and (action is not None or not placement.geometry.actions):
            box = _around_number(placement, cell, action).adjusted(-1, -1, 1, 1)
            _draw_frame(painter, box, theme.CHAIN, width)
        elif placement.has_numbers:
            _draw_frame(painter, placement.viewport.box(cell), theme.CHAIN, width)
        else:
            fraction = 0.14 if placement.geometry.actions else 0.4
            radius = max(5, placement.viewport.cell_size * fraction)
            draw_ring(painter, placement.value_position(cell, action), radius)


def draw_travelling_values(
    painter: QPainter, placement: Placement, world: Grid, frame: Frame, fraction: float
) -> None:
    """Draw what the update on show read, on its way to the value that it writes."""
    explanation = frame.shown
    if explanation is None or explanation.written is None or not 0 < fraction < 1:
        return
    end = _position_of(placement, world, frame.config, *explanation.written)
    for value in travelling_values(explanation):
        start = _position_of(placement, world, frame.config, value.state, value.column)
        draw_travelling_value(painter, value, start, end, fraction, placement.tag_font_size + 1)

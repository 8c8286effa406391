"""Draws the agent of a finite world, and the values that travel between its states."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from tdlab.ui.views.components import action_of_column
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.views.step_animation import draw_travelling_value, travelling_values
from tdlab.ui.widgets import theme

# Gives the pixel of a state, or of one of its actions; None if it is not drawn.
PlaceOf = Callable[[int, int | None], QPointF | None]


def draw_agent(
    painter: QPainter,
    shown: StateValues,
    place_of: PlaceOf,
    glide: float,
    radius: float,
    leaves_trail: bool = False,
) -> None:
    """Draw the agent the fraction `glide` along its move, by way of its action's place if any."""
    position = None if shown.agent is None else place_of(shown.agent, None)
    if shown.move is not None:
        state, action, next_state = shown.move
        start, via = place_of(state, None), place_of(state, action)
        end = place_of(next_state, None)
        if start is not None and end is not None:
            route = QPainterPath(start)
            if via is not None and via != start:  # This control point takes the curve through it.
                route.quadTo(via * 2 - (start + end) / 2, end)
            else:
                route.lineTo(end)
            position = end if route.isEmpty() else route.pointAtPercent(glide)
            if leaves_trail:
                painter.setPen(theme.pen(theme.MUTED, 1.5))
                painter.drawLine(start, position)
                painter.setBrush(theme.brush(theme.PAPER))
                painter.drawEllipse(start, radius / 2, radius / 2)
    if position is not None:
        painter.setPen(theme.pen(theme.PAPER, 1.5))
        painter.setBrush(theme.brush(theme.INK))
        painter.drawEllipse(position, radius, radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def draw_travel(painter: QPainter, shown: StateValues, place_of: PlaceOf, fraction: float) -> None:
    """Draw what the update read, part of the way to the value that it writes."""
    explanation = shown.frame.shown
    if not 0 < fraction < 1 or explanation is None or explanation.written is None:
        return
    config = shown.frame.config
    state, column = explanation.written
    end = place_of(int(state[0]), action_of_column(config, column))
    for value in travelling_values(explanation):
        action = None if value.column is None else action_of_column(config, value.column)
        start = place_of(int(value.state[0]), action)
        if start is not None and end is not None:
            draw_travelling_value(painter, value, start, end, fraction)

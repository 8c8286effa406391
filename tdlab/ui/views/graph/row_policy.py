"""Paints the policy of states that lie in a row: as amounts, or with a lane for each action."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from tdlab.ui.views.charts.action_colours import LINE_COLOURS, colours_for
from tdlab.ui.views.charts.line_plot import LEFT_MARGIN, LinePlot
from tdlab.ui.views.charts.pixels import blended
from tdlab.ui.views.charts.segments import draw_segments
from tdlab.ui.views.charts.text import (
    TICK_FONT_SIZE,
    KeyEntry,
    draw_heading,
    elided,
    line_height,
    tick_metrics,
    write_at,
)
from tdlab.ui.views.graph.actions import Amounts, amounts_of
from tdlab.ui.views.graph.cells import draw_cell_borders
from tdlab.ui.views.graph.row_axis import RowAxis
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import argb, image_of

AMOUNTS_SHARE = 0.55  # of the height that the values and the policy have together
LANE_HEIGHT = 16  # pixels
GAP_ABOVE = 6  # pixels
MOST_DRAWN_CHOICES = 20_000
TIE_COLOUR = LINE_COLOURS[0]


def policy_height(shown: StateValues, room: float) -> float:
    """Return how much of `room` the policy wants: none if there is no policy to show."""
    names = shown.world.action_names
    if shown.policy is None:
        return 0.0
    if amounts_of(names):
        return AMOUNTS_SHARE * room
    return min(GAP_ABOVE + line_height() + LANE_HEIGHT * len(_lane_actions(shown)), room / 2)


def draw_policy(painter: QPainter, box: QRectF, axis: RowAxis, shown: StateValues) -> None:
    """Draw a heading, and below it the actions that the policy takes in each state."""
    assert shown.policy is not None
    policy = shown.policy[axis.row.states]
    heading = box.adjusted(0, GAP_ABOVE, 0, 0)
    body = heading.adjusted(0, line_height(), 0, 0)
    if amounts := amounts_of(shown.world.action_names):
        key = [KeyEntry("greedy", theme.ACCENT), KeyEntry("tied with it", TIE_COLOUR)]
        title = shown.amount_title
        draw_heading(painter, heading, title, key if shown.is_greedy and box.width() > 280 else [])
        _draw_amounts(painter, body, axis, policy, amounts)
    else:
        title = "Evaluated policy" if shown.is_policy_given else "Policy"
        draw_heading(painter, heading, "Greedy action" if shown.is_greedy else title)
        _draw_lanes(painter, body, policy, shown.world.action_names, _lane_actions(shown))


def _lane_actions(shown: StateValues) -> np.ndarray:
    """Return the actions that get a lane: all, but of a given policy only those that it takes."""
    assert shown.policy is not None
    return np.flatnonzero(shown.policy.any(axis=0) | (not shown.is_policy_given))


def _draw_amounts(
    painter: QPainter, box: QRectF, axis: RowAxis, policy: np.ndarray, amounts: Amounts
) -> None:
    """Plot the likeliest amount of each state; of several, the least, and the others around it."""
    numbers = amounts.numbers
    plot = LinePlot(box, min(0.0, numbers.min()), max(0.0, numbers.max()))
    plot.draw_grid(painter, whole_numbers=bool((numbers % 1 == 0).all()))
    is_best = (policy > 0) & (policy == policy.max(axis=1, keepdims=True))
    first = np.where(is_best, np.abs(numbers), np.inf).argmin(axis=1)
    places, actions = np.nonzero(is_best)
    stride = len(places) // MOST_DRAWN_CHOICES + 1
    places, actions = places[::stride], actions[::stride]
    is_first = actions == first[places]
    xs, ys = axis.xs[places], plot.y_of(numbers[actions])
    size = float(np.clip(0.6 * axis.pitch, 1.5, 7))
    if axis.pitch >= 3:
        painter.setPen(theme.pen(theme.faded(theme.ACCENT, 0.3), min(size, 2)))
        stems = np.column_stack([xs, np.full(len(xs), plot.y_of(0.0)), xs, ys])
        draw_segments(painter, stems[is_first])
    for colour, is_drawn in (TIE_COLOUR, ~is_first), (theme.ACCENT, is_first):
        painter.setPen(theme.pen(colour, size))
        draw_segments(painter, np.column_stack([xs, ys, xs + 0.01, ys])[is_drawn])


def _draw_lanes(
    painter: QPainter, box: QRectF, policy: np.ndarray, names: tuple[str, ...], actions: np.ndarray
) -> None:
    """Shade each action's lane by its probability; where states share a pixel, by the mean."""
    columns = min(len(policy), max(1, round(box.width())))
    starts = np.linspace(0, len(policy), columns, endpoint=False).astype(int)
    shares = np.add.reduceat(policy, starts).T / np.diff(starts, append=len(policy))
    colours = np.array([argb(colour) for colour in colours_for(len(names), LINE_COLOURS)])
    pixels = blended(np.array(argb(theme.ZERO)), colours[:, None], shares)
    height = box.height() / max(1, len(actions))
    stride = int(tick_metrics().height() // height) + 1
    painter.setFont(theme.text_font(TICK_FONT_SIZE))
    painter.setPen(theme.MUTED)
    for index, action in enumerate(actions.tolist()):
        lane = QRectF(box.left(), box.top() + index * height, box.width(), height)
        gap = 2 if height > 8 else 0
        painter.drawImage(
            lane.adjusted(0, 0, 0, -gap), image_of(pixels[action : action + 1].copy())
        )
        if index % stride == 0:
            text = elided(tick_metrics(), names[action], LEFT_MARGIN - 4)
            write_at(painter, box.left() - 4, lane.center().y() - 1, text, anchor=1)
    draw_cell_borders(painter, box, 1, len(policy))

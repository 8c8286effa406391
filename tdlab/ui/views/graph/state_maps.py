"""Maps of the values and the policy of states that have two or more coordinates."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from tdlab.explain.number_format import brief
from tdlab.ui.views.charts.action_colours import REGION_COLOURS, colours_for
from tdlab.ui.views.charts.pixels import blended
from tdlab.ui.views.charts.text import (
    TICK_FONT_SIZE,
    TITLE_FONT_SIZE,
    KeyEntry,
    draw_heading,
    elided,
    heading_height,
    line_height,
    tick_metrics,
    write_at,
    write_upward,
)
from tdlab.ui.views.charts.ticks import LABEL_GAP, spaced_indices
from tdlab.ui.views.graph.actions import Amounts, amounts_of, symbols_of
from tdlab.ui.views.graph.agent import draw_agent, draw_travel
from tdlab.ui.views.graph.cells import draw_cell_borders, write_numbers, write_texts
from tdlab.ui.views.graph.map_layout import MOST_SEPARATE_SLICES, WIDEST_LABEL, MapLayout
from tdlab.ui.views.graph.state_chart import StateChart
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import argb, image_of
from tdlab.worlds.finite.state_layout import NO_STATE

VALUE_MAP = 0
POLICY_MAP = 1
MOST_ACTIONS_IN_KEY = 8
HEADING_INDENT = 60  # pixels: about the width of a map's vertical axis


class StateMaps(StateChart):
    """Colours each state by its value, and in a second map by its action.

    This is the form of Sutton and Barto's figures 4.2 and 5.2.
    """

    def __init__(self) -> None:
        super().__init__("Values and policy by state")
        self._maps: MapLayout | None = None

    def map_layout(self, shown: StateValues) -> MapLayout:
        """Return where the maps lie, at the widget's present size."""
        layout = shown.world.chart_layout
        has_few_slices = np.prod(layout.states.shape[:-2]) <= MOST_SEPARATE_SLICES
        kinds = 2 if shown.policy is not None and has_few_slices else 1
        width = self.width() / kinds - HEADING_INDENT
        height = max(heading_height(*self._heading(shown, k, kinds), width) for k in range(kinds))
        wanted = MapLayout(layout, kinds, self.width(), self.height(), height)
        if self._maps is None or self._maps != wanted:
            self._maps = wanted
        return self._maps

    def state_at(self, position: QPointF) -> int | None:
        return self.map_layout(self.shown).state_at(position) if self.shown else None

    def key_cursor_stops(self) -> list[QPointF]:
        if self.shown is None:
            return []
        maps = self.map_layout(self.shown)
        states = maps.states[maps.states != NO_STATE].tolist()
        return [cell.center() for state in states if (cell := maps.cell_of(state, VALUE_MAP))]

    def paint(self, painter: QPainter, shown: StateValues) -> None:
        maps = self.map_layout(shown)
        is_state = maps.states != NO_STATE
        values = np.where(is_state, shown.by_state[maps.states], np.nan)
        colours = [self.scale.colours(values)]
        if maps.kinds > 1:
            by_state = _policy_colours(shown)
            colours.append(np.where(is_state, by_state[maps.states], argb(theme.PAPER)))
        symbols = None
        if shown.policy is not None:
            symbols = np.where(is_state, _policy_texts(shown, maps.kinds == 1)[maps.states], "")

        for kind, boxes in enumerate(maps.maps):
            for index, box in enumerate(boxes):
                pixels = np.ascontiguousarray(colours[kind][index], np.uint32)
                painter.drawImage(box, image_of(pixels))
                draw_cell_borders(painter, box, *pixels.shape)
                painter.setPen(theme.pen(theme.RULE))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(box)
                if symbols is not None and kind == maps.kinds - 1:
                    write_texts(painter, box, symbols[index], pixels)
                else:
                    write_numbers(painter, box, values[index], pixels)
            draw_heading(painter, maps.heading(kind), *self._heading(shown, kind, maps.kinds))
            _draw_axes(painter, maps, kind)
        self._draw_marks(painter, maps, shown)

    def _heading(self, shown: StateValues, kind: int, kinds: int) -> tuple[str, list[KeyEntry]]:
        names = shown.world.action_names
        policy_title = "Greedy action" if shown.is_greedy else "Policy"
        if kind == VALUE_MAP:
            has_both = kinds == 1 and shown.policy is not None
            return f"Value, and {policy_title.lower()}" if has_both else shown.value_title, []
        if amounts := amounts_of(names):
            ends = np.array([amounts.numbers.min(), amounts.numbers.max()])
            colours = [
                QColor.fromRgba(each).name() for each in _amount_colours(ends, amounts).tolist()
            ]
            return shown.amount_title, list(map(KeyEntry, map(brief, ends.tolist()), colours))
        key = list(map(KeyEntry, names, colours_for(len(names), REGION_COLOURS)))
        return policy_title, key if len(key) <= MOST_ACTIONS_IN_KEY else []

    def _draw_marks(self, painter: QPainter, maps: MapLayout, shown: StateValues) -> None:
        """Outline the marked cells from outside, and put the agent on a corner, clear of digits."""
        outlines = shown.state_marks
        if self.hovered_state is not None:
            outlines = {self.hovered_state: theme.INK, **outlines}
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for state, colour in outlines.items():
            for kind in range(maps.kinds):
                if cell := maps.cell_of(state, kind):
                    for pen in theme.pen(theme.PAPER, 3.6), theme.pen(colour, 2):
                        painter.setPen(pen)
                        painter.drawRoundedRect(cell.adjusted(-0.5, -0.5, 0.5, 0.5), 1.5, 1.5)

        def corner(state: int, action: int | None) -> QPointF | None:
            cell = maps.cell_of(state, VALUE_MAP)
            return cell.topRight() if cell else None

        glide, travel = self.animation.progress
        draw_agent(painter, shown, corner, glide, radius=4)
        draw_travel(painter, shown, corner, travel)


def _policy_colours(shown: StateValues) -> np.ndarray:
    """Return [state]: the colour of the likeliest action, paler the less sure it is."""
    policy = shown.policy
    assert policy is not None
    names = shown.world.action_names
    blank = np.array(argb(theme.ZERO))
    if amounts := amounts_of(names):
        chosen = amounts.numbers[policy.argmax(axis=1)] * shown.has_preference
        return _amount_colours(chosen, amounts)
    palette = np.array([argb(colour) for colour in colours_for(len(names), REGION_COLOURS)])
    return blended(blank, palette[policy.argmax(axis=1)], policy.max(axis=1) * shown.has_preference)


def _amount_colours(chosen: np.ndarray, amounts: Amounts) -> np.ndarray:
    """Return a hue for the sign of each amount, the stronger the larger it is."""
    below, above = map(argb, colours_for(2, REGION_COLOURS))
    shares = (np.abs(chosen) / np.abs(amounts.numbers).max()) ** 0.7
    return blended(np.array(argb(theme.ZERO)), np.where(chosen < 0, below, above), shares)


def _policy_texts(shown: StateValues, on_values: bool) -> np.ndarray:
    """Return [state]: the likeliest action's symbol, where no key to its colour tells it."""
    policy = shown.policy
    assert policy is not None
    names = shown.world.action_names
    if amounts := amounts_of(names):
        symbols = np.array([brief(number) for number in amounts.numbers.tolist()])
    elif on_values or len(names) > 2:
        symbols = np.array(symbols_of(names))
    else:
        symbols = np.full(len(names), "")
    return np.where(shown.has_preference, symbols[policy.argmax(axis=1)], "")


def _draw_axes(painter: QPainter, maps: MapLayout, kind: int) -> None:
    """Title each map, and label the axes along the left and the foot of the group."""
    up, across = maps.layout.axes[-2:]
    group = maps.group(kind)
    metrics = tick_metrics()
    painter.setFont(theme.text_font(TICK_FONT_SIZE))
    painter.setPen(theme.MUTED)
    widest = min(WIDEST_LABEL, metrics.horizontalAdvance(max(across.labels, key=len)) + 1)
    title_width = max(map(metrics.horizontalAdvance, maps.slice_titles))
    for box, title in zip(maps.maps[kind], maps.slice_titles, strict=True):
        if title_width <= box.width() + LABEL_GAP:  # Otherwise pointing at a cell tells it.
            write_at(painter, box.left(), box.top() - line_height() / 2, title, anchor=0)
        if box.left() < group.left() + 1:
            pitch = box.height() / len(up.labels)
            for index in spaced_indices(up.labels, pitch, metrics.height()):
                row = index if up.downward else len(up.labels) - 1 - index
                text = elided(metrics, up.labels[index], WIDEST_LABEL)
                write_at(painter, box.left() - 4, box.top() + (row + 0.5) * pitch, text, anchor=1)
        if box.bottom() > group.bottom() - 1:
            pitch = box.width() / len(across.labels)
            for index in spaced_indices(across.labels, pitch, widest + LABEL_GAP):
                x = box.left() + (index + 0.5) * pitch
                text = elided(metrics, across.labels[index], widest)
                write_at(painter, x, box.bottom() + line_height() / 2 + 1, text)
    painter.setFont(theme.text_font(TITLE_FONT_SIZE))
    write_at(painter, group.center().x(), group.bottom() + 1.5 * line_height(), across.name)
    x = group.left() - maps.label_width - line_height() / 2
    write_upward(painter, x, group.center().y(), up.name)

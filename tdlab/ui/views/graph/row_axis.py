"""The horizontal axis of a chart whose states lie in a row, and the strip of cells along it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from tdlab.explain.number_format import brief
from tdlab.ui.views.charts.text import (
    TICK_FONT_SIZE,
    TITLE_FONT_SIZE,
    box_at,
    elided,
    line_height,
    tick_metrics,
    write_at,
    write_in,
)
from tdlab.ui.views.charts.ticks import LABEL_GAP, spaced_indices, wrapped
from tdlab.ui.views.graph.cells import draw_cell_borders, write_numbers
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, image_of
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.graph import Graph

MOST_STATES_WITH_ENDS = 60  # In a longer row, a terminal state would be too narrow to see.
MOST_CROWDED_NAMES = 8  # So few are all written, even if the longest fills its place.
WIDEST_LABEL = 110  # pixels


@dataclass(frozen=True, eq=False)
class StateRow:
    """The states along a chart's axis, with their labels."""

    title: str
    states: np.ndarray
    labels: tuple[str, ...]
    exit_rewards: dict[int, float]  # by place, for each terminal state that has just one

    @cached_property
    def places(self) -> dict[int, int]:
        """The place of each state along the axis."""
        return {state: place for place, state in enumerate(self.states.tolist())}


def row_of(world: FiniteWorld) -> StateRow:
    """Return a world's states in a row. A short chain keeps its terminal states at their places."""
    layout = world.chart_layout
    title = layout.axes[-1].name
    graph = Graph.or_none(world)
    if (
        not (graph and graph.is_row and not graph.layout)
        or len(graph.nodes) > MOST_STATES_WITH_ENDS
    ):
        return StateRow(title, layout.states, layout.axes[-1].labels, {})
    states = np.argsort([node.x for node in graph.nodes], kind="stable")
    names = tuple(graph.nodes[state].name for state in states)
    exit_rewards = {}
    for place, name in enumerate(names):
        rewards = {edge.reward for edge in graph.edges if edge.to == name}
        if graph.node(name).terminal and len(rewards) == 1:
            exit_rewards[place] = rewards.pop()
    return StateRow(title, states, names, exit_rewards)


@dataclass(frozen=True)
class RowAxis:
    """Gives each state of a row an equal share of the pixels from `left` to `right`."""

    row: StateRow
    left: float
    right: float

    @property
    def pitch(self) -> float:
        """The width of one state's place."""
        return max(1.0, self.right - self.left) / len(self.row.states)

    @cached_property
    def xs(self) -> np.ndarray:
        """The middle of each place."""
        return self.left + (np.arange(len(self.row.states)) + 0.5) * self.pitch

    def x_of(self, state: int | None) -> float | None:
        """Return the middle of a state's place, or None if it has none."""
        place = None if state is None else self.row.places.get(state)
        return None if place is None else float(self.xs[place])

    def state_at(self, x: float) -> int | None:
        """Return the state whose place includes a horizontal pixel, if any."""
        place = int((x - self.left) // self.pitch)
        return int(self.row.states[place]) if 0 <= place < len(self.row.states) else None

    @cached_property
    def ticks(self) -> list[tuple[float, str]]:
        """The position and text of each label that has room. A long name takes two lines."""
        metrics = tick_metrics()
        labels = self.row.labels
        ends = self.row.exit_rewards
        inner = [text for place, text in enumerate(labels) if place not in ends] or list(labels)
        width = self.pitch - LABEL_GAP
        longest = sorted(inner, key=len)[-8:]
        room = max(metrics.size(0, wrapped(text, width, metrics)).width() for text in longest)
        room = min(room, WIDEST_LABEL)
        gap = LABEL_GAP if len(labels) > MOST_CROWDED_NAMES else 0
        indices = spaced_indices(labels, self.pitch, room + gap)
        room = max(room, width) + 1
        texts = ((place, wrapped(labels[place], width, metrics)) for place in indices)
        return [
            (float(self.xs[place]), elided(metrics, text, room))
            for place, text in texts
            if place not in ends or metrics.size(0, text).width() <= room
        ]

    @property
    def labels_height(self) -> float:
        """The height of the labels, with the axis's title below them."""
        lines = 1 + any("\n" in text for _, text in self.ticks)
        return lines * tick_metrics().height() + 3 + line_height()

    def draw_labels(self, painter: QPainter, top: float, widget_width: float) -> None:
        """Write the labels and the title below `top`."""
        metrics = tick_metrics()
        painter.setFont(theme.text_font(TICK_FONT_SIZE))
        written_to = 0.0
        for x, text in self.ticks:
            box = box_at(metrics, x, 0, text)
            box.moveTo(min(box.left(), widget_width - box.width()), top + 3)
            if box.left() >= written_to:
                written_to = box.right() + 2
                painter.setPen(theme.pen(theme.FAINT))
                painter.drawLine(QLineF(x, top, x, top + 3))
                painter.setPen(theme.MUTED)
                write_in(painter, box, text)
        painter.setFont(theme.text_font(TITLE_FONT_SIZE))
        middle = top + self.labels_height - line_height() / 2
        write_at(painter, (self.left + self.right) / 2, middle, self.row.title)

    def cell(self, strip: QRectF, x: float) -> QRectF:
        """Return the cell of a strip that is centred on `x`, widened if it is too thin to see."""
        width = max(self.pitch, 3)
        return QRectF(x - width / 2, strip.top(), width, strip.height())

    def draw_strip(
        self, painter: QPainter, strip: QRectF, by_state: np.ndarray, scale: Scale
    ) -> None:
        """Draw a cell for each state, in the colour of its value and with that if there is room."""
        values = by_state[self.row.states]
        pixels = scale.colours(_most_extreme(values, round(strip.width())))[None]
        painter.drawImage(strip, image_of(pixels))
        draw_cell_borders(painter, strip, 1, len(values))
        write_numbers(painter, strip, values[None], pixels)
        painter.setFont(theme.text_font(TICK_FONT_SIZE, True))
        for place, reward in self.row.exit_rewards.items():
            cell = self.cell(strip, float(self.xs[place]))
            painter.setPen(theme.pen(theme.INK, 1.2))
            painter.setBrush(QColor(theme.PAPER))
            painter.drawRoundedRect(cell.adjusted(1, 0.5, -1, -0.5), 3, 3)
            text = signed(reward)
            if painter.fontMetrics().horizontalAdvance(text) < cell.width() - 3:
                painter.setPen(theme.PARTS["reward"])
                write_in(painter, cell, text)

    def key_cursor_stops(self, y: float) -> list[QPointF]:
        """Return a point in each place, or in every second pixel if the places are narrower."""
        stride = max(1, int(2 / self.pitch))
        return [QPointF(x, y) for x in self.xs[::stride].tolist()]


def signed(reward: float) -> str:
    """Return a reward with its sign."""
    return f"+{brief(reward)}" if reward > 0 else brief(reward)


def _most_extreme(values: np.ndarray, count: int) -> np.ndarray:
    """Reduce values to at most `count`, each the largest in magnitude of those it stands for."""
    if len(values) <= count:
        return values
    starts = np.linspace(0, len(values), max(count, 1), endpoint=False).astype(int)
    lows, highs = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    return np.where(-lows > highs, lows, highs)

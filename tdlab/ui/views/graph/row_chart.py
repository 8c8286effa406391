"""Charts of the values and the policy of states that lie in a row, however many there are."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.ui.views.charts.action_colours import LINE_COLOURS, colours_for
from tdlab.ui.views.charts.line_plot import LEFT_MARGIN, RIGHT_MARGIN, ChartLine, LinePlot
from tdlab.ui.views.charts.segments import draw_segments
from tdlab.ui.views.charts.text import KeyEntry, draw_heading, heading_height, line_height
from tdlab.ui.views.charts.ticks import round_range
from tdlab.ui.views.graph.agent import draw_agent, draw_travel
from tdlab.ui.views.graph.row_axis import RowAxis, StateRow, row_of
from tdlab.ui.views.graph.row_policy import draw_policy, policy_height
from tdlab.ui.views.graph.state_chart import StateChart
from tdlab.ui.views.graph.state_values import StateValues, best_of
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale

MOST_ACTION_LINES = 4  # Of more actions, only the best one's value is plotted.
MOST_STATES_FOR_ACTION_LINES = 120
FEWEST_STATES_FOR_DISTRIBUTION = 15
# In pixels.
NARROWEST_OUTLINED = 6  # a cell whose update is pending
STRIP_HEIGHT = 24
AGENT_LANE = 17  # above the strip
LEAST_PLOT_HEIGHT = 44
USUAL_PLOT_HEIGHT = 80


class RowAreas(NamedTuple):
    """Where the parts of the chart lie. A part that is left out has no height."""

    heading: QRectF
    values: QRectF
    policy: QRectF
    strip: QRectF


class RowChart(StateChart):
    """Plots learned values against exact ones, above the policy and a strip of the states."""

    def __init__(self) -> None:
        super().__init__("Values by state")
        self.has_strip = True  # not while the graph itself is drawn above the chart
        self.lines: list[ChartLine] = []
        self._row: StateRow | None = None
        self._axis: RowAxis | None = None

    def draw(self, shown: StateValues, scale: Scale) -> None:
        if self.shown is None or shown.world is not self.shown.world:
            self._row = self.row_for(shown)
        super().draw(shown if self.has_strip else replace(shown, animation_seconds=0), scale)
        self.lines = self.lines_for(shown, self.axis.row.states)

    def row_for(self, shown: StateValues) -> StateRow:
        """Return the states along the axis."""
        return row_of(shown.world)

    def lines_for(self, shown: StateValues, states: np.ndarray) -> list[ChartLine]:
        """Return the lines to plot, with those that belong in front first."""
        names = shown.world.action_names
        if self._has_action_lines(shown):
            colours = colours_for(len(names), LINE_COLOURS)
            learned = list(map(ChartLine, names, shown.learned[states].T, colours))
            if shown.exact is None:
                return learned
            exact = zip(shown.exact[states].T, colours, strict=True)
            return [*learned, *(ChartLine("", *each, dashed=True) for each in exact)]
        lines = []
        if shown.has_estimates:
            lines.append(ChartLine("learned", best_of(shown.learned[states]), theme.ACCENT))
        if shown.exact is not None:
            lines.append(ChartLine("exact", best_of(shown.exact[states]), theme.INK, dashed=True))
        limits = zip(shown.linear_solutions.items(), theme.LEARNERS[1:], strict=False)
        lines += [ChartLine(title, v[states], colour, True) for (title, v), colour in limits]
        return lines

    def key(self) -> list[KeyEntry]:
        """Return what the lines stand for."""
        key = [
            KeyEntry(line.title, line.colour, "dashed" if line.dashed else "line")
            for line in self.lines
            if line.title
        ]
        if any(not line.title for line in self.lines):
            key.append(KeyEntry("exact", theme.MUTED, "dashed"))
        if self._distribution is not None:
            key.append(KeyEntry("share of visits", theme.RULE))
        return key

    def heights_in_view(self) -> np.ndarray:
        """Return the numbers that the vertical axis must cover."""
        return np.array([line.heights for line in self.lines]).ravel()

    @property
    def axis(self) -> RowAxis:
        """The horizontal axis, at the widget's present width."""
        assert self._row is not None
        wanted = RowAxis(self._row, LEFT_MARGIN, self.width() - RIGHT_MARGIN)
        if self._axis is None or self._axis != wanted:
            self._axis = wanted
        return self._axis

    def areas(self, shown: StateValues) -> RowAreas:
        """Share the widget's height among the parts."""
        axis = self.axis
        width = axis.right - axis.left
        top = heading_height(self.title_for(shown), self.key(), width)
        bottom = self.height() - axis.labels_height
        # In a short chart the strip gives way first, and then the policy.
        policy = policy_height(shown, bottom - top) if self.has_strip else 0.0
        spare = bottom - top - policy - STRIP_HEIGHT - AGENT_LANE
        if shown.is_policy_given and spare < USUAL_PLOT_HEIGHT:  # unless that never changes
            policy, spare = 0.0, spare + policy
        has_strip = self.has_strip and spare >= (USUAL_PLOT_HEIGHT if policy else LEAST_PLOT_HEIGHT)
        strip_height = STRIP_HEIGHT * has_strip
        strip = QRectF(axis.left, bottom - strip_height, width, strip_height)
        room = strip.top() - AGENT_LANE * has_strip - top
        policy = policy_height(shown, room) if policy else 0.0
        if room - policy < LEAST_PLOT_HEIGHT:
            policy = 0.0
        return RowAreas(
            heading=QRectF(axis.left, 0, width, top),
            values=QRectF(axis.left, top, width, room - policy),
            policy=QRectF(axis.left, top + room - policy, width, policy),
            strip=strip,
        )

    def state_at(self, position: QPointF) -> int | None:
        if self.shown is None or position.y() < line_height():
            return None
        state = self.axis.state_at(position.x())
        return state if state is not None and self.shown.world.can_act_in((state,)) else None

    def action_at(self, position: QPointF, state: int) -> int | None:
        shown = self.shown
        if shown is None or not self._has_action_lines(shown):
            return None
        distances = np.abs(self._plot(self.areas(shown)).y_of(shown.learned[state]) - position.y())
        is_near = distances < 10
        return int(np.nanargmin(distances)) if is_near.sum() == 1 else None

    def key_cursor_stops(self) -> list[QPointF]:
        if self.shown is None:
            return []
        return self.axis.key_cursor_stops(self.areas(self.shown).strip.top() - 4)

    def paint(self, painter: QPainter, shown: StateValues) -> None:
        axis = self.axis
        areas = self.areas(shown)
        plot = self._plot(areas)
        draw_heading(painter, areas.heading, self.title_for(shown), self.key())
        if self._distribution is not None:
            self._draw_distribution(painter, areas.values, self._distribution)
        plot.draw_grid(painter)
        if (x := axis.x_of(self.hovered_state)) is not None:
            painter.setPen(theme.pen(theme.FAINT))
            painter.drawLine(QLineF(x, areas.values.top(), x, areas.strip.bottom()))
        for line in reversed(self.lines):
            plot.draw_line(painter, axis.xs, line)
        if areas.policy.height():
            draw_policy(painter, areas.policy, axis, shown)
        if areas.strip.height():
            self._draw_strip(painter, areas.strip, shown)
        axis.draw_labels(painter, areas.strip.bottom(), self.width())
        self.draw_marks(painter, plot, shown)

    def draw_marks(self, painter: QPainter, plot: LinePlot, shown: StateValues) -> None:
        """Mark on the learned lines the values that the update on show involves."""
        by_action = self._has_action_lines(shown)
        painter.setPen(theme.pen(theme.PAPER, 1.5))
        for (state, action), colour in shown.marks.items():
            values = shown.learned[state]
            value = values[action] if by_action and action is not None else np.fmax.reduce(values)
            x, y = self.axis.x_of(state), float(plot.y_of(value))
            if x is not None and np.isfinite(y):
                painter.setBrush(theme.brush(colour))
                radius = 3.5 if colour == theme.PENDING and self.axis.pitch < 12 else 5.5
                painter.drawEllipse(QPointF(x, y), radius, radius)

    def title_for(self, shown: StateValues) -> str:
        """Return the name of what the lines show."""
        return "Action values" if self._has_action_lines(shown) else shown.value_title

    def _has_action_lines(self, shown: StateValues) -> bool:
        is_short = len(self.axis.row.states) <= MOST_STATES_FOR_ACTION_LINES
        return is_short and 1 < shown.learned.shape[1] <= MOST_ACTION_LINES

    @property
    def _distribution(self) -> np.ndarray | None:
        """The share of visits by state, in a row so long that its bars form a low outline."""
        is_long = len(self.axis.row.states) >= FEWEST_STATES_FOR_DISTRIBUTION
        return self.shown.state_distribution if self.shown and is_long else None

    def _plot(self, areas: RowAreas) -> LinePlot:
        return LinePlot(areas.values, *round_range(self.heights_in_view()))

    def _draw_distribution(self, painter: QPainter, box: QRectF, by_state: np.ndarray) -> None:
        """Draw bars at the foot of the plot. A lone tall one, as at the start, is cut short."""
        axis = self.axis
        shares = by_state[axis.row.states]
        usual = float(np.quantile(shares, 0.98)) or float(shares.max()) or 1.0
        tops = box.bottom() - np.minimum(0.22 * shares / usual, 0.4) * box.height()
        painter.save()
        painter.setClipRect(box)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        width = axis.pitch * 0.8 if axis.pitch > 4 else np.ceil(axis.pitch)
        painter.setPen(theme.pen(theme.RULE, float(width)))
        feet = np.full(len(tops), box.bottom() + width)
        draw_segments(painter, np.column_stack([axis.xs, tops + width / 2, axis.xs, feet]))
        painter.restore()

    def _draw_strip(self, painter: QPainter, strip: QRectF, shown: StateValues) -> None:
        axis = self.axis
        axis.draw_strip(painter, strip, shown.by_state, self.scale)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for state, colour in shown.state_marks.items():
            has_room = colour != theme.PENDING or axis.pitch >= NARROWEST_OUTLINED
            if has_room and (x := axis.x_of(state)) is not None:
                painter.setPen(theme.pen(colour, 2))
                painter.drawRoundedRect(axis.cell(strip, x), 2, 2)

        def above(state: int, action: int | None) -> QPointF | None:
            x = axis.x_of(state)
            return None if x is None else QPointF(x, strip.top() - AGENT_LANE / 2)

        glide, travel = self.animation.progress
        draw_agent(painter, shown, above, glide, radius=5, leaves_trail=True)
        draw_travel(painter, shown, above, travel)

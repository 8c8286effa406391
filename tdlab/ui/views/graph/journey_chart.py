"""The chart of driving home: Sutton and Barto, example 6.1."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from tdlab.explain.symbols import NEXT
from tdlab.ui.views.charts.line_plot import ChartLine, LinePlot
from tdlab.ui.views.charts.text import KeyEntry
from tdlab.ui.views.graph.row_axis import StateRow
from tdlab.ui.views.graph.row_chart import RowChart
from tdlab.ui.views.graph.state_values import StateValues, best_of
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import EPISODE_CHANGES
from tdlab.worlds.finite.graph import Graph


class JourneyChart(RowChart):
    """Plots a trip's predicted total at each state, and how this episode's updates moved it."""

    wanted_extras = (EPISODE_CHANGES,)

    def __init__(self) -> None:
        super().__init__()
        self.before = np.zeros(0)  # [place]: the predicted total when the episode began
        self.after = np.zeros(0)  # and now
        self._reward_so_far = np.zeros(0)

    def row_for(self, shown: StateValues) -> StateRow:
        graph = Graph.require(shown.world)
        route = _first_route(graph)
        self._reward_so_far = np.array(list(route.values()))
        states = np.array([graph.number_of(name) for name in route])
        return StateRow("Situation", states, tuple(route), {})

    def lines_for(self, shown: StateValues, states: np.ndarray) -> list[ChartLine]:
        frame = shown.frame
        changes = frame.extras.get(EPISODE_CHANGES, np.zeros_like(frame.values))
        to_come = np.where(shown.world.model.terminal[states], 0, best_of(shown.learned[states]))
        self.after = self._reward_so_far + to_come
        self.before = self.after - changes[states].sum(axis=1)
        outcome = np.full(len(states), self._reward_so_far[-1])
        return [
            ChartLine("before", self.before, theme.ACCENT),
            ChartLine("outcome", outcome, theme.INK, dashed=True),
        ]

    def title_for(self, shown: StateValues) -> str:
        return "Predicted total"

    def key(self) -> list[KeyEntry]:
        return [*super().key(), KeyEntry("update", theme.PARTS[NEXT], "line")]

    def heights_in_view(self) -> np.ndarray:
        return np.concatenate([super().heights_in_view(), self.after])

    def draw_marks(self, painter: QPainter, plot: LinePlot, shown: StateValues) -> None:
        """Draw an arrow from each prediction to where the updates have moved it."""
        colour = theme.PARTS[NEXT]
        arrows = np.column_stack([self.axis.xs, plot.y_of(self.before), plot.y_of(self.after)])
        for x, start, end in arrows[np.abs(self.after - self.before) > 0].tolist():
            back = 9 if end < start else -9
            painter.setPen(theme.pen(colour, 2))
            painter.drawLine(QLineF(x, start, x, end + back / 2))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.brush(colour))
            corners = QPointF(x, end), QPointF(x - 5, end + back), QPointF(x + 5, end + back)
            painter.drawPolygon(QPolygonF(corners))


def _first_route(graph: Graph) -> dict[str, float]:
    """Follow each state's first edge from the start. Return the reward so far, by state."""
    first_edges = {state: edges[0] for (state, _), edges in reversed(graph.branches.items())}
    state = next((node.name for node in graph.nodes if node.start), graph.nodes[0].name)
    reward_so_far = {state: 0.0}
    while state in first_edges and first_edges[state].to not in reward_so_far:
        edge = first_edges[state]
        reward_so_far[edge.to] = reward_so_far[state] + edge.reward
        state = edge.to
    return reward_so_far

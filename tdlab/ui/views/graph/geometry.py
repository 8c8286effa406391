"""Computes where a graph's states, action dots and arrows lie on screen."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from tdlab.worlds.finite.graph import Edge, Graph, Node, Pair

# All in pixels.
MARGIN_X = 44
MARGIN_Y = 46
LARGEST_STATE_RADIUS = 25
DOT_RADIUS = 7
PARALLEL_ARROW_SPACING = 56
LONGEST_STEM = 56  # from a state's rim to a dot above or below it

MOST_AVOIDED_DOTS = 20  # a new dot keeps clear of so many of the latest ones
MOST_UNFOLDED_OUTCOMES = 4  # An action with more is drawn as a tuft, in a graph that has many.
MOST_EDGES_WITHOUT_FOLDING = 30

# Something that can be pointed at: a state's name, or a (state, action) pair of names.
Element = str | Pair


def state_of(element: Element) -> str:
    """Return the name of a state, or of the state to which an action belongs."""
    return element if isinstance(element, str) else element[0]


def action_of(element: Element) -> str | None:
    """Return the name of an action, or None for a state."""
    return None if isinstance(element, str) else element[1]


def unit(vector: QPointF) -> QPointF:
    """Return the vector scaled to length 1. The zero vector stays as it is."""
    return vector / (math.hypot(vector.x(), vector.y()) or 1)


def normal(vector: QPointF) -> QPointF:
    """Return the unit vector that points to the left of this one, as seen on screen."""
    return unit(QPointF(vector.y(), -vector.x()))


def bounds_of(graph: Graph, with_room_to_edit: bool) -> QRectF:
    """Return the rectangle to show, in the graph's own coordinates. It is never degenerate."""
    xs = [node.x for node in graph.nodes] or [0.0]
    ys = [node.y for node in graph.nodes] or [0.0]
    bounds = QRectF(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
    min_height = 1.2 if with_room_to_edit else 0.01
    wider = max(0, 2 - bounds.width()) / 2
    taller = max(0, min_height - bounds.height()) / 2
    return bounds.adjusted(-wider, -taller, wider, taller)


@dataclass(frozen=True)
class GraphViewport:
    """Maps a rectangle in the graph's own coordinates onto one in pixels."""

    bounds: QRectF
    area: QRectF
    whole: QRectF  # the area with its margins, which labels may use

    def to_screen(self, node: Node) -> QPointF:
        across = (node.x - self.bounds.left()) / self.bounds.width()
        down = (node.y - self.bounds.top()) / self.bounds.height()
        return self.area.topLeft() + QPointF(across * self.area.width(), down * self.area.height())

    def from_screen(self, point: QPointF) -> tuple[float, float]:
        """Return the graph's (x, y) at a pixel, kept within bounds and rounded for its file."""
        across = min(1, max(0, (point.x() - self.area.left()) / self.area.width()))
        down = min(1, max(0, (point.y() - self.area.top()) / self.area.height()))
        x = self.bounds.left() + across * self.bounds.width()
        y = self.bounds.top() + down * self.bounds.height()
        return round(x, 2), round(y, 2)


def has_lanes(graph: Graph) -> bool:
    """Return whether a graph is a row of states with two actions, to draw above and below them."""
    return graph.is_row and len(graph.action_names) == 2


class Arrow(NamedTuple):
    """One possible transition, and the curve that draws it."""

    edge: Edge
    path: QPainterPath


class GraphGeometry:
    """The positions of a graph's parts, in the style of a backup diagram.

    A state is a circle, each of its actions a dot, and each outcome an arrow from the dot. If the
    graph has only one action, as a Markov reward process does, arrows leave the states directly.
    """

    def __init__(self, graph: Graph, viewport: GraphViewport, editing: bool) -> None:
        self.graph = graph
        self.viewport = viewport
        self._editing = editing
        self.centres = {node.name: viewport.to_screen(node) for node in graph.nodes}
        self.smallest_gap = self._smallest_gap()
        self.radius = max(6.0, min(LARGEST_STATE_RADIUS, 0.3 * self.smallest_gap))
        self.agent_radius = 3.5 + self.radius / 9
        self.has_lanes = has_lanes(graph)
        self._has_dots = editing or len(graph.action_names) > 1
        self.dots: dict[Pair, QPointF] = {}
        self.stacked: set[Pair] = set()  # the dots that lie close above one another
        if self.has_lanes:
            self._place_dots_in_lanes()
        elif self._has_dots:
            self._place_dots()
        self.arrows: list[Arrow] = []
        self.folded_arrows: list[Arrow] = []  # too many to draw all the time
        may_fold = self._has_dots and not editing and len(graph.edges) > MOST_EDGES_WITHOUT_FOLDING
        for pair, edges in graph.branches.items():
            is_folded = may_fold and len(edges) > MOST_UNFOLDED_OUTCOMES
            (self.folded_arrows if is_folded else self.arrows).extend(
                Arrow(edge, self._arrow_path(pair, edges, index))
                for index, edge in enumerate(edges)
            )

    def agent_place(self, state: str) -> QPointF:
        """Return where the agent stands in a state: on its rim, clear of what is written in it."""
        return self.centres[state] + QPointF(0.8, -0.8) * self.radius

    def is_valid_for(self, graph: Graph, viewport: GraphViewport, editing: bool) -> bool:
        return (self.graph, self.viewport, self._editing) == (graph, viewport, editing)

    def position_of(self, element: Element) -> QPointF | None:
        """Return the centre of a state or of an action's dot, or None if it is not drawn."""
        return self.centres.get(element) if isinstance(element, str) else self.dots.get(element)

    def state_at(self, point: QPointF) -> str | None:
        """Return the name of the state at a pixel, if any."""
        for name, centre in self.centres.items():
            if QLineF(centre, point).length() <= self.radius + 3:
                return name
        return None

    def element_at(self, point: QPointF) -> Element | None:
        """Return the state at a pixel, or else the action whose dot is there, if any."""
        if state := self.state_at(point):
            return state
        for pair, dot in self.dots.items():
            if QLineF(dot, point).length() <= DOT_RADIUS + 5:
                return pair
        return None

    def _smallest_gap(self) -> float:
        """Return the least distance between states. Only near neighbours in the list are tried."""
        points = list(self.centres.values())
        gaps = [QLineF(a, b).length() for i, a in enumerate(points) for b in points[i + 1 : i + 12]]
        if len(points) <= 12:  # in a small graph, dragging one state over another shrinks none
            gaps = [gap for gap in gaps if gap > 30]
        return min(gaps, default=math.inf)

    def _place_dots_in_lanes(self) -> None:
        """Put each state's actions straight above and below it, so that no dot is ambiguous."""
        graph = self.graph
        drift: dict[str, float] = defaultdict(float)  # how far each action leads to the right
        for edge in graph.edges:
            drift[edge.action] += edge.probability * (
                graph.node(edge.to).x - graph.node(edge.state).x
            )
        upper = max(graph.action_names, key=lambda action: drift[action])
        room = self.viewport.whole.height() / 2 - self.radius - 38
        height = self.radius + max(16, min(LONGEST_STEM, room))
        for state, action in graph.branches:
            offset = QPointF(0, -height if action == upper else height)
            self.dots[state, action] = self.centres[state] + offset

    def _place_dots(self) -> None:
        """Place the dots. A state's actions that lead to the same states form a fan."""
        fans: dict[tuple[str, frozenset[str]], list[Pair]] = defaultdict(list)
        for pair, edges in self.graph.branches.items():
            state = pair[0]
            fans[state, frozenset(edge.to for edge in edges) - {state}].append(pair)
        links = {(edge.state, edge.to) for edge in self.graph.edges}
        for (state, successors), pairs in fans.items():
            is_two_way = any((successor, state) in links for successor in successors)
            self._place_fan(state, successors, pairs, is_two_way)

    def _place_fan(
        self, state: str, successors: frozenset[str], pairs: list[Pair], is_two_way: bool
    ) -> None:
        """Spread a fan's dots across the line from its state to the middle of its successors."""
        centre = self.centres[state]
        total = sum((self.centres[successor] - centre for successor in successors), QPointF())
        direction = total / max(1, len(successors))
        offset = direction * 0.45
        if math.hypot(offset.x(), offset.y()) < self.radius + 14:
            # That would be inside the state. Go above it, on the side that the fan leads to.
            direction = QPointF(0, -self.radius - 24)
            offset = direction + QPointF(offset.x(), 0)

        height = self.viewport.whole.height()
        length = math.hypot(direction.x(), direction.y())
        spacing = min(max(54, 0.28 * length), (height - 44) / len(pairs))
        if len(pairs) > 2 and abs(direction.x()) > 2 * abs(direction.y()):
            self.stacked.update(pairs)
        for index, pair in enumerate(pairs):
            if is_two_way:  # keep to one side, and leave the other to the way back
                sideways = min(30, self.radius * 1.3) + index * spacing
            else:
                sideways = (index - (len(pairs) - 1) / 2) * spacing
            dot = centre + offset + normal(direction) * sideways
            if len(pairs) == 1 and self._is_crowded(dot):
                dot += normal(direction) * 5 * DOT_RADIUS
            self.dots[pair] = dot

    def _is_crowded(self, point: QPointF) -> bool:
        latest = list(self.dots.values())[-MOST_AVOIDED_DOTS:]
        return any(QLineF(point, dot).length() < 3 * DOT_RADIUS for dot in latest)

    def _arrow_path(self, pair: Pair, edges: list[Edge], index: int) -> QPainterPath:
        """Return the curve for one of an action's outcomes."""
        start = self.dots.get(pair, self.centres[pair[0]])
        end = self.centres[edges[index].to]
        if start == end:
            return self._loop_path(end, index)
        control = (start + end) / 2 + normal(end - start) * self._bend(pair, edges, index)
        if self.has_lanes and edges[index].to != pair[0]:  # leave along the lane, then turn in
            control += QPointF(0.12 * (end.x() - start.x()), 0.3 * (start.y() - end.y()))
        start_radius = DOT_RADIUS if self._has_dots else self.radius
        path = QPainterPath(start + unit(control - start) * start_radius)
        path.quadTo(control, end + unit(control - end) * (self.radius + 2))
        return path

    def _bend(self, pair: Pair, edges: list[Edge], index: int) -> float:
        """Return how far an arrow curves sideways, to stay clear of others between its ends."""
        edge = edges[index]
        parallel = [i for i, other in enumerate(edges) if other.to == edge.to]
        bend = (parallel.index(index) - (len(parallel) - 1) / 2) * PARALLEL_ARROW_SPACING
        if self._has_dots:
            return bend + self._loop_bend(pair) if edge.to == edge.state else bend
        onward = self.graph.branches.get((edge.to, pair[1]), ())
        has_way_back = any(other.to == edge.state for other in onward)
        return bend + self.radius * 1.3 if has_way_back else bend

    def _loop_bend(self, pair: Pair) -> float:
        """Return how far an arrow from a dot back to its own state curves."""
        if not self.has_lanes:
            return 30
        # At the end of a row there is room on the outside. Elsewhere it avoids the agent's place.
        centre = self.centres[pair[0]]
        is_last = centre.x() >= max(each.x() for each in self.centres.values())
        is_upper = self.dots[pair].y() < centre.y()
        return 38 if is_last == is_upper else -38

    def _loop_path(self, centre: QPointF, index: int) -> QPainterPath:
        """Return a loop above a state, from it to itself. A later outcome's loop is taller."""
        left = centre + QPointF(-2.2, -3.4 - index) * self.radius
        right = centre + QPointF(2.2, -3.4 - index) * self.radius
        path = QPainterPath(centre + unit(left - centre) * self.radius)
        path.cubicTo(left, right, centre + unit(right - centre) * self.radius)
        return path

"""Draws a small graph on a page: states as circles, actions as dots, and outcomes as arrows."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tdlab.explain.number_format import brief
from tdlab.explain.symbols import NEXT, OLD, REWARD
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.slides import drawing
from tdlab.ui.slides.drawing import (
    LEFT_OF,
    OVER,
    RIGHT_OF,
    UNDER,
    Side,
    draw_arrow,
    draw_disc,
    draw_label,
    square_around,
)
from tdlab.ui.slides.figure import LABEL_SIZE, SMALL_SIZE
from tdlab.ui.slides.figures.world import WorldFigure
from tdlab.ui.views.components import touched_values
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, ink_on, value_scale
from tdlab.ui.widgets.rich_text import draw_text
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.graph import Edge, Graph

MAX_RADIUS = 44
SMALL_RADIUS = 24  # States this small get thinner arrows and smaller names.
DOT_RADIUS = 8
MAX_FAN_SPACING = 96  # between the dots of actions that lead the same way
MOST_NAMED_ACTIONS = 4  # of one fan; more have no room for names and rewards
LONGEST_INNER_NAME = 3  # characters that fit into a circle
# From an action's dot to the centres of its name and its value, by the side that has room.
LABEL_SHIFTS: dict[drawing.Side | None, tuple[tuple[int, int], tuple[int, int]]] = {
    None: ((0, -24), (0, 28)),
    OVER: ((0, -48), (0, -24)),
    UNDER: ((0, 48), (0, 24)),
    LEFT_OF: ((-52, -24), (-52, 0)),
    RIGHT_OF: ((52, -24), (52, 0)),
}


def _length(vector: QPointF) -> float:
    return math.hypot(vector.x(), vector.y())


def _unit(vector: QPointF) -> QPointF:
    return vector / _length(vector) if _length(vector) > 1e-6 else QPointF(0, -1)


def _outcome_label(edge: Edge, shows_zero: bool) -> str:
    sign = "+" if edge.reward > 0 else ""
    return sign + brief(edge.reward) if edge.reward or shows_zero else ""


def _outcomes_label(edges: list[Edge], shows_zero: bool) -> str:
    """Name the rewards of outcomes that share one arrow."""
    labels = (_outcome_label(edge, shows_zero or len(edges) > 1) for edge in edges)
    return " or ".join(dict.fromkeys(labels))


def _with_primes(name: str) -> str:
    return name.replace("'''", "‴").replace("''", "″").replace("'", "′")


def _is_steep(vector: QPointF) -> bool:
    return abs(vector.y()) > 0.6 * abs(vector.x())


class GraphFigure(WorldFigure):
    """A world with one action in each state has no dots: its arrows go from state to state."""

    _graph: Graph
    _centres: dict[str, QPointF]
    _radius: float
    _values: np.ndarray
    _scale: Scale
    _hidden: set[tuple[int, int]]
    _outlines: dict[tuple[int, int | None], str]  # the colours of what the update reads and writes

    def paint(self, painter: QPainter) -> None:
        frame = self.content.frame(self.learner_index)
        if frame is None:
            return
        graph = self._graph = Graph.require(frame.config.world)
        self._values = self.numbers(frame)
        self._hidden = set(self.hidden_entries(frame))
        read, written = touched_values(frame) if "update" in self.options.marks else ([], [])
        self._outlines = dict.fromkeys(read, theme.PARTS[NEXT])
        self._outlines |= dict.fromkeys(written, theme.PARTS[OLD])
        self._lay_out()
        # A scale that spans the rewards from the start stays steady while the values grow.
        rewards = [0.0, *(edge.reward for edge in graph.edges)]
        self._scale = value_scale(
            self.numbers_on_page(slice(None)), expected=(min(rewards), max(rewards))
        )
        if len(graph.action_names) > 1:
            self._paint_actions(painter, frame)
        else:
            self._paint_transitions(painter, frame)
        for state in range(len(graph.nodes)):
            self._paint_state(painter, state)
        agent = frame.agent or (graph.usual_start if len(graph.model.starts) == 1 else None)
        if agent and {"agent", "move"} & self.options.marks:
            centre = self._centres[graph.nodes[agent[0]].name]
            draw_disc(painter, centre - QPointF(0, self._radius + 3), 9, theme.INK, theme.PAPER)

    def _lay_out(self) -> None:
        """Stretch the states' own coordinates over the figure."""
        nodes = self._graph.nodes
        positions = np.array([(node.x, node.y) for node in nodes])
        spans = np.ptp(positions, axis=0)
        fractions = np.where(
            spans > 0, (positions - positions.min(axis=0)) / np.fmax(spans, 1e-9), 0.5
        )
        across = 70.0 if spans[1] else min(70.0, self.width() / (2 * len(nodes)))
        area = QRectF(self.rect()).adjusted(across, 52, -across, -76 if spans[1] else -52)
        self._centres = {
            node.name: area.topLeft() + QPointF(x * area.width(), y * area.height())
            for node, (x, y) in zip(nodes, fractions.tolist(), strict=True)
        }
        gaps = [_length(a - b) for a, b in combinations(self._centres.values(), 2)]
        self._radius = max(9.0, min(MAX_RADIUS, 0.3 * min(gaps, default=999), 0.28 * self.height()))

    def _is_taken(self, frame: Frame, edge: Edge) -> bool:
        """Return whether an outcome is that of the move on screen, and is to be marked."""
        if frame.moved is None or "move" not in self.options.marks:
            return False
        record, graph = frame.moved.record, self._graph
        taken = graph.name_state(record.state), graph.action_names[record.action]
        return (*taken, graph.name_state(record.next_state)) == (edge.state, edge.action, edge.to)

    def _arrow_to(
        self, painter: QPainter, start: QPointF, edge: Edge, bend: float, is_taken: bool
    ) -> QPointF:
        """Draw an outcome's arrow as far as its next state's rim, and return its middle."""
        end = self._centres[edge.to]
        along = _unit(end - start)
        control = (start + end) / 2 + QPointF(along.y(), -along.x()) * bend
        tip = end + _unit(control - end) * (self._radius + 4)
        if start in self._centres.values():
            start = start + _unit(control - start) * (self._radius + 2)
        thin = 2.2 if self._radius > SMALL_RADIUS else 1.2
        colour, width = (theme.INK, 2 * thin) if is_taken else (theme.MUTED, thin)
        # A short arrow's control point may lie at its tip, which would leave it no head.
        draw_arrow(painter, start, tip, colour, width, control if bend else None)
        return (start + control * 2 + tip) / 4

    def _paint_reward(self, painter: QPainter, point: QPointF, text: str, side: Side) -> None:
        font = theme.math_font(LABEL_SIZE + 2)
        shift = QPointF(28 * (0.5 - side[0]), 14 * (0.5 - side[1]))
        draw_label(painter, point + shift, text, font, theme.PARTS[REWARD], side)

    def _paint_transitions(self, painter: QPainter, frame: Frame) -> None:
        edges = [edge for each in self._graph.branches.values() for edge in each]
        pairs = {(edge.state, edge.to) for edge in edges}
        for edge in edges:
            start, end = self._centres[edge.state], self._centres[edge.to]
            if edge.state == edge.to:
                start = start + QPointF(-0.7, -0.8) * self._radius
            bend = 0.8 * self._radius if (edge.to, edge.state) in pairs else 0.0
            if edge.state == edge.to:
                bend *= -4
            middle = self._arrow_to(painter, start, edge, bend, self._is_taken(frame, edge))
            alike = [each for each in edges if (each.state, each.to) == (edge.state, edge.to)]
            text = _outcomes_label(alike, "rewards" in self.options.marks)
            side = OVER if not bend or end.x() > start.x() else UNDER
            lift = 14 if self._radius < SMALL_RADIUS else 0
            self._paint_reward(painter, middle - QPointF(0, lift), text, side)

    def _paint_actions(self, painter: QPainter, frame: Frame) -> None:
        graph = self._graph
        fans: dict[tuple[str, frozenset[str]], list[list[Edge]]] = defaultdict(list)
        for (state, _), edges in graph.branches.items():
            fans[state, frozenset(edge.to for edge in edges)].append(edges)
        for (state, next_states), fan in fans.items():
            start = self._centres[state]
            aim = sum((self._centres[name] for name in next_states), QPointF()) / len(next_states)
            along = _unit(aim - start)
            across = QPointF(along.y(), -along.x())
            reach = max(0.46 * _length(aim - start), 2.2 * self._radius)
            has_way_back = any(other in next_states - {state} and state in to for other, to in fans)
            spacing = min(MAX_FAN_SPACING, (self.height() - 50) / len(fan))
            for position, edges in enumerate(fan):
                offset = position + 0.42 if has_way_back else (len(fan) - 1) / 2 - position
                if along.x() < 0 and not has_way_back:
                    offset = -offset  # The first action is the highest, whichever way they lead.
                dot = start + along * reach + across * (offset * spacing)
                outward: drawing.Side | None = None
                if _is_steep(along):
                    outward = RIGHT_OF if across.x() * (offset or 1) > 0 else LEFT_OF
                elif has_way_back:
                    outward = OVER if across.y() < 0 else UNDER
                has_room = len(fan) <= MOST_NAMED_ACTIONS
                self._paint_action(painter, frame, dot, edges, has_room, outward)

    def _paint_action(
        self,
        painter: QPainter,
        frame: Frame,
        dot: QPointF,
        edges: list[Edge],
        has_room: bool,
        outward: Side | None,
    ) -> None:
        """`outward` is the only side that has room for labels, unless it is None."""
        graph = self._graph
        name, action_name = edges[0].state, edges[0].action
        state, action = graph.parse_state(name)[0], graph.action_names.index(action_name)
        start = self._centres[name]
        is_taken = any(self._is_taken(frame, edge) for edge in edges)
        painter.setPen(theme.pen(theme.INK, 4.4) if is_taken else theme.pen(theme.MUTED, 2.2))
        painter.drawLine(start, dot)
        for edge in edges:
            bend = 26.0 if edge.to == name else 0.0
            middle = self._arrow_to(painter, dot, edge, bend, self._is_taken(frame, edge))
            text = _outcome_label(edge, "rewards" in self.options.marks)
            if all(other.to == edge.to for other in edges):  # Their arrows are one and the same.
                text = _outcomes_label(edges, "rewards" in self.options.marks)
            else:
                text = ", ".join(filter(None, [f"{brief(100 * edge.probability)}%", text]))
            if has_room:
                side = outward or (OVER if middle.y() <= dot.y() + 1 else UNDER)
                if edge.to == name:  # The label of a loop must stay clear of its state.
                    side = RIGHT_OF if _is_steep(dot - start) else OVER
                    if side == OVER:
                        middle -= QPointF(0, 12)
                self._paint_reward(painter, middle, text, side)
        colour = self._outlines.get((state, action), theme.INK)
        box = draw_disc(painter, dot, DOT_RADIUS if colour == theme.INK else DOT_RADIUS + 3, colour)
        name_shift, value_shift = (QPointF(*each) for each in LABEL_SHIFTS[outward])
        has_value = self._values.shape[1] > 1 and self.options.numbers
        if has_room:
            place = dot + (value_shift if outward and not has_value else name_shift)
            font = theme.text_font(SMALL_SIZE + 2)
            box |= draw_label(painter, place, action_name, font, theme.MUTED)
        if has_value:
            place = dot + value_shift if has_room else dot
            box |= self._paint_value(painter, place, state, action, colour, is_tag=not has_room)
        self.places[name.lower(), action_name.lower()] = box

    def _paint_value(
        self,
        painter: QPainter,
        centre: QPointF,
        state: int,
        action: int,
        colour: str,
        is_tag: bool = False,
    ) -> QRectF:
        value = self._values[state, action]
        size = SMALL_SIZE if is_tag or self._radius < 30 else LABEL_SIZE
        if (state, action) in self._hidden:
            drawing.draw_unknown(painter, square_around(centre, 15), size)
        elif is_tag:
            fill = self._scale.colour(value)
            drawing.draw_card(painter, square_around(centre, 11).adjusted(-22, 0, 22, 0), fill, 5)
            colour = ink_on(fill)
        if math.isnan(value):
            return square_around(centre, 15)
        text = brief(value, 3 if self._radius >= 30 and not is_tag else 2)
        return draw_label(painter, centre, text, theme.text_font(size, True), colour)

    def _paint_state(self, painter: QPainter, state: int) -> None:
        """Draw a state. Its value stands inside, if it has one, and otherwise its name."""
        node = self._graph.nodes[state]
        centre = self._centres[node.name]
        box = square_around(centre, self._radius)
        self.places[(node.name.lower(),)] = box
        has_value = self._values.shape[1] == 1 and self.options.values != "none"
        ink = theme.INK
        if node.terminal:
            painter.setPen(theme.pen(theme.INK, 2.4))
            painter.setBrush(theme.brush(theme.RULE))
            painter.drawRect(square_around(centre, 0.85 * self._radius))
        else:
            fill = self._scale.colour(self._values[state, 0]) if has_value else QColor(theme.PAPER)
            ink = ink_on(fill)
            draw_disc(painter, centre, self._radius, fill, theme.INK)
            if outline := self._outlines.get((state, None)):
                painter.setPen(theme.pen(outline, 5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(centre, self._radius + 4, self._radius + 4)
        writes_value = has_value and self.options.numbers and self._radius >= 19
        if writes_value and not node.terminal:
            self._paint_value(painter, centre, state, 0, ink)
        name = _with_primes(node.name)
        if len(name) <= LONGEST_INNER_NAME and not writes_value:
            size = round(min(LABEL_SIZE + 4, 1.1 * self._radius))
            draw_label(painter, centre, name, theme.text_font(size, True), ink)
        elif not node.terminal or self._radius > SMALL_RADIUS:
            below = QRectF(centre.x() - 80, box.bottom() + 7, 160, 0)
            size = SMALL_SIZE + 2 if self._radius > SMALL_RADIUS else SMALL_SIZE
            centred = Qt.AlignmentFlag.AlignHCenter
            draw_text(painter, below, as_markup(name), size, alignment=centred)

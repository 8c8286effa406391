"""Draws a graph's states with their sums of weights, as Sutton and Barto's figure 11.1 does."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPolygonF

from tdlab.explain.number_format import MINUS, brief
from tdlab.ui.views.graph.picture import GraphPicture
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, ink_on
from tdlab.ui.widgets.fitted_text import draw_fitted_text
from tdlab.ui.widgets.key_cursor import KeyCursor
from tdlab.ui.widgets.labels import CENTRE
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.graph import Graph

MOST_TERMS = 3  # of a sum that is written out
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# In units of the font size.
CARD_WIDTH = 6.2
CARD_HEIGHT = 3.6
NAME_HEIGHT = 1.5
ARROW_HEAD = 0.7
LOOP_WIDTH = 2.6


class FeatureScene(NamedTuple):
    """What one drawing shows."""

    frame: Frame
    values: np.ndarray  # [state]; NaN is left out
    outlines: Mapping[int, str]  # colours, by state
    shows_move: bool
    scale: Scale


def sum_of_weights(features: np.ndarray) -> str:
    """Write φ · w, as in 2w₁ + w₈. A lone weight needs no number."""
    terms = []
    for index in np.flatnonzero(features).tolist():
        factor = "" if abs(features[index]) == 1 else brief(abs(features[index]))
        name = "w" if len(features) == 1 else f"w{index + 1}".translate(SUBSCRIPTS)
        terms.append(f"{'+' if features[index] > 0 else MINUS} {factor}{name}")
    if len(terms) > MOST_TERMS:
        terms[MOST_TERMS - 1 :] = ["+ …"]
    return " ".join(terms).removeprefix("+ ") or "0"


def paint_feature_graph(
    painter: QPainter, area: QRectF, scene: FeatureScene, font_size: int
) -> list[QRectF]:
    """Draw the states, the fixed policy's transitions and the latest move. Return each card."""
    graph = Graph.require(scene.frame.config.world)
    cards = _cards_of(graph, area, font_size)
    model = graph.model
    has_policy = graph.fixed_probabilities() > 0
    arrows = {
        (graph.number_of(state) or 0, graph.number_of(edge.to) or 0)
        for (state, action), edges in graph.branches.items()
        for edge in edges
        if has_policy[graph.number_of(state), graph.action_names.index(action)]
    }
    move = None
    if scene.shows_move and scene.frame.moved:
        record = scene.frame.moved.record
        move = int(record.state[0]), int(record.next_state[0])
    for start, end in arrows - {move}:
        _draw_arrow(painter, cards[start], cards[end], theme.MUTED, font_size, 1.0, False)
    if move:  # It is dashed if the fixed policy would not have made it.
        _draw_arrow(
            painter, cards[move[0]], cards[move[1]], theme.INK, font_size, 2.0, move not in arrows
        )
    uses_matrix = scene.frame.config.value_function_kind == "matrix"
    middle = sum(card.center().y() for card in cards) / len(cards)
    for state, card in enumerate(cards):
        formula = f"V({graph.nodes[state].name})"
        if uses_matrix or model.terminal[state]:
            formula = sum_of_weights(graph.feature_matrix()[state])
        _draw_card(painter, card, formula, state, scene, font_size)
        height = NAME_HEIGHT * font_size
        top = card.bottom() + 3 if card.center().y() > middle + 1 else card.top() - height - 3
        painter.setPen(theme.MUTED)
        box = QRectF(card.left(), top, card.width(), height)
        draw_fitted_text(painter, box, CENTRE, graph.nodes[state].name, font_size)
    return cards


def _cards_of(graph: Graph, area: QRectF, font_size: int) -> list[QRectF]:
    """Stretch the states' own coordinates over the area."""
    positions = np.array([(node.x, node.y) for node in graph.nodes])
    spans = np.ptp(positions, axis=0)
    fractions = np.where(spans > 0, (positions - positions.min(axis=0)) / np.fmax(spans, 1e-9), 0.5)
    _, per_row = np.unique(positions[:, 1], return_counts=True)
    share = 0.92 if len(per_row) > 1 else 0.5  # A single row has its arrows between the cards.
    width = min(CARD_WIDTH * font_size, share * area.width() / per_row.max())
    height = min(CARD_HEIGHT * font_size, 0.5 * area.height() / len(per_row))
    # A single row has few states, and may need room for a loop at its end.
    across = width / 2 + 4 + (LOOP_WIDTH * font_size if len(per_row) == 1 else 0)
    up = height / 2 + NAME_HEIGHT * font_size + 6
    inner = area.adjusted(across, up, -across, -up)
    return [
        QRectF(0, 0, width, height).translated(
            inner.left() + x * inner.width() - width / 2,
            inner.top() + y * inner.height() - height / 2,
        )
        for x, y in fractions.tolist()
    ]


def _draw_card(
    painter: QPainter, card: QRectF, formula: str, state: int, scene: FeatureScene, font_size: int
) -> None:
    value = float(scene.values[state])
    fill = QColor(theme.PAPER) if math.isnan(value) else scene.scale.colour(value)
    outline = scene.outlines.get(state)
    painter.setPen(theme.pen(outline or theme.INK, font_size / (4 if outline else 12)))
    painter.setBrush(fill)
    painter.drawRoundedRect(card, font_size, font_size)
    painter.setPen(ink_on(fill))
    lines = [formula] if math.isnan(value) else [formula, brief(value, 4)]
    inner = card.adjusted(4, card.height() / 10, -4, -card.height() / 10)
    for index, text in enumerate(lines):
        height = inner.height() / len(lines)
        box = QRectF(inner.left(), inner.top() + index * height, inner.width(), height)
        draw_fitted_text(painter, box, CENTRE, text, min(font_size + 1, int(height)), index > 0)


def _rim(card: QRectF, toward: QPointF) -> QPointF:
    """Return where a line from a card's centre to a point leaves it, with a small gap."""
    offset = toward - card.center()
    reach = max(abs(offset.x()) / (card.width() / 2 + 4), abs(offset.y()) / (card.height() / 2 + 4))
    return card.center() + offset / max(reach, 1e-9)


def _draw_arrow(
    painter: QPainter,
    start: QRectF,
    end: QRectF,
    colour: str,
    font_size: int,
    thickness: float,
    is_dashed: bool,
) -> None:
    """Draw an arrow between two cards. Along a row it bends, so as to pass the cards between."""
    if start == end:
        reach = 1.3 * LOOP_WIDTH * font_size
        first = QPointF(start.right() + 3, start.center().y() + 0.35 * start.height())
        tip = QPointF(start.right() + 4, start.center().y())
        control = tip + QPointF(reach, -0.15 * reach)
        path = QPainterPath(first)
        path.cubicTo(first + QPointF(reach, 0.5 * reach), control, tip)
    else:
        control = (start.center() + end.center()) / 2
        if is_dashed:  # so that it never lies on one of the policy's arrows
            control += QPointF(0, 1.5 * start.height())
            first, tip = _rim(start, control), _rim(end, control)
        elif start.bottom() < end.top():  # Lower cards are reached from below the upper row.
            first = QPointF(start.center().x(), start.bottom() + 3)
            tip = _rim(end, first)
            control = (first + tip) / 2
        else:
            first, tip = _rim(start, control), _rim(end, control)
        path = QPainterPath(first)
        path.quadTo(control, tip)
    painter.setPen(theme.pen(colour, thickness * font_size / 10, is_dashed))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(path)
    back = control - tip
    back *= (
        ARROW_HEAD * font_size * math.sqrt(thickness) / max(1e-9, math.hypot(back.x(), back.y()))
    )
    side = QPointF(-back.y(), back.x()) * 0.4
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.brush(colour))
    painter.drawPolygon(QPolygonF([tip - back * 0.15, tip + back + side, tip + back - side]))


class FeatureGraph(GraphPicture):
    """The picture `features`, for a graph whose point is how its states share their weights."""

    reports_hover = True

    def __init__(self) -> None:
        super().__init__()
        self._scene: FeatureScene | None = None
        self._cards: list[QRectF] = []
        self.setMouseTracking(True)
        self.setAccessibleName("The states, with their values as sums of weights")
        KeyCursor(self)

    def draw(self, shown: StateValues, scale: Scale) -> None:
        self._scene = FeatureScene(shown.frame, shown.by_state, shown.state_marks, True, scale)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._scene is None:
            return
        font_size = max(11, min(18, self.width() // 48))
        legend = QRectF(0, self.height() - 20, self.width(), 20)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            area = QRectF(self.rect()).adjusted(6, 0, -6, -legend.height())
            self._cards = paint_feature_graph(painter, area, self._scene, font_size)
            if self._scene.frame.config.world.has_policy:
                painter.setPen(theme.MUTED)
                text = "Solid arrows: the fixed policy. Dashed: a move that it would not make."
                draw_fitted_text(painter, legend, CENTRE, text, 11)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered_state = self._state_at(event.position())
        self.pointer_moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        state = self._state_at(event.position())
        if state is not None:
            self.clicked.emit(state, None)

    def _state_at(self, point: QPointF) -> int | None:
        return next((s for s, card in enumerate(self._cards) if card.contains(point)), None)

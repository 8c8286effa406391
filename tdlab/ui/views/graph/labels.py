"""Decides where the names, values, probabilities and rewards of a drawn graph are written.

Room is reserved for values of a usual width, so that labels stay still while the values change.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFontMetricsF

from tdlab.explain.number_format import brief
from tdlab.ui.views.charts.text import elided
from tdlab.ui.views.charts.ticks import wrapped
from tdlab.ui.views.graph.annotations import Annotations
from tdlab.ui.views.graph.geometry import DOT_RADIUS, Arrow, Element, GraphGeometry, normal
from tdlab.ui.views.graph.label_layout import (
    ABOVE,
    BELOW,
    DIAGONALS,
    LEFT_OF,
    RIGHT_OF,
    Direction,
    LabelLayout,
    LabelPlace,
    beside,
)
from tdlab.ui.views.graph.row_axis import signed
from tdlab.ui.widgets import theme
from tdlab.worlds.finite.graph import Edge, Pair

FONT_SIZE = 11
INNER_FONT_SIZES = 13, 12, 11, 10  # of what is written inside a state
WIDTH_STEP = 12  # pixels; reserved widths are multiples of it
MOST_LABELLED_ARROWS = 60
POINTS_PER_LINE = 24
RADIUS_FOR_NAME_AND_VALUE = 21  # A smaller state holds only one of the two.
START = "start"
# The forms of an action's label.
ONE_LINE, TWO_LINES, VALUE_ONLY, NAME_ONLY = "one line", "two lines", "value", "name"


class ReservedWidths(NamedTuple):
    """The room that a frame's texts need, in pixels. It is 0 for those that the frame lacks."""

    state_value: int
    state_trace: int
    action_value: int
    action_note: int  # what follows an action's name


class ArrowLabel(NamedTuple):
    """A transition's probability and reward, either of which may be empty."""

    box: QRectF
    probability: str
    reward: str


def label_metrics(bold: bool = False) -> QFontMetricsF:
    return QFontMetricsF(theme.text_font(FONT_SIZE, bold))


def reserved_widths(annotations: Annotations) -> ReservedWidths:
    """Return the widths of the longest texts of each kind, rounded up."""

    def widest(texts: dict, of_states: bool) -> int:
        chosen = [text for element, text in texts.items() if isinstance(element, str) == of_states]
        if not chosen:
            return 0
        width = label_metrics(bold=True).horizontalAdvance(max(chosen, key=len))
        return max(3, math.ceil(width / WIDTH_STEP)) * WIDTH_STEP

    return ReservedWidths(
        widest(annotations.values, True),
        widest(annotations.notes, True),
        widest(annotations.values, False),
        widest(annotations.notes, False),
    )


class GraphLabels:
    """The boxes of one geometry's labels."""

    def __init__(self, geometry: GraphGeometry, widths: ReservedWidths) -> None:
        self.geometry = geometry
        self.widths = widths
        self.faults: dict[Element, QRectF] = {}
        self.names: dict[str, LabelPlace] = {}  # of states; each form is the text, perhaps wrapped
        self.state_values: dict[str, QRectF] = {}
        self.state_notes: dict[str, QRectF] = {}
        self.starts: list[QRectF] = []
        self.actions: dict[Pair, list[LabelPlace]] = {}
        self.arrows: list[ArrowLabel] = []

        self._metrics = label_metrics()
        self._height = self._metrics.height()
        self._centres = np.array([each.toTuple() for each in geometry.centres.values()])
        self._dots = np.array([each.toTuple() for each in geometry.dots.values()])
        self._points = self._line_points()
        self._layout = LabelLayout(geometry.viewport.whole, self._points)
        self.name_font_size = self._inner_name_font_size()
        has_room = not self.name_font_size or geometry.radius >= RADIUS_FOR_NAME_AND_VALUE
        self.values_are_inside = has_room and widths.state_value <= 2 * geometry.radius

        for name, centre in geometry.centres.items():
            self._layout.keep_clear(_square(centre, 0.9 * geometry.radius))
            self._layout.keep_clear(_square(geometry.agent_place(name), geometry.agent_radius))
        for dot in geometry.dots.values():
            self._layout.keep_clear(_square(dot, DOT_RADIUS))
        self._place_faults()
        self._place_states()
        self._place_actions()
        self._place_arrows()
        self._place_starts()

    def name_is_inside(self, name: str) -> bool:
        """Return whether a state's name is written inside it. Those of terminals go one by one."""
        if not self.geometry.graph.node(name).terminal:
            return self.name_font_size > 0
        return label_metrics(bold=True).horizontalAdvance(name) <= 2 * self.geometry.radius - 7

    def _inner_name_font_size(self) -> int:
        """Return the font size at which all nonterminal states hold their names, or else 0."""
        names = [node.name for node in self.geometry.graph.nodes if not node.terminal]
        radius = self.geometry.radius
        room = 1.55 * radius if self.widths.state_value else 2 * radius - 5
        for size in INNER_FONT_SIZES[1 if self.widths.state_value else 0 :]:
            metrics = QFontMetricsF(theme.text_font(size, True))
            widest = max(map(metrics.horizontalAdvance, names), default=0)
            if widest <= room and metrics.height() <= 2 * radius:
                return size
        return 0

    def _line_points(self) -> np.ndarray:
        """Return so many points along each arrow in turn, and then along each action's stem."""
        geometry = self.geometry
        if len(geometry.arrows) > 2 * MOST_LABELLED_ARROWS:
            return np.zeros((0, 2))
        fractions = np.linspace(0, 1, POINTS_PER_LINE).tolist()
        points = [
            arrow.path.pointAtPercent(each) for arrow in geometry.arrows for each in fractions
        ]
        for (state, _), dot in geometry.dots.items():
            points += [dot + (geometry.centres[state] - dot) * each for each in fractions[::3]]
        return np.array([point.toTuple() for point in points]).reshape(-1, 2)

    def _size(self, text: str) -> QSizeF:
        return self._metrics.size(0, text) + QSizeF(4, 0)

    def _around_state(
        self, name: str, size: QSizeF, first: Direction, form: str = ""
    ) -> Iterator[LabelPlace]:
        centre, radius = self.geometry.centres[name], self.geometry.radius
        for direction in first, (-first[0], -first[1]), LEFT_OF, RIGHT_OF, *DIAGONALS:
            yield LabelPlace(beside(centre, radius + 3, size, direction), form)
        yield LabelPlace(beside(centre, radius + 4 + self._height, size, first), form)

    def _place_near_state(self, name: str, candidates: Iterator[LabelPlace]) -> LabelPlace | None:
        return self._layout.place(candidates, self.geometry.centres[name], self._centres)

    def _place_faults(self) -> None:
        """A fault is always written, whatever else must give way."""
        geometry = self.geometry
        for element, fault in geometry.graph.faults.items():
            point = geometry.position_of(element) or geometry.centres[element[0]]
            gap = 3 + (DOT_RADIUS if element in geometry.dots else geometry.radius)
            size = label_metrics(bold=True).size(0, fault) + QSizeF(4, 0)
            boxes = [beside(point, gap, size, each) for each in (BELOW, ABOVE, *DIAGONALS)]
            placed = self._layout.place(map(LabelPlace, boxes))
            self.faults[element] = placed.box if placed else self._layout.moved_inside(boxes[0])
            self._layout.keep_clear(self.faults[element])

    def _place_states(self) -> None:
        geometry = self.geometry
        acting = [node.name for node in geometry.graph.nodes if not node.terminal]
        if self.widths.state_value and not self.values_are_inside:
            self.state_values = self._below_each(acting, self.widths.state_value)
        room = min(140, geometry.smallest_gap - 6)
        for name in geometry.centres:
            if not self.name_is_inside(name):
                text = elided(self._metrics, wrapped(name, room, self._metrics), room + 1)
                candidates = self._around_state(name, self._size(text), ABOVE, text)
                if placed := self._place_near_state(name, candidates):
                    self.names[name] = placed
        if self.widths.state_trace:
            self.state_notes = self._below_each(acting, self.widths.state_trace)

    def _below_each(self, names: list[str], width: float) -> dict[str, QRectF]:
        size = QSizeF(width, self._height)
        # A number that lay nearer to a dot would pass for that action's.
        rivals = np.vstack([self._centres, self._dots.reshape(-1, 2)])
        boxes = {}
        for name in names:
            candidates = self._around_state(name, size, BELOW)
            if placed := self._layout.place(candidates, self.geometry.centres[name], rivals):
                boxes[name] = placed.box
        return boxes

    def _place_starts(self) -> None:
        for node in self.geometry.graph.nodes:
            if node.start:
                candidates = self._around_state(node.name, self._size(START), BELOW)
                if placed := self._place_near_state(node.name, candidates):
                    self.starts.append(placed.box)

    def _place_actions(self) -> None:
        for pair, dot in self.geometry.dots.items():
            sizes = self._action_sizes(pair[1])
            if pair in self.geometry.stacked:  # above or below, it could pass for a neighbour's
                labels = [[(NAME_ONLY, RIGHT_OF)], [(VALUE_ONLY, LEFT_OF)]]
            else:
                is_below = dot.y() > self.geometry.centres[pair[0]].y() + 1
                outward, inward = (BELOW, ABOVE) if is_below else (ABOVE, BELOW)
                directions = outward, inward, RIGHT_OF, LEFT_OF, *DIAGONALS
                forms = [form for form in (ONE_LINE, TWO_LINES) if form in sizes]
                least = VALUE_ONLY if self.widths.action_value else NAME_ONLY
                whole = [(form, direction) for direction in directions for form in forms]
                labels = [whole + [(least, direction) for direction in directions]]
            self.actions[pair] = []
            for options in labels:
                candidates = (
                    LabelPlace(beside(dot, DOT_RADIUS + 2, sizes[form], direction), form)
                    for form, direction in options
                )
                if placed := self._layout.place(candidates, dot, self._dots):
                    self.actions[pair].append(placed)

    def _action_sizes(self, action: str) -> dict[str, QSizeF]:
        """Return the size of an action's label in each form that suits this graph."""
        name = label_metrics(bold=True).horizontalAdvance(action) + 4
        value = self.widths.action_value
        note = self.widths.action_note and self.widths.action_note + 6
        sizes = {
            NAME_ONLY: QSizeF(name + note, self._height),
            VALUE_ONLY: QSizeF(value, self._height),
        }
        if value:
            width = max(name + value + 4, note) if note else max(name, value)
            sizes[TWO_LINES] = QSizeF(width, 2 * self._height)
            whole = name + value + note + 4
            if whole <= self.geometry.smallest_gap or not self.geometry.has_lanes:
                sizes[ONE_LINE] = QSizeF(whole, self._height)
        return sizes

    def _place_arrows(self) -> None:
        """Place the probabilities and rewards. Parallel arrows that agree share one label."""
        arrows = self.geometry.arrows
        distinct = {
            (arrow.edge.state, arrow.edge.to, _edge_texts(arrow.edge)): index
            for index, arrow in enumerate(arrows)
            if any(_edge_texts(arrow.edge))
        }
        if len(distinct) > MOST_LABELLED_ARROWS:
            return
        arrow_of_point = np.arange(len(self._points)) // POINTS_PER_LINE
        # Those with rewards matter most.
        for (_, _, texts), index in sorted(distinct.items(), key=lambda item: not item[0][2][1]):
            arrow = arrows[index]
            # The two texts stand side by side or one above the other. A loop is tall and narrow.
            separators = "\n " if arrow.edge.to == arrow.edge.state else " \n"
            sizes = [self._size(each.join(texts).strip()) for each in separators]
            candidates = (each for size in sizes for each in self._along(arrow, size))
            if placed := self._layout.place(candidates, on_line=arrow_of_point == index):
                self.arrows.append(ArrowLabel(placed.box, *texts))

    def _along(self, arrow: Arrow, size: QSizeF) -> Iterator[LabelPlace]:
        """Yield places on an arrow, if it is long enough to show around one, and then beside it."""
        path = arrow.path
        fractions = 0.5, 0.35, 0.65, 0.25, 0.75
        is_loop = arrow.edge.to == arrow.edge.state
        if self.geometry.has_lanes and not is_loop:  # Neighbours' arrows cross in the middle.
            fractions = 0.27, 0.35, 0.2, 0.65, 0.75
        if path.length() > size.width() + 34 or (is_loop and path.length() > 2 * size.height()):
            for fraction in fractions:
                yield LabelPlace(beside(path.pointAtPercent(fraction), 0, size, (0, 0)))
        for gap, fraction in product((1, 12, 24), fractions[:3]):
            point = path.pointAtPercent(fraction)
            side = normal(path.pointAtPercent(fraction + 0.05) - point)
            reach = abs(side.x()) * size.width() / 2 + abs(side.y()) * size.height() / 2 + gap
            for sign in 1, -1:
                yield LabelPlace(beside(point + side * sign * reach, 0, size, (0, 0)))


def _square(centre: QPointF, radius: float) -> QRectF:
    return beside(centre, 0, QSizeF(2 * radius, 2 * radius), (0, 0))


def _edge_texts(edge: Edge) -> tuple[str, str]:
    """Return an edge's probability unless it is 1, and its reward unless that is always 0."""
    probability = "" if edge.probability == 1 else f"{brief(100 * edge.probability)}%"
    if edge.deviation:
        return probability, f"{signed(edge.reward)} ± {brief(edge.deviation)}"
    return probability, signed(edge.reward) if edge.reward else ""

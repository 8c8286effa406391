"""Draws an episode along time, with its TD errors or the forward or backward view of an update."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.debugger.episode import EpisodeTrace
from tdlab.explain.number_format import brief
from tdlab.explain.symbols import DELTA, NEXT, OLD, REWARD
from tdlab.tape.tape import AGE
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.slides import drawing
from tdlab.ui.slides.drawing import draw_arrow, draw_disc, draw_label, draw_markup, square_around
from tdlab.ui.slides.figure import BODY_SIZE, LABEL_SIZE, SMALL_SIZE, SlideFigure
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text
from tdlab.ui.worker.slide_queries import FigureReading, TransitionsReading

MARGIN = 80  # from the figure's side to the centre of the first state
NAMES_ROOM = 62
MAX_ARC_HEIGHT = 210


class ReturnArrow(NamedTuple):
    """An arrow over the episode, to the state at one time."""

    time: int
    weight: float
    label: str


def _signed(number: float) -> str:
    return f"{'+' if number > 0 else ''}{brief(number)}"


class TrajectoryFigure(SlideFigure):
    """Each state shows the value that it had when the agent passed it."""

    _episode: EpisodeTrace
    _first: int  # the index of the first transition on show
    _axis: float  # the height of the states' centres

    def readings(self) -> list[FigureReading]:
        return [TransitionsReading(self.content.learner_index(self.options.learner_index))]

    @property
    def _spacing(self) -> float:
        return (self.width() - 2 * MARGIN) / self.options.steps

    @property
    def _radius(self) -> float:
        return min(38.0, 0.22 * self._spacing)

    def _centre(self, time: float) -> QPointF:
        return QPointF(MARGIN + (time - self._first) * self._spacing, self._axis)

    def paint(self, painter: QPainter) -> None:
        episode = self.content.readings.get(self.readings()[0])
        if not isinstance(episode, EpisodeTrace) or not episode.transitions:
            return
        view = self.options.view
        count = len(episode.transitions)
        self._episode = episode
        self._first = max(0, count - self.options.steps)
        arcs = MAX_ARC_HEIGHT * (view in ("forward", "backward"))
        lowest = self.height() - NAMES_ROOM - self._radius
        self._axis = min(lowest, (self.height() + arcs) / 2)
        if view == "quintuple":
            self._paint_quintuple(painter)
        for time in range(self._first, count):
            self._paint_transition(painter, time)
        for time in range(self._first, count + 1):
            self._paint_state(painter, time)
        if view == "errors":
            for time in range(self._first, count):
                self._paint_error(painter, time, QPointF(0, -self._radius - 26))
        elif view == "forward":
            self._paint_forward_view(painter)
        elif view == "backward":
            self._paint_backward_view(painter)

    def _paint_transition(self, painter: QPainter, time: int) -> None:
        rim = QPointF(self._radius + 3, 0)
        start, end = self._centre(time) + rim, self._centre(time + 1) - rim
        draw_arrow(painter, start, end, theme.MUTED)
        step = self._episode.transitions[time]
        reward_at = (start + end) / 2
        if self._episode.by_action:
            dot = start * 0.75 + end * 0.25
            reward_at = start * 0.33 + end * 0.67
            draw_disc(painter, dot, 9, theme.INK)
            name = as_markup(self._episode.config.world.action_names[step.action])
            text = self._symbol("A", time) if self.options.symbols else name
            draw_markup(painter, dot + QPointF(0, 14), text, BODY_SIZE, theme.INK, drawing.UNDER)
        reward = self._symbol("R", time + 1) if self.options.symbols else f"${brief(step.reward)}$"
        place = reward_at - QPointF(0, 6)
        draw_markup(painter, place, reward, BODY_SIZE, theme.PARTS[REWARD], drawing.OVER)

    def _symbol(self, letter: str, time: int) -> str:
        return f"${letter}_{{{self._episode.first + time}}}$"

    def _paint_state(self, painter: QPainter, time: int) -> None:
        episode = self._episode
        centre = self._centre(time)
        is_last = time == len(episode.transitions)
        step = episode.transitions[time - is_last]
        state = episode.last_state if is_last else step.state
        box = square_around(centre, self._radius)
        if is_last and episode.terminated:
            painter.setPen(theme.pen(theme.INK, 2.4))
            painter.setBrush(theme.brush(theme.RULE))
            painter.drawRect(square_around(centre, 0.85 * self._radius))
        else:
            draw_disc(painter, centre, self._radius, theme.PAPER, theme.INK)
        name = episode.config.world.name_state(state)
        self.places[(name.lower(),)] = self.places[(f"#{time + 1}",)] = box
        if self.options.symbols:
            draw_markup(painter, centre, self._symbol("S", time), BODY_SIZE, theme.INK)
            return
        if not episode.by_action:
            value = brief(step.next_value if is_last else step.value)
            text = "?" if self.content.hides_value(self.options.learner_index, state, 0) else value
            draw_label(painter, centre, text, theme.text_font(LABEL_SIZE + 2, True), theme.INK)
        below = QRectF(0, box.bottom() + 10, min(self._spacing, 2 * MARGIN), 0)
        below.moveLeft(centre.x() - below.width() / 2)
        across = Qt.AlignmentFlag.AlignHCenter
        label = draw_text(painter, below, as_markup(name), SMALL_SIZE + 2, theme.MUTED, across)
        self.places[(name.lower(),)] = box | label

    def _paint_error(self, painter: QPainter, time: int, offset: QPointF) -> QRectF:
        index = self.content.learner_index(self.options.learner_index)
        hidden = self.content.stage.hidden
        is_hidden = index in hidden.updates or ("errors", index, ()) in hidden.facts
        text = f"$\\delta = {'?' if is_hidden else _signed(self._episode.errors[time])}$"
        place = self._centre(time + 0.5) + offset
        box = draw_markup(painter, place, text, BODY_SIZE, theme.PARTS[DELTA], drawing.OVER)
        self.places[f"#{time + 1}", "delta"] = box
        return box

    def _paint_quintuple(self, painter: QPainter) -> None:
        """Frame the S, A, R, S′ and A′ of the transition before the latest."""
        time = len(self._episode.transitions) - 2
        if time < self._first:
            return
        left = self._centre(time).x() - self._radius - 12
        right = self._centre(time + 1).x() + self._radius / 2 + 0.25 * self._spacing + 26
        box = QRectF(left, self._axis - 70, right - left, 140)
        drawing.draw_card(painter, box, theme.TINT, 16)
        self.places[("quintuple",)] = box

    def _paint_arcs(
        self, painter: QPainter, origin: int, arcs: list[ReturnArrow], colour: str
    ) -> None:
        """Draw arcs from one state, each as thick as its weight, and as high as it is long."""
        top = QPointF(0, self._radius + 8)
        start = self._centre(origin) - top
        room = min(MAX_ARC_HEIGHT, start.y() - 16)
        labels = []
        for time, weight, text in arcs:
            end = self._centre(time) - top
            height = room * (0.1 + 0.9 * abs(time - origin) / self.options.steps)
            control = (start + end) / 2 - QPointF(0, 2 * height)
            draw_arrow(painter, start, end, colour, 1.8 + 6 * weight, control)
            # Toward their far ends, the arcs have drawn apart.
            t = 0.5 + 0.3 * (abs(time - origin) > 1)
            labels.append((start * (1 - t) ** 2 + control * 2 * t * (1 - t) + end * t**2, text))
        for centre, text in labels:
            box = QRectF(QPointF(), drawing.markup_size(text, LABEL_SIZE)).adjusted(-5, 0, 5, 0)
            box.moveCenter(centre)
            drawing.draw_card(painter, box, theme.PAPER)
            draw_markup(painter, centre, text, LABEL_SIZE, colour)

    def _outline(self, painter: QPainter, time: int) -> None:
        painter.setPen(theme.pen(theme.PARTS[OLD], 5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(self._centre(time), self._radius + 2, self._radius + 2)

    def _paint_forward_view(self, painter: QPainter) -> None:
        """Look ahead from the state that is updated, to the end of each return in its target."""
        explanation = self.content.explanation(self.options.learner_index)
        if explanation is None or explanation.update is None:
            return
        update = explanation.update
        time = len(self._episode.transitions) - 1 - int(update.annotations.get(AGE, 0))
        if time < self._first:
            return
        length = len(list(update.branches[0].chain()))
        weights = dict(enumerate(explanation.mixture, 1)) or {length: 1.0}
        arcs = [
            ReturnArrow(time + n, weight, f"${brief(weight)} \\times G_{{t:t+{n}}}$")
            for n, weight in weights.items()
            if weight
        ]
        self._paint_arcs(painter, time, arcs, theme.PARTS[NEXT])
        self._outline(painter, time)

    def _paint_backward_view(self, painter: QPainter) -> None:
        """Send the latest TD error back to each state, in proportion to its eligibility trace."""
        steps = self._episode.transitions
        drop = 80 if self._episode.by_action else 44  # to pass under the action's name
        self._paint_error(painter, len(steps) - 1, QPointF(0, drop))
        arcs = [
            ReturnArrow(time, min(step.trace, 1), f"${brief(step.trace)} \\times \\delta$")
            for time, step in enumerate(steps)
            if time >= self._first and step.trace > 0
        ]
        self._paint_arcs(painter, len(steps), arcs, theme.PARTS[DELTA])
        for arc in arcs:
            self._outline(painter, arc.time)

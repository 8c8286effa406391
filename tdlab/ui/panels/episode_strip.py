"""Draws an episode from left to right, with the forward and backward views or its TD errors."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPolygonF,
)
from PySide6.QtWidgets import QWidget

from tdlab.debugger.episode import EpisodeTrace, credit_of
from tdlab.explain.number_format import MINUS, brief
from tdlab.explain.symbols import DELTA, NEXT, OLD, REWARD
from tdlab.ui.panels.diagram_layout import ARROWS
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.key_cursor import KeyCursor
from tdlab.ui.widgets.labels import CENTRE, LEFT

# In pixels. The pitch is the distance from one state to the next.
MIN_PITCH = 50
MAX_PITCH = 110
LARGEST_PITCH_FOR_NAMES = 220
NAME_GAP = 8
LEFT_MARGIN = 66
STATE_ROW_HEIGHT = 54

MIN_ARROW_WEIGHT = 0.004  # a smaller weight or trace gets no arrow


def value_symbol(episode: EpisodeTrace) -> str:
    """Return the symbol of the values whose TD errors an episode shows."""
    return "Q" if episode.by_action else "V"


def _state_names(episode: EpisodeTrace) -> list[str]:
    """Name each state of an episode, with the action that was taken there if values have one."""
    world = episode.config.world
    names = []
    for index, step in enumerate([*episode.transitions, None]):  # the last state begins no step
        if episode.config.finite:
            state = step.state if step else episode.last_state
            name = world.name_next_state(state, step is None and episode.terminated)
            name = name.replace(", ", ",")
        else:
            name = f"t = {episode.first + index}"
        if step and episode.by_action:
            action = world.action_names[step.action]
            name = f"{name} {ARROWS.get(action, action)}"
        names.append(name.strip())
    return names


def _traces_at_latest_visits(episode: EpisodeTrace) -> np.ndarray:
    """Return each step's trace, or 0 if it recurs: all visits to a value share one trace."""
    latest_visits = {}
    for index, step in enumerate(episode.transitions):
        latest_visits[step.state, step.action if episode.by_action else 0] = index
    traces = np.zeros(len(episode.transitions))
    for index in latest_visits.values():
        traces[index] = episode.transitions[index].trace
    return traces


class StripView(QWidget):
    """A row of an episode's states, one of which, the `origin`, is selected.

    Arrows above it show the origin's weights on its n-step returns, and arrows below it show how
    the latest TD error is shared. If `stacked`, it shows the origin's G − V as a sum of TD errors
    instead.
    """

    picked = Signal(int)  # the index of a state

    def __init__(self) -> None:
        super().__init__()
        self.episode: EpisodeTrace | None = None
        self.origin = 0
        self.stacked = False
        self._names: list[str] = []
        self._painted_indices = (0.0, 0.0)  # the first and the last in the part being painted
        self.least_pitch = MIN_PITCH  # at which the names fit
        self.setMinimumHeight(170)
        self.setAccessibleName("The episode's states")
        KeyCursor(self, lambda position, direction: position + direction * self._pitch)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_episode(self, episode: EpisodeTrace | None, origin: int, stacked: bool) -> None:
        self.episode = episode
        self.origin = origin
        self.stacked = stacked
        self._names = _state_names(episode) if episode else []
        metrics = QFontMetrics(theme.text_font(11))
        widest = max(map(metrics.horizontalAdvance, self._names), default=0)
        self.least_pitch = min(max(MIN_PITCH, widest + NAME_GAP), LARGEST_PITCH_FOR_NAMES)
        self.setMinimumWidth(LEFT_MARGIN + self.least_pitch * self._columns)
        self.update()

    @property
    def _columns(self) -> int:
        """One for each state, and one for the total of a stack."""
        if self.episode is None:
            return 1
        states = len(self.episode.transitions) + 1
        return states + 1 if self.stacked else states

    @property
    def _pitch(self) -> float:
        return min(max(MAX_PITCH, self.least_pitch), (self.width() - LEFT_MARGIN) / self._columns)

    def x_of(self, index: float) -> float:
        """Return the x of a state. A transition lies at an index halfway between two."""
        return LEFT_MARGIN + (index + 0.5) * self._pitch - 8

    def _index_at(self, x: float) -> float:
        return (x - self.x_of(0)) / self._pitch

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.episode:
            index = round(self._index_at(event.position().x()))
            self.picked.emit(min(max(index, 0), len(self.episode.transitions) - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        episode = self.episode
        if episode is None:
            return
        left, right = event.rect().left(), event.rect().right()
        self._painted_indices = self._index_at(left) - 1, self._index_at(right) + 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            y = 22.0 if self.stacked else (self.height() - STATE_ROW_HEIGHT) * 0.48
            if self.stacked:
                self._draw_error_sum(painter, episode, y + STATE_ROW_HEIGHT - 8)
            else:
                self._draw_forward_view(painter, episode, y - 10)
                self._draw_backward_view(painter, episode, y + STATE_ROW_HEIGHT - 10)
            self._draw_states(painter, episode, y)

    def _draw_text(self, painter: QPainter, index: float, y: float, text: str, ink: str) -> None:
        first, last = self._painted_indices
        if not first <= index <= last:  # Most of a long episode is scrolled out of sight.
            return
        painter.setFont(theme.text_font(11))
        painter.setPen(ink)
        box = QRectF(self.x_of(index) - self._pitch / 2, y - 7, self._pitch, 14)
        fitted = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(box.width())
        )
        painter.drawText(box, CENTRE, fitted)

    def _draw_row_title(self, painter: QPainter, y: float, text: str, ink: str) -> None:
        painter.setFont(theme.text_font(11))
        painter.setPen(ink)
        painter.drawText(QRectF(8, y - 7, LEFT_MARGIN, 14), LEFT, text)

    def _draw_states(self, painter: QPainter, episode: EpisodeTrace, y: float) -> None:
        """Draw each state with its action, its value at the time, and the reward that followed."""
        painter.setPen(theme.pen(theme.FAINT, 1.3))
        painter.drawLine(QPointF(self.x_of(0), y), QPointF(self.x_of(len(episode.transitions)), y))
        self._draw_row_title(painter, y - 9, "reward", theme.PARTS[REWARD])
        self._draw_row_title(painter, y + 32, f"{value_symbol(episode)} then", theme.PARTS[OLD])
        for index, step in enumerate([*episode.transitions, None]):  # the last state begins no step
            colour = theme.ACCENT if index == self.origin else theme.INK
            painter.setPen(theme.pen(colour, 2.6 if index == self.origin else 1.3))
            box = QRectF(self.x_of(index) - 8, y - 8, 16, 16)
            if step is None and episode.terminated:
                painter.setBrush(QColor(theme.RULE))
                painter.drawRect(box)
            else:
                painter.setBrush(QColor(theme.PAPER))
                painter.drawEllipse(box)
            self._draw_text(painter, index, y + 18, self._names[index], colour)
            value = step.value if step else episode.transitions[-1].next_value
            self._draw_text(painter, index, y + 32, brief(value), theme.PARTS[OLD])
            if step:
                self._draw_text(
                    painter, index + 0.5, y - 9, brief(step.reward), theme.PARTS[REWARD]
                )

    def _draw_arrow(
        self,
        painter: QPainter,
        ends: tuple[float, float],
        y: float,
        bulge: float,
        weight: float,
        ink: str,
    ) -> None:
        """Draw an arc between two indices, below `y` if `bulge` is positive and above it if not."""
        start, tip = (QPointF(self.x_of(index), y) for index in ends)
        weight = min(weight, 1.0)
        side = np.sign(bulge)
        colour = QColor(ink)
        colour.setAlphaF(0.3 + 0.7 * weight)
        path = QPainterPath(start)
        path.cubicTo(start + QPointF(0, bulge), tip + QPointF(0, bulge), tip + QPointF(0, side * 5))
        painter.strokePath(path, theme.pen(colour, 0.8 + 2.6 * weight))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(
            QPolygonF([tip, tip + QPointF(-4, side * 7), tip + QPointF(4, side * 7)])
        )

    def _draw_forward_view(self, painter: QPainter, episode: EpisodeTrace, y: float) -> None:
        """Draw an arrow from the origin to the end of each n-step return that its target mixes."""
        weights = episode.weights_from(self.origin)
        colour = theme.PARTS[NEXT]
        shown = np.flatnonzero(weights > MIN_ARROW_WEIGHT).tolist()
        self._draw_row_title(painter, 10, "weight", colour)
        for index in shown:
            n = index + 1
            bulge = -(y - 20) * 1.3 * (0.35 + 0.65 * n / (shown[-1] + 1))
            ends = self.origin, self.origin + n
            self._draw_arrow(painter, ends, y, bulge, weights[index] / weights.max(), colour)
            self._draw_text(painter, self.origin + n, 10, brief(weights[index], 2), colour)

    def _draw_backward_view(self, painter: QPainter, episode: EpisodeTrace, y: float) -> None:
        """Draw the TD errors, and arrows from the latest to the states that share in it."""
        colour = theme.PARTS[DELTA]
        last = len(episode.transitions) - 1
        bottom = self.height() - 9
        has_traces = not np.isnan(episode.transitions[0].trace)
        if has_traces:
            shares = _traces_at_latest_visits(episode)
        else:
            shares = credit_of(episode.config, len(episode.transitions))[::-1]
        self._draw_row_title(painter, y + 3, "δ", colour)
        self._draw_row_title(painter, bottom, "trace" if has_traces else "share", colour)
        for index, error in enumerate(episode.errors):
            self._draw_text(painter, index + 0.5, y + 3, brief(error), colour)
        shown = np.flatnonzero(shares > MIN_ARROW_WEIGHT).tolist()
        for index in shown:
            bulge = (
                (bottom - y - 22) * 1.3 * (0.35 + 0.65 * (last - index) / max(1, last - shown[0]))
            )
            self._draw_arrow(painter, (last + 0.5, index), y + 12, bulge, shares[index], colour)
            self._draw_text(painter, index, bottom, brief(shares[index], 2), colour)

    def _draw_error_sum(self, painter: QPainter, episode: EpisodeTrace, top: float) -> None:
        """Draw a waterfall chart in which the discounted TD errors add up to G − V.

        The sum is exact only if values stay fixed, so a further bar shows how far they moved.
        """
        errors = episode.terms_from(self.origin)
        remainder = episode.remainder_from(self.origin)
        levels = np.cumsum([0.0, *errors, remainder])
        level_range = levels.min(), max(levels.max(), levels.min() + 1e-12)
        ys = np.interp(levels, level_range, (self.height() - 22, top + 18))
        remainder_index = len(episode.transitions) + 0.25
        total_index = len(episode.transitions) + 1
        # Each bar is (index in the strip, first level, last level, colour).
        bars = [(self.origin + k + 0.5, k, k + 1, theme.PARTS[DELTA]) for k in range(len(errors))]
        if remainder:
            bars.append((remainder_index, -2, -1, theme.MUTED))
        bars.append((total_index, 0, -1, theme.ACCENT))
        painter.setPen(theme.pen(theme.FAINT, 1, dashed=True))
        painter.drawLine(
            QPointF(self.x_of(self.origin), ys[0]), QPointF(self.x_of(total_index), ys[0])
        )
        self._draw_row_title(painter, (top + self.height()) / 2, "γᵏ δ", theme.PARTS[DELTA])
        for index, start, end, colour in bars:
            high, low = sorted((ys[start], ys[end]))
            change = levels[end] - levels[start]
            left = self.x_of(index) - 0.3 * self._pitch
            box = QRectF(left, high - 0.5, 0.6 * self._pitch, low - high + 1)
            painter.fillRect(box, QColor(colour).lighter(100 if change >= 0 else 165))
            sign = "+" if change > 0 else ""
            self._draw_text(painter, index, high - 8, sign + brief(change), colour)
        bottom = self.height() - 9
        self._draw_text(
            painter, total_index, bottom, f"G {MINUS} {value_symbol(episode)}", theme.ACCENT
        )
        if remainder:
            self._draw_text(painter, remainder_index, bottom, "moved", theme.MUTED)

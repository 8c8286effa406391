"""Animates one step: the agent glides, then what the update read travels to what it writes."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from tdlab.explain.explanation import Explanation
from tdlab.explain.number_format import cell_label
from tdlab.explain.symbols import NEXT, REWARD
from tdlab.tape.record import State
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.fitted_text import text_width
from tdlab.ui.widgets.labels import CENTRE

GLIDE_SHARE = 0.4  # of the time, in a step that has both a move and an update
MOST_TRAVELLING = 4  # values, the largest terms of the target


class StepProgress(NamedTuple):
    """How far the two parts of a step's animation have come, each from 0 to 1."""

    glide: float = 1.0
    travel: float = 1.0


class TravellingValue(NamedTuple):
    """A number that enters a target, and the place where it starts."""

    state: State
    column: int | None  # None for a reward, which starts at the state that it led to
    amount: float


class _Shown(NamedTuple):
    """How much of a run has been shown. Later moments compare as greater."""

    step: int
    has_moved: bool
    updates_written: int


class StepAnimation(QVariantAnimation):
    """The clock of a widget's animation, which repaints the widget for as long as it runs."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._shown: _Shown | None = None
        self._glide_share = 0.0
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.valueChanged.connect(lambda: widget.update())

    def follow(self, explanation: Explanation | None, seconds: float) -> None:
        """Note what the widget now shows, and animate it if it directly follows what it showed.

        Seeking, going back and a time of 0 seconds all jump.
        """
        before = self._shown
        now = _Shown(0, True, 0)
        if explanation is not None:
            now = _Shown(explanation.number, explanation.has("act"), explanation.updates_written)
        if now == before:
            return
        self._shown = now
        self.stop()
        if explanation is None or before is None or seconds <= 0:
            return
        if now < before or now.step > before.step + 1:
            return
        if now.step > before.step:
            before = _Shown(now.step, False, 0)
        glides = now.has_moved and not before.has_moved and bool(explanation.record.state)
        travels = now.updates_written > before.updates_written
        if glides or travels:
            self._glide_share = GLIDE_SHARE if glides and travels else float(glides)
            self.setDuration(round(1000 * seconds))
            self.start()

    @property
    def progress(self) -> StepProgress:
        if self.state() != QVariantAnimation.State.Running:
            return StepProgress()
        time = self.currentTime() / self.duration()
        share = self._glide_share
        glide = time / share if share > 0 else 1.0
        travel = (time - share) / (1 - share) if share < 1 else 1.0
        return StepProgress(_eased(glide), _eased(travel))


def _eased(fraction: float) -> float:
    return (1 - math.cos(math.pi * min(1.0, max(0.0, fraction)))) / 2


def travelling_values(explanation: Explanation) -> list[TravellingValue]:
    """Return the largest stored values in an update's target, or else its last reward."""
    update = explanation.update
    if update is None or not update.branches or explanation.config.method.is_recorded:
        return []
    bootstraps = update.bootstraps()[:MOST_TRAVELLING]
    if bootstraps:
        return [TravellingValue(*addend.source, addend.amount) for addend in bootstraps]
    *_, (_, last) = update.branches[0].chain()
    return [TravellingValue(last.next_state, None, last.reward)]


def draw_travelling_value(
    painter: QPainter,
    value: TravellingValue,
    start: QPointF,
    end: QPointF,
    fraction: float,
    font_size: int = 12,
) -> None:
    """Draw a value part of the way along an arc, in its colour in the formula."""
    if not 0 < fraction < 1:
        return
    line = end - start
    sideways = QPointF(line.y(), -line.x())  # the other side from the arrow of the move
    length = math.hypot(line.x(), line.y())
    bulge = sideways / length * min(0.4 * length, 4.0 * font_size) if length else QPointF()
    text = cell_label(value.amount, 3)
    box = QRectF(0, 0, text_width(text, font_size, True) + font_size, 1.5 * font_size)
    box.moveCenter(start + line * fraction + bulge * 4 * fraction * (1 - fraction))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setOpacity(painter.opacity() * min(1.0, 12 * fraction, 12 * (1 - fraction)))
    painter.setPen(theme.pen(theme.PAPER, 1.5))
    painter.setBrush(QColor(theme.PARTS[REWARD if value.column is None else NEXT]))
    painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
    painter.setFont(theme.text_font(font_size, True))
    painter.drawText(box, CENTRE, text)
    painter.restore()

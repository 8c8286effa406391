"""A slider over the run's steps, with a mark for each event."""

from bisect import bisect_left

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPolygonF,
)
from PySide6.QtWidgets import QToolTip, QWidget

from tdlab.explain.event_labels import EDIT, INTERVENTION, MISTAKE, PARAMETER, EventMark
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import plain_tooltip

MARGIN = 9  # pixels
SNAP = 4  # pixels within which the pointer is on a mark
MAX_TOOLTIP_MARKS = 8
HELP = "Drag to any step. Marks show edits, changes of parameter and what you did by hand."


class Scrubber(QWidget):
    """The timeline's slider. It emits `moved`, and follows the run through `show_time`."""

    moved = Signal(object)  # a step, which may not fit Qt's int

    def __init__(self) -> None:
        super().__init__(accessibleName="Timeline", toolTip=HELP)
        self.step = 0
        self.end = 0
        self.marks: list[EventMark] = []
        self._dragged_step: int | None = None
        self.setMinimumSize(70, 22)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_time(self, step: int, end: int, marks: list[EventMark]) -> None:
        self.step = step
        self.end = end
        self.marks = marks
        self.update()

    def x_of(self, step: int) -> float:
        return MARGIN + (self.width() - 2 * MARGIN) * step / max(1, self.end)

    def _step_at(self, x: float) -> int:
        return round(min(1, max(0, (x - MARGIN) / (self.width() - 2 * MARGIN))) * self.end)

    def _marks_near(self, x: float) -> list[EventMark]:
        first, last = (
            bisect_left(self.marks, step, key=lambda mark: mark.step)
            for step in (self._step_at(x - SNAP), self._step_at(x + SNAP) + 1)
        )
        return self.marks[first:last]

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = self.height() / 2 + 3
        handle_x = self.x_of(self.step if self._dragged_step is None else self._dragged_step)
        mark_colours = {
            EDIT: theme.INK,
            PARAMETER: theme.PARTS["next"],
            INTERVENTION: theme.CHAIN,
            MISTAKE: theme.ALARM,
        }
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for right, colour in (self.width() - MARGIN, theme.RULE), (handle_x, theme.ACCENT):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(QRectF(MARGIN, middle - 2, right - MARGIN, 4), 2, 2)
            for x, kind in {round(self.x_of(mark.step)): mark.kind for mark in self.marks}.items():
                painter.setBrush(QColor(mark_colours[kind]))
                corners = (0, -3), (-4, -11), (4, -11)
                painter.drawPolygon(QPolygonF([QPointF(x + a, middle + b) for a, b in corners]))
            painter.setPen(theme.pen(theme.ACCENT if self.end else theme.FAINT, 2))
            painter.setBrush(QColor(theme.TINT if self.hasFocus() else theme.PAPER))
            painter.drawEllipse(QPointF(handle_x, middle), 5.5, 5.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Go to the step under the pointer, or to the exact step of a mark there."""
        x = event.position().x()
        on_the_marks = event.position().y() < self.height() / 2
        near = self._marks_near(x) if on_the_marks else []
        self._drag_to(near[0].step if near else self._step_at(x))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._drag_to(self._step_at(event.position().x()))

    def _drag_to(self, step: int) -> None:
        if step != self._dragged_step:
            self._dragged_step = step
            self.moved.emit(step)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_step = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        stride = max(1, self.end // 100)
        destinations: dict[int, int] = {
            Qt.Key.Key_Left: self.step - stride,
            Qt.Key.Key_Right: self.step + stride,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: self.end,
        }
        step = destinations.get(event.key())
        # A MacBook has no Home and End keys. There, these are Command-Up and Command-Down.
        if event.matches(QKeySequence.StandardKey.MoveToStartOfDocument):
            step = 0
        elif event.matches(QKeySequence.StandardKey.MoveToEndOfDocument):
            step = self.end
        if step is None:
            super().keyPressEvent(event)
        else:
            self.moved.emit(min(max(step, 0), self.end))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (near := self._marks_near(event.pos().x())):
            lines = (f"Step {mark.step:,}: {mark.label}" for mark in near[:MAX_TOOLTIP_MARKS])
            QToolTip.showText(event.globalPos(), plain_tooltip("\n".join(lines)), self)
            return True
        return super().event(event)

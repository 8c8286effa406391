"""Draws the `quiz` figure, whose boxes the user can tick."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPolygonF, QResizeEvent

from tdlab.explain.symbols import REWARD
from tdlab.teaching.lessons.figures.quiz import QuizOptions
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.slides.figures.fitting import item_box, largest_fitting, text_height, text_width
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import CheckBox
from tdlab.ui.widgets.rich_text import draw_text, text_document

LARGEST_FONT = 28
NARROWEST_WITH_COLUMNS = 900  # pixels; in a narrower figure a reason stands under its statement
# These are fractions of the font size.
REASON_SCALE = 0.8
INDENT = 1.7
SMALLEST_GAP, LARGEST_GAP = 0.4, 1.1
TICK = ((0.22, 0.53), (0.43, 0.73), (0.8, 0.28))  # in a box of side 1
MIDDLE_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class TickBox(CheckBox):
    """The clickable area of one statement. The quiz paints it."""

    def paintEvent(self, event: QPaintEvent) -> None:
        pass

    def hitButton(self, position: QPoint) -> bool:
        return True


class PlacedQuiz(NamedTuple):
    """The boxes of a quiz's prompt, statements and reasons, at one font size."""

    size: int
    prompt: QRectF
    statements: list[QRectF]
    reasons: list[QRectF]
    fits: bool


class QuizFigure(SlideFigure):
    """Statements with tick boxes. Each revealed answer comes with its reason."""

    options: QuizOptions
    tick_boxes: tuple[TickBox, ...] = ()

    def refresh(self) -> None:
        if len(self.tick_boxes) != self.options.item_count:
            for box in self.tick_boxes:
                box.deleteLater()
            self.tick_boxes = tuple(TickBox(self) for _ in self.options.statements)
        quiz = self.placed()
        for index, (box, rect) in enumerate(zip(self.tick_boxes, quiz.statements, strict=True)):
            box.setGeometry(rect.adjusted(-rect.left(), 0, 0, 0).toRect())
            box.setAccessibleName(text_document(self._statement(index), quiz.size).toPlainText())
            box.setCursor(Qt.CursorShape.PointingHandCursor)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.setEnabled(index >= self.revealed)
            box.show()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def placed(self) -> PlacedQuiz:
        return largest_fitting(self._lay_out, LARGEST_FONT)

    def _statement(self, index: int) -> str:
        return self.content.fill(self.options.statements[index].text)

    def _reason(self, index: int) -> str:
        statement = self.options.statements[index]
        return f"**{statement.is_true}.** {self.content.fill(statement.reason)}"

    def _lay_out(self, size: int) -> PlacedQuiz:
        indices = range(self.options.item_count)
        left, reason_size = INDENT * size, _reason_size(size)
        width, reason_left = self.width() - left, left
        has_columns = self.width() >= NARROWEST_WITH_COLUMNS
        if has_columns:
            wanted = max(text_width(self._statement(index), size) for index in indices)
            width = min(wanted, 0.52 * width)
            reason_left = left + width + size
        reason_width = self.width() - reason_left
        heights = [
            (
                text_height(self._statement(index), size, width),
                text_height(self._reason(index), reason_size, reason_width),
            )
            for index in indices
        ]
        prompt_height = text_height(self.content.fill(self.options.prompt), size, self.width())
        row_heights = [max(pair) if has_columns else sum(pair) for pair in heights]
        row_heights = [max(row_heights)] * len(heights)
        spare = self.height() - prompt_height - sum(row_heights)
        gap_count = len(heights) - (0 if prompt_height else 1)
        gap = min(LARGEST_GAP * size, max(SMALLEST_GAP * size, spare / (gap_count + 1)))
        top = max(0.0, (spare - gap * gap_count) / 2)
        prompt = QRectF(0, top, self.width(), prompt_height)
        top += prompt_height + gap if prompt_height else 0
        statements, reasons = [], []
        for (height, reason_height), row_height in zip(heights, row_heights, strict=True):
            statements.append(QRectF(left, top, width, row_height if has_columns else height))
            reason_top = top + (row_height - reason_height) / (2 if has_columns else 1)
            reasons.append(QRectF(reason_left, reason_top, reason_width, reason_height))
            top += row_height + gap
        return PlacedQuiz(size, prompt, statements, reasons, spare >= gap * gap_count)

    def paint(self, painter: QPainter) -> None:
        quiz = self.placed()
        draw_text(painter, quiz.prompt, self.content.fill(self.options.prompt), quiz.size)
        for index, box in enumerate(quiz.statements):
            is_answered = index < self.revealed
            is_false = is_answered and not self.options.statements[index].is_true
            colour = theme.MUTED if is_false else theme.INK
            draw_text(painter, box, self._statement(index), quiz.size, colour, MIDDLE_LEFT)
            square = QRectF(3, box.center().y() - quiz.size / 2, quiz.size, quiz.size)
            self._draw_tick_box(painter, square, index)
            if is_answered:
                reason_size = _reason_size(quiz.size)
                draw_text(painter, quiz.reasons[index], self._reason(index), reason_size, colour)

    def _draw_tick_box(self, painter: QPainter, square: QRectF, index: int) -> None:
        """Draw the user's tick. Once answered, a true box is green and a wrong tick is red."""
        box = self.tick_boxes[index] if self.tick_boxes else None
        is_ticked = box is not None and box.isChecked()
        colour = theme.ACCENT if is_ticked or (box and box.hasFocus()) else theme.MUTED
        is_true = index < self.revealed and self.options.statements[index].is_true
        if is_true:
            colour = theme.PARTS[REWARD]
        elif index < self.revealed:
            colour = theme.ALARM if is_ticked else theme.FAINT
        painter.setPen(theme.pen(colour, 2.5))
        painter.setBrush(theme.brush(colour if is_true else theme.PAPER))
        painter.drawRoundedRect(square, 5, 5)
        if is_ticked or is_true:
            painter.setPen(theme.pen(theme.PAPER if is_true else colour, 3.5))
            points = [square.topLeft() + QPointF(x, y) * square.width() for x, y in TICK]
            painter.drawPolyline(QPolygonF(points))

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        return item_box(words, self.placed().statements)


def _reason_size(size: int) -> int:
    return min(size, max(18, round(REASON_SCALE * size)))

"""Draws positions of tic-tac-toe, and the one board to which their moves lead."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.explain.number_format import brief
from tdlab.teaching.lessons.figures.boards import BoardsOptions
from tdlab.ui.slides import drawing
from tdlab.ui.slides.drawing import draw_arrow, draw_card, draw_markup, square_around
from tdlab.ui.slides.figure import BODY_SIZE, LABEL_SIZE, SlideFigure
from tdlab.ui.widgets import theme

GAP = 26  # between two positions
MAX_SIDE = 190


def _draw_board(painter: QPainter, box: QRectF, board: str, chosen: int | None = None) -> None:
    """Draw a board. The square of the move that is about to be made is tinted."""
    side = box.width() / 3
    for square, mark in enumerate(board):
        cell = QRectF(box.left() + square % 3 * side, box.top() + square // 3 * side, side, side)
        fill = theme.faded(theme.ACCENT, 0.25) if square == chosen else theme.DESK
        draw_card(painter, cell.adjusted(2, 2, -2, -2), fill, 5)
        inner = square_around(cell.center(), 0.25 * side)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.pen(theme.ACCENT if mark == "X" else theme.INK, side / 11))
        if mark == "X":
            painter.drawLine(inner.topLeft(), inner.bottomRight())
            painter.drawLine(inner.topRight(), inner.bottomLeft())
        elif mark == "O":
            painter.drawEllipse(inner)


class BoardsFigure(SlideFigure):
    """Its items are the moves."""

    def paint(self, painter: QPainter) -> None:
        options: BoardsOptions = self.options
        count = len(options.moves)
        side = min(MAX_SIDE, (self.height() - GAP * (count - 1)) / count, self.width() / 4)
        reach = min(self.width() - side - 4, 620.0)  # between the centres of the two columns
        middle = QRectF(self.rect()).center()
        after = square_around(middle + QPointF(reach / 2, 0), side / 2)
        for index, (board, square) in enumerate(options.moves[: self.revealed]):
            row = index - (count - 1) / 2
            before = square_around(middle + QPointF(-reach / 2, row * (side + GAP)), side / 2)
            _draw_board(painter, before, board, square)
            start = QPointF(before.right() + 14, before.center().y())
            end = QPointF(after.left() - 14, after.center().y() + row * side / 3)
            draw_arrow(painter, start, end, theme.MUTED, 3)
            place, label_side = (
                start * 0.45 + end * 0.55,
                drawing.UNDER if row > 0 else drawing.OVER,
            )
            place += QPointF(0, 26 if row > 0 else -26)
            size = BODY_SIZE if reach > 500 else LABEL_SIZE
            draw_markup(painter, place, self._label(board, square), size, theme.INK, label_side)
            self.places[(f"#{index + 1}",)] = before
        _draw_board(painter, after, options.afterstate)
        self.places[("afterstate",)] = after

    def _label(self, board: str, square: int) -> str:
        """Return a move's value, or without numbers, only what happens."""
        frame = self.content.frame(self.options.learner_index)
        if frame is None or not self.options.numbers:
            return "X moves"
        value = frame.values[frame.config.world.parse_state(board)[0], square]
        return f"worth **{'?' if math.isnan(value) else brief(value)}**"

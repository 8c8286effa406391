"""A label of fixed height for a message of any length."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QStyle, QStyleOption

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import LEFT, Label, plain_tooltip

# In pixels.
HEIGHT = 28
PADDING = 8
ONE_LINE_FONT = 13
TWO_LINE_FONT = 11


class MessageLabel(Label):
    """Shows its text on one line, or else on two smaller ones. The tooltip has all of it."""

    def __init__(self, style: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setFixedHeight(HEIGHT)
        self.hide()

    def show_text(self, text: str) -> None:
        """Show a message, or hide the label if there is none."""
        self.setText(text)
        self.setToolTip(plain_tooltip(text))
        self.setMaximumWidth(self.sizeHint().width())
        self.setVisible(bool(text))

    def sizeHint(self) -> QSize:
        width = QFontMetrics(theme.text_font(ONE_LINE_FONT)).horizontalAdvance(self.text())
        return QSize(width + 2 * PADDING + 2, HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, HEIGHT)

    @property
    def is_cut(self) -> bool:
        return " ".join(self._lines()[1]).split() != self.text().split()

    def _lines(self) -> tuple[QFont, list[str]]:
        """Return the font and the lines to draw."""
        width = self.width() - 2 * PADDING
        words = self.text().split()
        for size in range(ONE_LINE_FONT, TWO_LINE_FONT - 1, -1):
            font = theme.text_font(size)
            metrics = QFontMetrics(font)
            if metrics.horizontalAdvance(" ".join(words)) <= width:
                return font, [" ".join(words)]
        count = 0
        while metrics.horizontalAdvance(" ".join(words[: count + 1])) <= width:
            count += 1
        rest = metrics.elidedText(" ".join(words[count:]), self.elide, width)
        return font, [" ".join(words[:count]), rest]

    def paintEvent(self, event: QPaintEvent) -> None:
        font, lines = self._lines()
        line_height = (HEIGHT - 2) // len(lines)
        with QPainter(self) as painter:
            option = QStyleOption()
            option.initFrom(self)
            self.style().drawPrimitive(QStyle.PrimitiveElement.PE_Widget, option, painter, self)
            painter.setFont(font)
            for index, line in enumerate(lines):
                box = QRect(PADDING, 1 + index * line_height, self.width(), line_height)
                painter.drawText(box, LEFT | Qt.TextFlag.TextDontClip, line)

"""Plain-text labels that shrink to fit, and ways to escape text for Qt."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QLabel,
    QStyle,
    QStyleOption,
)

from tdlab.ui.widgets import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignVCenter


class Label(QLabel):
    """A label that shrinks its font to fit. If that fails, it elides and gets a tooltip."""

    elide = Qt.TextElideMode.ElideRight
    _overflow_tooltip = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        bounds = self.contentsRect()
        text = self.text()
        fits = self.wordWrap() or self.fontMetrics().horizontalAdvance(text) <= bounds.width()
        if self._overflow_tooltip or not fits:
            self._overflow_tooltip = plain_tooltip(text) if self.is_cut else ""
            self.setToolTip(self._overflow_tooltip)
        if fits:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            option = QStyleOption()
            option.initFrom(self)
            self.style().drawPrimitive(QStyle.PrimitiveElement.PE_Widget, option, painter, self)
            painter.setFont(self._fitting_font())
            shown = painter.fontMetrics().elidedText(text, self.elide, bounds.width())
            painter.drawText(bounds, self.alignment(), shown)

    def _fitting_font(self) -> QFont:
        return fitting_font(self.font(), self.text(), self.contentsRect().width())

    def _overflows(self, font: QFont) -> bool:
        return QFontMetrics(font).horizontalAdvance(self.text()) > self.contentsRect().width()

    @property
    def is_cut(self) -> bool:
        """Whether the text is elided even in the smallest font."""
        return not self.wordWrap() and self._overflows(self._fitting_font())


def fitting_font(font: QFont, text: str, width: int) -> QFont:
    """Return a font that is reduced until a text fits a width, but stays legible."""
    font = QFont(font)
    smallest = theme.legible(11)
    while font.pixelSize() > smallest and QFontMetrics(font).horizontalAdvance(text) > width:
        font.setPixelSize(font.pixelSize() - 1)
    return font


def label(text: str = "", style: str = "", wrap: bool = False) -> Label:
    """Return a label that never reads its text as markup. `style` selects it in style.qss."""
    widget = Label(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(style)
    return widget


def escape_mnemonics(text: str) -> str:
    """Escape text for a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def plain_tooltip(text: str) -> str:
    """Escape text for a tooltip, where Qt would read a tag as markup."""
    return text and f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def rule() -> QLabel:
    """Return a thin horizontal line."""
    line = label(style="rule")
    line.setFixedHeight(1)
    return line

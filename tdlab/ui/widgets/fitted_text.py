"""Draws a line of text within a given width."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from tdlab.ui.widgets import theme

SMALLEST_FONT = 8  # pixels


@theme.cached(8192)
def text_width(text: str, size: int, bold: bool = False) -> float:
    """Return the width of a line in the theme's text font, in pixels."""
    return QFontMetricsF(theme.text_font(size, bold)).horizontalAdvance(text)


def fitting_size(text: str, width: float, size: int, bold: bool = False) -> int:
    """Return the largest font size, up to `size`, at which a text fits; or else the smallest."""
    while size > SMALLEST_FONT and text_width(text, size, bold) > width:
        size -= 1
    return size


def draw_fitted_text(
    painter: QPainter,
    box: QRectF,
    align: Qt.AlignmentFlag,
    text: str,
    size: int,
    bold: bool = False,
) -> None:
    """Draw a line in a box with the painter's pen, first shrinking and then eliding it to fit."""
    size = fitting_size(text, box.width(), size, bold)
    font = theme.text_font(size, bold)
    if text_width(text, size, bold) > box.width() + 0.5:
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.setFont(font)
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)


def wrapped_words(text: str, width: float, size: int, bold: bool = False) -> list[str]:
    """Break a text into lines at its spaces. A word that is too wide gets a line to itself."""
    if text_width(text, size, bold) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size, bold) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines

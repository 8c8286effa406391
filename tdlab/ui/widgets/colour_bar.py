"""The legend of a colour scale."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import SHADES, Scale, image_of
from tdlab.ui.widgets.fitted_text import draw_fitted_text
from tdlab.ui.widgets.labels import CENTRE, LEFT, RIGHT

# In pixels.
LONGEST_BAR = 220
LONGEST_UPRIGHT_BAR = 360
UPRIGHT_WIDTH = 46
THICKNESS = 10


def _shades(scale: Scale) -> np.ndarray:
    """Return a scale's colours, from its low end to its high end."""
    fractions = np.linspace(0, 1, SHADES)
    return scale.colours(scale.low * (1 - fractions) + scale.high * fractions)


def draw_colour_bar(painter: QPainter, box: QRectF, scale: Scale, font_size: int = 11) -> None:
    """Fill a box with a scale's colours, above labels for its ends and for 0."""
    painter.setFont(theme.text_font(font_size))
    metrics = painter.fontMetrics()
    bar = box.adjusted(0, 0, 0, -metrics.height() - 1)
    labels = box.adjusted(0, bar.height() + 1, 0, 0)
    pixels = _shades(scale)[None]
    painter.drawImage(bar, image_of(pixels))
    painter.setPen(theme.MUTED)
    painter.drawText(labels, LEFT, scale.low_text)
    painter.drawText(labels, RIGHT, scale.high_text)
    if scale.low < 0 < scale.high:
        x = box.width() / (1 - scale.high / scale.low)
        clearance = metrics.horizontalAdvance("0")
        first = metrics.horizontalAdvance(scale.low_text) + clearance
        last = box.width() - metrics.horizontalAdvance(scale.high_text) - clearance
        if first < x < last:
            painter.drawText(labels.translated(x - box.width() / 2, 0), CENTRE, "0")


class ColourBar(QWidget):
    """A caption and a colour ramp, labelled with the values at its ends."""

    def __init__(self, upright: bool = False) -> None:
        super().__init__()
        self._upright = upright
        self.scale: Scale | None = None
        self.caption = ""
        if upright:
            self.setFixedWidth(UPRIGHT_WIDTH)
        else:
            self.setFixedHeight(28)
            self.setMinimumWidth(150)

    def show_scale(self, scale: Scale | None, caption: str) -> None:
        if (scale, caption) != (self.scale, self.caption):
            self.scale = scale
            self.caption = caption
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._upright:
                self._draw_upright(painter)
                return
            painter.setFont(theme.text_font(12))
            painter.setPen(theme.MUTED)
            painter.drawText(self.rect(), LEFT, self.caption)
            if self.scale is not None:
                left = painter.fontMetrics().horizontalAdvance(self.caption) + 10
                width = min(LONGEST_BAR, self.width() - left - 4)
                draw_colour_bar(painter, QRectF(left, 3, width, self.height() - 4), self.scale)

    def _draw_upright(self, painter: QPainter) -> None:
        """Draw the caption, the high end's label, the bar and the low end's label, top down."""
        scale = self.scale
        above = self._lines_of(painter, self.caption)
        below = []
        if scale is not None:
            above += self._lines_of(painter, scale.high_text)
            below += self._lines_of(painter, scale.low_text)
        line_height = painter.fontMetrics().height()
        text_height = line_height * (len(above) + len(below)) + 8
        length = min(LONGEST_UPRIGHT_BAR, self.height() - text_height - 8)
        if length < line_height:
            return
        top = (self.height() - length - text_height) / 2
        bar = QRectF((self.width() - THICKNESS) / 2, 0, THICKNESS, length)
        bar.moveTop(round(top + line_height * len(above) + 4))
        painter.setPen(theme.MUTED)
        for lines, start in (above, top), (below, bar.bottom() + 4):
            for index, line in enumerate(lines):
                box = QRectF(0, start + index * line_height, self.width(), line_height)
                draw_fitted_text(painter, box, CENTRE, line, 11)
        if scale is None:
            return
        pixels = _shades(scale)[::-1, None].copy()
        painter.drawImage(bar, image_of(pixels))
        if scale.low < 0 < scale.high:
            y = bar.top() + length / (1 - scale.low / scale.high)
            y = min(max(y, bar.top() + line_height / 2), bar.bottom() - line_height / 2)
            painter.setFont(theme.text_font(11))
            painter.drawText(QRectF(bar.right() + 3, y - 9, 14, 18), LEFT, "0")

    def _lines_of(self, painter: QPainter, text: str) -> list[str]:
        """Return a text as one line, or word by word if it is too wide."""
        painter.setFont(theme.text_font(11))
        fits = painter.fontMetrics().horizontalAdvance(text) <= self.width()
        return [text] if fits else text.split()

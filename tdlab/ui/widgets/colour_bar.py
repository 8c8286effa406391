"""The legend of a colour scale."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import SHADES, Scale, image_of
from tdlab.ui.widgets.labels import CENTRE, LEFT, RIGHT

LONGEST_BAR = 220  # pixels


def draw_colour_bar(painter: QPainter, box: QRectF, scale: Scale, font_size: int = 11) -> None:
    """Fill a box with a scale's colours, above labels for its ends and for 0."""
    painter.setFont(theme.text_font(font_size))
    metrics = painter.fontMetrics()
    bar = box.adjusted(0, 0, 0, -metrics.height() - 1)
    labels = box.adjusted(0, bar.height() + 1, 0, 0)
    fractions = np.linspace(0, 1, SHADES)
    pixels = scale.colours(scale.low * (1 - fractions) + scale.high * fractions)[None]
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

    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.caption = ""
        self.setFixedHeight(28)
        self.setMinimumWidth(150)

    def show_scale(self, scale: Scale | None, caption: str) -> None:
        if (scale, caption) != (self.scale, self.caption):
            self.scale = scale
            self.caption = caption
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.text_font(12))
            painter.setPen(theme.MUTED)
            painter.drawText(self.rect(), LEFT, self.caption)
            if self.scale is not None:
                left = painter.fontMetrics().horizontalAdvance(self.caption) + 10
                width = min(LONGEST_BAR, self.width() - left - 4)
                draw_colour_bar(painter, QRectF(left, 3, width, self.height() - 4), self.scale)

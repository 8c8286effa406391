"""Writes the values into a grid's cells, over all other marks."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from tdlab.explain.number_format import NEARLY_ZERO, cell_label
from tdlab.ui.views.grid.placement import DIGIT_HEIGHT, Placement
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import is_dark
from tdlab.ui.widgets.fitted_text import fitting_size, text_width
from tdlab.ui.widgets.labels import CENTRE

WIDEST_OF_THREE_DIGITS = "−00.0"
LEAST_SHRUNK = 0.78  # of the font size, to show the first digit of a small number


@theme.cached(8192)
def _fitted_label(number: float, digits: int, size: int, width: float) -> tuple[str, int, float]:
    """Return a number's text, font size and width. It is shrunk, and then shortened, to fit."""
    text = cell_label(number, digits)
    smaller = min(size - 2, round(LEAST_SHRUNK * size))
    if text == NEARLY_ZERO and text_width(cell_label(number, 3), smaller) <= width:
        text = cell_label(number, 3)
    size = fitting_size(text, width, size)
    if text_width(text, size) > width and abs(number) < 1:
        text = text.replace("0.", ".", 1)
    return text, size, text_width(text, size)


def draw_numbers(
    painter: QPainter,
    placement: Placement,
    cells: np.ndarray,
    numbers: np.ndarray,
    colours: np.ndarray,
) -> None:
    """Write numbers, given like their facets' ARGB colours as [cell, facet].

    Each gets a patch of its facet's colour, so that a line which crosses it passes behind.
    """
    viewport = placement.viewport
    full_size, room = placement.font_size, placement.number_width
    digits = 3 if text_width(WIDEST_OF_THREE_DIGITS, full_size) <= room * 1.1 else 2
    if (numbers < 0).any():  # or the numbers with a sign would be smaller than the others
        full_size = max(full_size - 2, fitting_size("−0.00", room, full_size))
    height = DIGIT_HEIGHT * full_size + 2
    inks = np.where(is_dark(colours), theme.WHITE, theme.BLACK)
    inks[numbers == 0] = theme.MUTED  # so that the values which were learned stand out
    for facet in range(numbers.shape[1]):
        offset = placement.value_offset(facet)
        origin = viewport.top + offset.y(), viewport.left + offset.x()
        centres = ((cells + 0.5) * viewport.cell_size + origin).tolist()
        columns = (each[:, facet].tolist() for each in (numbers, colours, inks))
        for (y, x), number, colour, ink in zip(centres, *columns, strict=True):
            if math.isnan(number):
                continue
            text, size, width = _fitted_label(number, digits, full_size, room)
            patch = QRectF(x - width / 2 - 0.5, y - height / 2, width + 1, height)
            painter.fillRect(patch, QColor.fromRgba(colour))
            painter.setFont(theme.text_font(size))
            painter.setPen(theme.pen(ink))
            painter.drawText(patch.adjusted(-4, -size, 4, size), CENTRE, text)

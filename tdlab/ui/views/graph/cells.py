"""Draws the borders, numbers and symbols of a coloured table's cells, where they have room."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from tdlab.explain.number_format import cell_label
from tdlab.ui.views.charts.text import write_in
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import is_dark

SMALLEST_BORDERED_CELL = 12  # pixels
FONT_SIZES = 12, 11, 10, 9
MOST_WRITTEN_CELLS = 600  # in one table
WIDEST_NUMBER = "−0.00"  # Fonts are chosen for this at least, so that they do not keep changing.


def draw_cell_borders(painter: QPainter, box: QRectF, rows: int, columns: int) -> None:
    """Part the cells of a table by thin lines of paper, unless they are too small for that."""
    if min(box.width() / columns, box.height() / rows) < SMALLEST_BORDERED_CELL:
        return
    xs = np.linspace(box.left(), box.right(), columns + 1)[1:-1].round().tolist()
    ys = np.linspace(box.top(), box.bottom(), rows + 1)[1:-1].round().tolist()
    paper = theme.faded(theme.PAPER, 0.6)
    for x in xs:
        painter.fillRect(QRectF(x, box.top(), 1, box.height()), paper)
    for y in ys:
        painter.fillRect(QRectF(box.left(), y, box.width(), 1), paper)


def write_numbers(painter: QPainter, box: QRectF, values: np.ndarray, colours: np.ndarray) -> None:
    """Write [row, column] of values in their cells, if all fit. NaN leaves a cell empty."""
    cell_width = box.width() / values.shape[1]
    if values.size > MOST_WRITTEN_CELLS or cell_width < 24:
        return
    digits = 3 if cell_width >= 44 else 2
    texts = [
        "" if math.isnan(value) else cell_label(value, digits) for value in values.ravel().tolist()
    ]
    write_texts(painter, box, np.array(texts).reshape(values.shape), colours, WIDEST_NUMBER)


def write_texts(
    painter: QPainter, box: QRectF, texts: np.ndarray, colours: np.ndarray, widest: str = ""
) -> None:
    """Write [row, column] of texts over ARGB colours, in the largest font in which all fit."""
    rows, columns = texts.shape
    width, height = box.width() / columns, box.height() / rows
    if texts.size > MOST_WRITTEN_CELLS:
        return
    longest = [widest, *sorted(set(texts.ravel().tolist()), key=len)[-6:]]
    for size in FONT_SIZES:
        metrics = QFontMetricsF(theme.text_font(size))
        if (
            max(map(metrics.horizontalAdvance, longest)) <= 0.9 * width
            and metrics.height() <= height
        ):
            break
    else:
        return
    painter.setFont(theme.text_font(size))
    on_dark = is_dark(colours)
    for ink, is_chosen in (theme.WHITE, on_dark), (theme.BLACK, ~on_dark):
        painter.setPen(ink)
        for row, column in np.argwhere(is_chosen & (texts != "")).tolist():
            cell = QRectF(box.left() + column * width, box.top() + row * height, width, height)
            write_in(painter, cell, str(texts[row, column]))

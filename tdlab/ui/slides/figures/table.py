"""Draws the `table` figure."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.figures.table import TableOptions, cell_at
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.slides.figures.fitting import draw_band, largest_fitting, text_height, text_width
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text, text_document

LARGEST_FONT = 28
# These are fractions of the font size.
SIDE_PADDING = 0.6
SMALLEST_PADDING, LARGEST_PADDING = 0.3, 1.0  # above and below a row's text, together
NUMBER = re.compile(r"[-−+]?[\d.,]+%?|[?–…]?")


class PlacedTable(NamedTuple):
    """A table's cells, the header among them, with the edges of their columns and rows."""

    size: int
    cells: list[list[str]]
    xs: list[float]
    ys: list[float]
    fits: bool

    def box(self, row: int, column: int) -> QRectF:
        """Return the box of a cell, or with a column of −1, that of the whole row."""
        left, right = (self.xs[0], self.xs[-1]) if column < 0 else self.xs[column : column + 2]
        return QRectF(left, self.ys[row], right - left, self.ys[row + 1] - self.ys[row])


class TableFigure(SlideFigure):
    """A table with horizontal rules only. Columns of numbers are aligned at the right."""

    options: TableOptions

    def placed(self) -> PlacedTable:
        return largest_fitting(self._lay_out, LARGEST_FONT)

    @property
    def _header_rows(self) -> int:
        return 1 if self.options.header else 0

    def _lay_out(self, size: int) -> PlacedTable:
        rows = [row for row in (self.options.header, *self.options.rows) if row]
        cells = [[self.content.fill(cell) for cell in row] for row in rows]
        is_header = [index < self._header_rows for index in range(len(cells))]
        padding = 2 * SIDE_PADDING * size
        columns = [list(zip(column, is_header, strict=True)) for column in zip(*cells, strict=True)]
        widest = [max(text_width(cell, size, bold) for cell, bold in each) for each in columns]
        narrowest = [  # as wide as the longest word
            max(text_document(cell, size, 1, bold).idealWidth() + 1 for cell, bold in each)
            for each in columns
        ]
        # As in a web browser, the columns share the room in proportion to what each still wants.
        room = self.width() - padding * len(columns) - sum(narrowest)
        share = min(1.0, max(0.0, room) / max(1.0, sum(widest) - sum(narrowest)))
        widths = [low + share * (high - low) for low, high in zip(narrowest, widest, strict=True)]
        heights = [
            max(
                size,
                *(
                    text_height(cell, size, width, bold)
                    for cell, width in zip(row, widths, strict=True)
                ),
            )
            for row, bold in zip(cells, is_header, strict=True)
        ]
        spare = (self.height() - 4 - sum(heights)) / len(heights)
        row_padding = min(LARGEST_PADDING * size, max(SMALLEST_PADDING * size, spare))
        xs = _centred_edges([width + padding for width in widths], self.width())
        ys = _centred_edges([height + row_padding for height in heights], self.height())
        wraps_too_much = share < 0.7 and size > 22  # Smaller type reads better than narrow columns.
        fits = room >= 0 and spare >= SMALLEST_PADDING * size and not wraps_too_much
        return PlacedTable(size, cells, xs, ys, fits)

    def paint(self, painter: QPainter) -> None:
        table = self.placed()
        for row, column in self.options.highlights:
            if (column if self.options.reveals_columns else row) <= self.revealed:
                draw_band(painter, table.box(row - 1 + self._header_rows, column - 1), theme.MARK)
        for index, y in enumerate(table.ys):
            is_heavy = index in (0, self._header_rows, len(table.cells))
            painter.setPen(theme.pen(theme.MUTED if is_heavy else theme.RULE, 1.5))
            painter.drawLine(QLineF(table.xs[0], y, table.xs[-1], y))
        padding = SIDE_PADDING * table.size
        for column, cells in enumerate(zip(*table.cells, strict=True)):
            body = (
                text_document(cell, table.size).toPlainText() for cell in cells[self._header_rows :]
            )
            is_numeric = all(NUMBER.fullmatch(text) for text in body)
            side = Qt.AlignmentFlag.AlignRight if is_numeric else Qt.AlignmentFlag.AlignLeft
            for row, cell in enumerate(cells):
                is_header = row < self._header_rows
                item = column if self.options.reveals_columns else row - self._header_rows
                if is_header or item < self.revealed:
                    box = table.box(row, column).adjusted(padding, 0, -padding, 0)
                    alignment = side | Qt.AlignmentFlag.AlignVCenter
                    draw_text(painter, box, cell, table.size, None, alignment, is_header)

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        rows = self.options.rows
        try:
            row, column = cell_at(" ".join(words).removeprefix("#"), len(rows), len(rows[0]))
        except InputError:
            return None
        return self.placed().box(row - 1 + self._header_rows, column - 1)


def _centred_edges(lengths: list[float], room: float) -> list[float]:
    return list(accumulate(lengths, initial=max(0.0, (room - sum(lengths)) / 2)))

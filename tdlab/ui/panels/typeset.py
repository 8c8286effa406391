"""Widgets that typeset pseudocode and formulas."""

import re
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from tdlab.explain.formula import FormulaRow
from tdlab.explain.pseudocode import PseudocodeLine
from tdlab.explain.symbols import Span
from tdlab.ui.widgets import mathtext, theme
from tdlab.ui.widgets.fitted_text import text_width
from tdlab.ui.widgets.labels import RIGHT

# In pixels.
MARGIN = 12
INDENT = 12
WIDEST_SCROLL_BAR = 24
SMALLEST_SIZE = 12  # of a font; a line that is still too long is broken
MOST_SHRINKING = 3  # of a formula's font, to save a break
REMARKS_SIZE = 12
REMARKS_FLAGS = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
HOW_CHOSEN = re.compile(r" \([a-z, ]+\)$")  # as in "up (greedy)"


@theme.cached(1024)
def _fitted_code(text: str, size: int, width: float) -> tuple[int, tuple[str, ...]]:
    """Return the font size and the rows with which a line of pseudocode fits a width."""
    for smaller in range(size, min(size, SMALLEST_SIZE) - 1, -1):
        if mathtext.width([Span(text)], smaller) <= width:
            return smaller, (text,)
    rows = mathtext.wrapped([Span(text)], size, width)
    return size, tuple("".join(span.text for span in row) for row in rows)


class PseudocodeView(QWidget):
    """An algorithm's pseudocode, with the current line highlighted and notes on the right."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[PseudocodeLine] = []
        self.font_size = 16

    def show_lines(self, lines: list[PseudocodeLine], size: int) -> None:
        lines = [replace(line, text=theme.appearance.notation.symbols(line.text)) for line in lines]
        if (lines, size) != (self.lines, self.font_size):
            self.lines = lines
            self.font_size = size
            self._fit_height()
            self.setAccessibleName("\n".join(line.text for line in lines))
            self.update()

    @property
    def _row_height(self) -> int:
        return round(self.font_size * 1.45)

    def _fitted(self, line: PseudocodeLine) -> tuple[int, tuple[str, ...]]:
        width = self.width() - 2 * MARGIN - INDENT * line.indent
        return _fitted_code(line.text, self.font_size, width)

    def _fit_height(self) -> None:
        rows = sum(len(self._fitted(line)[1]) for line in self.lines)
        self.setFixedHeight(rows * self._row_height + 8)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            band = QRectF(MARGIN / 2, 2, self.width() - MARGIN, self._row_height)
            for line in self.lines:
                size, rows = self._fitted(line)
                if line.current:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(theme.MARK))
                    more = (len(rows) - 1) * self._row_height
                    painter.drawRoundedRect(band.adjusted(0, 0, 0, more), 4, 4)
                left = MARGIN + INDENT * line.indent
                colour = theme.FAINT if line.skipped else theme.INK
                for text in rows:
                    baseline = band.center().y() + size * 0.33
                    mathtext.draw(painter, left, baseline, [Span(text)], size, colour)
                    band.translate(0, self._row_height)
                free = band.translated(0, -self._row_height).adjusted(0, 0, -MARGIN / 2, 0)
                free.setLeft(left + mathtext.width([Span(rows[-1])], size) + 8)
                _draw_note(painter, free, line.note)


def _draw_note(painter: QPainter, box: QRectF, note: str) -> None:
    """Draw a note if there is room for it. The headline and the formula have its facts too."""
    for text in note, HOW_CHOSEN.sub("", note):
        for size in 12, 10:
            if text and text_width(text, size) <= box.width():
                painter.setFont(theme.text_font(size))
                painter.setPen(theme.MUTED)
                painter.drawText(box, RIGHT, text)
                return


class _PlacedLine(NamedTuple):
    x: float
    baseline: float
    spans: list[Span]


class FormulaView(QWidget):
    """Equations aligned at their equals signs, with remarks under them.

    Its minimum height only grows and its font only shrinks, so that nothing jumps during a run.
    """

    def __init__(self, margin: int = MARGIN) -> None:
        super().__init__()
        self.rows: tuple[FormulaRow, ...] = ()
        self.remarks = ""
        self.font_size = 18
        self._margin = margin
        self._lines: list[_PlacedLine] = []
        self._fitted_size = self.font_size
        self._remarks_box = QRect()
        self._height = 0
        self._shrunk_by = 0

    def show_rows(self, rows: tuple[FormulaRow, ...], remarks: str, size: int) -> None:
        self.rows = theme.appearance.notation.rows(rows)
        self.remarks = remarks
        self.font_size = size
        self.setAccessibleName("\n".join([*map(str, self.rows), remarks]))
        self._lay_out()
        self.update()

    def reset_height(self) -> None:
        """Let the next rows take only the height that they need, and the full size of font."""
        self._height = self._shrunk_by = 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        change = abs(event.size().width() - event.oldSize().width())
        # If a scroll bar's coming and going could lower the height, the two might never settle.
        if change > WIDEST_SCROLL_BAR:
            self.reset_height()
        if change:
            self._lay_out()

    def _lay_out(self) -> None:
        """Place the lines, in a smaller font if that saves a break or makes them fit."""
        right = self.width() - self._margin
        smallest = min(self.font_size, max(SMALLEST_SIZE + 1, self.font_size - MOST_SHRINKING))
        fewest_lines = len(self._placed_lines(smallest, right)[0])
        largest = max(smallest, self.font_size - self._shrunk_by)
        for size in range(largest, min(largest, 10) - 1, -1):
            self._fitted_size = size
            self._lines, top = self._placed_lines(size, right)
            ends = (line.x + mathtext.width(line.spans, size) for line in self._lines)
            if max(ends, default=0) <= right and len(self._lines) <= fewest_lines:
                break
        self._shrunk_by = self.font_size - self._fitted_size
        if self.remarks:
            room = QRect(self._margin, round(top) + 5, right - self._margin, 2000)
            metrics = QFontMetrics(theme.text_font(REMARKS_SIZE))
            top = metrics.boundingRect(room, REMARKS_FLAGS, self.remarks).bottom()
            self._remarks_box = room
        self._height = max(self._height, round(top) + 7)
        self.setMinimumHeight(self._height)

    def _placed_lines(self, size: int, right: float) -> tuple[list[_PlacedLine], float]:
        """Return the lines at one font size, and where they end."""
        widest = max((mathtext.width([row.left], size) for row in self.rows), default=0)
        left = self._margin + widest
        lines = []
        top = 4.0
        for row in self.rows:
            if row.left.text:  # a new equation, and not the continuation of one
                top += size * 0.22
                start = left - mathtext.width([row.left], size)
                lines.append(_PlacedLine(start, top + size, [row.left]))
            for spans in mathtext.wrapped(row.right, size, right - left - 5):
                if spans[:1] == [mathtext.INDENT] and spans[1].text in (" = ", " ≈ "):
                    spans = [Span(spans[1].text.lstrip()), *spans[2:]]  # it aligns with the others
                lines.append(_PlacedLine(left + 5, top + size, spans))
                top += size * 1.36
        return lines, top

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for x, baseline, spans in self._lines:
                mathtext.draw(painter, x, baseline, spans, self._fitted_size, theme.INK)
            painter.setFont(theme.text_font(REMARKS_SIZE))
            painter.setPen(theme.MUTED)
            painter.drawText(self._remarks_box, REMARKS_FLAGS, self.remarks)

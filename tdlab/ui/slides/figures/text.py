"""Draws the `text` figure."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.teaching.lessons.figures.text import BULLET, TextItem, TextOptions
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.slides.figures.fitting import item_box, largest_fitting, text_height
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.display_math import typeset_formula
from tdlab.ui.widgets.rich_text import draw_text, text_document

LARGEST_FONT = 30
# These are fractions of the font size.
INDENT = 1.4
SMALLEST_GAP, LARGEST_GAP = 0.4, 0.9


class PlacedText(NamedTuple):
    """The items of a text figure, with their facts filled in and their boxes."""

    size: int
    items: list[TextItem]
    boxes: list[QRectF]
    fits: bool


class TextFigure(SlideFigure):
    """Paragraphs and lists. Items that are not yet revealed keep their places."""

    options: TextOptions

    def placed(self) -> PlacedText:
        return largest_fitting(self._lay_out, LARGEST_FONT)

    def _lay_out(self, size: int) -> PlacedText:
        items = [
            item._replace(markup=self.content.fill(item.markup)) for item in self.options.items
        ]
        boxes = []
        for item in items:
            if item.is_formula:
                formula = typeset_formula(item.markup, size)
                left = (self.width() - formula.width) / 2
                boxes.append(QRectF(left, 0, formula.width, formula.ascent + formula.descent))
            else:
                left = INDENT * size if item.marker else 0
                width = self.width() - left
                boxes.append(QRectF(left, 0, width, text_height(item.markup, size, width)))
        spare = self.height() - sum(box.height() for box in boxes)
        gap_count = len(boxes) - 1
        gap = min(LARGEST_GAP * size, max(SMALLEST_GAP * size, spare / len(boxes)))
        top = max(0.0, (spare - gap * gap_count) / 2)
        for box in boxes:
            box.moveTop(top)
            top += box.height() + gap
        fits = spare >= gap * gap_count and all(box.left() >= 0 for box in boxes)
        return PlacedText(size, items, boxes, fits)

    def paint(self, painter: QPainter) -> None:
        size, items, boxes, _ = self.placed()
        for item, box in list(zip(items, boxes, strict=True))[: self.revealed]:
            if item.is_formula:
                formula = typeset_formula(item.markup, size)
                formula.draw(painter, box.left(), box.top() + formula.ascent)
                continue
            draw_text(painter, box, item.markup, size)
            baseline = box.top() + _first_baseline(item.markup, size, box.width())
            if item.marker == BULLET:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.brush(theme.ACCENT))
                centre = QPointF(0.5 * size, baseline - 0.3 * size)
                painter.drawEllipse(centre, 0.16 * size, 0.16 * size)
            elif item.marker:
                painter.setPen(theme.ACCENT)
                painter.setFont(theme.text_font(size, bold=True))
                painter.drawText(QPointF(0, baseline), item.marker)

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        return item_box(words, self.placed().boxes)


def _first_baseline(markup: str, size: int, width: float) -> float:
    """Return the height of a text's first line above its baseline, which a formula may raise."""
    document = text_document(markup, size, width)
    document.size()  # This lays it out.
    layout = document.firstBlock().layout()
    if not layout.lineCount():
        return size
    line = layout.lineAt(0)
    return layout.position().y() + line.y() + line.ascent()

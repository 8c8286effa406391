"""Helpers of the figures that are made of text: fitting a font size, and marking items."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import SMALLEST_FONT, text_document


class TextLayout(Protocol):
    """A figure's content, placed for one font size."""

    @property
    def fits(self) -> bool: ...


LayoutType = TypeVar("LayoutType", bound=TextLayout)


def largest_fitting(lay_out: Callable[[int], LayoutType], largest: int) -> LayoutType:
    """Return the layout at the largest font size that fits, or else at the smallest size."""
    for size in range(largest, SMALLEST_FONT, -2):
        layout = lay_out(size)
        if layout.fits:
            return layout
    return lay_out(SMALLEST_FONT)


def text_height(markup: str, size: int, width: float, bold: bool = False) -> float:
    return text_document(markup, size, width, bold).size().height() if markup else 0.0


def text_width(markup: str, size: int, bold: bool = False) -> float:
    """Return the width that a text takes if it is not wrapped."""
    return text_document(markup, size, -1, bold).idealWidth() + 1 if markup else 0.0


def item_box(words: Sequence[str], boxes: Sequence[QRectF]) -> QRectF | None:
    """Return the box of the item that a callout names by its number, such as 2 or #2."""
    by_number = {str(number): box for number, box in enumerate(boxes, 1)}
    return by_number.get(" ".join(words).removeprefix("#").strip())


def draw_band(painter: QPainter, box: QRectF, colour: str) -> None:
    """Draw the rounded background that highlights a line or a row."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.brush(colour))
    painter.drawRoundedRect(box, 8, 8)

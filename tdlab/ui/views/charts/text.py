"""Writes a chart's short texts: labels at a point, and a key in a line."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from tdlab.ui.views.charts.ticks import wrapped
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE

TICK_FONT_SIZE = 11
TITLE_FONT_SIZE = 12
SAMPLE_WIDTH = 16  # pixels, of a line or a patch in a key
ENTRY_GAP = 12  # pixels


class KeyEntry(NamedTuple):
    """What one colour or style of line stands for."""

    text: str
    colour: str
    sample: Literal["line", "dashed", "patch"] = "patch"


def tick_metrics() -> QFontMetricsF:
    """Return the metrics of the font in which ticks and keys are written."""
    return QFontMetricsF(theme.text_font(TICK_FONT_SIZE))


def line_height() -> float:
    """Return the height to allow for a line of a chart's text."""
    return theme.legible(TITLE_FONT_SIZE) + 5.0


def box_at(metrics: QFontMetricsF, x: float, y: float, text: str, anchor: float = 0.5) -> QRectF:
    """Return a text's box, centred on `y`, with the fraction `anchor` of its width left of `x`."""
    size = metrics.size(0, text)
    return QRectF(QPointF(x - anchor * size.width(), y - size.height() / 2), size)


def write_in(painter: QPainter, box: QRectF, text: str) -> None:
    """Write text in the middle of a box."""
    painter.drawText(box, CENTRE | Qt.TextFlag.TextDontClip, text)


def write_at(painter: QPainter, x: float, y: float, text: str, anchor: float = 0.5) -> QRectF:
    """Write text in the box that `box_at` gives, and return that box."""
    box = box_at(QFontMetricsF(painter.font()), x, y, text, anchor)
    write_in(painter, box, text)
    return box


def write_upward(painter: QPainter, x: float, y: float, text: str) -> None:
    """Write text that reads from bottom to top, centred on a point."""
    painter.save()
    painter.translate(x, y)
    painter.rotate(-90)
    write_at(painter, 0, 0, text)
    painter.restore()


def elided(metrics: QFontMetricsF, text: str, width: float) -> str:
    """Return text with the end of each line cut off, if that is wider than `width`."""
    lines = text.split("\n")
    return "\n".join(metrics.elidedText(each, Qt.TextElideMode.ElideRight, width) for each in lines)


def draw_heading(painter: QPainter, box: QRectF, title: str, key: Sequence[KeyEntry] = ()) -> None:
    """Write a title and then a key from the top left of a box. See `heading_height`."""
    painter.setFont(theme.text_font(TITLE_FONT_SIZE, True))
    painter.setPen(theme.INK)
    middle = box.top() + line_height() / 2
    for line, text in enumerate(_title_lines(title, box.width())):
        write_at(painter, box.left(), middle + line * line_height(), text, anchor=0)
    painter.setFont(theme.text_font(TICK_FONT_SIZE))
    for entry, (offset, line) in zip(key, _key_places(title, key, box.width()), strict=True):
        x, y = box.left() + offset, middle + line * line_height()
        if entry.sample == "patch":
            painter.fillRect(QRectF(x + 5, y - 5, SAMPLE_WIDTH - 5, 11), QColor(entry.colour))
        else:
            is_dashed = entry.sample == "dashed"
            painter.setPen(theme.pen(entry.colour, 1.3 if is_dashed else 2, is_dashed))
            painter.drawLine(QLineF(x, y, x + SAMPLE_WIDTH, y))
        painter.setPen(theme.MUTED)
        text = elided(tick_metrics(), entry.text, box.width() - offset - SAMPLE_WIDTH - 4)
        write_at(painter, x + SAMPLE_WIDTH + 4, y, text, anchor=0)


def heading_height(title: str, key: Sequence[KeyEntry], width: float) -> float:
    """Return the height of a heading, whose key goes on to further lines if it must."""
    places = _key_places(title, key, width)
    return line_height() * (1 + (places[-1][1] if places else len(_title_lines(title, width)) - 1))


def _title_metrics() -> QFontMetricsF:
    return QFontMetricsF(theme.text_font(TITLE_FONT_SIZE, True))


def _title_lines(title: str, width: float) -> list[str]:
    return elided(_title_metrics(), wrapped(title, width, _title_metrics()), width).split("\n")


def _key_places(title: str, key: Sequence[KeyEntry], width: float) -> list[tuple[float, int]]:
    """Return each entry's distance from the left, and the number of its line."""
    metrics = tick_metrics()
    *earlier, last = _title_lines(title, width)
    x = _title_metrics().horizontalAdvance(last) + ENTRY_GAP if title else 0.0
    line = len(earlier)
    places = []
    for entry in key:
        needed = SAMPLE_WIDTH + 5 + metrics.horizontalAdvance(entry.text)
        if x and x + needed > width:
            x, line = 0.0, line + 1
        places.append((x, line))
        x += needed + ENTRY_GAP
    return places

"""The strokes that the figures of a page share: labels, arrows and the mark of a hidden result."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPolygonF

from tdlab.ui.slides.content import HIDDEN
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text, text_document

CENTRED = Qt.AlignmentFlag.AlignCenter
# Where a label stands, as the fractions of its width and height that lie before its point.
MIDDLE, LEFT_OF, RIGHT_OF, OVER, UNDER = (0.5, 0.5), (1, 0.5), (0, 0.5), (0.5, 1), (0.5, 0)
Side = tuple[float, float]
EXTRA_COLOURS = ("#b3261e", "#0e7f96", "#7a6a00", "#5d677c")
EXTRA_DARK_COLOURS = ("#ff9187", "#5fd0e6", "#d9c750", "#a0a9bc")


def series_colour(index: int) -> str:
    """Return the colour of a learner or a line. The first four are the sandbox's."""
    colours = (*theme.LEARNERS, *(EXTRA_DARK_COLOURS if theme.appearance.dark else EXTRA_COLOURS))
    return colours[index % len(colours)]


def chosen_colour(chosen: tuple[int, ...], position: int, default: int) -> str:
    """Return the colour that a lesson chose for a figure's line, or else the default one."""
    return series_colour(chosen[position] if position < len(chosen) else default)


def _placed(size: QSizeF, point: QPointF, side: Side) -> QRectF:
    return QRectF(point - QPointF(side[0] * size.width(), side[1] * size.height()), size)


def text_width(text: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(text)


def draw_label(
    painter: QPainter,
    point: QPointF,
    text: str,
    font: QFont,
    colour: str,
    side: Side = MIDDLE,
    backing: str = "",
) -> QRectF:
    """Draw plain text on one line beside a point, and return its rectangle."""
    box = _placed(QSizeF(text_width(text, font), 1.15 * font.pixelSize()), point, side)
    if backing:
        painter.fillRect(box, QColor(backing))
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box, CENTRED | Qt.TextFlag.TextDontClip, text)
    return box


def markup_size(markup: str, size: int, max_width: float = -1, bold: bool = False) -> QSizeF:
    document = text_document(markup, size, max_width, bold)
    return QSizeF(math.ceil(document.idealWidth()) + 1, document.size().height())


def draw_markup(
    painter: QPainter,
    point: QPointF,
    markup: str,
    size: int,
    colour: str,
    side: Side = MIDDLE,
    bold: bool = False,
) -> QRectF:
    """Draw Markdown on one line beside a point, and return its rectangle."""
    box = _placed(markup_size(markup, size, bold=bold), point, side)
    draw_text(painter, box, markup, size, colour, bold=bold)
    return box


def draw_arrow(
    painter: QPainter,
    start: QPointF,
    end: QPointF,
    colour: str,
    width: float = 2.5,
    control: QPointF | None = None,
) -> None:
    """Draw a straight arrow, or one that bends toward a control point."""
    control = (start + end) / 2 if control is None else control
    direction = end - control
    length = math.hypot(direction.x(), direction.y())
    if length < 0.5:
        return
    along = direction / length * min(5 + 3 * width, 2 * length)
    across = QPointF(-along.y(), along.x()) * 0.48
    shaft = QPainterPath(start)
    shaft.quadTo(control, end - along * 0.8)
    painter.strokePath(shaft, theme.pen(colour, width))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.brush(colour))
    painter.drawPolygon(QPolygonF([end, end - along + across, end - along - across]))


def draw_disc(
    painter: QPainter, centre: QPointF, radius: float, fill: str | QColor, outline: str = ""
) -> QRectF:
    """Draw a circle, and return the square around it."""
    painter.setPen(theme.pen(outline, 2.4) if outline else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawEllipse(centre, radius, radius)
    return square_around(centre, radius)


def square_around(centre: QPointF, radius: float) -> QRectF:
    return QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)


def draw_card(painter: QPainter, box: QRectF, fill: str | QColor, radius: float = 8) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, radius, radius)


def draw_unknown(painter: QPainter, box: QRectF, size: int = 26) -> None:
    """Mark the place of a result that a question asks for."""
    draw_card(painter, box, theme.MARK)
    draw_label(painter, box.center(), HIDDEN, theme.text_font(size, True), theme.INK)


@contextmanager
def opacity(painter: QPainter, factor: float) -> Iterator[None]:
    painter.save()
    painter.setOpacity(painter.opacity() * factor)
    yield
    painter.restore()

"""Draws a stage's callouts: each a short text with an arrow to a place in a figure."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from tdlab.ui.slides.drawing import draw_arrow, draw_card, markup_size
from tdlab.ui.slides.figure import LABEL_SIZE
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text

SIDES = ("below", "above", "right", "left")  # in the order in which they are tried
ARROW_LENGTH = 34
MAX_WIDTH = 400
PADDING = QSizeF(16, 4)


class PlacedCallout(NamedTuple):
    """A callout whose place has been found on the slide."""

    text: str
    colour: str
    side: str
    target: QRectF
    avoided: QRectF  # around the target, for the text to stay outside of


def _box_on(side: str, size: QSizeF, callout: PlacedCallout) -> QRectF:
    target = callout.target
    clear = target.adjusted(-ARROW_LENGTH, -ARROW_LENGTH, ARROW_LENGTH, ARROW_LENGTH)
    clear |= callout.avoided.adjusted(-12, -12, 12, 12)
    box = QRectF(QPointF(), size)
    box.moveCenter(target.center())
    match side:
        case "below":
            box.moveTop(clear.bottom())
        case "above":
            box.moveBottom(clear.top())
        case "right":
            box.moveLeft(clear.right())
        case _:
            box.moveRight(clear.left())
    return box


def _nearest_point(box: QRectF, point: QPointF) -> QPointF:
    return QPointF(
        min(max(point.x(), box.left()), box.right()), min(max(point.y(), box.top()), box.bottom())
    )


def _moved_into(box: QRectF, area: QRectF) -> QRectF:
    corners = area.adjusted(0, 0, -box.width(), -box.height())
    return QRectF(_nearest_point(corners, box.topLeft()), box.size())


def _best_box(callout: PlacedCallout, area: QRectF, taken: list[QRectF]) -> QRectF:
    """Return the first place for the text that covers least of what matters."""
    size = markup_size(callout.text, LABEL_SIZE, MAX_WIDTH) + PADDING

    def covered_area(box: QRectF) -> float:
        overlaps = [box & other for other in (callout.avoided, callout.target, *taken)]
        return sum(overlap.width() * overlap.height() for overlap in overlaps)

    sides = [callout.side] if callout.side else SIDES
    return min(
        (_moved_into(_box_on(side, size, callout), area) for side in sides), key=covered_area
    )


def paint_callouts(painter: QPainter, callouts: list[PlacedCallout], area: QRectF) -> None:
    taken: list[QRectF] = []
    for callout in callouts:
        box = _best_box(callout, area, taken)
        taken.append(box)
        start = _nearest_point(box, callout.target.center())
        end = _nearest_point(callout.target.adjusted(-3, -3, 3, 3), start)
        draw_arrow(painter, start, end, callout.colour)
        draw_card(painter, box, theme.faded(theme.PAPER, 0.92), 6)
        text_box = box.adjusted(PADDING.width() / 2, PADDING.height() / 2, 0, 0)
        text_box.setWidth(box.width() - PADDING.width())
        draw_text(painter, text_box, callout.text, LABEL_SIZE, callout.colour)

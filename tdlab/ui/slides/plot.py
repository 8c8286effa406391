"""The axes and lines of a page's charts. Lines are labelled at their ends, with no legend."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from tdlab.explain.number_format import tick_labels
from tdlab.ui.slides import drawing
from tdlab.ui.slides.drawing import LEFT_OF, RIGHT_OF, UNDER, draw_label, draw_markup, markup_size
from tdlab.ui.slides.figure import SMALL_SIZE
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text

AXIS_SIZE = 20
LINE_WIDTH = 3.5
FAR_OUTSIDE = 1e4  # pixels; a point beyond this is drawn there, which looks the same
MOST_NAMED = 30  # More positions than this get round ticks, if their names are numbers.
Range = tuple[float, float]


class SlideAxis(NamedTuple):
    """A range of numbers, with its label in Markdown."""

    limits: Range
    label: str = ""
    names: Sequence[str] = ()  # of the positions 0, 1, 2, …, in place of round numbers


class EndLabel(NamedTuple):
    """The name of a line, in Markdown, for the margin at the right."""

    text: str
    colour: str
    y: float  # in the data's units


def round_ticks(low: float, high: float, count: float) -> list[float]:
    """Return at most about `count` round numbers within a range."""
    rough = (high - low) / max(count, 4)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [index * step for index in range(first, last + 1)]


def limits_of(values: Sequence[float] | np.ndarray, margin: float = 0.06) -> Range:
    """Return a range that covers the finite values, with room to spare except at 0."""
    numbers = np.asarray(values, float)
    finite = numbers[np.abs(numbers) < 1e300]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    if high - low <= 1e-9 * abs(high):
        return min(low, 0.0), max(high, 0.0) or float(low == 0)
    spare = margin * (high - low)
    return low - spare * (low != 0), high + spare * (high != 0)


def _as_rising_numbers(names: Sequence[str]) -> list[float]:
    """Return the names as whole numbers if they are such and rise, and otherwise an empty list."""
    digits = [name.replace(",", "") for name in names]
    numbers = [float(each) for each in digits if each.isdecimal() and len(each) < 16]
    return numbers if len(numbers) == len(names) and (np.diff(numbers) > 0).all() else []


class SlidePlot:
    """Draws a pair of axes into a box, and then whatever is plotted on them."""

    def __init__(
        self, painter: QPainter, box: QRectF, x: SlideAxis, y: SlideAxis, labels: Sequence[str] = ()
    ) -> None:
        """`labels` are those that the margin at the right must have room for."""
        self._painter = painter
        self._x = x
        self._y = y
        self._exit_labels: list[QRectF] = []
        self._font = theme.text_font(SMALL_SIZE)
        self._label_size = AXIS_SIZE if len(labels) * 26 < box.height() - 90 else SMALL_SIZE - 1
        top = markup_size(y.label, AXIS_SIZE).height() + 12 if y.label else 12
        bottom = 30 + (28 if x.label else 0)
        ticks = round_ticks(*y.limits, (box.height() - top - bottom) / 48)
        tick_texts = tick_labels(ticks)
        left = 12 + max((drawing.text_width(text, self._font) for text in tick_texts), default=0)
        widths = [markup_size(text, self._label_size, bold=True).width() for text in labels if text]
        right = min(max(widths, default=0) + 22, 0.45 * box.width())
        self.area = box.adjusted(left, top, -right, -bottom)
        if x.names and self._names_need_two_lines():
            self.area.setBottom(self.area.bottom() - 22)
        for tick, text in zip(ticks, tick_texts, strict=True):
            height = self.point(0, tick).y()
            painter.setPen(
                theme.pen(theme.FAINT if tick == 0 else theme.faded(theme.RULE, 0.7), 1.3)
            )
            painter.drawLine(QPointF(self.area.left(), height), QPointF(self.area.right(), height))
            place = QPointF(self.area.left() - 10, height)
            draw_label(painter, place, text, self._font, theme.MUTED, LEFT_OF)
        self._draw_x_ticks()
        draw_markup(painter, box.topLeft(), y.label, AXIS_SIZE, theme.MUTED, (0, 0))
        foot = QPointF(self.area.center().x(), box.bottom())
        draw_markup(painter, foot, x.label, AXIS_SIZE, theme.MUTED, drawing.OVER)

    @property
    def unit_width(self) -> float:
        """The pixels between two positions that are 1 apart."""
        return self.area.width() / (self._x.limits[1] - self._x.limits[0])

    def _widest_name(self, wrapped: bool) -> float:
        names = self._x.names[:: 1 + len(self._x.names) // 50]
        width = self.unit_width - 6 if wrapped else -1
        return max(markup_size(name, SMALL_SIZE, width).width() for name in names)

    def _names_need_two_lines(self) -> bool:
        has_spaces = any(" " in name and "(" not in name for name in self._x.names)
        return has_spaces and 60 < self.unit_width < self._widest_name(False) + 8

    def _draw_x_ticks(self) -> None:
        painter = self._painter
        below = self.area.bottom() + 6
        numbers = _as_rising_numbers(self._x.names) if len(self._x.names) > MOST_NAMED else []
        if numbers or not self._x.names:
            low, high = (numbers[0], numbers[-1]) if numbers else self._x.limits
            ticks = round_ticks(low, high, self.area.width() / 110)
            positions = np.interp(ticks, numbers, range(len(numbers))) if numbers else ticks
            for position, text in zip(positions, tick_labels(ticks), strict=True):
                place = QPointF(self.point(position, 0).x(), below)
                draw_label(painter, place, text, self._font, theme.MUTED, UNDER)
            return
        wraps = self._names_need_two_lines()
        stride = 1 if wraps else math.ceil((self._widest_name(False) + 6) / self.unit_width)
        width = stride * self.unit_width
        if "" in self._x.names:  # Only some positions have names, and those are far enough apart.
            stride = 1
        for index in range(0, len(self._x.names), stride):
            box = QRectF(self.point(index, 0).x() - width / 2, below, width, 0)
            name = self._x.names[index]
            draw_text(painter, box, name, SMALL_SIZE, theme.MUTED, Qt.AlignmentFlag.AlignHCenter)

    def point(self, x: float, y: float) -> QPointF:
        (x_low, x_high), (y_low, y_high) = self._x.limits, self._y.limits
        down = (y_high - y) / (y_high - y_low) * self.area.height()
        return QPointF(
            self.area.left() + (x - x_low) / (x_high - x_low) * self.area.width(),
            self.area.top() + min(max(down, -FAR_OUTSIDE), FAR_OUTSIDE),
        )

    def _polygon(self, xs: np.ndarray, ys: np.ndarray) -> QPolygonF:
        pairs = zip(xs.tolist(), ys.tolist(), strict=True)
        return QPolygonF([self.point(x, y) for x, y in pairs if math.isfinite(y)])

    def line(
        self,
        xs: np.ndarray,
        ys: np.ndarray,
        colour: str,
        dashed: bool = False,
        margin: np.ndarray | None = None,
        width: float = LINE_WIDTH,
    ) -> None:
        """Draw a line within the axes, on a band of `margin` either side."""
        painter = self._painter
        painter.save()
        painter.setClipRect(self.area.adjusted(-3, -3, 3, 3), Qt.ClipOperation.IntersectClip)
        if margin is not None:
            outline = np.concatenate([ys + margin, (ys - margin)[::-1]])
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(colour, 0.13))
            painter.drawPolygon(self._polygon(np.concatenate([xs, xs[::-1]]), outline))
        painter.setPen(theme.pen(colour, width * (0.75 if dashed else 1), dashed))
        painter.drawPolyline(self._polygon(xs, ys))
        painter.restore()

    def visible_point(self, x: float, y: float) -> QPointF:
        """Return the pixel of a point, or the nearest on the axes if it lies above or below."""
        low, high = self._y.limits
        return self.point(x, min(max(y, low), high) if math.isfinite(y) else high)

    def label_exit(self, xs: np.ndarray, ys: np.ndarray, label: EndLabel) -> bool:
        """Label a line where it leaves the axes for good. Return whether there is such a place."""
        low, high = self._y.limits
        inside = np.flatnonzero((low <= ys) & (ys <= high))
        if not label.text or not inside.size or not np.isfinite(ys[inside[-1] + 1 :][:1]).any():
            return False
        last = inside[-1]
        edge = high if ys[last + 1] > high else low
        fraction = (edge - ys[last]) / (ys[last + 1] - ys[last])
        point = self.point(xs[last] + fraction * (xs[last + 1] - xs[last]), edge)
        box = QRectF(point + QPointF(10, 0), markup_size(label.text, self._label_size, bold=True))
        if edge == low:
            box.moveBottom(point.y())
        if box.right() > self.area.right() or any(map(box.intersects, self._exit_labels)):
            return False
        self._exit_labels.append(box)
        size = self._label_size
        draw_markup(self._painter, box.center(), label.text, size, label.colour, bold=True)
        return True

    def end_labels(self, labels: Sequence[EndLabel]) -> None:
        """Write each label level with its line's end, but moved apart from the others."""
        spacing = self._label_size + 4
        ordered = sorted(
            (label for label in labels if label.text),
            key=lambda each: self.visible_point(0, each.y).y(),
        )
        heights = [self.visible_point(0, label.y).y() for label in ordered]
        for index in range(1, len(heights)):
            heights[index] = max(heights[index], heights[index - 1] + spacing)
        lowest = self.area.bottom()
        for label, height in reversed(list(zip(ordered, heights, strict=True))):
            place = QPointF(self.area.right() + 20, min(height, lowest))
            lowest = place.y() - spacing
            end = QPointF(self.area.right() + 2, self.visible_point(0, label.y).y())
            if abs(end.y() - place.y()) > 6:  # A leader shows which line it names.
                self._painter.setPen(theme.pen(label.colour, 1.2))
                self._painter.drawLine(end, place - QPointF(3, 0))
            size = self._label_size
            draw_markup(self._painter, place, label.text, size, label.colour, RIGHT_OF, bold=True)

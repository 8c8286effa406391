"""Names a plot's lines where they end, in a margin that the data never enter."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.label_placement import place_by_line, sampled, spread
from tdlab.ui.widgets.labels import LEFT

# In pixels.
LEADER = 14  # from the plot's right edge to the labels
MARKER_WIDTH = 13
LEAST_MARGIN = 10  # for the last tick's number
MARGIN_STEP = 24  # The margin changes by whole steps, so that it does not jitter as numbers change.
SMALLEST_FONT = 10
LINE_SPACING = 1.2
LARGEST_MARGIN_SHARE = 0.38  # of the plot's width
END_ZONE = 0.06  # A line that ends in this share of the width at the right reaches the margin.


class LineLabel(NamedTuple):
    """The name of a line. One without points explains a kind of mark, and comes last."""

    text: str
    colour: str
    x: Sequence[float] | np.ndarray = ()  # The line's points; its end alone is enough.
    y: Sequence[float] | np.ndarray = ()
    note: str = ""  # a warning below the text
    marker: str = ""  # pyqtgraph's symbol on the line
    marker_colour: str = ""
    is_optional: bool = False  # It is left out without notice if there is no room.


class _Block(NamedTuple):
    """A label that is broken into rows of (text, colour), with its line in pixels."""

    label: LineLabel
    rows: list[tuple[str, str]]
    width: float
    height: float
    points: np.ndarray


class LineLabels(pg.GraphicsWidget):
    """Lies over a whole plot. A line that leaves the plot early is labelled beside itself."""

    def __init__(self, plot: pg.PlotWidget, font_size: int = 11) -> None:
        super().__init__()
        self.labels: Sequence[LineLabel] = ()
        self.corner_text = ""  # in the margin, level with the x axis's numbers
        self._item = plot.getPlotItem()
        self._font_size = font_size
        self._margin = 0.0
        self.setParentItem(self._item)
        self.setZValue(1000)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._item.geometryChanged.connect(self._fit)
        # A new margin moves the data's area later, and only that area would be painted again.
        self._item.getViewBox().sigResized.connect(lambda: self.update())

    def show_labels(self, labels: Sequence[LineLabel], corner_text: str = "") -> None:
        self.labels = labels
        self.corner_text = corner_text
        self._fit()
        self.update()

    def _fit(self) -> None:
        """Cover the plot, and give it the right margin that the labels need."""
        self.setGeometry(QRectF(QPointF(), self._item.size()))
        metrics = QFontMetricsF(theme.text_font(self._font_size))
        widths = [
            metrics.horizontalAdvance(text) + (MARKER_WIDTH if label.marker else 0)
            for label in self.labels
            for text in (label.text, label.note)
        ]
        if self.corner_text:
            widths.append(metrics.horizontalAdvance(self.corner_text))
        needed = LEADER + max(widths) + 2 if widths else 0
        if needed <= self._margin <= min(needed + 2 * MARGIN_STEP, self._largest_margin):
            return
        margin = min(MARGIN_STEP * math.ceil(needed / MARGIN_STEP), self._largest_margin)
        if margin != self._margin:
            self._margin = margin
            self._item.setContentsMargins(0, 4, max(LEAST_MARGIN, margin), 0)

    @property
    def _largest_margin(self) -> int:
        return int(LARGEST_MARGIN_SHARE * self._item.width())

    def paint(self, painter: QPainter, *_: Any) -> None:
        area = self._item.getViewBox().geometry()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        bottom = self.height()
        if self.corner_text:
            bottom = area.bottom() + 3
            painter.setFont(theme.text_font(self._font_size))
            painter.setPen(theme.MUTED)
            box = QRectF(area.right() + LEADER, bottom, self._margin, self.height() - bottom)
            painter.drawText(box, LEFT, self.corner_text)
        for size in range(self._font_size, SMALLEST_FONT - 1, -1):
            painter.setFont(theme.text_font(size))
            blocks = [self._block(label, painter, area) for label in self.labels]
            if sum(block.height for block in blocks) <= bottom:
                break
        blocks = self._draw_by_their_lines(painter, blocks, area)
        blocks = self._those_that_fit(blocks, bottom, painter, area)
        wanted = [block.points[-1, 1] if len(block.points) else bottom for block in blocks]
        centres = spread(wanted, [block.height for block in blocks], 0, bottom)
        for block, centre in zip(blocks, centres, strict=True):
            if len(block.points):
                _draw_leader(painter, block, QPointF(area.right() + LEADER - 3, centre), area)
            _draw_block(painter, block, QPointF(area.right() + LEADER, centre - block.height / 2))

    def _block(self, label: LineLabel, painter: QPainter, area: QRectF) -> _Block:
        metrics = QFontMetricsF(painter.font())
        indent = MARKER_WIDTH if label.marker else 0
        room = self._margin - LEADER - indent
        rows = [
            (row, colour)
            for text, colour in ((label.text, label.colour), (label.note, theme.ALARM))
            for row in _wrapped(text, metrics, room)
        ]
        width = indent + max((metrics.horizontalAdvance(row) for row, _ in rows), default=0)
        height = LINE_SPACING * painter.font().pixelSize() * max(1, len(rows))
        (left, right), (low, high) = self._item.getViewBox().viewRange()
        x = area.left() + area.width() * (np.asarray(label.x) - left) / (right - left)
        y = area.bottom() - area.height() * (np.asarray(label.y) - low) / (high - low)
        points = sampled(np.column_stack([x, y]), area.adjusted(-1, -1, 1, 1))
        return _Block(label, rows, width, height, points)

    def _draw_by_their_lines(
        self, painter: QPainter, blocks: list[_Block], area: QRectF
    ) -> list[_Block]:
        """Label the lines that end early where there is room by them. Return the other blocks."""
        data = np.concatenate([np.zeros((0, 2)), *(block.points for block in blocks)])
        taken: list[QRectF] = []
        others = []
        for block in blocks:
            box = None
            if len(block.points) > 1 and not _reaches_margin(block, area):
                box = place_by_line(block.points, (block.width, block.height), data, taken, area)
            if box is None:
                others.append(block)
            else:
                taken.append(box)
                _draw_block(painter, block, box.topLeft())
        return others

    def _those_that_fit(
        self, blocks: list[_Block], height: float, painter: QPainter, area: QRectF
    ) -> list[_Block]:
        """Leave out the last blocks until the rest fit, and say how many lines that concerns."""
        kept = sorted(blocks, key=lambda block: block.label.is_optional)
        summary: list[_Block] = []
        unnamed = 0
        while kept and sum(block.height for block in kept + summary) > height:
            if not kept.pop().label.is_optional:
                unnamed += 1
                summary = [
                    self._block(LineLabel(f"and {unnamed} more", theme.MUTED), painter, area)
                ]
        return kept + summary


def _reaches_margin(block: _Block, area: QRectF) -> bool:
    return bool(block.points[-1, 0] >= area.right() - END_ZONE * area.width())


def _wrapped(text: str, metrics: QFontMetricsF, width: float) -> list[str]:
    rows: list[str] = []
    for word in text.split():
        if rows and metrics.horizontalAdvance(f"{rows[-1]} {word}") <= width:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return [metrics.elidedText(row, Qt.TextElideMode.ElideRight, width + 1) for row in rows]


def _draw_leader(painter: QPainter, block: _Block, tip: QPointF, area: QRectF) -> None:
    """Join a line that ends at the margin to its label, which others may have pushed aside."""
    if _reaches_margin(block, area):
        x, y = block.points[-1]
        painter.setPen(theme.pen(theme.faded(block.label.colour, 0.45)))
        painter.drawLine(QPointF(min(x + 3, tip.x()), y), tip)


def _draw_block(painter: QPainter, block: _Block, corner: QPointF) -> None:
    label = block.label
    row_height = block.height / max(1, len(block.rows))
    left = corner.x()
    if label.marker:
        painter.save()
        painter.translate(left + 5, corner.y() + row_height / 2)
        drawSymbol(painter, label.marker, 8, pg.mkPen(None), pg.mkBrush(label.marker_colour))
        painter.restore()
        left += MARKER_WIDTH
    for index, (text, colour) in enumerate(block.rows):
        painter.setPen(colour)
        box = QRectF(left, corner.y() + index * row_height, block.width, row_height)
        painter.drawText(box, LEFT | Qt.TextFlag.TextDontClip, text)

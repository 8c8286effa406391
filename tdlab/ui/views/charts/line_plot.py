"""Paints lines of values over a horizontal axis, with a labelled grid behind them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from tdlab.explain.number_format import tick_labels
from tdlab.ui.views.charts.segments import draw_segments, segments_through
from tdlab.ui.views.charts.text import TICK_FONT_SIZE, elided, tick_metrics, write_at
from tdlab.ui.views.charts.ticks import LARGEST, round_ticks
from tdlab.ui.widgets import theme

LEFT_MARGIN = 50  # pixels, for the labels of the vertical axis
RIGHT_MARGIN = 10
PADDING = 7  # pixels above and below the range, so that a marker at its end stays inside
TICK_SPACING = 30  # the least, in pixels
DOT_SPACING = 9  # Points at least this many pixels apart each get a dot.
LONGEST_JOINED_LINE = 3000  # pixels that it climbs and falls in all


class ChartLine(NamedTuple):
    """A line with a height at each place along the axis. It has a gap where that is NaN."""

    title: str
    heights: np.ndarray
    colour: str
    dashed: bool = False


@dataclass(frozen=True)
class LinePlot:
    """A rectangle whose height stands for a range of numbers."""

    box: QRectF
    low: float
    high: float

    def y_of(self, values: np.ndarray | float) -> np.ndarray:
        """Return the vertical pixel of each value. It is NaN for one that is not finite."""
        finite = np.where(np.isfinite(values), values, np.nan).clip(-LARGEST, LARGEST)
        fractions = (finite - self.low) / (self.high - self.low)
        return self.box.bottom() - PADDING - fractions * (self.box.height() - 2 * PADDING)

    def draw_grid(self, painter: QPainter, whole_numbers: bool = False) -> None:
        """Draw a line across at each round value, with its label to the left."""
        most = (self.box.height() - 2 * PADDING) / TICK_SPACING
        if whole_numbers:
            most = min(most, self.high - self.low)
        ticks = round_ticks(self.low, self.high, most)
        painter.setFont(theme.text_font(TICK_FONT_SIZE))
        for tick, text in zip(ticks, tick_labels(ticks), strict=True):
            y = round(float(self.y_of(tick))) + 0.5
            painter.setPen(theme.pen(theme.FAINT if tick == 0 else theme.faded(theme.RULE, 0.6)))
            painter.drawLine(QLineF(self.box.left(), y, self.box.right(), y))
            painter.setPen(theme.MUTED)
            text = elided(tick_metrics(), text, LEFT_MARGIN - 4)
            write_at(painter, self.box.left() - 4, y, text, anchor=1)

    def draw_line(self, painter: QPainter, xs: np.ndarray, line: ChartLine) -> None:
        """Draw a line through its heights at the horizontal pixels `xs`."""
        ys = self.y_of(line.heights)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if len(xs) > 2 * self.box.width():
            self._draw_crowded(painter, xs, ys, line)
            return
        has_room = len(xs) * DOT_SPACING <= self.box.width()
        if np.nansum(np.abs(np.diff(ys))) < LONGEST_JOINED_LINE:
            painter.setPen(theme.pen(line.colour, 1.3 if line.dashed else 2, line.dashed))
            painter.drawPath(pg.arrayToQPath(xs, ys, connect="finite"))
        else:  # Qt takes long over the joins of a jagged line.
            painter.setPen(theme.pen(_lightened(line), 2 if has_room and not line.dashed else 1))
            draw_segments(painter, segments_through(np.column_stack([xs, ys])))
        if has_room and not line.dashed:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.brush(line.colour))
            for x, y in np.column_stack([xs, ys])[np.isfinite(ys)].tolist():
                painter.drawEllipse(QPointF(x, y), 3, 3)

    def _draw_crowded(
        self, painter: QPainter, xs: np.ndarray, ys: np.ndarray, line: ChartLine
    ) -> None:
        """Draw the range of the points in each column of pixels, so that a lone peak shows."""
        columns, starts = np.unique(xs.astype(int), return_index=True)
        tops, bottoms = np.fmin.reduceat(ys, starts), np.fmax.reduceat(ys, starts)
        segments = np.column_stack([columns + 0.5, tops - 0.5, columns + 0.5, bottoms + 0.5])
        painter.setPen(theme.pen(_lightened(line)))
        draw_segments(painter, segments)


def _lightened(line: ChartLine) -> QColor:
    """Return the colour of a line that is too jagged for dashes: a dashed one is pale instead."""
    return theme.faded(line.colour, 0.3 if line.dashed else 1)

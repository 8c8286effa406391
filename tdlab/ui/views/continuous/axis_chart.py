"""The chart of a world that has a single axis: lines of values, above a band of their colours."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.explain.number_format import tick_labels
from tdlab.ui.views.charts.line_plot import LEFT_MARGIN, ChartLine, LinePlot
from tdlab.ui.views.charts.text import (
    TICK_FONT_SIZE,
    TITLE_FONT_SIZE,
    KeyEntry,
    draw_heading,
    heading_height,
    line_height,
    write_at,
)
from tdlab.ui.views.charts.ticks import round_ticks
from tdlab.ui.views.continuous.axes import (
    UNIT_AXES,
    Axes,
    PlanePoint,
    from_unit_square,
    to_unit_square,
)
from tdlab.ui.views.continuous.colouring import action_colours
from tdlab.ui.views.continuous.quantities import Quantity
from tdlab.ui.views.continuous.tracks import NO_POINTS, Tracks, draw_tracks
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, image_of, scale_between
from tdlab.ui.widgets.key_cursor import KeyCursor

# In pixels.
RIGHT_MARGIN = 24
BAND_HEIGHT = 18
TICK_SPACING = 70


class AxisChart(QWidget):
    """Plots quantities over the first of `axes`. They do not vary along the second."""

    pointer_moved = Signal(object)  # a PlanePoint, or None
    clicked = Signal(object)  # a PlanePoint

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.axes = UNIT_AXES
        self.lines: list[ChartLine] = []
        self._scale = scale_between(-1, 1)
        self._band = np.zeros(1, np.uint32)
        self._tracks = Tracks()
        self._is_discrete = False
        self.setMinimumSize(160, 130)
        self.setAccessibleName("Values along the axis")
        KeyCursor(self)

    def show_lines(
        self,
        axes: Axes,
        quantities: list[Quantity],
        scale: Scale,
        tracks: Tracks,
        is_discrete: bool,
    ) -> None:
        """Show a line for each quantity. Of several, the band has the colour of the highest."""
        self.axes = axes
        self.lines = [
            ChartLine(each.title, each.values[:, 0], each.colour or theme.ACCENT)
            for each in quantities
        ]
        self._scale = scale
        heights = np.column_stack([line.heights for line in self.lines])
        is_single = len(self.lines) == 1
        self._band = scale.colours(heights[:, 0]) if is_single else action_colours(heights, False)
        self._tracks = tracks._replace(path=NO_POINTS, greedy_path=NO_POINTS)
        self._is_discrete = is_discrete
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer_moved.emit(self._point_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if point := self._point_at(event.position()):
            self.clicked.emit(point)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer_moved.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        band = self._band_box
        key = [KeyEntry(line.title, line.colour, "line") for line in self.lines]
        top = heading_height("", key, band.width())
        area = QRectF(band.left(), top, band.width(), band.top() - top - 2)
        plot = LinePlot(area, self._scale.low, self._scale.high)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)  # sharp cells
            draw_heading(painter, area.translated(0, -top), "", key)
            plot.draw_grid(painter)
            for line in self.lines:
                plot.draw_line(painter, self._xs(np.linspace(0, 1, len(line.heights))), line)
            painter.drawImage(band, image_of(self._band[None]))
            self._draw_axis(painter, band)
            draw_tracks(painter, self._tracks, self._on_band)

    @property
    def _band_box(self) -> QRectF:
        top = self.height() - 2 * line_height() - 3 - BAND_HEIGHT
        return QRectF(LEFT_MARGIN, top, self.width() - LEFT_MARGIN - RIGHT_MARGIN, BAND_HEIGHT)

    def _xs(self, fractions: np.ndarray) -> np.ndarray:
        """Return the pixels at fractions of the axis, whose ends are mid-cell in the band."""
        band = self._band_box
        cell = band.width() / len(self._band)
        return band.left() + cell / 2 + fractions * (band.width() - cell)

    def _on_band(self, points: np.ndarray) -> np.ndarray:
        xs = self._xs(to_unit_square(self.axes, points)[:, 0].clip(0, 1))
        return np.column_stack([xs, np.full(len(xs), self._band_box.center().y())])

    def _point_at(self, position: QPointF) -> PlanePoint | None:
        band = self._band_box
        if not band.left() <= position.x() <= band.right():
            return None
        fraction = np.interp(position.x(), self._xs(np.array([0, 1])), (0, 1))
        return tuple(from_unit_square(self.axes, (fraction, fraction)).tolist())

    def _draw_axis(self, painter: QPainter, band: QRectF) -> None:
        name, (low, high) = self.axes[0]
        most = band.width() / TICK_SPACING
        ticks = round_ticks(low, high, min(most, high - low) if self._is_discrete else most)
        xs = self._on_band(np.column_stack([ticks, ticks]))[:, 0].tolist()
        painter.setFont(theme.text_font(TICK_FONT_SIZE))
        painter.setPen(theme.MUTED)
        if len(self.lines) > 1:
            write_at(painter, band.left() - 4, band.center().y(), "greedy", anchor=1)
        for x, text in zip(xs, tick_labels(ticks), strict=True):
            painter.drawLine(QLineF(x, band.bottom(), x, band.bottom() + 3))
            write_at(painter, x, band.bottom() + 3 + line_height() / 2, text)
        painter.setFont(theme.text_font(TITLE_FONT_SIZE))
        write_at(painter, band.center().x(), self.height() - line_height() / 2, name)

"""A plot of two axes, filled with an image and marked with the agent's trajectories."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from tdlab.ui.views.continuous.axes import UNIT_AXES, Axes, name_plot_axes, to_unit_square
from tdlab.ui.views.continuous.colouring import SMOOTH_SIZE, faded_where
from tdlab.ui.views.continuous.tracks import Tracks, draw_tracks
from tdlab.ui.views.overlays import ToPixels
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import image_of
from tdlab.ui.widgets.layouts import fill
from tdlab.ui.widgets.plots import new_plot, on_click, point_in

# It is drawn under the trajectories, and given a conversion from the unit square.
PlaneOverlay = Callable[[QPainter, ToPixels], None]


class _PaintLayer(QWidget):
    """A clear widget over a plot. Painting on it is several times faster than using plot items."""

    def __init__(self, parent: QWidget, paint: Callable[[QPainter], None]) -> None:
        super().__init__(parent)
        self._paint = paint
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)


class PlaneView(QWidget):
    """Shows an array of colours over two axes: a heat map, or a map of the greedy actions."""

    pointer_moved = Signal(object)  # a PlanePoint, or None
    clicked = Signal(object)  # a PlanePoint

    def __init__(self) -> None:
        super().__init__()
        self.axes = UNIT_AXES
        self.colours = np.zeros((2, 2), np.uint32)
        self.tracks = Tracks()
        self.overlay: PlaneOverlay | None = None

    def show_colours(self, axes: Axes, colours: np.ndarray, tracks: Tracks) -> None:
        """Show ARGB colours, given as [first axis, second axis] at points from end to end."""
        self.axes = axes
        self.colours = colours
        self.tracks = tracks

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer_moved.emit(None)


class Plane(PlaneView):
    """Stretches the colours over a plot with labelled axes."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = new_plot("", "")
        fill(self, self.plot)
        self._paint_layer = _PaintLayer(self, self._paint)
        on_click(self.plot, lambda x, y: self.clicked.emit((x, y)))
        self.plot.scene().sigMouseMoved.connect(self._on_mouse_moved)

    def show_colours(self, axes: Axes, colours: np.ndarray, tracks: Tracks) -> None:
        if axes != self.axes:
            (x_name, x_range), (y_name, y_range) = axes
            name_plot_axes(self.plot, x_name, y_name)
            self.plot.setRange(xRange=x_range, yRange=y_range, padding=0)
        super().show_colours(axes, colours, tracks)
        self._paint_layer.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._paint_layer.resize(self.size())

    def _on_mouse_moved(self, position: QPointF) -> None:
        self.pointer_moved.emit(point_in(self.plot, position))

    def _unit_square_to_pixels(self, fractions: np.ndarray) -> np.ndarray:
        box = self.plot.getViewBox().sceneBoundingRect()
        return (box.left(), box.bottom()) + fractions * (box.width(), -box.height())

    def _to_pixels(self, points: np.ndarray) -> np.ndarray:
        return self._unit_square_to_pixels(to_unit_square(self.axes, points))

    def _paint(self, painter: QPainter) -> None:
        tracks = self.tracks
        box = self.plot.getViewBox().sceneBoundingRect()
        painter.setClipRect(box)
        colours = faded_where(self.colours, tracks.unvisited)
        draw_colours(painter, colours, self._unit_square_to_pixels)

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if tracks.goal is not None:
            x = self._to_pixels(np.array([tracks.goal, 0]))[0]
            painter.setPen(theme.pen(theme.MUTED, 1, dashed=True))
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
        if self.overlay:
            self.overlay(painter, self._unit_square_to_pixels)
        draw_tracks(painter, tracks, self._to_pixels)


def draw_colours(painter: QPainter, colours: np.ndarray, unit_square_to_pixels: ToPixels) -> None:
    """Fill the unit square with ARGB colours, given as [first axis, second axis]."""
    # Each colour is centred on its point, so the image overhangs the axes by half a sample.
    overhang = 0.5 / (np.array(colours.shape) - 1)
    (left, bottom), (right, top) = unit_square_to_pixels(np.array([-overhang, 1 + overhang]))
    pixels = np.ascontiguousarray(colours.T[::-1])
    is_smooth = colours.shape == (SMOOTH_SIZE, SMOOTH_SIZE)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_smooth)
    painter.drawImage(QRectF(left, top, right - left, bottom - top), image_of(pixels))

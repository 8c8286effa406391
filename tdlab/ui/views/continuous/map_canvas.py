"""The widget that shows a map, and handles zooming, panning, drawing and clicks."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent

from tdlab.ui.views.continuous.axes import Axes, PlanePoint
from tdlab.ui.views.continuous.map_editor import MapEditor
from tdlab.ui.views.continuous.map_painter import MapPainter
from tdlab.ui.views.continuous.plane import PlaneView
from tdlab.ui.views.continuous.tracks import Tracks
from tdlab.ui.views.grid.canvas import SHORTEST_DRAG, ZOOM_PER_NOTCH
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets.key_cursor import KeyCursor

Button = Qt.MouseButton


class MapCanvas(PlaneView):
    """Shows colours under a world's terrain, true to scale. Drags go to the editor if it is on."""

    def __init__(self, editor: MapEditor) -> None:
        super().__init__()
        self._editor = editor
        self._painter = MapPainter()
        self._zoomed: Viewport | None = None  # None while the whole map shows
        self._pan_position: QPointF | None = None  # the mouse's last position, while panning
        self._press_position: QPointF | None = None  # of a press that may become a click
        self.setMouseTracking(True)
        self.setMinimumSize(120, 80)
        self.setAccessibleName("The map")
        KeyCursor(self, erases=True)

    @property
    def viewport(self) -> Viewport:
        """Where the map is in the widget."""
        shape = self.tracks.terrain.shape if self.tracks.terrain else (1, 1)
        size = self.width(), self.height()
        if self._zoomed is None or self._zoomed.shape != shape:
            return Viewport.fitting(shape, size)
        return replace(self._zoomed, widget_size=size).panned(0, 0)

    def show_colours(self, axes: Axes, colours: np.ndarray, tracks: Tracks) -> None:
        super().show_colours(axes, colours, tracks)
        cursors = Qt.CursorShape
        self.setCursor(cursors.CrossCursor if self._editor.is_on else cursors.ArrowCursor)
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom about a pixel, or about the centre. A factor of 0 fits the whole map."""
        old = self.viewport
        new = old.zoomed(factor, about or old.area.center())
        is_whole = new.cell_size <= Viewport.fitting(old.shape, old.widget_size).cell_size
        self._zoomed = None if is_whole else new
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.tracks.terrain is not None:
            with QPainter(self) as painter:
                marks = self.colours, self.tracks, self.overlay
                self._painter.paint(painter, self.viewport, *marks, self._editor.is_on)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if event.button() == Button.MiddleButton or not self._editor.is_on:
            self._pan_position = position
            self._press_position = position if event.button() == Button.LeftButton else None
        elif (point := self._point_within(position)) and self.tracks.terrain:
            erasing = event.button() == Button.RightButton
            self._editor.begin_drag(self.tracks.terrain.world, point, erasing)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pan_position is not None and self._zoomed is not None:
            moved = position - self._pan_position
            self._pan_position = position
            self._zoomed = self.viewport.panned(moved.x(), moved.y())
            self.update()
        if self.tracks.terrain is not None:
            self._editor.continue_drag(self.tracks.terrain.point_at(self.viewport, position))
        self.pointer_moved.emit(self._point_within(position))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed = self._press_position
        self._pan_position = self._press_position = None
        self._editor.end_drag()
        if pressed is None or (event.position() - pressed).manhattanLength() >= SHORTEST_DRAG:
            return
        if point := self._point_within(pressed):
            self.clicked.emit(point)

    def _point_within(self, position: QPointF) -> PlanePoint | None:
        """Return the point of the map at a pixel, or None if the map is not there."""
        terrain, viewport = self.tracks.terrain, self.viewport
        if terrain is None or not viewport.visible_rect.contains(position):
            return None
        return terrain.point_at(viewport, position)

"""A rotatable, smoothly shaded surface plot that needs no OpenGL."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPauseAnimation, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.ui.views.charts.segments import draw_segments, segments_through
from tdlab.ui.views.charts.text import KeyEntry, draw_heading, heading_height, line_height
from tdlab.ui.views.charts.ticks import round_range
from tdlab.ui.views.continuous import colouring
from tdlab.ui.views.continuous.axes import UNIT_AXES, PlanePoint, from_unit_square, to_unit_square
from tdlab.ui.views.continuous.camera import Camera, Projection
from tdlab.ui.views.continuous.height_field import HeightField
from tdlab.ui.views.continuous.interpolation import sample_at
from tdlab.ui.views.continuous.surface_box import SurfaceBox, at_height
from tdlab.ui.views.continuous.tracks import Tracks, draw_tracks
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, image_of, scale_between
from tdlab.ui.widgets.key_cursor import KeyCursor

PICK_DISTANCE = 6  # pixels within which the pointer is on the surface
SHORTEST_DRAG = 4  # pixels; a press and a release closer together are a click
LEFT_MARGIN = 44  # pixels, for the labels of the heights
RIGHT_MARGIN = 26
# While it changes, a surface is enlarged from fewer columns than it has pixels.
DRAFT_COLUMNS = 400  # the most
DRAFT_COLUMNS_PER_PIXEL = 0.6
FINAL_COLUMNS = 1400  # the most
FINAL_COLUMNS_PER_PIXEL = 2
REST_MILLISECONDS = 300
MESH_LINES = 11  # along each axis
MESH_POINTS = 31  # along each line


def _mesh() -> np.ndarray:
    """Return [line, point, (u, v)]: lines across the unit square in both directions."""
    lines, points = np.linspace(0, 1, MESH_LINES), np.linspace(0, 1, MESH_POINTS)
    one_way = np.stack(np.meshgrid(points, lines), axis=-1)
    return np.concatenate([one_way, one_way[..., ::-1]])


MESH = _mesh()


class Rendering(NamedTuple):
    """An image of a surface, and what it was made for."""

    projection: Projection
    columns_per_pixel: float
    field: HeightField
    pixels: np.ndarray


class Surface(QWidget):
    """Shows a two-dimensional array as heights and colours over `axes`. Dragging rotates it."""

    turned = Signal()  # the camera has moved, so every surface that shares it needs a repaint
    pointer_moved = Signal(object)  # a PlanePoint, or None
    clicked = Signal(object)  # a PlanePoint

    def __init__(self, camera: Camera) -> None:
        super().__init__(toolTip="Drag to rotate", mouseTracking=True)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.axes = UNIT_AXES
        self._camera = camera
        self._press_position = QPointF()
        self._drag_position = QPointF()
        self._changing = QPauseAnimation(REST_MILLISECONDS, self)  # running until it is at rest
        self._changing.finished.connect(self.update)
        self._painted_angles = camera.turn, camera.tilt
        self.values = np.zeros(0)
        self.colours = np.zeros(0, np.uint32)
        self._heights = np.zeros(0)  # of the values, as fractions of the box
        self._rendering: Rendering | None = None
        self.show_values(np.zeros((2, 2)), scale_between(0, 1), "")
        self.setMinimumSize(140, 110)
        self.setAccessibleName("A surface of values")
        KeyCursor(self)

    def show_values(
        self,
        values: np.ndarray,
        scale: Scale,
        title: str,
        tracks: Tracks | None = None,
        colours: np.ndarray | None = None,
        key: tuple[KeyEntry, ...] = (),
        height_range: tuple[float, float] | None = None,
    ) -> None:
        """Show values that sample the axes from end to end.

        `colours`, which `key` explains, replace those of the scale. `height_range` is that of the
        box, which by default just holds the values.
        """
        self.values = values
        self.title = title
        self.tracks = tracks or Tracks()
        self.key = key
        self._scale = scale
        self._height_range = low, high = height_range or round_range(np.append(values, 0))
        heights = ((colouring.finite(values) - low) / (high - low)).clip(0, 1)
        if colours is None:
            colours = colouring.value_colours(values, scale, smooth=True)
        elif colours.shape != (colouring.SMOOTH_SIZE,) * 2:
            colours = colouring.enlarged(colours, colouring.SMOOTH_SIZE)
        colours = colouring.faded_where(colours, self.tracks.unvisited)
        if not (np.array_equal(heights, self._heights) and np.array_equal(colours, self.colours)):
            self._heights, self.colours = heights, colours
            self._note_change()
        self.update()

    @property
    def projection(self) -> Projection:
        """The projection that fills the widget, but for the margins that labels need."""
        top = heading_height(self.title, self.key, self.width())
        area = QRectF(self.rect()).adjusted(LEFT_MARGIN, top, -RIGHT_MARGIN, -1.5 * line_height())
        return Projection.fitting(self._camera, area)

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Return where the surface is drawn above points of the plane."""
        return self.projection.to_pixels(self._lifted(to_unit_square(self.axes, points).clip(0, 1)))

    def point_under(self, position: QPointF) -> PlanePoint | None:
        """Return the point of the plane whose value is drawn at a pixel, if any."""
        fractions = HeightField(self._heights, self.projection, 1).point_at(position, PICK_DISTANCE)
        return None if fractions is None else tuple(from_unit_square(self.axes, fractions).tolist())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_position = self._drag_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self.pointer_moved.emit(self.point_under(event.position()))
            return
        moved = event.position() - self._drag_position
        self._drag_position = event.position()
        self._camera.turn += moved.x() * 0.5
        self._camera.tilt = min(85, max(5, self._camera.tilt + moved.y() * 0.4))
        self.turned.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = (event.position() - self._press_position).manhattanLength() < SHORTEST_DRAG
        if is_click and (point := self.point_under(event.position())):
            self.clicked.emit(point)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer_moved.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (angles := (self._camera.turn, self._camera.tilt)) != self._painted_angles:
            self._painted_angles = angles
            self._note_change()
        projection = self.projection
        bounds = QRectF(self.rect())
        top = heading_height(self.title, self.key, self.width())
        box = SurfaceBox(projection, self.axes, self._height_range, bounds.adjusted(0, top, 0, 0))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            box.draw_floor_and_walls(painter, self.values, self._scale)
            self._draw_surface(painter, projection)
            if self.tracks.terrain is not None:
                painter.setPen(theme.pen(theme.INK, 1.8))
                draw_segments(painter, self.to_pixels(self.tracks.terrain.outlines).reshape(-1, 4))
            draw_tracks(painter, self.tracks, self.to_pixels)
            box.draw_labels(painter)
            draw_heading(painter, bounds, self.title, self.key)

    def _note_change(self) -> None:
        self._rendering = None
        self._changing.stop()
        self._changing.start()

    @property
    def _columns_per_pixel(self) -> float:
        if self._changing.state() == QPauseAnimation.State.Running:
            return min(DRAFT_COLUMNS_PER_PIXEL, DRAFT_COLUMNS / self.width())
        return min(FINAL_COLUMNS_PER_PIXEL, FINAL_COLUMNS / self.width())

    def _lifted(self, fractions: np.ndarray) -> np.ndarray:
        """Return the points of the surface above [..., (u, v)] of the unit square."""
        heights = sample_at(self._heights, fractions[..., 0], fractions[..., 1])
        return at_height(fractions - 0.5, heights)

    def _rendered(self, projection: Projection) -> Rendering:
        """Return the surface's image, which is made again only if something has changed."""
        resolution = self._columns_per_pixel
        if self._rendering is None or self._rendering[:2] != (projection, resolution):
            field = HeightField(self._heights, projection, resolution)
            texture = colouring.lit(self.colours, self._heights, projection)
            pixels = field.pixels(colouring.enlarged(texture, max(len(texture), len(field.xs))))
            self._rendering = Rendering(projection, resolution, field, pixels)
        return self._rendering

    def _draw_surface(self, painter: QPainter, projection: Projection) -> None:
        _, _, field, pixels = self._rendered(projection)
        silhouette = pg.arrayToQPath(*field.outline().T)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setClipPath(silhouette, Qt.ClipOperation.IntersectClip)
        painter.drawImage(field.box, image_of(pixels))
        painter.restore()

        # The mesh shows the shape where the shading is even. The outline hides the clip's steps.
        points = self._lifted(MESH)
        visible = np.where(
            field.is_visible(points)[..., None], projection.to_pixels(points), np.nan
        )
        painter.setPen(theme.pen(theme.faded(theme.INK, 0.13)))
        draw_segments(painter, segments_through(visible))
        painter.setPen(theme.pen(theme.MUTED, 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(silhouette)

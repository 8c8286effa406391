"""A rotatable surface plot, painted back to front with QPainter so that it needs no OpenGL."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from tdlab.explain.number_format import brief
from tdlab.ui.views.continuous.axes import UNIT_AXES, PlanePoint, from_unit_square, to_unit_square
from tdlab.ui.views.continuous.tracks import Tracks, draw_tracks, fade_unvisited
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, image_of
from tdlab.ui.widgets.key_cursor import KeyCursor
from tdlab.ui.widgets.labels import CENTRE
from tdlab.ui.widgets.pictures import pixel_ratio_of

# The surface lies in a box that is centred on the origin, with a floor of 1 × 1 and this height.
BOX_HEIGHT = 0.55
FLOOR_CORNERS = np.array(
    [(x, y, -BOX_HEIGHT / 2) for x, y in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))]
)
PICK_DISTANCE = 12  # pixels within which the pointer is on the surface
SHORTEST_DRAG = 4  # pixels; a press and a release closer together are a click


@dataclass
class Camera:
    """The direction from which surfaces are seen. Those that share one rotate together."""

    turn: float = -35.0  # degrees about the vertical
    tilt: float = 32.0  # degrees above the floor

    def project(self, points: np.ndarray) -> np.ndarray:
        """Project points from (x, y, height) to (right, down, away from the viewer)."""
        return points @ _projection_matrix(self.turn, self.tilt)


@lru_cache(1)
def _projection_matrix(turn_degrees: float, tilt_degrees: float) -> np.ndarray:
    turn = math.radians(turn_degrees)
    tilt = math.radians(tilt_degrees)
    right = np.array([math.cos(turn), -math.sin(turn), 0])
    away = np.array([math.sin(turn), math.cos(turn), 0])
    down = -math.sin(tilt) * away - (0, 0, math.cos(tilt))
    return np.column_stack([right, down, away])


def _quad_corners(grid: np.ndarray) -> np.ndarray:
    """Return [i, j, corner, ...]: the four corners of each square of a grid, in order round it."""
    return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)


class Surface(QWidget):
    """Shows a two-dimensional array as heights and colours over `axes`. Dragging rotates it."""

    turned = Signal()  # the camera has moved, so every surface that shares it needs a repaint
    pointer_moved = Signal(object)  # a PlanePoint, or None
    clicked = Signal(object)  # a PlanePoint

    def __init__(self, camera: Camera) -> None:
        super().__init__(toolTip="Drag to rotate", mouseTracking=True)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.axes = UNIT_AXES
        self.values = np.zeros((2, 2))
        self.title = ""
        self.tracks = Tracks()
        self._camera = camera
        self._scale = Scale("signed", 0, 1, "0", "1")
        self._heights = np.zeros((2, 2))  # of the values, within the box
        self._press_position = QPointF()
        self._drag_position = QPointF()
        # One polygon draws every quad. The array is a view of its corners.
        self._polygon = pg.functions.create_qpolygonf(4)
        self._polygon_corners = pg.functions.ndarray_from_qpolygonf(self._polygon)
        self._brushes: dict[int, QBrush] = {}
        self.setMinimumSize(140, 110)
        self.setAccessibleName("A surface of values")
        KeyCursor(self)

    def show_values(
        self, values: np.ndarray, scale: Scale, title: str, tracks: Tracks | None = None
    ) -> None:
        """Show values that sample the axes from end to end. The scale's range fills the box."""
        self.values = values
        self.title = title
        self.tracks = tracks or Tracks()
        self._scale = scale
        finite = np.nan_to_num(values, posinf=1e300, neginf=-1e300)
        fractions = (finite - scale.low) / (scale.high - scale.low)
        self._heights = (np.clip(fractions, 0, 1) - 0.5) * BOX_HEIGHT
        self.update()

    def mesh(self, stride: int) -> np.ndarray:
        """Return every `stride`-th sample in pixels, as [i, j, (x, y, depth)]."""
        heights = self._heights[::stride, ::stride]
        points = np.empty((*heights.shape, 3))
        points[..., 0] = np.linspace(-0.5, 0.5, heights.shape[0])[:, None]
        points[..., 1] = np.linspace(-0.5, 0.5, heights.shape[1])
        points[..., 2] = heights
        return self._box_to_pixels(points)

    def point_under(self, position: QPointF) -> PlanePoint | None:
        """Return the sample that is drawn at a pixel; of several, the one in front."""
        mesh = self.mesh(1)
        distances = np.hypot(mesh[..., 0] - position.x(), mesh[..., 1] - position.y())
        if distances.min() > PICK_DISTANCE:
            return None
        is_candidate = distances <= distances.min() + 2
        penalties = np.where(is_candidate, mesh[..., 2] + 4 * distances, np.inf)
        index = np.unravel_index(penalties.argmin(), distances.shape)
        return tuple(from_unit_square(self.axes, index / (np.array(distances.shape) - 1)).tolist())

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
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_floor(painter)
            self._draw_vertical_axis(painter)
            self._draw_surface(painter)
            draw_tracks(painter, self.tracks, self._surface_to_pixels, theme.ALARM)

    def _box_to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Map points of the box to (x, y, depth), at a size that fits however it is turned."""
        tilt = math.radians(self._camera.tilt)
        diagonal = math.sqrt(2)
        apparent_height = diagonal * math.sin(tilt) + BOX_HEIGHT * math.cos(tilt)
        zoom = max(10, min((self.width() - 76) / diagonal, (self.height() - 30) / apparent_height))
        centre = self.width() / 2 + 8, self.height() / 2 - 10, 0
        return self._camera.project(points) * zoom + centre

    def _surface_to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Lift points of the plane onto the surface by bilinear interpolation, and project them."""
        fractions = to_unit_square(self.axes, points).clip(0, 1)
        last = np.array(self.values.shape) - 1
        squares = np.minimum((fractions * last).astype(int), last - 1)
        i, j = squares.T
        u, v = (fractions * last - squares).T
        heights = self._heights
        near = (1 - v) * heights[i, j] + v * heights[i, j + 1]
        far = (1 - v) * heights[i + 1, j] + v * heights[i + 1, j + 1]
        lifted = np.column_stack([fractions - 0.5, (1 - u) * near + u * far])
        return self._box_to_pixels(lifted)[:, :2]

    def _draw_surface(self, painter: QPainter) -> None:
        shape = self.values.shape
        is_large = min(self.width(), self.height()) > 520
        stride = 1 if is_large or max(shape) < 25 or min(shape) < 3 else 2
        mesh = self.mesh(stride)
        quads = _quad_corners(mesh).reshape(-1, 4, 3)
        back_to_front = np.argsort(-quads[..., 2].sum(axis=1))
        colours = self._quad_colours(stride).ravel()[back_to_front].tolist()

        # Antialiasing costs four times as much as drawing at twice the size and shrinking.
        oversampling = max(2, math.ceil(pixel_ratio_of(painter)))
        origin = np.floor(mesh[..., :2].min(axis=(0, 1)))
        width, height = (mesh[..., :2].max(axis=(0, 1)) - origin).astype(int) + 2
        pixels = np.zeros((height * oversampling, width * oversampling), np.uint32)
        image = image_of(pixels)
        outlines = (quads[back_to_front, :, :2] - origin) * oversampling
        with QPainter(image) as image_painter:
            image_painter.setPen(pg.mkPen(20, 25, 40, 70))
            for outline, colour in zip(outlines, colours, strict=True):
                if colour not in self._brushes:
                    self._brushes[colour] = QBrush(QColor(colour))
                self._polygon_corners[:] = outline
                image_painter.setBrush(self._brushes[colour])
                image_painter.drawConvexPolygon(self._polygon)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(origin[0], origin[1], width, height), image)

    def _quad_colours(self, stride: int) -> np.ndarray:
        """Return the colour of each quad's mean value, faded if no corner has been visited."""
        colours = self._scale.colours(_quad_corners(self.values[::stride, ::stride]).mean(axis=2))
        if self.tracks.unvisited is None:
            return colours
        unvisited = _quad_corners(self.tracks.unvisited[::stride, ::stride]).min(axis=2)
        return fade_unvisited(colours, unvisited)

    def _draw_floor(self, painter: QPainter) -> None:
        """Draw the floor, and label the axes along the two edges that face the viewer."""
        corners = self._box_to_pixels(FLOOR_CORNERS)
        painter.setPen(theme.pen(theme.FAINT))
        painter.setBrush(QColor(theme.DESK))
        painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y, _ in corners]))
        painter.setFont(theme.text_font(11))
        painter.setPen(theme.MUTED)
        nearest = FLOOR_CORNERS[corners[:, 2].argmin()]
        for axis, (name, (low, high)) in enumerate(self.axes):
            other = 1 - axis
            outward = np.zeros(3)
            outward[other] = np.sign(nearest[other])
            labels = (-0.44, brief(low), 13), (0.44, brief(high), 13), (0, name, 22)
            for along, text, gap in labels:
                point = nearest.copy()
                point[axis] = along
                self._write_beside(painter, point, outward, gap, text)

    def _write_beside(
        self, painter: QPainter, point: np.ndarray, direction: np.ndarray, gap: float, text: str
    ) -> None:
        """Write text `gap` pixels from a point of the box, in a direction within the box."""
        start, end = self._box_to_pixels(np.array([point, point + direction]))[:, :2]
        on_screen = (end - start) / (np.linalg.norm(end - start) or 1)
        room_for_text = painter.fontMetrics().horizontalAdvance(text) / 3 * abs(on_screen[0])
        x, y = start + on_screen * (gap + room_for_text)
        painter.drawText(QRectF(x - 40, y - 8, 80, 16), CENTRE, text)

    def _draw_vertical_axis(self, painter: QPainter) -> None:
        """Draw the range of values and the title, at the floor's leftmost corner."""
        foot = FLOOR_CORNERS[self._box_to_pixels(FLOOR_CORNERS)[:, 0].argmin()]
        ends = self._box_to_pixels(np.array([foot, foot + (0, 0, BOX_HEIGHT)]))
        (x, bottom, _), (_, top, _) = ends
        painter.setPen(theme.pen(theme.FAINT))
        painter.drawLine(QPointF(x, bottom), QPointF(x, top))
        painter.setPen(theme.MUTED)
        for y, text in (bottom - 4, self._scale.low_text), (top, self._scale.high_text):
            left = max(2, x - 5 - painter.fontMetrics().horizontalAdvance(text))
            painter.drawText(QPointF(left, y + 4), text)
        painter.drawText(QPointF(max(2, x - 30), top - 11), self.title)

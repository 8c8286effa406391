"""A surface in three dimensions, painted back to front. It needs no OpenGL."""

import math
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from tdlab.explain.numerals import brief
from tdlab.ui import theme
from tdlab.ui.colours import Scale, image_of
from tdlab.ui.widgets import CENTRE
from tdlab.worlds.mountain_car import MountainCar

TALLNESS = 0.55  # of the box, against its sides of 1


@dataclass
class Eye:
    """Shared by all surfaces, so that they turn together. Angles are in degrees."""

    turn: float = -35.0
    tilt: float = 32.0

    def project(self, points: np.ndarray) -> np.ndarray:
        """From (x, y, z) about the box's centre to (right, down, away)."""
        turn, tilt = math.radians(self.turn), math.radians(self.tilt)
        right = np.array([math.cos(turn), -math.sin(turn), 0])
        ahead = np.array([math.sin(turn), math.cos(turn), 0])
        down = -math.sin(tilt) * ahead - (0, 0, math.cos(tilt))
        return points @ np.column_stack([right, down, ahead])


class Surface(QWidget):
    turned = Signal()

    def __init__(self, eye: Eye) -> None:
        super().__init__(toolTip="Drag to rotate")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.eye, self.values, self.title = eye, np.zeros((2, 2)), ""
        self._scale = Scale("viridis", 0, 1, "0", "1")
        self._grip = QPointF()
        self._quad = pg.functions.create_qpolygonf(4)
        self._corners = pg.functions.ndarray_from_qpolygonf(self._quad)
        self._brushes: dict[int, QBrush] = {}
        self.setMinimumSize(160, 120)

    def show_values(self, values: np.ndarray, scale: Scale, title: str) -> None:
        self.values, self._scale, self.title = values, scale, title
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = event.position() - self._grip, event.position()
        self.eye.turn += moved.x() * 0.5
        self.eye.tilt = min(85, max(5, self.eye.tilt + moved.y() * 0.4))
        self.turned.emit()

    def _on_screen(self, points: np.ndarray) -> np.ndarray:
        tilt = math.radians(self.eye.tilt)
        tall = math.sqrt(2) * math.sin(tilt) + TALLNESS * math.cos(tilt)
        zoom = max(10, min((self.width() - 76) / math.sqrt(2), (self.height() - 30) / tall))
        return self.eye.project(points) * zoom + (self.width() / 2 + 8, self.height() / 2 - 10, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_axes(painter)
            self._draw_surface(painter)

    def _draw_surface(self, painter: QPainter) -> None:
        stride = 1 if min(self.width(), self.height()) > 520 else 2
        values, scale = self.values[::stride, ::stride], self._scale
        axes = np.meshgrid(*(np.linspace(-0.5, 0.5, n) for n in values.shape), indexing="ij")
        heights = ((values - scale.low) / (scale.high - scale.low) - 0.5) * TALLNESS
        mesh = self._on_screen(np.stack([*axes, heights], axis=-1))

        def corners(grid: np.ndarray) -> np.ndarray:
            return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)

        quads = corners(mesh).reshape(-1, 4, 3)
        order = np.argsort(-quads[..., 2].sum(axis=1))
        colours = scale.colours(corners(values).mean(axis=2)).ravel()[order].tolist()
        # Smooth edges cost four times as much, so draw hard ones at twice the size and shrink.
        fineness = 2 if self.devicePixelRatioF() < 1.5 else math.ceil(self.devicePixelRatioF())
        pixels = np.zeros((self.height() * fineness, self.width() * fineness), np.uint32)
        sheet = image_of(pixels)
        with QPainter(sheet) as fine:
            fine.setPen(pg.mkPen(20, 25, 40, 70))
            for quad, colour in zip(quads[order, :, :2] * fineness, colours, strict=True):
                if colour not in self._brushes:
                    self._brushes[colour] = QBrush(QColor(colour))
                self._corners[:] = quad
                fine.setBrush(self._brushes[colour])
                fine.drawConvexPolygon(self._quad)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(self.rect()), sheet)

    def _draw_axes(self, painter: QPainter) -> None:
        bottom = -TALLNESS / 2
        floor = np.array(
            [(x, y, bottom) for x, y in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))]
        )
        seen = self._on_screen(floor)
        painter.setPen(theme.pen(theme.FAINT))
        painter.setBrush(QColor(theme.DESK))
        painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y, _ in seen]))
        nearest, leftmost = floor[seen[:, 2].argmin()], floor[seen[:, 0].argmin()]
        for axis, (name, (low, high)) in enumerate(
            zip(MountainCar.axes, MountainCar.box, strict=True)
        ):
            outward = np.sign(nearest) * (np.arange(3) == 1 - axis)
            for share, text, away in (
                (-0.44, brief(low), 13),
                (0.44, brief(high), 13),
                (0, name, 22),
            ):
                point = np.where(np.arange(3) == axis, share, nearest)
                self._write(painter, point, outward, away, text)
        top = leftmost + (0, 0, TALLNESS)
        (x, low_y, _), (_, high_y, _) = self._on_screen(np.array([leftmost, top]))
        painter.setPen(theme.pen(theme.FAINT))
        painter.drawLine(QPointF(x, low_y), QPointF(x, high_y))
        painter.setPen(theme.MUTED)
        for y, text in (low_y - 4, self._scale.low_text), (high_y, self._scale.high_text):
            painter.drawText(
                QPointF(x - 5 - painter.fontMetrics().horizontalAdvance(text), y + 4), text
            )
        painter.drawText(QPointF(max(2, x - 30), high_y - 11), self.title)

    def _write(
        self, painter: QPainter, point: np.ndarray, outward: np.ndarray, away: float, text: str
    ) -> None:
        here, beyond = self._on_screen(np.array([point, point + outward]))[:, :2]
        way = (beyond - here) / (np.linalg.norm(beyond - here) or 1)
        painter.setFont(theme.text_font(11))
        x, y = here + way * (away + painter.fontMetrics().horizontalAdvance(text) / 3 * abs(way[0]))
        painter.setPen(theme.MUTED)
        painter.drawText(QRectF(x - 40, y - 8, 80, 16), CENTRE, text)

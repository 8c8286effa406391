"""The scene of mountain car: the road, the flag at the goal, and the car with its push."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF, QResizeEvent

from tdlab.ui.views.charts.action_colours import LINE_COLOURS
from tdlab.ui.views.continuous.scene import WorldScene
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.continuous.mountain_car import height

ACTION_COLOURS = dict(zip(("left", "coast", "right"), LINE_COLOURS, strict=False))
FLAG_COLOUR = "#f5c443"
TALLEST = 0.6  # the scene's height, relative to its width


class Valley(WorldScene):
    """Shows the car at its position, with an arrow for the push that it last gave."""

    shows_cost = True  # as in Sutton and Barto's figure 10.1

    def __init__(self) -> None:
        super().__init__()
        self.position = 0.0
        self._action = "coast"
        self._goal: float | None = None
        self._road_ends = 0.0, 1.0
        self.setMinimumSize(160, 70)
        self.setAccessibleName("The car")

    def draw(self, frame: Frame, world: ContinuousWorld) -> None:
        self.position = (frame.agent or world.usual_start)[0]
        self._action = world.action_names[frame.moved.record.action] if frame.moved else "coast"
        self._goal = world.goal_line
        self._road_ends = world.box[0]
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMaximumHeight(max(self.minimumHeight(), round(TALLEST * self.width())))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_road(painter)
            if self._goal is not None:
                self._draw_flag(painter, self._goal)
            self._draw_car(painter)

    def _road_points(self, positions: ArrayLike) -> list[QPointF]:
        """Return the pixels at which the road has these positions."""
        positions = np.asarray(positions)
        left, right = self._road_ends
        xs = 16 + (positions - left) / (right - left) * (self.width() - 28)
        ys = 30 + (1 - height(positions)) / 2 * (self.height() - 40)
        return list(map(QPointF, xs.tolist(), ys.tolist()))

    def _draw_road(self, painter: QPainter) -> None:
        road = self._road_points(np.linspace(*self._road_ends, 48))
        bottom = [QPointF(road[-1].x(), self.height()), QPointF(road[0].x(), self.height())]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.GRASS))
        painter.drawPolygon(QPolygonF(road + bottom))
        painter.setPen(theme.pen(theme.MUTED, 1.6))
        painter.drawPolyline(QPolygonF(road))

    def _draw_flag(self, painter: QPainter, position: float) -> None:
        [foot] = self._road_points([position])
        top = foot - QPointF(0, 26)
        painter.setPen(theme.pen(theme.MUTED, 1.6))
        painter.drawLine(foot, top)
        painter.setBrush(QColor(FLAG_COLOUR))
        painter.setPen(theme.pen(theme.MUTED, 1))
        painter.drawPolygon(QPolygonF([top, top + QPointF(14, 5), top + QPointF(0, 10)]))

    def _draw_car(self, painter: QPainter) -> None:
        """Draw the car along the road's slope. This leaves the painter moved and rotated."""
        here, just_ahead = self._road_points([self.position, self.position + 1e-3])
        slope = just_ahead - here
        painter.translate(here)
        painter.rotate(math.degrees(math.atan2(slope.y(), slope.x())))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.INK))
        painter.drawRoundedRect(QRectF(-15, -14, 30, 9), 3, 3)  # body
        painter.drawRoundedRect(QRectF(-9, -20, 16, 9), 4, 4)  # cabin
        painter.setPen(theme.pen(theme.PAPER, 1.2))
        for wheel_x in -8, 8:
            painter.drawEllipse(QPointF(wheel_x, -4.5), 4, 4)
        if self._action in ("left", "right"):
            side = 1 if self._action == "right" else -1
            arrowhead = (19, -17), (29, -10), (19, -3)
            painter.setBrush(QColor(ACTION_COLOURS[self._action]))
            painter.drawPolygon(QPolygonF([QPointF(side * x, y) for x, y in arrowhead]))

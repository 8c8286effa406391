"""The scene of mountain car: the road, the flag at the goal, and the car with its push."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from tdlab.ui.views.continuous.scene import WorldScene, draw_flag
from tdlab.ui.widgets import theme
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.continuous.mountain_car import LEFT_BOUND, RIGHT_BOUND, height

SIDE_MARGIN = 32  # pixels, for the car and its arrow at either end of the road


class Valley(WorldScene):
    """Shows the car at its position, with an arrow for the push that it last gave."""

    subject = "The car"
    shows_cost = True  # as in Sutton and Barto's figure 10.1
    min_height_with_map = 0

    @property
    def position(self) -> float:
        return self.state[0]

    def paint(self, painter: QPainter, world: ContinuousWorld) -> None:
        self._draw_road(painter)
        if world.goal_line is not None:
            draw_flag(painter, *self._road_points([world.goal_line]))
        self._draw_car(painter)
        self.draw_push(painter, world, QPointF(19, -10))

    def _road_points(self, positions: ArrayLike) -> list[QPointF]:
        """Return the pixels at which the road has these positions."""
        positions = np.asarray(positions)
        length = self.width() - 2 * SIDE_MARGIN
        xs = SIDE_MARGIN + (positions - LEFT_BOUND) / (RIGHT_BOUND - LEFT_BOUND) * length
        ys = 30 + (1 - height(positions)) / 2 * (self.height() - 40)
        return list(map(QPointF, xs.tolist(), ys.tolist()))

    def _draw_road(self, painter: QPainter) -> None:
        road = self._road_points(np.linspace(LEFT_BOUND, RIGHT_BOUND, 48))
        bottom = [QPointF(road[-1].x(), self.height()), QPointF(road[0].x(), self.height())]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.GRASS))
        painter.drawPolygon(QPolygonF(road + bottom))
        painter.setPen(theme.pen(theme.MUTED, 1.6))
        painter.drawPolyline(QPolygonF(road))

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

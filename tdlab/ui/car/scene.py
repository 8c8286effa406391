"""The car in its valley."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from tdlab.ui import theme
from tdlab.worlds.mountain_car import LEFT_BOUND, RIGHT_BOUND, height

ACTION_COLOURS = {"left": "#d9822b", "coast": "#b9c0cc", "right": "#3f7fd6"}


class Valley(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.position, self.action, self.goal = -0.5, "coast", 0.5
        self.setMinimumSize(160, 70)
        self.setAccessibleName("The car")

    def show_car(self, position: float, action: str, goal: float) -> None:
        self.position, self.action, self.goal = position, action, goal
        self.update()

    def _point(self, position: float) -> QPointF:
        across = (position - LEFT_BOUND) / (RIGHT_BOUND - LEFT_BOUND)
        down = (1 - float(height(np.array(position)))) / 2
        return QPointF(16 + across * (self.width() - 28), 30 + down * (self.height() - 40))

    def paintEvent(self, event: QPaintEvent) -> None:
        road = [self._point(x) for x in np.linspace(LEFT_BOUND, RIGHT_BOUND, 48)]
        feet = [QPointF(road[-1].x(), self.height()), QPointF(road[0].x(), self.height())]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.GRASS))
            painter.drawPolygon(QPolygonF(road + feet))
            painter.setPen(theme.pen(theme.MUTED, 1.6))
            painter.drawPolyline(QPolygonF(road))
            foot = self._point(self.goal)
            painter.drawLine(foot, foot - QPointF(0, 26))
            painter.setBrush(QColor("#f5c443"))
            painter.setPen(theme.pen(theme.MUTED, 1))
            painter.drawPolygon(
                QPolygonF([foot - QPointF(x, y) for x, y in ((0, 26), (-14, 21), (0, 16))])
            )
            self._draw_car(painter)

    def _draw_car(self, painter: QPainter) -> None:
        here = self._point(self.position)
        ahead = self._point(self.position + 1e-3) - here
        painter.translate(here)
        painter.rotate(math.degrees(math.atan2(ahead.y(), ahead.x())))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.INK))
        painter.drawRoundedRect(QRectF(-15, -14, 30, 9), 3, 3)
        painter.drawRoundedRect(QRectF(-9, -20, 16, 9), 4, 4)
        painter.setPen(theme.pen(theme.PAPER, 1.2))
        for x in -8, 8:
            painter.drawEllipse(QPointF(x, -4.5), 4, 4)
        if self.action != "coast":
            way = 1 if self.action == "right" else -1
            painter.setBrush(QColor(ACTION_COLOURS[self.action]))
            points = ((19, -17), (29, -10), (19, -3))
            painter.drawPolygon(QPolygonF([QPointF(way * x, y) for x, y in points]))

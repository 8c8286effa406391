"""The scene of the acrobot: its two links, the motor's push, and the line that is the goal."""

import math

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from tdlab.ui.views.charts.text import TICK_FONT_SIZE, line_height, write_at
from tdlab.ui.views.continuous.scene import WorldScene, draw_rod
from tdlab.ui.widgets import theme
from tdlab.worlds.continuous.acrobot import GOAL_HEIGHT
from tdlab.worlds.continuous.continuous_world import ContinuousWorld

MARGIN = 5  # pixels around the circle that the tip can reach


class AcrobotScene(WorldScene):
    """Shows the links at their angles, with an arrow for the way that the motor turns the lower."""

    subject = "The acrobot"
    shows_cost = True
    tallest = 1.0
    stretch = 26

    def paint(self, painter: QPainter, world: ContinuousWorld) -> None:
        shoulder_angle, elbow_angle, _, _ = self.state
        link = (min(self.width(), self.height()) / 2 - MARGIN) / 2
        shoulder = QPointF(self.width() / 2, self.height() / 2)
        self._draw_goal(painter, shoulder.y() - GOAL_HEIGHT * link)

        lower_angle = shoulder_angle + elbow_angle
        elbow = shoulder + QPointF(math.sin(shoulder_angle), math.cos(shoulder_angle)) * link
        tip = elbow + QPointF(math.sin(lower_angle), math.cos(lower_angle)) * link
        draw_rod(painter, shoulder, elbow, theme.INK, 6)
        draw_rod(painter, elbow, tip, theme.ACCENT, 6)
        painter.setPen(theme.pen(theme.INK, 1.5))
        painter.setBrush(theme.brush(theme.PAPER))
        for joint in shoulder, elbow:
            painter.drawEllipse(joint, 4, 4)

        painter.translate(elbow)
        painter.rotate(-math.degrees(lower_angle))
        self.draw_push(painter, world, QPointF(6, 0.6 * link))

    def _draw_goal(self, painter: QPainter, y: float) -> None:
        painter.setPen(theme.pen(theme.MUTED, 1.3, dashed=True))
        painter.drawLine(QPointF(0, y), QPointF(self.width(), y))
        painter.setFont(theme.text_font(TICK_FONT_SIZE))
        write_at(painter, 2, y - line_height() / 2, "Goal", anchor=0)

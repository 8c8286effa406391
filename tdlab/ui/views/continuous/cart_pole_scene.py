"""The scene of cart-pole: the track, the cart with its push, and the pole between its limits."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.ui.views.charts.text import line_height
from tdlab.ui.views.continuous.scene import WorldScene, draw_rod
from tdlab.ui.widgets import theme
from tdlab.worlds.continuous.cart_pole import FALLEN_ANGLE, TRACK_END, CartPole, failure_in
from tdlab.worlds.continuous.continuous_world import ContinuousWorld

# In pixels.
GROUND_DEPTH = 10
HINGE_HEIGHT = 17
HALF_CART = 17


class CartPoleScene(WorldScene):
    """Shows the cart on its track. The pole is drawn too long, so that its tilt shows."""

    subject = "The cart and its pole"
    tallest = 0.7

    def paint(self, painter: QPainter, world: ContinuousWorld) -> None:
        position, _, angle, _ = self.state
        has_failed = not world.can_act_in(self.state)
        ground = self.height() - GROUND_DEPTH
        self.draw_ground(painter, ground, theme.DESK)
        for x in 2, self.width() - 2:
            draw_rod(painter, QPointF(x, ground), QPointF(x, ground - 12), theme.MUTED, 3)
        if self.terminal_state:
            self.write_outcome(
                painter, failure_in(self.terminal_state).capitalize(), is_failure=True
            )

        middle = self.width() / 2
        x = middle + position / TRACK_END * (middle - HALF_CART - 4)
        painter.translate(x, ground - HINGE_HEIGHT)
        room = ground - HINGE_HEIGHT - line_height() - 4
        length = room * min(CartPole.require(world).pole_length, 1.0)
        painter.setPen(theme.pen(theme.FAINT, 1, dashed=True))
        for limit in -FALLEN_ANGLE, FALLEN_ANGLE:
            painter.drawLine(QPointF(), _tip(limit, length))
        _draw_cart(painter)
        colour = theme.ALARM if has_failed else theme.ACCENT
        draw_rod(painter, QPointF(), _tip(angle, length), colour, 5)
        self.draw_push(painter, world, QPointF(HALF_CART + 4, 6))


def _tip(angle: float, length: float) -> QPointF:
    return QPointF(length * math.sin(angle), -length * math.cos(angle))


def _draw_cart(painter: QPainter) -> None:
    """Draw the cart below its hinge, which is at the origin."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.brush(theme.INK))
    painter.drawRoundedRect(QRectF(-HALF_CART, 0, 2 * HALF_CART, 12), 3, 3)
    painter.setPen(theme.pen(theme.PAPER, 1.2))
    for wheel_x in -9, 9:
        painter.drawEllipse(QPointF(wheel_x, HINGE_HEIGHT - 4.5), 4, 4)

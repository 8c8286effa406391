"""The scene of the moon lander: the craft above its pad, its flame, and its speed."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from tdlab.core.rounding import format_number
from tdlab.ui.views.charts.action_colours import LINE_COLOURS, colours_for
from tdlab.ui.views.charts.text import TICK_FONT_SIZE, line_height, write_at
from tdlab.ui.views.continuous.scene import WorldScene, draw_flag, draw_rod
from tdlab.ui.widgets import theme
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.continuous.lander import BURN, CEILING, Lander

# In pixels.
GROUND_DEPTH = 16
CRAFT_HEIGHT = 30
HALF_PAD = 34

LABELLED_ALTITUDES = 5, 10


class LanderScene(WorldScene):
    """Shows the craft at its altitude. Its speed is red while a touchdown would be a crash."""

    subject = "The lander"
    tallest = 3.0
    stretch = 26

    def paint(self, painter: QPainter, world: ContinuousWorld) -> None:
        lander = Lander.require(world)
        altitude, velocity = self.state
        middle = self.width() / 2
        self.draw_ground(painter, self._y_of(0), theme.DESK)
        self._draw_ruler(painter)
        for side in -1, 1:
            draw_flag(painter, QPointF(middle + side * HALF_PAD, self._y_of(0)))
        if self.terminal_state:
            is_crash = lander.has_crashed(self.terminal_state)
            self.write_outcome(painter, "Crashed" if is_crash else "Landed", is_crash)

        has_crashed = lander.has_crashed(self.state)
        painter.translate(middle, self._y_of(altitude))
        painter.setFont(theme.text_font(TICK_FONT_SIZE))
        painter.setPen(theme.ALARM if -velocity > lander.safe_speed else theme.MUTED)
        speed = format_number(abs(velocity), ".1f")
        arrow = "↑" if velocity > 0 else "↓"
        write_at(painter, 0, -CRAFT_HEIGHT - line_height() / 2, f"{arrow} {speed}")
        if has_crashed:
            painter.rotate(20)
        elif self.action == lander.action_names[BURN]:
            _draw_flame(painter)
        _draw_craft(painter, theme.ALARM if has_crashed else theme.INK)

    def _y_of(self, altitude: float) -> float:
        ground = self.height() - GROUND_DEPTH
        return ground - altitude / CEILING * (ground - CRAFT_HEIGHT - line_height())

    def _draw_ruler(self, painter: QPainter) -> None:
        painter.setFont(theme.text_font(TICK_FONT_SIZE))
        painter.setPen(theme.pen(theme.MUTED))
        for altitude in range(int(CEILING) + 1):
            y = self._y_of(altitude)
            painter.drawLine(QPointF(0, y), QPointF(5, y))
            if altitude in LABELLED_ALTITUDES:
                write_at(painter, 8, y, str(altitude), anchor=0)


def _draw_flame(painter: QPainter) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours_for(2, LINE_COLOURS)[BURN]))
    painter.drawPolygon(QPolygonF([QPointF(-6, -9), QPointF(6, -9), QPointF(0, 15)]))


def _draw_craft(painter: QPainter, colour: str) -> None:
    """Draw the craft with its feet on either side of the origin."""
    for side in -1, 1:
        draw_rod(painter, QPointF(side * 9, -12), QPointF(side * 16, -1), colour, 2)
        draw_rod(painter, QPointF(side * 13, -1), QPointF(side * 19, -1), colour, 2)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.brush(colour))
    painter.drawRoundedRect(QRectF(-12, -17, 24, 8), 2, 2)  # descent stage
    painter.drawRoundedRect(QRectF(-8, -CRAFT_HEIGHT, 16, 16), 6, 6)  # cabin
    painter.setBrush(theme.brush(theme.PAPER))
    painter.drawEllipse(QPointF(0, -23), 2.8, 2.8)

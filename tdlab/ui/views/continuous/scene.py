"""The base class of the small drawings that show a particular continuous world as it looks."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QWidget

from tdlab.tape.record import State
from tdlab.ui.views.charts.action_colours import LINE_COLOURS, colours_for
from tdlab.ui.views.charts.text import TITLE_FONT_SIZE, line_height, write_at
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.continuous.continuous_world import ContinuousWorld

FLAG_COLOUR = "#f5c443"


class WorldScene(QWidget):
    """Draws the agent in a world that names this scene in `World.picture`."""

    subject = ""  # its name for screen readers
    shows_cost = False  # whether this world's state values are customarily plotted negated
    tallest = 0.6  # its height, relative to its width
    stretch = 18  # its share of the height, where the map below it has 30
    min_height_with_map = 360  # pixels; in a lower view, the scene takes the map's room

    def __init__(self) -> None:
        super().__init__()
        self.state: State = ()
        self.action = ""  # the name of the one that led to the state, if any
        # Where the step on screen ended its episode. A driver's `state` is then the next start.
        self.terminal_state: State | None = None
        self._world: ContinuousWorld | None = None
        self.setMinimumSize(160, 70)
        self.setAccessibleName(self.subject)

    def draw(self, frame: Frame, world: ContinuousWorld) -> None:
        """Show the agent as it is in a frame."""
        self._world = world
        self.state = frame.agent or world.usual_start
        step = None if frame.standing_state else frame.moved
        self.action = world.action_names[step.record.action] if step else ""
        reached = frame.moved.record.next_state if frame.moved else None
        self.terminal_state = reached if reached and not world.can_act_in(reached) else None
        self.update()

    def paint(self, painter: QPainter, world: ContinuousWorld) -> None:
        """Draw the world, with the agent at `state`."""
        raise NotImplementedError

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMaximumHeight(max(self.minimumHeight(), round(self.tallest * self.width())))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._world is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.paint(painter, self._world)

    def draw_push(self, painter: QPainter, world: ContinuousWorld, start: QPointF) -> None:
        """Draw an arrowhead for the action left or right, at `start` or at its mirror image."""
        if self.action not in ("left", "right"):
            return
        side = 1 if self.action == "right" else -1
        colours = colours_for(len(world.action_names), LINE_COLOURS)
        corners = (start + QPointF(x, y) for x, y in ((0, -7), (10, 0), (0, 7)))
        painter.setPen(theme.pen(theme.PAPER, 1.2))
        painter.setBrush(QColor(colours[world.action_names.index(self.action)]))
        painter.drawPolygon(QPolygonF([QPointF(side * each.x(), each.y()) for each in corners]))

    def draw_ground(self, painter: QPainter, y: float, colour: str) -> None:
        """Draw level ground from this height down."""
        painter.fillRect(QRectF(0, y, self.width(), self.height() - y), QColor(colour))
        painter.setPen(theme.pen(theme.MUTED, 1.6))
        painter.drawLine(QPointF(0, y), QPointF(self.width(), y))

    def write_outcome(self, painter: QPainter, text: str, is_failure: bool) -> None:
        """Write how the episode has ended, in the middle of the top line."""
        painter.setFont(theme.text_font(TITLE_FONT_SIZE, True))
        painter.setPen(theme.ALARM if is_failure else theme.INK)
        write_at(painter, self.width() / 2, line_height() / 2, text)


def draw_flag(painter: QPainter, foot: QPointF) -> None:
    """Draw the flag that marks a goal."""
    top = foot - QPointF(0, 26)
    painter.setPen(theme.pen(theme.MUTED, 1.6))
    painter.drawLine(foot, top)
    painter.setBrush(QColor(FLAG_COLOUR))
    painter.setPen(theme.pen(theme.MUTED, 1))
    painter.drawPolygon(QPolygonF([top, top + QPointF(14, 5), top + QPointF(0, 10)]))


def draw_rod(painter: QPainter, start: QPointF, end: QPointF, colour: str, width: float) -> None:
    """Draw a thick line with round ends."""
    pen = painter.pen()
    pen.setStyle(Qt.PenStyle.SolidLine)
    pen.setColor(colour)
    pen.setWidthF(width)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(pen)
    painter.drawLine(start, end)

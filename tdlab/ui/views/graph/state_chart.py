"""The base class of the painted charts in which every state has a place that can be clicked."""

from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from tdlab.ui.views.graph.picture import GraphPicture
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.views.step_animation import StepAnimation
from tdlab.ui.widgets.colours import Scale, scale_between
from tdlab.ui.widgets.key_cursor import KeyCursor, jump_to_nearest


class StateChart(GraphPicture):
    """Keeps the values on show, and reports the state under the mouse or the key cursor."""

    reports_hover = True

    def __init__(self, accessible_name: str) -> None:
        super().__init__(mouseTracking=True)
        self.shown: StateValues | None = None
        self.scale = scale_between(-1, 1)
        self.animation = StepAnimation(self)
        self.setMinimumSize(160, 110)
        self.setAccessibleName(accessible_name)
        KeyCursor(self, jump_to_nearest(self.key_cursor_stops))

    def draw(self, shown: StateValues, scale: Scale) -> None:
        if self.shown is None or shown.world is not self.shown.world:
            self.hovered_state = None
        self.shown = shown
        self.scale = scale
        self.animation.follow(shown.frame.shown, shown.animation_seconds)
        self.update()

    def paint(self, painter: QPainter, shown: StateValues) -> None:
        """Paint the whole chart."""
        raise NotImplementedError

    def state_at(self, position: QPointF) -> int | None:
        """Return the state whose place is at a pixel, if any."""
        raise NotImplementedError

    def action_at(self, position: QPointF, state: int) -> int | None:
        """Return the action of that state which is drawn at a pixel, if any."""
        return None

    def key_cursor_stops(self) -> list[QPointF]:
        """Return a pixel in the place of each state."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.shown is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setRenderHint(
                    QPainter.RenderHint.SmoothPixmapTransform, False
                )  # sharp cells
                self.paint(painter, self.shown)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self.state_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if (state := self.hovered_state) is not None:
            self.clicked.emit(state, self.action_at(event.position(), state))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _hover(self, state: int | None) -> None:
        if state != self.hovered_state:
            self.hovered_state = state
            self.update()
            self.pointer_moved.emit()

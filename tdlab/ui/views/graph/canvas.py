"""The widget that draws one learner's graph, and turns mouse and key events into edits."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.ui.views.graph.agent import draw_agent, draw_travel
from tdlab.ui.views.graph.annotations import Annotations, annotate
from tdlab.ui.views.graph.drawing import draw_graph
from tdlab.ui.views.graph.geometry import (
    MARGIN_X,
    MARGIN_Y,
    Element,
    GraphGeometry,
    GraphViewport,
    bounds_of,
    state_of,
)
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.views.step_animation import StepAnimation
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale
from tdlab.ui.widgets.key_cursor import ERASING, KeyCursor, jump_to_nearest
from tdlab.worlds.finite import graph_editing as edits
from tdlab.worlds.finite.graph import Graph

INSPECT = "Inspect"
STATES = "States"
ARROWS = "Arrows"
TOOL_TIPS = {
    INSPECT: "Point for values, and click to ask why.",
    STATES: "Click to add a state, or drag one. Delete removes the one that is picked.",
    ARROWS: "Drag from a state to add an action, or from an action's dot to add a branch.",
}
LONGEST_CLICK = 6  # pixels; if the mouse moves further after a press, that is a drag


class GraphCanvas(QWidget):
    """Draws the graph that `editable_world` returns, with a frame's annotations on it."""

    selection_changed = Signal()
    pointer_moved = Signal()
    clicked = Signal(object)  # an Element, with the Inspect tool
    edited = Signal(str, object)  # the edit's name for Undo, and a function from graph to graph

    def __init__(self, editable_world: Callable[[], Graph | None]) -> None:
        super().__init__(mouseTracking=True)
        self._editable_world = editable_world
        self.tool = INSPECT
        self.annotations = Annotations()
        self.animation = StepAnimation(self)
        self.side_margins: tuple[float, float] = MARGIN_X, MARGIN_X  # to the outermost centres
        self._shown: StateValues | None = None
        self.selected: str | None = None  # the state that is being edited
        self.hovered: Element | None = None
        self._geometry: GraphGeometry | None = None
        self._bounds: QRectF | None = None  # of the latest layout, in the graph's coordinates
        self._pressed: Element | None = None  # while the mouse button is down
        self._press_position = QPointF()
        self._drag_position: QPointF | None = None  # once the press has become a drag
        self.setMinimumSize(160, 104)
        KeyCursor(self, jump_to_nearest(self._key_cursor_stops))
        self.setAccessibleName("The graph")

    def draw(self, shown: StateValues, graph: Graph, scale: Scale) -> None:
        """Show a frame's values and its update."""
        self._shown = shown
        self.annotations = annotate(shown, graph, scale)
        self.animation.follow(shown.frame.shown, shown.animation_seconds)
        self.update()

    def set_tool(self, tool: str) -> None:
        """Switch to one of the tools. Only the two editing tools share bounds and a selection."""
        if INSPECT in (tool, self.tool):
            self._bounds = None
        self.tool = tool
        self.select(None if tool == INSPECT else self.selected)

    def select(self, name: str | None) -> None:
        """Make a state the one that is being edited."""
        self.selected = name
        self.selection_changed.emit()
        self.update()

    @property
    def graph_geometry(self) -> GraphGeometry | None:
        """The positions of the latest graph's parts, with a dragged state under the mouse."""
        graph = self._editable_world()
        if graph is None:
            return None
        editing = self.tool != INSPECT
        whole = QRectF(self.rect())
        left, right = self.side_margins
        area = whole.adjusted(left, MARGIN_Y, -right, -MARGIN_Y)
        self._bounds = self._bounds_for(graph, editing)
        viewport = GraphViewport(self._bounds, area, whole)
        dragged = self._pressed if self.tool != ARROWS else None
        if isinstance(dragged, str) and self._drag_position is not None:
            x, y = viewport.from_screen(self._drag_position)
            graph = edits.with_node(graph, dragged, x=x, y=y)
        if self._geometry is None or not self._geometry.is_valid_for(graph, viewport, editing):
            self._geometry = GraphGeometry(graph, viewport, editing)
        return self._geometry

    def paintEvent(self, event: QPaintEvent) -> None:
        geometry = self.graph_geometry
        if geometry is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_graph(painter, geometry, self.annotations, self.selected, self.hovered)
            if self._shown is not None:
                self._draw_step(painter, geometry, self._shown)
            if self.tool == ARROWS and self._pressed and self._drag_position is not None:
                start = geometry.position_of(self._pressed)
                if start is not None:
                    painter.setPen(theme.pen(theme.ACCENT, 2, dashed=True))
                    painter.drawLine(start, self._drag_position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        geometry = self.graph_geometry
        if geometry is None:
            return
        element = geometry.element_at(event.position())
        if self.tool == INSPECT:
            if element is not None:
                self.clicked.emit(element)
            return
        self._pressed = element
        self._press_position = event.position()
        if element is not None:
            self.select(state_of(element))
        elif self.tool == STATES and not geometry.graph.recorded_episodes:
            self._add_state(*geometry.viewport.from_screen(event.position()))
        else:
            self.select(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        has_moved = (position - self._press_position).manhattanLength() > LONGEST_CLICK
        if self._pressed is not None and (self._drag_position is not None or has_moved):
            self._drag_position = position
            self.update()
        elif geometry := self.graph_geometry:
            self._hover(geometry.element_at(position))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged = self._pressed
        position = self._drag_position
        self._pressed = None
        self._drag_position = None
        geometry = self.graph_geometry
        if dragged is None or position is None or geometry is None:
            return
        if self.tool == STATES and isinstance(dragged, str):
            x, y = geometry.viewport.from_screen(position)
            self.edited.emit(
                "move of a state", lambda graph: edits.with_node(graph, dragged, x=x, y=y)
            )
        elif self.tool == ARROWS and (target := geometry.state_at(position)):
            self._add_arrow(dragged, target)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = self.selected
        graph = self._editable_world()
        if event.key() in ERASING and name and graph and not graph.recorded_episodes:
            self.edited.emit("removal of a state", lambda graph: edits.without_state(graph, name))
        else:
            super().keyPressEvent(event)

    def _hover(self, element: Element | None) -> None:
        if element != self.hovered:
            self.hovered = element
            self.update()
        self.pointer_moved.emit()

    def _draw_step(self, painter: QPainter, geometry: GraphGeometry, shown: StateValues) -> None:
        """Draw the agent, and any value that is on its way to the one that is updated."""

        def place_of(state: int, action: int | None) -> QPointF | None:
            name = str(shown.world.location_of_number(state))
            if name not in geometry.centres:  # an edit has removed it since the frame
                return None
            pair = None if action is None else (name, shown.world.action_names[action])
            return geometry.dots[pair] if pair in geometry.dots else geometry.agent_place(name)

        glide, travel = self.animation.progress
        draw_agent(painter, shown, place_of, glide, geometry.agent_radius)
        draw_travel(painter, shown, place_of, travel)

    def _bounds_for(self, graph: Graph, editing: bool) -> QRectF:
        """Return the bounds to show. While editing they stay still, unless a state lies outside."""
        if editing and self._bounds is not None:
            with_slack = self._bounds.adjusted(-0.01, -0.01, 0.01, 0.01)
            if all(with_slack.contains(node.x, node.y) for node in graph.nodes):
                return self._bounds
        return bounds_of(graph, with_room_to_edit=editing)

    def _key_cursor_stops(self) -> list[QPointF]:
        geometry = self.graph_geometry
        return [*geometry.centres.values(), *geometry.dots.values()] if geometry else []

    def _add_state(self, x: float, y: float) -> None:
        self.edited.emit("new state", lambda graph: edits.with_state(graph, x, y))
        edited = self._editable_world()
        self.select(edited.nodes[-1].name if edited else None)

    def _add_arrow(self, source: Element, target: str) -> None:
        """Add an action to a state, or an outcome to an action."""
        if isinstance(source, str):
            self.edited.emit("new action", lambda graph: edits.with_action(graph, source, target))
        else:
            self.edited.emit("new branch", lambda graph: edits.with_branch(graph, *source, target))

"""One learner's part of the graph view: the drawn graph, and the world's own picture below it."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from tdlab.ui.session.interaction import DRIVE
from tdlab.ui.session.session import Session
from tdlab.ui.views.charts.line_plot import LEFT_MARGIN, RIGHT_MARGIN
from tdlab.ui.views.components import clicked_column
from tdlab.ui.views.graph.arrangement import arrangement_for
from tdlab.ui.views.graph.canvas import GraphCanvas
from tdlab.ui.views.graph.feature_graph import FeatureGraph
from tdlab.ui.views.graph.geometry import MARGIN_X, Element, action_of, state_of
from tdlab.ui.views.graph.journey_chart import JourneyChart
from tdlab.ui.views.graph.picture import GraphPicture
from tdlab.ui.views.graph.row_chart import RowChart
from tdlab.ui.views.graph.state_maps import StateMaps
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.views.graph.tic_tac_toe import TicTacToeBoards
from tdlab.ui.widgets.colours import Scale
from tdlab.ui.widgets.layouts import column, fill
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.graph import Graph

# By the name that a world gives in `World.picture`. Other worlds are charted over their axes.
PICTURES: dict[str, type[GraphPicture]] = {
    "journey": JourneyChart,
    "tic-tac-toe": TicTacToeBoards,
    "features": FeatureGraph,
}
ANY_HEIGHT = 16_777_215  # Qt's QWIDGETSIZE_MAX


def picture_class_for(world: FiniteWorld) -> type[GraphPicture]:
    """Return the kind of picture that suits a world."""
    if world.picture in PICTURES:
        return PICTURES[world.picture]
    return RowChart if len(world.chart_layout.axes) == 1 else StateMaps


class GraphLearnerView(QWidget):
    """Shows a learner on a canvas, in a picture or both, and acts on clicks in either."""

    pointer_moved = Signal()

    def __init__(
        self, session: Session, editable_world: Callable[[], Graph | None], learner_index: int
    ) -> None:
        super().__init__()
        self._session = session
        self._editable_world = editable_world
        self._learner_index = learner_index
        self.canvas = GraphCanvas(editable_world)
        self.picture: GraphPicture | None = None  # the one on show
        self._pictures: dict[type[GraphPicture], GraphPicture] = {}  # all that have been shown
        self._picture_stack = QStackedWidget()
        self._latest: tuple[StateValues, Scale, bool] | None = None  # the arguments of `draw`
        fill(self, column((self.canvas, 20), (self._picture_stack, 1), spacing=0))
        self.canvas.pointer_moved.connect(self.pointer_moved)
        self.canvas.clicked.connect(self._on_element_clicked)

    def draw(self, shown: StateValues, scale: Scale, as_charts: bool) -> None:
        """Show the learner's values on the drawn graph, or in the picture that suits the world."""
        self._latest = shown, scale, as_charts
        world = shown.world
        has_canvas, has_picture, canvas_height = arrangement_for(world, as_charts, self.size())
        self.canvas.setVisible(has_canvas)
        self.canvas.setMaximumHeight(canvas_height or ANY_HEIGHT)
        self._picture_stack.setVisible(has_picture)
        self.picture = picture = self._switch_to(picture_class_for(world)) if has_picture else None
        if isinstance(picture, RowChart):
            picture.has_strip = not has_canvas
        if picture is not None:
            picture.draw(shown, scale)
        if has_canvas:
            self.canvas.side_margins = self._canvas_margins(Graph.require(world))
            self.canvas.draw(shown, Graph.require(world), scale)

    @property
    def shows_colours(self) -> bool:
        """Whether any value is drawn as a colour. A short row chart has only lines."""
        chart = self.picture
        if not isinstance(chart, RowChart) or chart.shown is None or not self.canvas.isHidden():
            return True
        return chart.areas(chart.shown).strip.height() > 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._latest is not None:
            self.draw(*self._latest)

    def _canvas_margins(self, graph: Graph) -> tuple[float, float]:
        """Return the margins that put each state of a row straight above its place in the chart."""
        if self.picture is None or not graph.is_row:
            return MARGIN_X, MARGIN_X
        half_pitch = (self.width() - LEFT_MARGIN - RIGHT_MARGIN) / len(graph.nodes) / 2
        return LEFT_MARGIN + half_pitch, RIGHT_MARGIN + half_pitch

    def _switch_to(self, picture_class: type[GraphPicture]) -> GraphPicture:
        if picture_class not in self._pictures:
            picture = self._pictures[picture_class] = picture_class()
            picture.clicked.connect(self._on_value_clicked)
            picture.pointer_moved.connect(self.pointer_moved)
            self._picture_stack.addWidget(picture)
        self._picture_stack.setCurrentWidget(self._pictures[picture_class])
        return self._pictures[picture_class]

    def _on_element_clicked(self, element: Element) -> None:
        graph = self._editable_world()
        if graph is None:
            return
        state = graph.number_of(state_of(element))
        action = action_of(element)
        if state is not None:
            self._on_value_clicked(state, graph.action_names.index(action) if action else None)

    def _on_value_clicked(self, state: int, action: int | None) -> None:
        """Take the action if the user is driving and the agent is there, or else pick the value."""
        session = self._session
        if self._learner_index >= len(session.frames):
            return
        frame = session.frames[self._learner_index]
        if frame.config.world is not session.config.world:
            return  # an edit may have renumbered the states
        session.learners.focus(self._learner_index)
        if DRIVE in session.interaction.modes and action is not None and frame.agent == (state,):
            session.interaction.drive(action)
        else:
            session.interaction.click((state,), clicked_column(frame.config, action))

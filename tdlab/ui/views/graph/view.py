"""The view of a finite world that is no grid: its graph or charts, the tabs, and the editor."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QToolButton

from tdlab.core.errors import InputError
from tdlab.explain.components import learns_values
from tdlab.io.text.tokens import checked_name
from tdlab.ui.session.session import Session
from tdlab.ui.views.graph.arrangement import can_be_drawn, prefers_charts
from tdlab.ui.views.graph.canvas import ARROWS, INSPECT, STATES, TOOL_TIPS, GraphCanvas
from tdlab.ui.views.graph.geometry import action_of, state_of
from tdlab.ui.views.graph.inspector import Inspector
from tdlab.ui.views.graph.learner_view import GraphLearnerView, picture_class_for
from tdlab.ui.views.graph.readout import describe_state
from tdlab.ui.views.graph.state_values import StateValues, best_of
from tdlab.ui.views.layer_tabs import EXACT, EXACT_TIP, LEARNED, LEARNED_TIP
from tdlab.ui.views.learner_grid import LearnerGrid
from tdlab.ui.views.world_view import ReferencePicker, WorldView
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import SegmentedControl, button, toggle
from tdlab.ui.widgets.colour_bar import ColourBar
from tdlab.ui.widgets.colours import Scale, SteadyScale, value_scale
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, hidden_when_presenting, row, shrinkable
from tdlab.ui.worker.frame import TRACES, Frame
from tdlab.worlds.finite import graph_editing as edits
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.graph import Graph
from tdlab.worlds.world import World

MIN_WIDTH = 290  # pixels, for one learner's drawn graph in a presentation
FEWEST_STATES_TO_CHART = 7  # A smaller graph is not offered charts in place of its drawing.
AS_CHARTS = "Charts"
AS_GRAPH = "Graph"


class GraphView(WorldView[FiniteWorld]):
    """Shows a graph with its values, and lets the user edit its states and transitions."""

    world_types = (FiniteWorld,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.marks_step = True  # A lesson's page may ask for the values alone.
        self._edit_error = ""  # why the latest edit was refused
        self.layers = SegmentedControl({LEARNED: LEARNED_TIP, EXACT: EXACT_TIP}, "tab", spacing=0)
        self.tools = SegmentedControl(TOOL_TIPS)
        self.tools.hide_first()  # The panel's Done button selects it.
        self.inspector = Inspector()
        self.learner_grid = LearnerGrid(session, self._new_learner_view)
        self.episodes = self._command_button("Episodes…", "Change the episodes", "edit episodes")
        new_graph = self._command_button("New…", "Start a new graph", "graph")
        self.reference_picker = ReferencePicker(session)
        self.readout = label()
        self.colour_bar = ColourBar(upright=True)
        # It is named for whichever of the drawing and the charts the world does not open with.
        self.other_form = toggle(AS_CHARTS, "Show the drawn graph, or charts", self.redraw)
        self._steady_scale = SteadyScale()
        self._shown: list[StateValues] = []  # by learner

        switches = row(self.reference_picker, self.other_form)
        self.header = row(self.layers, None, hidden_when_presenting(switches))
        self.figure = row((self.learner_grid, 1), self.colour_bar, spacing=2)
        self._toolbar = hidden_when_presenting(row(self.tools, None, new_graph))
        middle = row((self.figure, 1), hidden_when_presenting(row(self.inspector)), spacing=0)
        footer = row((shrinkable(self.readout), 1), self.episodes)
        footer.setFixedHeight(24)
        parts = (
            hidden_when_presenting(row(self._toolbar)),
            (middle, 1),
            hidden_when_presenting(footer),
        )
        fill(self, column(*parts, margins=(8, 5, 4, 0), spacing=2))

        self.layers.picked.connect(self.redraw)
        self.tools.picked.connect(self._on_tool_changed)
        self.inspector.edited.connect(self._apply_edit)
        self.inspector.renamed.connect(self._on_renamed)

    @property
    def canvas(self) -> GraphCanvas:
        """The canvas of the learner in focus."""
        return self.learner_grid.in_focus.canvas

    @property
    def wanted_extras(self) -> list[str]:
        picture = self.learner_grid.in_focus.picture
        wanted = list(picture.wanted_extras) if picture else []
        if self.canvas.isVisible():
            wanted.append(TRACES)
        return wanted

    @property
    def can_edit(self) -> bool:
        world = self.latest_world()
        return world is not None and can_be_drawn(world) and not world.program

    @property
    def is_editing(self) -> bool:
        return self.tools.value != INSPECT

    def narrow(self, world: World) -> FiniteWorld | None:
        return super().narrow(world) if world.view_kind == "graph" else None

    def start_editing(self) -> None:
        self.tools.offer(STATES, self.can_edit)  # no frame of this graph may have been drawn yet
        if self.can_edit:
            self.tools.buttons[STATES].click()

    def toggle_editing(self) -> None:
        if self.is_editing:
            self.tools.buttons[INSPECT].click()
        else:
            self.start_editing()

    def draw_world(self, frame: Frame, world: FiniteWorld) -> None:
        self._update_controls(frame, world)
        as_charts = prefers_charts(world) != self.other_form.isChecked() and not self.is_editing
        learners = self.learner_grid.arrange(aspect=1.5, min_width=0 if as_charts else MIN_WIDTH)
        self._shown = [self._state_values(learner_frame, world) for _, learner_frame in learners]
        scale = (as_charts and picture_class_for(world).fixed_scale) or self._shared_scale(world)
        for (view, _), shown in zip(learners, self._shown, strict=True):
            view.draw(shown, scale, as_charts)
        self.colour_bar.show_scale(scale, "Q" if self._shown[0].by_action else "V")
        has_values = learns_values(frame.config) or self.layers.value == EXACT
        has_colours = has_values and any(view.shows_colours for view, _ in learners)
        self.colour_bar.setVisible(has_colours and not self.is_editing)
        latest = self._editable_world()
        if self.is_editing and latest is not None:
            self.inspector.show_state(latest, self.canvas.selected)
        self._show_readout()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self.redraw()  # The colour bar comes and goes with a row chart's strip of colours.

    def _update_controls(self, frame: Frame, world: FiniteWorld) -> None:
        """Offer the tools and switches that apply to a world."""
        drawable = can_be_drawn(world)
        has_episodes = bool(world.recorded_episodes)  # then they, and not edits, give the edges
        self.tools.offer(ARROWS, drawable and not world.is_scripted)
        self.tools.offer(STATES, drawable and not world.program)
        editing = self.is_editing
        has_both_forms = drawable and not world.picture
        has_both_forms &= prefers_charts(world) or world.state_count >= FEWEST_STATES_TO_CHART
        other_form = AS_GRAPH if prefers_charts(world) else AS_CHARTS
        if not has_both_forms or other_form != self.other_form.text():
            self.other_form.setChecked(False)
            self.other_form.setText(other_form)
        self.other_form.setVisible(has_both_forms and not editing)
        self._toolbar.setVisible(editing)
        self.inspector.setVisible(editing and not has_episodes)
        self.episodes.setVisible(has_episodes and not world.program)
        self.reference_picker.setVisible(self.layers.value == EXACT)
        self.reference_picker.show_choices(frame)

    def _state_values(self, frame: Frame, world: FiniteWorld) -> StateValues:
        session = self._session
        is_in_focus = frame is session.frame  # The solver knows only that learner's features.
        return StateValues(
            frame,
            world,
            session.solver.solution,
            show_exact=self.layers.value == EXACT,
            highlights=session.interaction.highlights(frame),
            animation_seconds=session.playback.animation_seconds,
            marks_step=self.marks_step,
            linear_solutions=session.solver.linear_solutions if is_in_focus else {},
            state_distribution=session.solver.state_distribution if is_in_focus else None,
        )

    def _shared_scale(self, world: FiniteWorld) -> Scale:
        """Return one scale for all the learners, so that their colours compare."""
        # The exact values say what range the learned ones will come to fill.
        tables = [shown.table for shown in self._shown]
        if (exact := self._shown[0].exact) is not None:
            tables.append(exact)
        is_drawn = can_be_drawn(world)  # Then each action's dot has a colour too.
        values = [table.ravel() if is_drawn else best_of(table) for table in tables]
        wanted = value_scale(np.concatenate(values), clip=is_drawn)
        return self._steady_scale.follow(wanted, subject=(self.layers.value, world, exact is None))

    def _command_button(self, text: str, tip: str, command: str) -> QToolButton:
        return button(text, tip, lambda: self.commanded.emit(command), "toggle")

    def _new_learner_view(self, learner_index: int) -> GraphLearnerView:
        view = GraphLearnerView(self._session, self._editable_world, learner_index)
        canvas = view.canvas
        canvas.tool = self.tools.value
        canvas.selection_changed.connect(lambda: self._on_selection_changed(canvas.selected))
        canvas.edited.connect(self._apply_edit)
        view.pointer_moved.connect(self._show_readout)
        return view

    def _editable_world(self) -> Graph | None:
        world = self.latest_world()
        graph = Graph.or_none(world) if world else None
        return graph if graph is not None and graph.editable else None

    def _on_selection_changed(self, name: str | None) -> None:
        for view in self.learner_grid.learner_views:
            view.canvas.selected = name
        self.redraw()

    def _on_tool_changed(self) -> None:
        for view in self.learner_grid.learner_views:
            view.canvas.set_tool(self.tools.value)

    def _apply_edit(self, undo_text: str, change: Callable[[Graph], Graph]) -> None:
        """Edit the graph. If the edit is refused, say why and put the form back as it was."""
        self._edit_error = ""
        graph = self._editable_world()
        if graph is None:
            return
        try:
            graph = change(graph)
            self._session.editor.edit(undo_text, graph)
        except InputError as error:
            self._edit_error = str(error)
        self.inspector.show_state(graph, self.canvas.selected, force=True)
        self._show_readout()

    def _on_renamed(self, typed: str) -> None:
        def change(graph: Graph) -> Graph:
            name = checked_name(typed)
            renamed = edits.renamed(graph, self.canvas.selected or "", name)
            self.canvas.selected = name
            return renamed

        self._apply_edit("new name", change)

    def _show_readout(self) -> None:
        """Show why an edit was refused, or else the values under the pointer, or else a hint."""
        view, frame = self.learner_grid.under_mouse()
        if frame is None or frame.learner_index >= len(self._shown):
            return
        shown = self._shown[frame.learner_index]
        state = view.picture.hovered_state if view.picture else None
        action = None
        if view.canvas.isVisible() and view.canvas.hovered is not None:
            state = shown.world.number_of(state_of(view.canvas.hovered))
            action = action_of(view.canvas.hovered)

        if self._edit_error:
            text = self._edit_error
        elif state is not None and shown.world.can_act_in((state,)):
            text = describe_state(shown, state, action)
        elif view.canvas.isVisible() or (view.picture and view.picture.reports_hover):
            text = TOOL_TIPS[self.tools.value]
        else:
            text = ""
        self.readout.setText(text)
        style_sheet = f"color: {theme.ALARM}" if self._edit_error else ""
        if self.readout.styleSheet() != style_sheet:  # setting one is slow, even if it is the same
            self.readout.setStyleSheet(style_sheet)
        self.readout.setEnabled(state is not None or bool(self._edit_error))

"""The view of a gridworld: a canvas for each learner, the layers' tabs, a legend and the editor."""

from functools import partial

from PySide6.QtCore import Qt

from tdlab.ui.session.session import Session
from tdlab.ui.views import overlays
from tdlab.ui.views.grid import layers, model_layers, readout
from tdlab.ui.views.grid.canvas import GridCanvas
from tdlab.ui.views.grid.cell_geometry import WHOLE_CELL, CellGeometry
from tdlab.ui.views.grid.decorations import DECORATIONS
from tdlab.ui.views.grid.palette import INSPECT, PaletteBar
from tdlab.ui.views.grid.placement import smallest_cell_with_numbers
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.grid.stage_picker import StagePicker
from tdlab.ui.views.layer_tabs import ERROR, EXACT, LEARNED, LEARNED_TIP
from tdlab.ui.views.learner_grid import LearnerGrid
from tdlab.ui.views.variable_segments import VariableSegments
from tdlab.ui.views.world_view import ReferencePicker, WorldView
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker, SegmentedControl, toggle
from tdlab.ui.widgets.colour_bar import ColourBar
from tdlab.ui.widgets.colours import SteadyScale
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, hidden_when_presenting, row, shrinkable
from tdlab.ui.worker import frame as extras
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.strokes import BRUSH
from tdlab.worlds.finite.tiles import Tile

SMALLEST_DIVIDED_CELL = 9  # pixels; a smaller cell shows one value
MOST_CELLS_WITH_NUMBERS = 25  # unless the user decides
CHANGE_SPANS = {extras.STEP_CHANGES: "in this step", extras.EPISODE_CHANGES: "in this episode"}
VALUE_KINDS = {"Q": "A value for each action", "V": "One value a cell"}


class GridView(WorldView[Grid]):
    """Shows a grid coloured by the selected layer, and lets the user paint on it."""

    world_types = (Grid,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.layers = VariableSegments({LEARNED: LEARNED_TIP}, "tab")
        self.stage_picker = StagePicker(session)
        self.palette_bar = PaletteBar(self.stage_picker)
        self.learner_grid = LearnerGrid(session, self._new_canvas)
        self.overlay = overlays.OverlayPicker()
        self.colour_bar = ColourBar(upright=True)
        self._steady_scale = SteadyScale()
        self.readout = label()
        self.reference_picker = ReferencePicker(session)
        self.change_span = Picker("Changes", CHANGE_SPANS)
        self.change_span.setObjectName("small")
        self.value_kind = SegmentedControl(VALUE_KINDS, "toggle", 0)
        self.numbers = toggle("Numbers", "Write the values in the cells", self._on_numbers_clicked)
        self._has_chosen_numbers = False  # Until then, they are on in a grid of few cells.
        self.arrows = toggle("Arrows", "Point at the greedy actions", self.redraw, True)
        self.trail = toggle("Trail", "The agent's latest moves", self.redraw, True)

        switches = row(self.value_kind, self.numbers, spacing=2)
        self.header = row(self.layers, None, hidden_when_presenting(switches))
        self.figure = row((self.learner_grid, 1), self.colour_bar, spacing=0)
        pickers = self.reference_picker, self.change_span, self.overlay
        footer = row(
            (shrinkable(self.readout), 1), *pickers, self.arrows, self.trail, margins=(8, 0, 0, 0)
        )
        footer.setFixedHeight(22)
        parts = (
            hidden_when_presenting(self.palette_bar),
            (self.figure, 1),
            hidden_when_presenting(footer),
        )
        fill(self, column(*parts, margins=(4, 0, 4, 0), spacing=0))
        self.palette_bar.setContentsMargins(6, 4, 2, 2)
        self.palette_bar.hide()

        for control in self.layers, self.change_span, self.overlay:
            control.picked.connect(self._on_layer_changed)
        self.stage_picker.changed.connect(self.redraw)
        self.value_kind.picked.connect(self.redraw)
        self.palette_bar.commanded.connect(self.commanded)
        self.palette_bar.paints.picked.connect(self.redraw)
        self.palette_bar.tools.picked.connect(self._on_tool_changed)

    @property
    def canvas(self) -> GridCanvas:
        """The canvas of the learner in focus."""
        return self.learner_grid.in_focus

    @property
    def wanted_extras(self) -> list[str]:
        extra_of_layer = {
            layers.TRACES: extras.TRACES,
            layers.VISITS: extras.VISITS,
            layers.CHANGES: self.change_span.value,
        }
        wanted = []
        if self.layers.value in extra_of_layer:
            wanted.append(extra_of_layer[self.layers.value])
        if self.overlay.is_on:
            wanted.append(extras.WEIGHTS)
        return wanted

    def latest_world(self) -> Grid | None:
        """Return, of a grid that changes, the stage that is on show."""
        world = super().latest_world()
        return world and world.after_step(self.stage_picker.step)

    def zoom(self, factor: float) -> None:
        self.canvas.zoom(factor)

    @property
    def can_edit(self) -> bool:
        return self._session.config.world.program is None

    @property
    def is_editing(self) -> bool:
        return self.palette_bar.is_painting

    def start_editing(self) -> None:
        self.palette_bar.tools.buttons[BRUSH].click()

    def toggle_editing(self) -> None:
        self.palette_bar.tools.buttons[INSPECT if self.palette_bar.is_painting else BRUSH].click()

    def offer_missing_tiles(self) -> None:
        world = self.latest_world()
        for tile in Tile.GOAL, Tile.START:
            if world is not None and not world.has(tile):
                self.start_editing()
                self.palette_bar.paints.buttons[tile.name.capitalize()].click()

    def draw_world(self, frame: Frame, world: Grid) -> None:
        self._update_controls(frame)
        rows, columns = world.shape
        if not self._has_chosen_numbers:
            self.numbers.setChecked(rows * columns <= MOST_CELLS_WITH_NUMBERS)
        learners = self.learner_grid.arrange(aspect=columns / rows)
        geometries = []
        own_layers = []
        for canvas, learner_frame in learners:
            canvas.lay_out(world.shape)
            geometries.append(self._geometry(canvas, learner_frame))
            own_layers.append(self._layer(learner_frame, world, geometries[-1]))
        subject = self.layers.value, geometries[0], id(world), frame.config.algorithm
        steady = partial(self._steady_scale.follow, subject=subject)
        shared_layers = layers.on_one_scale(own_layers, steady)
        for (canvas, learner_frame), geometry, layer in zip(
            learners, geometries, shared_layers, strict=True
        ):
            canvas.show_scene(self._scene(canvas, learner_frame, world, geometry, layer))
        in_focus = shared_layers[frame.learner_index]
        self.colour_bar.show_scale(in_focus.scale, in_focus.caption)
        self._show_readout()

    def _new_canvas(self, learner_index: int) -> GridCanvas:
        canvas = GridCanvas(self._session, self.latest_world, self.palette_bar, learner_index)
        # Queued, because drawing can itself resize a canvas.
        canvas.viewport_changed.connect(self.redraw, Qt.ConnectionType.QueuedConnection)
        canvas.pointer_moved.connect(self._show_readout)
        return canvas

    def _on_tool_changed(self) -> None:
        cursors = Qt.CursorShape
        painting = self.palette_bar.is_painting
        if not painting:
            self.stage_picker.follow_run()
        self.palette_bar.setVisible(painting and not theme.appearance.presenting)
        self.learner_grid.setCursor(cursors.CrossCursor if painting else cursors.ArrowCursor)
        self.editing_changed.emit()
        self.redraw()

    def _on_numbers_clicked(self) -> None:
        self._has_chosen_numbers = True
        self.redraw()

    def _on_layer_changed(self) -> None:
        self._session.worker.request_extras(self, *self.wanted_extras)
        self.redraw()

    def _update_controls(self, frame: Frame) -> None:
        """Show only the tabs and switches that apply to the run and to the selected layer."""
        self.layers.offer_only(layers.tabs_for(frame.config))
        if scheduled := super().latest_world():
            self.stage_picker.show_stages(scheduled)
        if self.is_editing and not self.can_edit:
            self.palette_bar.tools.buttons[INSPECT].click()
        layer_name = self.layers.value
        self.value_kind.setVisible(layers.has_action_values(layer_name, frame.config))
        self.arrows.setVisible(frame.action_scores is not None)
        self.change_span.setVisible(layer_name == layers.CHANGES)
        self.reference_picker.setVisible(layer_name in (EXACT, ERROR))
        self.reference_picker.show_choices(frame)
        self.overlay.offer_for(frame.config)

    def _geometry(self, canvas: GridCanvas, frame: Frame) -> CellGeometry:
        """Divide the cells by action, unless that would leave no room for colours or numbers."""
        divided = CellGeometry(frame.config.world.action_names)
        size = canvas.viewport.cell_size
        has_room = size >= SMALLEST_DIVIDED_CELL
        if self._shows_numbers(canvas):
            has_room = size >= smallest_cell_with_numbers(divided)
        return divided if has_room and self._wants_actions(frame) else WHOLE_CELL

    def _shows_numbers(self, canvas: GridCanvas) -> bool:
        has_room = canvas.viewport.cell_size >= smallest_cell_with_numbers(WHOLE_CELL)
        return self.numbers.isChecked() and has_room

    def _wants_actions(self, frame: Frame) -> bool:
        has_actions = layers.has_action_values(self.layers.value, frame.config)
        return has_actions and self.value_kind.value == "Q"

    def _layer(self, frame: Frame, world: Grid, geometry: CellGeometry) -> layers.Layer:
        solution = self._session.solver.solution
        return layers.build_layer(self.layers.value, frame, world, solution, bool(geometry.actions))

    def _scene(
        self,
        canvas: GridCanvas,
        frame: Frame,
        world: Grid,
        geometry: CellGeometry,
        layer: layers.Layer,
    ) -> GridScene:
        return GridScene(
            frame=frame,
            world=world,
            layer=layer,
            geometry=geometry,
            show_numbers=self._shows_numbers(canvas),
            show_arrows=self.arrows.isChecked(),
            show_trail=self.trail.isChecked(),
            show_fixed_policy=self.palette_bar.paints_arrows,
            highlights=self._session.interaction.highlights(frame),
            overlay=self.overlay.value,
            decorations=DECORATIONS,
        )

    def _show_readout(self) -> None:
        canvas = next(
            (each for each in self.learner_grid.learner_views if each.pointer), self.canvas
        )
        scene = canvas.scene
        if scene is None or not any(scene.frame is latest for latest in self._session.frames):
            return  # a stale scene may not match the solution
        if canvas.pointer is None:
            text = self._hint(scene)
        else:
            solution = self._session.solver.solution
            text = readout.describe(scene, self.layers.value, solution, canvas.pointer)
        self.readout.setText(text)
        self.readout.setEnabled(canvas.pointer is not None)

    def _hint(self, scene: GridScene) -> str:
        """Return the text to show while the pointer is not over the grid."""
        if overlay_legend := overlays.describe(self.overlay.value, scene.frame):
            return overlay_legend
        lacks_actions = self._wants_actions(scene.frame) and not scene.geometry.actions
        if self.numbers.isChecked() and (lacks_actions or not scene.show_numbers):
            return "Zoom in with the wheel to see every number."
        if scene.layer.never_ends is not None and scene.layer.never_ends.any():
            return "Hatched or grey: from here the episode never ends."
        if self.palette_bar.is_painting:
            return "Drag to paint; right-drag erases. Done puts the tools away."
        if len(scene.highlights.chain) > 1:
            return "The pink line shows where the selected value came from."
        if scene.frame.config.method.learns_model and scene.frame.step:
            return model_layers.HINTS.get(scene.layer.name, model_layers.PLANNING_HINT)
        if scene.frame.config.method.learns_from_minibatches and scene.frame.step:
            return "Solid arrow: the real move. Dashed: the minibatch."
        return "Point at a cell for its learned and exact values. Click to ask why."

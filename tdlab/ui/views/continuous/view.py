"""The view of a world with axes: its scene, a map of the greedy actions, and charts of values."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from tdlab.config import reference_values
from tdlab.ui.session.interaction import DRIVE
from tdlab.ui.session.session import Session
from tdlab.ui.views import overlays
from tdlab.ui.views.components import clicked_column
from tdlab.ui.views.continuous import quantities
from tdlab.ui.views.continuous.axes import PlanePoint, from_unit_square
from tdlab.ui.views.continuous.camera import Camera
from tdlab.ui.views.continuous.chart import ChartStyle
from tdlab.ui.views.continuous.controls import ActionChooser, AxesBar
from tdlab.ui.views.continuous.greedy_map import GreedyMap
from tdlab.ui.views.continuous.learner_view import ContinuousLearnerView
from tdlab.ui.views.continuous.plane import Plane, PlaneView
from tdlab.ui.views.continuous.readout import describe_point, hint_for
from tdlab.ui.views.continuous.scene import WorldScene
from tdlab.ui.views.continuous.scenes import SCENES
from tdlab.ui.views.continuous.section import Section, WorldWithAxes
from tdlab.ui.views.continuous.switching_curve import with_curves_in_key, with_switching_curves
from tdlab.ui.views.continuous.tracks import Tracks, tracks_of
from tdlab.ui.views.layer_tabs import ERROR
from tdlab.ui.views.learner_grid import LearnerGrid
from tdlab.ui.views.variable_segments import VariableSegments
from tdlab.ui.views.world_view import WorldView
from tdlab.ui.widgets.buttons import SegmentedControl, toggle
from tdlab.ui.widgets.colour_bar import ColourBar
from tdlab.ui.widgets.colours import SteadyScale
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import (
    box_layout,
    column,
    fill,
    hidden_when_presenting,
    row,
    shrinkable,
)
from tdlab.ui.worker import frame as extras
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.gym import GymDiscreteWorld

SURFACE = "3-D"
HEAT_MAP = "Heat map"
SLICES = "Slices"
STYLE_TIPS = {
    SURFACE: "Drag to rotate",
    HEAT_MAP: "From above",
    SLICES: "Cut along each axis, through the point under the pointer",
}
OPTIMAL_TIP = "Show the switching curve of the optimal policy, from value iteration"
MIN_WIDTH_FOR_TWO_COLUMNS = 520  # pixels
MIN_LEARNER_WIDTH = 210  # pixels, in a presentation
MAP_STRETCH = 30  # beside `WorldScene.stretch`
CHART_STRETCH = 3  # The charts are so many times as wide as the scene and the map beside them.
WIDE_SIDE_STRETCH = 2  # in place of 1, while the user works with the scene or the map


class ContinuousView(WorldView[WorldWithAxes]):
    """Shows values over two of a world's axes, whatever those and its actions are."""

    world_types: tuple[type[WorldWithAxes], ...] = (ContinuousWorld, GymDiscreteWorld)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.camera = Camera()
        self.scene: WorldScene | None = None
        self._scene_name = ""
        self._pointer: PlanePoint | None = None
        self.tabs = VariableSegments({quantities.VALUE: quantities.VALUE_TIP}, "tab")
        self.axes_bar = AxesBar(session)
        self.style_switch = SegmentedControl(STYLE_TIPS, "toggle", 0)
        self.overlay = overlays.OverlayPicker()
        self.action = ActionChooser()
        self.optimal = toggle("Optimal", OPTIMAL_TIP, self._on_control_changed, on=True)
        self.greedy_map = GreedyMap(self._new_plane())
        self.plane = self.greedy_map.plane
        self.colour_bar = ColourBar(upright=True)
        self._steady_scale = SteadyScale()
        self._steady_heights = SteadyScale()
        self.readout = label()
        self.learner_grid = LearnerGrid(session, self._new_learner_view)

        self.header = row(self.tabs, None)
        # A scene goes above the map.
        self._side_column = column(None, (self.greedy_map, MAP_STRETCH), None, spacing=6)
        self._columns = row((self._side_column, 1), (self.learner_grid, CHART_STRETCH), spacing=10)
        self.figure = row((self._columns, 1), self.colour_bar, spacing=0)
        self.switches = row(
            self.style_switch, self.action, self.optimal, None, self.overlay, spacing=14
        )
        footer = row((shrinkable(self.readout), 1))
        footer.setFixedHeight(22)
        parts = (
            hidden_when_presenting(self.axes_bar),
            hidden_when_presenting(self.switches),
            (self.figure, 1),
            hidden_when_presenting(footer),
        )
        self.content = column(*parts, margins=(8, 2, 4, 0), spacing=0)
        fill(self, self.content)

        for control in self.tabs, self.axes_bar, self.style_switch, self.action, self.overlay:
            control.picked.connect(self._on_control_changed)
        self.plane.pointer_moved.connect(self._on_pointer_moved)
        self.plane.clicked.connect(lambda point: self._on_click(session.learner_index, point, None))

    @property
    def wanted_extras(self) -> list[str]:
        wanted = []
        # A cut through more axes meets so few visited points that nearly all would be pale.
        if len(self._session.config.world.axes) <= 2:
            wanted.append(extras.VISITS)
        if self.overlay.is_on:
            wanted.append(extras.WEIGHTS)
        return wanted

    def draw_world(self, frame: Frame, world: WorldWithAxes) -> None:
        self._update_controls(frame, world)
        needs_reference = (
            self.tabs.value in (quantities.REFERENCE, ERROR) or self._shows_optimal_curve
        )
        # It is solved only on demand.
        if needs_reference and self._session.solver.reference_choice is None:
            self._session.solver.choose(reference_values.GRID_APPROXIMATION.kind)
        self._draw_charts(world)
        section = self._section(frame, world)
        self.greedy_map.setVisible(self._has_room_for_map)
        if self._side_column.isVisibleTo(self) or self._is_narrow:  # A resize may reveal the map.
            self.greedy_map.draw(frame, section, self._tracks(frame, section), self.overlay.value)
        if self.scene is not None:
            self.scene.draw(frame, ContinuousWorld.require(world))
        self._show_readout()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where two columns do not fit, put the scene above the charts and leave out the map."""
        layout = box_layout(self._columns)
        self.greedy_map.setVisible(self._has_room_for_map)
        direction = QBoxLayout.Direction
        layout.setDirection(direction.TopToBottom if self._is_narrow else direction.LeftToRight)

    @property
    def _is_narrow(self) -> bool:
        return self.width() < MIN_WIDTH_FOR_TWO_COLUMNS

    @property
    def _has_room_for_map(self) -> bool:
        if self._is_narrow or self._shows_curves:  # The curves' chart is such a map.
            return False
        is_low = self.scene is not None and self.height() < self.scene.min_height_with_map
        return self.overlay.is_on or not is_low

    @property
    def _shows_curves(self) -> bool:
        return self.tabs.value == quantities.SWITCHING_CURVE

    @property
    def _shows_optimal_curve(self) -> bool:
        return self._shows_curves and self.optimal.isChecked()

    @property
    def _shows_cost(self) -> bool:
        return self.scene is not None and self.scene.shows_cost

    def _new_plane(self) -> PlaneView:
        return Plane()

    def _new_learner_view(self, learner_index: int) -> ContinuousLearnerView:
        view = ContinuousLearnerView(self.camera, self._new_plane)
        view.turned.connect(self.update)
        view.pointer_moved.connect(self._on_pointer_moved)
        view.clicked.connect(partial(self._on_click, learner_index))
        return view

    def _set_scene(self, name: str) -> None:
        """Replace the scene by the named one, or by none if there is no such scene."""
        self._scene_name = name
        if self.scene is not None:
            self.scene.hide()
            self.scene.deleteLater()
        self.scene = SCENES[name]() if name in SCENES else None
        if self.scene is not None:
            box_layout(self._side_column).insertWidget(1, self.scene, self.scene.stretch)
            self.scene.show()

    def _update_controls(self, frame: Frame, world: WorldWithAxes) -> None:
        """Offer the scene, axes, actions, tabs and overlays that the run has."""
        config = frame.config
        has_new_scene = world.picture != self._scene_name
        if has_new_scene:
            self._set_scene(world.picture)
        self.axes_bar.offer(world)
        # These may change their selection. The drawing that is under way takes that in.
        with QSignalBlocker(self.action), QSignalBlocker(self.tabs):
            self.action.offer(world.action_names)
            tabs = quantities.tabs_for(config, self._shows_cost)
            self.tabs.offer_only(tabs)
            if has_new_scene and self.tabs.value == quantities.VALUE:
                self.tabs.buttons[next(iter(tabs))].click()  # which is this world's main picture
        has_plane = len(world.axes) > 1
        self.style_switch.setVisible(has_plane and not self._shows_curves)
        self.overlay.offer_for(config, possible=len(world.axes) == 2 and not self._shows_curves)
        self.optimal.setVisible(self._shows_curves)
        self.action.setVisible(has_plane and quantities.is_by_action(self.tabs.value, config))

    def _section(self, frame: Frame, world: WorldWithAxes) -> Section:
        self.axes_bar.offer(world)  # The mouse can act before a new world's first drawing.
        through = frame.agent if self.axes_bar.follows_agent else world.usual_start
        return Section(world, self.axes_bar.value, through)

    def _tracks(self, frame: Frame, section: Section) -> Tracks:
        continuous = ContinuousWorld.or_none(frame.config.world)
        goal = continuous.goal_line if continuous and self.axes_bar.value[0] == 0 else None
        tracks = tracks_of(frame, section, self._session.interaction.highlights(frame), goal)
        if self.overlay.value == overlays.PLACES and frame.config.value_function_kind == "table":
            tracks = tracks._replace(unvisited=None)  # The faded specks would hide the bins.
        if self._shows_curves and frame.config.learns_q:
            reference = self._session.solver.reference if self._shows_optimal_curve else None
            return with_switching_curves(tracks, frame, section, reference)
        return tracks

    def _draw_charts(self, world: WorldWithAxes) -> None:
        tab = self.tabs.value
        style = HEAT_MAP if self._shows_curves else self.style_switch.value
        has_plane = len(world.axes) > 1
        learners = self.learner_grid.arrange(aspect=1.3, min_width=MIN_LEARNER_WIDTH)
        sections = [self._section(frame, world) for _, frame in learners]
        as_lines = style == SLICES or not has_plane
        action = self.action.value if has_plane else None
        if as_lines and action == quantities.BEST_ACTION:
            action = None  # One plot holds the lines of all actions.
        elif not as_lines and action is None and len(learners) > 1:
            action = quantities.BEST_ACTION  # There is room for only one chart each.
        reference = self._session.solver.reference
        by_learner = []
        for (_, frame), section in zip(learners, sections, strict=True):
            charted = partial(
                quantities.quantities_of, tab, frame, section, reference, self._shows_cost
            )
            shown = charted(action)
            has_free_corner = len(shown) == 3 and not as_lines  # in a grid of 2 × 2 charts
            by_learner.append(shown + charted(quantities.BEST_ACTION) if has_free_corner else shown)
        everything = [quantity for shown in by_learner for quantity in shown]
        wanted_scale = quantities.scale_of(tab, everything, self._shows_cost)
        # The range that stands in for values that are all 0 must not outlast them.
        subject = tab, world, any(quantity.values.any() for quantity in everything)
        scale = self._steady_scale.follow(wanted_scale, subject)
        heights = self._steady_heights.follow(quantities.heights_of(everything), subject)
        self._side_column.setVisible(has_plane and self._needs_side_column(everything))
        side_stretch = WIDE_SIDE_STRETCH if self._side_column_matters else 1
        box_layout(self._columns).setStretch(0, side_stretch)
        is_by_value = any(quantity.by_action is None for quantity in everything)
        self.colour_bar.setVisible(has_plane and style != SLICES and is_by_value)
        self.colour_bar.show_scale(scale, "")

        for (view, frame), section, shown in zip(learners, sections, by_learner, strict=True):
            tracks = self._tracks(frame, section)
            if tab == quantities.REFERENCE:  # which owes nothing to the agent's visits
                tracks = tracks._replace(unvisited=None)
            if not has_plane:
                view.axis_chart().show_lines(section.axes, shown, scale, tracks, world.is_finite)
            elif style == SLICES:
                through = self._pointer or _slice_point(frame, world, section, tracks)
                view.slices().show_slices(section.axes, shown, heights, through)
            else:
                is_smooth = quantities.has_smooth_values(frame.config)
                chart_style = ChartStyle(style == SURFACE, is_smooth, (heights.low, heights.high))
                keyed = [with_curves_in_key(quantity, tracks) for quantity in shown]
                view.show_charts(section.axes, keyed, scale, tracks, chart_style)

    def _needs_side_column(self, charted: list[quantities.Quantity]) -> bool:
        """Return whether to show the scene and the map. They make way for charts of the actions."""
        if self._is_narrow and self.scene is None:
            return False
        if self.tabs.value == quantities.REFERENCE:  # which owes nothing to the agent
            return self._side_column_matters
        first = charted[0]
        is_one_plain_chart = len(charted) == 1 and first.by_action is None and first.action is None
        is_one_map = self._shows_curves and len(charted) == 1
        return is_one_plain_chart or is_one_map or self._side_column_matters

    @property
    def _side_column_matters(self) -> bool:
        is_driving = DRIVE in self._session.interaction.modes
        return is_driving or self.overlay.is_on or self.style_switch.value == SLICES

    def _on_control_changed(self) -> None:
        if self._session.frame is not None and self.world_of(self._session.frame) is not None:
            self.redraw()
            self._session.worker.request_extras(self, *self.wanted_extras)

    def _on_pointer_moved(self, point: PlanePoint | None) -> None:
        self._pointer = point
        if self.style_switch.value == SLICES:
            self.redraw()
        self._show_readout()

    def _on_click(self, learner_index: int, point: PlanePoint, action: int | None) -> None:
        frames = self._session.frames
        world = self.latest_world()
        if world is None or learner_index >= len(frames):
            return
        if not frames[learner_index].config.world.same_layout(world):
            return  # the click was on a picture of the world before this one
        self._session.learners.focus(learner_index)
        section = self._section(frames[learner_index], world)
        state = section.state_at(tuple(np.round(point, 4).tolist()))
        self._session.interaction.click(state, clicked_column(frames[learner_index].config, action))

    def _show_readout(self) -> None:
        _, frame = self.learner_grid.under_mouse()
        world = self.world_of(frame) if frame else None
        if frame is None or world is None:
            return
        section = self._section(frame, world)
        if self._pointer:
            text = describe_point(frame, section, self._pointer, self._session.solver.reference)
        else:
            text = overlays.describe(self.overlay.value, frame) or hint_for(world, section)
        self.readout.setText(text)
        self.readout.setEnabled(self._pointer is not None)


def _slice_point(
    frame: Frame, world: WorldWithAxes, section: Section, tracks: Tracks
) -> PlanePoint:
    """Return where to slice without a pointer: at the picked state, the agent, or the start."""
    if len(tracks.picked):
        return tuple(tracks.picked[0].tolist())
    if state := frame.agent or (world.modelled and world.usual_start):
        return tuple(section.project([state])[0].tolist())
    return tuple(from_unit_square(section.axes, (0.5, 0.5)).tolist())

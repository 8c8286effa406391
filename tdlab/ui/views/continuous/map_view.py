"""The continuous view for worlds that are maps: with terrain, arrows and drawing tools."""

import numpy as np

from tdlab.ui.session.session import Session
from tdlab.ui.views.continuous import quantities
from tdlab.ui.views.continuous.map_canvas import MapCanvas
from tdlab.ui.views.continuous.map_editor import MapEditor
from tdlab.ui.views.continuous.plane import PlaneView
from tdlab.ui.views.continuous.policy_field import PolicyField, policy_field_of
from tdlab.ui.views.continuous.section import Section, WorldWithAxes
from tdlab.ui.views.continuous.terrain import terrain_of
from tdlab.ui.views.continuous.tracks import Tracks
from tdlab.ui.views.continuous.view import HEAT_MAP, ContinuousView
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import toggle
from tdlab.ui.widgets.layouts import box_layout, hidden_when_presenting
from tdlab.ui.worker import frame as extras
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.continuous.map_world import MapWorld


class MapView(ContinuousView):
    """Opens on the heat map, which is also what the user draws on."""

    world_types = (MapWorld,)

    def __init__(self, session: Session) -> None:
        self.editor = MapEditor(session)  # first, since the charts that are made next need it
        super().__init__(session)
        self.palette_bar = self.editor.palette_bar
        self.arrows = toggle("Arrows", "Show the policy", self.redraw, True)
        box_layout(self.switches).addWidget(self.arrows)
        box_layout(self.content).insertWidget(0, hidden_when_presenting(self.editor))
        self.editor.hide()
        self.style_switch.buttons[HEAT_MAP].click()
        self.editor.changed.connect(self.redraw)
        self.palette_bar.commanded.connect(self.commanded)
        self.palette_bar.tools.picked.connect(self._on_tool_changed)

    @property
    def canvas(self) -> MapCanvas:
        """The heat map of the learner in focus, or else the map of its greedy actions."""
        charts = self.learner_grid.in_focus.charts
        is_heat_map = charts and self.style_switch.value == HEAT_MAP
        canvas = charts[0].heat_map if is_heat_map else self.plane
        assert isinstance(canvas, MapCanvas)
        return canvas

    @property
    def wanted_extras(self) -> list[str]:
        # Unvisited places are not faded, since that would hide how far values generalise.
        return [extras.WEIGHTS] if self.overlay.is_on else []

    def zoom(self, factor: float) -> None:
        self.canvas.zoom(factor)

    @property
    def can_edit(self) -> bool:
        return True

    @property
    def is_editing(self) -> bool:
        return self.editor.is_on

    def start_editing(self) -> None:
        self.editor.switch(True)

    def toggle_editing(self) -> None:
        self.editor.switch(not self.editor.is_on)

    def draw_world(self, frame: Frame, world: WorldWithAxes) -> None:
        self.editor.show_tools()
        has_map = self.style_switch.value == HEAT_MAP or self._side_column_matters
        self.arrows.setVisible(has_map and frame.config.learns_q)
        super().draw_world(frame, world)

    def _new_plane(self) -> PlaneView:
        return MapCanvas(self.editor)

    def _tracks(self, frame: Frame, section: Section) -> Tracks:
        world = MapWorld.require(frame.config.world)
        tracks = super()._tracks(frame, section)
        if frame.step == 0 and not frame.agent and not world.validation_error:
            tracks = tracks._replace(step=np.array([world.usual_start]))
        return tracks._replace(
            unvisited=None,
            terrain=terrain_of(self.editor.world_to_draw(world)),
            policy=self._policy(frame) if self.arrows.isChecked() else None,
        )

    def _policy(self, frame: Frame) -> PolicyField | None:
        if self.tabs.value != quantities.REFERENCE:
            return policy_field_of(frame)
        reference = self._session.solver.reference
        fits = reference is not None and reference.shape == frame.values.shape
        return PolicyField(reference) if reference is not None and fits else None

    def _needs_side_column(self, charted: list[quantities.Quantity]) -> bool:
        is_wanted = self.style_switch.value != HEAT_MAP and self._side_column_matters
        return is_wanted and super()._needs_side_column(charted)

    def _on_tool_changed(self) -> None:
        self.editor.setVisible(self.editor.is_on and not theme.appearance.presenting)
        if self.editor.is_on:
            self.style_switch.buttons[HEAT_MAP].click()
        self.editing_changed.emit()

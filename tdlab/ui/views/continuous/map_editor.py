"""The drawing tools of a map: a grid's palette, or the handling of puddles."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip, QWidget

from tdlab.core.errors import InputError
from tdlab.ui.session.session import Session
from tdlab.ui.views.continuous.axes import PlanePoint
from tdlab.ui.views.grid.palette import ARROW, INSPECT, PaletteBar
from tdlab.ui.views.grid.stage_picker import StagePicker
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid
from tdlab.worlds.continuous.map_drags import GridDrag, MapDrag, PuddleDrag
from tdlab.worlds.continuous.map_world import MapWorld
from tdlab.worlds.continuous.puddle import PuddleWorld
from tdlab.worlds.finite.strokes import BRUSH
from tdlab.worlds.world import World

PUDDLE_HELP = (
    "Drag on dry ground to add a puddle. Drag a puddle to move it, its rim to resize it, "
    "or a dot to stretch it. A right click removes it."
)


class MapEditor(QWidget):
    """Turns drags into edits of the session's world. As a widget, it is the bar of tools."""

    changed = Signal()  # the tool, or the world that should be drawn

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drag: MapDrag | None = None
        self._dragged_world: World | None = None  # the session's, when the drag began
        self.stage_picker = StagePicker(session)
        self.palette_bar = PaletteBar(self.stage_picker)
        self.palette_bar.paints.buttons[ARROW].hide()  # A fixed policy needs a table.
        self._puddle_help = label(PUDDLE_HELP, "caption", wrap=True)
        fill(self, column(self.palette_bar, self._puddle_help, margins=(2, 2, 2, 4)))
        self.stage_picker.changed.connect(self.changed)
        self.palette_bar.tools.picked.connect(self._on_tool_changed)

    @property
    def is_on(self) -> bool:
        return self.palette_bar.is_painting

    def switch(self, on: bool) -> None:
        """Take up the main drawing tool, or put the tools away."""
        self.palette_bar.tools.buttons[BRUSH if on else INSPECT].click()

    def show_tools(self) -> None:
        """Show the tools that suit the session's world."""
        grid = ContinuousGrid.or_none(self._session.config.world)
        self.palette_bar.setVisible(grid is not None)
        self._puddle_help.setVisible(grid is None)
        if grid is not None:
            self.stage_picker.show_stages(grid.grid)

    def world_to_draw(self, shown: MapWorld) -> MapWorld:
        """Return a frame's world with the newest edits, unless its values no longer fit them."""
        newest = self._drag.result if self._drag else self._session.config.world
        if type(newest) is type(shown) and newest.same_layout(shown):
            return MapWorld.require(newest.after_step(self.stage_picker.step))
        return shown

    def begin_drag(self, shown: MapWorld, point: PlanePoint, erasing: bool) -> None:
        """Begin at a point of the world on screen, unless that world is out of date."""
        world = self._session.config.world
        if self._drag is not None or type(world) is not type(shown) or world.box != shown.box:
            return
        self._dragged_world = world
        try:
            if grid := ContinuousGrid.or_none(world):
                tool, paint = self.palette_bar.tools.value, self.palette_bar.paint
                self._drag = GridDrag(grid, self.stage_picker.step, tool, paint, erasing, point)
            else:
                self._drag = PuddleDrag(PuddleWorld.require(world), erasing, point)
        except InputError as error:
            QToolTip.showText(QCursor.pos(), str(error), self)
        self.changed.emit()

    def continue_drag(self, point: PlanePoint) -> None:
        if self._drag is not None:
            self._drag.reach(point)
            self.changed.emit()

    def end_drag(self) -> None:
        """Apply the drag, unless something else has changed the world in the meantime."""
        drag, self._drag = self._drag, None
        if drag is not None:
            if self._session.config.world is self._dragged_world:
                self._session.editor.edit(drag.undo_text, drag.result)
            self.changed.emit()

    def _on_tool_changed(self) -> None:
        if not self.is_on:
            self.stage_picker.follow_run()
        self.changed.emit()

"""The base class of the views that the World panel shows, one for each kind of world."""

from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tdlab.config.reference_values import reference_choices
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.buttons import Picker
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.world import World

WorldT = TypeVar("WorldT", bound=World)

FIT_WHOLE_WORLD = 0.0  # a zoom factor that stops at the smallest size, where the whole world fits
READOUT_GAP = "     "  # between the parts of the line of text below a view


class WorldView(QWidget, Generic[WorldT]):
    """Draws one kind of world with the learners' values on it.

    This class is the only place that checks a world's type. A subclass names the types that it
    draws in `world_types`, and hands the typed world on to its parts.
    """

    commanded = Signal(str)  # the name of a command of the window, to be triggered
    editing_changed = Signal()

    world_types: tuple[type[WorldT], ...]
    header: QWidget  # the tabs, which go in the dock's title bar
    figure: QWidget  # the part that an exported picture shows

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    @property
    def wanted_extras(self) -> list[str]:
        """The names of the optional data that frames must carry for what is now on show."""
        return []

    def draw(self, frame: Frame) -> None:
        """Show the frame of the learner in focus, and the other learners beside it."""
        if (world := self.world_of(frame)) is not None:
            self.draw_world(frame, world)

    def draw_world(self, frame: Frame, world: WorldT) -> None:
        """Do the work of `draw`. `world` is the frame's world, which all learners share."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw the latest frame again, after one of the view's controls has changed."""
        if self._session.frame is not None:
            self.draw(self._session.frame)

    def world_of(self, frame: Frame) -> WorldT | None:
        """Return a frame's world, or None if it is of a kind that this view does not draw."""
        return self.narrow(frame.config.world)

    def latest_world(self) -> WorldT | None:
        """Return the world with all edits so far, which the latest frame may not show yet.

        It is None just after the user has opened another kind of world, until the panel has
        switched views.
        """
        return self.narrow(self._session.config.world)

    def narrow(self, world: World) -> WorldT | None:
        """Return a world with its proper type, or None if this view does not draw its kind."""
        return world if isinstance(world, self.world_types) else None

    def zoom(self, factor: float) -> None:
        """Zoom by a factor, if the view can. A factor of 0 fits the whole world."""

    @property
    def can_edit(self) -> bool:
        """Whether the world on show can be drawn on."""
        return False

    @property
    def is_editing(self) -> bool:
        """Whether a drawing tool is selected. The tools are shown only then."""
        return False

    def start_editing(self) -> None:
        """Select the main drawing tool, if the world can be edited."""

    def toggle_editing(self) -> None:
        """Switch between inspecting and drawing, if the world can be edited."""

    def offer_missing_tiles(self) -> None:
        """Select the tool that adds a start or a goal, if the world lacks one."""


class ReferencePicker(Picker):
    """Chooses which exact values the learned ones are compared with."""

    def __init__(self, session: Session) -> None:
        super().__init__("Exact values")
        self._session = session
        self.setObjectName("small")
        self.picked.connect(session.solver.choose)

    def show_choices(self, frame: Frame) -> None:
        """List the exact values that suit the frame's method, and select those in use."""
        chosen = self._session.solver.reference_choice
        if chosen is not None:
            titles = {choice.kind: choice.title for choice in reference_choices(frame.config)}
            self.offer(titles, chosen.kind)

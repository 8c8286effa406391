"""The commands that create a world, or change the size of a grid."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from tdlab.core import catalogue
from tdlab.ui.controllers.background import run_in_background
from tdlab.ui.dialogs import prompts
from tdlab.ui.session.document import Document
from tdlab.ui.session.session import Session
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid, grid_of, with_grid, with_motion
from tdlab.worlds.finite import generate, graph_editing, scheduled_changes
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.world import World

DEFAULT_SIZE = 8, 12
SIZE = replace(catalogue.SIZE, title="Rows × columns")


class WorldController:
    """Asks for the size of a world where one is needed, and opens or edits that world."""

    def __init__(
        self, parent: QWidget, session: Session, start_drawing: Callable[[], None]
    ) -> None:
        """`start_drawing` is called when an empty world has been opened."""
        self._parent = parent
        self._session = session
        self._start_drawing = start_drawing

    def new_grid(self) -> None:
        note = "An empty grid, with a start and a goal in opposite corners."
        form = prompts.ParameterDialog(self._parent, "New grid", note, [(SIZE, DEFAULT_SIZE)])
        if answers := form.answers():
            self._open(generate.open_field(answers["size"], "Untitled"))
            self._start_drawing()

    def new_graph(self) -> None:
        self._open(graph_editing.new_graph())
        self._start_drawing()

    def new_maze(self) -> None:
        note = "A maze of thin walls. The same size and seed give the same maze."
        fields = [(SIZE, DEFAULT_SIZE), (catalogue.SEED, 1)]
        if answers := prompts.ParameterDialog(
            self._parent, "Generate a maze", note, fields
        ).answers():
            self._open(run_in_background(generate.random_maze, answers["size"], answers["seed"]))

    def resize_grid(self) -> None:
        grid = grid_of(self._session.config.world)
        assert grid is not None
        note = "The top left corner stays, with its values."
        answers = prompts.ParameterDialog(
            self._parent, "Resize", note, [(SIZE, grid.shape)]
        ).answers()
        world = self._session.config.world  # It may have changed during the dialog.
        if answers and (grid := grid_of(world)):
            resized = scheduled_changes.resized(grid, answers["size"])
            self._session.editor.edit("resize", with_grid(world, resized))

    def _open(self, world: World) -> None:
        """Open a new world. A grid keeps the motion of the one that it replaces."""
        if Grid.or_none(world) and ContinuousGrid.or_none(self._session.config.world):
            world = with_motion(world, "continuous")
        title = self._session.documents.unused_title(world.title)
        self._session.runs.open(Document(title, world, saved=world))

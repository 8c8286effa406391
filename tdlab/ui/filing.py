"""New, open, save and close: the life of the user's worlds."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QApplication, QFileDialog

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.core.plugins import NeedsCode
from tdlab.engine.playhead import Goal
from tdlab.experiments.study import Study
from tdlab.files.disk import write_text
from tdlab.files.saved_run import Loaded
from tdlab.files.world_format import SUFFIX
from tdlab.files.world_writer import world_text
from tdlab.run import Run
from tdlab.ui import dialogs
from tdlab.ui.map_dialog import MapDialog
from tdlab.ui.model.document import Document
from tdlab.ui.model.opening import Map, Opened, held_in, opened
from tdlab.ui.model.player import Player
from tdlab.ui.model.recovery import Recovery
from tdlab.ui.model.session import Session
from tdlab.ui.replaying import Replay
from tdlab.worlds import editing, generate
from tdlab.worlds.graph import Graph
from tdlab.worlds.graph_editing import new_graph
from tdlab.worlds.grid import Grid
from tdlab.worlds.tabular import Tabular

FILTER = f"tdlab worlds (*{SUFFIX});;All files (*)"
OPENED = (
    f"tdlab files (*{SUFFIX} *.tdlab *.study *.lesson *.txt *.csv *.map *.lay *.png);;All files (*)"
)
MOST_RECENT = 8
USUAL_SIZE = 8, 12

Reader = Callable[[Callable[[float], bool]], Opened]  # it tells of a replay's progress


class Filing(QObject):
    _finished = Signal()

    def __init__(self, window: Any, session: Session, settings: QSettings, state: Path) -> None:
        super().__init__(window)
        self._window, self._session, self._settings = window, session, settings
        self.recovery = Recovery(state / "recovery")
        session.documents_changed.connect(lambda: self.recovery.keep(session.documents))
        if session.document.path:
            self._remember(session.document.path)

    def while_drawing(self, work: Any, *arguments: Any, dialog: Replay | None = None) -> Any:
        """Wait for work that takes seconds on a large world, and keep the frames coming.

        Input waits too, unless the work brings up a dialog, which then has it all.
        """
        loop = QEventLoop()
        self._finished.connect(loop.quit, Qt.ConnectionType.QueuedConnection)
        if dialog:
            dialog.appeared.connect(loop.quit)
        QApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
        with ThreadPoolExecutor(1) as thread:
            future = thread.submit(work, *arguments)
            future.add_done_callback(lambda _: self._finished.emit())
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            if dialog and not future.done():
                loop.exec()
            if dialog:
                dialog.finish()  # which ends the work, if the program is quitting
        QApplication.restoreOverrideCursor()
        return future.result()

    def _start(self, world: Tabular) -> None:
        self._session.open(Document(self._session.unused_title(world.title), world, saved=world))

    def new_graph(self) -> bool:
        self._start(new_graph())
        return True

    def new(self) -> bool:
        note = "An empty grid, with a start and a goal in opposite corners."
        form = dialogs.Form(self._window, "New grid", note, [(catalogue.SIZE, USUAL_SIZE)])
        if given := form.answers():
            self._start(generate.open_field(given["size"], "Untitled"))
        return bool(given)

    def new_maze(self) -> None:
        note = "A maze of thin walls. The same size and seed give the same maze."
        asked = [(catalogue.SIZE, USUAL_SIZE), (catalogue.SEED, 1)]
        if given := dialogs.Form(self._window, "Generate a maze", note, asked).answers():
            self._start(self.while_drawing(generate.random_maze, given["size"], given["seed"]))

    def resize(self) -> None:
        world, note = self._session.setup.world, "The top left corner stays, with its values."
        assert isinstance(world, Grid)
        form = dialogs.Form(self._window, "Resize", note, [(catalogue.SIZE, world.shape)])
        if (given := form.answers()) and isinstance(world := self._session.setup.world, Grid):
            self._session.edit("resize", editing.resized(world, given["size"]))

    def recent(self) -> list[Path]:
        return [Path(line) for line in str(self._settings.value("recent", "")).splitlines()]

    def _remember(self, path: Path) -> None:
        paths = [path, *(other for other in self.recent() if other != path)]
        self._settings.setValue("recent", "\n".join(map(str, paths[:MOST_RECENT])))

    def usual_folder(self) -> Path:
        return next((path.parent for path in self.recent()), Path.home())

    def choose_and_open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open", str(self.usual_folder()), OPENED
        )
        if name:
            self.open(Path(name))

    def open(self, source: str | Path) -> None:
        if self._bring(lambda go_on: opened(source, go_on=go_on)) and Path(source).is_file():
            self._remember(Path(source).resolve())

    def open_text(self, text: str) -> None:
        self._bring(lambda _: held_in(text.encode(errors="replace"), Path("Pasted"), on_disk=False))

    def _read(self, read: Reader) -> Opened:
        replay = Replay(self._window)
        return self.while_drawing(read, replay.go_on, dialog=replay)

    def _bring(self, read: Reader) -> bool:
        try:
            self.show(self._read(read))
        except NeedsCode as needs:
            question = f"This file needs the code in {needs.name}. "
            question += "Code can do anything; run it only if you trust it."
            trusted = dialogs.ask(self._window, question, "Cancel", "Run it", "") is False
            return trusted and self._window.bringing.load(needs.name) and self._bring(read)
        except InputError as error:
            dialogs.tell(self._window, str(error))
            return False
        return True

    def show(self, found: Opened) -> None:
        session = self._session
        if isinstance(found, Document):
            self._unlink_others(found)
            session.open(found)
        elif isinstance(found, Map):
            if grid := MapDialog(self._window, *found).answer():
                session.open(Document(session.unused_title(grid.title), grid, grid))
                self._window.world.ask_for_ends()
        elif isinstance(found, Loaded):
            world, goal = (
                found.timeline.future.newest.world,
                Goal(found.timeline.step, who=found.who),
            )
            session.stage(
                "opening of a run", Document(world.title, world, world), found.timeline, goal
            )
            if found.notice:
                dialogs.inform(self._window, found.notice)
        elif isinstance(found, Study):
            session.studies.start(found)
        else:
            session.course.open(found)

    def with_the_run(self, work: Callable[[Run], Any]) -> Any:
        """On the player's thread, which alone may touch it."""
        done: Future[Any] = Future()

        def job(player: Player) -> None:
            try:
                done.set_result(work(player.run))
            except Exception as error:
                done.set_exception(error)

        self._session.pause()
        self._session.post(job)
        return self.while_drawing(done.result)

    def save_run(self) -> None:
        def write(path: Path) -> None:
            self.with_the_run(lambda run: run.save(path))
            self._remember(path.resolve())

        dialogs.save_as(self._window, "run.tdlab", "tdlab runs (*.tdlab)", write)

    def _unlink_others(self, document: Document) -> None:
        """One file has one document, so that saving one cannot overwrite another."""
        for other in list(self._session.documents):
            if other is not document and document.path and other.path == document.path:
                other.path = None
                if other.modified:
                    other.title = f"{other.title} (earlier edits)"

    def save(self, document: Document | None = None, ask_where: bool = False) -> bool:
        document = document or self._session.document
        path, title = document.path, document.title
        if ask_where or path is None:
            if (path := self._ask_where(document)) is None:
                return False
            title = path.stem
        world = document.world
        titled = world.with_changes(title=title, suggested=self._session.suggestions(document))
        if isinstance(titled, Graph) and document is self._session.document:
            titled = titled.with_changes(method=self._session.setup.algorithm)
        try:
            self.while_drawing(lambda: write_text(path, world_text(titled)))
        except InputError as error:
            dialogs.tell(self._window, f"{error} Your edits are still here; try Save as.")
            return False
        if document.built_in:
            document = self._session.adopt_copy()
        document.path, document.title, document.saved = path.resolve(), title, world
        document.suggested = titled.suggested
        self._unlink_others(document)
        self._remember(document.path)
        self._session.documents_changed.emit()
        dialogs.confirm(self._window, f"Saved {path.name}")
        return True

    def _ask_where(self, document: Document) -> Path | None:
        name = "".join(c if c.isalnum() or c in " -_()" else "-" for c in document.title)
        start = document.path or self.usual_folder() / f"{name}{SUFFIX}"
        return dialogs.ask_where(self._window, "Save as", start, FILTER)

    def may_close(self) -> bool:
        session, shown = self._session, 0
        for document in [each for each in session.documents if each.modified]:
            if document is not session.document:  # so that nobody decides blind
                session.open(document)
                shown += 1
            question = f"Save your edits to “{document.title}”?"
            wanted = dialogs.ask(self._window, question, "Save", "Discard", "Cancel")
            if wanted is None or (wanted and not self.save(document)):
                for _ in range(shown):  # back to the run that was on show
                    session.undo_stack.undo()
                return False
        return True

    def offer_recovery(self) -> None:
        orphans = self.recovery.orphans()
        wanted: bool | None = False
        if orphans:
            titles = ", ".join(f"“{document.title}”" for document in orphans)
            question = f"tdlab stopped with unsaved edits to {titles}. Bring them back?"
            wanted = dialogs.ask(self._window, question, "Recover", "Discard", "Later")
        for document in orphans if wanted else ():
            self._session.open(document)
        if wanted is not None:
            self.recovery.forget_orphans()

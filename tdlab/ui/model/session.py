"""What the window is working on. Views call this, and draw the frames that it emits."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from tdlab.engine.setup import Setup
from tdlab.run import Run
from tdlab.ui.model.document import Document
from tdlab.ui.model.exact import Exact
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.player import Job, Player, Report
from tdlab.worlds.grid import Grid
from tdlab.worlds.world import World

RUNS_KEPT = 8  # undoing further back than this many runs restores the set-up, at step 0
UNDO_LIMIT = 500


@dataclass(eq=False)
class Desk:
    """One run and its world. Changing the world or the method moves to another desk."""

    document: Document
    setup: Setup  # at the step on show
    newest: Setup  # with every change, also those at later steps
    run: Run | None = None  # for the player's thread only


class _Undoable(QUndoCommand):
    def __init__(
        self, text: str, redo: Callable[[], None], undo: Callable[[], None], merging: bool = False
    ) -> None:
        super().__init__(text)
        self._redo, self._undo, self._merging = redo, undo, merging

    def id(self) -> int:
        return 1 if self._merging else -1

    def mergeWith(self, later: QUndoCommand) -> bool:
        """One drag of a slider is one edit."""
        assert isinstance(later, _Undoable)
        self._redo = later._redo
        return True

    def redo(self) -> None:
        self._redo()

    def undo(self) -> None:
        self._undo()


class Session(QObject):
    frame_ready = Signal(object)
    setup_changed = Signal()
    documents_changed = Signal()
    playing_changed = Signal()
    failed = Signal(object)
    _reported = Signal(object)

    def __init__(self, document: Document, algorithm: str = "q-learning") -> None:
        super().__init__()
        self.undo_stack = QUndoStack(self, undoLimit=UNDO_LIMIT)
        self.exact = Exact(self.failed.emit)
        self.documents: list[Document] = []  # the user's own, as opposed to built-in worlds
        self.frame: Frame | None = None
        self.playing, self.compiled, self.notice = False, False, ""
        self._jobs_posted = self._jobs_shown = 0
        self._set_aside: deque[Desk] = deque()
        self._reported.connect(self._on_report, Qt.ConnectionType.QueuedConnection)
        self._player = Player(self._reported.emit, self.failed.emit)
        setup = Setup(document.world, algorithm)
        self._sit_at(Desk(document, setup, setup))

    @property
    def setup(self) -> Setup:
        return self._desk.setup

    @property
    def document(self) -> Document:
        return self._desk.document

    @property
    def settled(self) -> bool:
        """Whether the latest frame shows all that was asked for."""
        return self._jobs_shown == self._jobs_posted

    def close(self) -> None:
        self._reported.disconnect()
        self._player.close()
        self.exact.close()

    # Time

    def play(self, to_episode_end: bool = False) -> None:
        self._post(lambda player: player.play(to_episode_end), playing=True)

    def pause(self) -> None:
        self._post(Player.pause, playing=False)

    def move(self, steps: int) -> None:
        self._post(lambda player: player.move(steps), playing=False)

    def pick(self, step: int | None) -> None:
        """Explain an earlier step, and leave the run where it is."""
        self._post(lambda player: player.pick(step), playing=False)

    def reset(self) -> None:
        setup = self._desk.setup = self._desk.newest
        self.pause()
        self._post(lambda player: player.run.timeline.restart(setup))
        self.setup_changed.emit()

    def set_speed(self, speed: float | None) -> None:
        self._post(lambda player: player.set_speed(speed))

    def want(self, extra: str) -> None:
        self._post(lambda player: setattr(player.camera, "wanted", extra))

    # Changes that keep what has been learned

    def set_parameter(self, name: str, value: Any) -> None:
        if value == self.setup.settings[name]:
            return
        parameter = self.setup.parameters[name]
        if parameter.live:
            self._give_up_later_edits()
            self._change(self.setup.with_settings({name: value}))
        else:
            given = {**self._desk.newest.given, name: value}
            self._start_afresh(f"change of {parameter.title.lower()}", self.document, given=given)

    def edit(self, text: str, world: Grid, merging: bool = False) -> None:
        before = self.setup.world
        assert isinstance(before, Grid)
        if not world.plays_like(before):
            self._give_up_later_edits()
            self._push_edit(text, before, world, merging)

    def _give_up_later_edits(self) -> None:
        """A change in the past starts a new future. Undo can still bring the old edits back."""
        if self._desk.newest.world is not self.setup.world:
            self._push_edit("dropping later edits", self._desk.newest.world, self.setup.world)

    def _push_edit(self, text: str, before: World, after: World, merging: bool = False) -> None:
        original = self.document
        edited = original.copy() if original.built_in else original

        def show(document: Document, world: World) -> None:
            self._desk.document, edited.world = document, world
            self._change(self.setup.with_world(world))
            self._list(document)

        self.undo_stack.push(
            _Undoable(text, lambda: show(edited, after), lambda: show(original, before), merging)
        )

    def _change(self, setup: Setup) -> None:
        self._desk.setup = self._desk.newest = setup
        self._post(lambda player: player.run.timeline.change(setup))
        self.setup_changed.emit()

    # Changes that start another run

    def open(self, document: Document) -> None:
        """Another world comes with its own parameters."""
        self._start_afresh("change of world", document, given={})

    def set_options(self, document: Document) -> None:
        """The same built-in world with other options, under the same parameters."""
        self._start_afresh("change of world", document)

    def set_algorithm(self, name: str) -> None:
        if name != self.setup.algorithm:
            self._start_afresh("change of method", self.document, algorithm=name)

    def set_seed(self, seed: int) -> None:
        if seed != self.setup.seed:
            self._start_afresh("change of seed", self.document, seed=seed)

    def _start_afresh(self, text: str, document: Document, **changes: Any) -> None:
        setup = replace(self._desk.newest, world=document.world, **changes)
        old, new = self._desk, Desk(document, setup, setup)
        self.undo_stack.push(_Undoable(text, lambda: self._sit_at(new), lambda: self._sit_at(old)))

    def _sit_at(self, desk: Desk) -> None:
        self._desk, newest = desk, desk.newest

        def switch(player: Player) -> None:
            player.run = desk.run = desk.run or Run.of(newest)
            others = [other for other in self._set_aside if other is not desk]
            for other in others[: 1 - RUNS_KEPT]:
                other.run = None
            self._set_aside = deque([*others[1 - RUNS_KEPT :], desk])
            if others and others[-1].run:
                others[-1].run.timeline.lighten()
            player.pause()

        self._post(switch, playing=False)
        self._list(desk.document)
        self.setup_changed.emit()

    def _list(self, document: Document) -> None:
        if not document.built_in and document not in self.documents:
            self.documents.append(document)
        self.documents_changed.emit()

    def adopt_copy(self) -> Document:
        """Go on with a copy of the built-in world, as when it is saved."""
        self._desk.document = self.document.copy()
        self._list(self.document)
        self.setup_changed.emit()
        return self.document

    def suggestions(self, document: Document) -> Mapping[str, Mapping[str, Any]]:
        """A saved world opens under the parameters that it was last used with."""
        suggested, setup = dict(document.world.suggested), self._desk.newest
        if document is self.document:
            mine = {name: value for name, value in setup.given.items() if name in setup.settings}
            shared = {name: value for name, value in mine.items() if name in ("gamma", "max_steps")}
            for scope, chosen in ("", shared), (setup.algorithm, mine):
                suggested[scope] = {**suggested.get(scope, {}), **chosen}
        return suggested

    # The player

    def _post(self, job: Job, playing: bool | None = None) -> None:
        self._jobs_posted += 1
        self._player.post(job)
        if playing is not None:
            self._set_playing(playing)

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self.playing_changed.emit()

    def _on_report(self, report: Report) -> None:
        QTimer.singleShot(0, self, self._player.frame_drawn)  # after the paint events
        self.frame, self._jobs_shown = report.frame, report.jobs_done
        self.notice, self.compiled = report.notice, report.compiled
        if self.settled:
            self._set_playing(report.playing)
            if report.frame.setup is not self.setup:  # time has crossed a change
                self._desk.setup = report.frame.setup
                self.setup_changed.emit()
        self.exact.follow(report.frame)
        self.frame_ready.emit(report.frame)

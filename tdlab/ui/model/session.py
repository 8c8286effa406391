"""What the window is working on. Views call this, and draw the frames that it emits."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QUndoStack

from tdlab.core.errors import InputError
from tdlab.core.registry import ALGORITHMS
from tdlab.engine.setup import Setup, unsuited
from tdlab.run import Run
from tdlab.ui.model.document import Document
from tdlab.ui.model.exact import Exact
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.player import Job, Player, Report
from tdlab.ui.model.undoable import Undoable
from tdlab.worlds.graph import Graph
from tdlab.worlds.tabular import Entries, Tabular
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
        self._wanted = ""
        self.learned: Frame | None = None  # the latest that has a greedy policy to evaluate
        self._set_aside: deque[Desk] = deque()
        self._reported.connect(self._on_report, Qt.ConnectionType.QueuedConnection)
        self._player = Player(self._reported.emit, self.failed.emit)
        setup = Setup(document.world, _method_for(document.world, algorithm))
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
        self._post(Player.let_go)
        self._post(lambda player: player.run.timeline.restart(setup))
        self.setup_changed.emit()

    def set_speed(self, speed: float | None) -> None:
        self._post(lambda player: player.set_speed(speed))

    def want(self, extra: str) -> None:
        if extra != self._wanted:
            self._wanted = extra
            self._post(lambda player: setattr(player.camera, "wanted", extra))

    # Changes that keep what has been learned

    def set_parameter(self, name: str, value: Any) -> None:
        old, parameter = self.setup.settings[name], self.setup.parameters[name]
        if value == old:
            return
        if parameter.live:
            self._give_up_later_edits()
            self._change(self.setup.with_settings({name: value}))
        else:
            given = {**self._desk.newest.given, name: value}
            self._start_afresh(f"change of {parameter.title.lower()}", self.document, given=given)

    def edit(self, text: str, world: Tabular, merging: bool = False) -> None:
        before = self.setup.world
        if not world.plays_like(before):
            self._give_up_later_edits()
            self._push_edit(text, before, world, merging)

    def follow_policy(self, policy: Entries) -> None:
        """Make this the world's fixed policy, and the agent's unless it is only the target."""
        world = self.setup.world
        assert isinstance(world, Tabular)
        untitled = {"policy_title": ""} if isinstance(world, Graph) else {}
        self.edit("change of policy", world.with_changes(policy=policy, **untitled))
        if "policy" in self.setup.settings and self.setup.settings.get("target") != "fixed":
            self.set_parameter("policy", "fixed")

    @property
    def has_later_edits(self) -> bool:
        return self._desk.newest.world is not self.setup.world

    def _give_up_later_edits(self) -> None:
        """A change in the past starts a new future. The old one's world stays in the list."""
        if self.has_later_edits:
            newest, document = self._desk.newest.world, self.document
            title = self.unused_title(f"{document.title} (later edits)")
            self._desk.newest = self.setup
            self._push_edit("dropping later edits", newest, self.setup.world)
            self._list(Document(title, newest, document.saved))

    def _push_edit(self, text: str, before: World, after: World, merging: bool = False) -> None:
        original, edited = self.document, self._own_document()

        def show(document: Document, world: World) -> None:
            if self.has_later_edits:  # Undo is about the newest world, so go to where that is
                self._desk.setup = self._desk.newest
                self._post(lambda player: player.run.seek(player.run.timeline.changes[-1].step))
            self._desk.document, edited.world = document, world
            self._change(self.setup.with_world(world))
            self._list(document)

        self.undo_stack.push(
            Undoable(text, lambda: show(edited, after), lambda: show(original, before), merging)
        )

    def _own_document(self) -> Document:
        """The present one, or a copy if that is built in."""
        old = self.document
        return (
            Document(self.unused_title(f"{old.title} (copy)"), old.world, old.world)
            if old.built_in
            else old
        )

    def unused_title(self, wish: str) -> str:
        taken = {
            document.title for document in self.documents if document.modified or document.path
        }
        return next(
            title for n in count(1) if (title := f"{wish} {n}" if n > 1 else wish) not in taken
        )

    def _change(self, setup: Setup) -> None:
        self._desk.setup = self._desk.newest = setup
        self._post(Player.let_go)
        self._post(lambda player: player.run.timeline.change(setup))
        self.setup_changed.emit()

    # Changes that start another run

    def open(self, document: Document) -> None:
        """Another world comes with its own parameters, and perhaps its own method."""
        world = document.world
        if isinstance(world, Tabular) and document.suggested is not None:
            document.world = world.with_changes(suggested=document.suggested)
        algorithm = _method_for(world, self.setup.algorithm)
        self._start_afresh("change of world", document, given={}, algorithm=algorithm)

    def set_options(self, document: Document) -> None:
        """The same built-in world with other options, under the same parameters."""
        self._start_afresh("change of world", document)

    def restart_in(self, text: str, world: Tabular) -> None:
        """An edit that only a new run can show, such as other starting values."""
        self._start_afresh(text, self._own_document(), world=world)

    def set_algorithm(self, name: str) -> None:
        if reason := unsuited(name, self.setup.world):
            raise InputError(f"{ALGORITHMS[name].title} does not suit this world: {reason}.")
        if name != self.setup.algorithm:
            self._start_afresh("change of method", self.document, algorithm=name)

    def set_seed(self, seed: int) -> None:
        if seed != self.setup.seed:
            self._start_afresh("change of seed", self.document, seed=seed)

    def _start_afresh(self, text: str, document: Document, **changes: Any) -> None:
        setup, before = (
            replace(self._desk.newest, **{"world": document.world, **changes}),
            document.world,
        )
        old, new = self._desk, Desk(document, setup, setup)

        def show(desk: Desk, world: World) -> None:
            document.world = world
            self._sit_at(desk)

        self.undo_stack.push(
            Undoable(text, lambda: show(new, setup.world), lambda: show(old, before))
        )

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
            player.let_go()

        self._post(switch, playing=False)
        self._list(desk.document)
        self.setup_changed.emit()

    def _list(self, document: Document) -> None:
        if not document.built_in and document not in self.documents:
            self.documents.append(document)
        self.documents_changed.emit()

    def adopt_copy(self) -> Document:
        """Go on with a copy of the built-in world, as when it is saved."""
        self._desk.document = self._own_document()
        self._list(self.document)
        self.setup_changed.emit()
        return self.document

    def suggestions(self, document: Document) -> Mapping[str, Mapping[str, Any]]:
        """A saved world opens under the parameters that it was last used with."""
        suggested, setup = dict(document.suggested or document.world.suggested), self._desk.newest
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
        frame = report.frame
        if frame.step and frame.setup.tabular and not frame.setup.method.predicts:
            self.learned = frame
        self.exact.follow(frame)
        self.frame_ready.emit(report.frame)


def _method_for(world: World, in_use: str) -> str:
    wishes = *([world.method] if isinstance(world, Graph) and world.method else []), in_use, "sarsa"
    return next(name for name in wishes if not unsuited(name, world))

"""What the user does to a run by hand: picking a value, driving, typing over, predicting."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from tdlab.core.record import State
from tdlab.engine.carrying import same_layout
from tdlab.engine.events import Event
from tdlab.engine.setup import Setup
from tdlab.engine.spot import Spot
from tdlab.inquiry import controls
from tdlab.inquiry.history import Cause
from tdlab.inquiry.predict import Verdict
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.player import Player
from tdlab.ui.model.questions import GreedyPath, WhereFrom
from tdlab.ui.model.undoable import Undoable
from tdlab.worlds.world import World

if TYPE_CHECKING:
    from tdlab.ui.model.session import Session

DRIVE, PREDICT, GREEDY = "drive", "predict", "greedy"


class Signs(NamedTuple):
    """What is drawn on the world to answer a question."""

    picked: tuple[State, int] | None
    chain: list[tuple[State, int]]
    greedy_path: list[State]


def _numbered_alike(a: World, b: World) -> bool:
    return a.action_names == b.action_names and same_layout(a, b)


class Hands(QObject):
    changed = Signal()
    picked = Signal()
    judged = Signal(object)

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session = session
        self.modes: set[str] = set()
        self.spot: Spot | None = None
        self.cause: Cause | None = None  # the one of its updates that is looked into

    def set_mode(self, mode: str, on: bool) -> None:
        modes = self.modes = self.modes | {mode} if on else self.modes - {mode}

        def job(player: Player) -> None:
            camera = player.camera
            camera.driving, camera.predicting = DRIVE in modes, PREDICT in modes
            if on and mode == PREDICT and (told := camera.position(player.run)):
                camera.answered = told.number, told.place  # it has been seen

        if on and mode != GREEDY:
            self._session.pause()
        self._session.post(job)
        self._session.ask(GreedyPath, GreedyPath() if GREEDY in modes else None)
        self.changed.emit()

    def pick(self, spot: Spot | None, cause: Cause | None = None) -> None:
        self.spot, self.cause = spot, cause
        self.changed.emit()
        if spot:
            self.picked.emit()

    def click(self, state: State, action: int | None = None) -> None:
        """On a value, or without an action on its state's best. A driver is dropped there."""
        session = self._session
        if DRIVE in self.modes:
            self._act(lambda player: controls.drop(player.run.timeline, player.run.who, state))
        elif session.who < len(session.frames):
            frame = session.frames[session.who]
            column = frame.best_action(state) if action is None else action * frame.setup.learns_q
            self.pick(Spot.at(frame.setup, state, column))

    def drive(self, action: int) -> None:
        self._act(lambda player: controls.drive(player.run.timeline, player.run.who, action))

    def overwrite(self, value: float | None) -> None:
        if (spot := self.spot) is None or value is None:
            return
        session, made = self._session, list[Event]()

        def deed(player: Player) -> None:
            controls.overwrite(player.run.timeline, player.run.who, spot, value)
            made.append(player.run.timeline.future.events[-1])

        def take_back(player: Player) -> None:
            player.let_go()
            player.run.timeline.retract(made.pop())

        def redo() -> None:
            session.post(Player.let_go)
            session.post(deed)

        session.give_up_later_edits()
        session.undo_stack.push(Undoable("typed value", redo, lambda: session.post(take_back)))

    def _act(self, deed: Callable[[Player], None]) -> None:
        frame, world = self._session.frame, self._session.setup.world
        shown = frame and frame.setup.world
        if not (shown and type(shown) is type(world) and _numbered_alike(shown, world)):
            return  # it was meant for the world that is still on show
        self._session.pause()
        self._session.give_up_later_edits()
        self._session.post(Player.let_go)
        self._session.post(deed)

    def answer(self, typed: float | None) -> None:
        """None gives up."""
        frame = self._session.frame
        told = frame.explanation if frame else None
        if told is None or not told.asking:
            return

        def job(player: Player) -> None:
            if told.number > player.run.step:
                return
            whole = player.run.explain(told.number).at(told.index)
            verdict = Verdict(True, "") if typed is None else player.run.check_answer(typed, whole)
            if verdict.right:
                player.camera.answered = told.number, told.place
            self.judged.emit(verdict)

        self._session.post(job)

    def signs(self, frame: Frame) -> Signs:
        test = (self._session.answer(GreedyPath) or {}).get(frame.who)
        path = test.states if test and test.world is frame.setup.world else []
        if frame.who != self._session.who:
            return Signs(None, [], path)
        return Signs(
            self.spot.find_in(frame.setup) if self.spot else None, self._chain(frame.setup), path
        )

    def _chain(self, setup: Setup) -> list[tuple[State, int]]:
        """The picked value's chain of largest terms, in the world on show."""
        origin = self._session.answer(WhereFrom)
        found = (link.spot.find_in(setup) for link in origin.chain.links) if origin else ()
        return [each for each in found if each]

    def greedy_words(self) -> str:
        found, several = self._session.answers.get(GreedyPath), len(self._session.frames) > 1
        if not isinstance(found, dict):
            return str(found or "")
        return "   ".join(f"{who + 1}: " * several + test.words for who, test in found.items())

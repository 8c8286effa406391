"""The commands that the window sends to the worker thread, which executes them in order.

A command is plain data. `Player.execute` says what each one does, and a new frame follows it.
"""

from dataclasses import dataclass
from typing import ClassVar

from tdlab.config.value_ref import ValueRef
from tdlab.debugger.breakpoints import Condition
from tdlab.tape.record import State
from tdlab.timeline.events import GroupConfig
from tdlab.timeline.future import TimelineFuture
from tdlab.ui.worker.queries import Query
from tdlab.ui.worker.run_cache import RunSlot
from tdlab.ui.worker.withholding import Withholding


class Command:
    """The base of all commands."""

    # Whether the run plays afterwards, which the window shows at once. None leaves that as it is.
    playing: ClassVar[bool | None] = None
    # Panels send some commands by themselves, and those must not take a message off the screen.
    keeps_notice: ClassVar[bool] = False


# Playback


@dataclass(frozen=True)
class Play(Command):
    """Learn at the chosen speed."""

    playing = True


@dataclass(frozen=True)
class RunFast(Command):
    """Learn at full speed, for so many steps or episodes, or until a breakpoint is hit."""

    steps: int
    episodes: int
    until: Condition | None
    playing = True


@dataclass(frozen=True)
class FinishEpisode(Command):
    """Learn at full speed up to the first update of the episode's last step."""

    playing = True


@dataclass(frozen=True)
class Pause(Command):
    """Stop learning, and cancel a seek."""

    playing = False


@dataclass(frozen=True)
class MoveBy(Command):
    """Go forward or back by one line, update, step or episode."""

    forward: bool
    unit: str
    playing = False


@dataclass(frozen=True)
class Seek(Command):
    """Go to a step or to the end of an episode, whichever comes first."""

    step: int
    episodes: int
    future: TimelineFuture | None  # None stays in the current one
    update: int  # the index of the step's update to show, or -1 for the whole step
    playing = False


@dataclass(frozen=True)
class ExplainStep(Command):
    """Explain an earlier step without moving the run. None returns to the latest step."""

    step: int | None
    playing = False


@dataclass(frozen=True)
class SetSpeed(Command):
    """Set the steps per second of `Play`. None is full speed."""

    speed: float | None


# What frames and answers hold


@dataclass(frozen=True)
class SetExtras(Command):
    """Choose the optional arrays in `Frame.extras`."""

    names: frozenset[str]
    keeps_notice = True


@dataclass(frozen=True)
class Withhold(Command):
    """Keep a lesson's answer out of the frames. None shows everything again."""

    withholding: Withholding | None
    keeps_notice = True


@dataclass(frozen=True)
class SetQuery(Command):
    """Replace the standing query of one kind. None withdraws it."""

    kind: type[Query]
    query: Query | None
    keeps_notice = True


@dataclass(frozen=True)
class SetModes(Command):
    """Turn Drive and Predict on or off."""

    driving: bool
    predicting: bool
    current_update_seen: bool  # so Predict must not ask about it


@dataclass(frozen=True)
class CheckPrediction(Command):
    """Judge the user's prediction of an update, and reveal the update if it is right."""

    step: int
    update: int
    prediction: float | None  # None gives up, which reveals it too
    place: int  # `Explanation.update_number` of the update


@dataclass(frozen=True)
class FocusLearner(Command):
    """Choose which of the side-by-side learners the frames and queries are about."""

    learner_index: int


# Changes to the run


@dataclass(frozen=True)
class ChangeConfig(Command):
    """Change the parameters or the world at the current step, keeping what has been learned."""

    group_config: GroupConfig


@dataclass(frozen=True)
class SeekToLastEvent(Command):
    """Go to the step of the current future's last change, without interruption."""


@dataclass(frozen=True)
class Drive(Command):
    """Take one step with the user's action."""

    action: int


@dataclass(frozen=True)
class PlaceAgent(Command):
    """Move the agent to a state."""

    state: State


@dataclass(frozen=True, eq=False)
class OverwriteValue(Command):
    """Replace a learned value. It is compared by identity, so that `RevertValue` can name it."""

    value_ref: ValueRef
    value: float


@dataclass(frozen=True)
class RevertValue(Command):
    """Take an earlier `OverwriteValue` out of the timeline."""

    overwrite: OverwriteValue


# Other runs


@dataclass(frozen=True)
class SwitchRun(Command):
    """Make the slot's run the current one. An empty slot gets a new run of `group_config`."""

    slot: RunSlot
    group_config: GroupConfig
    learner_index: int
    playing = False


@dataclass(frozen=True)
class CopyRun(Command):
    """Copy the current run into a slot, with the learners that `order` lists by their index."""

    slot: RunSlot
    order: tuple[int, ...]

"""What a user may do to a run by hand, checked and turned into events."""

from tdlab.core.errors import InputError
from tdlab.core.record import State
from tdlab.engine.events import Drop, Overwrite
from tdlab.engine.learner import Learner
from tdlab.engine.setup import Setup
from tdlab.engine.spot import Spot, place_of
from tdlab.engine.timeline import Timeline
from tdlab.worlds.tabular import Tabular


def why_no_driving(setup: Setup) -> str:
    if setup.method.plans:
        return "This method sweeps the model, so there is no agent to drive."
    if setup.scripted:
        return "These episodes are written out, so there is nothing to choose. Edit them instead."
    return ""


def driven(timeline: Timeline, who: int) -> int:
    """Learners that are fed go where their leader is driven."""
    return who if timeline.lineup.leader is None else timeline.lineup.leader


def _check_can_drive(learner: Learner) -> None:
    if reason := why_no_driving(learner.setup):
        raise InputError(reason)
    learner.setup.check_world()
    if learner.machine.rule.is_busy():
        raise InputError("It is working through its batch. Go on to the end of the episode first.")


def drive(timeline: Timeline, who: int, action: int) -> None:
    learner = timeline.learners[who := driven(timeline, who)]
    _check_can_drive(learner)
    world, state = learner.setup.world, learner.next_state()
    if isinstance(world, Tabular) and not world.model.allowed_in(state[0])[action]:
        raise InputError(f"{world.name_state(state)} has no action {world.action_names[action]}.")
    timeline.drive(who, action)


def drop(timeline: Timeline, who: int, state: State) -> None:
    _check_can_drive(learner := timeline.learners[who])
    learner.setup.check_modelled("the agent cannot be put down in it")
    world = learner.setup.world
    if not world.can_act_in(state):
        raise InputError(f"The agent cannot set out from {world.name_state(state)}.")
    whom = (who,) if timeline.lineup.leader is None else tuple(range(len(timeline.learners)))
    timeline.happen(Drop(timeline.step, whom, place_of(world, state)))


def overwrite(timeline: Timeline, who: int, spot: Spot, value: float) -> None:
    timeline.happen(Overwrite(timeline.step, (who,), spot, value))

"""The episode on show as a row of TD errors, and how far back a method passes each."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdlab.algorithms.method import trace_decay
from tdlab.core.errors import InputError
from tdlab.core.record import State
from tdlab.core.tape import ENDED
from tdlab.engine.learner import Learner
from tdlab.engine.setup import Setup
from tdlab.engine.timeline import Timeline
from tdlab.engine.watch import NOT_CHOSEN

LONGEST = 120  # moves; of more, the latest


def credit_of(setup: Setup, count: int) -> np.ndarray:
    """[k]: the share of a TD error that goes to the value k steps before it."""
    settings, ago = setup.settings, np.arange(count)
    if "lambda" in settings:
        return trace_decay(settings) ** ago
    if "weights" in settings:
        reach = sum(weight * (ago < n) for n, weight in settings["weights"])
    else:
        reach = ago < (count if setup.method.episodic else settings.get("n", 1))
    return settings["gamma"] ** ago * reach


def credit_is_a_bound(setup: Setup) -> bool:
    """Whether the actions on the way scale it further."""
    averages = "target" in setup.settings or "sigma" in setup.settings
    return (averages and "n" in setup.settings) or (
        setup.method.traced and setup.method.greedy_target
    )


class Leg(NamedTuple):
    state: State
    action: int
    reward: float
    value: float  # of this state or pair, as it stood before this step's update
    next_value: float  # likewise of the next; 0 at the end
    trace: float  # after the latest step; NaN if no table of traces is kept


@dataclass(frozen=True)
class Episode:
    setup: Setup
    first: int  # the time of the first leg
    legs: list[Leg]
    last_state: State
    ended: bool

    @property
    def gamma(self) -> float:
        return self.setup.settings["gamma"]

    @property
    def errors(self) -> np.ndarray:
        """TD(0)'s δ, or with action values SARSA's."""
        return np.array([leg.reward + self.gamma * leg.next_value - leg.value for leg in self.legs])

    def return_from(self, start: int) -> float:
        """An episode that has not ended bootstraps from where it is."""
        rewards = [*(leg.reward for leg in self.legs[start:]), self.legs[-1].next_value]
        return float(np.dot(self.gamma ** np.arange(len(rewards)), rewards))

    def terms_from(self, start: int) -> np.ndarray:
        return self.gamma ** np.arange(len(self.legs) - start) * self.errors[start:]

    def remainder_from(self, start: int) -> float:
        """What G − V has beyond those terms, since values moved between one δ and the next."""
        pairs = zip(self.legs[start:], self.legs[start + 1 :], strict=False)
        moves = [after.value - leg.next_value for leg, after in pairs]
        return float(np.dot(self.gamma ** np.arange(1, len(moves) + 1), moves))

    def weights_from(self, start: int) -> np.ndarray:
        """[n − 1]: on the n-step return. The longest takes all that is left."""
        undiscounted = Setup(
            self.setup.world, self.setup.algorithm, {**self.setup.settings, "gamma": 1.0}
        )
        reach = credit_of(undiscounted, len(self.legs) - start)
        return reach - np.append(reach[1:], 0.0)


def episode_at(timeline: Timeline, who: int, step: int) -> Generator[float, None, Episode]:
    learner = timeline.learners[who] if step == timeline.step else timeline.visit(step, who)
    setup, recent, traces = learner.setup, learner.watch.recent(), learner.traces()
    if setup.method.plans:
        raise InputError("This method sweeps the model, so it has no episodes.")
    began = learner.count("last_began" if learner.count("began") == step else "began")
    rows = np.flatnonzero((recent.steps["moved"] != 0) & (recent.numbers > began))[-LONGEST:]
    if not len(rows):
        raise InputError("Take a step to see the episode.")
    steps, states = recent.steps[rows], recent.states[rows].astype(int if setup.finite else float)
    following = [*steps["action"][1:].tolist(), int(steps["next"][-1])]
    head, legs = timeline.playhead(saves=False), []
    for index, number in enumerate(recent.numbers[rows].tolist()):
        head.go_to(number - 1)
        then, (state, after) = head.team.learners[who], map(tuple, states[index].tolist())
        action, ended = int(steps["action"][index]), steps["ending"][index] == ENDED
        values = (
            _value(then, state, action),
            0.0 if ended else _value(then, after, following[index]),
        )
        kept = traces is not None and setup.finite
        trace = float(traces[state[0], action * setup.learns_q]) if kept else np.nan  # type: ignore[index]
        legs.append(Leg(state, action, float(steps["reward"][index]), *values, trace))
        yield index / len(rows)
    return Episode(setup, int(recent.numbers[rows[0]]) - began - 1, legs, after, bool(ended))


def _value(learner: Learner, state: State, action: int) -> float:
    """Of the best action, where none has been chosen yet."""
    values = learner.values_at(state)[: learner.setup.columns]
    return float(values.max() if action == NOT_CHOSEN else values[action * learner.setup.learns_q])

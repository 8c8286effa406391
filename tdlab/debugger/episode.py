"""The current episode as a sequence of TD errors, and how far back a method passes each one."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.debugger.tasks import Task
from tdlab.engine.learner import Learner
from tdlab.engine.step_log import NOT_CHOSEN
from tdlab.explain.components import ValueBlock, require_value_block
from tdlab.tape.record import State
from tdlab.tape.tape import TERMINATED
from tdlab.timeline.timeline import Timeline

MAX_STEPS = 120  # of a longer episode, only the latest are shown


def credit_of(config: RunConfig, count: int) -> np.ndarray:
    """Return, for each k below `count`, the share of a TD error that goes k steps back."""
    return config.method.credit(config.settings, np.arange(count))


class EpisodeStep(NamedTuple):
    """One transition, with the values as they were before its step's updates."""

    state: State
    action: int
    reward: float
    value: float  # V(S) or Q(S, A)
    next_value: float  # V(S′) or Q(S′, A′); 0 if S′ is terminal
    trace: float  # its eligibility trace after the latest step; NaN if there is no table of traces


@dataclass(frozen=True)
class EpisodeTrace:
    """The latest transitions of an episode. Each `start` below is an index into them."""

    config: RunConfig
    first: int  # the time t of the first transition here
    transitions: list[EpisodeStep]
    last_state: State
    terminated: bool
    by_action: bool  # the values are Q, and not V

    @property
    def gamma(self) -> float:
        return self.config.gamma

    @property
    def errors(self) -> np.ndarray:
        """The TD error of each transition: that of TD(0), or with action values that of SARSA."""
        gamma = self.gamma
        return np.array(
            [step.reward + gamma * step.next_value - step.value for step in self.transitions]
        )

    def return_from(self, start: int) -> float:
        """Return G. If the episode has not terminated, it bootstraps from the last state."""
        amounts = [
            *(step.reward for step in self.transitions[start:]),
            self.transitions[-1].next_value,
        ]
        return float(np.dot(self.gamma ** np.arange(len(amounts)), amounts))

    def terms_from(self, start: int) -> np.ndarray:
        """Return the terms γᵏδ, whose sum would be G − V if no value changed in the episode."""
        return self.gamma ** np.arange(len(self.transitions) - start) * self.errors[start:]

    def remainder_from(self, start: int) -> float:
        """Return the rest of G − V, which comes from values changing between one δ and the next."""
        drifts = [
            later.value - step.next_value for step, later in pairwise(self.transitions[start:])
        ]
        return float(np.dot(self.gamma ** np.arange(1, len(drifts) + 1), drifts))

    def weights_from(self, start: int) -> np.ndarray:
        """Return the weights of the 1-step, 2-step, … returns. The longest gets what is left."""
        undiscounted = {**self.config.settings, "gamma": 1.0}
        # The credit at lag k is the total weight of the returns that are longer than k steps.
        credit = self.config.method.credit(undiscounted, np.arange(len(self.transitions) - start))
        return credit - np.append(credit[1:], 0.0)


def episode_at(timeline: Timeline, learner_index: int, step: int) -> Task[EpisodeTrace]:
    """Replay the episode that a step belongs to, up to that step."""
    if step == timeline.step:
        learner = timeline.learners[learner_index]
    else:
        learner = timeline.learner_at(step, learner_index)
    config = learner.config
    if config.method.is_model_based:
        raise InputError("This method sweeps the model, so it has no episodes.")
    if config.method.maximises_average_reward:
        raise InputError("This method is for a task without episodes, so there is no return.")
    block = require_value_block(config)
    is_finite = config.world.is_finite
    traces = learner.traces() if is_finite else None

    episode_start = learner.count("episode_start")
    if episode_start == step:
        # The next episode has no steps yet, so take the one that has just ended.
        episode_start = learner.count("previous_episode_start")
    recent = learner.step_log.recent()
    is_move_of_episode = (recent.steps["moved"] != 0) & (recent.numbers > episode_start)
    rows = np.flatnonzero(is_move_of_episode)[-MAX_STEPS:]
    if len(rows) == 0:
        raise InputError("Take a step to see the episode.")
    numbers = recent.numbers[rows].tolist()
    logged = recent.steps[rows]
    state_pairs = recent.states[rows].astype(int if is_finite else float).tolist()
    actions = [*logged["action"].tolist(), int(logged["next"][-1])]

    playhead = timeline.playhead(saves=False)
    transitions = []
    for index, number in enumerate(numbers):
        playhead.go_to(number - 1)
        before = playhead.learner_group.learners[learner_index]
        state, next_state = map(tuple, state_pairs[index])
        action = actions[index]
        terminated = bool(logged["ending"][index] == TERMINATED)
        value = _value_of(before, block, state, action)
        next_value = 0.0 if terminated else _value_of(before, block, next_state, actions[index + 1])
        trace = np.nan
        if traces is not None:
            trace = float(traces[state[0], action if block.by_action else 0])
        reward = float(logged["reward"][index])
        transitions.append(EpisodeStep(state, action, reward, value, next_value, trace))
        yield index / len(numbers)
    first = numbers[0] - episode_start - 1
    return EpisodeTrace(config, first, transitions, next_state, terminated, block.by_action)


def _value_of(learner: Learner, block: ValueBlock, state: State, action: int) -> float:
    """Return V(s) or Q(s, a). If no action has been chosen yet, take the greedy one."""
    values = learner.values_at(state)[block.columns]
    if not block.by_action:
        return float(values[0])
    if action == NOT_CHOSEN:
        return float(values[learner.config.world.legal_actions(state)].max(initial=-np.inf))
    return float(values[action])

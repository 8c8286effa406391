"""Decides when a run that is counted in episodes is stuck in one of them.

Length alone proves nothing, since a random walk through a large maze takes many millions of steps.
So an episode that has outlasted `patience` counts as stuck only in one of these cases:

- No terminal state can be reached from where the agent is.
- The policy holds the agent in a loop, and learning does not make that loop less attractive.
- The states are continuous or the environment is live, so that neither can be proved, and a fixed
  budget is used up.
"""

from typing import NamedTuple

import numpy as np

from tdlab.config.divergence import ENDLESS_EPISODE_ADVICE, continuing_message
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.engine.loop import NO_LIMIT, EpisodeLoop
from tdlab.timeline.playhead import Playhead
from tdlab.worlds.finite.finite_world import FiniteWorld

PATIENCE = 1_000_000  # steps that any episode may take
PATIENCE_PER_STATE = 100
LIVE_PATIENCE = 200_000  # for a live environment, which is slow and about which nothing is known
# The steps that all remaining episodes may be expected to spend in a loop: about ten seconds.
LOOP_BUDGET = 1_000_000_000
# The same for continuous states, where each remaining episode is assumed to be as long as this one.
CONTINUOUS_BUDGET = 20_000_000
# Values that still fall after this many times the patience fall too slowly to free the agent.
FALLING_PATIENCE = 1000


class Stuck(InputError):
    """Raised when an episode will not end, so that waiting for more episodes is pointless."""


class _Snapshot(NamedTuple):
    """What one check of an episode leaves for the next to compare with."""

    state: int
    max_q: np.ndarray  # [state]


def patience(config: RunConfig) -> int:
    """Return the length below which no episode counts as stuck."""
    if not config.world.modelled:
        return LIVE_PATIENCE
    return max(PATIENCE, PATIENCE_PER_STATE * config.world.state_count)


class StuckDetector:
    """Checks long episodes at intervals, and compares each check with the one before.

    Call `check` between slices of learning. If no slice is longer than `steps_until_check`, the
    verdict and its step do not depend on how the work was sliced.
    """

    def __init__(self) -> None:
        self._episode: tuple[int, int] | None = None  # the (run, episode) that is being checked
        self._interval = 0  # steps between checks
        self._next_check = 0  # the length of the episode at which the next check is due
        self._previous: _Snapshot | None = None

    def steps_until_check(self, config: RunConfig, loop: EpisodeLoop, run: int = 0) -> int:
        """Return the number of steps that may be taken before `check` is called again."""
        if _always_ends(config, loop):
            return NO_LIMIT
        counters = loop.counters[0]
        first_interval = patience(config) // 2
        episode = (run, int(counters["episodes"]))
        if episode != self._episode:
            self._episode = episode
            self._interval = first_interval
            self._next_check = first_interval
            self._previous = None
        # Another episode may begin within the slice, and must not pass its own first check.
        return min(first_interval, self._next_check - int(counters["length"]))

    def check(self, config: RunConfig, loop: EpisodeLoop, last_episode: int, run: int = 0) -> None:
        """Raise `Stuck` if there is no point in waiting until `last_episode` has ended."""
        counters = loop.counters[0]
        if config.is_continuing and not _always_ends(config, loop):
            raise Stuck(continuing_message(config))
        if self.steps_until_check(config, loop, run) > 0 or counters["diverged"]:
            return
        length = int(counters["length"])
        episodes_left = last_episode - int(counters["episodes"])
        if not config.world.modelled:
            cause = "the environment neither terminates nor truncates it"
        elif config.finite:
            cause = self._finite_cause(config, loop, episodes_left)
        else:
            cause = _continuous_cause(length, episodes_left)
        self._next_check = length + self._interval
        if cause and length >= patience(config):
            raise Stuck(
                f"Episode {counters['episodes'] + 1:,} is stuck after {length:,} steps, "
                f"and may never end: {cause}. {ENDLESS_EPISODE_ADVICE}"
            )

    def check_playhead(self, playhead: Playhead, learner_index: int, last_episode: int) -> int:
        """Check a learner of a timeline, and return the steps to take before the next call.

        Replayed steps are not checked, nor those before a later event, which may free the agent.
        """
        future = playhead.future
        change_steps = future.latest_config.world.change_steps
        known_until = max(future.end, future.events[-1].step, *change_steps)
        if playhead.step < known_until:
            return known_until - playhead.step
        group = playhead.learner_group
        leader = group.group_config.leader
        learner = group.learners[learner_index if leader is None else leader]
        self.check(learner.config, learner.loop, last_episode)
        return self.steps_until_check(learner.config, learner.loop)

    def _finite_cause(self, config: RunConfig, loop: EpisodeLoop, episodes_left: int) -> str:
        """Return why the episode is stuck in a finite world, or "" if it may yet end."""
        world = FiniteWorld.require(config.world)
        counters = loop.counters[0]
        state = int(loop.env.state[0])
        values = loop.value_function.all_values().reshape(world.state_count, -1)
        max_q = _max_q(config, values)
        previous = self._previous
        self._previous = _Snapshot(state, max_q)
        if previous is None:
            return ""

        from tdlab.engine import exact_values  # imports scipy, which few runs need

        if not exact_values.can_end(world)[state]:
            return f"no terminal state can be reached from {world.name_state((state,))}"
        change = max_q - previous.max_q
        values_are_falling = change[previous.state] < 0 or change.sum() < 0
        if values_are_falling and counters["length"] < FALLING_PATIENCE * patience(config):
            return ""
        episodes = int(counters["episodes"])
        visits = exact_values.expected_visits(config, values, episodes, state, previous.state)
        # A random walk on a grid visits one state at most a few times the number of states.
        if visits > max(patience(config), LOOP_BUDGET / episodes_left):
            return _loop_cause(config, previous.state, float(counters["total"]))
        self._interval *= 2  # so that solving takes a vanishing fraction of a long walk
        return ""


def _always_ends(config: RunConfig, loop: EpisodeLoop) -> bool:
    """Return whether every episode is sure to end.

    Sweeps and recorded episodes are finite.
    """
    has_step_cap = loop.step_cap < NO_LIMIT
    is_finite_anyway = config.method.is_model_based or config.scripted
    return has_step_cap or is_finite_anyway


def _max_q(config: RunConfig, values: np.ndarray) -> np.ndarray:
    """Return each state's largest action value, or zeros if the policy ignores the values."""
    if not config.policy_depends_on_values:
        return np.zeros(len(values))
    model = config.world.model
    max_q = np.where(model.allowed(), values, -np.inf).max(axis=1)
    return np.where(model.acting, max_q, 0.0)


def _continuous_cause(length: int, episodes_left: int) -> str:
    if length * episodes_left < CONTINUOUS_BUDGET:
        return ""
    return "the agent does not reach the goal"


def _loop_cause(config: RunConfig, state: int, total_reward: float) -> str:
    """Return a clause on why the agent keeps returning to a state."""
    name = config.world.name_state((state,))
    if not config.policy_depends_on_values:
        return f"the {config.policy} policy keeps returning to {name}"
    symptom = f"the agent keeps returning to {name}"
    if total_reward > 0:
        return f"{symptom}, because it earns more by staying than by finishing"
    if config.policy == "epsilon-greedy" and config.epsilon == 0:
        return f"{symptom}, because its values favor that loop and with epsilon=0 it never explores"
    return f"{symptom}, because its values favor that loop and it explores too little to leave it"

"""The tape, on which the episode loop and the agent note what they do.

`Tape` passes the notes on to its observers and keeps nothing itself, so it compiles away.
`Recorder` is the subclass that remembers a step in full.

A target is a weighted sum of branches, as in a backup diagram. A branch is one transition: its
reward, terms for the stored values of its next state, and perhaps the return built just before.
"""

from typing import Any, NamedTuple

import numpy as np

from tdlab.core.compilable import compilable

NO_ACTION = -1

# How an action came to be selected.
GREEDY = 0
TIED = 1  # greedy, and so were others
EXPLORED = 2
GREEDY_BY_CHANCE = 3  # drawn for exploration, but greedy all the same
UNIFORM = 4
BY_FIXED_POLICY = 5  # by a fixed policy
AS_RECORDED = 6  # in a recorded episode
AS_EXPLORING_START = 7  # as an exploring start
BY_USER = 8  # by the user
AS_LEADER = 9  # as the leading learner did

# The role of a term in a target.
SAMPLED = 0  # the value of the action or state that came next
AVERAGED = 1  # one term of an expectation
BEST = 2  # the maximum
PICKED = 3  # the argmax, which adds nothing itself
PASSED_OVER = 4  # not the maximum, and so adds nothing
ONWARD = 5  # the return from the next state on
MEAN_RETURN = 6  # a mean of returns, which is no stored value
AVERAGE_REWARD = 7  # R̄, which is subtracted from the reward, and is no stored value either

# Annotations of a branch.
RATIO = 0  # the importance-sampling ratio ρ
SIGMA = 1
TIMES_SEEN = 2  # how often a batch holds this outcome
# The two parts of the ratio of one action: the branch's own, or for action values the next one.
TARGET_PROBABILITY = 50
BEHAVIOUR_PROBABILITY = 51
# Annotations of an update.
DRIFT = 3  # how far other updates have moved the value since it was read
COUNT = 4  # N, for α = 1/N
BEST_ACTION = 5  # of a maximum over the branches' actions
SKIPPED_UPDATE = 6  # the rule skipped its update
SWEEP = 7  # the number of the sweep over a batch
AGE = 8  # how many steps ago the updated state was left
DIRECT_GAIN = 9  # the gain of the part of an update that bypasses the traces
UPDATE_RATIO = 52  # ρ for the whole update: the product of its branches' ratios
ALPHA_BEFORE_RATIO = 53  # α, where the update's step size is made from it and ρ
EARLIER_TOTAL_RATIO = 54  # C, the sum of the ratios of a value's earlier returns
# Annotations of a step of dynamic programming.
STEPS_INTO_SWEEP = 20  # with two arrays, how many steps ago the values that it reads were copied
POLICY_NUMBER = 21  # how many improvements have changed the policy
EVALUATION_SWEEP = 22  # the number of the sweep within an evaluation
POLICY_CHANGED = 23  # in an improvement, how many greedy actions replace the old ones; 0 if none
POLICY_CHANGES = 24  # at the end of an improvement, how many states it has changed
# Annotations of an update of an actor.
PROBABILITY_OF_TAKEN = 30  # π(a | S), if a is the action that was taken
PROBABILITY_OF_OTHER = 31  # the same, if it is not
# Annotations of planning with a learned model.
PLANNING_UPDATE = 40  # the number of this update among those that the step simulates, from 1
BONUS = 41  # of a branch: the part of its reward that is a bonus for exploration
STEPS_SINCE_TRIED = 42  # τ
PRIORITY = 43  # with which the updated pair was queued
PRIORITY_OF_MOVE = 44  # of the step's real transition
# Annotations of learning from a minibatch.
SAMPLE_AGE = 70  # of an update: how many steps ago its transition was made
BUFFER_SIZE = 71  # of the step: how many transitions are stored
TARGET_AGE = 72  # of the step: how many steps lie between the target network's copy and this one
TARGET_COPIED = 73  # of the step: it ended with a new copy

# How a step leaves its episode.
ONGOING = 0
TERMINATED = 1
TRUNCATED = 2


@compilable
class NullObserver(NamedTuple):
    """Stands in for any observer of a tape. Its methods do nothing, and compile to nothing."""

    unused: int = 0  # numba cannot call a method of an empty tuple

    # As a step log

    def note_choice(self, action: int, how: int) -> None:
        pass

    def note_departure(self, state: np.ndarray, key: int, action: int) -> None:
        pass

    def note_landing(self, landing: int) -> None:
        pass

    def note_arrival(self, state: np.ndarray, reward: float) -> None:
        pass

    def note_update(self, key: int, action: int, old: float, delta: float, new: float) -> None:
        pass

    def note_increment(self) -> None:
        pass

    def note_ending(self, ending: int) -> None:
        pass

    def apply_teleport(self, state: np.ndarray) -> None:
        pass

    # As an action override

    def next_forced_action(self, step_log: Any) -> tuple[int, int]:
        return NO_ACTION, 0

    # As a watchpoint

    def observe_update(
        self,
        step_log: Any,
        value_function: Any,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
    ) -> None:
        pass

    def should_stop(self, step_log: Any, value_function: Any, policy: Any, rule: Any) -> bool:
        return False


@compilable
class Tape(NamedTuple):
    """Each observer has the methods of its section of `NullObserver`. The classes that fill these
    fields lie in `engine`, above this package."""

    step_log: Any = NullObserver()  # keeps the recent steps and running totals for the window
    action_override: Any = NullObserver()  # gives actions in place of the policy
    watchpoint: Any = NullObserver()  # follows one value, or stops the run on a condition

    # The loop's notes

    def forced_action(self) -> tuple[int, int]:
        """The action that overrides the policy's next choice, or NO_ACTION; and who gave it."""
        return self.action_override.next_forced_action(self.step_log)

    def on_action(self, action: int, how: int) -> None:
        """An action has been selected."""
        self.step_log.note_choice(action, how)

    def on_departure(self, state: np.ndarray, key: int, action: int) -> None:
        """The agent is about to take this action in this state."""
        self.step_log.note_departure(state, key, action)

    def on_outcome(self, move: int, landing: int) -> None:
        """A finite world has sampled this move, which led to `landing` before any restart."""
        self.step_log.note_landing(landing)

    def on_arrival(self, state: np.ndarray, key: int, reward: float) -> None:
        """The environment has returned this next state and reward."""
        self.step_log.note_arrival(state, reward)

    def on_step_end(self, ending: int) -> None:
        self.step_log.note_ending(ending)

    # The agent's notes

    def is_recording(self) -> bool:
        """Whether terms are kept. If not, those that add nothing to a target can be left out."""
        return False

    def branch(
        self, share: float, action: int, reward: float, next_state: int, terminated: bool
    ) -> float:
        """Open a branch and return its reward. The caller multiplies its sum by its share."""
        return reward

    def value_term(self, role: int, gamma: float, share: float, action: int, value: float) -> float:
        """Add a term to the open branch, and return what it adds to the target."""
        return gamma * share * value

    def annotate(self, kind: int, number: float) -> None:
        """Annotate the open branch or the next update."""

    def note_factors(self, factors: tuple[float, ...]) -> None:
        """The next update adds the product of these numbers, and has no target."""

    def keep(self, time: int) -> None:
        """The open branches form the return from this time, for an ONWARD term or `recall`."""

    def recall(self, time: int) -> None:
        """The return that was kept for this time is the target of the next update."""

    def scale_target(self, factor: float, target: float) -> float:
        """Multiply the target of the next update, and all its branches' shares, by a factor."""
        return factor * target

    def on_write(
        self,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
        gain: float,
        new: float,
    ) -> None:
        """A value has been updated. `gain` is its change for each unit of α δ: 1 in a table."""
        self.step_log.note_update(key, action, old, target - old, new)

    def incremented(
        self,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
        gain: float,
        new: float,
    ) -> None:
        """As for an update, but an increment has no TD error for the log and its statistics."""
        self.step_log.note_increment()

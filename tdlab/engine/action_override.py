"""Actions that replace the policy's choices: the user's while driving, or a leader's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdlab.core.compilable import compilable
from tdlab.engine.step_log import HAS_MOVED, LOGGED, StepLog
from tdlab.tape.tape import NO_ACTION


@compilable
class ActionOverride(NamedTuple):
    """A list of actions that the agent must take over a range of steps."""

    action_sequence: np.ndarray  # A and A′ for each step in turn; NO_ACTION leaves it to the policy
    first_step: int  # the number of steps taken before the first of them
    choice_kind: int  # what the tape records as the reason for each action

    def next_forced_action(self, step_log: StepLog) -> tuple[int, int]:
        """Return the action to choose now, or NO_ACTION, and the kind of choice that it is."""
        if len(self.action_sequence) == 0:
            return NO_ACTION, 0
        counters = step_log.tally
        index = 2 * (counters[LOGGED] - self.first_step) + counters[HAS_MOVED]
        action = (
            int(self.action_sequence[index]) if index < len(self.action_sequence) else NO_ACTION
        )
        return action, self.choice_kind


def new_action_override(
    actions: Sequence[int] | np.ndarray = (), first_step: int = 0, choice_kind: int = 0
) -> ActionOverride:
    """Return an override with these actions. Without any, it overrides nothing."""
    return ActionOverride(np.array(actions, np.int64), first_step, choice_kind)

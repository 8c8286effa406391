"""The softmax policy of an actor, which is computed in every step and so has a class of its own."""

import math
from collections.abc import Sized
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen, unsigned
from tdlab.core.compilable import compilable, compilable_like
from tdlab.core.rng import Rng
from tdlab.policies.policy import Policy
from tdlab.policies.schedules import Schedule
from tdlab.tape import tape as notes
from tdlab.tape.tape import Tape
from tdlab.values.value_function import Readable

NO_STATE = -1
TABLE_RANGE = 40  # an action whose preference is lower than the best by more is never drawn
COARSE_BITS, FINE_BITS = 8, 9  # the binary places of x that each of the two tables covers
POINTS_PER_UNIT = 2.0 ** (COARSE_BITS + FINE_BITS)
FINE_MASK = 2**FINE_BITS - 1
COARSE_EXPONENTIALS = frozen(
    np.array([math.exp(-i / 2**COARSE_BITS) for i in range(TABLE_RANGE << COARSE_BITS)])
)
FINE_EXPONENTIALS = frozen(np.array([math.exp(-i / POINTS_PER_UNIT) for i in range(FINE_MASK + 1)]))


@compilable
def exp_of_negated(x: float) -> float:
    """exp(−x) for x ≥ 0, to within rounding, from two tables and a short Taylor series.

    A kernel can inline this, whereas a call of `math.exp` makes it save all its registers.
    """
    if x == 0.0:  # as for the best action
        return 1.0
    if not x < TABLE_RANGE:
        return 0.0
    scaled = x * POINTS_PER_UNIT
    point = unsigned(scaled)
    r = point - scaled
    series = 1.0 + r * (1.0 / POINTS_PER_UNIT + r * (0.5 / POINTS_PER_UNIT / POINTS_PER_UNIT))
    return COARSE_EXPONENTIALS[point >> FINE_BITS] * FINE_EXPONENTIALS[point & FINE_MASK] * series


class ActorPolicy(NamedTuple):
    """Has the fields and methods of `Policy`, for the one kind of policy that an actor follows."""

    actions: Sized
    kind: int
    epsilon: Schedule
    temperature: float
    first_of_ties: bool
    legal: np.ndarray
    fixed: np.ndarray
    probabilities: np.ndarray
    rng: Rng
    sampled_state: np.ndarray  # one number: the state that `act` left `probabilities` for, if any

    def compute_probabilities(self, values: Readable, state: int, kind: int) -> None:
        # With a constant in each call, the usual case compiles to a copy that tests no action.
        if len(self.legal) == 0:
            self.compute_softmax(values, state, False)
        else:
            self.compute_softmax(values, state, True)

    def compute_softmax(self, values: Readable, state: int, may_be_illegal: bool) -> None:
        largest = -math.inf
        for action in range(len(self.actions)):
            if not may_be_illegal or self.legal[state, action]:
                largest = max(largest, values.read(state, action))
        total = 0.0
        for action in range(len(self.actions)):
            weight = 0.0
            if not may_be_illegal or self.legal[state, action]:
                weight = exp_of_negated(largest - values.read(state, action))
            self.probabilities[action] = weight
            total += weight
        scale = 1.0 / max(total, 1.0)  # the total is less only if the preferences have diverged
        for action in range(len(self.actions)):
            self.probabilities[action] *= scale

    def act(self, values: Readable, state: int, tape: Tape) -> int:
        uniform = self.rng.random()
        self.sampled_state[0] = state
        self.compute_probabilities(values, state, self.kind)
        selected = self.action_at(uniform)
        how = notes.GREEDY
        for action in range(len(self.actions)):
            if self.probabilities[action] > self.probabilities[selected]:
                how = notes.EXPLORED
        tape.on_action(selected, how)
        return selected

    def action_at(self, remaining: float) -> int:
        """The action at which the cumulative probability passes a number from 0 to 1."""
        # Once the policy is nearly sure, the processor predicts where this loop ends, and goes on
        # to the next step without waiting for the probabilities.
        for action in range(len(self.actions)):
            remaining -= self.probabilities[action]
            if remaining < 0.0:
                return action
        last = len(self.actions) - 1  # Rounding has left the sum of the probabilities below 1.
        while last > 0 and not self.probabilities[last] > 0.0:
            last -= 1
        return last

    def recall_probabilities(self, values: Readable, state: int) -> None:
        if self.sampled_state[0] != state:  # the action came from outside
            self.compute_probabilities(values, state, self.kind)
        self.sampled_state[0] = NO_STATE


compilable_like(Policy, ActorPolicy)


def as_actor_policy(policy: Policy) -> ActorPolicy:
    return ActorPolicy._make((*policy, np.full(1, NO_STATE)))

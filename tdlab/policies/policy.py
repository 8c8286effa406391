"""Every kind of policy. They are one class, so that switching among them needs no new kernel."""

import math
from collections.abc import Mapping, Sized
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.arrays import absent
from tdlab.core.compilable import compilable, out_of_line
from tdlab.core.rng import Rng
from tdlab.policies.schedules import Schedule, schedule_of
from tdlab.tape import tape as notes
from tdlab.tape.tape import Tape
from tdlab.values.value_function import Readable

# The kinds of policy. Those below UNIFORM depend on the action values. SAME, as a target policy,
# stands for the behaviour policy.
EPSILON_GREEDY, SOFTMAX, GREEDY, UNIFORM, FIXED, SAME = range(6)
KINDS = {
    "epsilon-greedy": EPSILON_GREEDY,
    "softmax": SOFTMAX,
    "greedy": GREEDY,
    "uniform": UNIFORM,
    "fixed": FIXED,
    "optimal": FIXED,
    "same": SAME,
}


@compilable
class Policy(NamedTuple):
    """Selects actions from action values. A state is the key by which those values know it."""

    actions: Sized  # only its length counts
    kind: int
    epsilon: Schedule
    temperature: float
    first_of_ties: bool  # otherwise ties are broken at random
    legal: np.ndarray  # [state, action]; it has no rows if every action always is
    fixed: np.ndarray  # [state, action] probabilities of a fixed policy; no rows if none is used
    probabilities: np.ndarray  # [action]: the result of `compute_probabilities`
    rng: Rng

    def is_legal(self, state: int, action: int) -> bool:
        return len(self.legal) == 0 or self.legal[state, action]

    def note_mask(self, env: Any, state: int) -> None:
        """Learn which actions the environment allows in its new state. See `MaskedPolicy`."""

    def legal_value(self, values: Readable, state: int, action: int) -> float:
        """An action's value, or −∞ if it is illegal. A table stores that, but features cannot."""
        return values.read(state, action) if self.is_legal(state, action) else -math.inf

    def best(self, values: Readable, state: int) -> tuple[int, float, int]:
        """The first action with the largest value, that value, and how many actions have it."""
        # With a constant in each call, the usual case compiles to a copy that tests no action.
        if len(self.legal) == 0:
            return self.scan_for_best(values, state, False)
        return self.scan_for_best(values, state, True)

    def scan_for_best(
        self, values: Readable, state: int, may_be_illegal: bool
    ) -> tuple[int, float, int]:
        """As `best`."""
        first = 0
        largest = self.legal_value(values, state, 0) if may_be_illegal else values.read(state, 0)
        ties = 1
        # This compiles to code without branches, which the processor would often mispredict.
        for action in range(1, len(self.actions)):
            if may_be_illegal:
                value = self.legal_value(values, state, action)
            else:
                value = values.read(state, action)
            first, ties = (action, 1) if value > largest else (first, ties + int(value == largest))
            largest = max(largest, value)
        return first, largest, ties

    def break_tie(self, values: Readable, state: int, first: int, largest: float, ties: int) -> int:
        """One of the greedy actions, given the results of `best`."""
        action = first
        if ties > 1 and not self.first_of_ties:
            for _ in range(self.rng.integers(ties)):
                action += 1
                while self.legal_value(values, state, action) != largest:
                    action += 1
        return action

    def random_action(self, state: int) -> int:
        """One of the state's legal actions, uniformly."""
        action = self.rng.integers(len(self.actions))
        while not self.is_legal(state, action):
            action = self.rng.integers(len(self.actions))
        return action

    def act(self, values: Readable, state: int, tape: Tape) -> int:
        """Sample an action, and note on the tape how it came about."""
        if self.kind == EPSILON_GREEDY:
            action, largest, ties = self.best(values, state)
            if self.rng.random() < self.epsilon.in_state(state):
                action = self.random_action(state)
                is_greedy = values.read(state, action) == largest
                how = notes.GREEDY_BY_CHANCE if is_greedy else notes.EXPLORED
            else:
                action = self.break_tie(values, state, action, largest, ties)
                how = notes.GREEDY if ties == 1 else notes.TIED
        elif self.kind == UNIFORM:
            action = self.random_action(state)
            how = notes.UNIFORM
        else:
            action, how = self.sample(values, state)
        tape.on_action(action, how)
        return action

    @out_of_line
    def sample(self, values: Readable, state: int) -> tuple[int, int]:
        """An action drawn from the probabilities of any kind of policy, and how it came about."""
        self.compute_probabilities(values, state, SAME)
        remaining = self.rng.random()
        selected = 0
        largest = 0.0
        for action in range(len(self.actions)):
            if remaining >= 0.0 and self.probabilities[action] > 0.0:
                selected = action
            remaining -= self.probabilities[action]
            largest = max(largest, self.probabilities[action])
        if self.kind == FIXED:
            return selected, notes.BY_FIXED_POLICY
        return selected, notes.GREEDY if self.probabilities[selected] == largest else notes.EXPLORED

    def recall_probabilities(self, values: Readable, state: int) -> None:
        """Fill `probabilities` for the state of this step, unless `act` has just done that."""
        self.compute_probabilities(values, state, SAME)

    def compute_probabilities(self, values: Readable, state: int, kind: int) -> None:
        """Fill `probabilities` with π(a | s) for this kind of policy, or for SAME with its own.

        Every kind is a distribution in proportion to weights, mixed with a greedy policy.
        """
        if kind == SAME:
            kind = self.kind
        # Uniform and fixed policies read no value, so they also serve methods that learn only V.
        first, largest, ties = self.best(values, state) if kind < UNIFORM else (0, 0.0, 1)
        total = 0.0
        for action in range(len(self.actions)):
            weight = 1.0 if self.is_legal(state, action) else 0.0
            if kind == SOFTMAX:  # the exponent is at most 0, so nothing overflows
                value = self.legal_value(values, state, action)
                weight = math.exp((value - largest) / self.temperature)
            elif kind == FIXED:
                weight = self.fixed[state, action]
            self.probabilities[action] = weight
            total += weight
        weighted_part = 1.0
        if kind == EPSILON_GREEDY:
            weighted_part = self.epsilon.in_state(state)
        elif kind == GREEDY:
            weighted_part = 0.0
        greedy_part = (1.0 - weighted_part) / (1 if self.first_of_ties else ties)
        for action in range(len(self.actions)):
            self.probabilities[action] *= weighted_part / total
            if greedy_part and (
                action == first
                if self.first_of_ties
                else self.legal_value(values, state, action) == largest
            ):
                self.probabilities[action] += greedy_part


def new_policy(
    actions: Sized,
    settings: Mapping[str, Any],
    rng: Rng,
    legal: np.ndarray | None = None,
    fixed: np.ndarray | None = None,
    states: int = 0,
) -> Policy:
    return Policy(
        actions=actions,
        kind=KINDS[settings.get("policy", "uniform")],
        epsilon=schedule_of("epsilon", settings.get("epsilon", 0.0), settings, states),
        temperature=settings.get("temperature", 1.0),
        first_of_ties=settings.get("ties") == "first",
        legal=absent(bool) if legal is None else legal,
        fixed=absent() if fixed is None else fixed,
        probabilities=np.zeros(len(actions)),
        rng=rng,
    )


def fill_probabilities(
    policy: Policy, values: Readable, states: np.ndarray, probabilities: np.ndarray
) -> None:
    """The kernel that writes π(a | s) for these states of a table into [state, action]."""
    for state in states:
        policy.compute_probabilities(values, state, SAME)
        for action in range(len(policy.actions)):
            probabilities[state, action] = policy.probabilities[action]

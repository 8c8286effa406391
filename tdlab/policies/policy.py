"""ε-greedy, softmax and uniform choice. They are one type, so switching needs no new kernel."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tdlab.core import tape as marks
from tdlab.core.compilable import compilable
from tdlab.core.stream import Stream
from tdlab.core.tape import Tape
from tdlab.values.store import Store

EPSILON_GREEDY, SOFTMAX, UNIFORM = range(3)
KINDS = {"epsilon-greedy": EPSILON_GREEDY, "softmax": SOFTMAX, "uniform": UNIFORM}


@compilable
class Policy(NamedTuple):
    actions: tuple[int, ...]  # a tuple's length is known when compiling, so its loops unroll
    kind: int
    epsilon: float
    temperature: float
    chances: np.ndarray  # what `weigh` last found
    luck: Stream

    def best(self, store: Store, key: int) -> tuple[int, float, int]:
        """The first best action, its value, and how many actions share that value."""
        first, top, ties = 0, store.read(key, 0), 1
        for action in range(1, len(self.actions)):  # no branches: they would be mispredicted
            value = store.read(key, action)
            first, ties = (action, 1) if value > top else (first, ties + int(value == top))
            top = max(top, value)
        return first, top, ties

    def act(self, store: Store, key: int, tape: Tape) -> int:
        if self.kind == UNIFORM:  # reads no value, so it also serves a store of state values
            action = self.luck.below(len(self.actions))
            tape.chose(action, marks.UNIFORM)
            return action
        action, top, ties = self.best(store, key)
        how = marks.GREEDY if ties == 1 else marks.TIED
        if self.kind == SOFTMAX:
            action = self.sample(store, key)
            how = how if store.read(key, action) == top else marks.EXPLORED
        elif self.luck.draw() < self.epsilon:
            action = self.luck.below(len(self.actions))
            how = marks.GREEDY_BY_CHANCE if store.read(key, action) == top else marks.EXPLORED
        elif ties > 1:
            for _ in range(self.luck.below(ties)):
                action += 1
                while store.read(key, action) != top:
                    action += 1
        tape.chose(action, how)
        return action

    def sample(self, store: Store, key: int) -> int:
        self.weigh(store, key, False)
        left, picked = self.luck.draw(), 0
        for action in range(len(self.actions)):
            if left >= 0.0 and self.chances[action] > 0.0:
                picked = action
            left -= self.chances[action]
        return picked

    def weigh(self, store: Store, key: int, greedy: bool) -> None:
        """Fill `chances` with π(a | s), of this policy or of the greedy one."""
        _, top, ties = self.best(store, key)
        count = len(self.actions)
        if self.kind == SOFTMAX and not greedy:
            total = 0.0
            for action in range(count):  # exponents are at most 0, so nothing overflows
                weight = math.exp((store.read(key, action) - top) / self.temperature)
                self.chances[action], total = weight, total + weight
            for action in range(count):
                self.chances[action] /= total
        else:
            epsilon = 0.0 if greedy else self.epsilon
            for action in range(count):
                bonus = (1.0 - epsilon) / ties if store.read(key, action) == top else 0.0
                self.chances[action] = epsilon / count + bonus


def new_policy(actions: int, settings: Mapping[str, Any], luck: Stream) -> Policy:
    kind = KINDS[settings["policy"]]
    epsilon, temperature = settings.get("epsilon", 1.0), settings.get("temperature", 1.0)
    return Policy(tuple(range(actions)), kind, epsilon, temperature, np.zeros(actions), luck)


def fill_chances(policy: Policy, store: Store, chances: np.ndarray) -> None:
    """π(a | s) for every state of a table."""
    for state in range(len(chances)):
        policy.weigh(store, state, False)
        for action in range(len(policy.actions)):
            chances[state, action] = policy.chances[action]

"""What a rule works with: the step just taken, and the agent that it teaches."""

from typing import Any, NamedTuple

import numpy as np

from tdlab.core.compilable import compilable
from tdlab.core.tape import AS_WRITTEN, AVERAGED, COUNT, NO_ACTION, Tape
from tdlab.policies.policy import Fading, Policy
from tdlab.worlds.world import Sampler


class Step(NamedTuple):
    """S, A, R, S′, with the states as the store's keys."""

    key: int
    action: int
    reward: float
    after: int
    ended: bool  # S′ is terminal
    last: bool  # of its episode, which a step cap also brings about


@compilable
class StepSizes(NamedTuple):
    alpha: Fading
    counts: np.ndarray  # [state, action] for α = 1/N; otherwise no rows
    runaway: float
    wildest: np.ndarray  # the latest value written beyond `runaway`, or 0

    def next_size(self, key: int, action: int, tape: Tape) -> float:
        if len(self.counts) == 0:
            return self.alpha.current[0]
        self.counts[key, action] += 1
        tape.aside(COUNT, self.counts[key, action])
        return 1.0 / self.counts[key, action]

    def check(self, value: float) -> None:
        if not abs(value) < self.runaway:
            self.wildest[0] = value


@compilable
class Agent(NamedTuple):
    store: Any
    policy: Policy
    sizes: StepSizes
    world: Sampler  # only to ask whether it dictates the next action

    def value(self, key: int, action: int) -> float:
        return self.store.read(key, action)

    def choose(self, key: int, tape: Tape) -> int:
        action, how = self.world.dictated(), AS_WRITTEN
        if action == NO_ACTION:
            action, how = tape.ordered()
        if action == NO_ACTION:
            return self.policy.act(self.store, key, tape)
        tape.chose(action, how)
        return action

    def plus_expected(self, total: float, key: int, kind: int, gamma: float, tape: Tape) -> float:
        """total + γ Σ π(a | s) Q(s, a), for a kind of policy."""
        self.policy.weigh(self.store, key, kind)
        for action in range(len(self.policy.actions)):
            if self.policy.allows(key, action):
                chance = self.policy.chances[action]
                total += tape.value_term(AVERAGED, gamma, chance, action, self.value(key, action))
        return total

    def move_toward(self, target: float, key: int, action: int, decay: float, tape: Tape) -> None:
        """value ← value + α δ, passed back along traces if the store has them."""
        alpha, old = self.sizes.next_size(key, action, tape), self.value(key, action)
        reach = self.store.nudge(key, action, alpha * (target - old), decay)
        self.report(key, action, old, target, alpha, reach, tape)

    def descend(
        self,
        target: float,
        key: int,
        action: int,
        after: int,
        chosen: int,
        gamma: float,
        tape: Tape,
    ) -> None:
        """Down the full gradient of ½δ², where the target holds gamma × Q(after, chosen)."""
        alpha, old = self.sizes.next_size(key, action, tape), self.value(key, action)
        reach = self.store.nudge_pair(key, action, alpha * (target - old), after, chosen, -gamma)
        self.report(key, action, old, target, alpha, reach, tape)

    def set_to(self, target: float, key: int, action: int, tape: Tape) -> None:
        old, self.store.weights[key, action] = self.value(key, action), target
        self.report(key, action, old, target, 1.0, 1.0, tape)

    def report(
        self,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
        reach: float,
        tape: Tape,
    ) -> None:
        new = self.value(key, action)
        self.sizes.check(new)
        tape.lookout.examine(tape.watch, self.store, key, action, old, target, alpha)
        tape.wrote(key, action, old, target, alpha, reach, new)

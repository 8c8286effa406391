"""One state's Bellman equation, with the values that the learner has."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.record import State
from tdlab.core.stream import new_stream
from tdlab.core.tape import Tape
from tdlab.engine.learner import Learner
from tdlab.engine.setup import Setup
from tdlab.policies.policy import FIXED, GREEDY, SAME
from tdlab.worlds.finite import ENDS, RESTARTS
from tdlab.worlds.tabular import Tabular
from tdlab.worlds.world import World


class Outcome(NamedTuple):
    chance: float
    reward: float
    after: State | None  # None at the end
    value: float


@dataclass(frozen=True)
class Equation:
    setup: Setup
    state: State
    action: int  # whose equation is asked for, where values belong to actions
    greedy: bool  # the optimality equation
    chances: dict[int, float]  # π, by action
    stored: np.ndarray  # [column]
    outcomes: dict[int, list[Outcome]]

    def backup(self, action: int) -> float:
        gamma = self.setup.settings["gamma"]
        return sum(o.chance * (o.reward + gamma * o.value) for o in self.outcomes[action])

    def q(self, action: int) -> float:
        return float(self.stored[action]) if self.setup.learns_q else self.backup(action)

    @property
    def v(self) -> float:
        if self.greedy:
            return max(map(self.q, self.outcomes))
        return sum(chance * self.q(action) for action, chance in self.chances.items())

    @property
    def sides(self) -> tuple[float, float]:
        """The stored value, and what its neighbours say that it should be."""
        if self.setup.learns_q:
            return self.q(self.action), self.backup(self.action)
        return float(self.stored[0]), self.v


def equation_of(learner: Learner, state: State, column: int) -> Equation:
    setup, world = learner.setup, learner.setup.world
    setup.check_world()
    setup.check_modelled("its equations are not known")
    if not world.can_act_in(state):
        raise InputError(f"No action is taken in {world.name_state(state)}, so it has no equation.")
    allowed = world.model.allowed_in(state[0]) if isinstance(world, Tabular) else None
    actions = [a for a in range(len(world.action_names)) if allowed is None or allowed[a]]
    settings, plans_best = setup.settings, "policy" not in setup.settings
    greedy = plans_best or setup.method.greedy_target or settings.get("target") == "greedy"
    kind = GREEDY if greedy else FIXED if settings.get("target") == "fixed" else SAME

    def chances_in(place: State) -> np.ndarray:
        policy, lens = learner.machine.policy, learner.lens(place)
        policy = policy._replace(chances=policy.chances.copy())
        learner.machine.store.peek(lens)
        policy.weigh(lens, int(place[0]) if setup.finite else 0, kind)
        return policy.chances

    def value_in(place: State | None) -> float:
        if place is None:
            return 0.0
        values = learner.values_at(place)[: setup.columns]
        if not setup.learns_q:
            return float(values[0])
        chances = chances_in(place)
        return float(chances[chances > 0] @ values[chances > 0])

    outcomes = {
        action: [
            Outcome(chance, reward, after, value_in(after))
            for (reward, after), chance in outcomes_of(world, state, action).items()
        ]
        for action in actions
    }
    chances = {} if plans_best else {a: float(chances_in(state)[a]) for a in actions}
    action = column % setup.columns if column % setup.columns in actions else actions[0]
    return Equation(setup, state, action, greedy, chances, learner.values_at(state), outcomes)


def outcomes_of(world: World, state: State, action: int) -> dict[tuple[float, State | None], float]:
    if not isinstance(world, Tabular):
        car = world.sampler(new_stream())
        car.state[:] = state
        reward, ended = car.take(action, Tape())
        return {(reward, None if ended else tuple(car.state.tolist())): 1.0}
    model, found = world.model, defaultdict[tuple[float, State | None], float](float)
    chances = model.chances[min(state[0], len(model.chances) - 1), action].tolist()
    for move, chance in zip(model.moves[action], chances, strict=True):
        reward, to, fate = model.outcomes[state[0], move].item()
        starts = zip(model.starts.tolist(), model.start_chances.tolist(), strict=True)
        for after, share in starts if fate == RESTARTS else [(to, 1.0)]:
            found[reward, None if fate == ENDS else (after,)] += chance * share
    return {outcome: chance for outcome, chance in found.items() if chance}

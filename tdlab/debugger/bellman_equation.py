"""One state's Bellman equation, with the learner's values put in."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.engine.learner import Learner
from tdlab.explain.components import ValueBlock, require_value_block
from tdlab.policies.policy import FIXED, GREEDY, SAME
from tdlab.tape.record import State
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.finite.model import RESTARTS, TERMINATES
from tdlab.worlds.world import World

# The probability of each (reward, next state). The next state is None if the episode terminates.
OutcomeProbabilities = dict[tuple[float, State | None], float]


class Outcome(NamedTuple):
    """One thing that can follow an action."""

    probability: float
    reward: float
    next_state: State | None  # None if the episode terminates
    value: float  # of the next state, under the target policy


@dataclass(frozen=True)
class Equation:
    """The numbers on both sides of a Bellman equation."""

    config: RunConfig
    state: State
    action: int  # whose equation it is, if `by_action`
    by_action: bool  # the learned values are Q, and not V
    greedy: bool  # it is the optimality equation
    probabilities: dict[int, float]  # of each action under the target policy
    stored: np.ndarray  # the state's learned values: [action], or just V
    outcomes: dict[int, list[Outcome]]  # of each legal action
    average_reward: float | None  # R̄, if the values are differential

    def backup(self, action: int) -> float:
        """Return the expectation of R + γ V(S′) after this action, less any R̄."""
        gamma = self.config.gamma
        total = sum(o.probability * (o.reward + gamma * o.value) for o in self.outcomes[action])
        return total - (self.average_reward or 0.0)

    def q(self, action: int) -> float:
        """Return Q(s, a): the learned value if there is one, and otherwise its backup."""
        return float(self.stored[action]) if self.by_action else self.backup(action)

    @property
    def v(self) -> float:
        """V(s), as the maximum or the expectation of `q`."""
        if self.greedy:
            return max(map(self.q, self.outcomes))
        return sum(p * self.q(action) for action, p in self.probabilities.items())

    @property
    def sides(self) -> tuple[float, float]:
        """The learned value, and what the equation says that it should be."""
        if self.by_action:
            return self.q(self.action), self.backup(self.action)
        return float(self.stored[0]), self.v


def equation_of(learner: Learner, state: State, column: int) -> Equation:
    """Return the equation of one value. For an actor's column, that is the critic's equation."""
    config = learner.config
    world = config.world
    config.check_world()
    config.check_modelled("its equations are not known")
    if not world.can_act_in(state):
        raise InputError(f"No action is taken in {world.name_state(state)}, so it has no equation.")
    block = require_value_block(config)
    policy_kind = _target_policy_kind(config)
    actions = world.legal_actions(state)

    outcomes = {
        action: [
            Outcome(p, reward, next_state, _state_value(learner, next_state, block, policy_kind))
            for (reward, next_state), p in outcomes_of(world, state, action).items()
        ]
        for action in actions
    }
    probabilities = {}
    # A maximum over state values, as in policy iteration, has no probabilities.
    if config.policy is not None and (block.by_action or policy_kind != GREEDY):
        policy = _action_probabilities(learner, state, policy_kind)
        probabilities = {action: float(policy[action]) for action in actions}
    action = column % config.columns
    return Equation(
        config=config,
        state=state,
        action=action if action in actions else actions[0],
        by_action=block.by_action,
        greedy=policy_kind == GREEDY,
        probabilities=probabilities,
        stored=learner.values_at(state)[block.columns],
        outcomes=outcomes,
        average_reward=learner.average_reward(),
    )


def outcomes_of(world: World, state: State, action: int) -> OutcomeProbabilities:
    """Return p(s′, r | s, a), without the outcomes that cannot happen.

    A continuous world has no such table, so a few samples stand for any noise.
    """
    outcomes: OutcomeProbabilities = defaultdict(float)
    if not world.is_finite:
        samples = ContinuousWorld.require(world).outcomes_from(np.array([state]), action)
        columns = (each.tolist() for each in samples)
        for _, probability, reward, point, terminated in zip(*columns, strict=True):
            outcomes[reward, None if terminated else tuple(point)] += probability
        return dict(outcomes)
    model = world.model
    row = min(state[0], len(model.probabilities) - 1)  # one row may serve all states
    move_probabilities = model.probabilities[row, action].tolist()
    for move, probability in zip(model.moves[action], move_probabilities, strict=True):
        reward, next_state, kind = model.outcomes[state[0], move].item()
        if kind == TERMINATES:
            outcomes[reward, None] += probability
        elif kind == RESTARTS:
            starts = zip(model.starts.tolist(), model.start_probabilities.tolist(), strict=True)
            for start, start_probability in starts:
                outcomes[reward, (start,)] += probability * start_probability
        else:
            outcomes[reward, (next_state,)] += probability
    return {outcome: probability for outcome, probability in outcomes.items() if probability}


def _target_policy_kind(config: RunConfig) -> int:
    if config.policy is None or config.method.greedy_target or config.target_policy == "greedy":
        return GREEDY
    return FIXED if config.target_policy == "fixed" else SAME


def _action_probabilities(learner: Learner, state: State, policy_kind: int) -> np.ndarray:
    """Return π(a | state) for each action, and leave the learner's own buffers untouched."""
    policy = learner.loop.policy
    policy = policy._replace(probabilities=policy.probabilities.copy())
    query_buffer = learner.query_buffer(state)
    learner.loop.value_function.evaluate(query_buffer)
    key = int(state[0]) if learner.config.world.is_finite else 0
    policy.compute_probabilities(query_buffer, key, policy_kind)
    return policy.probabilities


def _state_value(
    learner: Learner, state: State | None, block: ValueBlock, policy_kind: int
) -> float:
    if state is None:
        return 0.0
    values = learner.values_at(state)[block.columns]
    if not block.by_action:
        return float(values[0])
    probabilities = _action_probabilities(learner, state, policy_kind)
    possible = probabilities > 0  # an illegal action's value is −∞
    return float(probabilities[possible] @ values[possible])

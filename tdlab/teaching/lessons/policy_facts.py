"""The facts about an actor's policy, and about the reward per step of a task that never ends."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tdlab.api.run import Run
from tdlab.core.errors import InputError
from tdlab.teaching.lessons.fact_states import parse_state_words
from tdlab.teaching.lessons.formatting import Numbers

PROBABILITIES = np.arange(1, 20) / 20  # nearer to 0 or 1, an episode may take very long


def _bellman(run: Run) -> Any:
    from tdlab.solvers.bellman import Bellman  # imports scipy, which is slow

    run.config.check_modelled("it has no exact values")
    return Bellman(run.config.world.model)


def _gain_of(run: Run, policy_of: Callable[[Any], np.ndarray]) -> float:
    from tdlab.solvers import average_reward

    if not run.config.world.is_continuing:
        raise InputError("Only a task that never ends has a gain.")
    bellman = _bellman(run)
    return average_reward.gain_of(bellman, policy_of(bellman))


def _optimal_gain(run: Run, arguments: list[str]) -> float:
    from tdlab.solvers import average_reward

    return _gain_of(run, lambda bellman: average_reward.best_policy(bellman, 0.0))


def _probabilities(run: Run, arguments: list[str]) -> Numbers:
    """List an actor's probability of each action in a state."""
    world = run.config.world
    state = parse_state_words(world, arguments)
    actions = world.legal_actions(state)
    probabilities = run.action_probabilities[world.value_index(state)][actions]
    return Numbers(probabilities.tolist(), [world.action_names[action] for action in actions])


def _probability(run: Run, arguments: list[str]) -> float:
    """Return an actor's π(ACTION | STATE)."""
    world = run.config.world
    *words, action = arguments or [""]
    state = parse_state_words(world, words)
    return float(run.action_probabilities[world.value_index(state)][world.parse_action(action)])


def _value_by_probability(run: Run, arguments: list[str]) -> Numbers:
    """List the start's exact value, by the probability of one of two actions in every state."""
    if len(run.actions) != 2:
        raise InputError("This fact needs a world with two actions.")
    bellman = _bellman(run)
    is_named = np.arange(2) == run.config.world.parse_action(" ".join(arguments))
    policies = (np.tile(np.where(is_named, p, 1 - p), (bellman.states, 1)) for p in PROBABILITIES)
    values = [bellman.evaluate(policy, run.config.gamma).start_value for policy in policies]
    return Numbers(values, list(map(str, PROBABILITIES.tolist())))


POLICY_FACTS: dict[str, Callable[[Run, list[str]], object]] = {
    "average-reward": lambda run, _: run.average_reward,
    "gain": _optimal_gain,
    "greedy-gain": lambda run, _: _gain_of(run, lambda bellman: run.greedy_policy),
    "probabilities": _probabilities,
    "probability": _probability,
    "value-by-probability": _value_by_probability,
}

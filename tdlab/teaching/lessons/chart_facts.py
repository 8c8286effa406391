"""The facts that are lists of numbers about a policy, a discount or a linear value function."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from tdlab.api.run import Run
from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.debugger.bellman_equation import equation_of
from tdlab.debugger.episode import episode_at
from tdlab.debugger.tasks import finish
from tdlab.engine.value_functions import weights_of
from tdlab.teaching.lessons.fact_states import list_by_state, parse_state_words
from tdlab.teaching.lessons.formatting import Numbers, format_float
from tdlab.values.linear import Linear
from tdlab.worlds.continuous.continuous_world import ContinuousWorld

MAX_POINTS = 2000
NAMED_INTERVALS = 5  # of a continuous axis


def _policy(run: Run, arguments: list[str]) -> Numbers:
    """List the probability of each action in a state, under the policy whose values are learned."""
    world = run.config.world
    state = parse_state_words(world, arguments)
    probabilities = equation_of(run.learner, state, 0).probabilities
    return Numbers(list(probabilities.values()), [world.action_names[a] for a in probabilities])


def _discounts(run: Run, arguments: list[str]) -> Numbers:
    """List the first powers of γ."""
    counts = catalogue.count("The number of discounts", 1, MAX_POINTS)
    count = int(counts.parse(" ".join(arguments)))
    return Numbers([run.config.gamma**k for k in range(count)], list(map(str, range(count))))


def _credit(run: Run, arguments: list[str]) -> Numbers:
    """List by how much the value of each step of the latest episode has changed since that step."""
    episode = finish(episode_at(run.timeline, run.learner_index, run.step))
    changes = []
    for step in episode.transitions:
        column = step.action if episode.by_action else 0
        changes.append(float(run.learner.values_at(step.state)[column] - step.value))
    return Numbers(changes, [str(episode.first + index + 1) for index in range(len(changes))])


def _column(run: Run, arguments: list[str]) -> int:
    """Return the column of the action that a fact names. State values have only column 0."""
    name = " ".join(arguments)
    if not run.config.learns_q:
        return 0
    if name not in run.actions:
        raise unknown("action", name, run.actions)
    return run.actions.index(name)


def _over_states(run: Run, column: int) -> Numbers:
    if not run.config.finite:
        raise InputError("Values can be listed only in a finite world.")
    return list_by_state(run.config.world, run.learner.values()[:, column], MAX_POINTS)


def _weights(run: Run, column: int) -> np.ndarray:
    """Return the weights of one column, one for each feature."""
    linear = weights_of(run.learner.loop.value_function, settled=True)
    if not isinstance(linear, Linear):
        raise InputError("Only a linear value function has a weight for each feature.")
    return linear.of_action(linear.weights, column).ravel()


def _list_weights(run: Run, arguments: list[str]) -> Numbers:
    weights = _weights(run, _column(run, arguments))[:MAX_POINTS].tolist()
    return Numbers(weights, [str(number) for number in range(1, len(weights) + 1)])


def _feature(run: Run, arguments: list[str]) -> Numbers:
    """List one feature over the states. If an action follows its number, weight it as that does."""
    number, *action = arguments or [""]
    weights = _weights(run, _column(run, action) if action else 0)
    index = int(catalogue.count("A feature's number", 1, len(weights)).parse(number)) - 1
    # A feature is what the values gain when its weight alone is raised from 0 to 1.
    probe = Run.of(run.config)
    before = _over_states(probe, 0)
    linear = weights_of(probe.learner.loop.value_function)
    linear.of_action(linear.weights, 0).flat[index] += weights[index] if action else 1.0
    gains = np.subtract(_over_states(probe, 0).values, before.values)
    return Numbers(gains.tolist(), before.names)


def _across(run: Run, arguments: list[str], is_exact: bool) -> Numbers:
    """List the best values along the first of two continuous axes, at a place on the second."""
    world = ContinuousWorld.or_none(run.config.world)
    if world is None or len(world.box) != 2:
        raise InputError("Only a world with two continuous axes has values across it.")
    (left, right), (low, high) = world.box
    places = replace(catalogue.AMOUNT, name="The place", low=low, high=high)
    place = places.parse(" ".join(arguments))
    _, row = world.nearest_point((left, place))
    values = (run.reference() if is_exact else run.values)[:, row]
    positions = np.linspace(left, right, len(values))
    best = values.reshape(len(values), -1).max(axis=1)
    stride = max(1, (len(values) - 1) // NAMED_INTERVALS)
    names = ["" if i % stride else format_float(x, 3) for i, x in enumerate(positions.tolist())]
    return Numbers(best.tolist(), names)


CHART_FACTS: dict[str, Callable[[Run, list[str]], Numbers]] = {
    "policy": _policy,
    "discounts": _discounts,
    "credit": _credit,
    "action-values": lambda run, arguments: _over_states(run, _column(run, arguments)),
    "values-across": partial(_across, is_exact=False),
    "exact-values-across": partial(_across, is_exact=True),
    "action-weights": _list_weights,
    "feature": _feature,
}

"""One update of weights in detail: its features, the terms of its value, and what it changes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdlab.core.errors import InputError
from tdlab.engine.learner import Learner
from tdlab.engine.value_functions import weights_of, without_components
from tdlab.explain.components import weight_column
from tdlab.explain.explanation import Explanation
from tdlab.tape.record import State, Update
from tdlab.timeline.timeline import Timeline
from tdlab.values.column_traces import LINEAR_WITH_TRACES
from tdlab.values.features.basis import HEADER, Basis
from tdlab.values.linear import Linear
from tdlab.values.network import Network
from tdlab.values.value_function import QueryBuffer, new_query_buffer

MAX_TERMS = 5

Approximator = Linear | Network


class ValueTerm(NamedTuple):
    """One term, weight × feature, of the sum that makes a value."""

    name: str
    weight: float
    feature: float  # or a hidden unit's activation


class ForwardPass(NamedTuple):
    """A network's forward pass at S, and what the update did to its weights."""

    inputs: np.ndarray
    hidden: np.ndarray
    outputs: np.ndarray
    weights: np.ndarray  # [input or output, hidden unit], before the update
    changes: np.ndarray  # of those weights


@dataclass(frozen=True)
class WeightUpdate:
    """What the Features panel shows of one update."""

    explanation: Explanation
    basis: Basis | None  # None for a network
    active: list[np.ndarray]  # the features at S, and at the state that the target reads, if any
    terms: list[ValueTerm]  # the largest terms of the old value
    rest: float  # the sum of its other terms and the initial value
    others: int  # how many of those other terms have an active feature
    value_changes: np.ndarray | None  # ΔQ at each plotted point, once the update is written
    forward_pass: ForwardPass | None  # for a network


class Overlay(NamedTuple):
    """The weights and traces of one column of a linear value function, one for each feature."""

    basis: Basis
    column: int
    weights: np.ndarray
    traces: np.ndarray | None


def overlay_of(learner: Learner, column: int) -> Overlay | None:
    """Return a copy of one column's weights and traces, or None unless the values are linear."""
    value_function = without_components(learner.loop.value_function)
    linear = weights_of(value_function, settled=True)
    if not isinstance(linear, Linear):
        return None
    stored_column = weight_column(learner.config, column)
    traces = None
    if isinstance(value_function, LINEAR_WITH_TRACES):
        traces = linear.of_action(value_function.true_traces(), stored_column)
    weights = linear.of_action(linear.weights, stored_column).copy()
    return Overlay(linear.basis, column, weights, traces)


def weight_update_of(
    timeline: Timeline, learner_index: int, explanation: Explanation
) -> WeightUpdate:
    """Replay an update of weights, and compare the approximator before and after it."""
    update = explanation.update
    if not explanation.config.approximate:
        raise InputError("This run keeps a table, so an update moves values and no weights.")
    if explanation.config.method.learns_from_minibatches:
        raise InputError("A whole minibatch moves these weights. The Minibatch panel shows it.")
    if update is None:
        raise InputError("This step waits for its update.")
    column = weight_column(explanation.config, update.action)

    def approximator_after(updates: int) -> Approximator:
        learner = timeline.learner_mid_step(explanation.number, learner_index, updates)
        return weights_of(learner.loop.value_function, settled=True)

    # The timeline reuses one learner for every look, so read all of `before` first.
    before = approximator_after(explanation.update_number - 1)
    weights = before.weights.copy()
    values = before.all_values()[..., column]
    features, query_buffer = _evaluate(before, update.state, column)
    active = [features]
    if next_state := _bootstrap_state(update):
        active.append(_evaluate(before, next_state, column)[0])
    basis = before.basis if isinstance(before, Linear) else None
    terms, other_products = _largest_terms(basis, before.of_action(weights, column), features)

    value_changes = None
    weight_changes = np.zeros_like(weights)
    if explanation.has("write"):
        after = approximator_after(explanation.update_number)
        value_changes = after.all_values()[..., column] - values
        weight_changes = after.weights - weights

    forward_pass = None
    if isinstance(before, Network):
        activations = query_buffer.encoding[HEADER:]
        input_count = before.layers.inputs
        inputs = activations[:input_count]
        hidden = activations[input_count : input_count + before.layers.units]
        forward_pass = ForwardPass(inputs, hidden, query_buffer.values, weights, weight_changes)
    start = before.start[column] if isinstance(before, Linear) else before.start
    rest = float(start + other_products.sum())
    return WeightUpdate(
        explanation, basis, active, terms, rest, len(other_products), value_changes, forward_pass
    )


def _bootstrap_state(update: Update) -> State | None:
    """Return the last state of an update's backup, unless that is terminal or it has no backup."""
    if not update.branches:
        return None
    *_, (_, last) = update.branches[0].chain()
    return None if last.terminated else last.next_state


def _evaluate(
    approximator: Approximator, state: State, column: int
) -> tuple[np.ndarray, QueryBuffer]:
    """Return the features of a state for one column, and the buffer that holds its encoding."""
    query_buffer = new_query_buffer(approximator, len(state), approximator.column_count())
    query_buffer.state[:] = state
    gradient = approximator.gradient_at(query_buffer, column)
    return approximator.of_action(gradient, column), query_buffer


def _largest_terms(
    basis: Basis | None, weights: np.ndarray, features: np.ndarray
) -> tuple[list[ValueTerm], np.ndarray]:
    """Return the largest terms of w · φ, and the products of the other active features."""
    products = (weights * features).ravel()
    active = np.flatnonzero(features)
    # Among equal products, as before any learning, the more active feature comes first.
    order = active[np.lexsort((-features.flat[active], -np.abs(products[active])))]
    terms = []
    for flat_index in order[:MAX_TERMS].tolist():
        index = tuple(map(int, np.unravel_index(flat_index, features.shape)))
        name = f"unit {flat_index + 1}" if basis is None else basis.name_feature(index)
        terms.append(ValueTerm(name, float(weights[index]), float(features[index])))
    return terms, products[order[MAX_TERMS:]]

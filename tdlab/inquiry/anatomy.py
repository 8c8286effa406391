"""One update of weights, laid open: its features, its terms and the bump that it adds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.record import State
from tdlab.engine.learner import Learner
from tdlab.engine.stores import weights_of
from tdlab.engine.timeline import Timeline
from tdlab.explain.explanation import Explanation
from tdlab.values.network import Network
from tdlab.values.places import HEADER
from tdlab.values.traced_linear import TracedLinear

MOST_TERMS = 5


class Product(NamedTuple):
    name: str
    weight: float
    feature: float  # or a hidden unit's activation


class Signals(NamedTuple):
    """A network's forward pass at S, and what the update did to it."""

    inputs: np.ndarray
    hidden: np.ndarray
    outputs: np.ndarray
    weights: np.ndarray  # [input or output, hidden unit], before
    changes: np.ndarray


@dataclass(frozen=True)
class Anatomy:
    told: Explanation
    basis: Any  # None for a network
    active: list[np.ndarray]  # the features at S, and at the state that the target reads
    terms: list[Product]  # the largest of the old value
    rest: float  # all its other terms together, with the starting value
    others: int  # how many of those are not 0
    bump: np.ndarray | None  # ΔQ as [point along each axis], once it is written
    signals: Signals | None


class Overlay(NamedTuple):
    """A linear store's numbers for one action, a number for each feature."""

    basis: Any
    column: int
    weights: np.ndarray
    traces: np.ndarray | None


def overlay_of(learner: Learner, column: int) -> Overlay | None:
    whole, store = learner.machine.store, weights_of(learner.machine.store, settled=True)
    if not hasattr(store, "basis"):
        return None
    traces = (
        store.of_action(whole.true_traces(), column) if isinstance(whole, TracedLinear) else None
    )
    weights = store.of_action(store.weights, _own_column(learner, column)).copy()
    return Overlay(store.basis, column, weights, traces)


def _own_column(learner: Learner, column: int) -> int:
    """Double Q's store has none for the mean."""
    return column - learner.setup.columns * (column >= learner.setup.columns)


def anatomy_of(timeline: Timeline, who: int, told: Explanation) -> Anatomy:
    update = told.update
    if not told.setup.approximate:
        raise InputError("This run keeps a table, so an update moves values and no weights.")
    if update is None:
        raise InputError("This step waits for its update.")
    before = timeline.midway(told.number, who, told.place - 1)
    store, column = (
        weights_of(before.machine.store, settled=True),
        _own_column(before, update.action),
    )
    weights, values = store.weights.copy(), store.all_values()[..., column]

    def features_at(state: State) -> tuple[np.ndarray, Any]:
        lens = before.lens(state)
        lens = lens._replace(values=np.zeros(store.hand.values.shape[1]))
        return store.of_action(store.gradient_at(lens, column), column), lens

    features, lens = features_at(update.state)
    *_, (_, last) = update.branches[0].chain()
    active = [features] if last.ended else [features, features_at(last.after)[0]]
    basis = None if isinstance(store, Network) else store.basis
    terms, rest, others = _terms(basis, store.of_action(weights, column), features, store.start)
    bump, changes = None, np.zeros_like(weights)
    if told.has("write"):
        after = weights_of(
            timeline.midway(told.number, who, told.place).machine.store, settled=True
        )
        bump, changes = after.all_values()[..., column] - values, after.weights - weights
    signals = None
    if basis is None:
        inputs, hidden = np.split(
            lens.code[HEADER:], np.cumsum([store.layers.inputs, store.layers.units])
        )[:2]
        signals = Signals(inputs, hidden, lens.values, weights, changes)
    return Anatomy(told, basis, active, terms, rest, others, bump, signals)


def _terms(
    basis: Any, weights: np.ndarray, features: np.ndarray, start: float
) -> tuple[list[Product], float, int]:
    products, active = (weights * features).ravel(), np.flatnonzero(features)
    order = active[np.lexsort((-features.flat[active], -np.abs(products[active])))]
    terms = []
    for flat in order[:MOST_TERMS].tolist():
        index = tuple(map(int, np.unravel_index(flat, features.shape)))
        name = basis.name_feature(index) if basis else f"unit {flat + 1}"
        terms.append(Product(name, float(weights[index]), float(features[index])))
    return terms, start + float(products[order[MOST_TERMS:]].sum()), len(order[MOST_TERMS:])

"""Carries what was learned over to a world with other states or actions."""

import numpy as np

from tdlab.core.arrays import changing_arrays
from tdlab.engine.machine import Machine
from tdlab.engine.setup import Setup
from tdlab.engine.watch import Watch
from tdlab.values.table import TracedTable
from tdlab.worlds.graph import Graph
from tdlab.worlds.grid import Grid
from tdlab.worlds.tabular import Tabular
from tdlab.worlds.world import World


def same_layout(a: World, b: World) -> bool:
    """Whether each state and action has the same number in both."""
    if isinstance(a, Grid) and isinstance(b, Grid):
        return a.shape == b.shape and a.action_names == b.action_names
    if isinstance(a, Graph) and isinstance(b, Graph):  # a new name changes no number
        return np.array_equal(a.model.legal, b.model.legal)
    return True


def carry_over(
    before: Setup, old: tuple[Machine, Watch], after: Setup, new: tuple[Machine, Watch]
) -> None:
    """Values go by cell or by state name, and by action name."""
    (was, watched), (machine, watch), a, b = old, new, before.world, after.world
    assert isinstance(a, Tabular) and isinstance(b, Tabular)
    sources, targets = _common_states(a, b)
    names = [name for name in b.action_names if name in a.action_names]

    def carry(source: np.ndarray, target: np.ndarray, by_action: bool) -> None:
        widths = (len(a.action_names), len(b.action_names)) if by_action else (1, 1)
        pairs = [(a.action_names.index(n), b.action_names.index(n)) for n in names]
        for table in range(
            source.shape[1] // widths[0] * bool(target.size)
        ):  # Double Q has several side by side
            for theirs, ours in pairs if by_action else [(0, 0)]:
                kept, column = source[sources, table * widths[0] + theirs], table * widths[1] + ours
                usable = np.isfinite(kept) & np.isfinite(target[targets, column])
                target[targets[usable], column] = kept[usable]

    store = was.store
    weights = store.all_values() if isinstance(store, TracedTable) else store.weights  # type: ignore[attr-defined]
    carry(weights, machine.store.weights, after.learns_q)  # type: ignore[attr-defined]
    carry(was.sizes.counts, machine.sizes.counts, after.learns_q)
    carry(watched.visits, watch.visits, True)
    for source, target in zip(_shapeless(*old), _shapeless(*new), strict=True):
        target[...] = source
    watch.forget_recent()  # its state and action numbers have another meaning now


def _common_states(a: Tabular, b: Tabular) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(a, Grid) and isinstance(b, Grid):
        rows, columns = np.indices(tuple(map(min, a.shape, b.shape))).reshape(2, -1)
        return rows * a.shape[1] + columns, rows * b.shape[1] + columns
    assert isinstance(a, Graph)
    pairs = [(state, b.number_of(node.name)) for state, node in enumerate(a.nodes)]
    found = np.array([pair for pair in pairs if pair[1] is not None], int).reshape(-1, 2)
    return found[:, 0], found[:, 1]


def _shapeless(machine: Machine, watch: Watch) -> list[np.ndarray]:
    """The state that does not depend on the size of the world."""
    streams = machine.world.luck, machine.policy.luck
    return list(changing_arrays((streams, machine.curve, machine.clock, watch.errors, watch.tally)))

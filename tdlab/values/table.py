"""Tabular value functions, with and without eligibility traces."""

from collections.abc import Sized
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import records
from tdlab.core.compilable import compilable, out_of_line
from tdlab.values.value_function import QueryBuffer, value_function_class

SMALLEST_TRACE = 1e-18  # a smaller trace counts as 0, which bounds the cost of a step
# Lazy traces are settled at either of these limits, before the pending sums lose precision.
SMALLEST_SCALE = 1e-3
MAX_PENDING_UPDATES = 1000


@value_function_class
class Table(NamedTuple):
    """One value for each state and action."""

    weights: np.ndarray  # [state, action]; −∞ where the action is illegal
    start: np.ndarray  # the initial weights, or one row of them for all states
    columns: Sized  # only its length is used; a tuple's is known at compile time

    def assert_width(self) -> None:
        assert self.weights.shape[1] == len(self.columns)

    def read(self, key: int, action: int) -> float:
        return self.weights[key, action]

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        self.weights[key, action] += amount
        return 1.0

    def store_value(self, key: int, action: int, value: float) -> None:
        self.weights[key, action] = value

    def reset_weights(self, seed: int, run: int) -> None:
        for state in range(self.weights.shape[0]):
            for action in range(self.weights.shape[1]):
                self.weights[state, action] = self.start[min(state, len(self.start) - 1), action]

    def all_values(self) -> np.ndarray:
        return self.weights.copy()

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        self.weights[int(query_buffer.state[0]), column] = value


@compilable
def _true_value(cell: np.ndarray, total: float) -> float:
    """Return a cell's weight plus its pending updates. This also works on an array of cells."""
    return cell["weight"] + cell["trace"] * (total - cell["mark"])


@value_function_class
class TracedTable(NamedTuple):
    """A table whose traces are applied lazily, in constant time (Wiering and Schmidhuber, 1998).

    A true trace is trace × scale, so decaying all traces changes one number. `total` is the sum of
    amount × scale over the updates, and a cell's `mark` is the total when its weight was last
    written. Its true value is then weight + trace × (total − mark).

    `settle` folds this into the weights. Observers must not call it, since it changes the rounding.
    """

    cells: np.ndarray  # [state, action] of records: weight, trace, mark
    traced: np.ndarray  # the (state, action) pairs that have a trace, in its first `used` rows
    scalars: np.ndarray  # one record: total, scale, used, and the updates since the last settlement
    start: np.ndarray
    replacing: bool
    columns: Sized

    def assert_width(self) -> None:
        assert self.cells.shape[1] == len(self.columns)

    @property
    def weights(self) -> np.ndarray:
        return self.cells["weight"]

    def read(self, key: int, action: int) -> float:
        return _true_value(self.cells[key, action], self.scalars[0]["total"])

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        kept = 0.0 if self.replacing else 1.0
        return self.mark_and_update(key, action, amount, decay, kept, 1.0)

    def update_along_traces(
        self, key: int, action: int, amount: float, decay: float, kept: float
    ) -> float:
        return self.mark_and_update(key, action, amount, decay, kept, 1.0)

    def mark_and_update(
        self, key: int, action: int, amount: float, decay: float, kept: float, added: float
    ) -> float:
        """Apply e ← decay × e, then e(S, A) ← added + kept × e(S, A), then Q ← Q + amount × e."""
        scalars = self.scalars[0]
        cell = self.cells[key, action]
        scalars["scale"] *= decay if scalars["used"] else 1.0
        scalars["age"] += 1
        if scalars["scale"] < SMALLEST_SCALE or scalars["age"] > MAX_PENDING_UPDATES:
            self.settle()
        if cell["trace"] == 0.0:
            self.traced[scalars["used"], 0] = key
            self.traced[scalars["used"], 1] = action
            scalars["used"] += 1
        trace = added + kept * cell["trace"] * scalars["scale"]
        cell["weight"] = self.read(key, action)
        cell["trace"] = trace / scalars["scale"]
        cell["mark"] = scalars["total"]
        scalars["total"] += amount * scalars["scale"]
        return trace

    def update_without_traces(self, key: int, action: int, amount: float) -> float:
        self.cells[key, action]["weight"] += amount
        return 1.0

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        return self.cells[int(query_buffer.state[0]), column]["trace"] * self.scalars[0]["scale"]

    @out_of_line
    def settle(self) -> None:
        """Apply the pending updates and decay, and drop the traces that have become negligible."""
        scalars = self.scalars[0]
        remaining = 0
        for i in range(scalars["used"]):
            state, action = self.traced[i, 0], self.traced[i, 1]
            cell = self.cells[state, action]
            trace = cell["trace"] * scalars["scale"]
            cell["weight"] = self.read(state, action)
            cell["trace"] = 0.0
            cell["mark"] = 0.0
            if trace >= SMALLEST_TRACE:
                cell["trace"] = trace
                self.traced[remaining, 0] = state
                self.traced[remaining, 1] = action
                remaining += 1
        scalars["total"] = 0.0
        scalars["scale"] = 1.0
        scalars["used"] = remaining
        scalars["age"] = 0

    def clear_traces(self) -> None:
        self.scalars[0]["scale"] = 0.0
        self.settle()

    def reset_weights(self, seed: int, run: int) -> None:
        self.clear_traces()
        for state in range(self.cells.shape[0]):
            row = min(state, len(self.start) - 1)
            for action in range(self.cells.shape[1]):
                self.cells[state, action]["weight"] = self.start[row, action]

    def all_values(self) -> np.ndarray:
        return np.asarray(_true_value(self.cells, self.scalars[0]["total"]))

    def all_traces(self) -> np.ndarray:
        return self.cells["trace"] * self.scalars[0]["scale"]

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        cell = self.cells[int(query_buffer.state[0]), column]
        cell["weight"] = value
        cell["mark"] = self.scalars[0]["total"]


def new_table(states: int, start: np.ndarray, columns: Sized) -> Table:
    return Table(np.broadcast_to(start, (states, start.shape[1])).copy(), start, columns)


def new_traced_table(
    states: int, start: np.ndarray, replacing: bool, columns: Sized
) -> TracedTable:
    cells = records((states, start.shape[1]), weight="f8", trace="f8", mark="f8")
    cells["weight"] = start
    scalars = records(1, total="f8", scale="f8", used="i8", age="i8")
    scalars["scale"] = 1.0
    traced = np.zeros((cells.size, 2), np.uint32)
    return TracedTable(cells, traced, scalars, start, replacing, columns)

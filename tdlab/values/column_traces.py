"""Value functions whose columns each have eligibility traces of their own.

An actor and a critic follow their traces with different step sizes, and an actor's traces can be
negative. So here an update decays, marks and follows the traces of one column only. They are
applied lazily, as in `TracedTable` and `TracedLinear`, with one scale for each column.
"""

from collections.abc import Sized
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import aligned_zeros, frozen, records, unsigned
from tdlab.core.compilable import compilable_like, out_of_line
from tdlab.values.linear import Linear
from tdlab.values.table import MAX_PENDING_UPDATES, SMALLEST_SCALE, SMALLEST_TRACE, TracedTable
from tdlab.values.traced_linear import TracedLinear
from tdlab.values.value_function import QueryBuffer, value_function_class
from tdlab.values.vectors import scale_in_place


class ColumnTracedTable(NamedTuple):
    """A table in which a cell's true value is weight + trace × (its column's total − mark)."""

    cells: np.ndarray  # [state, column] of records: weight, trace, mark, and whether it is listed
    traced: np.ndarray  # [column, i]: the states that have a trace, in its first `used` places
    scalars: np.ndarray  # [column] of records: total, scale, used, age
    start: np.ndarray
    columns: Sized

    @property
    def weights(self) -> np.ndarray:
        return self.cells["weight"]

    def read(self, key: int, action: int) -> float:
        cell = self.cells[key, action]
        return cell["weight"] + cell["trace"] * (self.scalars[action]["total"] - cell["mark"])

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        return self.update_column(key, action, amount, decay, 1.0)

    def update_column(
        self, key: int, action: int, amount: float, decay: float, gradient: float
    ) -> float:
        """In one column: e ← decay × e, then e(S) += gradient, then values += amount × e."""
        scalars = self.scalars[action]
        cell = self.cells[key, action]
        scalars["scale"] *= decay if scalars["used"] else 1.0
        scalars["age"] += 1
        if scalars["scale"] < SMALLEST_SCALE or scalars["age"] > MAX_PENDING_UPDATES:
            self.settle_column(action)
        if not cell["listed"]:
            cell["listed"] = True
            self.traced[action, scalars["used"]] = key
            scalars["used"] += 1
        trace = gradient + cell["trace"] * scalars["scale"]
        cell["weight"] = self.read(key, action)
        cell["trace"] = trace / scalars["scale"]
        cell["mark"] = scalars["total"]
        scalars["total"] += amount * scalars["scale"]
        return trace

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        if column != action:
            return 0.0
        trace = self.cells[int(query_buffer.state[0]), column]["trace"]
        return trace * self.scalars[column]["scale"]

    @out_of_line
    def settle_column(self, column: int) -> None:
        """Apply a column's pending updates and decay, and drop its negligible traces."""
        scalars = self.scalars[column]
        remaining = 0
        for i in range(scalars["used"]):
            state = self.traced[column, i]
            cell = self.cells[state, column]
            trace = cell["trace"] * scalars["scale"]
            cell["weight"] = self.read(state, column)
            cell["mark"] = 0.0
            cell["listed"] = abs(trace) >= SMALLEST_TRACE
            cell["trace"] = trace if cell["listed"] else 0.0
            if cell["listed"]:
                self.traced[column, remaining] = state
                remaining += 1
        scalars["total"] = 0.0
        scalars["scale"] = 1.0
        scalars["used"] = remaining
        scalars["age"] = 0

    def settle(self) -> None:
        for column in range(len(self.scalars)):
            self.settle_column(column)

    def clear_traces(self) -> None:
        for column in range(len(self.scalars)):
            self.scalars[column]["scale"] = 0.0
        self.settle()

    def all_values(self) -> np.ndarray:
        cells = self.cells
        return cells["weight"] + cells["trace"] * (self.scalars["total"] - cells["mark"])

    def all_traces(self) -> np.ndarray:
        return self.cells["trace"] * self.scalars["scale"]

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        cell = self.cells[int(query_buffer.state[0]), column]
        cell["weight"] = value
        cell["mark"] = self.scalars[column]["total"]


value_function_class(compilable_like(TracedTable, ColumnTracedTable))


class ColumnTracedLinear(NamedTuple):
    """A linear function in which a true weight is weight + its column's credit × trace."""

    linear: Linear
    traces: np.ndarray  # shaped as the weights
    trace_sums: np.ndarray  # [slot, column]: φ · traces for each cached state
    scalars: np.ndarray  # [column] of records: scale, credit, age
    weight_columns: np.ndarray  # shaped as the weights: the column to which each belongs

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        return self.update_column(key, action, amount, decay, 1.0)

    def update_column(
        self, key: int, action: int, amount: float, decay: float, gradient: float
    ) -> float:
        """In one column: e ← decay × e, then e += gradient × φ, then w += amount × e."""
        basis, cache = self.linear.basis, self.linear.cache
        slot = self.cached_slot(key)  # type: ignore[attr-defined]
        scalars = self.scalars[action]
        scalars["scale"] *= decay
        scalars["age"] += 1
        if scalars["scale"] < SMALLEST_SCALE or scalars["age"] > MAX_PENDING_UPDATES:
            self.settle()
        scale, credit = scalars["scale"], scalars["credit"]

        encoding = cache.encodings[slot]
        increment = gradient / scale
        basis.add_scaled_features(encoding, action, increment, self.traces)
        # The new part of the traces has no claim to the credit of earlier updates.
        basis.add_scaled_features(encoding, action, -increment * credit, self.linear.weights)
        self.linear.correct_sums(slot, action, increment, self.trace_sums)

        scalars["credit"] += amount * scale
        for other in range(max(2, slot + 1)):
            cache.values[other, action] += amount * scale * self.trace_sums[other, action]
        return self.trace_sums[slot, action] * scale

    def add_credit(self, encoding: np.ndarray, values: np.ndarray, trace_sums: np.ndarray) -> None:
        """Compute φ · traces, and add to a state's values the updates that are still pending."""
        self.linear.basis.project(encoding, self.traces, trace_sums)
        for column in range(len(values)):
            values[column] += self.scalars[column]["credit"] * trace_sums[column]

    @out_of_line
    def settle(self) -> None:
        """Apply the pending updates and decay, so that the arrays hold the true numbers."""
        weights, traces = self.linear.weights.flat, self.traces.flat
        weight_columns = self.weight_columns.flat
        for i in range(self.traces.size):
            scalars = self.scalars[unsigned(weight_columns[i])]
            weights[i] += scalars["credit"] * traces[i]
            traces[i] *= scalars["scale"]
        scale_in_place(self.traces, 1.0)  # which sets the tiny ones to 0
        for column in range(len(self.scalars)):
            scalars = self.scalars[column]
            for slot in range(len(self.trace_sums)):
                self.trace_sums[slot, column] *= scalars["scale"]
            scalars["scale"] = 1.0
            scalars["credit"] = 0.0
            scalars["age"] = 0

    def clear_traces(self) -> None:
        for column in range(len(self.scalars)):
            self.scalars[column]["scale"] = 0.0
        self.settle()

    def settled(self) -> Linear:
        """Return a `Linear` with a copy of the true weights. It shares this function's cache."""
        pending = self.scalars["credit"][self.weight_columns] * self.traces
        return self.linear._replace(weights=self.linear.weights + pending)

    def true_traces(self) -> np.ndarray:
        return self.traces * self.scalars["scale"][self.weight_columns]


value_function_class(compilable_like(TracedLinear, ColumnTracedLinear))

# For `isinstance`: the classes that apply their traces lazily.
TABLES_WITH_TRACES = (TracedTable, ColumnTracedTable)
LINEAR_WITH_TRACES = (TracedLinear, ColumnTracedLinear)


def new_column_traced_table(states: int, start: np.ndarray, columns: Sized) -> ColumnTracedTable:
    cells = records((states, len(columns)), weight="f8", trace="f8", mark="f8", listed="?")
    cells["weight"] = start
    scalars = records(len(columns), total="f8", scale="f8", used="i8", age="i8")
    scalars["scale"] = 1.0
    traced = np.zeros((len(columns), states), np.uint32)
    return ColumnTracedTable(cells, traced, scalars, start, columns)


def with_column_traces(linear: Linear) -> ColumnTracedLinear:
    scalars = records(linear.column_count(), scale="f8", credit="f8", age="i8")
    scalars["scale"] = 1.0
    weight_columns = np.zeros(linear.weights.shape, np.uint8)
    for column in range(linear.column_count()):
        linear.of_action(weight_columns, column)[...] = column
    traces = aligned_zeros(*linear.weights.shape)
    trace_sums = np.zeros_like(linear.cache.values)
    return ColumnTracedLinear(linear, traces, trace_sums, scalars, frozen(weight_columns))

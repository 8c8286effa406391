"""Several learned functions in one, such as Double Q's two estimates, or an actor and a critic."""

from collections.abc import Sized
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import unsigned
from tdlab.core.compilable import compilable
from tdlab.values.value_function import (
    ColumnTraced,
    QueryBuffer,
    Readable,
    ValueFunction,
    value_function_class,
)


@value_function_class
class Components(NamedTuple):
    """Its columns come in blocks, each with one column for every action.

    Block i holds component i, counting from 1. Block 0 is not stored: it reads as the mean of the
    components that the policy acts on.
    """

    inner: ValueFunction  # holds the blocks from 1 on, side by side
    block: Sized  # its length is a block's width; a tuple's is known at compile time
    acting_columns: tuple[int, ...]  # in `inner`: the first of each block that the policy acts on

    def assert_width(self) -> None:
        self.inner.assert_width()

    def observe(self, state: np.ndarray) -> int:
        return self.inner.observe(state)

    def save_state(self, key: int, row: np.ndarray) -> None:
        self.inner.save_state(key, row)

    def restore_state(self, row: np.ndarray, spare: int) -> int:
        return self.inner.restore_state(row, spare)

    def read(self, key: int, action: int) -> float:
        if action >= len(self.block):
            return self.inner.read(key, action - len(self.block))
        total = self.inner.read(key, unsigned(self.acting_columns[0] + action))
        for i in range(1, len(self.acting_columns)):
            total += self.inner.read(key, unsigned(self.acting_columns[i] + action))
        return total / len(self.acting_columns)

    def read_updated(self, key: int, action: int) -> float:
        return self.inner.read_updated(key, action - len(self.block))

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        if action < len(self.block):
            raise IndexError("A method with components updates one of them, not their mean.")
        return self.inner.apply_update(key, action - len(self.block), amount, decay)

    def update_column(
        self, key: int, action: int, amount: float, decay: float, gradient: float
    ) -> float:
        inner: ColumnTraced = self.inner  # type: ignore[assignment]
        return inner.update_column(key, action - len(self.block), amount, decay, gradient)

    def store_value(self, key: int, action: int, value: float) -> None:
        self.inner.store_value(key, action - len(self.block), value)  # type: ignore[attr-defined]

    def evaluate(self, query_buffer: QueryBuffer) -> None:
        values = query_buffer.values
        stored = values[len(self.block) :]
        self.inner.evaluate(QueryBuffer(query_buffer.state, query_buffer.encoding, stored))
        for action in range(len(self.block)):
            total = stored[self.acting_columns[0] + action]
            for i in range(1, len(self.acting_columns)):
                total += stored[self.acting_columns[i] + action]
            values[action] = total / len(self.acting_columns)

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        updated = action - len(self.block)
        if column >= len(self.block):
            return self.inner.update_share(key, updated, query_buffer, column - len(self.block))
        total = 0.0
        for first in self.acting_columns:
            total += self.inner.update_share(key, updated, query_buffer, first + column)
        return total / len(self.acting_columns)

    def clear_traces(self) -> None:
        self.inner.clear_traces()

    def reset_weights(self, seed: int, run: int) -> None:
        self.inner.reset_weights(seed, run)

    # Only the interpreter calls the methods below.

    def all_component_values(self) -> list[np.ndarray]:
        """One array for each component, shaped as `all_values`."""
        values = self.inner.all_values()
        return np.split(values, values.shape[-1] // len(self.block), axis=-1)

    def all_values(self) -> np.ndarray:
        blocks = self.all_component_values()
        first, *others = (blocks[column // len(self.block)] for column in self.acting_columns)
        return sum(others, first) / len(self.acting_columns)

    def all_traces(self) -> np.ndarray | None:
        """The traces of the first component that the policy acts on."""
        traces, first = self.inner.all_traces(), self.acting_columns[0]
        return None if traces is None else traces[..., first : first + len(self.block)]

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        """To set the mean, every component that the policy acts on gets the value."""
        if column < len(self.block):
            columns = [first + column for first in self.acting_columns]
        else:
            columns = [column - len(self.block)]
        stored = query_buffer._replace(values=query_buffer.values[len(self.block) :])
        for each in columns:
            self.inner.overwrite(stored, each, value)

    def state_of(self, key: int) -> tuple:
        return self.inner.state_of(key)

    def encoding_length(self) -> int:
        return self.inner.encoding_length()


@compilable
class ComponentView(NamedTuple):
    """One component, which a rule reads and updates by action as if it were the only one.

    Observers name values by their columns among all blocks, so their calls pass through unchanged.
    """

    whole: ValueFunction
    first_column: int

    def read(self, key: int, action: int) -> float:
        return self.whole.read(key, self.first_column + action)

    def values_in(self, key: int) -> Readable:
        return self

    def read_updated(self, key: int, action: int) -> float:
        return self.whole.read_updated(key, self.first_column + action)

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        return self.whole.apply_update(key, self.first_column + action, amount, decay)

    def update_column(
        self, key: int, action: int, amount: float, decay: float, gradient: float
    ) -> float:
        whole: ColumnTraced = self.whole  # type: ignore[assignment]
        return whole.update_column(key, self.first_column + action, amount, decay, gradient)

    def evaluate(self, query_buffer: QueryBuffer) -> None:
        self.whole.evaluate(query_buffer)

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        return self.whole.update_share(key, action, query_buffer, column)

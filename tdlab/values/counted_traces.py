"""A table with traces in which each entry has its own step size, 1/N(s, a)."""

from typing import NamedTuple

import numpy as np

from tdlab.values.table import TracedTable
from tdlab.values.value_function import QueryBuffer, value_function_class


@value_function_class
class CountedTraces(NamedTuple):
    """Makes the update Q(s, a) ← Q(s, a) + δ e(s, a) / N(s, a) for all pairs.

    Its table keeps e / N as the trace. N changes only when a pair is visited, so the traces can
    still be applied lazily.
    """

    table: TracedTable
    counts: np.ndarray  # the array in which `StepSizes` counts the updates

    def read(self, key: int, action: int) -> float:
        return self.table.read(key, action)

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        """`amount` is δ / N of the visited pair, whose N already counts this visit."""
        count = float(self.counts[key, action])
        kept = 0.0 if self.table.replacing else (count - 1.0) / count
        trace = self.table.mark_and_update(key, action, amount * count, decay, kept, 1.0 / count)
        return trace * count

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        return self.table.update_share(key, action, query_buffer, column) * self.counts[key, action]

    def clear_traces(self) -> None:
        self.table.clear_traces()

    def reset_weights(self, seed: int, run: int) -> None:
        self.table.reset_weights(seed, run)

    def all_values(self) -> np.ndarray:
        return self.table.all_values()

    def all_traces(self) -> np.ndarray:
        return self.table.all_traces() * self.counts

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        self.table.overwrite(query_buffer, column, value)

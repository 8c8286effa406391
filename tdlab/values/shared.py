"""A table in which several moves share one value: that of the position they lead to."""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen
from tdlab.values.store import Lens, value_store
from tdlab.values.table import Table, new_table


@value_store
class SharedTable(NamedTuple):
    by_slot: Table  # one column
    slots: np.ndarray  # [state, action]

    def read(self, key: int, action: int) -> float:
        return self.by_slot.read(self.slots[key, action], 0)

    def nudge(self, key: int, action: int, amount: float, decay: float) -> float:
        return self.by_slot.nudge(self.slots[key, action], 0, amount, decay)

    def share_in(self, key: int, action: int, lens: Lens, column: int) -> float:
        return 1.0 if self.slots[key, action] == self.slots[int(lens.state[0]), column] else 0.0

    def wipe(self, seed: int, run: int) -> None:
        self.by_slot.wipe(seed, run)

    def overwrite(self, lens: Lens, column: int, value: float) -> None:
        self.by_slot.weights[self.slots[int(lens.state[0]), column], 0] = value

    def all_values(self) -> np.ndarray:
        return self.by_slot.weights[self.slots, 0]


def new_shared_table(slots: np.ndarray, start: np.ndarray) -> SharedTable:
    by_slot = np.zeros((int(slots.max()) + 1, 1))
    by_slot[slots, 0] = start
    return SharedTable(new_table(len(by_slot), frozen(by_slot), (0,)), slots)

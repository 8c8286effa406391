"""A table in which several moves share one value: that of the position they lead to."""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen
from tdlab.core.compilable import compilable
from tdlab.values.table import Table, new_table


@compilable
class SharedTable(NamedTuple):
    by_slot: Table  # one column
    slots: np.ndarray  # [state, action]

    def look(self, state: np.ndarray) -> int:
        return state[0]

    def read(self, key: int, action: int) -> float:
        return self.by_slot.read(self.slots[key, action], 0)

    def nudge(self, key: int, action: int, amount: float, decay: float) -> float:
        return self.by_slot.nudge(self.slots[key, action], 0, amount, decay)

    def drop_traces(self) -> None:
        pass

    def wipe(self) -> None:
        self.by_slot.wipe()

    def all_values(self) -> np.ndarray:
        return self.by_slot.weights[self.slots, 0]


def new_shared_table(slots: np.ndarray, start: np.ndarray) -> SharedTable:
    by_slot = np.zeros((int(slots.max()) + 1, 1))
    by_slot[slots, 0] = start
    return SharedTable(new_table(len(by_slot), frozen(by_slot)), slots)

"""The two tables of Double Q-learning."""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen
from tdlab.core.compilable import compilable
from tdlab.values.store import Store
from tdlab.values.table import Table, new_table


@compilable
class Twins(NamedTuple):
    """With A actions, columns 0 to A − 1 read as the mean, the next A as Q₁, and the last as Q₂."""

    both: Table  # Q₁ and Q₂ side by side
    actions: int

    @property
    def weights(self) -> np.ndarray:
        return self.both.weights

    def look(self, state: np.ndarray) -> int:
        return state[0]

    def read(self, key: int, action: int) -> float:
        if action >= self.actions:
            return self.both.read(key, action - self.actions)
        return 0.5 * (self.both.read(key, action) + self.both.read(key, action + self.actions))

    def nudge(self, key: int, action: int, amount: float, decay: float) -> float:
        return self.both.nudge(key, action - self.actions, amount, decay)

    def drop_traces(self) -> None:
        pass

    def wipe(self) -> None:
        self.both.wipe()

    def all_values(self) -> np.ndarray:
        return 0.5 * (self.weights[:, : self.actions] + self.weights[:, self.actions :])


@compilable
class OneTwin(NamedTuple):
    """Lets a policy read one of the two tables."""

    twins: Store
    first_column: int

    def read(self, key: int, action: int) -> float:
        return self.twins.read(key, self.first_column + action)


def new_twins(states: int, start: np.ndarray) -> Twins:
    return Twins(new_table(states, frozen(np.tile(start, 2))), start.shape[1])

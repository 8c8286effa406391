"""Values as a weighted sum of features."""

from typing import Any, NamedTuple

import numpy as np

from tdlab.values.places import OLDER, Cells, InHand, Trail, new_hand
from tdlab.values.rbf import Rbf
from tdlab.values.store import Lens, value_store
from tdlab.values.tiles import Tiles
from tdlab.values.vectors import shrink


@value_store
class Linear(NamedTuple):
    """A state's values are summed once. An update then corrects those in hand by the overlap of
    their features with the change, which costs far less than summing them again."""

    basis: Rbf | Tiles
    hand: InHand
    start: float  # added to every value
    weights: np.ndarray
    lattice: np.ndarray  # points an axis at which people see the values

    def look(self, state: np.ndarray) -> int:
        key = self.hand.places.key_for(state)
        self.load(key, self.hand.next_slot())
        return key

    def revisit(self, key: int) -> None:
        if self.hand.slot_of(key) == OLDER:
            self.load(key, OLDER)

    def load(self, key: int, slot: int) -> None:
        self.hand.take_up(key, slot)
        self.sum_up(self.hand.codes[slot], self.hand.values[slot])

    def sum_up(self, code: np.ndarray, values: np.ndarray) -> None:
        self.basis.encode(code)
        self.basis.project(code, self.weights, values)
        for action in range(len(values)):
            values[action] += self.start

    def peek(self, lens: Lens) -> None:
        self.hand.places.locate(lens.state, lens.code)
        self.sum_up(lens.code, lens.values)

    def share_in(self, key: int, action: int, lens: Lens, column: int) -> float:
        return 0.0  # features spread it, so only the numbers can tell

    def read(self, key: int, action: int) -> float:
        return self.hand.values[self.hand.slot_of(key), action]

    def nudge(self, key: int, action: int, amount: float, decay: float) -> float:
        slot = self.hand.slot_of(key)
        self.basis.stamp(self.hand.codes[slot], action, amount, self.weights)
        return self.correct(slot, action, amount, self.hand.values)

    def correct(self, slot: int, action: int, amount: float, results: np.ndarray) -> float:
        """Keep sums true after a stamp of this slot's features. Returns φ·φ."""
        codes, own = self.hand.codes, 0.0
        for other in range(max(2, slot + 1)):
            shared = self.basis.overlap(codes[slot], codes[other])
            results[other, action] += amount * shared
            own = shared if other == slot else own
        return own

    def nudge_pair(
        self, key: int, action: int, amount: float, after: int, chosen: int, factor: float
    ) -> float:
        codes, slot = self.hand.codes, self.hand.slot_of(key)
        shared = self.basis.overlap(codes[slot], codes[self.hand.slot_of(after)])
        shared = factor * shared if action == chosen else 0.0
        self.nudge(after, chosen, amount * factor, 0.0)
        if slot == OLDER:  # which that nudge has left out
            self.hand.values[slot, action] += amount * shared
        return self.nudge(key, action, amount, 0.0) + shared

    def wipe(self, seed: int, run: int) -> None:
        shrink(self.weights, 0.0)
        self.hand.let_go()

    # The rest is for the interpreter alone.

    def of_action(self, matrix: np.ndarray, action: int) -> np.ndarray:
        return self.basis.of_action(matrix, action)

    def spread_over(self, matrix: np.ndarray) -> np.ndarray:
        """Features · matrix, as [point along each axis, action]."""
        lattice, actions = tuple(self.lattice.tolist()), range(self.hand.values.shape[1])
        sums = [self.basis.on_lattice(self.of_action(matrix, a), lattice) for a in actions]
        return np.stack(sums, axis=-1)

    def all_values(self) -> np.ndarray:
        return self.spread_over(self.weights) + self.start

    def overwrite(self, lens: Lens, column: int, value: float) -> None:
        self.peek(lens)
        self.move_by(lens, column, value - lens.values[column])

    def move_by(self, lens: Lens, column: int, change: float) -> None:
        """By the smallest change of weights that moves the lens's value so far."""
        amount = change / self.basis.overlap(lens.code, lens.code)
        self.basis.stamp(lens.code, column, amount, self.weights)
        for values, code in zip(self.hand.values[:OLDER], self.hand.codes, strict=False):
            values[column] += amount * self.basis.overlap(lens.code, code)

    def _encoded(self, lens: Lens) -> np.ndarray:
        self.hand.places.locate(lens.state, lens.code)
        self.basis.encode(lens.code)
        return lens.code

    def gradient_at(self, lens: Lens, column: int) -> np.ndarray:
        """Shaped as the weights."""
        self.basis.stamp(self._encoded(lens), column, 1.0, gradient := np.zeros_like(self.weights))
        return gradient

    def support_at(self, lens: Lens, column: int) -> np.ndarray:
        """The weights whose gradient is not 0 by its form."""
        support = np.zeros(self.weights.shape, bool)
        self.of_action(support, column)[...] = self.basis.support(self._encoded(lens))
        return support

    def weight_count(self) -> int:
        return self.of_action(self.weights, 0).size * self.hand.values.shape[1]

    def state_of(self, key: int) -> tuple:
        return self.hand.places.state_of(key)

    def code_length(self) -> int:
        return self.hand.codes.shape[1]


def new_linear(
    basis: Any, places: Cells | Trail, lattice: np.ndarray, columns: int, start: float = 0.0
) -> Linear:
    hand = new_hand(places, basis.code_length(), columns)
    return Linear(basis, hand, float(start), basis.new_weights(), lattice)

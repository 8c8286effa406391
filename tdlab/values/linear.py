"""Linear function approximation: Sutton and Barto, section 9.4."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tdlab.core.arrays import absent, frozen, unsigned
from tdlab.core.compilable import out_of_line
from tdlab.values.features.basis import Basis
from tdlab.values.features.coordinates import Coordinates
from tdlab.values.features.feature_cache import OLDER, CachedValues, FeatureCache, new_feature_cache
from tdlab.values.value_function import QueryBuffer, value_function_class
from tdlab.values.vectors import add_scaled, scale_in_place


@value_function_class
class Linear(NamedTuple):
    """Q(s, a) = initial value + φ(s) · w[a].

    A state's values are summed once and cached. An update along φ then corrects a cached value by
    amount × φ · φ′, which costs far less than summing it again.
    """

    basis: Basis
    cache: FeatureCache
    start: np.ndarray  # [column]: added to its every value
    weights: np.ndarray
    plot_grid: np.ndarray  # the number of points along each axis at which values are shown
    initial_weights: np.ndarray  # shaped as the weights; no rows if all are 0

    def observe(self, state: np.ndarray) -> int:
        key = self.cache.coordinates.key_for(state)
        self.load(key, self.cache.next_slot())
        return key

    def save_state(self, key: int, row: np.ndarray) -> None:
        self.cache.coordinates.save_state(key, row)

    def restore_state(self, row: np.ndarray, spare: int) -> int:
        self.cache.invalidate_older()
        return self.cache.coordinates.restore_state(row, spare)

    def read(self, key: int, action: int) -> float:
        return self.cache.values[self.cached_slot(key), action]

    def values_in(self, key: int) -> CachedValues:
        return CachedValues(self.cache.values, self.cached_slot(key))

    def read_updated(self, key: int, action: int) -> float:
        slot = self.cache.slot_of(key)
        return self.cache.values[slot, action]

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        return self.update_slot(self.cached_slot(key), action, amount)

    def apply_residual_update(
        self, key: int, action: int, amount: float, next_key: int, next_action: int, factor: float
    ) -> float:
        cache = self.cache
        slot = self.cached_slot(key)
        next_slot = cache.slot_for_second_key(key, next_key)
        is_borrowed = next_slot != cache.slot_of(next_key)
        if is_borrowed or cache.is_miss(next_key, next_slot):
            self.load_on_miss(unsigned(next_key), next_slot)

        cross_gain = 0.0  # the change in Q(S, A) that comes from the gradient at (S′, A′)
        if action == next_action:
            cross_gain = factor * self.basis.inner_product(
                cache.encodings[slot], cache.encodings[next_slot]
            )
        self.update_slot(next_slot, next_action, amount * factor)
        if slot == OLDER and next_slot != OLDER:  # that update corrected only slots 0 and 1
            cache.values[slot, action] += amount * cross_gain
        if is_borrowed:
            cache.release_borrowed(next_slot)
        return self.update_slot(slot, action, amount) + cross_gain

    def evaluate(self, query_buffer: QueryBuffer) -> None:
        self.cache.coordinates.locate(query_buffer.state, query_buffer.encoding)
        self.compute_values(query_buffer.encoding, query_buffer.values)

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        return 0.0

    def reset_weights(self, seed: int, run: int) -> None:
        scale_in_place(self.weights, 0.0)
        if len(self.initial_weights):
            add_scaled(self.weights, 1.0, self.initial_weights)
        self.cache.empty_slots()

    def cached_slot(self, key: int) -> int:
        """Return the cache's slot for a key, after loading the key if that is needed."""
        slot = self.cache.slot_of(key)
        if self.cache.is_miss(key, slot):
            self.load_on_miss(unsigned(key), slot)
        return slot

    @out_of_line
    def load_on_miss(self, key: int, slot: int) -> None:
        self.load(key, slot)
        self.cache.validate_older()

    def load(self, key: int, slot: int) -> None:
        """Compute a state's features and values into a slot of the cache."""
        self.cache.assign_slot(key, slot)
        self.compute_values(self.cache.encodings[slot], self.cache.values[slot])

    def compute_values(self, encoding: np.ndarray, values: np.ndarray) -> None:
        """Complete an encoding whose point has been written, and write each action's value."""
        self.basis.encode(encoding)
        self.basis.project(encoding, self.weights, values)
        for action in range(len(values)):
            values[action] += self.start[action]

    def update_slot(self, slot: int, action: int, amount: float) -> float:
        """Add amount × φ to an action's weights, for a cached state. Return φ · φ."""
        self.basis.add_scaled_features(self.cache.encodings[slot], action, amount, self.weights)
        return self.correct_sums(slot, action, amount, self.cache.values)

    def correct_sums(self, slot: int, action: int, amount: float, sums: np.ndarray) -> float:
        """Correct the cached sums φ′ · matrix after amount × φ was added to it. Return φ · φ.

        The third slot is corrected only if φ is its own, and then only for `read_updated`.
        """
        encodings = self.cache.encodings
        squared_norm = 0.0
        for other in range(max(2, slot + 1)):
            product = self.basis.inner_product(encodings[slot], encodings[other])
            sums[other, action] += amount * product
            if other == slot:
                squared_norm = product
        self.cache.invalidate_older()
        return squared_norm

    # The methods below are never compiled.

    def of_action(self, matrix: np.ndarray, action: int) -> np.ndarray:
        """Return a view of one action's part of an array that is shaped as the weights."""
        return self.basis.of_action(matrix, action)

    def project_on_plot_grid(self, matrix: np.ndarray) -> np.ndarray:
        """Return φ · matrix as [plot point along each axis, action]."""
        plot_grid = tuple(self.plot_grid.tolist())
        sums = [
            self.basis.project_on_grid(self.of_action(matrix, action), plot_grid)
            for action in range(self.column_count())
        ]
        return np.stack(sums, axis=-1)

    def all_values(self) -> np.ndarray:
        return self.project_on_plot_grid(self.weights) + self.start

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        self.evaluate(query_buffer)
        self.shift_value(query_buffer, column, value - query_buffer.values[column])

    def shift_value(self, query_buffer: QueryBuffer, column: int, change: float) -> None:
        """Add `change` to an evaluated buffer's value, by the smallest change of weights."""
        encoding, cache = query_buffer.encoding, self.cache
        squared_norm = self.basis.inner_product(encoding, encoding)
        amount = change / squared_norm if squared_norm else 0.0  # without features, no weight helps
        self.basis.add_scaled_features(encoding, column, amount, self.weights)
        for slot in range(OLDER):
            cache.values[slot, column] += amount * self.basis.inner_product(
                encoding, cache.encodings[slot]
            )
        cache.invalidate_older()

    def gradient_at(self, query_buffer: QueryBuffer, column: int) -> np.ndarray:
        """Return the gradient of the buffer's value, shaped as the weights."""
        gradient = np.zeros_like(self.weights)
        self.basis.add_scaled_features(self._encode(query_buffer), column, 1.0, gradient)
        return gradient

    def support_at(self, query_buffer: QueryBuffer, column: int) -> np.ndarray:
        """Return a mask of the weights on which the buffer's value depends."""
        support = np.zeros(self.weights.shape, bool)
        self.of_action(support, column)[...] = self.basis.support(self._encode(query_buffer))
        return support

    def _encode(self, query_buffer: QueryBuffer) -> np.ndarray:
        self.cache.coordinates.locate(query_buffer.state, query_buffer.encoding)
        self.basis.encode(query_buffer.encoding)
        return query_buffer.encoding

    def column_count(self) -> int:
        return self.cache.values.shape[1]

    def weight_count(self) -> int:
        """Return the number of weights, without the padding of their array."""
        return self.of_action(self.weights, 0).size * self.column_count()

    def state_of(self, key: int) -> tuple:
        return self.cache.coordinates.state_of(key)

    def encoding_length(self) -> int:
        return self.cache.encodings.shape[1]


def new_linear(
    basis: Basis,
    coordinates: Coordinates,
    plot_grid: np.ndarray,
    columns: int,
    start: ArrayLike = 0.0,
) -> Linear:
    cache = new_feature_cache(coordinates, basis.encoding_length(), columns)
    starts = frozen(np.full(columns, start, float))
    return Linear(basis, cache, starts, basis.new_weights(), plot_grid, absent())


def with_initial_weights(
    linear: Linear, weights: Sequence[float], columns: Sequence[int]
) -> Linear:
    """Return a function in which these columns start from the given weight of each feature."""
    initial = linear.basis.new_weights()
    for column in columns:
        linear.of_action(initial, column)[...] = weights
    return linear._replace(weights=initial.copy(), initial_weights=frozen(initial))

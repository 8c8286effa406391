"""A neural network as a value function: Sutton and Barto, section 9.7."""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import aligned_zeros, unsigned
from tdlab.core.compilable import out_of_line
from tdlab.core.rng import Rng, new_rng
from tdlab.values.features.coordinates import Coordinates
from tdlab.values.features.feature_cache import CachedValues, FeatureCache, new_feature_cache
from tdlab.values.input_coding import sums_on_grid
from tdlab.values.layers import Layers
from tdlab.values.value_function import QueryBuffer, value_function_class
from tdlab.values.vectors import add_scaled, scale_in_place

INITIAL_STD = 0.5  # of the hidden layer's weights; the output layer's start at 0
WEIGHTS_STREAM = 3  # the id of the random stream that draws them


@value_function_class
class Network(NamedTuple):
    """A network with one output for each action. Each update repeats the cached forward passes."""

    layers: Layers
    cache: FeatureCache
    start: float  # added to every value
    weights: np.ndarray
    traces: np.ndarray  # accumulating, shaped as the weights; no rows if there are none
    rng: Rng
    plot_grid: np.ndarray  # the number of points along each axis at which values are shown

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
        return self.cache.values[self.cache.slot_of(key), action]

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        """Update the weights. The gain is given as 0, since the change is not linear."""
        self.descend_at_slot(self.cached_slot(key), action, amount, decay)
        return 0.0

    def apply_residual_update(
        self, key: int, action: int, amount: float, next_key: int, next_action: int, factor: float
    ) -> float:
        # Both states are loaded first, so that both gradients are taken at the same weights.
        cache = self.cache
        slot = self.cached_slot(key)
        next_slot = cache.slot_for_second_key(key, next_key)
        is_borrowed = next_slot != cache.slot_of(next_key)
        if is_borrowed or cache.is_miss(next_key, next_slot):
            self.load_on_miss(unsigned(next_key), next_slot)
        self.layers.backward(cache.encodings[next_slot], next_action, amount * factor, self.weights)
        if is_borrowed:
            cache.release_borrowed(next_slot)
        self.descend_at_slot(slot, action, amount, 0.0)
        return 0.0

    def evaluate(self, query_buffer: QueryBuffer) -> None:
        self.cache.coordinates.locate(query_buffer.state, query_buffer.encoding)
        self.layers.encode(query_buffer.encoding)
        self.compute_values(query_buffer.encoding, query_buffer.values)

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        return 0.0

    def clear_traces(self) -> None:
        scale_in_place(self.traces, 0.0)

    def reset_weights(self, seed: int, run: int) -> None:
        self.clear_traces()
        scale_in_place(self.weights, 0.0)
        self.cache.empty_slots()
        self.rng.reseed(seed, run, WEIGHTS_STREAM)
        for i in range(self.layers.inputs):
            for unit in range(self.layers.units):
                self.weights[i, unit] = INITIAL_STD * self.rng.normal()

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
        """Compute a state's inputs and forward pass into a slot of the cache."""
        self.cache.assign_slot(key, slot)
        self.layers.encode(self.cache.encodings[slot])
        self.compute_values(self.cache.encodings[slot], self.cache.values[slot])

    def compute_values(self, encoding: np.ndarray, values: np.ndarray) -> None:
        """Write each action's value, for an encoding that holds a state's inputs."""
        self.layers.forward(encoding, self.weights, values)
        for action in range(len(values)):
            values[action] += self.start

    def descend_at_slot(self, slot: int, action: int, amount: float, decay: float) -> None:
        """Take a gradient step for a cached state, along the traces if there are any."""
        if len(self.traces):
            scale_in_place(self.traces, decay)
            self.layers.backward(self.cache.encodings[slot], action, 1.0, self.traces)
            add_scaled(self.weights, amount, self.traces)
        else:
            self.layers.backward(self.cache.encodings[slot], action, amount, self.weights)
        self.recompute_cached(slot)

    def recompute_cached(self, slot: int) -> None:
        """Repeat the forward pass for the latest two states, and for the state in this slot."""
        for other in range(max(2, slot + 1)):
            self.compute_values(self.cache.encodings[other], self.cache.values[other])
        self.cache.invalidate_older()

    # The methods below are never compiled.

    def of_action(self, matrix: np.ndarray, action: int) -> np.ndarray:
        """Return a view of one output's row in an array that is shaped as the weights."""
        return matrix[self.layers.inputs + action]

    def all_values(self) -> np.ndarray:
        layers = self.layers
        bias_row = layers.inputs - 1
        inputs = [layers.coding.inputs_on_grid(points) for points in self.plot_grid.tolist()]
        sums = sums_on_grid(inputs, self.weights[:bias_row], self.weights[bias_row])
        return np.maximum(sums, 0.0) @ self.weights[layers.inputs :].T + self.start

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        """Set a value by changing only its output's weights, in which it is linear."""
        gradient = self.of_action(self.gradient_at(query_buffer, column), column)
        squared_norm = float(gradient @ gradient)
        if squared_norm:
            amount = (value - query_buffer.values[column]) / squared_norm
            self.of_action(self.weights, column)[...] += amount * gradient
        self.recompute_cached(0)

    def gradient_at(self, query_buffer: QueryBuffer, column: int) -> np.ndarray:
        """Evaluate the buffer, and return the gradient of its value, shaped as the weights."""
        self.evaluate(query_buffer)
        gradient = np.zeros_like(self.weights)
        self.layers.backward(query_buffer.encoding, column, 1.0, gradient)
        return gradient

    def support_at(self, query_buffer: QueryBuffer, column: int) -> np.ndarray:
        """Return a mask of the weights that lie on a path to this output."""
        support = np.zeros(self.weights.shape, bool)
        units = slice(*self.layers.units_of(column))
        support[: self.layers.inputs, units] = True
        self.of_action(support, column)[units] = True
        return support

    def column_count(self) -> int:
        return self.layers.outputs

    def weight_count(self) -> int:
        """Return the number of weights, without those between groups, which stay 0."""
        layers = self.layers
        return layers.units * layers.inputs + layers.units // layers.groups * layers.outputs

    def state_of(self, key: int) -> tuple:
        return self.cache.coordinates.state_of(key)

    def encoding_length(self) -> int:
        return self.cache.encodings.shape[1]


def new_network(
    layers: Layers,
    coordinates: Coordinates,
    plot_grid: np.ndarray,
    start: float = 0.0,
    trace: str = "",
) -> Network:
    """Make a network whose weights are 0 until `reset_weights` draws them."""
    rows = layers.inputs + layers.outputs
    return Network(
        layers=layers,
        cache=new_feature_cache(coordinates, layers.encoding_length(), layers.outputs),
        start=float(start),
        weights=aligned_zeros(rows, layers.units),
        traces=aligned_zeros(rows if trace else 0, layers.units),
        rng=new_rng(),
        plot_grid=plot_grid,
    )

"""The value function of DQN: a network that learns from minibatches, and its target network."""

from typing import NamedTuple, cast

import numpy as np

from tdlab.core.arrays import scratch
from tdlab.core.compilable import compilable, out_of_line
from tdlab.core.rng import Rng, new_rng
from tdlab.values.deep.dense_layers import Activations, DenseLayers, Derivatives
from tdlab.values.deep.matrices import copy_matrix
from tdlab.values.deep.optimiser import Optimiser, new_optimiser
from tdlab.values.features.coordinates import Coordinates, StateRing
from tdlab.values.input_coding import InputCoding, sums_on_grid
from tdlab.values.network import WEIGHTS_STREAM
from tdlab.values.value_function import QueryBuffer, value_function_class


@compilable
class SampleValues(NamedTuple):
    """Reads the values of one state of a forward pass, whatever key it is asked for."""

    outputs: np.ndarray  # [action, sample]
    sample: int
    start: float

    def read(self, key: int, action: int) -> float:
        return np.float64(self.outputs[action, self.sample]) + self.start

    def values_in(self, key: int) -> "SampleValues":
        return SampleValues(self.outputs, self.sample, self.start)


@scratch
class NetworkWorkspace(NamedTuple):
    """Room for the passes through the network."""

    state: np.ndarray
    point: np.ndarray  # a state's coordinates in the unit cube
    inputs: np.ndarray  # its inputs, before they are rounded to float32
    single: Activations  # of one state
    states: Activations  # of each S of a minibatch
    next_states: Activations  # of each S′, under the weights that value the next action
    selection: Activations  # of each S′, under the weights that select it; it shares their inputs
    derivatives: Derivatives


@value_function_class
class DeepNetwork(NamedTuple):
    """A network with one output for each action. It keeps no values, so each read is a pass."""

    layers: DenseLayers
    coordinates: Coordinates
    coding: InputCoding
    has_unscaled_inputs: bool  # the state itself is the input, and `coding` is not used
    start: float  # added to every value
    weights: np.ndarray
    target_weights: np.ndarray  # an earlier copy of the weights
    optimiser: Optimiser
    rng: Rng
    workspace: NetworkWorkspace
    plot_grid: np.ndarray  # the number of points along each axis at which values are shown

    def observe(self, state: np.ndarray) -> int:
        return self.coordinates.key_for(state)

    def save_state(self, key: int, row: np.ndarray) -> None:
        self.coordinates.save_state(key, row)

    def restore_state(self, row: np.ndarray, spare: int) -> int:
        return self.coordinates.restore_state(row, spare)

    def read(self, key: int, action: int) -> float:
        return self.values_in(key).read(key, action)

    def values_in(self, key: int) -> SampleValues:
        self.coordinates.save_state(key, self.workspace.state)
        return self.values_at(self.workspace.state)

    def evaluate(self, query_buffer: QueryBuffer) -> None:
        values = self.values_at(query_buffer.state)
        for action in range(len(query_buffer.values)):
            query_buffer.values[action] = values.read(0, action)

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        return 0.0

    def reset_weights(self, seed: int, run: int) -> None:
        self.rng.reseed(seed, run, WEIGHTS_STREAM)
        self.layers.draw_weights(self.weights, self.rng)
        self.optimiser.reset()
        self.copy_to_target()

    def values_at(self, state: np.ndarray) -> SampleValues:
        single = self.workspace.single
        self.write_inputs(state, single.inputs[0])
        self.layers.forward(self.weights, single)
        return self.values_of(single, 0)

    def values_of(self, activations: Activations, sample: int) -> SampleValues:
        return SampleValues(activations.outputs, sample, self.start)

    def write_inputs(self, state: np.ndarray, inputs: np.ndarray) -> None:
        source = state
        if not self.has_unscaled_inputs:
            self.encode(state)
            source = self.workspace.inputs
        for i in range(self.layers.inputs):
            inputs[i] = source[i]

    @out_of_line
    def encode(self, state: np.ndarray) -> None:
        self.coordinates.locate(state, self.workspace.point)
        self.coding.encode(self.workspace.point, self.workspace.inputs)

    def descend(self, actions: np.ndarray, errors: np.ndarray, step_size: float) -> None:
        """Take one step along the mean of δ ∇Q(S, A), after a forward pass of those states."""
        derivatives = self.workspace.derivatives
        for sample in range(len(derivatives.of_outputs)):
            for action in range(self.layers.outputs):
                derivatives.of_outputs[sample, action] = 0.0
        for sample in range(len(errors)):
            derivatives.of_outputs[sample, actions[sample]] = errors[sample] / len(errors)
        self.layers.backward(self.weights, self.workspace.states, derivatives)
        self.optimiser.step(self.weights, derivatives.of_weights, step_size)

    def copy_to_target(self) -> None:
        copy_matrix(self.weights, self.target_weights)

    # The methods below are never compiled.

    def of_action(self, matrix: np.ndarray, action: int) -> np.ndarray:
        """Return a view of one output's rows of weights and of its bias."""
        first, first_bias, end = self.layers.starts[-3:]
        return matrix[first + action : end : first_bias - first]

    def all_values(self) -> np.ndarray:
        """NumPy's own product is used for so many points, so the last digits may differ."""
        layers, weights = self.layers, self.weights
        inputs = [self._inputs_on_grid(axis) for axis in range(self.coding.axes)]
        first_weights = weights[layers.weight_rows(0)][: layers.inputs]
        sums = sums_on_grid(inputs, first_weights, weights[layers.bias_rows(0)][0])
        hidden = np.maximum(sums, 0.0).reshape(-1, layers.width())
        for layer in range(1, layers.depth):
            hidden = hidden @ weights[layers.weight_rows(layer)]
            hidden += weights[layers.bias_rows(layer)][0]
            np.maximum(hidden, 0.0, out=hidden)
        outputs = hidden @ weights[layers.weight_rows(layers.depth)].T
        outputs += weights[layers.bias_rows(layers.depth)][:, 0]
        return outputs[:, : layers.outputs].astype(float).reshape(*self.plot_grid, -1) + self.start

    def _inputs_on_grid(self, axis: int) -> np.ndarray:
        points = int(self.plot_grid[axis])
        if not self.has_unscaled_inputs:
            return self.coding.inputs_on_grid(points)
        low, high = cast(StateRing, self.coordinates).box[axis]
        return np.linspace(low, high, points)[:, None]

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        """Set a value by changing only its output's weights, in which it is linear."""
        gradient = self.of_action(self.gradient_at(query_buffer, column), column)
        if squared_norm := float(np.square(gradient, dtype=float).sum()):
            amount = float(value - query_buffer.values[column]) / squared_norm
            self.of_action(self.weights, column)[...] += amount * gradient

    def gradient_at(self, query_buffer: QueryBuffer, column: int) -> np.ndarray:
        """Evaluate the buffer, and return the gradient of its value, shaped as the weights."""
        self.evaluate(query_buffer)
        derivatives = self.layers.new_derivatives(1)
        derivatives.of_outputs[0, column] = 1.0
        self.layers.backward(self.weights, self.workspace.single, derivatives)
        return derivatives.of_weights

    def column_count(self) -> int:
        return self.layers.outputs

    def weight_count(self) -> int:
        return self.layers.weight_count()

    def state_of(self, key: int) -> tuple:
        return self.coordinates.state_of(key)


def new_deep_network(
    layers: DenseLayers,
    coordinates: Coordinates,
    coding: InputCoding,
    plot_grid: np.ndarray,
    *,
    has_unscaled_inputs: bool,
    start: float,
    minibatch: int,
    uses_adam: bool,
) -> DeepNetwork:
    """Make a network whose weights are 0 until `reset_weights` draws them."""
    next_states = layers.new_activations(minibatch)
    workspace = NetworkWorkspace(
        state=np.zeros(coding.axes),  # a finite world's state fills only the first entry
        point=np.zeros(coding.axes),
        inputs=np.zeros(layers.inputs),
        single=layers.new_activations(1),
        states=layers.new_activations(minibatch),
        next_states=next_states,
        selection=next_states._replace(outputs=layers.new_activations(minibatch).outputs),
        derivatives=layers.new_derivatives(minibatch),
    )
    weights = layers.new_weights()
    return DeepNetwork(
        layers=layers,
        coordinates=coordinates,
        coding=coding,
        has_unscaled_inputs=has_unscaled_inputs,
        start=float(start),
        weights=weights,
        target_weights=layers.new_weights(),
        optimiser=new_optimiser(weights, uses_adam),
        rng=new_rng(),
        workspace=workspace,
        plot_grid=plot_grid,
    )

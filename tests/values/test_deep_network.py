"""DQN's network, against float64 NumPy and finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdlab.core.blocks import new_matrix
from tdlab.core.rng import new_rng
from tdlab.values.deep.dense_layers import new_dense_layers
from tdlab.values.deep.optimiser import new_optimiser


def parts_of(layers, matrix):
    """Each layer's weights as [input, unit] and its biases, as views without the padding."""
    units, parts = layers.units, []
    for layer in range(layers.depth):
        weights = matrix[layers.weight_rows(layer)][: units if layer else layers.inputs, :units]
        parts += [weights, matrix[layers.bias_rows(layer)][0, :units]]
    parts.append(matrix[layers.weight_rows(layers.depth)][: layers.outputs, :units].T)
    if layers.depth > 1:
        parts.append(matrix[layers.bias_rows(layers.depth)][: layers.outputs, 0])
    return parts


def naive_outputs(parts, inputs):
    *hidden, last = [parts[index : index + 2] for index in range(0, len(parts), 2)]
    for weights, biases in hidden:
        inputs = np.maximum(inputs @ weights + biases, 0)
    return inputs @ last[0] + sum(last[1:])


@given(
    st.integers(1, 6), st.sampled_from([1, 5, 33]), st.integers(1, 2), st.integers(1, 5),
    st.sampled_from([1, 3, 34]), st.integers(0, 999),
)  # fmt: skip
def test_gradients_equal_finite_differences(inputs, units, depth, outputs, samples, seed):
    random = np.random.default_rng(seed)
    layers = new_dense_layers(inputs, units, depth, outputs)
    weights = layers.new_weights()
    for part in parts_of(layers, weights):
        part[...] = random.normal(0, 0.5, part.shape)
    activations, derivatives = layers.new_activations(samples), layers.new_derivatives(samples)
    states, errors = (
        activations.inputs[:samples, :inputs],
        derivatives.of_outputs[:samples, :outputs],
    )
    states[...], errors[...] = random.normal(size=states.shape), random.normal(size=errors.shape)
    layers.forward(weights, activations)
    layers.backward(weights, activations, derivatives)

    exact = [part.astype(float) for part in parts_of(layers, weights)]
    expected = naive_outputs(exact, states)
    assert pytest.approx(expected, abs=1e-4) == activations.outputs[:outputs, :samples].T
    gradient = parts_of(layers, derivatives.of_weights)
    for part, slopes in zip(exact, gradient, strict=True):
        for index in zip(*(random.integers(side, size=4) for side in part.shape), strict=True):
            part[index] += 1e-7
            slope = (errors * (naive_outputs(exact, states) - expected)).sum() / 1e-7
            part[index] -= 1e-7
            assert slopes[index] == pytest.approx(slope, abs=1e-3)
    assert sum(part.size for part in gradient) == layers.weight_count()
    assert sum(map(np.count_nonzero, gradient)) == np.count_nonzero(derivatives.of_weights)


def test_two_layers_start_uniform_within_one_over_the_root_of_their_inputs():
    layers, rng = new_dense_layers(4, 64, 2, 2), new_rng()
    rng.reseed(0, 0, 0)
    layers.draw_weights(weights := layers.new_weights(), rng)
    parts = parts_of(layers, weights)
    for part, bound in zip(parts[:-1], (1 / 2, 1 / 2, 1 / 8, 1 / 8, 1 / 8), strict=True):
        assert -bound <= part.min() < -0.8 * bound
        assert 0.8 * bound < part.max() <= bound
    assert np.count_nonzero(weights) == layers.weight_count() == 4610


def test_adam_takes_the_published_steps_on_the_squared_error():
    random = np.random.default_rng(0)
    weights = new_matrix(4, 32)
    optimiser = new_optimiser(weights, is_adam=True)
    scales = 10.0 ** random.uniform(-10, 1, weights.shape)  # so that ε matters for some
    expected = mean = square = 0.0
    for step in range(1, 31):
        direction = (scales * random.normal(size=weights.shape)).astype(np.float32)
        optimiser.step(weights, direction, 0.002)
        gradient = -2.0 * direction.astype(float)  # of δ², where the direction is δ ∇Q
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.999 * square + 0.001 * gradient**2
        scale = np.sqrt(square / (1 - 0.999**step)) + 1e-8
        expected = expected - 0.002 * mean / (1 - 0.9**step) / scale
    assert weights == pytest.approx(expected, abs=1e-7)


def test_adams_moments_never_become_denormal():
    weights = new_matrix(4, 32)
    optimiser = new_optimiser(weights, is_adam=True)
    optimiser.step(weights, np.full_like(weights, 1e-12), 0.002)
    for _ in range(600):
        optimiser.step(weights, np.zeros_like(weights), 0.002)
        for moments in optimiser.means, optimiser.squares:
            assert not ((moments != 0) & (abs(moments) < np.finfo(np.float32).tiny)).any()
    assert not optimiser.means.any()

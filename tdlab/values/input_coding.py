"""How a point of the unit cube becomes the inputs of a network."""

from typing import NamedTuple

import numpy as np

from tdlab.core.compilable import compilable
from tdlab.values.features.coordinates import unit_linspace
from tdlab.values.features.gaussians import GaussianBasis1D, activations_on_grid, new_gaussian_basis


@compilable
class InputCoding(NamedTuple):
    gaussians: GaussianBasis1D
    has_gaussians: bool  # otherwise each axis is one input, from −1 to 1
    axes: int

    def encode(self, point: np.ndarray, inputs: np.ndarray) -> None:
        """Write a point's inputs to the start of `inputs`."""
        centres = self.gaussians.centres
        for axis in range(self.axes):
            if self.has_gaussians:
                self.gaussians.activate(point[axis], inputs[axis * centres :][:centres])
            else:
                inputs[axis] = 2.0 * point[axis] - 1.0

    # The methods below are never compiled.

    def input_count(self) -> int:
        return self.axes * self.gaussians.centres

    def inputs_on_grid(self, points: int) -> np.ndarray:
        """Return one axis's inputs at evenly spaced points, as [point, input]."""
        if self.has_gaussians:
            return activations_on_grid(self.gaussians, points)
        return 2 * unit_linspace(points)[:, None] - 1


def sums_on_grid(
    inputs_by_axis: list[np.ndarray], weights: np.ndarray, biases: np.ndarray
) -> np.ndarray:
    """Return a first layer's sums as [point along each axis, unit], from each axis's inputs."""
    sums = biases
    weights_by_axis = np.split(weights, len(inputs_by_axis))
    for inputs, of_axis in zip(inputs_by_axis, weights_by_axis, strict=True):
        sums = sums[..., None, :] + inputs.astype(weights.dtype) @ of_axis
    return sums


def new_input_coding(axes: int, centres: int) -> InputCoding:
    """Give each axis `centres` Gaussian inputs. If that is 0, its coordinate is the input."""
    gaussians = new_gaussian_basis(max(1, centres), 0.5, normalised=False)
    return InputCoding(gaussians, centres > 0, axes)

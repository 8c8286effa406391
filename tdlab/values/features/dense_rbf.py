"""Radial basis functions on a regular grid of more than two axes."""

from typing import Any, NamedTuple

import numpy as np

from tdlab.core.arrays import unsigned
from tdlab.core.compilable import out_of_line
from tdlab.values.features.basis import HEADER
from tdlab.values.features.dense import dense_basis
from tdlab.values.features.gaussians import GaussianBasis1D, activations_on_grid, new_gaussian_basis


@dense_basis
class DenseRbf(NamedTuple):
    """A `Basis` whose every feature is the product of one Gaussian from each axis.

    `Rbf` keeps the two factors of a plane apart, which is faster. Here the products are written
    out, with the last axis varying fastest. After them, an encoding holds one axis's activations.
    """

    gaussians: GaussianBasis1D
    axes: int
    size: int
    columns: int

    @out_of_line
    def encode(self, encoding: np.ndarray) -> None:
        features, activations = encoding[HEADER:], encoding[unsigned(HEADER + self.size) :]
        centres = self.gaussians.centres
        features[0] = 1.0
        known = 1  # the number of products over the axes after this one
        for axis in range(self.axes - 1, -1, -1):
            self.gaussians.activate(encoding[axis], activations[:centres])
            for centre in range(centres - 1, -1, -1):  # Centre 0 overwrites them, so it comes last.
                first, activation = unsigned(centre * known), activations[centre]
                for product in range(known):
                    features[first + product] = activation * features[product]
            known *= centres

    # The methods below are never compiled.

    def encoding_length(self) -> int:
        return HEADER + self.size + self.gaussians.centres

    def project_on_grid(self, weights: np.ndarray, plot_grid: tuple[int, ...]) -> np.ndarray:
        sums = weights.reshape((self.gaussians.centres,) * self.axes)
        for points in plot_grid:  # Each pass replaces the first axis of centres by one of points.
            sums = np.tensordot(sums, activations_on_grid(self.gaussians, points), (0, 1))
        return sums

    def name_feature(self, index: tuple[int, ...]) -> str:
        centre = np.unravel_index(index[0], (self.gaussians.centres,) * self.axes)
        return f"centre {tuple(map(int, centre))}"


def new_dense_rbf(axes: int, columns: int, centres: int, width: float, normalised: bool) -> Any:
    """Make a basis with `centres` Gaussians along each axis, whose σ is `width` spacings."""
    return DenseRbf(new_gaussian_basis(centres, width, normalised), axes, centres**axes, columns)

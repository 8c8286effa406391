"""Polynomial and Fourier bases: Sutton and Barto, sections 9.5.1 and 9.5.2."""

import math
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.arrays import unsigned
from tdlab.core.compilable import out_of_line
from tdlab.values.features.basis import HEADER
from tdlab.values.features.coordinates import unit_linspace
from tdlab.values.features.dense import dense_basis

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dense_basis
class SeriesBasis(NamedTuple):
    """A `Basis` with a feature for each vector c of integers from 0 to the order, one for an axis.

    At the point x, the polynomial feature is Π xⱼ^cⱼ, and the Fourier feature is cos(π c · x). Both
    are the real part of Π zⱼ^cⱼ, with z = x or z = exp(iπx). So each feature is one complex product
    away from an earlier one, and a state costs one cosine for each axis. An encoding holds the real
    parts, and then the imaginary ones. The last axis of c varies fastest.
    """

    axes: int
    order: int
    is_fourier: bool
    size: int
    columns: int

    @out_of_line
    def encode(self, encoding: np.ndarray) -> None:
        real, imaginary = encoding[HEADER:], encoding[unsigned(HEADER + self.size) :]
        real[0], imaginary[0] = 1.0, 0.0
        known = 1  # the features in which this axis and those before it have the power 0
        for axis in range(self.axes - 1, -1, -1):
            z_real, z_imaginary = encoding[axis], 0.0
            if self.is_fourier:
                angle = math.pi * encoding[axis]
                z_real, z_imaginary = math.cos(angle), math.sin(angle)
            for lower in range(known * self.order):
                higher = unsigned(lower + known)
                real[higher] = real[lower] * z_real - imaginary[lower] * z_imaginary
                imaginary[higher] = real[lower] * z_imaginary + imaginary[lower] * z_real
            known *= self.order + 1

    # The methods below are never compiled.

    def encoding_length(self) -> int:
        return HEADER + 2 * self.size

    def project_on_grid(self, weights: np.ndarray, plot_grid: tuple[int, ...]) -> np.ndarray:
        sums = weights.reshape((self.order + 1,) * self.axes)
        for points in plot_grid:  # each pass replaces the first axis of c by a last axis of x
            x = unit_linspace(points)
            z = np.exp(1j * np.pi * x) if self.is_fourier else x
            sums = np.tensordot(sums, np.vander(z, self.order + 1, increasing=True), (0, 1))
        return sums.real

    def name_feature(self, index: tuple[int, ...]) -> str:
        powers = np.unravel_index(index[0], (self.order + 1,) * self.axes)
        parts = []
        for axis, power in enumerate(powers, 1):
            x = "x" if self.axes == 1 else f"x{axis}".translate(SUBSCRIPTS)
            number = "" if power == 1 else str(power)
            if power:
                parts.append(number + x if self.is_fourier else x + number.translate(SUPERSCRIPTS))
        if not parts:
            return "1"
        return f"cos π({' + '.join(parts)})" if self.is_fourier else " ".join(parts)


def new_series_basis(axes: int, columns: int, order: int, is_fourier: bool) -> Any:
    return SeriesBasis(axes, order, is_fourier, (order + 1) ** axes, columns)

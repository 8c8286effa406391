"""The forward and backward passes of a network with one hidden layer of ReLUs."""

from typing import NamedTuple

import numpy as np

from tdlab.core.compilable import compilable, disjoint_arrays, out_of_line
from tdlab.values.features.basis import HEADER
from tdlab.values.input_coding import InputCoding, new_input_coding
from tdlab.values.vectors import dot, fill_zeros


@compilable
class Layers(NamedTuple):
    """A network's shape, without its weights.

    Weights are [row, hidden unit], with a row for each input (the last is the bias) and then a row
    for each output. After its header, a state's encoding holds the inputs, the hidden activations,
    and each output's derivatives with respect to the hidden units' pre-activations.

    Outputs can form groups, such as Q₁ and Q₂. Each group has hidden units of its own, so that the
    groups learn independently.
    """

    coding: InputCoding
    inputs: int
    units: int
    outputs: int
    groups: int

    @out_of_line
    def encode(self, encoding: np.ndarray) -> None:
        """Write the inputs into an encoding whose point has been written."""
        self.coding.encode(encoding, encoding[HEADER:])
        encoding[HEADER + self.inputs - 1] = 1.0

    @out_of_line
    @disjoint_arrays
    def forward(self, encoding: np.ndarray, weights: np.ndarray, results: np.ndarray) -> None:
        """Write the outputs to `results`, and keep in the encoding what `backward` needs."""
        units = self.units
        hidden = encoding[HEADER + self.inputs :][:units]
        fill_zeros(hidden)
        for i in range(self.inputs):
            activation, row = encoding[HEADER + i], weights[i]
            if activation != 0.0:
                for unit in range(units):
                    hidden[unit] += activation * row[unit]
        for unit in range(units):
            hidden[unit] = max(hidden[unit], 0.0)
        for output in range(self.outputs):
            row = weights[self.inputs + output]
            offset = self.derivatives_offset(output)
            results[output] = dot(hidden, row, units)
            for unit in range(units):
                encoding[offset + unit] = row[unit] if hidden[unit] > 0.0 else 0.0

    @out_of_line
    @disjoint_arrays
    def backward(
        self, encoding: np.ndarray, output: int, amount: float, matrix: np.ndarray
    ) -> None:
        """Add amount × an output's gradient to the matrix, as of the encoding's forward pass."""
        hidden = encoding[HEADER + self.inputs :]
        derivatives = encoding[self.derivatives_offset(output) :]
        for i in range(self.inputs):
            factor, row = amount * encoding[HEADER + i], matrix[i]
            if factor != 0.0:
                for unit in range(self.units):
                    row[unit] += factor * derivatives[unit]
        first, end = self.units_of(output)
        for unit in range(first, end):
            matrix[self.inputs + output, unit] += amount * hidden[unit]

    def derivatives_offset(self, output: int) -> int:
        """Return where an output's derivatives start in an encoding."""
        return HEADER + self.inputs + (1 + output) * self.units

    def units_of(self, output: int) -> tuple[int, int]:
        """Return the half-open range of the hidden units in an output's group."""
        size = self.units // self.groups
        first = output * self.groups // self.outputs * size
        return first, first + size

    # The methods below are never compiled.

    def encoding_length(self) -> int:
        return self.derivatives_offset(self.outputs)


def new_layers(axes: int, outputs: int, units: int, centres: int, groups: int = 1) -> Layers:
    """Make layers with `units` hidden units in each group.

    Each axis has `centres` Gaussian inputs. If that is 0, its coordinate is the input.
    """
    coding = new_input_coding(axes, centres)
    return Layers(
        coding=coding,
        inputs=coding.input_count() + 1,
        units=units * groups,
        outputs=outputs,
        groups=groups,
    )

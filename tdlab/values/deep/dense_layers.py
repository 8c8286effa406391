"""The forward and backward passes of fully connected layers, over a minibatch of states."""

import math
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen, scratch, unsigned
from tdlab.core.blocks import COLUMN_MULTIPLE, ROW_MULTIPLE, new_matrix, padded
from tdlab.core.compilable import compilable, out_of_line
from tdlab.core.rng import Rng, integer_below, next_word
from tdlab.values.deep.matrices import activate, copy_matrix, multiply, propagate
from tdlab.values.network import INITIAL_STD


@scratch
class Activations(NamedTuple):
    """What a forward pass computes for some states."""

    inputs: np.ndarray  # [sample, input]
    hidden: np.ndarray  # [layer, sample, unit]
    last_hidden: np.ndarray  # [unit, sample]: the last of those layers, transposed
    outputs: np.ndarray  # [action, sample]


@scratch
class Derivatives(NamedTuple):
    """What a backward pass computes: derivatives of a weighted sum of the outputs."""

    of_outputs: np.ndarray  # [sample, action]: the weights of that sum, which the caller writes
    of_sums: np.ndarray  # [layer, sample, unit]: with respect to the sums that the ReLUs rectify
    of_weights: np.ndarray  # the gradient, shaped as the weights
    transposed_weights: np.ndarray  # of the second hidden layer
    ones: np.ndarray  # [row, sample], with 1 in the first row: a product with it sums the samples
    total_activations: np.ndarray  # such a sum, of the second hidden layer
    active_units: np.ndarray  # room for a list of that layer's units
    actions: np.ndarray  # a list of all the outputs


@compilable
class DenseLayers(NamedTuple):
    """The shape of a network of one or two hidden layers of ReLUs, without its weights.

    All weights lie in one matrix, with a column for each hidden unit. Each hidden layer has a row
    for each of its inputs, and then a row of biases. The output layer has a row for each action,
    and then a row for each action's bias, which is in the first column. Zeros pad each of these
    parts to whole blocks. Their gradients are 0, so they stay 0.

    With one hidden layer, this is the network that the other methods use: it has no output biases,
    and starts from the same weights.
    """

    inputs: int
    units: int  # in each hidden layer
    depth: int  # the number of hidden layers
    outputs: int
    # The first row of each part: a layer's weights, its biases, and so on. The last is the end.
    starts: np.ndarray

    def weight_rows(self, layer: int) -> slice:
        """Return the rows of a layer's weights. The output layer's number is `depth`."""
        return slice(self.starts[2 * layer], self.starts[2 * layer + 1])

    def bias_rows(self, layer: int) -> slice:
        return slice(self.starts[2 * layer + 1], self.starts[2 * layer + 2])

    @out_of_line
    def forward(self, weights: np.ndarray, activations: Activations) -> None:
        """Compute the outputs for the inputs that have been written."""
        below = activations.inputs
        for layer in range(self.depth):
            hidden = activations.hidden[layer]
            activate(
                below, weights[self.weight_rows(layer)], weights[self.bias_rows(layer)], hidden
            )
            below = hidden
        # There are few actions, so it is the samples that fill the width of a block.
        outputs = activations.outputs
        copy_matrix(below, activations.last_hidden.T)
        multiply(weights[self.weight_rows(self.depth)], activations.last_hidden, outputs)
        biases = weights[self.bias_rows(self.depth)]
        for action in range(self.outputs):
            bias = biases[action, 0]
            for sample in range(len(below)):
                outputs[action, sample] += bias

    @out_of_line
    def backward(
        self, weights: np.ndarray, activations: Activations, derivatives: Derivatives
    ) -> None:
        """Compute the gradient by backpropagation, after a forward pass with the same weights."""
        gradient = derivatives.of_weights
        above = derivatives.of_outputs
        last = self.depth - 1
        multiply(above.T, activations.hidden[last], gradient[self.weight_rows(self.depth)])
        if self.depth > 1:
            of_biases = gradient[self.bias_rows(self.depth)]
            for action in range(self.outputs):
                total = 0.0
                for sample in range(len(above)):
                    total += np.float64(above[sample, action])
                of_biases[action, 0] = total

        weights_above = weights[self.weight_rows(self.depth)]
        units_above = derivatives.actions
        for layer in range(last, -1, -1):
            hidden, of_sums = activations.hidden[layer], derivatives.of_sums[layer]
            propagate(above, weights_above, units_above, hidden, of_sums)
            below = activations.hidden[layer - 1] if layer else activations.inputs
            multiply(below.T, of_sums, gradient[self.weight_rows(layer)])
            multiply(derivatives.ones, of_sums, gradient[self.bias_rows(layer)])
            if layer:
                above = of_sums
                weights_above = derivatives.transposed_weights
                copy_matrix(weights[self.weight_rows(layer)], weights_above.T)
                units_above = derivatives.active_units[: self.list_active(hidden, derivatives)]

    def list_active(self, hidden: np.ndarray, derivatives: Derivatives) -> int:
        """List the units that are active in any sample, and count them. Often most are not."""
        multiply(derivatives.ones, hidden, derivatives.total_activations)
        count = 0
        for unit in range(self.units):
            derivatives.active_units[unsigned(count)] = unit
            count += int(derivatives.total_activations[0, unit] > 0.0)  # without a branch
        return count

    @out_of_line
    def draw_weights(self, weights: np.ndarray, rng: Rng) -> None:
        """Write initial weights. With two hidden layers, they are uniform within ±1/√inputs."""
        for row in range(len(weights)):
            for unit in range(weights.shape[1]):
                weights[row, unit] = 0.0
        for layer in range(self.depth):
            inputs = self.units if layer else self.inputs
            self.draw_part(weights[self.weight_rows(layer)], inputs, self.units, inputs, rng)
            self.draw_part(weights[self.bias_rows(layer)], 1, self.units, inputs, rng)
        if self.depth > 1:
            units = self.units
            self.draw_part(weights[self.weight_rows(self.depth)], self.outputs, units, units, rng)
            self.draw_part(weights[self.bias_rows(self.depth)], self.outputs, 1, units, rng)

    @out_of_line
    def draw_part(self, part: np.ndarray, rows: int, columns: int, inputs: int, rng: Rng) -> None:
        if self.depth == 1:
            for row in range(rows):
                for column in range(columns):
                    part[row, column] = INITIAL_STD * rng.normal()
            return
        # The interpreter draws these for every new learner, and `Rng.random` would be slow there.
        word = rng.word()
        bound = 1.0 / math.sqrt(inputs)
        for row in range(rows):
            for column in range(columns):
                word = next_word(word)
                part[row, column] = bound * (integer_below(2**24, word) * 2.0**-23 - 1.0)

    # The methods below are never compiled.

    def width(self) -> int:
        """Return the number of units in a layer, with the padding."""
        return padded(self.units, COLUMN_MULTIPLE)

    def new_weights(self) -> np.ndarray:
        return new_matrix(int(self.starts[-1]), self.width())

    def new_activations(self, samples: int) -> Activations:
        rows, columns = padded(samples, ROW_MULTIPLE), padded(samples, COLUMN_MULTIPLE)
        return Activations(
            inputs=new_matrix(rows, padded(self.inputs, ROW_MULTIPLE)),
            hidden=new_matrix(self.depth, rows, self.width()),
            last_hidden=new_matrix(self.width(), columns),
            outputs=new_matrix(padded(self.outputs, ROW_MULTIPLE), columns),
        )

    def new_derivatives(self, samples: int) -> Derivatives:
        rows = padded(samples, ROW_MULTIPLE)
        ones = new_matrix(ROW_MULTIPLE, rows)
        ones[0] = 1.0
        return Derivatives(
            of_outputs=new_matrix(rows, padded(self.outputs, ROW_MULTIPLE)),
            of_sums=new_matrix(self.depth, rows, self.width()),
            of_weights=self.new_weights(),
            transposed_weights=new_matrix(self.width(), self.width()),
            ones=ones,
            total_activations=new_matrix(ROW_MULTIPLE, self.width()),
            active_units=np.zeros(self.units, np.int64),
            actions=np.arange(self.outputs, dtype=np.int64),
        )

    def weight_count(self) -> int:
        """Return the number of weights and biases, without the padding."""
        count = (self.inputs + 1 + self.outputs) * self.units
        return count + (self.depth - 1) * ((self.units + 1) * self.units + self.outputs)


def new_dense_layers(inputs: int, units: int, depth: int, outputs: int) -> DenseLayers:
    hidden_rows = [inputs, 1, padded(units, COLUMN_MULTIPLE), 1][: 2 * depth]
    rows = [padded(count, ROW_MULTIPLE) for count in (*hidden_rows, outputs, outputs)]
    return DenseLayers(inputs, units, depth, outputs, frozen(np.cumsum([0, *rows])))

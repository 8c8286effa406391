"""Stochastic gradient descent, and Adam (Kingma and Ba, 2015)."""

import math
from typing import NamedTuple

import numpy as np

from tdlab.core.blocks import (
    block_shape,
    filled_with,
    load_block,
    new_matrix,
    square_root,
    store_block,
    where_above,
)
from tdlab.core.compilable import compilable

MEAN_DECAY = 0.9  # β₁
SQUARE_DECAY = 0.999  # β₂
# The usual 1e-8 goes with the loss δ². The gradient of ½δ² is half as large, so this takes the
# very same steps.
EPSILON = 0.5e-8
# The moments of a unit that is never active decay for ever. Below this they become 0, because
# arithmetic on denormal numbers is slow.
TINY = 1e-30


@compilable
class Optimiser(NamedTuple):
    """Moves weights along a direction, which is the negative gradient of the loss."""

    means: np.ndarray  # Adam's running mean of the direction; it has no rows for plain descent
    squares: np.ndarray  # the same of its square
    decays: np.ndarray  # β₁ᵗ and β₂ᵗ after t steps, to correct the two for having begun at 0

    def step(self, weights: np.ndarray, direction: np.ndarray, step_size: float) -> None:
        if len(self.means):
            self.adam_step(weights, direction, step_size)
            return
        rows, columns = block_shape(weights)
        for i in range(0, weights.shape[0], rows):
            for j in range(0, weights.shape[1], columns):
                change = filled_with(step_size) * load_block(direction, i, j)
                store_block(weights, i, j, load_block(weights, i, j) + change)

    def adam_step(self, weights: np.ndarray, direction: np.ndarray, step_size: float) -> None:
        self.decays[0] = self.decays[0] * MEAN_DECAY if self.decays[0] > TINY else 0.0
        self.decays[1] = self.decays[1] * SQUARE_DECAY if self.decays[1] > TINY else 0.0
        corrected_step_size = filled_with(step_size / (1.0 - self.decays[0]))
        correction = filled_with(1.0 / math.sqrt(1.0 - self.decays[1]))
        tiny = filled_with(TINY)
        rows, columns = block_shape(weights)
        for i in range(0, weights.shape[0], rows):
            for j in range(0, weights.shape[1], columns):
                latest = load_block(direction, i, j)
                mean = filled_with(MEAN_DECAY) * load_block(self.means, i, j)
                mean = mean + filled_with(1.0 - MEAN_DECAY) * latest
                square = filled_with(SQUARE_DECAY) * load_block(self.squares, i, j)
                square = square + filled_with(1.0 - SQUARE_DECAY) * latest * latest
                scale = square_root(square) * correction + filled_with(EPSILON)
                change = corrected_step_size * mean / scale
                store_block(weights, i, j, load_block(weights, i, j) + change)
                store_block(self.means, i, j, where_above(mean, abs(mean), tiny))
                store_block(self.squares, i, j, where_above(square, square, tiny))

    def reset(self) -> None:
        for row in range(len(self.means)):
            for column in range(self.means.shape[1]):
                self.means[row, column] = 0.0
                self.squares[row, column] = 0.0
        self.decays[0] = 1.0
        self.decays[1] = 1.0


def new_optimiser(weights: np.ndarray, is_adam: bool) -> Optimiser:
    rows, columns = weights.shape
    shape = rows if is_adam else 0, columns
    return Optimiser(new_matrix(*shape), new_matrix(*shape), np.ones(2))

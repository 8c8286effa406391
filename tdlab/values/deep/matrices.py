"""The operations on float32 matrices from which a network's passes are made."""

import numpy as np

from tdlab.core.arrays import unsigned
from tdlab.core.blocks import (
    Block,
    block_shape,
    filled_with,
    load_block,
    load_column,
    load_row,
    store_block,
    where_above,
)
from tdlab.core.compilable import compilable


@compilable
def product_block(left: np.ndarray, right: np.ndarray, i: int, j: int) -> Block:
    """Return one block of the product of two matrices. `left` may be a transposed one."""
    total = filled_with(0.0)
    for k in range(len(right)):
        total = total + load_column(left, i, k) * load_row(right, k, j)
    return total


@compilable
def multiply(left: np.ndarray, right: np.ndarray, product: np.ndarray) -> None:
    rows, columns = block_shape(product)
    for i in range(0, product.shape[0], rows):
        for j in range(0, product.shape[1], columns):
            store_block(product, i, j, product_block(left, right, i, j))


@compilable
def activate(
    inputs: np.ndarray, weights: np.ndarray, biases: np.ndarray, activations: np.ndarray
) -> None:
    """Compute a layer of ReLUs. The biases are the first row of their matrix."""
    rows, columns = block_shape(activations)
    for i in range(0, activations.shape[0], rows):
        for j in range(0, activations.shape[1], columns):
            sums = product_block(inputs, weights, i, j) + load_row(biases, 0, j)
            store_block(activations, i, j, where_above(sums, sums, filled_with(0.0)))


@compilable
def propagate(
    above: np.ndarray,
    weights: np.ndarray,
    units: np.ndarray,
    activations: np.ndarray,
    derivatives: np.ndarray,
) -> None:
    """Carry derivatives from the layer above back to the sums of a layer of ReLUs.

    `weights` has a row for each unit above. Only the listed `units` there have any derivative.
    """
    rows, columns = block_shape(derivatives)
    for i in range(0, derivatives.shape[0], rows):
        for j in range(0, derivatives.shape[1], columns):
            total = filled_with(0.0)
            for index in range(len(units)):
                k = unsigned(units[index])
                total = total + load_column(above, i, k) * load_row(weights, k, j)
            active = where_above(total, load_block(activations, i, j), filled_with(0.0))
            store_block(derivatives, i, j, active)


@compilable
def copy_matrix(source: np.ndarray, destination: np.ndarray) -> None:
    """Copy a matrix to the start of another, which may be a transposed one."""
    rows, columns = block_shape(source)
    for i in range(0, source.shape[0], rows):
        for j in range(0, source.shape[1], columns):
            store_block(destination, i, j, load_block(source, i, j))

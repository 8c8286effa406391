"""The operations on float32 matrices from which a network's passes are made."""

import numpy as np

from tdlab.core.blocks import (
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
def multiply(left: np.ndarray, right: np.ndarray, product: np.ndarray) -> None:
    """Write the product of two matrices. `left` may be a transposed one."""
    rows, columns = block_shape(product)
    for i in range(0, product.shape[0], rows):
        for j in range(0, product.shape[1], columns):
            total = filled_with(0.0)
            for k in range(len(right)):
                total = total + load_column(left, i, k) * load_row(right, k, j)
            store_block(product, i, j, total)


@compilable
def copy_matrix(source: np.ndarray, destination: np.ndarray) -> None:
    """Copy a matrix to the start of another, which may be a transposed one."""
    rows, columns = block_shape(source)
    for i in range(0, source.shape[0], rows):
        for j in range(0, source.shape[1], columns):
            store_block(destination, i, j, load_block(source, i, j))


@compilable
def add_biases_and_rectify(sums: np.ndarray, biases: np.ndarray) -> None:
    """Turn a layer's weighted sums into its activations. The biases are the first row."""
    rows, columns = block_shape(sums)
    for i in range(0, sums.shape[0], rows):
        for j in range(0, sums.shape[1], columns):
            total = load_block(sums, i, j) + load_row(biases, 0, j)
            store_block(sums, i, j, where_above(total, total, filled_with(0.0)))


@compilable
def zero_inactive(derivatives: np.ndarray, activations: np.ndarray) -> None:
    """Multiply derivatives by the slope of the ReLU, which is 0 where a unit is not active."""
    rows, columns = block_shape(derivatives)
    for i in range(0, derivatives.shape[0], rows):
        for j in range(0, derivatives.shape[1], columns):
            block = load_block(derivatives, i, j)
            active = where_above(block, load_block(activations, i, j), filled_with(0.0))
            store_block(derivatives, i, j, active)

"""Blocks of a float32 matrix, on which a kernel computes with the processor's vector instructions.

Code that loops over a matrix in steps of `block_shape` is written once, and is fast in both ways of
running it. In a kernel, `jit.block_code` makes a block as large as the vector registers allow. In
the interpreter, a block is the whole matrix, so that each operation is one call of NumPy.

Blocks have +, −, *, / and `abs`. Every operation acts on each element alone, and rounds it once. So
the size of a block changes no bit of a result, and neither does the processor.
"""

import numpy as np

from tdlab.core.arrays import aligned_zeros

# A matrix's numbers of rows and of columns must be multiples of these, so that blocks cover it.
ROW_MULTIPLE = 4
COLUMN_MULTIPLE = 32

Block = np.ndarray


def padded(count: int, multiple: int) -> int:
    """Round a count up to a multiple."""
    return count + -count % multiple


def new_matrix(*shape: int) -> np.ndarray:
    """Return float32 zeros."""
    return aligned_zeros(*shape, dtype=np.float32)


def block_shape(matrix: np.ndarray) -> tuple[int, int]:
    """Return the numbers of rows and columns in a block of this matrix."""
    return matrix.shape


def load_block(matrix: np.ndarray, row: int, column: int) -> Block:
    """Return the block whose first element is at this row and column."""
    return matrix[row:, column:]


def load_row(matrix: np.ndarray, row: int, column: int) -> Block:
    """Return a block in which every row is this row of the matrix, from this column on."""
    return matrix[row, column:]


def load_column(matrix: np.ndarray, row: int, column: int) -> Block:
    """Return a block in which every column is this column of the matrix, from this row on."""
    return matrix[row:, column, None]


def store_block(matrix: np.ndarray, row: int, column: int, block: Block) -> None:
    """Write a block with its first element at this row and column."""
    rows, columns = block.shape
    matrix[row : row + rows, column : column + columns] = block


def filled_with(number: float) -> Block:
    """Return a block in which every element is this number."""
    return np.array(number, np.float32)


def square_root(block: Block) -> Block:
    return np.sqrt(block)


def where_above(block: Block, tested: Block, bound: Block) -> Block:
    """Return the elements of `block` where `tested` exceeds `bound`, and 0 elsewhere."""
    return np.where(tested > bound, block, np.float32(0.0))

"""Sums and scalings for kernels, as plain loops so that the interpreter gives the same bits."""

import numpy as np

from tdlab.core.arrays import unsigned
from tdlab.core.compilable import compilable


@compilable
def dot(a: np.ndarray, b: np.ndarray, length: int) -> float:
    """Four sums take turns, since each must wait for its last addition."""
    first = second = third = fourth = 0.0
    for quarter in range(unsigned(length) >> 2):
        i = unsigned(4 * quarter)
        first, second = first + a[i] * b[i], second + a[i + 1] * b[i + 1]
        third, fourth = third + a[i + 2] * b[i + 2], fourth + a[i + 3] * b[i + 3]
    for i in range(length - length % 4, length):
        first += a[i] * b[i]
    return (first + second) + (third + fourth)


@compilable
def clear(vector: np.ndarray) -> None:
    for i in range(len(vector)):
        vector[i] = 0.0


@compilable
def add_scaled(matrix: np.ndarray, amount: float, other: np.ndarray) -> None:
    into, source = matrix.flat, other.flat
    for i in range(matrix.size):
        into[i] += amount * source[i]


@compilable
def shrink(matrix: np.ndarray, factor: float) -> None:
    """Multiply in place. What would near the denormal range, where CPUs crawl, becomes 0."""
    entries = matrix.flat
    for i in range(matrix.size):
        entry = entries[i] * factor
        entries[i] = entry if abs(entry) > 1e-150 else 0.0

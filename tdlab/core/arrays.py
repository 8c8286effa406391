"""Creates the arrays that kernels use, since kernels may not allocate, and finds them again."""

import math
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

Class = TypeVar("Class", bound=type)

CACHE_LINE = 64  # bytes
_SCRATCH_CLASSES: set[type] = set()


def unsigned(number: Any) -> int:
    """Return a number from 0 to 2³² − 1 as an integer, which in a kernel is a `np.uint32`.

    Indexing by an unsigned integer spares numba's test for a negative index. The interpreter is
    quicker with Python's own integers.
    """
    return int(number)


def records(shape: int | tuple[int, ...], **fields: str) -> np.ndarray:
    """Return a structured array of zeros. Each keyword gives a field's name and its dtype."""
    return np.zeros(shape, np.dtype(list(fields.items()), align=True))


def aligned_zeros(*shape: int, dtype: type = float) -> np.ndarray:
    """Return zeros that start on a cache line, so that no SIMD load straddles two lines."""
    size = math.prod(shape)
    padded: np.ndarray = np.zeros(size + CACHE_LINE // np.dtype(dtype).itemsize, dtype)
    offset = (-padded.ctypes.data % CACHE_LINE) // padded.itemsize
    return padded[offset : offset + size].reshape(shape)


def frozen(array: np.ndarray) -> np.ndarray:
    """Make an array read-only, so that it can be shared and checkpoints leave it out."""
    array.flags.writeable = False
    return array


def absent(kind: type = float) -> np.ndarray:
    """Return a table with no rows, to stand for None, which would need a kernel of its own."""
    return frozen(np.zeros((0, 0), kind))


def as_bytes(array: np.ndarray) -> np.ndarray:
    """Return a view that is quick to copy. numpy copies records field by field, which is slow."""
    if array.dtype.names is None or array.dtype.hasobject:
        return array
    return array.view(f"V{array.itemsize}")


def scratch(tuple_class: Class) -> Class:
    """Mark a NamedTuple whose arrays carry nothing from one step to the next.

    They are no part of a run's state, so checkpoints and saved runs leave them out.
    """
    _SCRATCH_CLASSES.add(tuple_class)
    return tuple_class


def changing_arrays(tree: object) -> Iterator[np.ndarray]:
    """Yield every writable array in nested tuples. They hold all that a step can change."""
    if isinstance(tree, tuple) and type(tree) not in _SCRATCH_CLASSES:
        for field in tree:
            yield from changing_arrays(field)
    elif isinstance(tree, np.ndarray) and tree.flags.writeable:
        yield tree


def with_arrays(tree: Any, arrays: Iterator[np.ndarray]) -> Any:
    """Rebuild nested NamedTuples with other writable arrays, in the order of `changing_arrays`."""
    if hasattr(tree, "_make") and type(tree) not in _SCRATCH_CLASSES:
        return tree._make([with_arrays(field, arrays) for field in tree])
    if isinstance(tree, np.ndarray) and tree.flags.writeable:
        return next(arrays)
    return tree

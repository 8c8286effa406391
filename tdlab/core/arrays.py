"""Allocation for kernels, which may not allocate."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

# An unsigned index spares numba's test for a negative one.
unsigned: Any = np.uint32


def records(shape: int | tuple[int, ...], **fields: str) -> np.ndarray:
    return np.zeros(shape, np.dtype(list(fields.items()), align=True))


def aligned_zeros(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that a vector load does not straddle two."""
    size = math.prod(shape)
    raw = np.zeros(size + 8)
    return raw[-raw.ctypes.data % 64 // 8 :][:size].reshape(shape)


def frozen(array: np.ndarray) -> np.ndarray:
    """Read-only arrays can be shared, and checkpoints leave them out."""
    array.flags.writeable = False
    return array


def as_bytes(array: np.ndarray) -> np.ndarray:
    """For copying: numpy copies records field by field, up to ten times as slowly."""
    plain = array.dtype.names is None or array.dtype.hasobject
    return array if plain else array.view(f"V{array.itemsize}")


def changing_arrays(part: object) -> Iterator[np.ndarray]:
    """Every writable array in nested tuples: all that a step can change."""
    if isinstance(part, tuple):
        for field in part:
            yield from changing_arrays(field)
    elif isinstance(part, np.ndarray) and part.flags.writeable:
        yield part


def with_arrays(part: Any, arrays: Iterator[np.ndarray]) -> Any:
    """The same nested tuples around other writable arrays, in the order of `changing_arrays`."""
    if hasattr(part, "_make"):
        return part._make([with_arrays(field, arrays) for field in part])
    return next(arrays) if isinstance(part, np.ndarray) and part.flags.writeable else part


def absent(kind: type = float) -> np.ndarray:
    """A table with no rows stands for none, since None would make another type of kernel."""
    return frozen(np.zeros((0, 0), kind))

"""Linear interpolation in arrays that sample the unit square from end to end."""

from functools import lru_cache

import numpy as np


def sample_at(values: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return the values at fractions of the first and the second axis."""
    rows, columns = values.shape
    u, v = u.clip(0, 1) * (rows - 1), v.clip(0, 1) * (columns - 1)
    i, j = np.minimum(u.astype(np.int32), rows - 2), np.minimum(v.astype(np.int32), columns - 2)
    u, v = u - i.astype(u.dtype), v - j.astype(v.dtype)
    index = i * columns + j
    corners = [values.take(index + offset) for offset in (0, 1, columns, columns + 1)]
    near = corners[0] + v * (corners[1] - corners[0])
    far = corners[2] + v * (corners[3] - corners[2])
    return near + u * (far - near)


def resampled(values: np.ndarray, size: int) -> np.ndarray:
    """Return finite values, given as [first axis, second axis], at `size` points of each axis."""
    rows, columns = values.shape
    return _weights(rows, size) @ values @ _weights(columns, size).T


@lru_cache(8)
def _weights(old_size: int, size: int) -> np.ndarray:
    """Return [new point, old point]: the weights of linear interpolation along one axis."""
    positions = np.linspace(0, old_size - 1, size)
    return np.maximum(0, 1 - np.abs(positions[:, None] - np.arange(old_size)))

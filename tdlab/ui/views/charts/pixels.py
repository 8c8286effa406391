"""Arithmetic on arrays of opaque ARGB colours."""

import numpy as np


def blended(first: np.ndarray, second: np.ndarray, share: np.ndarray | float) -> np.ndarray:
    """Return colours that have `share`, from 0 to 1, of the second and the rest of the first."""
    weight = (np.asarray(share) * 256).astype(np.uint32)
    rest = 256 - weight
    first, second = first.astype(np.uint32, copy=False), second.astype(np.uint32, copy=False)
    # Red and blue lie far enough apart to be multiplied together.
    red_and_blue = ((first & 0xFF00FF) * rest + (second & 0xFF00FF) * weight) >> 8 & 0xFF00FF
    green = ((first & 0xFF00) * rest + (second & 0xFF00) * weight) >> 8 & 0xFF00
    return np.ascontiguousarray(red_and_blue | green | np.uint32(0xFF000000), np.uint32)

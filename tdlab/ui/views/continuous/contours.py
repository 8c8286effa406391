"""Contour lines of an array, by marching squares."""

from collections.abc import Sequence

import numpy as np

# A square's corners in order round it, as steps along the two axes. Side k runs from corner k on.
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
SIDES = np.roll(CORNERS, -1, axis=0) - CORNERS


def contour_segments(values: np.ndarray, levels: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """Return where finite values cross levels, and the level of each crossing.

    The crossings are [segment, end, axis], in the unit square.
    """
    corners = np.array([values[:-1, :-1], values[1:, :-1], values[1:, 1:], values[:-1, 1:]])
    column = np.reshape(levels, (-1, 1, 1))
    level, i, j = np.nonzero((corners.min(axis=0) <= column) & (column < corners.max(axis=0)))
    starts = corners[:, i, j].T - column[level, 0]  # [crossed square, side]
    ends = np.roll(starts, -1, axis=1)
    # A level crosses two sides of a square or all four, so consecutive crossings form pairs.
    square, side = np.nonzero((starts > 0) != (ends > 0))
    fractions = starts[square, side] / (starts[square, side] - ends[square, side])
    points = np.column_stack([i, j])[square] + CORNERS[side] + SIDES[side] * fractions[:, None]
    segments = (points / (np.array(values.shape) - 1)).reshape(-1, 2, 2)
    return segments, column.ravel()[level[square[::2]]]

"""Values over a plane, as a weighted sum of Gaussian bumps on a square lattice."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import aligned_zeros, frozen, unsigned
from tdlab.core.compilable import compilable

SAMPLES = 41  # points an axis at which people see the values, from bound to bound
NEGLIGIBLE = 1e-17  # of the nearest bump: too little to change a sum
BLOCK = 4  # rows of weights that are summed in one pass
LANES = 16  # rows are padded to a multiple of this, so that vector loops have no remainder


@compilable
class Bumps(NamedTuple):
    """The Gaussians along one axis, with centres at 0, 1, 2 and so on."""

    centres: int
    sharpness: float  # 1 / σ²
    narrowing: float  # exp(−sharpness)
    normalised: bool

    def spread(self, position: float, heights: np.ndarray) -> tuple[int, int]:
        """Write each bump's height, and return the range outside which they are 0.

        The ratios of neighbours form a geometric series, so three exponentials serve all. Going
        outward from the nearest centre, every ratio is below 1 and nothing can overflow.
        """
        nearest = min(max(int(position + 0.5), 0), self.centres - 1)
        offset = position - nearest
        for i in range(len(heights)):
            heights[i] = 0.0
        peak = 1.0 if self.normalised else math.exp(-0.5 * offset * offset * self.sharpness)
        heights[nearest], total, floor = peak, peak, peak * NEGLIGIBLE
        end, ratio = nearest + 1, math.exp((offset - 0.5) * self.sharpness)
        height = peak * ratio
        while end < self.centres and height > floor:
            heights[unsigned(end)], total, ratio = height, total + height, ratio * self.narrowing
            height, end = height * ratio, end + 1
        first, ratio = nearest, math.exp((-offset - 0.5) * self.sharpness)
        height = peak * ratio
        while first > 0 and height > floor:
            first, total, ratio = first - 1, total + height, ratio * self.narrowing
            heights[unsigned(first)], height = height, height * ratio
        if self.normalised:
            for i in range(len(heights)):
                heights[i] /= total
        return first, end


@compilable
class Rbf(NamedTuple):
    """Feature (i, j) is x[i] × y[j], the product of a bump on each axis.

    `look` works out a state's values once. `nudge` then corrects the values of both live keys by
    the overlap of their features with the change, which costs far less than summing them again.
    """

    bumps: Bumps
    box: np.ndarray  # [axis, (low, high)]
    weights: np.ndarray  # [i, action × centres + j]
    traces: np.ndarray  # accumulating, shaped as the weights; no rows if there are none
    scale: np.ndarray  # a true trace is trace × scale, so decay is one multiplication
    heights: np.ndarray  # [key, axis, centre]: two keys take turns
    spans: np.ndarray  # [key, (first, end)] of the rows i that count
    values: np.ndarray  # [key, action]
    pulls: np.ndarray  # [key, action]: features · traces
    columns: np.ndarray  # room for x · weights
    latest: np.ndarray  # the newest key

    def look(self, state: np.ndarray) -> int:
        key = unsigned(1 - self.latest[0])
        self.latest[0] = key
        for axis in (1, 0):
            low, high = self.box[axis, 0], self.box[axis, 1]
            position = (state[axis] - low) * ((self.bumps.centres - 1) / (high - low))
            first, end = self.bumps.spread(position, self.heights[key, axis])
        self.spans[key, 0], self.spans[key, 1] = first, end
        self.project(key, self.weights, self.values)
        if len(self.traces):
            self.project(key, self.traces, self.pulls)
        return key

    def project(self, key: int, matrix: np.ndarray, results: np.ndarray) -> None:
        """Features · matrix for each action. Sums may not be reordered, so lanes run across j."""
        x, y, columns = self.heights[key, 0], self.heights[key, 1], self.columns
        for j in range(len(columns)):
            columns[j] = 0.0
        for i in range(self.spans[key, 0], self.spans[key, 1], BLOCK):
            x0, x1, x2, x3 = x[i], x[i + 1], x[i + 2], x[i + 3]
            row0, row1, row2, row3 = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
            for j in range(len(columns)):
                columns[j] += (x0 * row0[j] + x1 * row1[j]) + (x2 * row2[j] + x3 * row3[j])
        centres = self.bumps.centres
        for action in range(results.shape[1]):
            results[key, action] = dot(columns[action * centres :], y, centres)

    def read(self, key: int, action: int) -> float:
        return self.values[key, action]

    def nudge(self, key: int, action: int, amount: float, decay: float) -> float:
        if len(self.traces) == 0:
            self.stamp(key, action, amount, self.weights, self.values)
            return self.overlap(key, key)
        self.fade(decay)
        scale = self.scale[0]
        self.stamp(key, action, 1.0 / scale, self.traces, self.pulls)
        add_scaled(self.weights, amount * scale, self.traces)
        add_scaled(self.values, amount * scale, self.pulls)
        return self.pulls[key, action] * scale

    def stamp(
        self, key: int, action: int, amount: float, matrix: np.ndarray, results: np.ndarray
    ) -> None:
        """Add amount × features to one action's part of a matrix, and keep its results true."""
        x, y, centres = self.heights[key, 0], self.heights[key, 1], self.bumps.centres
        for i in range(self.spans[key, 0], self.spans[key, 1]):
            row, factor = matrix[i, action * centres :], amount * x[i]
            for j in range(centres):
                row[j] += factor * y[j]
        for other in range(2):
            results[other, action] += amount * self.overlap(key, other)

    def overlap(self, key: int, other: int) -> float:
        ours, theirs, centres = self.heights[key], self.heights[other], self.bumps.centres
        return dot(ours[0], theirs[0], centres) * dot(ours[1], theirs[1], centres)

    def fade(self, decay: float) -> None:
        self.scale[0] *= decay
        if self.scale[0] < 1e-50:
            shrink(self.traces, self.scale[0])
            shrink(self.pulls, self.scale[0])
            self.scale[0] = 1.0

    def drop_traces(self) -> None:
        self.fade(0.0)

    def wipe(self) -> None:
        shrink(self.weights, 0.0)
        self.fade(0.0)

    def all_values(self) -> np.ndarray:
        """[first axis, second axis, action], at SAMPLES even points along each axis."""
        heights, centres = _sampled_heights(self.bumps), self.bumps.centres
        by_action = self.weights[:centres, : self.values.shape[1] * centres]
        rows = (heights @ by_action).reshape(SAMPLES, -1, centres)
        return np.ascontiguousarray((rows @ heights.T).transpose(0, 2, 1))


@compilable
def dot(a: np.ndarray, b: np.ndarray, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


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


@lru_cache(maxsize=8)
def _sampled_heights(bumps: Bumps) -> np.ndarray:
    heights = np.zeros((SAMPLES, bumps.centres))
    for row, position in zip(heights, np.linspace(0, bumps.centres - 1, SAMPLES), strict=True):
        bumps.spread(position, row)
    return frozen(heights)


def new_rbf(
    box: np.ndarray, actions: int, centres: int, width: float, normalised: bool, traced: bool
) -> Rbf:
    sharpness = 1.0 / (width * width)
    rows, columns = centres + BLOCK - 1, math.ceil(actions * centres / LANES) * LANES
    return Rbf(
        bumps=Bumps(centres, sharpness, math.exp(-sharpness), normalised),
        box=frozen(np.array(box, float)),
        weights=aligned_zeros(rows, columns),
        traces=aligned_zeros(rows if traced else 0, columns),
        scale=np.ones(1),
        heights=aligned_zeros(2, 2, math.ceil(rows / 8) * 8),
        spans=np.zeros((2, 2), np.int64),
        values=np.zeros((2, actions)),
        pulls=np.zeros((2, actions)),
        columns=aligned_zeros(columns),
        latest=np.zeros(1, np.int64),
    )

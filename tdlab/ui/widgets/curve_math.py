"""The arithmetic behind curves: smoothing, downsampling, limits and a symmetric log axis."""

import math
from dataclasses import dataclass

import numpy as np

from tdlab.explain.number_format import brief

MAX_POINTS = 400
WINDOWS = (20, 50, 100, 200)


def smoothed(values: np.ndarray, window: int) -> np.ndarray:
    """Return the trailing moving average over up to `window` values."""
    if not len(values):
        return values
    totals = np.convolve(values, np.ones(min(window, len(values))))[: len(values)]
    return totals / np.minimum(np.arange(1, len(values) + 1), window)


def suitable_window(count: int, least: int) -> int:
    """Return a round length for a moving average: about a twentieth of a long curve."""
    return max([least, *(window for window in WINDOWS if 20 * window <= count)])


def downsampled(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Downsample a curve for drawing, keeping the minimum and maximum of each block."""
    block_size = math.ceil(2 * len(y) / MAX_POINTS)
    if block_size <= 2:
        return x, y
    blocks = np.append(y, np.full(-len(y) % block_size, y[-1])).reshape(-1, block_size)
    starts = np.arange(len(blocks)) * block_size
    ends = [0, len(y) - 1]
    kept = np.unique([*ends, *(starts + blocks.argmin(1)), *(starts + blocks.argmax(1))])
    kept = kept[kept < len(y)]
    return x[kept], y[kept]


def robust_range(values: np.ndarray) -> tuple[float, float]:
    """Return the range of values, without outliers such as the first episodes' returns."""
    if not len(values):
        return math.inf, -math.inf
    low, high = float(values.min()), float(values.max())
    bottom, top = np.quantile(values[len(values) // 4 :], (0.1, 0.9))
    if len(values) < 8 or bottom == top:
        return low, high
    slack = 1.5 * (top - bottom)
    return max(low, bottom - slack), min(high, top + slack)


@dataclass(frozen=True)
class SymlogScale:
    """An axis transform that is linear within `threshold` of 0, and logarithmic beyond.

    With a threshold of 0 it is the identity.
    """

    threshold: float = 0.0

    @classmethod
    def logarithmic(cls, values: np.ndarray) -> "SymlogScale":
        """Return a scale whose linear part ends at or below the least nonzero magnitude."""
        magnitudes = np.abs(values[values != 0])
        if not len(magnitudes):
            return cls(1.0)
        smallest = max(float(magnitudes.min()), float(magnitudes.max()) * 1e-18, 1e-200)
        return cls(10.0 ** math.floor(math.log10(smallest)))

    def __call__(self, values: np.ndarray | float) -> np.ndarray:
        if not self.threshold:
            return np.asarray(values)
        size = np.abs(values) / self.threshold
        return np.sign(values) * np.where(size < 1, size, 1 + np.log10(np.maximum(size, 1)))

    def ticks(self, low: float, high: float, spacing: float) -> list[tuple[float, str]]:
        """Return (position, text) for ticks at least `spacing` apart, in transformed values."""
        stride = max(1, math.ceil((high - low) / 7), math.ceil(spacing))
        decades = range(math.floor(low), math.ceil(high) + 1, stride)
        multiples = (1, 2, 5) if high - low < 3 and spacing < math.log10(2) else (1,)
        values = set()
        for decade in decades:
            for multiple in multiples:
                magnitude = multiple * self.threshold * 10.0 ** (abs(decade) - 1)
                values.add(math.copysign(magnitude, decade) if decade else 0.0)
        return [(float(self(value)), brief(value)) for value in sorted(values)]

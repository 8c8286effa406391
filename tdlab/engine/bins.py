"""Holds an ever longer series in a fixed array, by merging neighbouring bins when it is full."""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import unsigned
from tdlab.core.compilable import compilable


class Series(NamedTuple):
    """The means of some quantities over consecutive bins of items, such as episodes."""

    ends: np.ndarray  # [bin]: the number of its last item, counting from 1
    means: np.ndarray  # [bin, quantity]
    width: int  # the number of items in a full bin


@compilable
class Bins(NamedTuple):
    """Running sums from which a `Series` is made."""

    sums: np.ndarray  # [bin, column]; column 0 counts the items, and the rest sum the quantities
    shift: np.ndarray  # one number: a bin holds 2**shift[0] items

    def add_items(self, item: int, count: float, quantities: tuple[float, ...]) -> None:
        """Add the sums of `count` items, the last of which has the index `item`."""
        if item >> int(self.shift[0]) >= len(self.sums):
            self.double_width()
        row = self.sums[unsigned(item >> int(self.shift[0]))]
        row[0] += count
        for i in range(len(quantities)):
            row[1 + i] += quantities[i]

    def double_width(self) -> None:
        """Merge each pair of bins, which frees the second half of the array."""
        half = len(self.sums) // 2
        for i in range(len(self.sums)):
            for column in range(self.sums.shape[1]):
                pair = self.sums[2 * i, column] + self.sums[2 * i + 1, column] if i < half else 0.0
                self.sums[i, column] = pair
        self.shift[0] += 1

    def add_bins(self, other: "Bins") -> None:
        """Add the sums of another run. Whichever has the narrower bins is widened first."""
        while self.shift[0] < other.shift[0]:
            self.double_width()
        while other.shift[0] < self.shift[0]:
            other.double_width()
        self.sums[...] += other.sums

    def fill(self, series: Series) -> None:
        """Load a series into these bins, which must be empty."""
        counts = np.diff(series.ends, prepend=0)
        self.sums[: len(counts)] = np.column_stack([counts, series.means * counts[:, None]])
        self.shift[0] = series.width.bit_length() - 1

    def series(self, items: int) -> Series:
        """Return the means of the bins that hold the first `items` items."""
        width = 1 << int(self.shift[0])
        used = self.sums[: (items + width - 1) // width]
        ends = np.minimum(np.arange(1, len(used) + 1) * width, items)
        return Series(ends, used[:, 1:] / used[:, :1], width)


def new_bins(capacity: int, quantities: int) -> Bins:
    """Return `capacity` empty bins of one item each."""
    return Bins(np.zeros((capacity, 1 + quantities)), np.zeros(1, np.int64))


def series_of(items: np.ndarray, capacity: int) -> Series:
    """Return the series that `capacity` bins would hold after these items, [item, quantity]."""
    width = 1 << ((len(items) - 1) // capacity).bit_length()
    starts = np.arange(0, len(items), width)
    ends = np.minimum(starts + width, len(items))
    return Series(ends, np.add.reduceat(items, starts) / (ends - starts)[:, None], width)

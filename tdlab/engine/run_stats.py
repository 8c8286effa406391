"""Statistics of a whole run: visit counts and TD errors.

They are cheap to keep, so a learner's fast path uses them as its only observer.
"""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen, unsigned
from tdlab.core.compilable import compilable, compilable_like
from tdlab.engine.bins import Bins, Series, new_bins
from tdlab.tape.tape import NullObserver
from tdlab.worlds.world import World

ERROR_BINS = 4096
LOW_VISITS_LIMIT = 1 << 16
SIGNED_ERROR, ERROR_SIZE = range(2)  # the quantities of the error series: δ and |δ|

# The entries of `RunStats.open_bin`.
SUM, ABSOLUTE_SUM = 0, 1  # of the TD errors that have not yet gone into `errors`
UPDATE_COUNT = 2  # in the whole run
BINNED_COUNT = 3  # how many of those updates have gone into `errors`
BIN_MASK = 4  # the width of a bin of `errors`, less 1


@compilable
class ByState(NamedTuple):
    """Counts visits in one row for each state of a finite world."""

    unused: int = 0  # numba cannot call a method of an empty tuple

    def row_for(self, state: np.ndarray, key: int) -> int:
        return unsigned(key)


@compilable
class ByNearestPoint(NamedTuple):
    """Counts visits in one row for each plotted point of a continuous world."""

    scales: np.ndarray  # [axis, (low bound, points per unit, points)]

    def row_for(self, state: np.ndarray, key: int) -> int:
        point = 0
        for axis in range(len(state)):
            low = self.scales[axis, 0]
            scale = self.scales[axis, 1]
            points = self.scales[axis, 2]
            nearest = min(max((state[axis] - low) * scale + 0.5, 0.0), points - 1)
            point = point * int(points) + int(nearest)
        return unsigned(point)


class RunStats(NamedTuple):
    """An observer of a tape that counts visits and sums TD errors.

    The latest TD errors are summed in `open_bin`, which is quicker than summing them in `errors`.
    """

    # Visits by [row, action], split into the low 16 bits and the rest. Only the low bits change at
    # each step, so a large world's counts take little of the processor's cache.
    low_visits: np.ndarray
    high_visits: np.ndarray
    rows: ByState | ByNearestPoint
    errors: Bins  # by update
    open_bin: np.ndarray

    def note_departure(self, state: np.ndarray, key: int, action: int) -> None:
        row = self.rows.row_for(state, key)
        low = unsigned(self.low_visits[row, action]) + unsigned(1)
        self.low_visits[row, action] = low & (LOW_VISITS_LIMIT - 1)
        if low == LOW_VISITS_LIMIT:
            self.high_visits[row, action] += 1

    def all_visits(self) -> np.ndarray:
        """Return the visit counts, indexed by [state or plotted point, action]."""
        return self.high_visits * np.int64(LOW_VISITS_LIMIT) + self.low_visits

    def note_update(self, key: int, action: int, old: float, delta: float, new: float) -> None:
        sums = self.open_bin
        sums[SUM] += delta
        sums[ABSOLUTE_SUM] += abs(delta)
        updates = int(sums[UPDATE_COUNT]) + 1
        sums[UPDATE_COUNT] = updates
        if updates & int(sums[BIN_MASK]) == 0:
            self.close_bin()

    def close_bin(self) -> None:
        """Move the sums of `open_bin` into `errors`."""
        sums = self.open_bin
        updates = int(sums[UPDATE_COUNT])
        count = float(updates - int(sums[BINNED_COUNT]))
        self.errors.add_items(updates - 1, count, (sums[SUM], sums[ABSOLUTE_SUM]))
        sums[SUM] = 0.0
        sums[ABSOLUTE_SUM] = 0.0
        sums[BINNED_COUNT] = updates
        sums[BIN_MASK] = (1 << int(self.errors.shift[0])) - 1

    def error_series(self) -> Series:
        """Return the means of δ and |δ| over all updates so far, without changing the bins."""
        copy = self._replace(errors=Bins(*map(np.copy, self.errors)), open_bin=self.open_bin.copy())
        updates = int(self.open_bin[UPDATE_COUNT])
        if updates > self.open_bin[BINNED_COUNT]:
            copy.close_bin()
        return copy.errors.series(updates)


compilable_like(NullObserver, RunStats)


def new_run_stats(world: World) -> RunStats:
    """Return empty statistics for a run in this world."""
    rows: ByState | ByNearestPoint
    if world.is_finite:
        row_count = world.state_count
        rows = ByState()
    else:
        low, high = np.array(world.box).T
        points = np.array(world.plot_grid)
        scales = np.column_stack([low, (points - 1) / (high - low), points])
        row_count = int(points.prod())
        rows = ByNearestPoint(frozen(scales))
    return RunStats(
        low_visits=np.zeros((row_count, len(world.action_names)), np.uint16),
        high_visits=np.zeros((row_count, len(world.action_names)), np.uint32),
        rows=rows,
        errors=new_bins(ERROR_BINS, 2),
        open_bin=np.zeros(BIN_MASK + 1),
    )

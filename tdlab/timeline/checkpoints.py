"""Copies of the learners' arrays, from which any later step can be replayed.

All futures of a run share one memory budget, and checkpoints are kept densest near the present.
"""

from bisect import insort
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tdlab.core.paged_copy import PagedCopy
from tdlab.engine.learner import SavedArrays
from tdlab.timeline.events import Event, GroupConfig
from tdlab.timeline.future import TimelineFuture, TimelinePoint

MAX_BYTES = 96 * 2**20
MAX_CHECKPOINTS = 128
OTHER_FUTURE_WEIGHT = 0.25  # the worth of a checkpoint that is not on the current future


class Checkpoint(NamedTuple):
    """The whole state of a run's learners at one point of the timeline."""

    point: TimelinePoint
    group_config: GroupConfig
    episodes: list[int]  # the number finished, by learner
    arrays: list[SavedArrays]  # the writable arrays, by learner

    @property
    def step(self) -> int:
        return self.point.step

    @property
    def size(self) -> int:
        """The size of the arrays, in bytes."""
        return sum(array.nbytes for arrays in self.arrays for array in arrays)

    @property
    def page_sizes(self) -> dict[int, int]:
        """The part of that size which other checkpoints may share: bytes by the id of a page."""
        copies = (each for arrays in self.arrays for each in arrays if isinstance(each, PagedCopy))
        return {id(page): page.nbytes for copy in copies for page in copy.pages}

    def reordered(
        self,
        order: Sequence[int],
        events: Mapping[Event, Event],
        group_configs: Mapping[GroupConfig, GroupConfig],
    ) -> "Checkpoint":
        """Return this checkpoint for a copy of the run whose learner i is learner order[i].

        `events` and `group_configs` map this run's objects to those of the copy.
        """
        return Checkpoint(
            point=self.point.with_events(events),
            group_config=group_configs[self.group_config],
            episodes=[self.episodes[index] for index in order],
            arrays=[self.arrays[index] for index in order],
        )


class _Entry(NamedTuple):
    """A checkpoint with its sizes, which are too slow to sum again at every eviction."""

    checkpoint: Checkpoint
    own_size: int
    page_sizes: dict[int, int]


class Checkpoints:
    """The checkpoints of a run.

    Those taken in this process form a cache, and may be evicted. Those loaded from a file are
    pinned, because replay may be unable to make them again.
    """

    def __init__(self, pinned: Sequence[Checkpoint] = ()) -> None:
        self.pinned = sorted(pinned, key=lambda each: (each.step, each.point.applied))
        self._cache: list[_Entry] = []  # in order of step

    def __iter__(self) -> Iterator[Checkpoint]:
        """Iterate over the checkpoints that are not pinned."""
        return (entry.checkpoint for entry in self._cache)

    def add(self, new: Checkpoint, future: TimelineFuture) -> None:
        """Cache a checkpoint of this future, and evict others to stay within the budget."""
        self.keep(lambda old: old.point != new.point)
        page_sizes = new.page_sizes
        entry = _Entry(new, new.size - sum(page_sizes.values()), page_sizes)
        insort(self._cache, entry, key=lambda each: each.checkpoint.step)
        while len(self._cache) > 2 and self._is_over_budget():
            self._evict_one(new.step, future)

    def _is_over_budget(self) -> bool:
        return len(self._cache) > MAX_CHECKPOINTS or self.size > MAX_BYTES

    @property
    def size(self) -> int:
        """The bytes in the checkpoints that are not pinned. A shared page counts once."""
        page_sizes: dict[int, int] = {}
        for entry in self._cache:
            page_sizes |= entry.page_sizes
        return sum(entry.own_size for entry in self._cache) + sum(page_sizes.values())

    def _evict_one(self, present_step: int, future: TimelineFuture) -> None:
        """Evict the checkpoint that leaves the smallest gap for its distance from the present."""
        points = [checkpoint.point for checkpoint in self]
        last_step = max(future.end, points[-1].step)
        steps = np.array([0, *(point.step for point in points), last_step], float)
        gaps = steps[2:] - steps[:-2]
        distances = np.abs(steps[1:-1] - present_step)
        losses = gaps / np.sqrt(np.sqrt(distances + 1))
        on_future = np.array([future.passes_through(point) for point in points])
        losses[~on_future] *= OTHER_FUTURE_WEIGHT
        losses[on_future & (distances == 0)] = np.inf
        del self._cache[int(losses.argmin())]

    def latest(
        self, future: TimelineFuture, accept: Callable[[Checkpoint], bool]
    ) -> Checkpoint | None:
        """Return the latest checkpoint on this future for which `accept` is true, if any."""
        candidates = []
        for checkpoint, *_ in reversed(self._cache):
            if accept(checkpoint) and future.passes_through(checkpoint.point):
                candidates.append(checkpoint)
                break
        for checkpoint in reversed(self.pinned):
            if accept(checkpoint) and future.descends_from(checkpoint.point):
                candidates.append(checkpoint)
                break
        return max(candidates, key=lambda each: each.step, default=None)

    def spread_over(
        self, future: TimelineFuture, max_count: int, max_bytes: int
    ) -> list[Checkpoint]:
        """Choose checkpoints of this future within both limits, as evenly spaced as possible."""
        available = [each for each in self.pinned if future.descends_from(each.point)]
        available += [each for each in self if future.passes_through(each.point)]
        if not available:
            return []
        count = min(max_count, max_bytes // max(each.size for each in available))
        steps = np.array([each.step for each in available])
        ideal_steps = np.linspace(future.end, 0, count, endpoint=False)
        nearest = {int(np.abs(steps - step).argmin()) for step in ideal_steps}
        return [available[index] for index in sorted(nearest)]

    def keep(self, accept: Callable[[Checkpoint], bool]) -> None:
        """Evict every cached checkpoint for which `accept` is false. Pinned ones stay."""
        self._cache = [entry for entry in self._cache if accept(entry.checkpoint)]

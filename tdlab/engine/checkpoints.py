"""Copies of a learner's arrays, within a budget, densest near the present."""

from bisect import bisect_right, insort
from operator import attrgetter
from typing import NamedTuple

import numpy as np

BUDGET = 256 * 2**20  # bytes
MOST = 64
_step = attrgetter("step")


class Checkpoint(NamedTuple):
    step: int
    changes: int  # how many of the timeline's set-ups had come into force
    arrays: list[np.ndarray]

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays)


class Checkpoints:
    def __init__(self) -> None:
        self._kept: list[Checkpoint] = []

    def add(self, new: Checkpoint) -> None:
        self._kept = [old for old in self._kept if old.step != new.step]
        insort(self._kept, new, key=_step)
        while len(self._kept) > max(2, min(MOST, BUDGET // new.size)):
            self._drop_one(new.step)

    def _drop_one(self, present: int) -> None:
        """Drop the one that leaves the smallest gap for its distance from the present."""
        steps = np.array([0, *map(_step, self._kept), max(present, self._kept[-1].step)], float)
        distance = np.abs(steps[1:-1] - present)
        loss = (steps[2:] - steps[:-2]) / np.sqrt(distance + 1)
        del self._kept[int(np.where(distance == 0, np.inf, loss).argmin())]

    def latest(self, step: int) -> Checkpoint | None:
        """The last one at or before this step."""
        index = bisect_right(self._kept, step, key=_step)
        return self._kept[index - 1] if index else None

    def keep_between(self, first: int, last: int) -> None:
        self._kept = [old for old in self._kept if first <= old.step <= last]

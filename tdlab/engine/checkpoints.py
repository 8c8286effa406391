"""Copies of the learners' arrays: one budget for all futures, densest near the present."""

from bisect import insort
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from tdlab.engine.events import Lineup
from tdlab.engine.future import Future, Mark

BUDGET = 96 * 2**20  # bytes
MOST = 128
ELSEWHERE = 0.25  # what a checkpoint of another future is worth


class Checkpoint(NamedTuple):
    mark: Mark
    lineup: Lineup
    episodes: list[int]  # finished, by learner
    arrays: list[list[np.ndarray]]
    size: int  # bytes


class Checkpoints:
    def __init__(self) -> None:
        self._kept: list[Checkpoint] = []

    def __iter__(self) -> Iterator[Checkpoint]:
        return iter(self._kept)

    def add(self, new: Checkpoint, future: Future) -> None:
        self.keep(lambda old: old.mark != new.mark)
        insort(self._kept, new, key=lambda each: each.mark.step)
        while len(self._kept) > 2 and (
            len(self._kept) > MOST or sum(each.size for each in self._kept) > BUDGET
        ):
            self._drop_one(new.mark.step, future)

    def _drop_one(self, present: int, future: Future) -> None:
        """Drop the one that leaves the smallest gap for its distance from the present."""
        marks = [each.mark for each in self._kept]
        steps = np.array(
            [0, *(mark.step for mark in marks), max(future.end, marks[-1].step)], float
        )
        distance, ours = np.abs(steps[1:-1] - present), np.array(list(map(future.passes, marks)))
        loss = (steps[2:] - steps[:-2]) / np.sqrt(np.sqrt(distance + 1))
        loss = np.where(ours, np.where(distance == 0, np.inf, loss), loss * ELSEWHERE)
        del self._kept[int(loss.argmin())]

    def latest(self, future: Future, fits: Callable[[Checkpoint], bool]) -> Checkpoint | None:
        found = (each for each in reversed(self._kept) if fits(each) and future.passes(each.mark))
        return next(found, None)

    def keep(self, wanted: Callable[[Checkpoint], bool]) -> None:
        self._kept = list(filter(wanted, self._kept))

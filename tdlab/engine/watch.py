"""What the window follows while a kernel runs: recent steps, visits and TD errors."""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import records, unsigned
from tdlab.core.compilable import compilable
from tdlab.engine.bins import Bins, Series, new_bins

RECENT = 1024  # a power of 2
ERROR_BINS = 4096
SIGNED_ERROR, ERROR_SIZE = range(2)  # the quantities of the error series


class Recent(NamedTuple):
    """The latest steps, oldest first."""

    numbers: np.ndarray
    steps: np.ndarray  # records, each with the last of its updates
    states: np.ndarray  # [step, (S, S′), axis]


@compilable
class Watch(NamedTuple):
    steps: np.ndarray  # a ring of records
    states: np.ndarray
    visits: np.ndarray  # [state, action]; no rows in a continuous world
    errors: Bins
    tally: np.ndarray  # one record

    def ring_slot(self) -> int:
        return unsigned(self.tally[0]["steps"] & (RECENT - 1))

    def note_choice(self, how: int) -> None:
        self.tally[0]["choice"] = how

    def note_departure(self, state: np.ndarray, key: int, action: int) -> None:
        slot = self.ring_slot()
        self.steps[slot]["action"], self.steps[slot]["how"] = action, self.tally[0]["choice"]
        self.tally[0]["moved"] = 1
        for axis in range(len(state)):
            self.states[slot, 0, axis] = state[axis]
        if len(self.visits):
            self.visits[key, action] += 1

    def note_arrival(self, state: np.ndarray, reward: float) -> None:
        slot = self.ring_slot()
        self.steps[slot]["reward"] = reward
        for axis in range(len(state)):
            self.states[slot, 1, axis] = state[axis]

    def note_update(self, key: int, action: int, old: float, delta: float, new: float) -> None:
        step = self.steps[self.ring_slot()]
        step["old"], step["delta"], step["new"] = old, delta, new
        step["key"], step["column"], tally = key, action, self.tally[0]
        self.errors.gather(tally["updates"], (delta, abs(delta)))
        tally["updates"] += 1

    def note_ending(self, ending: int) -> None:
        step, tally = self.steps[self.ring_slot()], self.tally[0]
        step["ending"], step["moved"] = ending, tally["moved"]
        step["updates"] = tally["updates"] - tally["earlier"]
        tally["steps"], tally["earlier"], tally["moved"] = tally["steps"] + 1, tally["updates"], 0

    def last_choice(self) -> int:
        return int(self.tally[0]["choice"])

    def forget_recent(self) -> None:
        self.tally["forgotten"] = self.tally["steps"]

    def recent(self) -> Recent:
        end = self.tally[0]["steps"]
        indices = np.arange(max(end - RECENT, self.tally[0]["forgotten"]), end)
        return Recent(indices + 1, self.steps[indices % RECENT], self.states[indices % RECENT])

    def error_series(self) -> Series:
        return self.errors.series(int(self.tally[0]["updates"]))


@compilable
class Unwatched(NamedTuple):
    """For runs that nobody watches. It compiles to nothing."""

    unused: int = 0  # numba cannot call a method of an empty tuple

    def note_choice(self, how: int) -> None:
        pass

    def note_departure(self, state: np.ndarray, key: int, action: int) -> None:
        pass

    def note_arrival(self, state: np.ndarray, reward: float) -> None:
        pass

    def note_update(self, key: int, action: int, old: float, delta: float, new: float) -> None:
        pass

    def note_ending(self, ending: int) -> None:
        pass


def new_watch(axes: int, states: int, actions: int) -> Watch:
    numbers = dict.fromkeys(("reward", "old", "delta", "new"), "f8")
    small = dict.fromkeys(("action", "column", "how", "ending", "moved"), "u1")
    counts = dict.fromkeys(("steps", "forgotten", "choice", "moved", "updates", "earlier"), "i8")
    return Watch(
        steps=records(RECENT, **numbers, key="u4", updates="u4", **small),
        states=np.zeros((RECENT, 2, axes)),
        visits=np.zeros((states, actions), np.int64),
        errors=new_bins(ERROR_BINS, 2),
        tally=records(1, **counts),
    )

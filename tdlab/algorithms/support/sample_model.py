"""The model that Dyna learns: the latest outcome of each state-action pair that has been tried."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.agent import Transition
from tdlab.core.arrays import records, unsigned
from tdlab.core.compilable import compilable

NONE = -1  # in place of an entry's number
FIRST_CAPACITY = 512  # entries


def doubled(array: np.ndarray) -> np.ndarray:
    """Return a copy with as many zeros again at its end."""
    grown = np.zeros(2 * len(array), array.dtype)
    grown[: len(array)] = array
    return grown


@compilable
class SampleModel(NamedTuple):
    """Model(S, A) = R, S′. Its entries are numbered in the order in which they were added."""

    entries: np.ndarray  # [entry] of records; `tried_at` is 0 for an untried action
    numbers: np.ndarray  # [state, action]: the number of the pair's entry, or NONE
    counts: np.ndarray  # one record: the entries in use, and the real steps so far

    def size(self) -> int:
        return self.counts[0]["entries"]

    def knows(self, state: int, action: int) -> bool:
        return self.numbers[state, action] != NONE

    def remember(self, t: Transition) -> int:
        """Store a real transition in place of the pair's last one. Return its entry's number."""
        self.counts[0]["steps"] += 1
        return self.store(t, self.counts[0]["steps"])

    def store(self, t: Transition, tried_at: int) -> int:
        if not self.knows(t.state, t.action):
            self.numbers[t.state, t.action] = self.size()
            self.counts[0]["entries"] += 1
        number = self.numbers[t.state, t.action]
        entry = self.entries[number]
        entry["state"] = t.state
        entry["action"] = t.action
        entry["reward"] = t.reward
        entry["next_state"] = t.next_state
        entry["terminated"] = t.terminated
        entry["tried_at"] = tried_at
        return number

    def transition(self, number: int) -> Transition:
        """Return the simulated experience of an entry."""
        entry = self.entries[unsigned(number)]
        ends = entry["terminated"] == 1
        return Transition(
            entry["state"], entry["action"], entry["reward"], entry["next_state"], ends, ends
        )

    def steps_since_tried(self, number: int) -> int:
        """Return τ. For an action that was never tried, it counts from the start of the run."""
        return self.counts[0]["steps"] - self.entries[unsigned(number)]["tried_at"]

    def is_full(self) -> bool:
        """Whether it lacks room for all the actions of one more state."""
        return self.size() + self.numbers.shape[1] > len(self.entries)

    def clear(self) -> None:
        for number in range(self.size()):
            entry = self.entries[number]
            self.numbers[entry["state"], entry["action"]] = NONE
        self.counts[0]["entries"] = 0
        self.counts[0]["steps"] = 0

    def grown(self) -> "SampleModel":
        return self._replace(entries=doubled(self.entries))


def new_sample_model(states: int, actions: int) -> SampleModel:
    entries = records(
        FIRST_CAPACITY,
        reward="f8",
        tried_at="i8",
        state="u4",
        action="u4",
        next_state="u4",
        terminated="u4",  # so that a record has no padding, whose bytes copies would not keep
    )
    numbers = np.full((states, actions), NONE, np.int32)
    return SampleModel(entries, numbers, records(1, entries="i8", steps="i8"))

"""A copy of what a method plans with, for views and for Python programs."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.sample_model import SampleModel
from tdlab.worlds.finite.model import RESTARTS, Model


class LearnedModel(NamedTuple):
    """The entries of a `SampleModel`, with any bonuses and queue."""

    entries: np.ndarray  # of records: state, action, reward, next_state, terminated, tried_at
    steps: int  # the real steps that it has seen
    bonuses: np.ndarray | None = None  # [entry]: κ√τ, in Dyna-Q+
    queue: np.ndarray | None = None  # of records: priority, entry; in order, the first one first

    @classmethod
    def of(cls, model: SampleModel) -> "LearnedModel":
        return cls(model.entries[: model.size()].copy(), int(model.counts[0]["steps"]))

    @property
    def steps_since_tried(self) -> np.ndarray:
        """[entry]: τ."""
        return self.steps - self.entries["tried_at"]

    def by_pair(self, numbers: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Spread a number for each entry over [state, action], with NaN for the other pairs."""
        table = np.full(shape, np.nan)
        table[self.entries["state"], self.entries["action"]] = numbers
        return table

    @property
    def priorities(self) -> np.ndarray:
        """[entry]: its priority, or NaN if it is not queued."""
        priorities = np.full(len(self.entries), np.nan)
        if self.queue is not None:
            priorities[self.queue["entry"]] = self.queue["priority"]
        return priorities

    def is_outdated(self, true_model: Model) -> np.ndarray:
        """Return, for each entry that was tried, whether the world can no longer give it."""
        entries = self.entries
        places = entries["state"][:, None], true_model.moves[entries["action"]]
        is_possible = true_model.next_states[places] == entries["next_state"][:, None]
        is_possible |= true_model.outcomes["kind"][places] == RESTARTS
        if not len(true_model.deviations):
            is_possible &= true_model.outcomes["reward"][places] == entries["reward"][:, None]
        return ~is_possible.any(axis=1) & (entries["tried_at"] > 0)

"""The tape: kernels report what they do to it, and build their targets from its answers.

This tape keeps nothing itself, so it compiles away. `Recorder` is the one that remembers.
"""

from typing import Any, NamedTuple

import numpy as np

from tdlab.core.compilable import compilable

# How an action came to be chosen.
GREEDY, TIED, EXPLORED, GREEDY_BY_CHANCE, UNIFORM = range(5)
# How a stored value enters a target.
SAMPLED, AVERAGED, BEST, PASSED_OVER = range(4)
# How a step leaves its episode.
GOES_ON, ENDED, CAPPED = range(3)
NO_ACTION = -1


@compilable
class Tape(NamedTuple):
    watch: Any  # keeps running totals for the window, or nothing

    def chose(self, action: int, how: int) -> None:
        self.watch.note_choice(how)

    def leave(self, state: np.ndarray, key: int, action: int) -> None:
        self.watch.note_departure(state, key, action)

    def drew(self, move: int, landing: int) -> None:
        """The plain move that a finite world drew, and where it led before any restart."""

    def arrive(self, state: np.ndarray, key: int, reward: float) -> None:
        self.watch.note_arrival(state, reward)

    def reward_term(self, discount: float, reward: float) -> float:
        return discount * reward

    def value_term(
        self, role: int, discount: float, share: float, key: int, action: int, value: float
    ) -> float:
        return discount * share * value

    def wrote(
        self,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
        reach: float,
        new: float,
    ) -> None:
        """`reach` is how far this value moves for each unit of αδ: 1 in a plain table."""
        self.watch.note_update(old, target - old, new)

    def close_step(self, ending: int) -> None:
        self.watch.note_ending(ending)

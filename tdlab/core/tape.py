"""The tape: kernels report what they do to it, and build their targets from its answers.

This tape keeps nothing itself, so it compiles away. `Recorder` is the one that remembers.

A target is a weighted sum of branches. A branch is one move: its reward, plus terms for the stored
values of the state that it reaches, plus perhaps the target that was built just before.
"""

from typing import Any, NamedTuple

import numpy as np

from tdlab.core.compilable import compilable

# How an action came to be chosen.
GREEDY, TIED, EXPLORED, GREEDY_BY_CHANCE, UNIFORM, BY_RULE, AS_WRITTEN, AS_A_START = range(8)
# How a number enters a target. Those that are picked or passed over add nothing.
SAMPLED, AVERAGED, BEST, PICKED, PASSED_OVER, ONWARD, MEAN_RETURN = range(7)
# Numbers that help to explain a branch or an update.
RATIO, SIGMA, TIMES_SEEN, DRIFT, COUNT, BEST_ACTION, NO_BACKUP, SWEEP = range(8)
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

    def branch(self, share: float, action: int, reward: float, after: int, ended: bool) -> float:
        """Open a branch. The caller multiplies its sum by its share."""
        return reward

    def value_term(self, role: int, gamma: float, share: float, action: int, value: float) -> float:
        return gamma * share * value

    def aside(self, kind: int, number: float) -> None:
        pass

    def keep(self, place: int) -> None:
        """The open branches form a finished target, for an ONWARD term or `recall` to use."""

    def recall(self, place: int) -> None:
        pass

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
        self.watch.note_update(key, action, old, target - old, new)

    def close_step(self, ending: int) -> None:
        self.watch.note_ending(ending)

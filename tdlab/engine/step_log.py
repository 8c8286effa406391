"""A summary of a learner's most recent steps, which kernels write and the window reads.

Saved runs hold the fields of the record below by name, so those names cannot change.

The record of a step:

- moved: whether the agent acted. A planning step only makes a backup.
- action, how: A, and the kind of choice that it was (a constant of the tape).
- next: A′ if the step chose it, or else NOT_CHOSEN.
- reward: R.
- landing: in a finite world, the state that the action led to before any restart.
- ending: ONGOING, TERMINATED or TRUNCATED.
- updates: the number of updates made.
- key, column, old, delta, new: the last update's state and column, the value before it, δ, and the
  value after it.
"""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import records, unsigned
from tdlab.core.compilable import compilable
from tdlab.engine.run_stats import RunStats, new_run_stats
from tdlab.worlds.world import World

RECENT_STEPS = 1024  # the number of steps that are kept; a power of 2
NOT_CHOSEN = 255

# The entries of `StepLog.tally`. The interpreter reads a plain array six times as fast as a record.
LOGGED = 0  # the number of steps logged
FORGOTTEN = 1  # steps up to this number can no longer be read
CHOICE = 2  # the kind of the latest choice of action
HAS_MOVED = 3  # in the step in progress
UPDATES = 4  # of the step in progress
HAS_CHOSEN_START = 5  # whether the user has chosen the next episode's start


class RecentSteps(NamedTuple):
    """A copy of the most recent steps, oldest first."""

    numbers: np.ndarray  # [step]: its number in the run, from 1
    steps: np.ndarray  # [step] of records
    states: np.ndarray  # [step, (S, S′), axis]


@compilable
class StepLog(NamedTuple):
    """An observer of a tape that logs the recent steps, and passes them on to `RunStats`."""

    steps: np.ndarray  # a ring buffer of records
    states: np.ndarray  # [slot of the ring buffer, (S, S′), axis]
    drop: np.ndarray  # the state in which the user wants the next episode to start
    totals: RunStats
    tally: np.ndarray  # counters, by the indices above

    def current_slot(self) -> int:
        """Return the slot of the step in progress."""
        return unsigned(int(self.tally[LOGGED]) & (RECENT_STEPS - 1))

    def latest_slot(self) -> int:
        """Return the slot of the last complete step."""
        return unsigned((self.tally[LOGGED] - 1) & (RECENT_STEPS - 1))

    def note_choice(self, action: int, how: int) -> None:
        self.tally[CHOICE] = how
        if self.tally[HAS_MOVED]:
            self.steps[self.current_slot()]["next"] = action

    def apply_teleport(self, state: np.ndarray) -> None:
        """Overwrite a new episode's start with the state that the user chose, if there is one."""
        if self.tally[HAS_CHOSEN_START]:
            for axis in range(len(state)):
                state[axis] = self.drop[axis]
        self.tally[HAS_CHOSEN_START] = 0

    def note_departure(self, state: np.ndarray, key: int, action: int) -> None:
        slot = self.current_slot()
        self.tally[HAS_MOVED] = 1
        step = self.steps[slot]
        step["action"] = action
        step["how"] = self.tally[CHOICE]
        step["next"] = NOT_CHOSEN
        for axis in range(len(state)):
            self.states[slot, 0, axis] = state[axis]
        self.totals.note_departure(state, key, action)

    def note_landing(self, landing: int) -> None:
        self.steps[self.current_slot()]["landing"] = landing

    def note_arrival(self, state: np.ndarray, reward: float) -> None:
        slot = self.current_slot()
        self.steps[slot]["reward"] = reward
        for axis in range(len(state)):
            self.states[slot, 1, axis] = state[axis]

    def note_update(self, key: int, action: int, old: float, delta: float, new: float) -> None:
        step = self.steps[self.current_slot()]
        step["old"] = old
        step["delta"] = delta
        step["new"] = new
        step["key"] = key
        step["column"] = action
        self.tally[UPDATES] += 1
        self.totals.note_update(key, action, old, delta, new)

    def note_increment(self) -> None:
        """Count an update that has no TD error. The entry keeps the last one that has."""
        self.tally[UPDATES] += 1

    def note_ending(self, ending: int) -> None:
        step = self.steps[self.current_slot()]
        step["ending"] = ending
        step["moved"] = self.tally[HAS_MOVED]
        step["updates"] = self.tally[UPDATES]
        self.tally[LOGGED] += 1
        self.tally[UPDATES] = 0
        self.tally[HAS_MOVED] = 0

    def last_choice(self) -> int:
        """Return the kind of the latest choice of action."""
        return int(self.tally[CHOICE])

    def forget_recent(self) -> None:
        """Hide the steps logged so far from `recent`."""
        self.tally[FORGOTTEN] = self.tally[LOGGED]

    def recent(self) -> RecentSteps:
        """Return a copy of the steps that can still be read."""
        end = self.tally[LOGGED]
        indices = np.arange(max(end - RECENT_STEPS, self.tally[FORGOTTEN]), end)
        slots = indices % RECENT_STEPS
        return RecentSteps(indices + 1, self.steps[slots], self.states[slots])


def new_step_log(world: World) -> StepLog:
    """Return an empty log for a run in this world."""
    step_fields = {
        **dict.fromkeys(("reward", "old", "delta", "new"), "f8"),
        **dict.fromkeys(("key", "landing", "updates"), "u4"),
        **dict.fromkeys(("action", "next", "column", "how", "ending", "moved"), "u1"),
    }
    return StepLog(
        steps=records(RECENT_STEPS, **step_fields),
        states=np.zeros((RECENT_STEPS, 2, world.state_size)),
        drop=np.zeros(world.state_size),
        totals=new_run_stats(world),
        tally=np.zeros(HAS_CHOSEN_START + 1, np.int64),
    )

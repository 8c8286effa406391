"""Logs the changes of one value, or stops a run when a condition is met.

What to watch is data and not code, so a new watchpoint needs no new kernel. A watchpoint only reads
the run, and is not part of its checkpoints.
"""

from typing import Any, NamedTuple

import numpy as np

from tdlab.algorithms.support.rule import Rule
from tdlab.core.arrays import records
from tdlab.core.compilable import compilable
from tdlab.engine.greedy_path import GreedyRollout, empty_rollout
from tdlab.engine.step_log import LOGGED, NOT_CHOSEN, UPDATES, StepLog
from tdlab.policies.policy import Policy
from tdlab.tape.tape import EXPLORED, TERMINATED
from tdlab.values.value_function import QueryBuffer, ValueFunction

# The modes of a watchpoint. The code compares them by order.
NOTHING = 0
LOGGING = 1  # log each change of one value, and never stop
# These stop the run after a step in which:
VALUE_CHANGE = 2  # one value changed
PATH_CHANGE = 3  # the greedy path changed
OPTIMAL_PATH = 4  # the greedy policy became optimal wherever it leads
LARGE_ERROR = 5  # |δ| exceeded a bound
ARRIVAL = 6  # the agent entered one of some states, or a region
EXPLORATION = 7  # the action was exploratory
SAME_ACTION = 8  # A′ was the action whose value was updated
OTHER_ACTION = 9  # A′ was another action

# One logged change of the watched value. It came from the update number `index` of `step`, which
# was made for `key` and `action`. The value moved by α δ times `share`.
ENTRY = np.dtype(
    [(name, "i8") for name in ("step", "index", "key", "action")]
    + [(name, "f8") for name in ("target", "error", "alpha", "share", "old", "new")]
)


@compilable
class Watchpoint(NamedTuple):
    """An observer of a tape. Each mode reads only some of the fields, and the rest are empty.

    The one record of `notes` holds:

    - value: the watched value after the last update.
    - logged: the number of entries in `log`.
    - met: whether the condition has been met.
    - stale: whether an update may have changed the greedy path since it was last walked.
    """

    watch_mode: int
    query_buffer: QueryBuffer  # holds the state of the watched value
    watched_column: int  # the column of the watched value
    bound: float  # on |δ|
    marked: np.ndarray  # [state]: whether arriving there stops the run; empty if continuous
    region: np.ndarray  # [axis, (low, high)]: the same for a continuous world
    greedy_rollout: GreedyRollout
    local: bool  # whether an update changes one state's values and no others
    log: np.ndarray  # of ENTRY
    notes: np.ndarray

    def observe_update(
        self,
        step_log: StepLog,
        value_function: ValueFunction,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
    ) -> None:
        """Look at an update that has just been made."""
        if self.watch_mode == NOTHING:
            return
        notes = self.notes[0]
        if self.watch_mode <= VALUE_CHANGE:
            self.track_value(step_log, value_function, key, action, old, target, alpha)
        elif self.watch_mode <= OPTIMAL_PATH:
            notes["stale"] |= not self.local or self.greedy_rollout.passes_through(key)
        elif self.watch_mode == LARGE_ERROR:
            notes["met"] |= abs(target - old) > self.bound

    def track_value(
        self,
        step_log: StepLog,
        value_function: ValueFunction,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
    ) -> None:
        """Log an update, or stop on it, if it changed the watched value.

        It counts as a change whenever α δ e is not 0, even if rounding leaves the value the same.
        """
        notes = self.notes[0]
        counters = step_log.tally
        value_function.evaluate(self.query_buffer)
        new = self.query_buffer.values[self.watched_column]
        share = value_function.update_share(key, action, self.query_buffer, self.watched_column)
        changed = new != notes["value"] or (share != 0.0 and alpha != 0.0 and target != old)
        if self.watch_mode == VALUE_CHANGE:
            notes["met"] |= changed
        elif changed or (share != 0.0 and key == self.query_buffer.state[0]):
            if notes["logged"] < len(self.log):  # once it is full, the last entry is extended
                self.log[notes["logged"]]["old"] = notes["value"]
                notes["logged"] += 1
            entry = self.log[notes["logged"] - 1]
            entry["step"] = counters[LOGGED] + 1
            entry["index"] = counters[UPDATES]
            entry["key"] = key
            entry["action"] = action
            entry["target"] = target
            entry["error"] = target - old
            entry["alpha"] = alpha
            entry["share"] = share
            entry["new"] = new
        notes["value"] = new

    def should_stop(
        self, step_log: StepLog, value_function: ValueFunction, policy: Policy, rule: Rule
    ) -> bool:
        """Return whether the condition is met, now that a step is complete."""
        if self.watch_mode <= LOGGING:
            return False
        notes = self.notes[0]
        walk = self.greedy_rollout.walks[0]
        if notes["stale"]:
            self.greedy_rollout.walk(value_function, rule, policy, self.query_buffer)
            optimal = walk["good"] and walk["ends"]
            notes["met"] = walk["changed"] if self.watch_mode == PATH_CHANGE else optimal
            notes["stale"] = False
        if self.watch_mode >= ARRIVAL and step_log.steps[step_log.latest_slot()]["moved"]:
            notes["met"] = self.is_met_by_transition(step_log)
        return notes["met"]

    def is_met_by_transition(self, step_log: StepLog) -> bool:
        """Return whether the latest transition meets a condition on states or actions."""
        slot = step_log.latest_slot()
        step = step_log.steps[slot]
        if self.watch_mode == EXPLORATION:
            return step["how"] == EXPLORED
        if self.watch_mode != ARRIVAL:
            is_comparable = step["updates"] > 0 and step["next"] != NOT_CHOSEN
            is_same = step["next"] == step["column"]
            return is_comparable and is_same == (self.watch_mode == SAME_ACTION)
        state = step_log.states[slot, 0]
        next_state = step_log.states[slot, 1]
        if len(self.marked):  # the agent lands on a cliff, but its next state is a start
            if len(state) > 1:  # a point in a grid, for which only the landing is a cell's number
                return self.marked[step["landing"]]
            if step["ending"] == TERMINATED and step["landing"] == int(state[0]):
                return False  # it exits from where it already was
            return self.marked[step["landing"]] or self.marked[int(next_state[0])]
        return self.is_in_region(next_state) and not self.is_in_region(state)

    def is_in_region(self, state: np.ndarray) -> bool:
        inside = True
        for axis in range(len(self.region)):
            inside &= self.region[axis, 0] <= state[axis] <= self.region[axis, 1]
        return inside


def new_watchpoint(mode: int, query_buffer: QueryBuffer, **fields: Any) -> Watchpoint:
    """Return a watchpoint with the fields that its mode needs, and placeholders for the rest."""
    empty = Watchpoint(
        watch_mode=mode,
        query_buffer=query_buffer,
        watched_column=0,
        bound=0.0,
        marked=np.zeros(0, bool),
        region=np.zeros((0, 2)),
        greedy_rollout=empty_rollout(),
        local=False,
        log=np.zeros(0, ENTRY),
        notes=records(1, value="f8", logged="i8", met="?", stale="?"),
    )
    return empty._replace(**fields)

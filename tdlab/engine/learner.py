"""One agent at one moment: its machine, what is watched of it, and how it takes a change."""

import time

import numpy as np

from tdlab.algorithms.agent import Agent
from tdlab.algorithms.planning import Sweep
from tdlab.compiling.kernels import kernel_for
from tdlab.core.arrays import changing_arrays, with_arrays
from tdlab.core.record import StepRecord
from tdlab.core.recorder import Recorder
from tdlab.core.tape import Tape
from tdlab.engine.assembly import new_machine, with_room
from tdlab.engine.bins import Series
from tdlab.engine.carrying import carry_over, same_layout
from tdlab.engine.machine import run_machine
from tdlab.engine.pace import Pace
from tdlab.engine.setup import Setup
from tdlab.engine.watch import Unwatched, new_watch
from tdlab.values.table import TracedTable
from tdlab.values.twins import Twins
from tdlab.worlds.tabular import Tabular

SLICE = 0.003  # seconds


class Learner:
    def __init__(self, setup: Setup) -> None:
        self._build(setup)

    def _build(self, setup: Setup) -> None:
        self.setup, self.machine = setup, new_machine(setup)
        world = setup.world
        states = len(world.model.acting) if isinstance(world, Tabular) else 0
        self.watch = new_watch(len(self.machine.world.state), states, len(world.action_names))
        self.kernel = kernel_for(run_machine, self.arguments())
        self._pace = Pace(SLICE, first=2)

    def arguments(self, steps: int = 0, episodes: int = 0) -> tuple:
        return self.machine, Tape(self.watch), steps, episodes

    def count(self, name: str) -> int:
        """A field of the machine's clock."""
        return int(self.machine.clock[0][name])

    def run_slice(self, steps: int, episodes: int) -> float:
        """Go toward these limits for a few milliseconds. Returns the time that it took."""
        self.machine, start = with_room(self.machine), time.perf_counter()
        taken = self.kernel(*self.arguments(min(steps, self._pace.steps), episodes))
        seconds = time.perf_counter() - start
        self._pace.measure(taken, seconds)
        return seconds

    def record_step(self) -> StepRecord:
        self.machine, recorder = with_room(self.machine), Recorder(self.watch)
        self.machine.advance(recorder, 1, 1)
        return recorder.record

    def arrays(self) -> list[np.ndarray]:
        return list(changing_arrays((self.machine, self.watch)))

    def restore(self, setup: Setup, arrays: list[np.ndarray]) -> None:
        if setup is not self.setup:
            self._build(setup)
        ours = self.arrays()
        for place, saved in enumerate(arrays):
            if ours[place].shape == saved.shape:
                ours[place][...] = saved  # in place, which keeps an array's alignment
            else:
                ours[place] = saved.copy()
        self.machine = with_arrays(self.machine, iter(ours))

    def change(self, setup: Setup) -> None:
        """Take new live parameters or an edited world, and keep what has been learned."""
        world = setup.world
        if not same_layout(self.setup.world, world):
            self._cut_episode()
            before, parts = self.setup, (self.machine, self.watch)
            self._build(setup)
            carry_over(before, parts, setup, (self.machine, self.watch))
        else:
            state, moving = self.machine.world.state[0], not self.machine.rule.is_busy()
            if isinstance(world, Tabular) and moving and not world.model.acting[state]:
                self._cut_episode()
            self.setup, old, fresh = setup, self.machine, new_machine(setup)
            if fresh.sizes.counts.shape != old.sizes.counts.shape:  # α = 1/N counts from now
                old = old._replace(sizes=fresh.sizes)
            self.machine = with_arrays(fresh, changing_arrays(old))
        self.machine.follow_schedules()

    def _cut_episode(self) -> None:
        """End the episode as a step cap would."""
        machine, clock = self.machine, self.machine.clock[0]
        if clock["length"]:
            agent = Agent(machine.store, machine.policy, machine.sizes, machine.world)
            machine.rule.cut_off(agent, Tape(Unwatched()))
            machine.close_episode(clock["total"], clock["length"], True, clock["steps"])
            clock["length"], clock["total"] = 0, 0.0

    def values(self) -> np.ndarray:
        """With a last axis for the action, of length 1 for state values."""
        return self._masked(self.machine.store.all_values())

    def _masked(self, values: np.ndarray) -> np.ndarray:
        if isinstance(world := self.setup.world, Tabular):
            model = world.model
            if len(model.legal) and self.setup.learns_q:
                values[~model.legal] = np.nan
            values[~model.acting] = np.nan
            values[model.terminal] = 0.0
        return values

    def twins(self) -> list[np.ndarray]:
        """Double Q's two tables; otherwise none."""
        store = self.machine.store
        halves = np.hsplit(store.weights, 2) if isinstance(store, Twins) else []
        return [self._masked(half.copy()) for half in halves]

    def ranking(self, values: np.ndarray | None = None) -> np.ndarray | None:
        """[state, action]: largest for the actions that the agent favours."""
        rule, policy = self.machine.rule, self.machine.policy
        if self.setup.learns_q:
            return self.values() if values is None else values
        if isinstance(rule, Sweep) and rule.maximises:
            return rule.backups.copy()
        return policy.fixed if len(policy.fixed) else None

    def traces(self) -> np.ndarray | None:
        """The traces of a table, as the last update used them."""
        store = self.machine.store
        return store.all_traces() if isinstance(store, TracedTable) else None

    def curve(self) -> Series:
        return self.machine.curve.series(self.count("episodes"))

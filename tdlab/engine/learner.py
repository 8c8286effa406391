"""One agent at one moment: its machine, what is watched of it, and how it takes a change."""

import time

import numpy as np

from tdlab.core.arrays import changing_arrays
from tdlab.core.recorder import Recorder, StepRecord
from tdlab.core.tape import Tape
from tdlab.engine.assembly import new_machine, tuning
from tdlab.engine.bins import Series
from tdlab.engine.kernels import kernel_for
from tdlab.engine.machine import Machine, run_machine
from tdlab.engine.pace import Pace
from tdlab.engine.setup import Setup
from tdlab.engine.watch import Watch, new_watch
from tdlab.values.table import Table, TracedTable
from tdlab.worlds.grid import Grid

SLICE = 0.003  # seconds


class Learner:
    def __init__(self, setup: Setup) -> None:
        self._build(setup)

    def _build(self, setup: Setup) -> None:
        self.setup, self.machine = setup, new_machine(setup)
        world = setup.world
        states = world.tiles.size if isinstance(world, Grid) else 0
        self.watch = new_watch(len(self.machine.world.state), states, len(world.action_names))
        self.kernel = kernel_for(run_machine, self.arguments())
        self._pace = Pace(SLICE, first=2)

    def arguments(self, steps: int = 0, episodes: int = 0) -> tuple:
        return self.machine, Tape(self.watch), steps, episodes

    def count(self, name: str) -> int:
        """A field of the machine's clock."""
        return int(self.machine.clock[0][name])

    @property
    def can_start(self) -> bool:
        world = self.setup.world
        return not isinstance(world, Grid) or len(world.model.starts) > 0

    def run_slice(self, steps: int, episodes: int) -> float:
        """Go toward these limits for a few milliseconds. Returns the time that it took."""
        start = time.perf_counter()
        taken = self.kernel(*self.arguments(min(steps, self._pace.steps), episodes))
        seconds = time.perf_counter() - start
        self._pace.measure(taken, seconds)
        return seconds

    def record_step(self) -> StepRecord:
        recorder = Recorder(self.watch)
        self.machine.advance(recorder, 1, 1)
        return recorder.record

    def arrays(self) -> list[np.ndarray]:
        return list(changing_arrays((self.machine, self.watch)))

    def restore(self, setup: Setup, arrays: list[np.ndarray]) -> None:
        if _same_layout(self.setup, setup):
            self._retune(setup)
        else:
            self._build(setup)
        _copy(arrays, self.arrays())

    def change(self, setup: Setup) -> None:
        """Take new live parameters or an edited world, and keep what has been learned."""
        if not _same_layout(self.setup, setup):
            self._reshape(setup)
            return
        self._retune(setup)
        world = setup.world
        if isinstance(world, Grid) and not world.model.acting[self.machine.world.state[0]]:
            self._cut_episode()

    def _retune(self, setup: Setup) -> None:
        old = self.machine
        if setup is not self.setup:
            world = setup.world.sampler(old.world.luck)
            self.machine = old._replace(world=world, **tuning(setup, old.policy.luck))
            world.state[:], self.machine.policy.chances[:] = old.world.state, old.policy.chances
            self.setup = setup

    def _cut_episode(self) -> None:
        """End the episode as a step cap would."""
        clock = self.machine.clock[0]
        if clock["length"]:
            self.machine.close_episode(clock["total"], clock["length"], True)
            clock["length"], clock["total"] = 0, 0.0

    def _reshape(self, setup: Setup) -> None:
        """Carry values over to another size or set of moves, by row, column and action name."""
        self._cut_episode()
        before, after, old, watched = self.setup.world, setup.world, self.machine, self.watch
        self._build(setup)
        new, watch = self.machine, self.watch
        assert isinstance(before, Grid) and isinstance(after, Grid)
        assert isinstance(new.store, Table | TracedTable)
        _carry(old.store.all_values(), before, new.store.weights, after)
        _carry(watched.visits, before, watch.visits, after)
        _copy(_shapeless(old, watched), _shapeless(new, watch))
        watch.forget_recent()  # its state and action numbers have another meaning now

    def values(self) -> np.ndarray:
        """With a last axis for the action, of length 1 for state values."""
        values, world = self.machine.store.all_values(), self.setup.world
        if isinstance(world, Grid):
            values[~world.model.acting] = np.nan
            values[world.model.terminal] = 0.0
        return values

    def traces(self) -> np.ndarray | None:
        """The traces of a table, as the last update used them."""
        store = self.machine.store
        return store.all_traces() if isinstance(store, TracedTable) else None

    def curve(self) -> Series:
        return self.machine.curve.series(self.count("episodes"))


def _same_layout(one: Setup, other: Setup) -> bool:
    a, b = one.world, other.world
    same_cells = not (isinstance(a, Grid) and isinstance(b, Grid)) or a.shape == b.shape
    return same_cells and a.action_names == b.action_names


def _shapeless(machine: Machine, watch: Watch) -> list[np.ndarray]:
    """The state that does not depend on the size of the world."""
    streams = machine.world.luck, machine.policy.luck
    return list(changing_arrays((streams, machine.curve, machine.clock, watch.errors, watch.tally)))


def _copy(sources: list[np.ndarray], targets: list[np.ndarray]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target[...] = source


def _carry(source: np.ndarray, before: Grid, target: np.ndarray, after: Grid) -> None:
    rows, columns = np.minimum(before.shape, after.shape)
    old = source.reshape(*before.shape, -1)[:rows, :columns]
    new = target.reshape(*after.shape, -1)[:rows, :columns]
    for action, name in enumerate(after.action_names[: new.shape[2]]):
        if name in before.action_names:  # state values sit under the first action, "up"
            new[..., action] = old[..., before.action_names.index(name)]

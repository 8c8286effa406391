"""A run's past and future: checkpoints plus replay, with each change of set-up as an event."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tdlab.core.errors import Diverged
from tdlab.core.record import StepRecord
from tdlab.engine.assembly import divergence_message
from tdlab.engine.checkpoints import Checkpoint, Checkpoints
from tdlab.engine.learner import Learner
from tdlab.engine.machine import NO_LIMIT
from tdlab.engine.setup import Setup

CHECKPOINT_EVERY = 0.004  # seconds of learning, which bounds the replay behind one step back
WORK_PER_COPY = 10  # but large tables spend at most this part of their time on copies


class Change(NamedTuple):
    step: int  # in force once this many steps have been taken
    setup: Setup


class Recorded(NamedTuple):
    number: int
    setup: Setup  # as it was during the step
    record: StepRecord


class Timeline:
    def __init__(self, setup: Setup) -> None:
        self.restart(setup)

    def restart(self, setup: Setup) -> None:
        self.learner = Learner(setup)
        self.changes = [Change(0, setup)]
        self._applied = 1
        self._checkpoints = Checkpoints()
        self._recorded: Recorded | None = None
        self._unsaved_work = self._copy_time = 0.0

    @property
    def step(self) -> int:
        return self.learner.count("steps")

    @property
    def episodes(self) -> int:
        return self.learner.count("episodes")

    @property
    def divergence(self) -> str:
        """In words, under the parameters that brought it about; or ""."""
        if not self.learner.count("diverged"):
            return ""
        then = [change.setup for change in self.changes if change.step < self.step][-1]
        return divergence_message(then, self.step)

    def check_can_go_on(self) -> None:
        if self.divergence:
            raise Diverged(self.divergence)
        self.learner.setup.check_world()

    def run_slice(self, steps: int = NO_LIMIT, episodes: int = NO_LIMIT) -> None:
        """Go toward these limits for a few milliseconds, or up to the next change."""
        self.check_can_go_on()
        if self._applied < len(self.changes):
            steps = min(steps, self.changes[self._applied].step - self.step)
        self._arrive(self.learner.run_slice(steps, episodes))

    def record_step(self) -> None:
        self.check_can_go_on()
        start, setup = time.perf_counter(), self.learner.setup
        record = self.learner.record_step()
        self._recorded = Recorded(self.step, setup, record)
        self._arrive(time.perf_counter() - start)

    def _arrive(self, seconds: float) -> None:
        start = time.perf_counter()
        while self._applied < len(self.changes) and self.changes[self._applied].step == self.step:
            self.learner.change(self.changes[self._applied].setup)
            self._applied += 1
        self._unsaved_work += seconds + time.perf_counter() - start
        if self._unsaved_work > max(CHECKPOINT_EVERY, WORK_PER_COPY * self._copy_time):
            self._checkpoints.add(self._copy())
            self._unsaved_work = 0.0

    def _copy(self) -> Checkpoint:
        start = time.thread_time()
        arrays = [array.copy() for array in self.learner.arrays()]
        self._copy_time = time.thread_time() - start
        return Checkpoint(self.step, self._applied, arrays)

    def _restore(self, checkpoint: Checkpoint | None) -> None:
        self._applied, self._unsaved_work = checkpoint.changes if checkpoint else 1, 0.0
        setup = self.changes[self._applied - 1].setup
        if checkpoint:
            self.learner.restore(setup, checkpoint.arrays)
        else:
            self.learner = Learner(setup)

    def change(self, setup: Setup) -> None:
        """Go on under another set-up. This starts a new future, so later changes are dropped."""
        if self.step == 0:
            self.restart(setup)
            return
        self.changes[self._applied :] = [Change(self.step, setup)]
        self._checkpoints.keep_between(0, self.step - 1)
        if self._recorded and self._recorded.number > self.step:
            self._recorded = None
        self._arrive(0.0)

    def seek(self, step: int) -> None:
        """Move to any step, back or forward."""
        known = self._recorded is not None and self._recorded.number == step
        self._replay_to(step if known or step == 0 else step - 1)
        if self.step < step:
            self.record_step()

    def _replay_to(self, step: int) -> None:
        checkpoint = self._checkpoints.latest(step)
        if step < self.step or (checkpoint and checkpoint.step > self.step):
            self._restore(checkpoint)
        while self.step < step:
            self.run_slice(step - self.step)

    @contextmanager
    def visit(self, step: int) -> Iterator[Learner]:
        """The learner as it was at another step. Afterwards the present is as before."""
        present = self._copy()
        try:
            self._replay_to(step)
            yield self.learner
        finally:
            self._restore(present)

    def recorded(self, step: int) -> Recorded:
        """All that happened in this step, counting from 1."""
        if self._recorded is None or self._recorded.number != step:
            with self.visit(step - 1):
                self.record_step()
        assert self._recorded is not None
        return self._recorded

    def lighten(self) -> None:
        """Give up the checkpoints of a run that is set aside. Replay can rebuild its past."""
        self._checkpoints = Checkpoints()

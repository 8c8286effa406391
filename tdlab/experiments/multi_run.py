"""Makes many independent runs of one configuration on all cores, and averages their curves."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tdlab.config.divergence import divergence_message
from tdlab.config.run_config import RunConfig
from tdlab.core.arrays import records
from tdlab.core.errors import Diverged
from tdlab.engine.bins import Bins, Series
from tdlab.engine.build import new_loop, with_room
from tdlab.engine.loop import NO_LIMIT, TRUNCATION, EpisodeLoop, run_batch, steps_ahead
from tdlab.engine.reward_curve import NoRewardCurve, RewardCurve, mean_reward_series
from tdlab.engine.stages import StageFollower
from tdlab.engine.time_slices import SliceSizer
from tdlab.jit.kernels import first_slice_steps, kernel_for
from tdlab.tape.tape import Tape
from tdlab.timeline.stuck import Stuck, StuckDetector

BATCHES = 16  # fixed, so that the order of sums does not depend on the number of cores
# Proving that episodes end needs scipy, whose import takes longer than a job of fewer steps.
STEPS_WITHOUT_PROOF = 50_000
SECONDS_PER_SLICE = 0.05  # between updates of the progress and checks for a request to stop


@dataclass(frozen=True)
class MultiRunResult:
    """The totals and the mean learning curve of many runs."""

    steps: int  # of all runs together
    seconds: float  # of learning, with any switch to compiled code but without start-up
    episodes: int  # the number that every run finished
    capped: int  # the truncated episodes of all runs together
    curve: Series
    reward_curve: Series | None = None  # by step, if a continuing task was run for so many steps


class MultiRun:
    """The runs 0 to runs − 1 of one seed. Each stops at whichever limit it reaches first."""

    def __init__(
        self, config: RunConfig, runs: int, steps: int = NO_LIMIT, episodes: int = NO_LIMIT
    ) -> None:
        """Check the configuration. A job that is sure to be long also gets its kernel here."""
        config.check_world()
        self._config = config
        certain_steps = runs * min(steps, episodes)
        self._needs_proof = steps == NO_LIMIT
        if certain_steps > STEPS_WITHOUT_PROOF:
            self._prove_that_episodes_end()
        self._runs = runs
        bounds = np.linspace(0, runs, min(runs, BATCHES) + 1).astype(int)
        self._batches = [
            _new_batch(first, end, config.seed, steps, episodes) for first, end in pairwise(bounds)
        ]
        self._runs_done = [0.0] * len(self._batches)  # by batch, with fractions of a run
        self._stop = threading.Event()
        self._arguments = kernel_arguments(config)
        self._kernel = kernel_for(run_batch, self._arguments)
        self._kernel.expect(self._arguments, certain_steps)
        self._slice_sizer = SliceSizer(SECONDS_PER_SLICE, first_slice_steps(self._kernel))

    def _prove_that_episodes_end(self) -> None:
        if self._needs_proof:
            from tdlab.engine.exact_values import check_episodes_end

            check_episodes_end(self._config)
            self._needs_proof = False

    def run(self, report: Callable[[float], None] = lambda progress: None) -> MultiRunResult:
        """Make all the runs, and call `report` now and then with the progress from 0 to 1."""
        start_time = time.perf_counter()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            futures = [pool.submit(self._run_batch, index) for index in range(len(self._batches))]
            try:
                while not self._stop.is_set() and wait(futures, 0.1, FIRST_EXCEPTION).not_done:
                    report(sum(self._runs_done) / self._runs)
            finally:  # also on Ctrl+C
                self._stop.set()
        seconds = time.perf_counter() - start_time
        curves, reward_curves = zip(*(future.result() for future in futures), strict=True)
        curve, *other_curves = curves
        for other in other_curves:
            curve.add_bins(other)
        batches = np.concatenate(self._batches)
        episodes = int(batches["fewest"].min())
        steps = int(batches["steps"][0])
        return MultiRunResult(
            steps=int(batches["taken"].sum()),
            seconds=seconds,
            episodes=episodes,
            capped=int(curve.sums[:, 1 + TRUNCATION].sum()),
            curve=curve.series(episodes),
            reward_curve=None if steps == NO_LIMIT else mean_reward_series(reward_curves, steps),
        )

    def _run_batch(self, index: int) -> tuple[Bins, NoRewardCurve | RewardCurve]:
        """Make one batch's runs, and return the sums of their curves by episode and by step."""
        config = self._config
        batch_array = self._batches[index]
        batch = batch_array[0]
        first_run = int(batch["run"])
        stage = StageFollower(config)
        loop = new_loop(replace(stage.config, run=first_run))
        counters = loop.counters[0]
        detector = StuckDetector()
        counts_episodes = batch["steps"] == NO_LIMIT
        while batch["run"] < batch["end"] and not self._stop.is_set():
            loop = with_room(stage.follow(loop))
            batch["valid_from"], batch["valid_until"] = stage.valid_steps
            can_be_stuck = counts_episodes and stage.is_last
            if self._kernel.compiled is None:
                self._announce_work(loop, batch)
            slice_start = time.perf_counter()
            budget = self._slice_sizer.steps
            if can_be_stuck:
                budget = min(budget, detector.steps_until_check(config, loop, batch["run"]))
            spent = self._kernel(loop, Tape(), batch_array, budget)
            self._slice_sizer.measure(spent, time.perf_counter() - slice_start)
            if batch["taken"] > STEPS_WITHOUT_PROOF:
                self._prove_that_episodes_end()
            try:
                if counters["diverged"]:
                    raise Diverged(divergence_message(config, counters["steps"]))
                if can_be_stuck:
                    detector.check(stage.config, loop, batch["episodes"], batch["run"])
            except (Diverged, Stuck) as error:
                self._stop.set()
                if self._runs > 1:
                    error.args = (f"Run {batch['run']}: {error}",)
                raise
            fraction = max(
                counters["steps"] / batch["steps"], counters["episodes"] / batch["episodes"]
            )
            self._runs_done[index] = batch["run"] - first_run + fraction
        return loop.curve, loop.reward_curve

    def _announce_work(self, loop: EpisodeLoop, batch: np.void) -> None:
        """Tell the kernel how many steps are left, judging by one batch's run in progress."""
        counters = loop.counters[0]
        steps_left = int(batch["steps"] - counters["steps"])
        episodes_left = int(batch["episodes"] - counters["episodes"])
        certain, likely = steps_ahead(loop, steps_left, episodes_left)
        later_runs = max(0.0, self._runs - sum(self._runs_done) - 1)
        certain += later_runs * min(batch["steps"], batch["episodes"])
        likely += later_runs * (counters["steps"] + likely)
        self._kernel.expect(self._arguments, certain, likely)


def kernel_arguments(config: RunConfig) -> tuple:
    """Return arguments of the types for which the kernel `run_batch` is compiled."""
    return new_loop(config), Tape(), _new_batch(0, 1, config.seed, NO_LIMIT, NO_LIMIT), 0


def _new_batch(first_run: int, end_run: int, seed: int, steps: int, episodes: int) -> np.ndarray:
    """Return the record in which the kernel `run_batch` keeps a batch's limits and progress."""
    fields = {
        "run": first_run,  # the run in progress
        "end": end_run,  # the first run of the next batch
        "seed": seed,
        "steps": steps,  # the limits of each run
        "episodes": episodes,
        "fewest": NO_LIMIT,  # the fewest episodes that a finished run had
        "valid_from": 0,  # the steps between which the world is as the loop has it
        "valid_until": NO_LIMIT,
        "taken": 0,  # the steps of all its runs so far
    }
    batch = records(1, **dict.fromkeys(fields, "i8"))
    batch[0] = tuple(fields.values())
    return batch

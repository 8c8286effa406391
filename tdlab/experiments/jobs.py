"""A job is some of the runs of one arm of a study. It is the unit of work for an executor."""

import math
import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdlab.core.clock import work_clock
from tdlab.engine.build import unseeded_loop, with_room
from tdlab.engine.greedy_path import all_outcomes_rollout, empty_rollout
from tdlab.engine.loop import NO_LIMIT, EpisodeLoop
from tdlab.engine.stages import StageFollower, valid_steps
from tdlab.engine.time_slices import SliceSizer
from tdlab.experiments import metric_recorder
from tdlab.experiments.measures import METRICS, Measure, MetricInputs
from tdlab.experiments.metric_recorder import (
    ActionCounter,
    MetricRecorder,
    new_job_progress,
    run_measured,
)
from tdlab.experiments.study import Arm
from tdlab.jit.kernels import Call, first_slice_steps, kernel_for
from tdlab.tape.tape import Tape
from tdlab.timeline.stuck import Stuck, StuckDetector
from tdlab.values.value_function import new_query_buffer
from tdlab.worlds.world import World

EPISODES_PER_JOB = 50_000  # in a small world this takes a few hundredths of a second
STEPS_PER_EPISODE = 20  # to size the jobs of a study that goes by steps
MAX_JOBS_PER_ARM = 64
MAX_POINTS_PER_JOB = 500_000
SECONDS_PER_SLICE = 0.05  # between checks for a request to stop


class JobResult(NamedTuple):
    """The measurements of a job's runs."""

    measurements: np.ndarray  # [run, point]; the last point is the score. NaN where there is none
    outcomes: np.ndarray  # [run]: one of the outcomes in `metric_recorder`
    steps: np.ndarray  # [run]
    seconds: float  # of processor time


@dataclass(frozen=True)
class Job:
    """Consecutive runs of one arm. It can be pickled, for an executor in another process."""

    arm: Arm
    measure: str  # a key of METRICS
    inputs: tuple[MetricInputs, ...]  # for each stage of the world
    first_run: int
    runs: int

    def kernel_arguments(self) -> tuple[EpisodeLoop, Tape, MetricRecorder]:
        """Allocate the arguments of `run_measured`, other than its budget."""
        arm = self.arm
        config = arm.config.after_step(0)
        inputs = self.inputs[0]
        loop = unseeded_loop(config)
        columns = config.columns * config.column_blocks
        rollout = empty_rollout()
        if self.measure == "greedy":
            rollout = all_outcomes_rollout(config.world.model)
            columns = max(columns, len(config.world.action_names))
        recorder = MetricRecorder(
            metric=METRICS[self.measure],
            base_seed=config.seed,
            by_steps=arm.by_steps,
            duration=arm.duration,
            stride=arm.stride,
            score_range=arm.score_range,
            valid_steps=valid_steps(arm.config.world, 0),
            patience=NO_LIMIT,
            probe_states=np.array(inputs.probe_states, order="C"),
            probe_targets=np.array(inputs.probe_targets, order="C"),
            probe_weights=inputs.weights_of_probes(),
            query_buffer=new_query_buffer(loop.value_function, len(loop.env.state), columns),
            greedy_rollout=rollout,
            sums=np.zeros((self.runs, len(arm.ends) + 1, 2)),
            run_outcomes=np.zeros(self.runs, np.int8),
            run_steps=np.zeros(self.runs, np.int64),
            job_progress=new_job_progress(self.first_run),
        )
        counter = ActionCounter(inputs.counted_state, inputs.counted_action, np.zeros(2, np.int64))
        return loop, Tape(counter), recorder

    def recorder_in(self, stage: StageFollower, recorder: MetricRecorder) -> MetricRecorder:
        """Return a recorder that goes on from this one, and measures in another stage."""
        inputs = self.inputs[stage.index]
        rollout = recorder.greedy_rollout
        if self.measure == "greedy":
            rollout = all_outcomes_rollout(stage.config.world.model)
            recorder.job_progress["policy_changed"] = True
        return recorder._replace(
            valid_steps=stage.valid_steps,
            probe_states=np.array(inputs.probe_states, order="C"),
            probe_targets=np.array(inputs.probe_targets, order="C"),
            probe_weights=inputs.weights_of_probes(),
            greedy_rollout=rollout,
        )


def split_into_jobs(arm: Arm, measure: Measure, min_jobs: int) -> list[Job]:
    """Split an arm's runs into jobs of a convenient size. The split changes no result."""
    config = arm.config
    steps = 0, *config.world.change_steps
    inputs = tuple(measure.inputs(config.after_step(step)) for step in steps)
    is_slow = (
        not config.world.modelled
        or config.approximate
        or config.method.has_no_step_size
        or measure.name == "greedy"
    )
    cost_per_episode = 100 if is_slow else 1 + config.world.state_count // 100
    episodes = math.ceil(arm.duration / STEPS_PER_EPISODE) if arm.by_steps else arm.duration
    size = EPISODES_PER_JOB // (episodes * cost_per_episode)
    size = max(size, math.ceil(arm.runs / MAX_JOBS_PER_ARM))
    size = min(size, MAX_POINTS_PER_JOB // len(arm.ends), math.ceil(arm.runs / min_jobs))
    return [
        Job(arm, measure.name, inputs, first_run, min(size, arm.runs - first_run))
        for first_run in range(0, arm.runs, size)
    ]


def run_job(
    job: Job, stop: threading.Event | None = None, compile_elsewhere: Call | None = None
) -> JobResult | None:
    """Make a job's runs and return their measurements, or None if `stop` is set meanwhile.

    `compile_elsewhere` is called to compile the kernel in another process.
    """
    config = job.arm.config
    loop, tape, recorder = job.kernel_arguments()
    arguments = (loop, tape, recorder, 0)
    kernel = kernel_for(run_measured, arguments)
    if stop is not None and compile_elsewhere is None:
        kernel.expect(arguments, job.arm.runs * job.arm.duration)
    else:  # The interpreter would slow the window, and a caller's executor is for long studies.
        kernel.load(arguments, compile_elsewhere)
    progress = recorder.job_progress[0]
    start_time = work_clock()
    initial_steps = first_slice_steps(kernel)
    if kernel.compiled is not None and not (config.approximate or kernel.runs_external_code):
        initial_steps = 1_000_000
    slice_sizer = SliceSizer(SECONDS_PER_SLICE, initial_steps)
    detector = StuckDetector()
    stage = StageFollower(config)
    while progress["run"] < job.runs:
        if stop is not None and stop.is_set():
            return None
        loop = with_room(stage.follow(loop))
        if recorder.valid_steps != stage.valid_steps:
            recorder = job.recorder_in(stage, recorder)
        config = stage.config
        slice_start = time.perf_counter()
        budget = slice_sizer.steps
        can_be_stuck = stage.is_last and not job.arm.by_steps
        if can_be_stuck:
            budget = min(budget, detector.steps_until_check(config, loop, progress["run"]))
        spent = kernel(loop, tape, recorder, budget)
        slice_sizer.measure(spent, time.perf_counter() - slice_start)
        try:
            if can_be_stuck:
                detector.check(config, loop, job.arm.episodes, progress["run"])
        except Stuck:  # with no patience left, the kernel gives up this run and starts the next
            kernel(loop, tape, recorder._replace(patience=int(loop.counters[0]["length"])), 1)
        if progress["needs_solver"]:
            _solve_greedy_return(config.world, recorder)
    sums = recorder.sums[..., 0]
    counts = recorder.sums[..., 1]
    means = np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
    means[recorder.run_outcomes >= metric_recorder.DIVERGED, -1] = np.nan  # failures have no score
    seconds = work_clock() - start_time
    return JobResult(means, recorder.run_outcomes, recorder.run_steps, seconds)


def _solve_greedy_return(world: World, recorder: MetricRecorder) -> None:
    """Give the kernel the exact return of the greedy policy that it has just walked."""
    rollout = recorder.greedy_rollout
    states = rollout.queue[: rollout.walks[0]["length"]]
    actions = rollout.marks["action"][states]
    progress = recorder.job_progress[0]
    progress["greedy_return"] = _expected_return(world, states.tobytes(), actions.tobytes())
    progress["needs_solver"] = False
    progress["policy_changed"] = False


@lru_cache(maxsize=4096)
def _expected_return(world: World, states: bytes, actions: bytes) -> float:
    """Return the expected return of a deterministic policy, or NaN if it may never terminate.

    The arrays come as bytes so that they can be cached, since many runs find the same policy.
    """
    from tdlab.solvers.bellman import Bellman  # imports scipy, which few studies need

    legal = world.model.allowed()
    chosen = legal.argmax(axis=1)  # any legal action will do in states that are never reached
    chosen[np.frombuffer(states, np.int32)] = np.frombuffer(actions, np.int64)
    action_probs = np.zeros(legal.shape)
    action_probs[np.arange(len(chosen)), chosen] = 1.0
    expected_return, expected_length = Bellman(world.model).episode(action_probs)
    return expected_return if np.isfinite(expected_length) else np.nan

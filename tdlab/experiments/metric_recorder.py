"""The kernel of a study, which makes runs one after another and measures them."""

import math
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import records
from tdlab.core.compilable import compilable, compilable_like
from tdlab.engine.greedy_path import GreedyRollout
from tdlab.engine.loop import NO_LIMIT, EpisodeLoop
from tdlab.tape.tape import NullObserver, Tape
from tdlab.values.value_function import QueryBuffer

# The metrics. Those from VALUE on evaluate the value function, and are too slow for every episode.
RETURN, LENGTH, ACTION_SHARE, REWARD, CUMULATIVE_REWARD, VALUE, RMS_ERROR, GREEDY_RETURN = range(8)
SQUARED_ERROR = 8
# The outcomes of a run. Those from DIVERGED on are failures, which end it early.
COMPLETED, TRUNCATED, DIVERGED, STUCK = range(4)
# These stand in place of the state in which actions are counted.
ANY_STATE = -1
NO_STATE = -2
NOT_STARTED = -1  # in place of the number of episodes that have been measured


class ActionCounter(NamedTuple):
    """An observer of a tape that counts how often an episode takes one action in one state."""

    counted_state: int
    counted_action: int
    action_counts: np.ndarray  # (any action, the counted action)

    def note_departure(self, state: np.ndarray, key: int, action: int) -> None:
        if self.counted_state == ANY_STATE or self.counted_state == state[0]:
            self.action_counts[0] += 1
            if action == self.counted_action:
                self.action_counts[1] += 1


compilable_like(NullObserver, ActionCounter)


@compilable
class MetricRecorder(NamedTuple):
    """The settings, progress and results of one job. The job's runs are numbered from 0.

    A run's time is counted in episodes, or with `by_steps` in steps. It is measured whenever an
    episode ends, and by steps also where a point of the curve or the score begins or ends.

    The one record of `job_progress` holds:

    - first_run: the number of the job's run 0 among all the runs of its seed.
    - run: the run in progress.
    - episodes, steps, reward: its totals when it was last measured.
    - finished_reward: the sum of the returns of those episodes.
    - greedy_return: the exact return of the greedy policy, as last solved.
    - policy_changed: whether the greedy policy has changed since then.
    - needs_solver: the kernel has returned, so that Python can solve for `greedy_return`.
    """

    metric: int
    base_seed: int
    by_steps: bool
    duration: int  # of a run
    stride: int  # the time per point of the curve
    score_range: tuple[int, int]  # the first and last time of a run's score, from 1
    # The world is as the loop has it from the first of these steps until the second.
    valid_steps: tuple[int, int]
    patience: int  # the number of steps after which an episode counts as stuck
    probe_states: np.ndarray  # [probe, axis]: the states whose values are measured
    probe_targets: np.ndarray  # [probe, column]: subtracted from the values; NaN leaves one out
    probe_weights: np.ndarray  # [probe], in a mean of squared errors
    query_buffer: QueryBuffer
    greedy_rollout: GreedyRollout
    sums: np.ndarray  # [run, point, (sum, count)]; the last point is the score
    run_outcomes: np.ndarray  # [run]
    run_steps: np.ndarray  # [run]
    job_progress: np.ndarray

    def begin_run(self, loop: EpisodeLoop, counter: ActionCounter) -> None:
        progress = self.job_progress[0]
        progress["episodes"] = 0
        progress["steps"] = 0
        progress["reward"] = 0.0
        progress["finished_reward"] = 0.0
        counter.action_counts[0] = 0
        counter.action_counts[1] = 0
        loop.restart(self.base_seed, progress["first_run"] + progress["run"])

    def next_measured_step(self) -> int:
        """Return the step at which a run is measured next, unless an episode ends before it."""
        if not self.by_steps:
            return NO_LIMIT
        last = self.job_progress[0]["steps"]
        step = min(self.duration, (last // self.stride + 1) * self.stride)
        if last < self.score_range[0] - 1:
            return min(step, self.score_range[0] - 1)
        return min(step, self.score_range[1]) if last < self.score_range[1] else step

    def is_due(self, loop: EpisodeLoop) -> bool:
        """Return whether the run must be measured before it goes on."""
        counters = loop.counters[0]
        has_new_episode = counters["episodes"] > self.job_progress[0]["episodes"]
        return has_new_episode or counters["steps"] == self.next_measured_step()

    def evaluate(self, loop: EpisodeLoop) -> float:
        """Return a metric of the value function, or NaN if it has none."""
        if self.metric == GREEDY_RETURN:
            self.greedy_rollout.walk(loop.value_function, loop.rule, loop.policy, self.query_buffer)
            walk = self.greedy_rollout.walks[0]
            progress = self.job_progress[0]
            progress["policy_changed"] |= walk["changed"]
            progress["needs_solver"] = progress["policy_changed"] and walk["ends"]
            return progress["greedy_return"] if walk["ends"] else math.nan
        # VALUE is the error of a single value against a target of 0.
        total = 0.0
        total_weight = 0.0
        for probe in range(len(self.probe_states)):
            for axis in range(self.probe_states.shape[1]):
                self.query_buffer.state[axis] = self.probe_states[probe, axis]
            loop.value_function.evaluate(self.query_buffer)
            for column in range(self.probe_targets.shape[1]):
                if not math.isnan(self.probe_targets[probe, column]):
                    error = self.query_buffer.values[column] - self.probe_targets[probe, column]
                    weight = self.probe_weights[probe]
                    total += error if self.metric == VALUE else weight * error * error
                    total_weight += weight
        mean = total / total_weight
        return math.sqrt(mean) if self.metric == RMS_ERROR else mean

    def measure(self, loop: EpisodeLoop, counter: ActionCounter) -> None:
        """Add what has happened since the last measurement to the run's curve and score."""
        progress = self.job_progress[0]
        counters = loop.counters[0]
        time = counters["steps"] if self.by_steps else counters["episodes"]
        ends_episode = counters["episodes"] > progress["episodes"]
        ends_point = time % self.stride == 0 or time == self.duration
        finished_reward = progress["finished_reward"]
        if ends_episode:
            finished_reward += counters["last_total"]
        reward = finished_reward + counters["total"]

        # A point of the curve, and the score, are each a sum of values over a sum of weights.
        value = math.nan
        weight = 1.0
        if self.metric == RETURN and ends_episode:
            value = counters["last_total"]
        elif self.metric == LENGTH and ends_episode:
            value = float(counters["last_length"])
        elif self.metric == ACTION_SHARE and counter.action_counts[0]:
            value = float(counter.action_counts[1])
            weight = float(counter.action_counts[0])
            if not self.by_steps:  # each episode counts alike
                value /= weight
                weight = 1.0
        elif self.metric == REWARD:
            value = reward - progress["reward"]
            weight = float(counters["steps"] - progress["steps"])
        elif self.metric == CUMULATIVE_REWARD:
            value = reward
        elif self.metric >= VALUE and (ends_point or time == self.score_range[1]):
            value = self.evaluate(loop)
            if progress["needs_solver"]:
                return  # it is measured again once Python has solved

        sums = self.sums[progress["run"]]
        if math.isfinite(value) and (self.metric < CUMULATIVE_REWARD or ends_point):
            sums[(time - 1) // self.stride, 0] += value
            sums[(time - 1) // self.stride, 1] += weight
        if math.isfinite(value) and self.score_range[0] <= time <= self.score_range[1]:
            if self.metric == CUMULATIVE_REWARD:  # its score is all the reward within the range
                sums[-1, 0] += reward - progress["reward"]
                sums[-1, 1] = 1.0
            else:
                sums[-1, 0] += value
                sums[-1, 1] += weight
        if ends_episode and counters["truncated"]:
            self.run_outcomes[progress["run"]] = TRUNCATED
        progress["episodes"] = counters["episodes"]
        progress["steps"] = counters["steps"]
        progress["reward"] = reward
        progress["finished_reward"] = finished_reward
        counter.action_counts[0] = 0
        counter.action_counts[1] = 0


def run_measured(loop: EpisodeLoop, tape: Tape, recorder: MetricRecorder, budget: int) -> int:
    """Spend about `budget` steps on a job's runs, and return how many were spent.

    The tape's only observer is an `ActionCounter`. Evaluating a state counts as a step.
    """
    loop.value_function.assert_width()
    progress = recorder.job_progress[0]
    counters = loop.counters[0]
    spent = 0
    if progress["episodes"] == NOT_STARTED:
        recorder.begin_run(loop, tape.step_log)
    while spent < budget and progress["run"] < len(recorder.run_outcomes):
        if not recorder.valid_steps[0] <= counters["steps"] < recorder.valid_steps[1]:
            break
        if not recorder.is_due(loop):
            last_step = min(recorder.next_measured_step(), recorder.valid_steps[1])
            last_step = min(last_step, counters["episode_start"] + recorder.patience)
            spent += loop.advance(tape, min(budget - spent, last_step - counters["steps"]), 1)
        # At the step of a change, it is measured in the new world.
        is_changing = counters["steps"] == recorder.valid_steps[1]
        if recorder.is_due(loop) and not (counters["diverged"] or is_changing):
            recorder.measure(loop, tape.step_log)
            spent += len(recorder.probe_states)
        is_stuck = counters["steps"] - counters["episode_start"] >= recorder.patience
        if counters["diverged"] or is_stuck:
            recorder.run_outcomes[progress["run"]] = DIVERGED if counters["diverged"] else STUCK
        measured = progress["steps"] if recorder.by_steps else progress["episodes"]
        if counters["diverged"] or is_stuck or measured == recorder.duration:
            recorder.run_steps[progress["run"]] = counters["steps"]
            progress["run"] += 1
            recorder.begin_run(loop, tape.step_log)
        elif progress["needs_solver"] or loop.rule.is_full():
            break
    return spent


def new_job_progress(first_run: int) -> np.ndarray:
    """Return the record for `MetricRecorder.job_progress`, before the job's first step."""
    progress = records(
        1,
        first_run="i8",
        run="i8",
        episodes="i8",
        steps="i8",
        reward="f8",
        finished_reward="f8",
        greedy_return="f8",
        policy_changed="?",
        needs_solver="?",
    )
    progress["first_run"] = first_run
    progress["episodes"] = NOT_STARTED
    progress["policy_changed"] = True
    return progress

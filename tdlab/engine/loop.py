"""The only episode loop. The interpreter and numba both run it."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.agent import Agent, StepSizes, Transition
from tdlab.algorithms.support.rule import Rule, action_or_none
from tdlab.core.arrays import records, unsigned
from tdlab.core.compilable import compilable
from tdlab.engine.bins import Bins
from tdlab.engine.recorded_schedules import NoSchedules, RecordedSchedules
from tdlab.engine.reward_curve import NoRewardCurve, RewardCurve
from tdlab.policies.policy import Policy
from tdlab.policies.schedules import StepClock
from tdlab.tape.tape import AS_EXPLORING_START, NO_ACTION, ONGOING, TERMINATED, TRUNCATED, Tape
from tdlab.values.value_function import ValueFunction
from tdlab.worlds.world import Env

NO_LIMIT = 2**62
DIVERGENCE_FACTOR = 1e6  # times the largest reward: a passing overshoot stays below that
ENV_STREAM, AGENT_STREAM = 1, 2  # the numbers of the two streams of random numbers
EPISODE_SHORTENING = 8  # how many times shorter than its first episodes a run's later ones may be
CURVE_BINS = 10_000
RETURN, LENGTH, TRUNCATION = range(3)  # the columns of the learning curve


@compilable
class EpisodeLoop(NamedTuple):
    """An environment and an agent, with all that changes as they interact held in arrays."""

    env: Env
    value_function: ValueFunction
    policy: Policy
    step_sizes: StepSizes
    rule: Rule
    curve: Bins
    counters: np.ndarray  # one record; see `new_counters`
    step_cap: int
    exploring_starts: bool
    schedules: NoSchedules | RecordedSchedules | StepClock
    reward_curve: NoRewardCurve | RewardCurve

    def advance(self, tape: Tape, steps: int, episodes: int) -> int:
        """Take steps up to either limit, and return how many were taken.

        It stops early if the values diverge, the rule's arrays are full, or a breakpoint is hit.
        """
        env = self.env
        rule = self.rule
        counters = self.counters[0]
        agent = Agent(self.value_function, self.policy, self.step_sizes, env, tape, 0)
        # These live in local variables during the loop, which keeps them in registers.
        state = unsigned(counters["key"])
        next_action = int(counters["chosen"])
        truncated = counters["truncated"] != 0
        length = counters["length"]
        episode_return = counters["total"]
        taken = 0
        while taken < steps and episodes > 0 and not rule.is_full():
            if rule.is_planning():
                episode_is_over = rule.plan_step(agent)
                if episode_is_over:
                    episode_return = rule.episode_score(agent, episode_return)
                tape.on_step_end(ONGOING)
            else:
                if length == 0:
                    state, next_action = self.open_episode(tape)
                if next_action == NO_ACTION:
                    next_action = agent.select_action(state)
                action = unsigned(next_action)
                self.schedules.set_for_step(
                    counters["steps"] + taken,
                    self.step_sizes.alpha.current,
                    self.policy.epsilon.current,
                )
                self.policy.epsilon.count_visit(state)
                tape.on_departure(env.state, state, action)
                reward, terminated = env.step(action, tape)
                next_state = self.value_function.observe(env.state)
                if not terminated:
                    self.policy.note_mask(env, next_state)
                length += 1
                episode_return += reward
                self.reward_curve.add_reward(counters["steps"] + taken, reward)
                tape.on_arrival(env.state, next_state, reward)
                truncated = not terminated and (length >= self.step_cap or env.is_truncated())
                done = terminated or truncated
                transition = Transition(state, action, reward, next_state, terminated, done)
                next_action = action_or_none(rule.learn(agent, transition))
                state = next_state
                ending = TRUNCATED if truncated else ONGOING
                tape.on_step_end(TERMINATED if terminated else ending)
                episode_is_over = done and not rule.is_planning()

            taken += 1
            if episode_is_over:
                self.close_episode(episode_return, length, truncated, counters["steps"] + taken)
                length = 0
                episode_return = 0.0
                episodes -= 1
            self.schedules.after_step(
                counters["episodes"],
                counters["steps"] + taken,
                self.step_sizes.alpha,
                self.policy.epsilon,
            )
            if self.step_sizes.diverged_value[0] != 0.0 and self.has_diverged(
                counters["steps"] + taken
            ):
                counters["diverged"] = 1
                break
            if tape.watchpoint.should_stop(tape.step_log, self.value_function, self.policy, rule):
                break
        counters["key"] = state
        counters["chosen"] = next_action
        counters["truncated"] = truncated
        counters["length"] = length
        counters["total"] = episode_return
        counters["steps"] += taken
        return taken

    def open_episode(self, tape: Tape) -> tuple[int, int]:
        """Reset the environment. Returns the first state, and the action of an exploring start."""
        self.env.reset(self.counters[0]["episodes"])
        tape.step_log.apply_teleport(self.env.state)
        self.value_function.clear_traces()
        state = self.value_function.observe(self.env.state)
        self.policy.note_mask(self.env, state)
        action = NO_ACTION
        if self.exploring_starts and tape.forced_action()[0] == NO_ACTION:
            action = self.policy.random_action(state)
            tape.on_action(action, AS_EXPLORING_START)
        return state, action

    def close_episode(self, episode_return: float, length: int, truncated: bool, step: int) -> None:
        """Add the episode that ended at this step to the learning curve."""
        counters = self.counters[0]
        row = episode_return, float(length), 1.0 if truncated else 0.0
        self.curve.add_items(counters["episodes"], 1.0, row)
        counters["episodes"] += 1
        counters["last_total"] = episode_return
        counters["last_length"] = length
        counters["previous_episode_start"] = counters["episode_start"]
        counters["episode_start"] = step
        self.follow_schedules()

    def truncate_episode(self) -> None:
        """End any episode as a step cap would. Only the interpreter calls this."""
        counters = self.counters[0]
        if counters["length"]:
            agent = Agent(self.value_function, self.policy, self.step_sizes, self.env, Tape(), 0)
            self.rule.truncate(agent)
            self.close_episode(counters["total"], counters["length"], True, counters["steps"])
            counters["length"] = 0
            counters["total"] = 0.0

    def follow_schedules(self) -> None:
        """Set α and ε for the number of episodes or steps so far."""
        counters = self.counters[0]
        self.step_sizes.alpha.follow(counters["episodes"], counters["steps"])
        self.policy.epsilon.follow(counters["episodes"], counters["steps"])

    def has_diverged(self, steps: int) -> bool:
        """Whether a value is far beyond what all the rewards so far could add up to."""
        bound = self.step_sizes.divergence_bound * (1.0 + steps / DIVERGENCE_FACTOR)
        return not abs(self.step_sizes.diverged_value[0]) < bound

    def restart(self, seed: int, run: int) -> None:
        """Forget all that was learned and begin another run. The learning curve goes on adding."""
        self.value_function.reset_weights(seed, run)
        self.rule.forget()
        self.policy.epsilon.clear_visits()
        self.step_sizes.diverged_value[0] = 0.0
        for state in range(self.step_sizes.counts.shape[0]):
            for column in range(self.step_sizes.counts.shape[1]):
                self.step_sizes.counts[state, column] = 0
        self.start_run(seed, run)

    def start_run(self, seed: int, run: int) -> None:
        """Seed the run. The environment and the agent have a stream each, so that two methods can
        meet the same random outcomes."""
        self.env.rng.reseed(seed, run, ENV_STREAM)
        self.policy.rng.reseed(seed, run, AGENT_STREAM)
        counters = self.counters[0]
        counters["steps"] = 0
        counters["episodes"] = 0
        counters["length"] = 0
        counters["total"] = 0.0
        counters["episode_start"] = 0
        counters["diverged"] = 0
        counters["truncated"] = 0
        self.follow_schedules()


def new_counters() -> np.ndarray:
    """One record of the numbers that the loop keeps between calls."""
    return records(
        1,
        steps="i8",
        episodes="i8",  # that have ended
        length="i8",  # of the current episode; 0 between episodes
        episode_start="i8",  # the step at which the current episode began
        previous_episode_start="i8",  # likewise for the episode before
        last_length="i8",
        key="i8",  # the current state, as the value function knows it
        chosen="i8",  # the next action if the rule has selected it, or else NO_ACTION
        truncated="i8",  # whether the latest step truncated its episode
        diverged="i8",
        total="f8",  # the undiscounted return of the current episode so far
        last_total="f8",
    )


def steps_ahead(loop: EpisodeLoop, steps: int, episodes: int) -> tuple[int, int]:
    """Return how many steps are certain and how many are likely, until either limit is reached."""
    counters = loop.counters[0]
    last_episode_steps = counters["episode_start"] - counters["previous_episode_start"]
    episode_steps = max(int(last_episode_steps), int(counters["length"]))
    episode_steps = max(1, episode_steps // EPISODE_SHORTENING)
    return min(steps, episodes), min(steps, int(episodes) * episode_steps)


def run_loop(loop: EpisodeLoop, tape: Tape, steps: int, episodes: int) -> int:
    """The kernel of a single run."""
    loop.value_function.assert_width()
    return loop.advance(tape, steps, episodes)


def run_batch(loop: EpisodeLoop, tape: Tape, batch: np.ndarray, budget: int) -> int:
    """The kernel of many runs in turn, since a short run costs less than a call from Python.

    It takes up to `budget` steps, and returns how many. `batch` is one record that says which runs
    are wanted and how far they have come.
    """
    loop.value_function.assert_width()
    job = batch[0]
    counters = loop.counters[0]
    spent = 0
    while spent < budget and job["run"] < job["end"]:
        if not job["valid_from"] <= counters["steps"] < job["valid_until"]:
            break  # The world changes here.
        steps = min(budget - spent, min(job["steps"], job["valid_until"]) - counters["steps"])
        spent += loop.advance(tape, steps, job["episodes"] - counters["episodes"])
        if counters["diverged"] or loop.rule.is_full():
            break
        if counters["steps"] == job["steps"] or counters["episodes"] == job["episodes"]:
            job["run"] += 1
            job["fewest"] = min(job["fewest"], counters["episodes"])
            loop.restart(job["seed"], job["run"])
    job["taken"] += spent
    return spent

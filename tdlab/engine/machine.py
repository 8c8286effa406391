"""The only episode loop. The interpreter and numba both run it."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.agent import Agent, Step, StepSizes
from tdlab.algorithms.method import Rule
from tdlab.core.arrays import records, unsigned
from tdlab.core.compilable import compilable
from tdlab.core.tape import AS_A_START, CAPPED, ENDED, GOES_ON, NO_ACTION, Tape
from tdlab.engine.bins import Bins
from tdlab.policies.policy import Policy
from tdlab.values.store import Store
from tdlab.worlds.world import Sampler

NO_LIMIT = 2**62
RUNAWAY = 1e6  # times the largest reward: what a passing overshoot stays under
WORLD_LANE, AGENT_LANE = 1, 2  # of random numbers
CURVE_BINS = 10_000
RETURN, LENGTH, CUT_OFF = range(3)  # the quantities of the curve


@compilable
class Machine(NamedTuple):
    world: Sampler
    store: Store
    policy: Policy
    sizes: StepSizes
    rule: Rule
    curve: Bins
    clock: np.ndarray  # one record
    step_cap: int
    exploring_starts: bool

    def advance(self, tape: Tape, steps: int, episodes: int) -> int:
        """Go on to either limit, unless the values diverge, the rule needs more room or the
        lookout calls a halt.

        Returns the steps taken.
        """
        world, store, rule, clock = self.world, self.store, self.rule, self.clock[0]
        agent = Agent(store, self.policy, self.sizes, world)
        key, chosen, capped = unsigned(clock["key"]), int(clock["chosen"]), clock["capped"] != 0
        length, total, taken = clock["length"], clock["total"], 0
        while taken < steps and episodes > 0 and not rule.is_full():
            if rule.is_busy():
                over = rule.think(agent, tape)
                total = rule.score(agent, total) if over else total
                tape.close_step(GOES_ON)
            else:
                if length == 0:
                    key, chosen = self.open_episode(tape)
                action = unsigned(agent.choose(key, tape) if chosen == NO_ACTION else chosen)
                tape.leave(world.state, key, action)
                reward, ended = world.take(action, tape)
                after, length, total = store.look(world.state), length + 1, total + reward
                tape.arrive(world.state, after, reward)
                capped = not ended and (length >= self.step_cap or world.breaks_off())
                step = Step(key, action, reward, after, ended, ended or capped)
                key, chosen = after, rule.learn(step, agent, tape)
                tape.close_step(ENDED if ended else CAPPED if capped else GOES_ON)
                over = step.last and not rule.is_busy()

            taken += 1
            if over:
                self.close_episode(total, length, capped, clock["steps"] + taken)
                length, total, episodes = 0, 0.0, episodes - 1
            if self.sizes.wildest[0] != 0.0 and self.has_diverged(clock["steps"] + taken):
                clock["diverged"] = 1
                break
            if tape.lookout.calls_a_halt(tape.watch, agent, rule):
                break
        clock["key"], clock["chosen"], clock["capped"] = key, chosen, capped
        clock["length"], clock["total"], clock["steps"] = length, total, clock["steps"] + taken
        return taken

    def open_episode(self, tape: Tape) -> tuple[int, int]:
        self.world.begin(self.clock[0]["episodes"])
        tape.watch.put_down(self.world.state)
        self.store.drop_traces()
        key, chosen = self.store.look(self.world.state), NO_ACTION
        if self.exploring_starts and tape.ordered()[0] == NO_ACTION:
            chosen = self.policy.any_action(key)
            tape.chose(chosen, AS_A_START)
        return key, chosen

    def close_episode(self, total: float, length: int, cut_off: bool, step: int) -> None:
        clock = self.clock[0]
        self.curve.gather(clock["episodes"], 1.0, (total, float(length), 1.0 if cut_off else 0.0))
        clock["episodes"] += 1
        clock["last_total"], clock["last_length"] = total, length
        clock["last_began"], clock["began"] = clock["began"], step
        self.follow_schedules()

    def follow_schedules(self) -> None:
        self.sizes.alpha.fade_to(self.clock[0]["episodes"])
        self.policy.epsilon.fade_to(self.clock[0]["episodes"])

    def has_diverged(self, steps: int) -> bool:
        """Whether a value is far beyond what all the rewards so far could add up to."""
        return not abs(self.sizes.wildest[0]) < self.sizes.runaway * (1.0 + steps / RUNAWAY)

    def begin_anew(self, seed: int, run: int) -> None:
        self.store.wipe(seed, run)
        self.rule.forget()
        self.sizes.wildest[0] = 0.0
        for state in range(self.sizes.counts.shape[0]):
            for action in range(self.sizes.counts.shape[1]):
                self.sizes.counts[state, action] = 0
        self.start_run(seed, run)

    def start_run(self, seed: int, run: int) -> None:
        """World and agent have a stream each, so that two methods can meet the same luck."""
        self.world.luck.sow(seed, run, WORLD_LANE)
        self.policy.luck.sow(seed, run, AGENT_LANE)
        clock = self.clock[0]
        clock["steps"], clock["episodes"], clock["length"], clock["total"] = 0, 0, 0, 0.0
        clock["began"], clock["diverged"], clock["capped"] = 0, 0, 0
        self.follow_schedules()


def new_clock() -> np.ndarray:
    counts = "steps episodes length began last_began last_length key chosen capped diverged"
    return records(1, **dict.fromkeys(counts.split(), "i8"), total="f8", last_total="f8")


def run_machine(machine: Machine, tape: Tape, steps: int, episodes: int) -> int:
    machine.store.assert_width()
    return machine.advance(tape, steps, episodes)


def run_batch(machine: Machine, tape: Tape, batch: np.ndarray, budget: int) -> int:
    """Spend up to `budget` steps on a batch of runs. A short run costs less than a Python call."""
    machine.store.assert_width()
    job, clock, spent = batch[0], machine.clock[0], 0
    while spent < budget and job["run"] < job["end"]:
        steps = min(budget - spent, job["steps"] - clock["steps"])
        spent += machine.advance(tape, steps, job["episodes"] - clock["episodes"])
        if clock["diverged"] or machine.rule.is_full():
            break
        if clock["steps"] == job["steps"] or clock["episodes"] == job["episodes"]:
            job["run"] += 1
            job["fewest"] = min(job["fewest"], clock["episodes"])
            machine.begin_anew(job["seed"], job["run"])
    job["taken"] += spent
    return spent

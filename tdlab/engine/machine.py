"""The only episode loop. The interpreter and numba both run it."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.method import Rule, Step
from tdlab.core.arrays import records, unsigned
from tdlab.core.compilable import compilable
from tdlab.core.tape import CAPPED, ENDED, GOES_ON, NO_ACTION, Tape
from tdlab.engine.bins import Bins
from tdlab.policies.policy import Policy
from tdlab.values.store import Store
from tdlab.worlds.world import Sampler

NO_LIMIT = 2**62
RUNAWAY = 1e6  # times the largest reward: what a passing overshoot stays under
CURVE_BINS = 10_000
RETURN, LENGTH, CUT_OFF = range(3)  # the quantities of the curve


@compilable
class Machine(NamedTuple):
    world: Sampler
    store: Store
    policy: Policy
    rule: Rule
    curve: Bins
    clock: np.ndarray  # one record
    step_cap: int
    scale: float  # the largest reward or starting value

    def advance(self, tape: Tape, steps: int, episodes: int) -> int:
        """Go on until either limit is reached or the values diverge. Returns the steps taken."""
        world, store, policy, clock = self.world, self.store, self.policy, self.clock[0]
        key, chosen = unsigned(clock["key"]), int(clock["chosen"])
        length, total, taken = clock["length"], clock["total"], 0
        runaway = RUNAWAY * self.scale
        while taken < steps and episodes > 0:
            if length == 0:
                world.begin()
                store.drop_traces()
                key, chosen = store.look(world.state), NO_ACTION
            if chosen == NO_ACTION:
                chosen = policy.act(store, key, tape)
            action = unsigned(chosen)
            tape.leave(world.state, key, action)
            reward, ended = world.take(action, tape)
            after = store.look(world.state)
            tape.arrive(world.state, after, reward)
            step = Step(key, action, reward, after, ended)
            value, chosen = self.rule.learn(step, store, policy, tape)

            key, length, total, taken = after, length + 1, total + reward, taken + 1
            ending = ENDED if ended else CAPPED if length >= self.step_cap else GOES_ON
            tape.close_step(ending)
            if ending != GOES_ON:
                self.close_episode(total, length, not ended)
                length, total, episodes = 0, 0.0, episodes - 1
            if not abs(value) < runaway and self.is_impossible(value, clock["steps"] + taken):
                clock["diverged"] = 1
                break
        clock["key"], clock["chosen"], clock["length"], clock["total"] = key, chosen, length, total
        clock["steps"] += taken
        return taken

    def is_impossible(self, value: float, steps: int) -> bool:
        """Whether it is far beyond what all the rewards so far could add up to."""
        return not abs(value) < (RUNAWAY + steps) * self.scale

    def close_episode(self, total: float, length: int, cut_off: bool) -> None:
        clock = self.clock[0]
        self.curve.gather(clock["episodes"], (total, float(length), 1.0 if cut_off else 0.0))
        clock["episodes"] += 1
        clock["last_length"] = length

    def start_run(self, seed: int, run: int) -> None:
        """World and agent have a stream each, so that two methods can meet the same luck."""
        self.world.luck.sow(seed, run, 1)
        self.policy.luck.sow(seed, run, 2)
        clock = self.clock[0]
        clock["steps"], clock["episodes"], clock["length"], clock["total"] = 0, 0, 0, 0.0


def new_clock() -> np.ndarray:
    counts = ("steps", "episodes", "length", "last_length", "key", "chosen", "diverged")
    return records(1, **dict.fromkeys(counts, "i8"), total="f8")


def run_machine(machine: Machine, tape: Tape, steps: int, episodes: int) -> int:
    return machine.advance(tape, steps, episodes)

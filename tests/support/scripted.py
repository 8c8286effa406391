"""A world and a policy that follow a script, around the product's own loop, rules and stores."""

import numpy as np

from tdlab.core.recorder import Recorder
from tdlab.core.registry import ALGORITHMS
from tdlab.engine.bins import new_bins
from tdlab.engine.machine import NO_LIMIT, Machine, new_clock
from tdlab.engine.watch import new_watch
from tdlab.policies.policy import Policy
from tdlab.values.table import new_table


class ScriptedWorld:
    def __init__(self, episodes):
        self.episodes, self.state = iter(episodes), np.zeros(1, np.uint32)

    def begin(self):
        self.steps = list(next(self.episodes))
        self.state[0] = self.steps[0][0]

    def take(self, action, tape):
        _, expected, reward = self.steps.pop(0)
        assert action == expected
        if self.steps:
            self.state[0] = self.steps[0][0]
        return reward, not self.steps


class ScriptedPolicy:
    best = Policy.best

    def __init__(self, world, chances):
        self.world, self.table, self.actions = world, np.array(chances), range(len(chances[0]))

    def act(self, store, key, tape):
        return self.world.steps[0][1]

    def weigh(self, store, key, greedy):
        self.chances = self.table[key]


def learn(algorithm, episodes, start, chances=None, steps=None, cap=NO_LIMIT, **given):
    """Episodes are lists of (state, action, reward). Returns the values and the step records."""
    method, start = ALGORITHMS[algorithm].load(), np.array(start, float)
    settings = {"target": "same", "decay": "gamma-lambda", "trace": "accumulating"}
    settings |= {name.rstrip("_"): value for name, value in given.items()}
    store = new_table(len(start), start[0].size, 0.0, settings["trace"] if method.traced else None)
    store.weights[:] = start.reshape(len(start), -1)
    world = ScriptedWorld(episodes)
    policy = ScriptedPolicy(world, chances or [[0.5, 0.5]] * len(start))
    parts = world, store, policy, method.rule(settings), new_bins(16, 3), new_clock(), cap, 10.0
    machine, watch, records = Machine(*parts), new_watch(1, 0, 0), []
    for _ in range(steps or sum(map(len, episodes))):
        machine.advance(recorder := Recorder(watch), 1, 1)
        records.append(recorder.record)
    return store.all_values().reshape(start.shape), records

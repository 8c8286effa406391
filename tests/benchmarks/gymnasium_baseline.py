"""The workloads as they are usually written: Gymnasium, and a loop over numpy.

python tests/benchmarks/gymnasium_baseline.py WORKLOAD     prints steps a second, or W4's seconds
"""

import sys
import time

import gymnasium
import numpy as np

SIDE, CENTRES = 30, np.indices((20, 20), dtype=float).reshape(2, -1)


class OpenField(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(SIDE * SIDE)
    action_space = gymnasium.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        self.row = self.column = 0
        return 0, {}

    def step(self, action):
        down, right = ((-1, 0), (0, 1), (1, 0), (0, -1))[action]
        self.row = min(SIDE - 1, max(0, self.row + down))
        self.column = min(SIDE - 1, max(0, self.column + right))
        state = self.row * SIDE + self.column
        return state, -1.0, state == SIDE * SIDE - 1, False, {}


def choose(values, rng, epsilon=0.1):
    if rng.random() < epsilon:
        return int(rng.integers(len(values)))
    best = np.flatnonzero(values == values.max())
    return int(best[0] if len(best) == 1 else rng.choice(best))


def cliff(rng, runs, sarsa=False):
    world, steps = gymnasium.make("CliffWalking-v1"), 0
    for _ in range(runs):
        q = np.zeros((48, 4))
        for _ in range(500):
            state, terminated = world.reset()[0], False
            action = choose(q[state], rng)
            while not terminated:
                after, reward, terminated, _, _ = world.step(action)
                chosen = choose(q[after], rng) if sarsa else q[after].argmax()
                q[state, action] += 0.5 * (reward + q[after, chosen] - q[state, action])
                state, action = after, chosen if sarsa else choose(q[after], rng)
                steps += 1
    return steps


def field(rng, steps=50_000):
    world, (q, traces) = OpenField(), np.zeros((2, SIDE * SIDE, 4))
    state = world.reset()[0]
    action = choose(q[state], rng)
    for _ in range(steps):
        after, reward, terminated, _, _ = world.step(action)
        chosen, traces[state, action] = choose(q[after], rng), 1.0
        q += 0.1 * (reward + 0.99 * q[after, chosen] - q[state, action]) * traces
        traces *= 0.0 if terminated else 0.99 * 0.9
        state = world.reset()[0] if terminated else after
        action = choose(q[state], rng) if terminated else chosen
    return steps


def features(observation):
    x, v = observation.tolist()
    across, up = (x + 1.2) * 19 / 1.8 - CENTRES[0], (v + 0.07) * 19 / 0.14 - CENTRES[1]
    return np.exp(-0.5 * (across**2 + up**2))


def car(rng, alpha, decay, steps=50_000):
    world = gymnasium.make("MountainCar-v0", max_episode_steps=-1)
    (weights, traces), here = np.zeros((2, 3, 400)), features(world.reset(seed=0)[0])
    action = choose(weights @ here, rng)
    for _ in range(steps):
        observation, reward, terminated, _, _ = world.step(action)
        there = features(world.reset()[0] if terminated else observation)
        chosen = choose(ahead := weights @ there, rng)
        push = alpha * (reward + (0.0 if terminated else ahead[chosen]) - weights[action] @ here)
        if decay:
            traces[action] += here
            weights += push * traces
            traces *= 0.0 if terminated else decay
        else:
            weights[action] += push * here
        here, action = there, chosen
    return steps


WORKLOADS = {
    "W1": lambda rng: cliff(rng, 3),
    "W2": field,
    "W3": lambda rng: car(rng, 0.1, 0.0),
    "W3L": lambda rng: car(rng, 0.02, 0.9),
    "W4": lambda rng: cliff(rng, 100, sarsa=True) + cliff(rng, 100),
}

if __name__ == "__main__":
    start = time.perf_counter()
    taken = WORKLOADS[sys.argv[1]](np.random.default_rng(0))
    seconds = time.perf_counter() - start
    print(seconds if sys.argv[1] == "W4" else taken / seconds)

"""Checks that DQN's defaults learn, and times the explanation of a step.

python tests/benchmarks/dqn.py [WORLD ...]

A seed passes once the mean return of 20 episodes in a row reaches the world's mark.
"""

import math
import sys
import time

import numpy as np

import tdlab
from tdlab.jit import kernels

SEEDS = 10
WINDOW = 20  # episodes
MAX_STEPS = 100_000
STEPS_PER_CHECK = 2_000
MARKS = {
    "cart-pole": 400,
    "mountain-car": -150,
    "acrobot": -120,
    "lander": 70,
    "puddle": -45,
    "cliff": -20,
    "windy": -20,
    "frozen-lake": 0.6,
}


def steps_to_learn(world, seed):
    run = tdlab.Run(world, "dqn", seed=seed)
    run.learner.kernel.load(run.learner.arguments())
    while run.step < MAX_STEPS:
        run.advance(steps=STEPS_PER_CHECK)
        if run.episodes >= WINDOW:
            means = np.convolve(run.returns, np.ones(WINDOW) / WINDOW, "valid")
            if means.max() >= MARKS[world]:
                return run.step
    return None


def seconds_to_explain(world):
    """The slowest of 20 steps, each taken by the interpreter and written out as text."""
    run = tdlab.Run(world, "dqn", warm_up=0)
    times = []
    for _ in range(20):
        start = time.process_time()
        run.advance(steps=1)
        str(run.explain())
        times.append(time.process_time() - start)
    return max(times)


def main():
    failures = 0
    kernels.PATIENCE = math.inf  # so that no step's time goes into loading a kernel
    times = {world: seconds_to_explain(world) for world in sys.argv[1:] or MARKS}
    for world, seconds in times.items():
        passed = [steps for seed in range(SEEDS) if (steps := steps_to_learn(world, seed))]
        failures += SEEDS - len(passed)
        print(
            f"{world:<14}{len(passed)} of {SEEDS} seeds, by step {min(passed, default=0):,} to "
            f"{max(passed, default=0):,}; a step is explained in {1000 * seconds:.0f} ms",
            flush=True,
        )
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()

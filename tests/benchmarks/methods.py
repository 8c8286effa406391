"""A Markdown table of the million steps a CPU second that methods take, on small and large worlds.

python tests/benchmarks/methods.py [METHOD ...]     every value function; all methods unless named
python tests/benchmarks/methods.py --course         the methods beyond TD control, on the two grids

A method may come with parameters, as in "reinforce baseline=yes". Each cell is `tdlab run`'s engine
/ `Run.advance`, which the window drives too. Every cell needs up to three kernels, so the first run
of the whole table compiles for about a quarter of an hour.
"""

import sys
import time

import numpy as np

import tdlab
from tdlab.core.registry import ALGORITHMS
from tdlab.experiments.multi_run import MultiRun
from tdlab.io.text.fields import name_and_pairs
from tdlab.worlds.finite.tiles import Tile

SIZES = "7x9", "180x240"
VALUE_FUNCTIONS = "rbf", "tiles", "network"
GRIDS = {size: ("open", {"size": size, "slip": 0.1, "gamma": 0.95}) for size in SIZES}
CASES = {
    **GRIDS,
    "tic-tac-toe": ("tic-tac-toe", {}),
    **{
        f"car {value_function}": ("mountain-car", {"values": value_function})
        for value_function in VALUE_FUNCTIONS
    },
}
COURSE = (
    "q-learning",  # for comparison
    "policy-iteration",
    "dyna-q",
    "dyna-q-plus",
    "prioritized-sweeping",
    "off-policy-mc",
    "tdc",
    "differential-sarsa",
    "reinforce",
    "reinforce baseline=yes",
    "actor-critic",
    "actor-critic lambda=0.8",
    "mc-prediction values=fourier",
)


def without_goal(world, parameters):
    """The same grid as a task that never ends, and the parameters that then remain."""
    grid = tdlab.Run(world, "sarsa", **parameters).config.world
    return grid.with_changes(tiles=np.where(grid.tiles == Tile.GOAL, Tile.REWARD, grid.tiles)), {}


def rate_of(steps, take_steps):
    start = time.process_time()
    take_steps()
    return f"{steps / (time.process_time() - start) / 1e6:.3g}"


def rates(world, algorithm, parameters):
    try:
        run = tdlab.Run(world, algorithm, **parameters)
    except tdlab.InputError:
        return ""
    steps = 200_000 if run.config.approximate else 2_000_000
    learner = run.learner
    learner.kernel.load(learner.arguments())
    if learner.can_use_fast_kernel:
        learner.fast_kernel.load(learner.fast_kernel_arguments())
    try:
        MultiRun(run.config, 1, steps=steps).run()  # This one waits for the kernel.
        alone = rate_of(steps, MultiRun(run.config, 1, steps=steps).run)
        return f"{alone} / {rate_of(steps, lambda: run.advance(steps=steps))}"
    except tdlab.Diverged:
        return "diverges"


def cell_of(measure, method, world, parameters):
    algorithm, own_parameters = name_and_pairs(method)
    if (world == "tic-tac-toe") != (algorithm == "afterstate-td"):
        return ""
    if world == "open" and ALGORITHMS[algorithm].load().maximises_average_reward:
        world, parameters = without_goal(world, parameters)
    return measure(world, algorithm, {**parameters, **own_parameters})


def print_table(measure, methods, cases=CASES):
    print(f"| Method | {' | '.join(cases)} |")
    print("|---" * (1 + len(cases)) + "|")
    for method in methods or ALGORITHMS:
        cells = (cell_of(measure, method, *case) for case in cases.values())
        print(f"| `{method}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--course"]:
        print_table(rates, COURSE, GRIDS)
    else:
        print_table(rates, sys.argv[1:])

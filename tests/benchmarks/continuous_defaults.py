"""Checks that the defaults learn each continuous world on ten seeds of ten.

python tests/benchmarks/continuous_defaults.py [WORLD ...] [--methods A,B] [--values A,B] [--all]

By default it runs every control method with the world's own kind of value function, and SARSA(λ)
with every other kind. --all runs every pair. A seed passes if its mean return over the last 50
episodes, exploration included, reaches the world's mark. Most pairs need a kernel of their own.
Polynomials do not learn mountain car, and are run only if --values names them.
"""

import argparse
import sys

import numpy as np

import tdlab
from tdlab.core.registry import ALGORITHMS
from tdlab.engine.loop import LENGTH, RETURN
from tdlab.experiments.multi_run import MultiRun
from tdlab.io.resolve import make_config

SEEDS = 10
LAST_EPISODES = 50
KINDS = "table", "rbf", "tiles", "fourier", "network"
# The world and its parameters, the number of episodes, and the mark.
CASES = {
    "mountain-car": ("mountain-car", {}, 1000, -250),
    "puddle": ("puddle", {}, 2000, -60),
    "cliff": ("cliff", {"motion": "continuous"}, 2000, -80),
    "maze": ("maze", {"motion": "continuous"}, 1000, -60),
    "lander": ("lander", {}, 2000, 60),
    "cart-pole": ("cart-pole", {}, 1000, 400),
    "acrobot": ("acrobot", {}, 1000, -150),
}


def late_returns(case, method, seeds=SEEDS, **given):
    """Return each seed's mean return over its last episodes, or −∞ if it diverged."""
    world, parameters, episodes, _ = CASES[case]
    returns = []
    for seed in range(seeds):
        config = make_config(world, method, parameters | given, seed)
        try:
            curve = MultiRun(config, 1, episodes=episodes).run().curve
            late = curve.means[-LAST_EPISODES:].mean(axis=0)
            returns.append(-late[LENGTH] if case == "maze" else late[RETURN])  # Its return is 1.
        except tdlab.Diverged:
            returns.append(-np.inf)
    return np.array(returns)


def suitable_pairs(case, methods, kinds, every_pair):
    world, parameters, _, _ = CASES[case]
    for method in methods:
        for kind in kinds:
            try:
                usual = make_config(world, method, parameters)
                config = make_config(world, method, parameters | {"values": kind})
            except tdlab.InputError:
                continue
            is_wanted = every_pair or method == "sarsa-lambda" or kind == usual.value_function_kind
            if is_wanted and not config.method.is_prediction:
                yield method, kind


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", default=list(CASES))
    parser.add_argument("--methods", default=",".join(ALGORITHMS))
    parser.add_argument("--values")
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    methods = arguments.methods.split(",")
    kinds = arguments.values.split(",") if arguments.values else KINDS
    failures = 0
    for case in arguments.worlds:
        for method, kind in suitable_pairs(case, methods, kinds, arguments.all or arguments.values):
            returns = late_returns(case, method, values=kind)
            passed = np.count_nonzero(returns >= CASES[case][-1])
            failures += passed < SEEDS
            summary = (
                f"{passed:>2} of {SEEDS}  mean {returns.mean():8.1f}  worst {returns.min():8.1f}"
            )
            print(f"{case:<14}{method:<23}{kind:<12}{summary}", flush=True)
    sys.exit(f"{failures} pairs failed on some seed." if failures else 0)


if __name__ == "__main__":
    main()

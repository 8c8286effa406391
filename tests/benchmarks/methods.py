"""Steps a second for every method and store, and what a trace costs as the grid grows.

python tests/benchmarks/methods.py
"""

import statistics

from tdlab.core.registry import ALGORITHMS
from tdlab.engine.setup import unsuited
from tdlab.experiments.repeat import Repetition
from tdlab.files.library import built_in, make_setup

WORLDS = ("cliff", "open", "blackjack", "tic-tac-toe")
STORES = ("table", "rbf", "tiles", "network")
STEPS = 3_000_000


def rate(world, algorithm, **given):
    setup = make_setup(world, algorithm, given)
    rounds = [Repetition(setup, 1, steps=STEPS).run() for _ in range(3)]
    return statistics.median(each.steps / each.seconds for each in rounds) / 1e6


def main():
    print(f"| Million steps a second | {' | '.join(WORLDS)} |\n|---" + "|---:" * len(WORLDS) + "|")
    for algorithm in ALGORITHMS:
        cells = (
            "" if unsuited(algorithm, built_in(w)) else f"{rate(w, algorithm):.0f}" for w in WORLDS
        )
        print(f"| `{algorithm}` | {' | '.join(cells)} |", flush=True)
    print(f"\n| Mountain car | {' | '.join(STORES)} |\n|---" + "|---:" * len(STORES) + "|")
    for algorithm in "sarsa", "sarsa-lambda", "n-step-sarsa":
        cells = (f"{rate('mountain-car', algorithm, values=store):.1f}" for store in STORES)
        print(f"| `{algorithm}` | {' | '.join(cells)} |", flush=True)
    for size in "30x30", "300x300":
        traced = rate("open", "sarsa-lambda", size=size, gamma=0.99, trace="replacing")
        print(f"{size}: sarsa-lambda {traced:.0f}, sarsa {rate('open', 'sarsa', size=size):.0f}")


if __name__ == "__main__":
    main()

"""tdlab beside JAX, in turns on one core.

python tests/benchmarks/speed.py [WORKLOAD ...]     needs: pip install -e ".[benchmark]"
"""

import json
import os
import statistics
import subprocess
import sys
import timeit
from pathlib import Path

CAR = "centres=20 width=1 normalise=no gamma=1 epsilon=0.1 max_steps=0 --steps 50000 --runs 48"
WORKLOADS = {
    "W1": "cliff q-learning alpha=0.5 gamma=1 epsilon=0.1 --episodes 500 --runs 6000",
    "W2": "open sarsa-lambda size=30x30 alpha=0.1 gamma=0.99 lambda=0.9 epsilon=0.1 "
    "trace=replacing --steps 50000 --runs 400",
    "W3": f"mountain-car sarsa alpha=0.1 {CAR}",
    "W3L": f"mountain-car sarsa-lambda alpha=0.02 lambda=0.9 {CAR}",
}
ROUNDS = 3


def output_of(*arguments):
    return json.loads(subprocess.check_output([sys.executable, *arguments], stderr=subprocess.PIPE))


def tdlab_rate(arguments):
    result = output_of("-m", "tdlab", "run", *arguments.split(), "--json")
    return result["steps"] / result["seconds"]


def figure_seconds():
    import tdlab

    def figure():
        tdlab.compare("cliff", ["sarsa", "q-learning"], runs=100, episodes=500, alpha=0.5).curves  # noqa: B018

    return min(timeit.repeat(figure, number=1, repeat=6))  # the first one loads the kernels


def main():
    if not hasattr(os, "sched_setaffinity"):
        sys.exit("This needs Linux, to hold both programs to one core.")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    baseline = Path(__file__).with_name("jax_baseline.py")
    print("million steps a second\n     tdlab     JAX   ratio")
    for name in sys.argv[1:] or [*WORKLOADS, "W4"]:
        if name == "W4":
            ours, theirs = figure_seconds(), output_of(baseline, name)
            print(f"W4  {ours:6.3f}{theirs:8.3f}{theirs / ours:8.2f}   (seconds)")
            continue
        rounds = [(tdlab_rate(WORKLOADS[name]), output_of(baseline, name)) for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name:<4}{ours / 1e6:6.2f}{theirs / 1e6:8.2f}{ours / theirs:8.2f}", flush=True)


if __name__ == "__main__":
    main()

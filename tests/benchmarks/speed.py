"""tdlab beside Gymnasium with numpy, the best JAX and C, in turns on one core.

python tests/benchmarks/speed.py [WORKLOAD ...]     needs cc, and: pip install -e ".[benchmark]"
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

CAR = "centres=20 width=1 normalise=no gamma=1 epsilon=0.1 max_steps=0 --steps 50000 --runs 48"
WORKLOADS = {
    "W1": "cliff q-learning alpha=0.5 gamma=1 epsilon=0.1 --episodes 500 --runs 6000",
    "W2": "open sarsa-lambda size=30x30 alpha=0.1 gamma=0.99 lambda=0.9 epsilon=0.1 "
    "trace=replacing --steps 50000 --runs 400",
    "W3": f"mountain-car sarsa alpha=0.1 {CAR}",
    "W3L": f"mountain-car sarsa-lambda alpha=0.02 lambda=0.9 {CAR}",
    "W5": "cart-pole dqn --steps 10000 --runs 32",
    "Dyna": "maze dyna-q planning=50 alpha=0.1 gamma=0.95 epsilon=0.1 --steps 5000 --runs 1000",
    "Actor": "cliff actor-critic alpha=0.1 beta=0.1 gamma=1 --steps 20000 --runs 1500",
}
JAX_ONLY = {"W5", "Dyna", "Actor"}  # These have no version for Gymnasium or in C.
ROUNDS, HERE = 3, Path(__file__).parent


def output_of(*command):
    return json.loads(subprocess.check_output(command, stderr=subprocess.PIPE))


def baseline_figure(name, *command):
    return math.nan if name in JAX_ONLY else output_of(*command, name)


def jax_figure(name):
    script = "jax_dqn.py" if name == "W5" else "jax_baseline.py"
    return output_of(sys.executable, HERE / script, name)


def tdlab_figure(name):
    if name != "W4":
        result = output_of(sys.executable, "-m", "tdlab", "run", *WORKLOADS[name].split(), "--json")
        return result["steps"] / result["seconds"]
    import tdlab

    def figure():
        tdlab.compare("cliff", ["sarsa", "q-learning"], runs=100, episodes=500, alpha=0.5).curves  # noqa: B018

    return min(timeit.repeat(figure, number=1, repeat=6))  # the first one loads the kernels


def main():
    if not hasattr(os, "sched_setaffinity"):
        sys.exit("This needs Linux, to hold all programs to one core.")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("Million steps a second; for W4, seconds. The median of three rounds, but for Gymnasium.")
    print(" " * 5 + "".join(f"{each:>12}" for each in ("Gymnasium", "JAX", "C", "tdlab", "× JAX")))
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "baseline"
        subprocess.run(
            ["cc", "-O3", "-march=native", HERE / "baseline.c", "-o", program, "-lm"], check=True
        )
        for name in sys.argv[1:] or [*WORKLOADS, "W4"]:
            usual = baseline_figure(name, sys.executable, HERE / "gymnasium_baseline.py")
            rounds = [
                [
                    jax_figure(name),
                    baseline_figure(name, program),
                    tdlab_figure(name),
                ]
                for _ in range(ROUNDS)
            ]
            jax, c, ours = map(statistics.median, zip(*rounds, strict=True))
            unit, ratio = (1, jax / ours) if name == "W4" else (1e6, ours / jax)
            cells = "".join(f"{each / unit:12.3g}" for each in (usual, jax, c, ours))
            print(f"{name:<5}{cells}{ratio:12.2f}", flush=True)


if __name__ == "__main__":
    main()

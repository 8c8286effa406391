"""Checks that every method learns every finite world that offers it, with its default parameters.

python tests/benchmarks/defaults.py [METHOD or WORLD ...] [NAME=VALUE ...]

A score is 0 for learning nothing and 1 for the exact answer. For prediction it is the share of the
first error that is gone. For control it places the learned policy's exact value between those of
the uniform and the best policy. The scores below `PASS` are marked, and counted in the exit status.
"""

import sys
from functools import cache

import numpy as np

import tdlab
from tdlab.config.compatibility import incompatibility
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.engine.build import with_room
from tdlab.engine.exact_values import visit_shares
from tdlab.engine.loop import NO_LIMIT, run_loop
from tdlab.engine.reward_curve import NoRewardCurve
from tdlab.io.resolve import built_in
from tdlab.jit.kernels import kernel_for
from tdlab.solvers.bellman import Bellman
from tdlab.tape.tape import Tape
from tdlab.worlds.world import World

PASS = 0.5
STEPS = 1_000_000
SWEEPS = 3000  # of dynamic programming
# These need very many episodes. A batch method that solved after each one would come to the same
# values, but would use up the steps on its backups.
BATCHES = dict.fromkeys(("blackjack", "easy21", "tic-tac-toe", "gambler", "long-walk"), 1000)
SNAPSHOTS = 10  # Values are averaged over these, since a constant α leaves some noise for good.
POLICY_SNAPSHOTS = 5
EPSILON = 0.1  # Greedy policies are scored with exploration, so that one loop does not decide.
LARGEST_GAMMA = 0.99  # A policy that never ends then has a finite value.
LOWEST_VALUE = -1 / (1 - LARGEST_GAMMA)  # Merely staying off the cliff earns no credit.
# Two are made to defeat most methods, and two hold only a few recorded episodes.
LEFT_OUT = "baird", "short-corridor", "driving-home", "ten-episodes"
# The limits of these methods, as docs/algorithms.md lists them. They are not counted.
KNOWN_FAILURES = {
    ("off-policy-mc", "gambler"),
    ("prioritized-sweeping", "river-swim"),
}


def learn(run, share=1.0):
    """Advance the learner's loop with no observers, so that many worlds can share one kernel."""
    learner, config = run.learner, run.config
    steps = SWEEPS * config.world.state_count if config.method.is_model_based else STEPS
    steps = int(share * steps)
    while steps and not learner.loop.counters[0]["diverged"]:
        learner.loop = with_room(learner.loop)
        arguments = learner.loop._replace(reward_curve=NoRewardCurve()), Tape(), steps, NO_LIMIT
        kernel = kernel_for(run_loop, arguments)
        kernel.load(arguments)
        steps -= kernel(*arguments)


def prediction_score(run):
    config, first_values = run.config, run.values
    snapshots = []
    for _ in range(2 * SNAPSHOTS):
        learn(run, 0.5 / SNAPSHOTS)
        snapshots.append(run.values)
    last_values, exact = np.mean(snapshots[SNAPSHOTS:], axis=0), run.reference()
    follows_policy = config.method.is_prediction and not config.method.is_model_based
    weights = visit_shares(config) if follows_policy else config.world.model.acting
    if config.learns_q and config.policy == "fixed":  # The other actions are never tried.
        weights = weights * config.world.fixed_probabilities().T
    first, last = (
        np.nansum(weights * (values - exact).T ** 2) for values in (first_values, last_values)
    )
    return 1 - np.sqrt(last / first)


@cache
def value_range(world, gamma):
    bellman = Bellman(built_in(world).model)
    uniform = bellman.epsilon_greedy(np.zeros(bellman.states, int), 1.0)
    lowest = max(LOWEST_VALUE, bellman.evaluate(uniform, gamma).start_value)
    return bellman, uniform, lowest, bellman.optimise(gamma, EPSILON).start_value


def control_score(run, world):
    """The median over some late snapshots, since a constant α can upset a policy for a while."""
    learn(run, 0.5)
    scores = []
    for _ in range(POLICY_SNAPSHOTS):
        learn(run, 0.5 / POLICY_SNAPSHOTS)
        scores.append(policy_score(run, world))
    return np.median(scores)


def policy_score(run, world):
    gamma = min(run.config.gamma, LARGEST_GAMMA)
    bellman, uniform, lowest, highest = value_range(world, gamma)
    if run.config.method.learns_policy:
        policy = run.action_probabilities
    else:
        policy = EPSILON * uniform + (1 - EPSILON) * run.greedy_policy
    value = bellman.evaluate(np.nan_to_num(policy), gamma).start_value
    return min(1.0, (value - lowest) / (highest - lowest))


def score(world, algorithm, parameters):
    run = tdlab.Run(world, algorithm, **parameters)
    if "batch" in run.parameters:
        run = tdlab.Run(world, algorithm, **{"batch": BATCHES.get(world, 1), **parameters})
    if run.config.method.is_prediction:
        return prediction_score(run)
    if len(run.actions) > 1:
        return control_score(run, world)
    return 1.0 if run.config.method.learns_policy else prediction_score(run)


def main(words):
    World.has_few_action_counts = False  # Grids then use the same kernels as graphs.
    parameters = dict(word.split("=") for word in words if "=" in word)
    worlds = [name for name in WORLDS if name in words] or [
        name for name in WORLDS if name not in LEFT_OUT and built_in(name).is_finite
    ]
    failures = 0
    for algorithm in [name for name in ALGORITHMS if name in words] or ALGORITHMS:
        offered = (world for world in worlds if not incompatibility(algorithm, built_in(world)))
        scores = {world: score(world, algorithm, parameters) for world in offered}
        failed = [world for world in scores if not scores[world] >= PASS]
        failures += sum((algorithm, world) not in KNOWN_FAILURES for world in failed)
        cells = (f"{world} {scores[world]:.2f}{' FAILS' * (world in failed)}" for world in scores)
        print(f"{algorithm}: {', '.join(cells)}", flush=True)
    return min(failures, 100)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

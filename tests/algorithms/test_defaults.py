"""Every world opens with parameters under which every method learns it well."""

import numpy as np
import pytest

from tdlab.engine.machine import LENGTH, RETURN
from tdlab.exact.answers import solve
from tests.support.runs import compiled_run, repeat

CONTROL = ("sarsa", "expected-sarsa", "q-learning", "sarsa-lambda")
# Episodes to learn for, and a mean length that a good exploring policy stays under after them.
LENGTHS = {
    "cliff": (500, 26),
    "windy": (500, 24),
    "maze": (500, 24),
    "four-rooms": (500, 30),
    "open": (4000, 100),
    "mountain-car": (500, 170),
}


@pytest.mark.parametrize("algorithm", CONTROL)
@pytest.mark.parametrize("world", LENGTHS)
def test_episodes_become_short(world, algorithm):
    episodes, bound = LENGTHS[world]
    results = repeat(world, algorithm, 10, episodes=episodes)
    assert results.curve.means[-100:, LENGTH].mean() < bound


@pytest.mark.parametrize("algorithm", CONTROL)
def test_frozen_lake_is_crossed(algorithm):
    # Moving at random crosses 1.4% of the time; with ε = 0.1 the best policy crosses about 43%.
    assert (
        repeat("frozen-lake", algorithm, 10, episodes=5000).curve.means[-500:, RETURN].mean() > 0.3
    )


@pytest.mark.parametrize("world", ["cliff", "windy", "maze", "four-rooms", "frozen-lake", "open"])
def test_td_comes_close_to_the_exact_values(world):
    run = compiled_run(world, "td")
    run.advance(steps=2_000_000)
    exact, seen = solve(run.setup, "current").v, run.timeline.learner.watch.visits.sum(1) > 500
    assert np.abs(run.values - exact)[seen].mean() < 0.1 * np.abs(exact[seen]).max()

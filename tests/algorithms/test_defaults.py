"""Every world opens with parameters under which every method learns it well."""

import numpy as np
import pytest

from tdlab.engine.exact_values import solve
from tdlab.engine.loop import LENGTH, RETURN, TRUNCATION
from tdlab.explain.advice import truncation_advice
from tests.support.runs import compiled_run, repeat

CONTROL = ("sarsa", "expected-sarsa", "q-learning", "sarsa-lambda")
OF_TABLES = (
    "double-q",
    "n-step-sarsa",
    "n-step-expected-sarsa",
    "tree-backup",
    "q-sigma",
    "q-lambda",
)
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


@pytest.mark.parametrize(
    "world", ["cliff", "windy", "maze", "four-rooms", "frozen-lake", "open", "shortcut-maze"]
)
def test_td_comes_close_to_the_exact_values(world):
    run = compiled_run(world, "td")
    run.advance(steps=2_000_000)
    exact, seen = (
        solve(run.learner.config, "current").v,
        run.learner.step_log.totals.all_visits().sum(1) > 500,
    )
    assert np.abs(run.values - exact)[seen].mean() < 0.1 * np.abs(exact[seen]).max()


@pytest.mark.parametrize("algorithm", OF_TABLES)
@pytest.mark.parametrize("world", ["cliff", "windy", "maze", "four-rooms", "open"])
def test_the_other_td_methods_learn_the_grids(world, algorithm):
    episodes, bound = LENGTHS[world]
    assert (
        repeat(world, algorithm, 10, episodes=2 * episodes).curve.means[-100:, LENGTH].mean()
        < bound
    )


@pytest.mark.parametrize("algorithm", ["mc-control", "mc-exploring-starts"])
@pytest.mark.parametrize("world", ["cliff", "windy", "maze"])
def test_monte_carlo_control_finishes_its_episodes(world, algorithm):
    latest = repeat(world, algorithm, 20, episodes=1000).curve.means[-100:].mean(axis=0)
    assert latest[TRUNCATION] < 0.01
    assert latest[LENGTH] < 30


def test_where_monte_carlo_cannot_finish_it_says_why():
    run = compiled_run("open", "mc-control", max_steps=60)
    run.advance(episodes=60)
    assert "a loop holds it until the cap" in truncation_advice(run.config, run.learner.curve())


@pytest.mark.parametrize("algorithm", CONTROL)
def test_the_shortcut_maze_is_learned_without_planning(algorithm):
    results = repeat("shortcut-maze", algorithm, 10, episodes=1000)
    assert results.curve.means[-100:, LENGTH].mean() < 24

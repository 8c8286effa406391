"""Continuous grids and the puddle world are learned as measured, and have reference values."""

import numpy as np
import pytest

import tdlab
from tdlab.engine.loop import LENGTH, RETURN
from tdlab.io.worlds.world_reader import parse_world
from tests.support.runs import check_compiled_equals_interpreted, repeat

CONTINUOUS = {"motion": "continuous"}
RBFS = {"centres": 20, "width": 1, "normalise": False, "initial": 0, "lambda_": 0.9}


def late_means(world, column, episodes, **given):
    """Return the mean of the last 50 episodes of SARSA(λ), for each of ten seeds."""
    runs = (repeat(world, "sarsa-lambda", 1, None, episodes, seed, **given) for seed in range(10))
    return np.array([run.curve.means[-50:, column].mean() for run in runs])


@pytest.mark.parametrize(
    ("world", "given", "column", "episodes", "mean"),
    [
        ("puddle", {"alpha": 0.02, "epsilon": 0.05}, RETURN, 300, -35.6),
        ("maze", {"alpha": 0.03, **CONTINUOUS}, LENGTH, 200, 31.6),
        ("cliff", {"alpha": 0.01, **CONTINUOUS}, RETURN, 300, -39.9),
    ],
)
def test_the_results_match_an_independent_implementation(world, given, column, episodes, mean):
    late = late_means(world, column, episodes, **RBFS, **given)
    assert late.mean() == pytest.approx(mean, rel=0.08)


@pytest.mark.parametrize("world", ["puddle", "maze", "cliff", "windy", "four-rooms"])
def test_the_defaults_learn_on_ten_seeds_out_of_ten(world):
    """The shortest ways take 24 to 40 steps, and a random walk takes thousands."""
    given = {} if world == "puddle" else CONTINUOUS
    assert late_means(world, LENGTH, 300, **given).max() < 60


def test_interpreted_equals_compiled():
    rules = {"gusts": True, "slip": 0.1, "bump_reward": -2, **CONTINUOUS}
    check_compiled_equals_interpreted("windy", "q-learning", rules, steps=300)


def test_it_stops_on_a_fall():
    run = tdlab.Run("cliff", "q-learning", **CONTINUOUS)
    assert run.advance(steps=500, until="falls")
    assert run.explain().record.reward == -100


def test_the_reference_counts_the_steps_round_a_thin_wall():
    text = "tdlab world 1\nmotion: continuous\nstep noise: 0\nmap:\n..\nSG\nthin walls:\n..\n|."
    run = tdlab.Run(parse_world(text, "test"), "sarsa")
    best = run.reference().max(axis=2)
    at = run.config.world.nearest_point
    assert best[at((0.97, 0.25))] == -4  # up, up, right, down; though the goal is 0.03 away
    assert best[at((0.25, 0.25))] == -5
    assert best[at((1.5, 1.25))] == -1


def test_the_reference_of_the_puddle_world_is_what_its_policy_earns():
    run = tdlab.Run("puddle", "sarsa")
    q, world = run.reference(), run.config.world
    env = tdlab.to_gymnasium("puddle")
    total = 0
    for seed in range(40):
        state, terminated = env.reset(seed=seed)[0], False
        while not terminated:
            state, reward, terminated, _, _ = env.step(q[world.nearest_point(state)].argmax())
            total += reward
    assert total / 40 == pytest.approx(q[world.nearest_point(world.usual_start)].max(), abs=1.5)

"""Methods that must coincide, on whole runs with the same seed."""

import numpy as np
import pytest
from hypothesis import given

import tdlab
from tdlab.engine.setup import Setup
from tests.support.worlds import grids


def values(world, algorithm, **given):
    run = tdlab.Run.of(Setup(world, algorithm).with_settings({"gamma": 0.9, "alpha": 0.5} | given))
    run.advance(steps=150)
    return run.values


@given(grids)
def test_lambda_0_is_sarsa(world):
    traced = values(world, "sarsa-lambda", **{"lambda": 0})
    assert np.array_equal(traced, values(world, "sarsa"), equal_nan=True)


@pytest.mark.parametrize("world", ["cliff", "frozen-lake"])
def test_expected_sarsa_with_a_greedy_target_is_q_learning(world):
    world, behaviour = tdlab.Run(world, "sarsa").setup.world, {"policy": "uniform", "initial": 1}
    expected = values(world, "expected-sarsa", target="greedy", **behaviour)
    assert expected == pytest.approx(values(world, "q-learning", **behaviour), nan_ok=True)


@given(grids)
def test_doubling_the_rewards_doubles_the_values(world):
    doubled = world.with_changes(amounts=2 * world.amounts, step_reward=2 * world.step_reward)
    for algorithm in "q-learning", "sarsa-lambda":
        single = values(world, algorithm, initial=1.5)
        assert np.array_equal(2 * single, values(doubled, algorithm, initial=3), equal_nan=True)

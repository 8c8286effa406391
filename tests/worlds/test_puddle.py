"""The puddle world has the usual dynamics, and puddles that can be changed."""

import numpy as np
import pytest

import tdlab
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tests.support.runs import bits

pytestmark = pytest.mark.usefixtures("interpreted")


@pytest.mark.parametrize(
    ("start", "action", "end", "reward"),
    [
        ((0.2, 0.4), "up", (0.2, 0.45), -1),
        ((0.2, 0.65), "up", (0.2, 0.7), -1 - 400 * 0.05),
        ((0.4, 0.75), "right", (0.45, 0.75), -1 - 400 * 0.2),  # where the two overlap
        ((0.43, 0.36), "right", (0.48, 0.36), -1 - 400 * 0.05),  # 0.05 from a segment's end
        ((0.02, 0.1), "left", (0, 0.1), -1),
    ],
)
def test_a_step_costs_by_its_depth(start, action, end, reward):
    run = tdlab.Run("puddle", "sarsa", step_noise=0)
    run.drop(start)
    run.drive(action)
    record = run.explain().record
    assert (*record.next_state, record.reward) == pytest.approx((*end, reward))


def test_the_goal_is_the_corner():
    run = tdlab.Run("puddle", "sarsa", step_noise=0)
    run.drop((0.84, 0.98))
    run.drive("right", "right")
    assert run.returns.tolist() == [-2]


@pytest.mark.parametrize("puddles", ["none", "0.5 0.5 0.5 0.5 0.2", [(0, 0, 1, 1, 0.02)] * 3])
def test_a_world_file_keeps_the_puddles(puddles):
    world = tdlab.Run("puddle", "sarsa", puddles=puddles).config.world
    assert parse_world(world_text(world), "test").puddles == world.puddles


@pytest.mark.parametrize(
    ("puddles", "message"),
    [
        ("0.5 0.5 0.1", "x1 y1 x2 y2 radius"),
        ("", "x1 y1 x2 y2 radius"),
        ("0.5 0.5 2 0.5 0.1", "Each x and y of a puddle must be"),
        ("0.5 0.5 0.5 0.5 0", "radius must be"),
        ("0 0 0 0 0.1;" * 60, "at most 50"),
        (7, "x1 y1 x2 y2 radius"),
    ],
)
def test_a_puddle_that_makes_no_sense_is_refused(puddles, message):
    with pytest.raises(tdlab.InputError, match=message):
        tdlab.Run("puddle", "sarsa", puddles=puddles)


def test_puddles_change_in_mid_run_and_are_saved(tmp_path):
    run = tdlab.Run("puddle", "sarsa")
    run.advance(steps=30)
    values = run.values
    run.change(puddles=[(0.5, 0.5, 0.5, 0.5, 0.5)] * 3)
    assert np.array_equal(run.values, values)
    run.drop((0.5, 0.45))
    run.drive("up")
    assert run.explain().record.reward < -500
    run.save(tmp_path / "run.tdlab")
    assert bits(tdlab.load(tmp_path / "run.tdlab")) == bits(run)


def test_gymnasium_accepts_it():
    checker = pytest.importorskip("gymnasium.utils.env_checker")
    checker.check_env(tdlab.to_gymnasium("puddle"), skip_render_check=True)

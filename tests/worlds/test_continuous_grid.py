"""A point moves through any grid, under the grid's own walls, rewards and wind."""

import numpy as np
import pytest

import tdlab
from tdlab.core.notices import InputWarning
from tdlab.core.rng import new_rng
from tdlab.io.resolve import make_config
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tdlab.tape.tape import Tape
from tdlab.worlds.continuous.continuous_grid import with_motion
from tdlab.worlds.finite.generate import without_rim
from tdlab.worlds.finite.grid import blank_grid
from tdlab.worlds.finite.grid_editing import region
from tdlab.worlds.finite.tiles import Tile
from tests.support.runs import bits

pytestmark = pytest.mark.usefixtures("interpreted")


def drawn(text, noise=0):
    return parse_world(f"tdlab world 1\nmotion: continuous\nstep noise: {noise}\n{text}", "test")


def continuous(name, **parameters):
    return make_config(name, "sarsa", {"motion": "continuous", **parameters}).world


def walk(world, start, *actions):
    """Return (x, y, reward, terminated) after each action."""
    env = world.make_env(new_rng())
    env.rng.reseed(1, 0, 0)
    env.state[:] = start
    outcomes = []
    for action in actions:
        reward, terminated = env.step(world.parse_action(action), Tape())
        outcomes.append((*env.state.tolist(), reward, terminated))
    return outcomes


def landings(world, start, action, count):
    env = world.make_env(new_rng())
    env.rng.reseed(1, 0, 0)
    points = np.zeros((count, 2))
    for point in points:
        env.state[:] = start
        env.step(world.parse_action(action), Tape())
        point[:] = env.state
    return points


@pytest.mark.parametrize("seed", range(12))
def test_the_point_never_passes_a_wall(seed):
    """It stays in the region where it began, whatever the wind, the noise and the steps."""
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(3, 8, 2))
    tiles = np.where(random.random(shape) < 0.25, Tile.WALL, Tile.FLOOR).astype(np.uint8)
    wind = random.integers(-9, 10, (*shape, 2)) * (random.random((*shape, 1)) < 0.3)
    edges = without_rim(random.choice(4, shape, p=[0.5, 0.2, 0.2, 0.1]).astype(np.uint8))
    grid = blank_grid(*shape).with_changes(
        tiles=tiles, edges=edges, wind=wind.astype(np.int8), moves=8, slip=0.2, gusts=True
    )
    # Without noise, the point often stands exactly on the line between two cells.
    rules = {"step_length": [0.5, 1.0][seed % 2], "step_noise": [0.0, 0.2, 1.0][seed % 3]}
    world = with_motion(grid, "continuous").with_changes(**rules)
    env = world.make_env(new_rng())
    env.rng.reseed(seed, 0, 0)
    has_left_its_cell = False
    for row, column in np.argwhere(tiles == Tile.FLOOR).tolist():
        reachable = region(grid, (row, column))
        env.state[:] = column + 0.5, shape[0] - row - 0.5
        for action in random.integers(0, 8, 40):
            env.step(action, Tape())
            x, y = env.state
            assert 0 <= x < shape[1]
            assert 0 <= y < shape[0]
            cell = shape[0] - 1 - int(y), int(x)
            assert reachable[cell]
            has_left_its_cell |= cell != (row, column)
    assert has_left_its_cell


def test_a_step_is_half_a_cell_with_noise_of_a_tenth():
    points = landings(continuous("maze"), (4.5, 3.5), "right", 2000)
    assert points.mean(axis=0) == pytest.approx((5.0, 3.5), abs=0.01)
    assert points.std(axis=0) == pytest.approx((0.1, 0.1), abs=0.01)


def test_walls_stop_one_axis_and_leave_the_other():
    world = drawn("moves: 8\nbump reward: -5\nmap:\n.#.\nS.G\nthin walls:\n...\n.|.")
    assert walk(world, (0.75, 1.25), "up-right") == [(0.75, 1.75, -6, False)]
    assert walk(world, (1.25, 0.5), "right", "right") == [
        (1.75, 0.5, -1, False),
        (1.75, 0.5, -6, False),
    ]


def test_cells_pay_and_end_as_they_do_in_the_grid():
    world = drawn("reward pays: 3\ngoal pays: 10\nhole pays: -7\nmap:\nSRG\nC.H")
    assert world.usual_start == (0.5, 1.5)
    assert walk(world, (0.75, 1.5), "right", "right", "right") == [
        (1.25, 1.5, 3, False),
        (1.75, 1.5, 3, False),
        (2.25, 1.5, 10, True),
    ]
    assert walk(world, (1.25, 0.5), "left") == [(0.5, 1.5, -100, False)]
    assert walk(world, (1.75, 0.5), "right") == [(2.25, 0.5, -7, True)]


def test_wind_and_slip_are_counted_in_steps():
    windy = continuous("windy", step_noise=0, gusts=True)
    heights = landings(windy, (6.25, 2.25), "right", 900)[:, 1]
    assert np.unique(heights.round(9)).tolist() == [2.75, 3.25, 3.75]  # a wind of 2, ± 1
    assert heights.mean() == pytest.approx(3.25, abs=0.05)
    slippery = continuous("maze", step_noise=0, slip=0.4)
    points, counts = np.unique(
        landings(slippery, (4.5, 3.5), "up", 900), axis=0, return_counts=True
    )
    assert points.tolist() == [[4.0, 3.5], [4.5, 4.0], [5.0, 3.5]]
    assert counts / 900 == pytest.approx([0.2, 0.6, 0.2], abs=0.05)


def test_a_jump_ends_at_the_centre_of_its_cell():
    assert walk(continuous("gridworld"), (1.2, 4.9), "left") == [(1.5, 0.5, 10, False)]


def test_what_has_no_continuous_meaning_is_reported():
    with pytest.warns(InputWarning, match="does not use this grid's exit action or fixed policy"):
        world = drawn("exits: action\ngoal pays: 4\nmap:\nSG\npolicy:\n(0, 0): right 1")
    assert walk(world, (0.75, 0.5), "right") == [(1.25, 0.5, 4, True)]
    assert with_motion(world, "cells").has_exit_action
    for name, parameters, message in [
        (world, {"exits": "action"}, "exits needs motion=cells"),
        ("maze", {"step_noise": 0.1}, "only to grids with motion=continuous and the puddle"),
        ("track", {"motion": "continuous"}, "motion applies only to grid worlds"),
    ]:
        with pytest.raises(tdlab.InputError, match=message):
            tdlab.Run(name, "sarsa", **parameters)
    with pytest.raises(tdlab.InputError, match="step noise needs 'motion: continuous'"):
        parse_world("tdlab world 1\nstep noise: 0.1\nmap:\nSG", "test")
    with pytest.raises(tdlab.InputError, match="motion cannot change during a run"):
        tdlab.Run("maze", "sarsa").change(motion="continuous")


def test_a_goal_out_of_reach_is_noticed():
    assert drawn("map:\nS#G").termination_problem
    assert drawn("map:\nSG\nthin walls:\n|.").termination_problem
    assert not drawn("map:\nS#G\n...").termination_problem


@pytest.mark.parametrize("name", ["windy", "gridworld", "blocking-maze", "frozen-lake"])
def test_a_world_file_keeps_the_motion(name):
    world = continuous(name, step_length=0.25, slip=0.1)
    again = parse_world(world_text(world), "test")
    assert again.plays_like(world)
    assert again.suggested == world.suggested
    assert not again.plays_like(world.grid)


def test_an_edit_in_mid_run_keeps_the_values_and_is_saved(tmp_path):
    run = tdlab.Run("cliff", "sarsa-lambda", motion="continuous")
    run.advance(steps=40)
    values = run.values
    assert values.any()
    run.paint("wall", (1, 0), (1, 1))
    run.change(slip=0.2, step_noise=0.5)
    assert np.array_equal(run.values, values)
    assert run.config.world.is_wall((0.5, 2.5))
    run.advance(steps=20)
    run.change(moves=8)
    assert run.values.shape[-1] == 8
    run.advance(steps=20)
    run.save(tmp_path / "run.tdlab")
    again = tdlab.load(tmp_path / "run.tdlab")
    assert bits(again) == bits(run)
    again.seek(step=40)
    assert np.array_equal(again.values, values)


@pytest.mark.parametrize("method", ["sarsa", "actor-critic", "reinforce"])
def test_a_saved_run_keeps_the_defaults_that_it_began_with(tmp_path, method):
    run = tdlab.Run("cliff", method, motion="continuous")
    run.paint("goal", (3, 11), amount=10)
    run.change(step_reward=0)
    run.advance(steps=5)
    run.save(tmp_path / "run.tdlab")
    assert tdlab.load(tmp_path / "run.tdlab").parameters == run.parameters


def test_a_scheduled_change_happens():
    world = drawn("map:\nS..G\nmap after step 2:\nS.#G")
    run = tdlab.Run(world, "sarsa")
    run.drive(*["right"] * 4)
    assert run.explain().record.next_state == (1.5, 0.5)


def test_a_grid_without_a_goal_is_a_continuing_task():
    run = tdlab.Run("gridworld", "differential-sarsa", motion="continuous", step_noise=0)
    run.drop((1.5, 4.5))
    run.drive("up", "up")
    assert run.reward_per_step.tolist() == [10, 0]
    with pytest.raises(tdlab.InputError, match="differential values have no reference"):
        run.reference()
    with pytest.raises(tdlab.InputError, match="only finite worlds can be solved"):
        tdlab.solve("gridworld", motion="continuous")


def test_a_fall_is_narrated():
    run = tdlab.Run("cliff", "sarsa", motion="continuous", step_noise=0)
    run.drive("right")
    record = run.explain().record
    assert run.config.world.narrate(record) == ["It fell off the cliff and is back at the start."]


def test_gymnasium_accepts_it():
    checker = pytest.importorskip("gymnasium.utils.env_checker")
    checker.check_env(tdlab.to_gymnasium("maze", motion="continuous"), skip_render_check=True)
    env = tdlab.to_gymnasium(drawn("map:\nS..G\nmap after step 2:\nS.#G"))
    env.reset(seed=0)
    assert [env.step(1)[0][0] for _ in range(4)] == [1.0, 1.5, 1.5, 1.5]

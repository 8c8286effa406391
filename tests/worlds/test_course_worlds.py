"""The worlds of the chapter on dynamic programming, against their published solutions."""

import json

import numpy as np
import pytest

import tdlab
from tdlab import Run
from tdlab.cli.solve import solve_world
from tdlab.core.errors import InputError
from tdlab.io.resolve import built_in
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text


@pytest.mark.parametrize(
    ("heads", "values", "ties", "stakes_at_51"),
    [
        (0.4, [0.16, 0.4], 72, ["stake 1", "stake 49"]),
        (0.25, [0.0625, 0.25], 72, ["stake 1", "stake 49"]),
        (0.55, [0.993374, 0.999956], 0, ["stake 1"]),
    ],
)
def test_the_gamblers_values_and_tied_stakes(heads, values, ties, stakes_at_51):
    solved = tdlab.solve("gambler", heads=heads)
    assert [solved.values[25], solved.values[50]] == pytest.approx(values, abs=1e-6)
    assert sum(len(stakes) > 1 for stakes in solved.best_actions.values()) == ties
    assert solved.best_actions[51] == stakes_at_51


def test_a_fair_coin_gives_each_capital_its_share_of_any_goal():
    assert tdlab.solve("gambler", heads=0.5, goal=8).v[:8] == pytest.approx(np.arange(8) / 8)


@pytest.mark.parametrize(
    ("world", "goal"), [("gambler", 0.5), ("gambler", 129), ("mountain-car", 2)]
)
def test_each_world_checks_its_own_goal(world, goal):
    with pytest.raises(InputError, match="goal"):
        Run(world, "sarsa", goal=goal)


def test_the_gamblers_rules_can_change_in_mid_run_and_are_saved(interpreted, tmp_path):
    run = Run("gambler", "value-iteration", goal=4)
    run.advance(episodes=3)
    run.change(heads=0.5, goal=6)
    run.advance(episodes=60)
    run.save(tmp_path / "gambler.tdlab")
    loaded = tdlab.load(tmp_path / "gambler.tdlab")
    assert loaded.config.world.rules == {"heads": 0.5, "goal": 6}
    assert loaded.values[:6] == pytest.approx(np.arange(6) / 6, abs=1e-6)


@pytest.mark.parametrize("name", ["gambler", "car-rental", "easy21", "river-swim"])
def test_a_world_file_gives_the_same_world_back(name):
    world = built_in(name)
    assert parse_world(world_text(world), name).plays_like(world)


def test_jack_needs_four_improvements():
    solved = tdlab.solve("car-rental")
    assert [solved.values["A0 B0"], solved.values["A20 B20"]] == pytest.approx(
        [421.414, 636.990], abs=1e-3
    )
    run = Run("car-rental", "policy-iteration")
    for remark in "318 states", "272 states", "79 states", "8 states", "π₄ is stable":
        run.advance(episodes=2)
        assert remark in " ".join(run.explain().remarks)
    assert run.values == pytest.approx(solved.v, abs=0.01)


@pytest.mark.parametrize(
    ("world", "parameters", "start_value"),
    [
        ("russell-norvig", {}, 0.705308),
        ("russell-norvig", {"step_reward": 0, "gamma": 0.9}, 0.490684),
        ("russell-norvig", {"exits": "entry"}, 0.745308),  # The last move is then free.
        ("easy21", {}, 0.063076),
        ("river-swim", {}, (7214.761546 + 8839.452546) / 2),
    ],
)
def test_optimal_start_values(world, parameters, start_value):
    assert tdlab.solve(world, **parameters).start_value == pytest.approx(start_value, abs=1e-6)


def test_the_command_lists_every_tied_action(capsys):
    solve_world("open", {"size": "2x2"}, as_json=True)
    best_actions = json.loads(capsys.readouterr().out)["best_actions"]
    assert best_actions == [[["right", "down"], ["down"]], [["right"], None]]
    solve_world("gambler", {}, as_json=False)
    assert "  stake 1, stake 49\n" in capsys.readouterr().out

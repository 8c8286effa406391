"""Jumps and bumps: their dynamics, their edits and their text."""

import numpy as np
import pytest

import tdlab
from tdlab.core.errors import InputError
from tdlab.io.resolve import built_in
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tdlab.worlds.finite import grid_editing
from tdlab.worlds.finite.grid_editing import JumpPaint, TilePaint
from tdlab.worlds.finite.model import CONTINUES, RESTARTS, TERMINATES
from tdlab.worlds.finite.strokes import BOX, BRUSH, FILL, LINE, Stroke
from tdlab.worlds.finite.tiles import Jump, Tile


def grid_with(jumps, settings=""):
    text = f"tdlab world 1\n{settings}\nmap:\nS.#G\n..C.\n\njumps:\n{jumps}\n"
    return parse_world(text, "test.world")


def test_the_gridworld_has_the_values_of_figures_3_2_and_3_5():
    uniform = np.ravel(tdlab.solve("gridworld", epsilon=1).values)
    optimal = np.ravel(tdlab.solve("gridworld").values)
    assert uniform[[1, 3]] == pytest.approx([8.7893, 5.3224], abs=5e-5)
    assert optimal[[1, 3]] == pytest.approx([24.4194, 19.4194], abs=5e-5)


@pytest.mark.parametrize("settings", ["", "slip: 0.4\nmoves: 8\nstay: yes\nbump reward: -7"])
@pytest.mark.parametrize(
    ("end", "state", "kind"),
    [("(1, 3)", 7, CONTINUES), ("(0, 3)", 3, TERMINATES), ("(1, 2)", 6, RESTARTS), ("0 1", 1, 0)],
)
def test_every_move_takes_the_jump_and_gets_its_reward_alone(settings, end, state, kind):
    outcomes = grid_with(f"(0, 1) -> {end}, reward 2.5", settings).model.outcomes[1]
    assert set(outcomes.tolist()) == {(2.5, state, kind)}


def test_a_jump_into_an_exit_cell_still_needs_the_exit_action():
    outcomes = grid_with("(0, 1) -> (0, 3), reward 2", "exits: action").model.outcomes[1]
    assert set(outcomes[:4].tolist()) == {(2.0, 3, CONTINUES)}


def test_a_bump_adds_to_the_reward_but_staying_is_no_bump():
    grid = grid_with("", "stay: yes\nbump reward: -3")
    assert grid.model.outcomes["reward"][1].tolist() == [-4, -4, -1, -1, -1]


@pytest.mark.parametrize(
    "line",
    [
        "(0,1)->(1,3), reward -2",
        "0 1 to 1 3 Reward: −2",
        "(0, 1) → (1, 3): -2",
        '"(0, 1)";->;"(1, 3)";reward;-2',
    ],
)
def test_a_jump_is_read_as_people_type_it_and_written_back(line):
    grid = grid_with(line)
    assert grid.jumps == {(0, 1): Jump((1, 3), -2.0)}
    assert parse_world(world_text(grid), "again").plays_like(grid)
    assert not grid.plays_like(grid_with(""))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("(0, 1) -> (1, 3)", "reward 10"),
        ("(0, 1) -> (2, 3), reward 1", "outside the map"),
        ("(0, 1) -> (0, 2), reward 1", "which is a wall"),
        ("(0, 3) -> (0, 1), reward 1", "which is a goal"),
        ("(0, 1) -> (1, 3), reward 1\n(0, 1) -> (1, 0), reward 1", "Two jumps leave"),
    ],
)
def test_a_faulty_jump_is_refused_with_its_line(lines, message):
    with pytest.raises(InputError, match=rf"line \d+.*{message}"):
        grid_with(lines)


@pytest.mark.parametrize("tool", [BRUSH, LINE, BOX, FILL])
def test_a_drag_draws_one_jump_and_a_click_changes_its_reward(tool):
    stroke = Stroke(grid_with(""), tool, JumpPaint(4.0), False, (0.5, 1.5))
    assert stroke.result is stroke.before
    stroke.reach((1.5, 0.5))
    stroke.reach((1.5, 3.5))
    assert stroke.result.jumps == {(0, 1): Jump((1, 3), 4.0)}
    clicked = Stroke(stroke.result, tool, JumpPaint(6.0), False, (0.5, 1.5)).result
    assert clicked.jumps == {(0, 1): Jump((1, 3), 6.0)}
    assert not Stroke(clicked, tool, JumpPaint(6.0), True, (0.5, 1.5)).result.jumps


def test_an_edit_removes_the_jumps_that_it_breaks():
    grid = built_in("gridworld")
    walled = grid_editing.painted(grid, grid_editing.box((4, 1), (4, 1)), TilePaint(Tile.WALL))
    assert list(walled.jumps) == [(0, 3)]
    assert list(grid_editing.resized(grid, (5, 3)).jumps) == [(0, 1)]
    assert list(grid_editing.erased(grid, grid_editing.box((0, 0), (0, 1))).jumps) == [(0, 3)]

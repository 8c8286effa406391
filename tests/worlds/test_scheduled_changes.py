"""Grids that change at given steps: in files, edits, runs, studies and exact values."""

import random

import numpy as np
import pytest

import tdlab
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.experiments.multi_run import MultiRun
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tdlab.worlds.finite import grid_editing, scheduled_changes
from tdlab.worlds.finite.generate import open_field
from tdlab.worlds.finite.grid_editing import TilePaint, WindPaint, box
from tdlab.worlds.finite.scheduled_changes import with_change_after, with_edited_stage
from tdlab.worlds.finite.tiles import Tile
from tests.support.runs import bits

pytestmark = pytest.mark.usefixtures("interpreted")
PLAIN = "tdlab world 1\ngamma: 0.9\ngoal pays: 5\nmap:\nS#G\n...\n"
CHANGES = "map after step 30:\nS.G\n##.\n\nmap after step 55:\nS.G\n...\n"


def world_of(text=PLAIN + CHANGES):
    return parse_world(text, "test.world")


def edited_by_hand(algorithm, steps, **settings):
    """The same run in the plain world, with the changes painted at their steps."""
    run = tdlab.Run(world_of(PLAIN), algorithm, **settings)
    run.advance(steps=30)
    run.paint("floor", (0, 1))
    run.paint("wall", (1, 0), (1, 1))
    run.advance(steps=25)
    run.paint("floor", (1, 0), (1, 1))
    run.advance(steps=steps - 55)
    return run


@pytest.mark.parametrize(
    "algorithm", ["sarsa", "n-step-sarsa", "mc-control", "dyna-q-plus", "value-iteration"]
)
def test_a_scheduled_change_is_the_same_edit_by_hand(algorithm):
    for seed in range(3):
        run = tdlab.Run(world_of(), algorithm, seed=seed)
        run.advance(steps=80)
        assert bits(run) == bits(edited_by_hand(algorithm, 80, seed=seed))


def test_a_wall_on_the_agent_truncates_its_episode():
    run = tdlab.Run(world_of(PLAIN + CHANGES.replace("30", "1")), "q-learning")
    run.drive("down")
    assert (run.episodes, run.learner.state) == (1, None)
    assert "to (1, 0)" in str(run.explain())


def test_seeking_saving_and_new_parameters_keep_the_schedule(tmp_path):
    run = tdlab.Run(world_of(), "dyna-q")
    run.advance(steps=10)
    run.change(alpha=0.3)
    moments = {}
    for step in 29, 30, 31, 70:
        run.seek(step)
        run.timeline.present.save()
        moments[step] = bits(run)
        run.save(tmp_path / f"{step}.tdlab")
    for saved in 29, 31, 70:
        loaded = tdlab.load(tmp_path / f"{saved}.tdlab")
        assert bits(loaded) == moments[saved]
        for each in run, loaded:
            for step in 30, 70, 29, 31:
                each.seek(step)
                assert bits(each) == moments[step]
                assert each.learner.config.world.is_wall((3,)) == (30 <= step < 55)
    assert [mark.step for mark in run.marks] == [10, 30, 55]


def test_exact_values_are_those_of_the_step():
    run = tdlab.Run(world_of(), "q-learning")
    assert np.nanmax(run.reference()[0]) == pytest.approx(-1 - 0.9 - 0.81 + 5 * 0.729)
    run.seek(30)
    assert np.nanmax(run.reference()[0]) == pytest.approx(-1 + 5 * 0.9)


@pytest.mark.parametrize(
    ("name", "step", "before", "after"),
    [("blocking-maze", 1000, 10, 16), ("shortcut-maze", 3000, 16, 10)],
)
def test_the_books_mazes(name, step, before, after):
    with pytest.warns(UserWarning, match=f"Give step={step}"):
        assert tdlab.solve(name).shortest_path == before
    assert tdlab.solve(name, step=step - 1).shortest_path == before
    assert tdlab.solve(name, step=step).shortest_path == after


def test_every_run_of_many_begins_in_the_first_stage():
    returns = []
    for number in range(20):
        run = tdlab.Run(world_of(), "sarsa", run=number)
        run.advance(episodes=12)
        returns.append(run.returns)
    expected = np.mean(returns, axis=0)
    many = MultiRun(RunConfig(world_of(), "sarsa"), 20, episodes=12).run()
    assert many.curve.means[:, 0] == pytest.approx(expected)
    study = tdlab.compare(world_of(), ["sarsa"], runs=20, episodes=12)
    assert study.curves[0] == pytest.approx(expected)


@pytest.mark.parametrize("steps", [30, 60])
def test_a_study_measures_the_error_against_the_stage_in_force(steps):
    study = tdlab.compare(world_of(), ["q-learning"], runs=5, steps=steps, bin=15, measure="rms")
    errors = []
    for number in range(5):
        run = study.open(0, number)
        for step in range(15, steps + 1, 15):
            run.seek(step)
            acting = run.learner.config.world.model.acting
            errors.append(np.sqrt(np.mean((run.values - run.reference())[acting] ** 2)))
    assert study.curves[0] == pytest.approx(np.reshape(errors, (5, -1)).mean(axis=0))


def test_a_goal_may_appear_later():
    world = world_of("tdlab world 1\nmap:\nS..\nmap after step 20:\nS.G\n")
    run = tdlab.Run(world, "sarsa")
    run.advance(episodes=3)
    assert run.lengths[0] > 20
    study = tdlab.compare(world, ["sarsa"], runs=2, episodes=3, measure="length")
    assert study.curves[0, 0] > 20


def test_the_gymnasium_environment_changes_too():
    env = tdlab.to_gymnasium(world_of(PLAIN + CHANGES.replace("30", "2")))
    env.reset(seed=0)
    assert [env.step(1)[0] for _ in range(3)] == [0, 0, 1]


def painted(grid, step, cell, paint):
    stage = grid_editing.painted(grid.after_step(step), box(cell, cell), paint)
    return with_edited_stage(grid, step, stage)


def test_an_edit_lasts_until_a_later_change_of_the_same_cell():
    grid = painted(world_of(), 0, (1, 2), TilePaint(Tile.HOLE))
    grid = painted(grid, 0, (1, 1), TilePaint(Tile.CLIFF))
    assert [stage.tiles[1].tolist() for stage in grid.stages] == [[0, 5, 4], [6, 6, 4], [0, 0, 4]]
    removed = scheduled_changes.without_change(world_of(), 30)
    assert [stage.tiles[0, 1] for stage in removed.stages] == [Tile.WALL, Tile.WALL]
    assert scheduled_changes.with_moved_change(grid, 30, 54).change_steps == (54, 55)
    with pytest.raises(InputError, match="must stay between"):
        scheduled_changes.with_moved_change(grid, 30, 55)
    assert {stage.shape for stage in scheduled_changes.resized(grid, (4, 3)).stages} == {(4, 3)}


@pytest.mark.parametrize("seed", range(10))
def test_whatever_is_drawn_is_written_and_read_back(seed):
    rng = random.Random(seed)
    grid = with_change_after(with_change_after(open_field((3, 3)), 9), 4)
    for _ in range(25):
        step = rng.choice([0, 4, 9])
        stage = grid.after_step(step)
        cell, other = (divmod(rng.randrange(9), 3) for _ in range(2))
        tile = TilePaint(rng.choice(list(Tile)), rng.choice([np.nan, 1.0, 2.0]))
        edited = rng.choice(
            [
                grid_editing.painted(stage, box(cell, cell), tile),
                grid_editing.painted(stage, box(cell, cell), WindPaint((0, 1))),
                grid_editing.with_jump(stage, cell, other, 3.0),
                grid_editing.with_edges(stage, grid_editing.edges_around((3, 3), cell), True),
                grid_editing.erased(stage, box(cell, other)),
            ]
        )
        grid = with_edited_stage(grid, step, edited)
        assert grid.after_step(step).plays_like(edited)
        assert world_of(world_text(grid)).plays_like(grid)


def test_headings_are_read_as_people_type_them():
    text = PLAIN + "Map after step 55\nS.G\n...\n\nMAP, after step 30:\nS.G\n##.\n"
    assert world_of(text).plays_like(world_of())
    assert world_of(PLAIN + "map after step 1,000:\nS.G\n...").change_steps == (1000,)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("map after step 0:\nS.G\n...", "from 1 to"),
        ("map after step 5:\nS.G", "has 1 rows, but the map has 2"),
        ("map after step 5:\nS.G\n...\nmap after step 5:\nS.G\n...", "given twice"),
        ("policy after step 5:\n(0, 0): up", "Only a grid's sections"),
        ("jumps:\n(1, 0) -> (1, 1), reward 1\nmap after step 5:\nS.G\n.#.", "jumps that remain"),
        ("".join(f"jumps after step {step}:\n" for step in range(1, 52)), "can have 50"),
        ("map after step 5:\n..G\n...", "has no start after step 5"),
        ("exits: action\nmap after step 5:\nS..\n..G", "needs exits=entry"),
    ],
)
def test_a_faulty_change_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        tdlab.Run(world_of(PLAIN + lines), "sarsa").advance(steps=1)

"""A continuous world that is one plug-in file gets all that mountain car has."""

import pickle
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import tdlab
from tdlab.core import plugins, registry
from tdlab.core.compilable import MARKED
from tdlab.io.resolve import built_in
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tests.support.runs import bits, check_compiled_equals_interpreted, compiled_run
from tests.ui.conftest import app, start, themed  # noqa: F401

EXAMPLE = Path(__file__).parents[2] / "docs/examples/puddle_world.py"
NAME = "puddle-world"


def unload():
    registry.WORLDS.pop(NAME, None)
    for module in plugins.LOADED.values():
        del sys.modules[module.__name__]
    plugins.LOADED.clear()
    MARKED[:] = [each for each in MARKED if not each.__module__.startswith(plugins.PREFIX)]


@pytest.fixture(autouse=True)
def unloading():
    yield
    unload()


@pytest.fixture
def puddle():
    tdlab.load_plugin(EXAMPLE)
    return built_in(NAME)


def test_it_compiles_and_learns_to_go_round_the_puddle(puddle):
    check_compiled_equals_interpreted(NAME, "sarsa-lambda", {}, steps=300)
    run = compiled_run(NAME, "sarsa-lambda")
    assert run.learner.kernel.why_slow == ""
    run.advance(episodes=500)
    assert run.returns[-50:].mean() > -60 > run.returns[:5].mean()
    greedy = run.test_greedy()
    assert not greedy.loops
    assert greedy.total > -45  # straight through the puddle costs over 90


def test_it_explains_seeks_and_says_why(puddle, interpreted):
    run = tdlab.Run(NAME, "sarsa")
    run.advance(steps=40)
    run.drop((0.5, 0.45))
    run.drive("up")
    explanation = run.explain()
    assert explanation.record.reward == pytest.approx(-11)
    assert "(0.5, 0.45)" in str(explanation)
    assert "(0.5, 0.45)" in str(run.history((0.5, 0.45), "up"))
    assert run.value((0.5, 0.45), "up") < 0
    run.advance(steps=20)
    run.seek(10)
    run.seek(39)
    fresh = tdlab.Run(NAME, "sarsa")
    fresh.advance(steps=39)
    assert run.values.tobytes() == fresh.values.tobytes()


def test_reference_values_use_its_own_rewards(puddle, interpreted):
    reference = tdlab.Run(NAME, "sarsa", gamma=1).reference()
    assert reference.shape == (*puddle.plot_grid, 4)
    # The shortest path takes 32 steps, or one more on each axis if rounding falls short.
    assert -34.01 < reference[puddle.nearest_point((0.1, 0.1))].max() < -31.99
    assert reference[puddle.nearest_point((0.5, 0.5))].max() < -35


def test_the_greedy_test_starts_where_the_world_says(puddle, interpreted):
    greedy = tdlab.Run(NAME, "sarsa").test_greedy()
    assert greedy.states[0] == (0.1, 0.1)
    assert greedy.loops
    assert "still going after 1,000 steps" in str(greedy)


def test_a_saved_run_reopens_but_never_runs_the_plugin_unasked(tmp_path, interpreted):
    path = shutil.copy(EXAMPLE, tmp_path)
    tdlab.load_plugin(path)
    run = tdlab.Run(NAME, "sarsa")
    run.advance(steps=60)
    run.save(tmp_path / "a.tdlab")
    unload()
    with pytest.raises(tdlab.InputError, match=re.escape(f"--plugin {path}")):
        tdlab.load(tmp_path / "a.tdlab")
    assert NAME not in registry.WORLDS
    tdlab.load_plugin(path)
    reopened = tdlab.load(tmp_path / "a.tdlab")
    for each in run, reopened:
        each.advance(steps=30)
    assert bits(reopened) == bits(run)


def test_its_text_names_its_kind_and_its_plugin(puddle):
    text = world_text(puddle)
    assert "plugin: puddle_world.py\nkind: puddle world\n" in text
    reopened = parse_world(text, "sample")
    assert reopened.plays_like(puddle)
    assert reopened.suggested == puddle.suggested


def test_it_reaches_a_process_that_lacks_the_plugin(puddle):
    pickled = pickle.dumps(puddle)
    unload()
    world = pickle.loads(pickled)
    assert world.title == "Puddle world"
    assert world.outcomes_from(np.array([[0.0, 0.0]]), 1).next_states.tolist() == [[0.05, 0.0]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    axes = ", "    names = ", "needs axes"),
        ('("X", "Y")', '("X",)', "for each of axes"),
        ("((0.0, 1.0), (0.0, 1.0))", "((0.0, 1.0), (1.0, 1.0))", "low below"),
        ("@environment\n", "", "marked @environment"),
        ("np.zeros(2)", "np.zeros(3)", r"np.zeros\(2\)"),
        ("max_steps=", "max_step=", "Did you mean max_steps"),
    ],
)
def test_a_faulty_world_is_refused_when_it_is_loaded(old, new, message, tmp_path):
    path = tmp_path / "faulty.py"
    path.write_text(EXAMPLE.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(tdlab.InputError, match=message):
        tdlab.load_plugin(path)
    assert NAME not in registry.WORLDS


def test_it_shows_in_the_window(app):  # noqa: F811
    assert app.window.plugin_controller.load(str(EXAMPLE), switch_to_it=True)
    app.settle()
    assert app.go_to(30).config.world.title == "Puddle world"
    plot = app.view.plane.plot
    assert np.array(plot.viewRange()) == pytest.approx(np.array([[0, 1], [0, 1]]))
    app.keys("d")
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=app.spot_in(plot, 0.7, 0.3))
    record = app.keys([Qt.Key.Key_Up]).explanation.record
    assert record.state == pytest.approx((0.7, 0.3), abs=0.02)
    assert record.action == 0
    assert not app.window.grab().isNull()

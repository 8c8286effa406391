"""A method of two components is a plug-in of one file: tabular actor-critic."""

import math
from pathlib import Path

import numpy as np
import pytest

import tdlab
from tests.support.driver import shades
from tests.support.runs import bits, check_compiled_equals_interpreted, compiled_run
from tests.ui.conftest import app, start, themed  # noqa: F401

PLUGIN = Path(__file__).parents[1] / "samples/plugins/actor_critic.py"


@pytest.fixture(autouse=True)
def actor_critic():
    tdlab.load_plugin(PLUGIN)


def test_it_matches_a_plain_implementation(interpreted):
    run = tdlab.Run("maximization-bias", "actor-critic", alpha=0.2, beta=0.3, gamma=0.9)
    legal = run.config.world.model.allowed()
    v, h = np.zeros(len(legal)), np.where(legal, 0.0, -np.inf)
    for _ in range(60):
        run.advance(steps=1)
        record = run.explain().record
        [state], [next_state] = record.state, record.next_state
        delta = record.reward + 0.9 * v[next_state] - v[state]
        v[state] += 0.2 * delta
        policy = np.exp(h[state]) / np.exp(h[state]).sum()
        h[state] += 0.3 * delta * ((np.arange(len(policy)) == record.action) - policy)
    critic, actor = run.learner.component_values()
    assert critic[:, 0] == pytest.approx(v)
    assert actor[legal] == pytest.approx(h[legal])
    assert np.array_equal(run.values, actor, equal_nan=True)


def test_it_compiles_and_learns():
    check_compiled_equals_interpreted("cliff", "actor-critic", {}, steps=200)
    run = compiled_run("cliff", "actor-critic")
    run.advance(episodes=3000)
    assert run.learner.kernel.why_slow == ""
    assert run.returns[-100:].mean() > -20


def test_it_explains_each_component_and_says_why(interpreted):
    run = tdlab.Run("cliff", "actor-critic", alpha=0.5, beta=0.1)
    run.drive("up")
    critic, *actor = map(str, run.explain().updates)
    assert "V(S) ← V(S) + α δ" in critic
    assert len(actor) == 4
    assert all("β" in text and "∇ln π" in text for text in actor)
    # δ = −1, and the uniform policy gives each action a quarter.
    assert run.value((3, 0), table="Critic") == -0.5
    assert run.value((3, 0), "up", table="Actor") == pytest.approx(0.1 * -1 * 0.75)
    assert run.learner.step_log.recent().steps["delta"].tolist() == [-1]  # the critic's
    run.advance(steps=80)
    for action, table in (None, "Critic"), ("up", "Actor"):
        history = run.history((3, 0), action, table)
        assert len(history) > 1
        assert math.isclose(history.start + sum(each.change for each in history), history.value)
        assert run.chain((3, 0), action, table).links[0].value == history.value


def test_it_seeks_saves_and_survives_an_edit(interpreted, tmp_path):
    run = tdlab.Run("cliff", "actor-critic")
    run.advance(steps=40)
    earlier, critic = bits(run), run.value((3, 0), table="Critic")
    run.advance(steps=40)
    run.seek(40)
    assert bits(run) == earlier
    run.change(moves=8)
    assert run.value((3, 0), table="Critic") == critic
    run.save(path := tmp_path / "a.tdlab")
    other = tdlab.load(path)
    for each in run, other:
        each.advance(steps=20)
    assert bits(other) == bits(run)


def test_it_shows_in_every_panel_of_the_window(app):  # noqa: F811
    app.choose("algorithm", "actor-critic")
    app.go_to(50)
    app.click_at(3.2, 0.5)
    for _ in range(2):  # an update of the actor, and then of the critic
        for name in app.window.docks.offered_panels():
            panel = app.panel(name)
            app.answered()
            assert shades(panel) > 2, name
        app.window.setFocus()
        app.keys(".")
    assert [each.shape for each in app.frame.components] == [(48, 1), (48, 4)]


def test_a_typed_value_of_each_component_is_saved(tmp_path, interpreted):
    run = tdlab.Run("cliff", "actor-critic")
    run.set_value((2, 3), to=5, table="critic")
    run.advance(steps=2)
    run.set_value((2, 4), to=6)
    run.set_value((2, 3), "up", to=7, table="Actor")
    run.save(tmp_path / "run.tdlab")
    reopened = tdlab.load(tmp_path / "run.tdlab")
    assert reopened.marks == run.marks
    reopened.seek(0)
    reopened.seek(2)
    found = [reopened.value((2, 3)), reopened.value((2, 4)), reopened.value((2, 3), "up", "actor")]
    assert found == [5, 6, 7]

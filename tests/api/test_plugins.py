import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import tdlab
from tdlab.core import plugins
from tests.support import processes
from tests.support.runs import check_compiled_equals_interpreted, compiled_run
from tests.ui.conftest import app, start, themed  # noqa: F401

DOCS = Path(__file__).parents[2] / "docs"
SAMPLES = Path(__file__).parents[1] / "samples/plugins"  # these take names that are built in
DYNA = SAMPLES / "dyna_q.py"
SMALL = re.search(r"```py\n(.*?)```", (DOCS / "plugins.md").read_text("utf-8"), re.S)[1]


def load(tmp_path, text):
    (path := tmp_path / "mine.py").write_text(text, "utf-8")
    tdlab.load_plugin(path)
    return path


def test_dyna_q_compiles_and_plans():
    tdlab.load_plugin(DYNA)
    check_compiled_equals_interpreted("maze", "dyna-q", {}, steps=300)
    run = compiled_run("maze", "dyna-q", planning=3)
    run.advance(steps=2000)
    assert (run.learner.kernel.why_slow, len(run.explain().updates)) == ("", 4)
    results = tdlab.compare(
        "maze", ["dyna-q"], sweep={"planning": [0, 50]}, alpha=0.1, measure="length", episodes=10
    )
    without, planning = results.curves[0, :, 4]
    assert planning < 25 < 100 < without  # the book's figure 8.2
    alone = results.open(1, 7)
    alone.advance(episodes=10)
    assert alone.lengths.mean() == results.aggregates[1].scores[7]


def test_the_gambler_is_bold():
    found = processes.answer("--plugin", SAMPLES / "gambler.py", "solve", "gambler")
    assert [found["values"][capital] for capital in ("4", "8", "12")] == pytest.approx(
        [0.16, 0.4, 0.64]
    )


def test_a_rule_that_does_not_compile_runs_and_says_why(tmp_path):
    load(
        tmp_path,
        SMALL.replace(
            "        agent.update",
            "        target = eval('target')\n        agent.update",
        ),
    )
    run = compiled_run("cliff", "wary-q", initial={(2, 0): [-4, 0, -2, -2]})
    run.drive("up")
    assert run.explain().update.target == pytest.approx(-1 + 0.8 * 0 + 0.2 * -4)
    run.advance(steps=500)
    assert re.search(r"mine.py, line \d+: .*eval", run.learner.kernel.why_slow)


def test_an_error_in_compiled_code_names_its_line(tmp_path):
    text = SMALL.replace(
        "        agent.update",
        "        agent.q(t.state + 100_000_000, 0)\n        agent.update",
    )
    load(tmp_path, text)
    line = text[: text.index("100_000_000")].count("\n") + 1
    run = compiled_run("cliff", "wary-q")
    assert run.learner.kernel.why_slow == ""
    with pytest.raises(tdlab.InputError, match=f"mine.py, line {line}: IndexError"):
        run.advance(steps=50)
    with pytest.raises(tdlab.InputError, match=r"mine.py, line 2: "):
        load(tmp_path, "\ndef (")


def test_a_file_never_runs_its_plugin_unasked(tmp_path, interpreted):
    path = load(tmp_path, SMALL + f"\nopen({str(tmp_path / 'ran')!r}, 'w').close()")
    tdlab.Run("cliff", "wary-q").save(tmp_path / "a.tdlab")
    (tmp_path / "ran").unlink()
    plugins.LOADED.clear()
    with pytest.raises(tdlab.InputError, match=re.escape(f"--plugin {path}")):
        tdlab.load(tmp_path / "a.tdlab")
    assert not (tmp_path / "ran").exists()


def test_the_window_loads_reloads_and_survives(app, tmp_path):  # noqa: F811
    shutil.copy(DYNA, path := tmp_path / "dyna.py")
    assert app.window.plugin_controller.load(str(path), switch_to_it=True)
    assert app.panel("Set-up").controls["planning"].isVisible()
    assert len(app.go_to(3).explanation.record.updates) == 6
    assert app.frame.explanation.diagram.children
    app.window.file_controller.save_run_to(tmp_path / "a.tdlab")
    path.write_text(
        DYNA.read_text("utf-8").replace("    self.q_update(agent, t)", "    1 / 0"), "utf-8"
    )
    app.wait(lambda: app.frame.step == 0)
    app.keys(".")
    assert re.search(r"dyna.py, line \d+: ZeroDivisionError", app.session.worker.notice)
    shutil.copy(DYNA, path)
    plugins.LOADED.clear()
    app.answer("Run it")
    app.window.file_controller.open(tmp_path / "a.tdlab")
    assert app.settle().step == 3


def test_a_picture_that_no_file_could_name_is_refused():
    from tdlab.plugin import world

    with pytest.raises(tdlab.InputError, match="picture"):
        world("line", picture="line")(lambda: [(0, "go", 1, 1.0, 0.0)])


def test_the_next_start_asks_before_it_runs_the_last_run_s_plug_in(start):  # noqa: F811
    first = start()
    first.window.plugin_controller.load(str(DYNA), switch_to_it=True)
    first.go_to(7)
    first.window.close()
    plugins.LOADED.clear()
    window = (second := start()).window
    second.answer("Cancel")
    window.autosave.start(reopens=True)
    assert (second.settle().step, plugins.LOADED) == (0, {})
    second.wait(window.autosave.earlier_windows)
    second.answer("Run it")
    window.autosave.reopen(window.autosave.earlier_windows()[0].folder)
    assert (second.settle().step, second.frame.config.algorithm) == (7, "dyna-q")


def test_other_methods_are_compared_on_a_planned_update_s_own_transition(interpreted):
    tdlab.load_plugin(DYNA)
    run = tdlab.Run("open", "dyna-q", size="3x3", gamma=0.9, seed=1)
    run.advance(episodes=4)
    updates = run.explain().updates
    assert len({each.update.target for each in updates}) > 2
    for each in updates:
        [q_learning] = run.other_targets("q-learning", explanation=each)
        assert q_learning.target == each.update.target
        assert f"{each.subject.split(')')[0]})" in str(q_learning.explanation)
    [monte_carlo] = run.other_targets("mc-control", explanation=updates[1])
    assert "remembered transition" in monte_carlo.why_not
    assert all(
        np.isfinite(each.target) for each in run.other_targets("sarsa", explanation=updates[1])
    )

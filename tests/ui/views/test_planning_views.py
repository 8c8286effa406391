"""Planning methods, jumps and scheduled changes in the window."""

from dataclasses import replace

import numpy as np
import pytest

from tdlab.ui.panels.study.form import StudyForm, study_from
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.pictures import finish_animations
from tdlab.worlds.finite.tiles import Jump, Tile
from tests.support.driver import CONTROL, count_colour


def pixels_of(app, colour):
    finish_animations(app.view)
    return count_colour(app.view.canvas, colour)


def tabs(app):
    return [name for name, tab in app.view.layers.buttons.items() if tab.isVisible()]


def test_a_step_shows_the_real_update_and_then_each_planned_one(start):
    app = start("blocking-maze")
    assert "Model" not in [*tabs(app), *app.window.docks.offered_panels()]
    app.choose("algorithm", "dyna-q")
    frame = app.go_to(30)
    assert frame.shown.written == (frame.shown.record.state, frame.shown.record.action)
    assert frame.shown.updates_written == 11
    seen = [app.keys(".").shown.headline for _ in range(12)]
    assert seen[0].startswith("Step 31: from")
    assert [each.split(":")[0] for each in seen[1:11]] == [
        f"Step 31, planning update {number} of 10" for number in range(1, 11)
    ]
    assert seen[11].startswith("Step 32: from")
    assert pixels_of(app, theme.PLANNED) == 0
    app.keys(".")
    assert pixels_of(app, theme.PLANNED) > 5


def test_the_model_shows_what_a_change_has_made_untrue(start):
    app = start("shortcut-maze")
    app.choose("algorithm", "dyna-q-plus")
    app.type_in(app.panel("Set-up").controls["planning"].editor, "0")
    app.type_in(app.panel("Set-up").controls["epsilon"].editor, "1")
    assert tabs(app)[:3] == ["Learned", "Model", "Bonus"]
    app.click(app.view.layers.buttons["Model"])
    app.go_to(2999)
    assert pixels_of(app, theme.ALARM) == 0
    frame = app.go_to(3000)
    assert app.view.latest_world().tiles[3, 8] == Tile.FLOOR
    assert pixels_of(app, theme.ALARM) > 20
    table = app.panel("Model")
    table.refresh()
    assert table.summary.text().endswith("in red: 2")
    app.click(app.view.layers.buttons["Bonus"])
    bonuses = app.view.canvas.scene.layer.numbers
    assert bonuses[frame.shown.record.state[0], frame.shown.record.action] == 0
    longest = frame.learned_model.steps_since_tried.max()
    assert np.nanmax(bonuses) == pytest.approx(0.001 * longest**0.5)


def test_the_queue_is_numbered_on_the_grid_and_leads_the_table(start):
    app = start("cliff")
    app.choose("algorithm", "prioritized-sweeping")
    assert pixels_of(app, theme.WAITING) == 0
    queue = app.go_to(60).learned_model.queue
    assert len(queue) > 1 and pixels_of(app, theme.WAITING) > 50
    table = app.panel("Model")
    table.refresh()
    shown = [float(table.table.content.entry(row, 5).text) for row in range(len(queue))]
    assert shown == pytest.approx(queue["priority"], abs=0.01)


def test_a_jump_and_a_scheduled_change_are_drawn_and_undone(start):
    app = start("cliff")
    app.take("Brush", "Jump")
    app.drag((2, 0), (1, 4), (0, 7))
    picker = app.view.stage_picker
    assert not picker.stages.isVisible()
    menu = picker.menu.menu()
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    app.settle()
    app.type_in(picker.step_field, "20")
    app.take("Line", "Wall")
    app.drag((0, 7), (1, 7))
    first, second = app.session.config.world.stages
    assert first.jumps == {(2, 0): Jump((0, 7), 10.0)} and not first.has(Tile.WALL)
    assert not second.jumps and np.count_nonzero(second.tiles == Tile.WALL) == 2
    app.keys("t")
    assert not app.view.latest_world().has(Tile.WALL)
    assert app.go_to(20).config.world.has(Tile.WALL) and app.view.latest_world().has(Tile.WALL)
    assert not app.keys("z", CONTROL).config.world.has(Tile.WALL)
    assert app.session.config.world.change_steps == (20,)


def test_a_study_of_a_changing_world_offers_cumulative_reward_by_steps(start):
    app = start("shortcut-maze")
    form = StudyForm(app.window, study_from(app.session), "start")
    form.accept()
    study = form.accepted_study
    assert (study.steps, str(study.measure)) == (6000, "cumulative reward")
    form.unit.pick("episode")
    form.accept()
    assert (form.accepted_study.steps, form.accepted_study.episodes) == (0, 500)


def test_a_sweep_can_be_scored_by_the_end_of_its_runs(start):
    app = start("maze")
    swept = replace(study_from(app.session), sweeps={"alpha": (0.1, 0.5)}, score=(7, 9))
    form = StudyForm(app.window, swept, "start")
    for score, episodes in ("given", (7, 9)), ("tenth", (451, 500)), ("end", (500, 500)):
        form.score.pick(score)
        form.accept()
        assert form.accepted_study.score == episodes

"""Playing, stepping and resetting, through the toolbar and the keys."""

import numpy as np
import pytest
from PySide6.QtCore import QLocale, Qt

import tdlab
from tdlab.tape.tape import TERMINATED
from tests.support.driver import CONTROL


def same(one, other):
    return np.array_equal(one, other, equal_nan=True)


@pytest.mark.parametrize("world", ["cliff", "mountain-car"])
def test_the_window_learns_what_the_api_learns(start, world):
    app = start(world, compiling=True)
    assert "tdlab" in app.window.windowTitle()
    app.keys("...")
    app.play(300)
    app.window.toolbar.speed.setValue(99)
    app.keys(" ")
    app.wait(lambda: app.session.worker.compiled and app.frame.step > 50_000)
    app.keys(" ,.,")
    run = tdlab.Run(world, "q-learning")
    run.advance(steps=app.frame.step)
    assert same(app.frame.values, run.values)
    assert str(app.frame.explanation) == str(run.explain())


def test_back_restores_and_the_future_repeats(app):
    earlier = app.play(200)
    later = app.keys("." * 5)
    assert later.step == earlier.step + 5
    assert same(app.keys("," * 5).values, earlier.values)
    assert same(app.keys("." * 5).values, later.values)


def test_to_the_end_of_the_episode(app):
    for episode in 1, 2:
        app.click(app.window.toolbar.buttons["end"])
        app.wait(lambda: not app.session.playback.playing)
        assert (app.frame.episode, app.frame.explanation.record.ending) == (episode, TERMINATED)


def test_reset_keeps_parameters_and_seed_and_new_seed_does_not(app):
    config = app.panel("Set-up")
    app.type_in(config.controls["alpha"].editor, "0.25")
    first = app.keys("." * 30)
    assert app.keys("r", CONTROL).step == 0
    assert same(app.keys("." * 30).values, first.values)
    assert app.click(config.new_seed).step == 0
    assert app.frame.config.settings["alpha"] == 0.25
    assert config.controls["seed"].editor.text() == str(app.frame.config.seed) != "0"


def test_keys_work_after_any_control(app):
    config, toolbar = app.panel("Set-up"), app.window.toolbar
    controls = toolbar.buttons["reset"], toolbar.speed, config.world, app.panel("Trace").table
    for control in *controls, config.controls["alpha"].slider, config.more.heading:
        control.setFocus()
        before = app.frame.step
        assert app.keys("..,").step == before + 1
        app.keys(" ")
        assert app.session.playback.playing
        app.keys(" ")
        assert not app.session.playback.playing


@pytest.mark.parametrize("locale", ["de_DE", "sv_SE", "en_US"])
def test_in_a_field_the_keys_type_until_enter(app, locale):
    QLocale.setDefault(QLocale(locale))
    try:
        config = app.panel("Set-up")
        app.click(config.rules.heading)
        app.type_in(config.controls["alpha"].editor, "0,1")
        app.type_in(config.controls["gamma"].editor, " 0.9")
        frame = app.type_in(config.controls["step_reward"].editor, "-1,5")
    finally:
        QLocale.setDefault(QLocale.c())
    assert (frame.step, app.session.playback.playing) == (0, False)
    assert (frame.config.settings["alpha"], frame.config.settings["gamma"]) == (0.1, 0.9)
    assert frame.config.world.step_reward == -1.5
    assert app.keys(".").step == 1


def test_a_bad_number_is_refused_in_place(app):
    control = app.panel("Set-up").controls["alpha"]
    assert app.type_in(control.editor, "7").config.settings["alpha"] == 0.5
    assert control.error.isVisible()
    assert "from 0 to 1" in control.error.text()


def test_a_parameter_changes_while_it_learns_and_back_crosses_that(app):
    alpha = app.panel("Set-up").controls["alpha"]
    app.keys("...")
    alpha.slider.setFocus()
    app.keys([Qt.Key.Key_PageUp])
    assert app.keys(".").explanation.update.alpha == 0.6
    app.keys(",,")
    assert alpha.editor.text() == "0.5"
    assert app.keys("..").explanation.update.alpha == 0.6


def test_only_the_parameters_that_apply_are_shown(app):
    def shown():
        return {name for name, each in app.panel("Set-up").controls.items() if each.isVisible()}

    assert shown() == {"motion", "policy", "alpha", "gamma", "epsilon", "seed"}
    app.choose("algorithm", "sarsa-lambda")
    app.choose("policy", "softmax")
    assert shown() == {"motion", "policy", "alpha", "gamma", "temperature", "lambda", "seed"}
    app.choose("algorithm", "td")
    assert shown() == {"motion", "policy", "alpha", "gamma", "seed"}
    app.choose("world", "random-walk")
    assert shown() == {"alpha", "gamma", "seed"}


def test_divergence_pauses_and_reset_recovers(start):
    app = start("mountain-car")
    app.choose("algorithm", "sarsa")
    for name, value in ("normalise", False), ("width", 2.0), ("alpha", 1.0):
        app.session.learners.set_parameter(name, value)
    app.window.toolbar.speed.setValue(99)
    app.keys(" ")
    app.wait(lambda: not app.session.playback.playing)
    app.type_in(app.panel("Set-up").controls["alpha"].editor, "0.01")
    assert "diverged" in app.window.messages.notice.text()
    assert "α = 1 is too large" in app.window.messages.notice.text()
    app.keys("r", CONTROL)
    assert app.keys(".").step == 1
    assert not app.window.messages.notice.isVisible()


def test_a_click_on_a_button_commits_a_number_that_was_being_typed(app):
    field = app.panel("Set-up").controls["alpha"].editor
    field.setFocus()
    field.selectAll()
    app.keys("0.9")
    assert app.click(app.window.toolbar.buttons["step"]).explanation.update.alpha == 0.9
    assert app.keys(".").step == 2


def test_the_cars_step_cap_is_on_show(start):
    app = start("mountain-car")
    config = app.panel("Set-up")
    app.click(config.more.heading)
    cap = config.controls["max_steps"]
    assert cap.isVisible()
    assert cap.editor.text().replace(",", "") == "5000"


@pytest.mark.parametrize("algorithm", ["sarsa-lambda", "q-lambda", "td-lambda"])
def test_no_trace_outlives_a_reset_in_mid_episode(app, algorithm):
    app.choose("algorithm", algorithm)
    assert np.count_nonzero(np.nan_to_num(app.go_to(60).values)) > 1
    app.keys("r", CONTROL)
    frame = app.keys(".")
    update = frame.explanation.update
    assert np.argwhere(np.nan_to_num(frame.values)).tolist() == [[36, update.action]]


@pytest.mark.parametrize("locale", ["de_DE", "sv_SE"])
def test_numbers_survive_leaving_the_field_saving_and_reopening(start, tmp_path, locale):
    (path := tmp_path / "mine.world").write_text("tdlab world 1\nmap:\nS.G")
    QLocale.setDefault(QLocale(locale))
    try:
        app = start(path)
        config = app.panel("Set-up")
        app.click(config.rules.heading)
        for name, text in ("alpha", "0,1"), ("gamma", "0.1"), ("step_reward", "-1,5"):
            (field := config.controls[name].editor).setFocus()
            field.selectAll()
            app.keys([*text, Qt.Key.Key_Tab])
        left = app.frame.config
        app.keys("s", CONTROL)
        assert app.window.close()
        reopened = start(path).frame.config
    finally:
        QLocale.setDefault(QLocale.c())
    for each in left, reopened:
        assert (each.settings["alpha"], each.settings["gamma"]) == (0.1, 0.1)
        assert each.world.step_reward == -1.5

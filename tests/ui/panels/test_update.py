"""The Update panel: stepping through an update, predicting it and copying it."""

import numpy as np
from PySide6.QtGui import QGuiApplication

from tdlab.ui.widgets import theme
from tests.support.driver import count_colour, saving_to
from tests.support.panels import api_at, shows, step_by


def test_stepping_by_line_step_and_episode(app):
    lines = app.panel("Update").pseudocode
    step_by(app, "line")
    seen = []
    for _ in range(6):
        frame = app.keys(".")
        [current] = [line.part for line in lines.lines if line.current]
        seen.append(
            (current, frame.agent != (36,) or frame.moved is not None, np.nansum(frame.values) != 0)
        )
    parts = ["choose", "act", "target", "error", "write", "advance"]
    assert seen == [(part, index >= 1, index >= 4) for index, part in enumerate(parts)]
    assert np.nansum(app.keys(",,").values) == 0
    step_by(app, "step")
    assert shows(app.keys(".."), api_at(2))
    step_by(app, "episode")
    for _ in range(2):
        app.keys(".")
        app.wait(lambda: not app.session.playback.playing)
    assert app.keys(",").step == api_at(2000).lengths[0]


def test_the_updates_of_an_ending_are_stepped_one_at_a_time(start):
    app = start("driving-home")
    app.choose("algorithm", "mc-prediction")
    assert len(app.keys("....").waiting) == 4
    assert count_colour(app.view.canvas, theme.PENDING) > 50
    before, returns = [30, 35, 15, 10, 3], [43, 38, 23, 13, 3]
    for done in 1, 2, 3, 4, 5:
        frame = app.keys(".")
        assert frame.values[:5, 0].tolist() == returns[:done] + before[done:]
        assert (frame.step, len(frame.waiting), frame.explanation.update_number) == (
            5,
            5 - done,
            done,
        )
    chart = app.view.learner_grid.in_focus.picture
    assert chart.before.tolist() == [30, 40, 35, 40, 43, 43]
    assert chart.after.tolist() == [43] * 6
    assert app.keys(",,,").values[:5, 0].tolist() == returns[:2] + before[2:]
    assert app.keys(",,").step == 4
    assert app.keys("......").step == 6


def test_predict_hides_the_result_everywhere_until_it_is_found(app):
    before = app.go_to(899)
    update, quiz = api_at(900).explain().update, app.panel("Update").quiz
    frame = app.keys("p.")
    assert np.array_equal(frame.values, before.values, equal_nan=True)
    assert frame.recent.numbers[-1] == 899
    assert np.array_equal(frame.errors.means, before.errors.means)
    assert app.panel("Update").formula.accessibleName().count("?") == 3
    app.type_in(quiz.answer, f"{update.target:.3f}")
    assert "without α" in quiz.verdict.text()
    assert shows(app.type_in(quiz.answer, f"{update.new:.2f}"), api_at(900))
    assert quiz.verdict.text().startswith("Right")


def test_copying_and_exporting(app, tmp_path):
    app.go_to(30)
    app.window.commands["latex"].trigger()
    assert QGuiApplication.clipboard().text() == api_at(30).explain().latex
    app.answer(saving_to(tmp_path / "trace"))
    app.window.commands["trace"].trigger()
    app.settle()
    assert len((tmp_path / "trace.csv").read_text(encoding="utf-8").splitlines()) == 31

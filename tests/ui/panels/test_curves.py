"""Seeking and other futures, through the learning curve and the time bar."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.support.driver import LEFT
from tests.support.panels import api_at, shows


def test_typing_dragging_and_a_click_on_the_curve_go_to_that_moment(app):
    bar = app.window.time_bar
    assert shows(app.type_in(bar.step, "2,000"), api_at(2000))
    QTest.mouseClick(bar.scrubber, LEFT, pos=QPoint(round(bar.scrubber.x_of(500)), 16))
    assert shows(app.settle(), api_at(app.frame.step))
    assert app.frame.step == pytest.approx(500, abs=3)
    ends = api_at(2000).lengths.cumsum()
    assert app.type_in(bar.episode, "3").step == ends[2]
    plot = app.panel("Learning curve").plot
    QTest.mouseClick(plot.viewport(), LEFT, pos=app.spot_in(plot, 20, -100))
    assert app.settle().step == ends[19]


def test_a_change_in_the_past_leaves_a_future_to_return_to(app):
    bar = app.window.time_bar
    app.go_to(600)
    app.take("Brush", "Wall")
    app.drag((0, 5))
    old = app.go_to(1500)
    app.go_to(300)
    app.type_in(app.panel("Set-up").controls["alpha"].editor, "0.1")
    assert [(mark.step, mark.label) for mark in bar.scrubber.marks] == [(300, "α = 0.1")]
    assert app.panel("Learning curve").other_curves[0].xData.max() == old.episode - 1
    bar.futures.pick(next(iter(bar.futures.options)))
    assert np.array_equal(app.settle().values, old.values, equal_nan=True)
    assert app.session.document.world is old.config.world


def test_a_long_seek_shows_progress_and_can_be_cancelled(app):
    app.session.playback.seek(10**9)
    app.wait(app.window.time_bar.cancel.isVisible)
    app.click(app.window.time_bar.cancel)
    assert not app.window.time_bar.cancel.isVisible()
    assert shows(app.frame, api_at(app.frame.step))


def test_an_edit_is_marked_in_the_episode_in_which_it_was_made(app):
    episode = app.go_to(600).episode
    app.take("Brush", "Wall")
    app.drag((0, 5))
    app.go_to(1200)
    panel = app.panel("Learning curve")
    app.wait(lambda: panel.edit_lines.positions)
    [position] = panel.edit_lines.positions
    assert episode - 1 <= position <= episode


def test_sweeps_are_plotted_as_they_are_and_the_planner_stays_with_its_world(start):
    app = start("gambler")
    frame = app.go_to(1000)
    panel = app.panel("Learning curve")
    panel.draw(frame)
    assert app.window.toolbar.buttons["end"].text() == "Sweep"
    assert not {"Episode", "Other methods"} & set(app.window.docks.offered_panels())
    assert np.array_equal(panel.mean.getData()[1][::-1], frame.curve.means[:, 0])
    panel.draw(app.choose("world", "maze"))
    assert (app.frame.config.algorithm, panel.quantity.currentText()) == ("q-learning", "Auto")

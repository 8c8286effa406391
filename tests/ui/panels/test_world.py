"""The World panel, with the views of several kinds of world."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tdlab.io.formats import read_world
from tdlab.io.resolve import built_in
from tdlab.ui.widgets import theme
from tdlab.worlds.finite.graph import Edge
from tests.support.driver import CONTROL, LEFT, count_colour, saving_to
from tests.support.panels import api_at, shows

Key = Qt.Key


def test_testing_the_greedy_policy_leaves_the_run_alone(app):
    app.go_to(5000)
    app.keys("g")
    app.answered()
    assert app.window.messages.news.text() == "The greedy path takes 13 steps. Exact return: −13."
    assert count_colour(app.view.canvas, theme.PATH) > 500
    assert shows(app.keys("."), api_at(5001))


def test_the_reference_is_labelled_as_an_approximation(start):
    app = start("mountain-car")
    app.click(app.view.tabs.buttons["Reference"])
    app.wait(lambda: app.session.solver.reference is not None)
    surface = app.view.learner_grid.in_focus.charts[0].surface
    assert "approximation" in surface.title
    assert 95 < surface.values.max() < 130


def test_drawing_a_graph_saving_and_reopening(app, tmp_path):
    app.keys("n", CONTROL | Qt.KeyboardModifier.ShiftModifier)
    canvas, inspector, notice = app.view.canvas, app.view.inspector, app.window.messages.notice

    def drag(start, end):
        QTest.mousePress(canvas, LEFT, pos=start)
        QTest.mouseMove(canvas, end)
        QTest.mouseRelease(canvas, LEFT, pos=end)
        return app.settle().config.world

    def at(place):
        return {**canvas.graph_geometry.centres, **canvas.graph_geometry.dots}[place].toPoint()

    def enter(row, column, text):
        QTest.mouseClick(
            inspector.table.viewport(),
            LEFT,
            pos=inspector.table.visualItemRect(inspector.table.item(row, column)).center(),
        )
        inspector.table.editItem(inspector.table.item(row, column))
        app.type_in(QApplication.focusWidget(), text)
        return app.settle().config.world  # a table commits its editor in the next turn

    drag(QPoint(200, 90), QPoint(200, 90))
    app.type_in(inspector.name, "far away")
    drag(at("far away"), QPoint(220, 70))
    assert (at("far away") - QPoint(220, 70)).manhattanLength() <= 3
    app.click(app.view.tools.buttons["Arrows"])
    drag(at(("s1", "a1")), at("far away"))
    assert "far away: has no action" in notice.text()
    drag(at("far away"), at("end"))
    enter(0, 3, "-4")
    enter(0, 4, "2")
    drag(at("s1"), at("end"))
    assert enter(0, 2, "0.7").faults == {("s1", "a1"): "chances sum to 1.2, not 1"}
    assert count_colour(canvas, theme.ALARM) > 50
    canvas.setFocus()  # in the table, a character would begin an edit
    assert app.keys(".").step == 0
    enter(1, 2, "3/10")
    enter(0, 5, "0.25")
    world = enter(2, 5, "0.75")
    assert world.edges == (
        Edge("s1", "a1", "end", 0.7, 1),
        Edge("s1", "a1", "far away", 0.3),
        Edge("far away", "a1", "end", 1, -4, 2),
        Edge("s1", "a2", "end"),
    )
    app.choose("algorithm", "td")
    assert app.solved().solution.start_value == pytest.approx(0.25 * (0.7 + 0.3 * 0.9 * -4))
    canvas.setFocus()
    app.play(30)
    app.answer(saving_to(tmp_path / "graph.world"))
    app.keys("s", CONTROL)
    assert read_world(tmp_path / "graph.world").plays_like(world)
    drag(at("far away"), at("far away"))
    assert len(app.keys([Qt.Key.Key_Delete]).config.world.nodes) == 2
    assert app.keys("z", CONTROL).config.world.plays_like(world)


def test_editing_a_built_in_graph_keeps_the_values_by_name(start):
    app = start("track")
    learned = app.play(30).values
    app.click(app.window.docks.world.draw_button)
    app.view.canvas.select("s4")
    frame = app.click(app.view.inspector.remove)
    assert np.isnan(frame.values[0, 1])  # a2 led from s3 to s4
    assert np.array_equal(frame.values[:, 0], learned[1:, 0])
    assert len(built_in("track").nodes) == 5


def test_the_random_walk_shows_estimates_against_true_values(start):
    app = start("random-walk")
    states = app.panel("Set-up").controls["states"]
    app.click(app.panel("Set-up").rules.heading)
    app.type_in(states.editor, "8")
    assert "odd" in states.error.text()
    app.type_in(states.editor, "19")
    frame = app.play(100)
    app.solved()
    learned, exact = app.view.learner_grid.in_focus.picture.lines
    assert learned.heights[1:-1].tolist() == frame.values[1:-1, 0].tolist()
    assert exact.heights[1:-1] == pytest.approx(np.arange(-9, 10) / 10)


def test_blackjacks_charts(start):
    app = start("blackjack")
    app.choose("algorithm", "mc-prediction")
    assert app.panel("Set-up").controls["policy"].editor.currentText() == "Stick on 20 or 21"
    app.click(app.view.layers.buttons["Exact"])
    app.solved()
    shown = app.view.learner_grid.in_focus.picture.shown
    assert shown.by_state[111] == pytest.approx(-0.277204, abs=1e-6)
    stick = shown.world.action_names.index("stick")
    assert np.array_equal(
        shown.policy[:200, stick].reshape(2, 10, 10)[1, :, 0], np.arange(12, 22) >= 20
    )

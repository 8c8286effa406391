"""Switching between runs, and undoing that."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tdlab.io.episodes.reading import episodes_world
from tdlab.ui.session.document import Document, built_in_document
from tdlab.ui.worker.run_cache import RUNS_KEPT
from tests.support.driver import CONTROL


def test_reset_can_be_undone(app):
    app.go_to(300)
    app.go_to(100)
    app.session.learners.set_parameter("alpha", 0.2)
    values = app.go_to(200).values.tobytes()
    assert app.keys("r", CONTROL).step == 0
    app.keys("r", CONTROL)  # which has nothing to forget, and so is no step to undo
    frame = app.keys("z", CONTROL)
    assert (frame.step, frame.values.tobytes(), len(app.session.worker.timeline.futures)) == (
        200,
        values,
        2,
    )


def test_undo_returns_to_a_run_however_many_came_after_it(app):
    app.go_to(40)
    app.session.learners.set_parameter("alpha", 0.2)
    values = app.go_to(90).values.tobytes()
    for seed in range(1, RUNS_KEPT + 3):
        app.session.learners.set_seed(seed)
    app.keys("z" * (RUNS_KEPT + 2), CONTROL)
    app.wait(lambda: app.frame.step == 90)
    assert app.frame.values.tobytes() == values


def test_ones_own_world_keeps_its_parameters(app):
    mine = Document("Mine", episodes_world("s a 1 t b 2", "typed", "Mine"), None)
    app.session.runs.open(mine)
    app.session.learners.set_parameter("gamma", 0.9)
    app.session.runs.open(built_in_document("cliff"))
    app.session.runs.open(mine)
    assert app.session.config.settings["gamma"] == 0.9


def test_a_future_of_the_run_before_cannot_be_returned_to(app):
    app.go_to(9)
    old = app.session.worker.timeline.future
    app.session.runs.reset()
    app.session.runs.return_to(old)
    assert (app.settle().step, len(app.session.worker.timeline.futures)) == (0, 1)


def test_a_tool_of_the_view_on_show_cannot_edit_the_next_world(start):
    app, blackjack = start("track"), built_in_document("blackjack")
    app.click(app.window.docks.world.draw_button)
    canvas = app.view.canvas
    app.session.runs.open(blackjack)
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=QPoint(2, 2))
    assert app.settle().config.world is blackjack.saved

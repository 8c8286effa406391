"""Choosing the agent's actions by keys, buttons and clicks."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import tdlab
from tdlab.worlds.finite.tic_tac_toe import free_squares, result_of
from tests.support.driver import CONTROL, LEFT, saving_to

Key = Qt.Key


def test_driving_by_keys_and_clicks(app):
    app.choose("algorithm", "sarsa")
    frame = app.keys(["d", Key.Key_Up])
    assert (frame.agent, np.nansum(frame.values)) == ((24,), 0)
    assert app.keys([Key.Key_Right]).previous_step.reads == [((24,), 1)]
    assert app.click_at(1.5, 1.5).previous_step.reads == [((25,), 0)]
    assert app.click_at(2.5, 11.5).agent == (35,)
    assert app.click(app.window.docks.world.drive_bar.buttons[2]).values[35, 2] == -0.5
    assert app.keys(["d", Key.Key_Up]).step == 4


def test_the_cars_plane_places_it_and_its_rules_are_saved(start, tmp_path):
    app = start("mountain-car")
    plot = app.view.plane.plot
    app.keys("d")
    QTest.mouseClick(plot.viewport(), LEFT, pos=app.spot_in(plot, 0.2, 0.03))
    assert app.keys([Key.Key_Right]).explanation.record.state == pytest.approx(
        (0.2, 0.03), abs=0.01
    )
    app.click(app.panel("Set-up").rules.heading)
    app.type_in(app.panel("Set-up").controls["force"].editor, "0.002")
    app.answer(saving_to(tmp_path / "strong.world"))
    app.keys("s", CONTROL)
    assert tdlab.Run(tmp_path / "strong.world", "sarsa").config.world.force == 0.002


def test_playing_tic_tac_toe_against_the_learner(start):
    app = start("tic-tac-toe")
    app.click(app.view.layers.buttons["Exact"])
    app.solved()
    boards = app.view.learner_grid.in_focus.picture
    app.click(boards.new_game)
    while not result_of(board := boards.game.board):
        assert board.count("X") == board.count("O") + 1
        QTest.mouseClick(
            boards.game, LEFT, pos=boards.game.square(free_squares(board)[-1]).center().toPoint()
        )
    assert (result_of(board), boards.status.text(), app.frame.step) == (
        "X wins",
        "The learner wins.",
        0,
    )

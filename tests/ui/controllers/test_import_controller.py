"""Pasted and dropped maps, and Gymnasium's environments."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMessageBox

from tdlab.worlds.finite.tiles import Tile
from tests.support.driver import LEFT, PLAIN, shades


def test_a_pasted_map_is_previewed_and_its_legend_changed(app):
    def choose(dialog):
        assert "csv or as csv-inverted" in dialog.error.text()
        dialog.legend.pick("csv-inverted")
        assert "2 walls" in dialog.facts.text()
        dialog.symbols["G"].pick(Tile.HOLE)
        dialog.controls["slip"].editor.show_value(0.25)
        dialog.accept()

    QGuiApplication.clipboard().setText("S\t1\t0\n0\t1\tG\n")
    app.answer(choose)
    app.window.commands["paste"].trigger()
    app.wait(lambda: app.session.document.title == "Pasted")
    world = app.settle().config.world
    assert (world.tiles[1].tolist(), world.slip) == ([Tile.WALL, Tile.FLOOR, Tile.HOLE], 0.25)


def test_a_pasted_table_of_numbers_is_asked_about_and_its_preview_shows_what_was_skipped(app):
    def say_what_it_is(dialog):
        assert list(dialog.options) == ["rewards", "episodes"]
        dialog.options["rewards"].click()
        dialog.accept()

    def confirm(dialog):
        assert "skipped line 1" in dialog.notices.text()
        assert "1 goal with reward 4" in dialog.facts.text()
        dialog.accept()

    QGuiApplication.clipboard().setText("My rewards\n-0.5 -0.5 4\n-0.5 -0.5 -4")
    app.answer(say_what_it_is, confirm)
    app.window.commands["paste"].trigger()
    app.wait(lambda: app.session.document.title == "Pasted")
    assert app.settle().config.world.step_reward == -0.5


def test_what_is_skipped_in_a_file_without_a_preview_is_told_in_a_message(app):
    app.window.file_controller.open_text("For Monday\ntdlab world 1\nmap:\nS.G")
    [message] = app.window.findChildren(QMessageBox)
    assert "skipped line 1" in message.text()
    message.close()


def test_a_dropped_map_asks_for_its_start(app, tmp_path):
    (path := tmp_path / "a.map").write_text("type octile\nheight 2\nwidth 3\nmap\n...\n.@.\n")
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    app.answer(lambda dialog: dialog.accept())
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    app.wait(lambda: "no start" in app.window.messages.notice.text())
    app.drag((1, 0))
    assert app.settle().config.world.tiles[1, 0] == Tile.START
    app.wait(lambda: "no goal" in app.window.messages.notice.text())


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4", "Blackjack-v1", "CartPole-v1"])
def test_an_environment_shows_in_every_panel(start, name):
    app = start(f"gym:{name}")
    app.go_to(150)
    app.session.interaction.click(app.frame.explanation.record.state)
    app.keys("g")
    app.keys("d")
    app.session.interaction.drive(1)
    for card in app.window.docks.cards:
        app.panel(card)
        app.answered()
        assert shades(app.window.docks.cards[card]) > 1
    assert app.frame.step == 151
    if app.session.config.approximate:
        app.session.learners.set_parameter("values", "network")
        app.keys("d")
        app.go_to(5)
        app.answered()
        assert shades(app.panel("Features").network) > 1


def test_an_environment_is_opened_with_keywords_and_says_why_it_has_no_exact_values(app):
    def typing(text):
        def reply(dialog):
            dialog.setTextValue(text)
            dialog.accept()

        return reply

    def read(dialog):
        messages.append(dialog.text())
        dialog.accept()

    messages = []
    rows = ["S" + "F" * 199, "F" * 199 + "G"]  # longer than a file's name can be
    app.answer(typing(f"FrozenLake-v1 desc={rows} is_slippery=False"))
    app.window.import_controller.ask_for_environment()
    app.settle()
    assert (app.session.config.world.shape, app.session.config.world.slip) == ((2, 200), 0)
    for count, keyword in enumerate(["is_rany=True", "fickle_passenger=True"], 1):
        app.answer(typing(f"Taxi-v4 {keyword}"), read)
        app.window.import_controller.ask_for_environment()
        app.wait(lambda count=count: len(messages) == count)
    assert "Did you mean is_rainy" in messages[0]
    assert "no exact values" in messages[1] and "fickle passenger" in messages[1]

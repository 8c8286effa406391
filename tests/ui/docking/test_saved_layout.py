import json

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tdlab.ui.app.window import LAYOUT
from tdlab.ui.docking.default_layouts import lesson_layout
from tests.support.driver import LEFT, pixels


def arrangement(app):
    def names(tree):
        return tree[1] if tree[0] == "dock" else [tree[0], *map(names, tree[1])]

    state = json.loads(app.window.docks.area.saved_layout())
    return names(state["main"]), [names(each["main"]) for each, _ in state["float"]]


def test_docks_move_float_are_remembered_and_reset(start):
    app = start()
    usual, cards = arrangement(app), app.window.docks.cards
    QTest.mouseDClick(cards["Update"].label, LEFT)
    app.window.docks.area.moveDock(cards["Table"], "bottom", cards["Set-up"])
    moved = arrangement(app)
    assert moved[1] == [["vertical", "Update"]]
    cards["Update"].window().activateWindow()
    app.wait(cards["Update"].isActiveWindow)
    assert app.keys(".").step == 1
    app.window.close()

    again = start()
    assert arrangement(again) == moved
    again.window.commands["layout"].trigger()
    assert arrangement(again) == usual
    QTest.mouseDClick(again.window.docks.cards["World"].label, LEFT)
    again.window.docks.cards["World"].window().close()
    assert again.window.docks.cards["World"].window() is again.window
    again.window.commands["layout"].trigger()
    assert arrangement(again) == usual
    again.settle()
    assert (
        sum(card.isVisible() for card in again.window.docks.cards.values()) == 3
    )  # one of each group, but for the folded one


@pytest.mark.parametrize("damage", [("Trace", "Gone"), ('"index": 0', '"index": 9'), ("[", "{")])
def test_an_outdated_layout_gives_the_usual_one(start, damage):
    app = start()
    usual, saved = arrangement(app), app.window.docks.area.saved_layout()
    app.window.close()
    app.window.settings.setValue(LAYOUT, saved.replace(*damage))
    app.window.settings.sync()
    assert arrangement(start()) == usual


def test_a_panel_that_floated_and_was_docked_again_is_remembered(start):
    app = start()
    usual, cards = arrangement(app), app.window.docks.cards
    QTest.mouseDClick(cards["Update"].label, LEFT)
    assert arrangement(app)[1] == [["vertical", "Update"]]
    app.window.docks.area.moveDock(cards["Update"], "bottom", cards["Set-up"])
    docked = arrangement(app)
    assert docked[1] == []
    assert docked != usual
    app.window.close()
    assert arrangement(start()) == docked


def test_rearranging_builds_no_hidden_panel_and_keeps_a_lone_card_s_paper(app):
    cards = app.window.docks.cards
    app.window.docks.arrange(lesson_layout(["World"]))
    app.settle()
    assert cards["Why"]._content is None
    spot = cards["Lessons"].mapTo(app.window, QPoint(200, 10))  # beside its title
    assert pixels(app.window)[spot.y(), spot.x()].tolist() == [255, 255, 255]

"""The room that the world gets, and what may take it."""

import json

import pytest
from PySide6.QtCore import QPoint, QRect

from tdlab.ui.docking.default_layouts import lesson_layout
from tests.support.text_layout import text_faults


def place_of(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def shown_panels(app):
    return {name for name, card in app.window.docks.cards.items() if card.isVisible()}


@pytest.mark.parametrize("size", [(1366, 768), (1440, 900), (1920, 1080)])
def test_the_maze_has_a_third_of_the_window_before_and_after_it_learns(start, size):
    app = start("maze")
    app.window.resize(*size)
    for step in 0, 3000:
        app.go_to(step)
        app.wait(lambda step=step: ("Learning curve" in shown_panels(app)) == (step > 0))
        app.settle()
        assert 9 * 6 * app.view.canvas.viewport.cell_size**2 >= size[0] * size[1] / 3


def test_drawing_tools_show_only_while_drawing(app):
    draw, palette = app.window.docks.world.draw_button, app.view.palette_bar
    states = [(draw.isChecked(), palette.isVisible())]
    app.click(draw)
    states.append((draw.isChecked(), palette.isVisible()))
    app.keys("t")
    assert [*states, (draw.isChecked(), palette.isVisible())] == [(0, 0), (1, 1), (0, 0)]
    app.choose("world", "mountain-car")
    assert not draw.isVisible()


def test_the_curve_gives_way_to_the_drawing_tools_where_the_maze_needs_the_room(start):
    app = start("maze")
    app.window.resize(1366, 768)
    app.go_to(3000)
    draw = app.window.docks.world.draw_button
    for text, has_curve in ("Done", False), ("Draw", True):
        app.click(draw)
        app.wait(lambda has_curve=has_curve: ("Learning curve" in shown_panels(app)) == has_curve)
        app.settle()
        assert draw.text() == text
        assert 9 * 6 * app.view.canvas.viewport.cell_size**2 >= 1366 * 768 / 3


def test_the_lower_tabs_are_folded_while_empty_and_then_as_the_user_leaves_them(start):
    app = start()
    cards = app.window.docks.cards
    assert app.keys("...").step == 3 and shown_panels(app) == {"Set-up", "World", "Update"}
    app.go_to(2000)
    app.wait(cards["Learning curve"].isVisible)
    app.click(cards["Learning curve"].controls.fold)
    app.go_to(2500)
    assert not cards["Learning curve"].isVisible()
    app.window.close()
    again = start()
    again.go_to(2000)
    assert shown_panels(again) == {"Set-up", "World", "Update"}
    assert again.panel("Table").height() > 200


@pytest.mark.parametrize("name", ["World", "Set-up", "Why", "Table"])
def test_one_click_fills_the_window_and_another_returns(app, name):
    app.panel(name)
    app.settle()
    docks = app.window.docks
    before = {each: place_of(docks.cards[each]) for each in shown_panels(app)}
    app.click(docks.cards[name].controls.maximise)
    assert shown_panels(app) == {name}
    assert docks.cards[name].group.size() == docks.area.size()
    app.click(docks.cards[name].controls.maximise)
    assert {each: place_of(docks.cards[each]) for each in shown_panels(app)} == before


def test_asking_why_ends_a_maximised_world_and_it_is_not_saved(start):
    app = start()
    app.keys("m")
    assert shown_panels(app) == {"World"}
    app.click_at(1.25, 2.5)
    assert shown_panels(app) == {"Set-up", "World", "Why"}
    width = app.window.docks.cards["Why"].width()
    app.keys("m")
    app.window.close()
    assert start().window.docks.cards["Why"].width() == pytest.approx(width, abs=30)


def test_a_long_message_is_whole_and_moves_and_covers_nothing(app):
    window = app.window
    window.resize(1280, 720)
    app.keys(".")
    others = app.view.canvas, window.toolbar, window.menuBar(), window.docks.area
    before = [place_of(each) for each in others]
    app.session.worker.notice = "This is a sentence of a long warning. " * 7
    window.messages.refresh()
    window.layout().activate()
    app.qtbot.wait(10)
    notice = window.messages.notice
    assert notice.isVisible() and not window.start_card.isVisible()
    assert [place_of(each) for each in others] == before
    assert not any(place_of(notice).intersects(each) for each in before)
    assert text_faults(window.messages) == []


def test_the_layout_of_an_earlier_version_is_not_used(start):
    app = start()
    app.window.close()
    app.window.settings.clear()
    app.window.settings.setValue("layout", json.dumps(lesson_layout(["World"])))
    app.window.settings.sync()
    assert shown_panels(start()) == {"Set-up", "World", "Update"}

"""Everything can be done without a mouse."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from tdlab.ui.widgets.buttons import accepts_tab_focus
from tdlab.worlds.finite.tiles import Tile

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier
ENTER = [Key.Key_Return]


def tab_to(widget):
    widget.setFocus(Qt.FocusReason.TabFocusReason)


def to_the_corner(app):
    tab_to(app.view.canvas)
    app.keys([Key.Key_Up] * 4 + [Key.Key_Left] * 12)


def test_tab_reaches_every_control_and_f6_every_panel(app):
    reached, seen = set(), set()
    for _ in range(150):
        QTest.keyClick(QApplication.focusWidget(), Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    missed = {
        each for each in app.window.findChildren(QWidget) if accepts_tab_focus(each)
    } - reached
    # The arrow keys move within a group of which one is down.
    assert [each for each in missed if not (hasattr(each, "group") and each.group())] == []
    for _ in app.window.docks.offered_panels():
        app.keys([Key.Key_F6])
        seen |= {
            n
            for n, c in app.window.docks.cards.items()
            if c.isAncestorOf(QApplication.focusWidget())
        }
    assert seen == set(app.window.docks.offered_panels())


def test_asking_why_and_painting(app):
    to_the_corner(app)
    app.keys([Key.Key_Down, Key.Key_Right, Key.Key_Right, *ENTER])
    assert app.session.interaction.value_ref[:2] == ((1, 2), "up")
    tab_to(app.view.palette_bar.tools.buttons["Box"])
    app.keys(ENTER)
    to_the_corner(app)
    app.keys(ENTER, SHIFT)
    app.keys([Key.Key_Right, Key.Key_Right, *ENTER, Key.Key_Left, Key.Key_Delete])
    assert np.argwhere(app.frame.config.world.tiles == Tile.WALL).tolist() == [[0, 0], [0, 2]]


def test_an_arrow_is_drawn_in_a_graph(start):
    app = start("track")
    before = app.session.config.world
    app.click(app.window.docks.world.draw_button)
    app.click(app.view.tools.buttons["Arrows"])
    tab_to(app.view.canvas)
    app.keys([Key.Key_Right] * 20 + [Key.Key_Left] * 20)
    app.keys(ENTER, SHIFT)
    added = app.keys([Key.Key_Right] * 20 + ENTER).config.world.edges
    assert len(added) == len(before.edges) + 1


def test_a_plot_and_the_table_take_enter(app):
    app.go_to(2000)
    tab_to(app.panel("Learning curve").plot)
    assert 0 < app.keys([Key.Key_Left, *ENTER]).step < 2000
    tab_to(app.panel("Table").table)
    app.keys([Key.Key_Down, Key.Key_Right, *ENTER])
    assert app.session.interaction.value_ref[:2] == ((0, 1), "right")


def test_an_open_menu_keeps_its_letters(app):
    menu = app.window.commands["notation"].parent()
    menu.popup(app.window.pos())
    QTest.keyClick(menu, "g")
    assert (app.window.appearance.gerstner, app.session.interaction.modes) == (
        True,
        set(),
    )


def test_no_two_items_of_a_menu_share_a_letter(app):
    for menu in {command.parent() for command in app.window.commands.values()}:
        letters = [
            each.text().partition("&")[2][:1].lower() for each in menu.actions() if each.text()
        ]
        assert sorted(letters) == sorted(set(letters) - {""}), menu.title()


def test_the_sheet_lists_every_shortcut(app):
    app.keys([Key.Key_F1])
    sheet = QApplication.activeModalWidget()
    text = " ".join(each.text() for each in sheet.findChildren(QLabel))
    keys = {each.shortcut().toString() for each in app.window.commands.values()} - {"", "F1"}
    assert [each for each in keys if f"<b>{each}</b>" not in text] == []
    sheet.reject()


def test_t_takes_up_the_brush_and_puts_it_down(app):
    tools = app.view.palette_bar.tools
    assert [app.keys("t") and tools.value for _ in range(2)] == ["Brush", "Inspect"]


def test_the_marker_starts_at_the_last_click(app):
    app.click_at(1.25, 9.5)
    app.view.canvas.setFocus()
    app.keys([Key.Key_Down, Key.Key_Down, Key.Key_Return])
    assert app.session.interaction.value_ref.location == (2, 9)


def test_panels_are_moved_without_a_mouse(app):
    def move(panel, place, other):
        def reply(dialog):
            for control, value in zip(dialog.controls.values(), (panel, place, other), strict=True):
                control.editor.pick(value)
            dialog.accept()

        app.answer(reply)
        app.window.commands["move"].trigger()
        app.settle()
        return (cards := app.window.docks.cards)[panel], cards[other]

    table, update = move("Table", "left", "Update")
    assert table.is_content_visible and update.is_content_visible
    assert (
        table.mapTo(app.window, table.rect().topRight()).x()
        < update.mapTo(app.window, update.rect().topLeft()).x()
    )
    table, world = move("Table", "floating", "World")
    assert table.window() is not app.window
    table, world = move("Table", "above", "World")
    assert (table.container(), table.is_content_visible, world.is_content_visible) == (
        world.container(),
        True,
        False,
    )
    assert not app.window.docks.area.tempAreas


def test_a_panel_is_resized_by_keys(app):
    app.window.docks.focus_panel("Learning curve")
    card = app.window.docks.cards["Learning curve"]
    sizes = [card.size()]
    for modifier in Qt.KeyboardModifier.NoModifier, SHIFT:
        app.keys([Key.Key_F8], modifier)
        sizes.append(card.size())
    usual, larger, smaller = sizes
    assert larger.width() > max(usual.width(), smaller.width()) + 10
    assert larger.height() > max(usual.height(), smaller.height()) + 10

"""Shortcuts suit each platform, and never take keys that are being typed."""

from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.widgets import keymap
from tdlab.ui.widgets.keyboard import focus_widget
from tdlab.worlds.finite.tiles import Tile

Key, Modifier = Qt.Key, Qt.KeyboardModifier
SINGLE_KEYS = "dpgetn.,"

# Keys that macOS itself takes, in Qt's notation: Ctrl is Command, and Meta is Control.
RESERVED_ON_MACOS = QKeySequence.listFromString(
    "Ctrl+M; Ctrl+Alt+M; Ctrl+H; Ctrl+Alt+H; Ctrl+W; Ctrl+,; Ctrl+`; Ctrl+Tab; Ctrl+?; Ctrl+Space; "
    "Ctrl+Alt+Space; Ctrl+Alt+D; Ctrl+Alt+Esc; Ctrl+Shift+Q; Ctrl+Shift+3; Ctrl+Shift+4; "
    "Ctrl+Shift+5; Ctrl+Alt+8; Ctrl+Alt+=; Ctrl+Alt+-; Ctrl+F5; Ctrl+Meta+F; Ctrl+Meta+Q; "
    "Meta+Space; Meta+Left; Meta+Right; Meta+Up; Meta+Down; F11"
)
NEED_FN = {Key.Key_PageUp, Key.Key_PageDown, Key.Key_Home, Key.Key_End, Key.Key_Delete}
NEED_FN |= {getattr(Key, f"Key_F{number}") for number in range(1, 13)}


def type_keys(app, keys):
    """Send keys where the window system would: to an open popup, or else to the focus widget."""
    for key in keys:
        popup = QApplication.activePopupWidget()
        if popup is None and QApplication.focusWidget() is None:  # a popup has just closed
            app.window.activateWindow()
            app.wait(app.window.isActiveWindow)
        target = (popup.focusWidget() or popup) if popup else QApplication.focusWidget()
        QTest.keyClick(target or app.window, key)
    app.settle()


def record_commands(app):
    fired = []
    for name, action in app.window.commands.items():
        action.triggered.connect(lambda _=False, name=name: fired.append(name))
    return fired


def test_the_shortcuts_of_each_platform(app, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs/keys.md").read_text(encoding="utf-8")
    keys = {}
    for platform in "linux", "win32", "darwin":
        monkeypatch.setattr(keymap, "PLATFORM", platform)
        shortcuts = [found for name in app.window.commands if (found := keymap.shortcuts_for(name))]
        keys[platform] = [key for found in shortcuts for key in found]
        assert len(shortcuts) == len(keymap._DEFAULT_KEYS)
        assert len(set(keys[platform])) == len(keys[platform])
        assert all(key[0].key() != Key.Key_unknown for key in keys[platform])
        if platform == "darwin":
            assert [first for first, *_ in shortcuts if first[0].key() in NEED_FN] == []
    assert [key for key in keys["darwin"] if key in RESERVED_ON_MACOS] == []
    assert [key for key in keys["win32"] if "Ctrl+Alt" in key.toString()] == []
    assert [key.toString() for key in keys["linux"] if f"`{key.toString()}`" not in manual] == []


def test_a_window_with_the_keys_of_a_mac(start, monkeypatch):
    monkeypatch.setattr(keymap, "PLATFORM", "darwin")
    app = start()
    fired = record_commands(app)
    # macOS reports its arrow keys as part of the keypad.
    command = Modifier.ControlModifier | Modifier.KeypadModifier
    app.view.canvas.setFocus()
    app.keys([Key.Key_Right, Key.Key_Up], command | Modifier.AltModifier)
    assert fired == ["next panel", "larger"]
    app.session.lesson_state.open(find_lesson("summary"))
    app.settle()
    tips = " ".join(each.toolTip() for each in app.window.findChildren(QToolButton))
    assert keymap.native_name("Ctrl+Right") in tips
    roles = {name: action.menuRole() for name, action in app.window.commands.items()}
    assert roles.pop("quit") == QAction.MenuRole.QuitRole
    assert set(roles.values()) == {QAction.MenuRole.NoRole}


def test_backspace_erases_a_cell(app):
    app.click_at(3.5, 5.5)
    app.view.canvas.setFocus()
    assert app.frame.config.world.tiles[3, 5] == Tile.CLIFF
    app.keys([Key.Key_Down, Key.Key_Backspace])
    assert app.frame.config.world.tiles[3, 5] == Tile.FLOOR


def test_the_timeline_takes_the_platform_s_keys_for_start_and_end(app):
    app.go_to(50)
    scrubber, standard = app.window.time_bar.scrubber, QKeySequence.StandardKey
    for key, step in (standard.MoveToStartOfDocument, 0), (standard.MoveToEndOfDocument, 50):
        app.wait(lambda: scrubber.end == 50)
        QTest.keySequence(scrubber, QKeySequence(key))
        assert app.settle().step == step


@pytest.mark.parametrize(
    ("picker", "typed", "expected"), [("world", "Wind", "Wind"), ("algorithm", "Exp", "Expected")]
)
def test_typing_searches_an_open_list(app, picker, typed, expected):
    fired = record_commands(app)
    picker = getattr(app.panel("Set-up"), picker)
    picker.setFocus()
    picker.showPopup()
    type_keys(app, [*typed, Key.Key_Return])
    assert picker.currentText().startswith(expected)
    assert fired == []
    # Once it has closed, letters are commands again, and none changes the choice.
    type_keys(app, "sd")
    assert picker.currentText().startswith(expected)
    assert fired == ["drive"]


def test_lists_and_menus_keep_typed_keys(app):
    fired = record_commands(app)
    app.window.docks.focus_panel("Lessons")
    type_keys(app, "Driving h")
    assert app.panel("Lessons").list.currentItem().text().startswith("Driving home")
    # The menu bar of a Mac asks first, with an event that has no text.
    question = QKeyEvent(QEvent.Type.ShortcutOverride, Key.Key_D, Modifier.NoModifier)
    question.ignore()
    QApplication.sendEvent(QApplication.focusWidget(), question)
    assert question.isAccepted()
    field = app.window.time_bar.step
    for key in SINGLE_KEYS:
        field.setFocus()
        menu = field.createStandardContextMenu()
        menu.popup(app.window.pos())
        type_keys(app, key)
        menu.close()
    app.window.menuBar().setFocus()
    type_keys(app, "d")
    assert fired == []


def test_an_editable_table_keeps_typed_keys(start):
    app = start("track")
    app.click(app.window.docks.world.draw_button)
    app.view.canvas.select(next(edge.state for edge in app.session.config.world.edges))
    fired = record_commands(app)
    table = app.view.inspector.table
    table.setCurrentCell(0, 0)
    table.setFocus()
    type_keys(app, "dp")
    assert (QApplication.focusWidget().text(), fired) == ("dp", [])


def test_a_field_in_a_presentation_keeps_digits_and_escape(app):
    app.click_at(1.25, 2.5)
    app.keys(["d", Key.Key_F5])
    field = app.window.docks.raise_panel("Why").value
    app.answered()
    app.window.docks.presentation.setFocus()
    field.setFocus()
    assert focus_widget() is field
    field.selectAll()
    type_keys(app, "12")
    assert (field.text(), app.frame.step) == ("12", 0)
    type_keys(app, [Key.Key_Escape])
    assert app.window.docks.presentation is not None
    assert field.text() == "0"

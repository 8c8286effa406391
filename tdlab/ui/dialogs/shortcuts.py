"""The dialog that lists keyboard shortcuts and mouse gestures."""

import html
from collections.abc import Iterable, Iterator
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QMainWindow, QMenu

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.keymap import native_name
from tdlab.ui.widgets.layouts import column, fill, row, scrolling

Rows = Iterable[tuple[str, str]]  # (keys, effect)
NOT_IN_MENUS: dict[str, Rows] = {
    "In any panel": (
        ("Tab", "The next control"),
        ("Enter", "Press it"),
        (native_name("Alt+Down"), "Open a list"),
    ),
    "In a picture or plot": (
        ("Arrows", "Move the marker; with Shift, finely"),
        ("Enter", "Click there: ask why, or paint"),
        ("Shift+Enter", "Begin a drag, which Enter ends"),
        ("Delete, Backspace", "Erase a cell, or remove a state"),
    ),
    "While you drive": (("Arrows, 1 to 9", "Take an action"),),
    "With the mouse": (
        ("Click", "Ask why a value is what it is"),
        ("Drag", "Pan; while drawing, paint"),
        ("Right-drag", "Erase"),
        ("Wheel", "Zoom; a double click fits"),
        ("Drag a title", "Move a panel; a double click floats it"),
    ),
}
COLUMNS = (("Run", "Edit"), ("View", "File"), tuple(NOT_IN_MENUS))


def _shortcuts_in(menu: QMenu) -> Iterator[tuple[str, str]]:
    for action in menu.actions():
        if keys := native_name(action.shortcut()):
            yield keys, action.iconText().removesuffix("…")


def _table(groups: dict[str, Rows]) -> QLabel:
    lines = []
    for title, rows in groups.items():
        lines.append(
            f"<tr><th colspan=2 align=left style='color: {theme.ACCENT}'>{title}</th></tr>"
        )
        cells = (map(html.escape, each) for each in rows)
        lines += [
            f"<tr><td><b>{keys}</b>&nbsp;&nbsp;</td><td>{effect}</td></tr>"
            for keys, effect in cells
        ]
        lines.append("<tr><td></td></tr>")
    text = f"<table cellspacing=4>{''.join(lines)}</table>"
    return QLabel(text, alignment=Qt.AlignmentFlag.AlignTop)


def show_shortcuts(window: QMainWindow) -> None:
    """Open the list of the shortcuts in the window's menus, and of those in no menu."""
    groups = dict(NOT_IN_MENUS)
    for action in window.menuBar().actions():
        groups[action.iconText()] = _shortcuts_in(cast(QMenu, action.menu()))
    tables = (_table({name: groups[name] for name in names}) for names in COLUMNS)
    dialog = QDialog(window)
    dialog.setWindowTitle("Keys and mouse")
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    content = row(*tables, spacing=24)
    fill(dialog, column(scrolling(content), close, margins=(18, 14, 18, 14)))
    dialog.resize(content.sizeHint().width() + 50, min(640, content.sizeHint().height() + 80))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()

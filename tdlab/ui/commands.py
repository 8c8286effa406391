"""Every command, declared once with its menu and keys."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from tdlab.ui import dialogs
from tdlab.ui.typing_in import type_policy, type_starting_values, write_episodes

if TYPE_CHECKING:
    from tdlab.ui.window import Window

HELP = """Space plays and pauses.  .  steps.  ,  steps back.  E runs to the end of the episode.
Ctrl+R resets. Ctrl+Z undoes an edit, or a change of world or method.

In a grid, the wheel zooms. Drag with Inspect or the middle button to pan, and double-click \
to fit. Pick a tool to paint, also while the agent learns; right-drag erases.

Click a row of the trace to see that update. Drag a panel by its title to move it."""


class Command(NamedTuple):
    name: str
    title: str
    keys: str
    act: Callable[[], object]
    tip: str = ""


def _menus(window: Window) -> dict[str, list[Command | None]]:
    session, filing = window.session, window.filing
    return {
        "&File": [
            Command("new", "&New grid…", "Ctrl+N", lambda: window.start_drawing(filing.new)),
            Command("maze", "Generate a &maze…", "Ctrl+G", filing.new_maze),
            Command(
                "graph",
                "New &graph",
                "Ctrl+Shift+N",
                lambda: window.start_drawing(filing.new_graph),
            ),
            Command(
                "episodes",
                "Write out &episodes…",
                "Ctrl+E",
                lambda: write_episodes(window, session, True),
            ),
            Command("open", "&Open…", "Ctrl+O", filing.choose_and_open),
            None,
            Command("save", "&Save", "Ctrl+S", filing.save),
            Command("save as", "Save &as…", "Ctrl+Shift+S", lambda: filing.save(ask_where=True)),
            None,
            Command("quit", "&Quit", "Ctrl+Q", window.close),
        ],
        "&Edit": [
            Command("undo", "&Undo", "Ctrl+Z", session.undo_stack.undo),
            Command("redo", "&Redo", "Ctrl+Shift+Z; Ctrl+Y", session.undo_stack.redo),
            None,
            Command("resize", "Re&size the grid…", "", filing.resize),
            Command(
                "starting", "Starting &values…", "", lambda: type_starting_values(window, session)
            ),
            Command("policy", "Fixed &policy…", "", lambda: type_policy(window, session)),
            Command(
                "edit episodes", "&Episodes…", "", lambda: write_episodes(window, session, False)
            ),
        ],
        "&Run": [
            Command(
                "play",
                "&Play or pause",
                "Space",
                lambda: session.pause() if session.playing else session.play(),
            ),
            Command("step", "&Step", ".", lambda: session.move(1), "Take one step"),
            Command("back", "&Back", ",", lambda: session.move(-1), "Return to the step before"),
            Command("end", "To the &end of the episode", "E", lambda: session.play(True)),
            None,
            Command(
                "reset",
                "&Reset",
                "Ctrl+R",
                session.reset,
                "Forget what was learned; keep the world, parameters and seed",
            ),
        ],
        "&View": [
            Command("zoom in", "Zoom &in", "Ctrl++; Ctrl+=", lambda: window.world.zoom(1.25)),
            Command("zoom out", "Zoom &out", "Ctrl+-", lambda: window.world.zoom(0.8)),
            Command("fit", "&Fit the grid", "Ctrl+0", lambda: window.world.zoom(0)),
            None,
            Command("layout", "Reset &layout", "", window.reset_layout),
        ],
        "&Help": [Command("help", "&Keys and mouse", "F1", lambda: dialogs.inform(window, HELP))],
    }


def install(window: Window) -> dict[str, QAction]:
    actions = {}
    for title, commands in _menus(window).items():
        menu = window.menuBar().addMenu(title)
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            action = actions[command.name] = menu.addAction(command.title)
            action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
            action.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)  # floating docks too
            action.setToolTip(command.tip)
            action.triggered.connect(lambda _=False, act=command.act: _perform(act))
            window.addAction(action)
            if command.name == "open":
                _add_recent(window, menu)
    actions["play"].setAutoRepeat(False)
    return actions


def _perform(act: Callable[[], object]) -> None:
    if isinstance(typing := QApplication.focusWidget(), QLineEdit):
        typing.clearFocus()  # commits the number
    act()


def _add_recent(window: Window, menu: QMenu) -> None:
    recent = menu.addMenu("Open &recent")

    def list_files() -> None:
        recent.clear()
        for path in window.filing.recent():
            action = recent.addAction(str(path).replace("&", "&&"))
            action.triggered.connect(lambda _=False, path=path: window.filing.open(path))
        recent.setEnabled(not recent.isEmpty())

    menu.aboutToShow.connect(list_files)

"""Taking things out of the window: an update, a view, the trace."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from tdlab.inquiry.trace import export_trace
from tdlab.run import USUAL_TRACE
from tdlab.ui import dialogs
from tdlab.ui.model.player import Player
from tdlab.ui.model.session import Session
from tdlab.ui.pictures import FILTERS, save_picture

if TYPE_CHECKING:
    from tdlab.ui.window import Window


def copy_update(session: Session, as_latex: bool) -> None:
    if told := session.frame and session.frame.explanation:
        one = told.at(told.place - 1, told.line)
        QGuiApplication.clipboard().setText(one.latex if as_latex else str(one))


def ask_for_picture(window: Window, name: str) -> None:
    window.session.pause()
    panel = window.bring_up(name)

    def write(path: Path) -> None:
        QApplication.processEvents()
        save_picture(panel.figure, path)

    dialogs.save_as(window, f"{name.lower()}.png", FILTERS, write)


def ask_for_trace(window: Window, session: Session) -> None:
    session.pause()
    start = window.filing.usual_folder() / "trace.csv"
    if path := dialogs.ask_where(window, "Export the trace", start, "CSV (*.csv)"):
        session.post(lambda player: _export_trace(player, path))


def _export_trace(player: Player, path: Path) -> None:
    run = player.run
    first = max(1, run.step - USUAL_TRACE + 1)
    player.start("Exporting", export_trace(run.timeline, run.who, path, first, run.step))

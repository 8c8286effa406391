"""Taking things out of the window: an update, a view, numbers, the map."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from tdlab.files.maps.writing import export_map
from tdlab.run import Run
from tdlab.ui import dialogs, theme
from tdlab.ui.model.session import Session
from tdlab.ui.pictures import FILTERS, save_picture

if TYPE_CHECKING:
    from tdlab.ui.window import Window


def copy_update(session: Session, as_latex: bool) -> None:
    if told := session.frame and session.frame.explanation:
        one = replace(told.at(told.place - 1, told.line), notation=theme.look.notation)
        QGuiApplication.clipboard().setText(one.latex if as_latex else str(one))


def ask_for_picture(window: Window, name: str) -> None:
    window.session.pause()
    panel = window.bring_up(name)

    def write(path: Path) -> None:
        QApplication.processEvents()
        save_picture(panel.figure, path)

    dialogs.save_as(window, f"{name.lower()}.png", FILTERS, write)


def ask_for_numbers(window: Window, name: str, export: Callable[[Run, Path], None]) -> None:
    filters = "CSV (*.csv)" + ";;NumPy (*.npz)" * (name != "trace")
    dialogs.save_as(
        window,
        f"{name}.csv",
        filters,
        lambda path: window.filing.with_the_run(lambda run: export(run, path)),
    )


def ask_for_map(window: Window) -> None:
    def write(path: Path) -> None:
        losses = export_map(window.session.setup.world, path)
        dialogs.inform(window, f"In this form, {'; '.join(losses)}.")

    dialogs.save_as(window, "map.txt", "FrozenLake list (*.txt);;CSV (*.csv)", write)

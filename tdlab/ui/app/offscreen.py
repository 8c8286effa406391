"""Draws a panel, a figure or a worksheet to a file, without opening a window.

Each `size` is as the user gave it: anything that `PIXELS` parses, or None for the default.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from tdlab.api.run import Run
from tdlab.config.value_ref import ValueRef
from tdlab.core.catalogue import PIXELS
from tdlab.core.errors import InputError, unknown
from tdlab.core.panels import PANELS, VIEWS
from tdlab.experiments.figures import Figure
from tdlab.teaching.homework.worksheet import WorksheetSet
from tdlab.teaching.lessons.figures.panel import switches_in
from tdlab.ui.controllers import gif_export
from tdlab.ui.docking.default_layouts import BESIDE
from tdlab.ui.panels.study.figure_view import save_figure
from tdlab.ui.session.document import Document
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.views.worksheet_pdf import save_worksheets
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.panel_state import set_switches
from tdlab.ui.widgets.pictures import check_suffix, save_picture

LANDSCAPE_SIZE = 900, 540
PORTRAIT_SIZE = 480, 760


def export_figure(figure: Figure, path: Path, size: object) -> None:
    ensure_application()
    save_figure(figure, path, PIXELS.parse(size or PIXELS.default))


def export_worksheet(sheets: WorksheetSet, path: Path) -> Path:
    """Write a worksheet and its key, and return the path of the key."""
    ensure_application()
    return save_worksheets(sheets, path)


def export_view(run: Run, path: Path, view: str, size: object, value_ref: ValueRef | None) -> None:
    """Save a picture of one panel at the run's current step, with `value_ref` selected."""
    check_suffix(path)
    with _offscreen_panel(run, view, size, value_ref) as panel:
        save_picture(panel.figure, path)


def export_gif(run: Run, path: Path, view: str, size: object, first: int, frames: int) -> None:
    """Record one panel from step `first` up to the run's current step, where the run stays."""
    if path.suffix.lower() != ".gif":
        raise InputError(f"A recording is written as .gif, not as {path.name}.")
    steps = gif_export.spread_steps(first, run.step, int(gif_export.FRAME_COUNT.parse(frames)))
    try:
        with _offscreen_panel(run, view, size, None) as panel:
            gif_export.save_gif(
                list(gif_export.capture_frames(panel.session, panel.figure, steps)), path
            )
    finally:
        run.seek(steps[-1])


def ensure_application() -> None:
    """Start Qt without a display, unless it is running already."""
    app = QApplication.instance()
    if app is None:
        platform = ["-platform", "offscreen"] if os.name == "posix" else []
        theme.install(QApplication(["tdlab", *platform]))
        qInstallMessageHandler(_print_qt_message)
    elif not isinstance(app, QApplication):
        raise InputError("This program has started Qt without widgets, so no view can be drawn.")


def _print_qt_message(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    # The offscreen platform warns that it cannot raise or resize windows, which is of no concern.
    if not message.startswith("This plugin does not support"):
        print(message, file=sys.stderr)


@contextmanager
def _offscreen_panel(
    run: Run, view: str, size: object, value_ref: ValueRef | None
) -> Iterator[Panel]:
    """Yield a panel that has drawn the run. `view` is its name and switches, between slashes."""
    typed_name, *switches = switches_in(str(view)) or [""]
    name = next((each for each in VIEWS if each.lower() == typed_name.lower()), None)
    if name is None:
        raise unknown("view", typed_name, VIEWS)
    default_size = PORTRAIT_SIZE if name in BESIDE else LANDSCAPE_SIZE
    width, height = PIXELS.parse(size or default_size)
    ensure_application()
    world = run.learner.config.world
    session = Session(Document(world.title, world, world), run=run)
    errors: list[Exception] = []
    session.worker.failed.connect(errors.append)
    session.interaction.pick(value_ref)
    panel = PANELS[name].load()(session)
    try:
        panel.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        panel.resize(width, height)
        panel.show()
        for _ in range(2):  # Choosing a tab may bring further switches.
            gif_export.wait_until_drawn(session, panel)
            set_switches(panel, switches)
        gif_export.wait_until_drawn(session, panel)
        if errors:
            raise errors[0]
        yield panel
    finally:
        panel.close()
        session.close()
        panel.deleteLater()

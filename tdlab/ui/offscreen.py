"""One of the window's panels for a run, drawn to a file with no window."""

import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication

from tdlab.core.catalogue import PIXELS
from tdlab.core.errors import InputError, unknown
from tdlab.engine.spot import Spot
from tdlab.experiments.figures import Figure
from tdlab.homework.worksheet import Worksheet
from tdlab.lessons.lesson import switches_in
from tdlab.run import Run
from tdlab.ui import theme
from tdlab.ui.layout import BESIDE, PANELS, VIEWS
from tdlab.ui.model.document import Document
from tdlab.ui.model.session import Session
from tdlab.ui.pictures import check_suffix, save_picture, save_worksheet
from tdlab.ui.study.figure_view import save_figure
from tdlab.ui.switches import set_switches

WIDE, TALL = (900, 540), (480, 760)


def application() -> QApplication:
    if (app := QApplication.instance()) is None:
        app = QApplication(["tdlab", *["-platform", "offscreen"] * (os.name == "posix")])
        theme.apply(app)
    if not isinstance(app, QApplication):
        raise InputError("This program has started Qt without widgets, so no view can be drawn.")
    return app


def export_figure(figure: Figure, path: Path, size: Any) -> None:
    application()
    save_figure(figure, path, PIXELS.parse(size or PIXELS.default))


def export_worksheet(sheet: Worksheet, path: Path) -> None:
    application()
    save_worksheet(sheet, path)


def export_view(run: Run, path: Path, view: str, size: Any, spot: Spot | None) -> None:
    """`view` is a panel's name, and after slashes those of its switches."""
    view, *switches = switches_in(str(view)) or [""]
    views = {name.lower(): name for name in VIEWS}
    if (name := views.get(str(view).lower())) is None:
        raise unknown("view", str(view), views.values())
    check_suffix(path)
    usual = TALL if name in BESIDE else WIDE
    size, app, world = PIXELS.parse(size or usual), application(), run.setup.world
    session, faults = Session(Document(world.title, world, world), run=run), list[Exception]()
    session.failed.connect(faults.append)
    session.hands.pick(spot)
    panel: Any = PANELS[name](session)
    try:
        panel.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        panel.resize(*size)
        panel.show()
        for _ in range(3):  # questions follow the frame, and the layout the paint
            while not (faults or session.is_quiet):
                app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents, 20)
            set_switches(panel, switches)
            panel.grab()
            app.processEvents()
        for fault in faults:
            raise fault
        save_picture(panel.figure, path)
    finally:
        panel.close()
        session.close()
        panel.deleteLater()

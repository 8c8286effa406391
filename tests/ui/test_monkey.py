"""The fixture fails on any exception or Qt warning. tests/benchmarks/monkey.py goes on longer."""

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog

from tdlab.teaching.lessons.reading import find_lesson
from tests.support.monkey import Monkey

ACTIONS = 220
NEED_A_LESSON = ("sandbox", "notes", "handout", "edit lesson")


@pytest.fixture
def monkey(app, tmp_path, monkeypatch, request):
    monkeypatch.setattr("tdlab.jit.kernels.Kernel.load", lambda *_: None)
    for name in "PATIENCE", "PATIENCE_PER_STATE", "LOOP_BUDGET", "CONTINUOUS_BUDGET":
        monkeypatch.setattr(f"tdlab.timeline.stuck.{name}", 20)  # or a stuck run would take minutes
    (folder := tmp_path / "files").mkdir()
    yield (monkey := Monkey(app, getattr(request, "param", 0), folder))
    monkey.stop()


@pytest.mark.parametrize("monkey", range(3), indirect=True)
def test_random_use(app, monkey):
    for _ in range(ACTIONS):
        monkey.act()
    monkey.stop()
    assert app.settle().config is app.session.config
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert app.window.findChildren(QDialog) == []


def test_every_command_can_be_chosen(app, monkey):
    for name, command in app.window.commands.items():
        if name != "quit":
            app.window.file_controller.open("ten-episodes" if name == "edit episodes" else "cliff")
            app.session.playback.seek(3)
            app.settle()
            if name == "redo":
                app.window.commands["undo"].trigger()
            if name in NEED_A_LESSON:
                app.session.lesson_state.open(find_lesson("driving-home"))
            app.window.theme_controller.present(name in ("next page", "previous page"))
            assert command.isEnabled(), name
            for _ in range(1 + (command.isCheckable() or name == "present")):
                command.trigger()
                app.session.playback.pause()
                app.wait(lambda: QApplication.activeModalWidget() is None)
    assert not app.panel("Learning curve").plot.getPlotItem().menuEnabled()

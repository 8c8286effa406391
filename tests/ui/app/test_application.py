"""An unexpected error is reported, and the user's work is kept."""

import os
import subprocess
import sys

import pytest

from tdlab.io.formats import read_world


def run_script(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


FAULTY = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from tdlab.ui.app.launch import launch

def fail(*_):
    raise ZeroDivisionError("a slip")

def look(window):
    box = window.findChild(QMessageBox)
    if not (box and box.isVisible() and window.session.worker.settled):
        return QTimer.singleShot(20, lambda: look(window))
    print("a slip" in box.text(), window.session.document.modified)
    QApplication.exit(0)

def then(window):
    window.session.editor.edit("", window.session.config.world.with_changes(slip=0.5))
    module, name = sys.argv[1].rsplit(".", 1)
    setattr(__import__("pkgutil").resolve_name(module), name, fail)
    window.session.playback.move(True)
    look(window)

sys.exit(launch("cliff", then))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="moves the state through XDG")
@pytest.mark.parametrize(
    "place",
    [
        "tdlab.ui.views.grid.moves.draw_agent",  # while painting
        "tdlab.ui.panels.update.UpdatePanel.draw",  # in a slot
        "tdlab.ui.worker.player.Player._move",  # on the worker thread
    ],
)
def test_an_unexpected_error_shows_a_dialog_and_keeps_the_work(tmp_path, place):
    done = run_script(FAULTY, place, XDG_STATE_HOME=str(tmp_path))
    assert (done.returncode, done.stdout.split()) == (0, ["True", "True"]), done.stderr
    [kept] = tmp_path.rglob("*.world")
    assert read_world(kept).slip == 0.5

"""Presenting with a projector. Qt's screens are fixed when it starts, so this takes a process."""

import json
import os
import subprocess
import sys
from pathlib import Path

SCREENS = [
    {"name": "laptop", "x": 0, "y": 0, "width": 1366, "height": 768},
    {"name": "projector", "x": 1366, "y": 0, "width": 1920, "height": 1080},
]
SCRIPT = """
from pathlib import Path
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.app.window import Window
from tdlab.ui.session.opening import opened
from tdlab.ui.worker.kernel_loader import KernelLoader

def report():
    QTest.qWait(50)
    for each in window, window.notes_controller.notes:
        print(f"{each.screen().name()} {each.width()}" if each and each.isFullScreen() else "-")

KernelLoader.request = lambda *_: None
application = QApplication([])
window = Window(opened("cliff"), Path("home"))
window.show()
window.session.lesson_state.open(find_lesson("policies"))
window.commands["present"].trigger()
report()
window.notes_controller.notes.swap.click()
report()
window.commands["present"].trigger()
report()
window.shut_down()
"""


def test_the_slides_go_to_the_projector_and_the_notes_stay_on_the_laptop(tmp_path):
    (tmp_path / "screens.json").write_text(json.dumps({"screens": SCREENS}))
    variables = {
        **os.environ,
        "QT_QPA_PLATFORM": "offscreen:configfile=screens.json",
        "PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path),
    }
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.stdout.splitlines() == [
        *("projector 1920", "laptop 1366"),
        *("laptop 1366", "projector 1920"),
        *("-", "-"),
    ], result.stderr

"""How soon the window shows and steps, and how evenly it draws at full speed.

xvfb-run -s "-screen 0 1440x900x24" python tests/benchmarks/window.py [WORLD ALGORITHM]

Each case is a fresh process, first with an empty compile cache and then with a full one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

CASES = [
    ("cliff", "q-learning"),
    ("open", "sarsa-lambda"),
    ("mountain-car", "sarsa"),
    ("mountain-car", "sarsa+surfaces"),  # three of them, turning all the while
]
STEADY_SECONDS = 4


def measure(world, algorithm, launched):
    from tdlab.cli.main import prepare_process

    prepare_process()
    from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

    from tdlab.ui.application import start_qt
    from tdlab.ui.model.opening import opened
    from tdlab.ui.window import Window

    app = start_qt()
    window = Window(opened(world), Path(tempfile.mkdtemp()))
    session, paints, loop = window.session, [], QEventLoop()
    session.set_algorithm(algorithm.removesuffix("+surfaces"))

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.UpdateRequest:  # the window is about to be redrawn
                watched.event(event)
                frame = session.frame
                if frame and not (paints and paints[-1][1] == frame.step):
                    paints.append((time.time(), frame.step, session.compiled))
                    loop.quit()
                return True
            return False

    def wait_until(done):
        while not done():
            loop.exec()

    window.installEventFilter(watcher := Watcher(app))
    window.show()
    QTimer.singleShot(0, window.update)
    wait_until(lambda: paints)
    asked = time.time()
    window.commands["step"].trigger()
    wait_until(lambda: paints[-1][1] == 1)
    found = {"shown s": paints[0][0] - launched, "step ms": 1e3 * (paints[-1][0] - asked)}

    window.toolbar.speed.setValue(window.toolbar.speed.maximum())
    window.commands["play"].trigger()
    wait_until(lambda: paints[-1][2])
    if algorithm.endswith("+surfaces"):
        view = window.world.view
        view.tabs.buttons["Q"].click()
        session.frame_ready.connect(lambda: setattr(view.eye, "turn", view.eye.turn + 1))
    loading, first = paints[1:], len(paints)
    wait_until(lambda: paints[-1][0] > loading[-1][0] + STEADY_SECONDS)
    steady = paints[first:]
    seconds = steady[-1][0] - steady[0][0]
    found["compiled s"] = loading[-1][0] - launched
    found["loading gap ms"] = 1e3 * max(b[0] - a[0] for a, b in pairwise(loading))
    found["frames/s"] = (len(steady) - 1) / seconds
    found["gap ms"] = 1e3 * max(b[0] - a[0] for a, b in pairwise(steady))
    found["M steps/s"] = (steady[-1][1] - steady[0][1]) / seconds / 1e6
    window.removeEventFilter(watcher)
    window.close()
    print(json.dumps(found))


def main():
    for number, case in enumerate([sys.argv[1:]] if sys.argv[1:] else CASES):
        with tempfile.TemporaryDirectory() as cache:
            for state in "cold", "warm":
                command = [sys.executable, __file__, *case, str(time.time())]
                environment = {**os.environ, "XDG_CACHE_HOME": cache}
                found = json.loads(subprocess.check_output(command, env=environment))
                if (number, state) == (0, "cold"):
                    print(" " * 32 + "".join(f"{name:>16}" for name in found))
                figures = "".join(f"{value:16.2f}" for value in found.values())
                print(f"{' '.join(case):<27}{state} {figures}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 4:
        measure(sys.argv[1], sys.argv[2], float(sys.argv[3]))
    else:
        main()

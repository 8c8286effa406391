"""How soon the window shows and steps, and how evenly it draws at full speed.

xvfb-run -s "-screen 0 1440x900x24" python tests/benchmarks/window.py [CASE ...]

Each case is a fresh process. The last column sets the rate beside that of `tdlab run`.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

STEADY_SECONDS, STEPS, SLIP = 4, 60, 0.2
COLUMNS = "shown s", "step ms", "idle %", "loading gap ms", "frames/s", "gap ms", "M steps/s"


def all_docks(window):
    from tdlab.ui.docking.default_layouts import split, tabs

    def line(*names):
        return split("horizontal", *((tabs(*name.split("+")), 300) for name in names)), 300

    rows = (
        line("Set-up", "World+Study+Features", "Update"),
        line("Learning curve", "TD error", "Episode", "Trace"),
        line("Table", "Bellman", "Why", "Other methods", "Lessons"),
    )
    window.docks.arrange({"main": split("vertical", *rows), "float": []})
    window.session.interaction.click((36,))


def study_beside(window):
    """Were the world covered by the study, most frames would have nothing to paint."""
    from tdlab.core.panels import PANELS
    from tdlab.ui.docking.default_layouts import split, tabs

    others = (name for name in PANELS if name not in ("World", "Update", "Study"))
    below = split("horizontal", (tabs("Study"), 900), (tabs("Update", *others), 500))
    window.docks.arrange(
        {"main": split("vertical", (tabs("World"), 300), (below, 300)), "float": []}
    )


def surfaces(window):
    view = window.docks.world.view
    view.tabs.buttons["Q"].click()
    window.session.worker.frame_ready.connect(
        lambda: setattr(view.camera, "turn", view.camera.turn + 1)
    )


def all_surfaces(window):
    surfaces(window)
    window.docks.world.view.action.segments.buttons["all"].click()


def solving(window):
    window.session.editor.edit("slip", window.session.config.world.with_changes(slip=SLIP))


def studying(window):
    from tdlab.experiments.study import MethodEntry, Study

    methods = MethodEntry("sarsa"), MethodEntry("q-learning")
    window.session.studies.start(Study("cliff", methods, runs=40_000, episodes=500))


def saving(window):
    """The run stands still while it is saved, so a timer asks for the frames."""
    from PySide6.QtCore import QTimer

    def save():
        window.file_controller.save_run_to(Path(tempfile.mkdtemp()) / "run.tdlab")
        window.session.playback.play()
        QTimer.singleShot(500, window, save)

    window.setProperty("any paint counts", True)
    (timer := QTimer(window, interval=25)).timeout.connect(window.docks.world.update)
    timer.start()
    QTimer.singleShot(0, window, save)


CASES = {
    "cliff": ("cliff q-learning", None),
    "compiling": ("cliff q-learning", None),  # with an empty cache
    "all-docks": ("cliff q-learning", all_docks),
    "presenting": ("cliff q-learning", lambda window: window.theme_controller.present(True)),
    "traces": ("open sarsa-lambda", None),
    "car": ("mountain-car sarsa", None),
    "surfaces": ("mountain-car sarsa", surfaces),  # the best action's, turning all the while
    "all-surfaces": ("mountain-car sarsa", all_surfaces),
    "large": ("open sarsa size=500x500", None),
    "solving": ("open sarsa size=500x500", solving),
    "saving": ("open sarsa size=500x500", saving),
    "studying": ("cliff q-learning", studying),
}


def measure(name, launched):
    from tdlab.cli.main import prepare_process

    prepare_process()
    from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

    from tdlab.ui.app.application import freeze_startup_objects, start_qt
    from tdlab.ui.app.window import Window
    from tdlab.ui.session.document import built_in_document

    (world, algorithm, *pairs), during = CASES[name][0].split(), CASES[name][1]
    app, options = start_qt(), dict(pair.split("=") for pair in pairs)
    options = {key: tuple(map(int, size.split("x"))) for key, size in options.items()}
    window = Window(built_in_document(world, options), Path(tempfile.mkdtemp()))
    session, paints, loop = window.session, [], QEventLoop()
    session.learners.set_algorithm(algorithm)
    if during is studying:
        study_beside(window)

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() != QEvent.Type.UpdateRequest:  # the window is about to be redrawn
                return False
            watched.event(event)
            frame, any_counts = session.frame, window.property("any paint counts")
            if frame and (any_counts or not paints or paints[-1][1] != frame.step):
                paints.append((time.time(), frame.step))
                loop.quit()
            return True

    def wait_until(done):
        while not done():
            loop.exec()

    def wait(seconds):
        QTimer.singleShot(int(1000 * seconds), (pause := QEventLoop()).quit)
        pause.exec()

    def longest_gap(some):
        return 1e3 * max(b[0] - a[0] for a, b in pairwise(some))

    def is_loaded():
        # `Timeline.learners` would take the worker's step in progress for an interrupted one.
        learner = session.runs.current.slot.timeline._present.learner_group.learners[0]
        return session.worker.compiled and (
            learner.fast_kernel.compiled or not learner.can_use_fast_kernel
        )

    def one_step():
        asked, seen = time.time(), len(paints)
        window.commands["step"].trigger()
        wait_until(lambda: len(paints) > seen)
        wait(0.05)
        return 1e3 * (paints[-1][0] - asked)

    window.installEventFilter(watcher := Watcher(app))
    window.show()
    freeze_startup_objects()
    QTimer.singleShot(0, window.update)
    wait_until(lambda: paints)
    results = {"shown s": paints[0][0] - launched}
    window.toolbar.speed.setValue(window.toolbar.speed.maximum())
    session.playback.play()
    wait_until(lambda: is_loaded() and len(paints) > 3)
    results["loading gap ms"] = longest_gap(paints[1:])
    wait_until(lambda: session.solver.settled)  # solving is a case of its own
    session.runs.reset()  # steps cost more or less as a run goes on, and `tdlab run` starts at 0
    session.playback.play()
    for seconds in 1, STEADY_SECONDS:
        first = len(paints)
        wait_until(lambda first=first, s=seconds: paints[-1][0] > paints[first - 1][0] + s)
        if during and seconds == 1:
            during(window)
            # The time to build panels does not count as a gap between frames.
            wait(0 if during in (solving, studying, saving) else 0.2)
    steady = paints[first:]
    seconds = steady[-1][0] - steady[0][0]
    results |= {"frames/s": (len(steady) - 1) / seconds, "gap ms": longest_gap(steady)}
    results["M steps/s"] = (steady[-1][1] - steady[0][1]) / seconds / 1e6
    results["steps"] = steady[-1][1]
    if during not in (solving, studying, saving):
        session.playback.pause()
        while not session.is_idle:
            wait(0.1)
        results["step ms"] = statistics.median(one_step() for _ in range(STEPS))
        while not session.is_idle:
            wait(0.1)
        wait(1)
        before = time.process_time()
        wait(2)
        results["idle %"] = 50 * (time.process_time() - before)
    window.removeEventFilter(watcher)
    print(json.dumps(results), flush=True)
    window.shut_down()


def output_of(*arguments, **environment):
    command, variables = [sys.executable, *arguments], os.environ | environment
    return json.loads(subprocess.check_output(command, env=variables, stderr=subprocess.DEVNULL))


def main():
    print(" " * 11 + "".join(f"{name:>15}" for name in (*COLUMNS, "% of headless")))
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as empty:
            cache = {"XDG_CACHE_HOME": empty} if name == "compiling" else {}
            results = output_of(__file__, "--measure", name, str(time.time()), **cache)
        steps = str(results["steps"])
        arguments = CASES[name][0].split()
        if name == "solving":
            arguments.append(f"slip={SLIP}")
        run = output_of("-m", "tdlab", "run", *arguments, "--steps", steps, "--json")
        share = 100e6 * results["M steps/s"] * run["seconds"] / run["steps"]
        cells = (f"{results[each]:15.1f}" if each in results else " " * 15 for each in COLUMNS)
        print(f"{name:<11}{''.join(cells)}{share:15.0f}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(sys.argv[2], float(sys.argv[3]))
    else:
        main()

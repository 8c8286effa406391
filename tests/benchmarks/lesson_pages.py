"""How soon each page of each lesson shows, and how much compiling ahead disturbs the window.

xvfb-run -s "-screen 0 1366x768x24" python tests/benchmarks/lesson_pages.py [OPTION] [LESSON ...]

Run `tdlab prepare` first. Each page gets three times, in seconds of the clock and of this process's
CPU: until its words and its world are painted; until its first picture, which is the run at its
first stage or a study's first curves; and until all of it is there. With --empty, the cache is
empty and only the first of these is measured. With --at-launch, the first page is opened before
numba has been imported, as by `tdlab lesson`.
"""

import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tdlab.cli.main import prepare_process

PLANNING_SECONDS = 8


def wait_until(condition):
    from PySide6.QtWidgets import QApplication

    QApplication.processEvents()
    while not condition():
        time.sleep(0.002)
        QApplication.processEvents()
    QApplication.processEvents()  # the paint


def time_page(window, lesson, number, milestone_count):
    """Open a page, and return (clock, CPU) seconds until each milestone."""
    session = window.session
    page = lesson.pages[number]

    def slide():
        return window.theme_controller.lesson_page.view.slide

    def shows_world():
        return slide().content.frames or not page.has_run

    def shows_picture():
        if page.study:
            results = slide().content.results
            return results and results.share
        return session.worker.settled

    def is_complete():
        return slide().director.is_settled

    start = time.perf_counter(), time.process_time()
    session.lesson_state.open(lesson, number)
    times = []
    for has_reached in (shows_world, shows_picture, is_complete)[:milestone_count]:
        wait_until(has_reached)
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return times


def longest_gap_while_planning(window):
    """Return the most (clock, CPU) seconds between two turns of the event loop."""
    turns = [(time.perf_counter(), time.process_time())]

    def is_over():
        turns.append((time.perf_counter(), time.process_time()))
        return turns[-1][0] - turns[0][0] > PLANNING_SECONDS

    window.session.preparation.set_compiles_ahead(True)
    wait_until(is_over)
    window.session.preparation.set_compiles_ahead(False)
    return [
        max(later - earlier for earlier, later in pairwise(readings))
        for readings in zip(*turns, strict=True)
    ]


def print_row(title, times):
    print(f"{title:<24}" + "".join(f"{clock:9.2f}{cpu:6.2f}" for clock, cpu in times), flush=True)


def main(folder):
    prepare_process()
    from tdlab.teaching.lessons.index import lessons
    from tdlab.teaching.lessons.reading import find_lesson
    from tdlab.ui.app.application import freeze_startup_objects, start_qt
    from tdlab.ui.app.window import Window
    from tdlab.ui.session.opening import opened

    names = [name for name in sys.argv[1:] if not name.startswith("--")]
    is_empty = "--empty" in sys.argv
    if is_empty:
        os.environ["XDG_CACHE_HOME"] = str(folder)
    _app = start_qt()
    window = Window(opened("cliff"), folder)
    window.show()
    freeze_startup_objects()
    wait_until(lambda: window.session.frame)
    if "--at-launch" not in sys.argv:
        wait_until(lambda: window.session.is_idle)
        print_row("longest planning gap", [longest_gap_while_planning(window)])
    milestones = ["world"] if is_empty else ["world", "picture", "all"]
    print(" " * 24 + "".join(f"{name:>9}{'CPU':>6}" for name in milestones))
    rows = []
    for name in names or lessons():
        lesson = find_lesson(name)
        for number in range(len(lesson.pages)):
            rows.append(time_page(window, lesson, number, len(milestones)))
            print_row(f"{name} {number + 1}", rows[-1])
    by_milestone = zip(*rows, strict=True)
    print_row("worst", [tuple(map(max, zip(*times, strict=True))) for times in by_milestone])
    window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Random use of the real window, with its memory and its count of widgets along the way.

xvfb-run -s "-screen 0 1440x900x24" python -m tests.benchmarks.monkey [ACTIONS [SEED [COMPILING]]]

It ends with an error on any exception or Qt warning. A kernel stays in memory once it is loaded, so
COMPILING = 0, which loads none, is the test for leaks.
"""

import ctypes
import faulthandler
import gc
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from PySide6.QtCore import QEvent, qInstallMessageHandler
from PySide6.QtTest import QTest

from tdlab.core.notices import InputWarning
from tdlab.jit.kernels import Kernel, _kernels
from tdlab.timeline import stuck
from tdlab.ui.app.application import start_qt
from tdlab.ui.worker.kernel_loader import KernelLoader
from tests.support.driver import Driver
from tests.support.monkey import Monkey

SLOW = 20  # seconds of one action, after which all threads show where they are


class QtBot:
    def waitUntil(self, condition, timeout):
        deadline = time.monotonic() + timeout / 1000
        while not condition():
            assert time.monotonic() < deadline, "The window has hung."
            QTest.qWait(1)
            time.sleep(0.001)


def main(actions=10_000, seed=0, compiling=1):
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("error", InputWarning)  # The window's user would never see it.
    if not compiling:
        Kernel.load = KernelLoader.request = lambda *_: None
        # Or a stuck run would take minutes.
        stuck.PATIENCE = stuck.PATIENCE_PER_STATE = stuck.LOOP_BUDGET = stuck.CONTINUOUS_BUDGET = 20
    qt, errors, home = start_qt(), [], Path(tempfile.mkdtemp())
    qInstallMessageHandler(lambda kind, context, message: errors.append(message))
    sys.excepthook = lambda *error: errors.append("".join(traceback.format_exception(*error)))
    app, start = Driver(QtBot(), "cliff", home / "state"), time.monotonic()
    monkey, printed = Monkey(app, seed, home, compiling), 0
    print(" actions  seconds       MB k-blocks widgets  kernels   faults")
    try:
        for number in range(1, actions + 1):
            faulthandler.dump_traceback_later(SLOW)
            try:
                monkey.act()
            except Exception:
                errors.append(traceback.format_exc())
                app.faults.clear()
            for error_text in errors[printed:]:
                print(f"Action {number}: {error_text}", file=sys.stderr)
            printed = len(errors)
            qt.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if number % max(1, actions // 20) == 0:
                gc.collect()
                ctypes.CDLL(None).malloc_trim(0)  # freed memory that the allocator holds on to
                memory = int(Path("/proc/self/statm").read_text().split()[1]) / 256
                kernels = sum(each.compiled is not None for each in _kernels.values())
                row = (
                    number,
                    time.monotonic() - start,
                    memory,
                    sys.getallocatedblocks() / 1000,
                    len(qt.allWidgets()),
                    kernels,
                    len(errors),
                )
                print("".join(f"{each:8.0f} " for each in row), flush=True)
    finally:
        faulthandler.cancel_dump_traceback_later()
        sys.excepthook = sys.__excepthook__
        monkey.stop()
        app.window.shut_down()
    print(f"{len(monkey.chosen)} different menu items were chosen.")
    for kind, counts in monkey.reached.items():
        print(f"Actions by {kind}:", ", ".join(f"{name} {n}" for name, n in counts.most_common()))
    sys.exit(bool(errors))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Fetches kernels in the background, while the interpreter stands in for them."""

import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tdlab.compiling.kernels import Kernel
from tdlab.ui.model.helper import Helper, Interrupted


class Compiler:
    def __init__(self, report: Callable[[Exception], None]) -> None:
        self._report = report
        self._helper = Helper()
        self._thread = ThreadPoolExecutor(1, "compiler")
        self._claimed: set[Kernel] = set()
        self._wanted: Kernel | None = None
        self._closed = False

    def request(self, kernel: Kernel, arguments: tuple) -> None:
        if kernel is not self._wanted:
            self._wanted, kernel.claimed = kernel, True
            self._claimed.add(kernel)
            if kernel.compiled is None:
                self._helper.interrupt()  # in case it works on one that the user has left
            self._thread.submit(self._load, kernel, arguments)

    def _load(self, kernel: Kernel, arguments: tuple) -> None:
        if kernel is not self._wanted or kernel.compiled is not None:
            return  # the user has moved on
        # numba makes so many objects that each full collection would cost several frames.
        gc.disable()
        try:
            kernel.load(arguments, partial(self._elsewhere, kernel))
        except Interrupted:
            pass
        except Exception as error:
            self._report(error)
        finally:
            gc.freeze()
            gc.enable()
            self._helper.interrupt()  # it holds hundreds of megabytes

    def _elsewhere(self, kernel: Kernel, target: str, *arguments: object) -> None:
        try:
            self._helper.call(target, *arguments)
        except Interrupted:
            if self._closed or kernel is not self._wanted:
                raise  # otherwise the child failed, and this process compiles instead

    def close(self) -> None:
        self._closed = True
        self._helper.close()
        self._thread.shutdown(cancel_futures=True)
        for kernel in self._claimed:
            kernel.claimed = False

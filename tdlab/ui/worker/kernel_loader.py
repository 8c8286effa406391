"""Loads or compiles kernels in the background, while the run goes on interpreted."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tdlab.jit.cache import CacheEntry
from tdlab.jit.kernels import LOADERS, Kernel
from tdlab.jit.worker_process import Interrupted
from tdlab.preparation.compile_queue import POLL_INTERVAL, CompileQueue
from tdlab.ui.worker.gc_scheduler import GcScheduler


class KernelLoader:
    """Loads the most recently requested kernel. The queue compiles it if it is not cached."""

    def __init__(
        self,
        report_error: Callable[[Exception], None],
        gc_scheduler: GcScheduler,
        compile_queue: CompileQueue,
    ) -> None:
        self._report_error = report_error
        self._gc_scheduler = gc_scheduler
        self._compile_queue = compile_queue
        self._executor = ThreadPoolExecutor(1, "compiler")
        self._requested: Kernel | None = None
        self._failed: Kernel | None = None
        LOADERS.append(self._request_if_idle)

    def request(self, kernel: Kernel, arguments: tuple) -> None:
        """Load this kernel for these arguments, in place of any that was requested before."""
        if kernel is not self._requested:
            self._requested = kernel
            self._executor.submit(self._load, kernel, arguments)

    def close(self) -> None:
        LOADERS.remove(self._request_if_idle)
        self._requested = None
        self._executor.shutdown(cancel_futures=True)

    def _request_if_idle(self, kernel: Kernel, arguments: tuple) -> None:
        """Serve a kernel that has been interpreted for long. It asks again if it is passed over."""
        requested = self._requested
        if requested is None or requested is self._failed or requested.compiled:
            self.request(kernel, arguments)

    def _load(self, kernel: Kernel, arguments: tuple) -> None:
        # A handout has a session of its own, which shares the window's kernels. If this thread
        # waited for the other session inside `load`, then `close` would stall the window as long.
        while kernel.is_compiling and kernel is self._requested:
            time.sleep(POLL_INTERVAL)
        if kernel is not self._requested or kernel.compiled is not None:
            return
        try:
            with self._gc_scheduler.suspended_for_numba():
                kernel.load(arguments, partial(self._compile_in_child, kernel))
        except Interrupted:
            pass
        except Exception as error:
            self._failed = kernel
            self._report_error(error)

    def _compile_in_child(self, kernel: Kernel, target: str, entry: CacheEntry) -> None:
        self._compile_queue.compile_now(entry, is_wanted=lambda: kernel is self._requested)

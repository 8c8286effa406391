"""A child process for work that would stall the window: compiling and solving."""

import contextlib
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any


class Interrupted(Exception):
    """The child was ended before it answered."""


class Helper:
    """Makes one call at a time. The child starts when it is first needed."""

    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None
        self._closed = False
        self._lock = threading.Lock()

    def stream(self, target: str, *arguments: Any) -> Iterator[Any]:
        """Call module:name over there, and yield whatever it yields."""
        with self._lock:
            if self._closed:
                raise Interrupted
            if self._process is None or not self._process.is_alive():
                context = multiprocessing.get_context("spawn")
                self._pipe, far_end = context.Pipe()
                self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
                self._process.start()
                far_end.close()
            pipe = self._pipe
        try:
            pipe.send((target, arguments))
            while (answer := pipe.recv()) is not None:
                if isinstance(answer, Exception):
                    raise answer
                yield answer
        except (EOFError, OSError):
            raise Interrupted from None

    def call(self, target: str, *arguments: Any) -> None:
        for _ in self.stream(target, *arguments):
            pass

    def interrupt(self) -> None:
        with self._lock:
            if self._process is not None:
                self._process.kill()
                self._process.join()

    def close(self) -> None:
        self._closed = True
        self.interrupt()


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the window to answer
    if hasattr(os, "nice"):
        os.nice(3)  # frames come first
    threading.Thread(target=_end_with_the_window, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):  # the window has gone
        while True:
            target, arguments = pipe.recv()
            try:
                for answer in resolve_name(target)(*arguments) or ():
                    pipe.send(answer)
                pipe.send(None)
            except Exception as error:
                error.add_note(traceback.format_exc())  # pickling drops the traceback
                pipe.send(error)


def _end_with_the_window() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(0)

"""A child process for work that would stall the window: compiling and solving.

It is no child of multiprocessing's, since that would run a user's script again.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

from tdlab.compiling.apart import child_environment


class Interrupted(Exception):
    """The child was ended before it answered."""


class Helper:
    """Makes one call at a time. The child starts when it is first needed."""

    def __init__(self) -> None:
        self._process: Any = None
        self._closed = self.stands_back = False
        self._lock = threading.Lock()

    def stream(self, target: str, *arguments: Any) -> Iterator[Any]:
        """Call module:name over there, and yield whatever it yields."""
        with self._lock:
            if self._closed:
                raise Interrupted
            if self._process is None or self._process.poll() is not None:
                command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
                self._process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, env=child_environment()
                )
            process = self._process
        request = pickle.dumps((target, arguments))
        with _ending_as_interrupted():
            _send(process.stdin, request)
        while True:
            with _ending_as_interrupted():
                answer = pickle.load(process.stdout)
            if answer is None:
                return
            if isinstance(answer, Exception):
                raise answer
            yield answer

    def call(self, target: str, *arguments: Any) -> None:
        for _ in self.stream(target, *arguments):
            pass

    def stand_back(self) -> None:
        """Leave this child only the time that nothing else wants, which cannot be undone.
        Merely nice, it would still take half a core from the run."""
        with self._lock, contextlib.suppress(OSError):  # a sandbox may refuse
            if sys.platform == "linux" and self._process and not self.stands_back:
                os.sched_setscheduler(self._process.pid, os.SCHED_IDLE, os.sched_param(0))
                self.stands_back = True

    def interrupt(self) -> None:
        with self._lock:
            if self._process is not None:
                self._process.kill()
                if self.stands_back:  # on a busy machine, it is slow even to die
                    threading.Thread(target=_bury, args=(self._process,), daemon=True).start()
                else:
                    _bury(self._process)
            self._process, self.stands_back = None, False

    def close(self) -> None:
        self._closed = True
        self.interrupt()


def _bury(process: subprocess.Popen) -> None:
    with contextlib.suppress(OSError), process:  # the error is for what was still to be sent
        pass


@contextlib.contextmanager
def _ending_as_interrupted() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        raise Interrupted from None


def _send(pipe: Any, message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the window to answer
    if hasattr(os, "nice"):
        os.nice(3)  # frames come first
    answers, requests = sys.stdout.buffer, queue.SimpleQueue[bytes]()
    sys.stdout = sys.stderr  # for a plug-in that prints
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    with contextlib.suppress(BrokenPipeError):
        while True:
            try:
                target, arguments = pickle.loads(requests.get())
                for answer in resolve_name(target)(*arguments) or ():
                    _send(answers, answer)
                _send(answers, None)
            except Exception as error:
                error.add_note(traceback.format_exc())  # pickling drops the traceback
                _send(answers, error)
    os._exit(0)


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    """Ends the process with the window, also in the middle of a call."""
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


if __name__ == "__main__":
    _serve()

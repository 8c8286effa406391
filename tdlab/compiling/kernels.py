"""Runs a function compiled if it can, and interpreted until then. The bits are the same."""

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

Call = Callable[..., Any]
PATIENCE = 0.1  # seconds of interpreting after which compiled code is worth its start-up


class Kernel:
    """One function for one combination of argument types."""

    def __init__(self, function: Call, signature: str) -> None:
        self.function, self.signature = function, signature
        self.compiled: Call | None = None
        self.claimed = False  # someone loads it in the background, so callers need not
        self._interpreted_for = 0.0
        self._loading = threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        if self.compiled is None and self._interpreted_for > PATIENCE and not self.claimed:
            self.load(arguments)
        if self.compiled is not None:
            return self.compiled(*arguments)
        start = time.perf_counter()
        result = self.function(*arguments)
        self._interpreted_for += time.perf_counter() - start
        return result

    def load(self, arguments: tuple, elsewhere: Call | None = None) -> None:
        """Compile, or read the cache. `elsewhere` makes a call in another process."""
        with self._loading:
            if self.compiled is None:
                from tdlab.compiling import jit  # numba takes a while to import

                self.compiled = jit.load(self.function, self.signature, arguments, elsewhere)


_kernels: dict[tuple[Call, str], Kernel] = {}


def kernel_for(function: Call, arguments: tuple) -> Kernel:
    signature = _describe(arguments)
    return _kernels.setdefault((function, signature), Kernel(function, signature))


def call(function: Call, *arguments: Any, heavy: bool) -> Any:
    """One call. A heavy one would outlast compilation if it were interpreted."""
    kernel = kernel_for(function, arguments)
    if heavy:
        kernel.load(arguments)
    return kernel(*arguments)


def _describe(value: object) -> str:
    """All that numba's type of a value depends on."""
    if isinstance(value, tuple):
        return f"{type(value).__name__}({','.join(map(_describe, value))})"
    if isinstance(value, np.ndarray):
        flags = value.flags
        return f"{value.dtype.names or value.dtype.str}{value.ndim}{flags.writeable, flags.carray}"
    return type(value).__name__

"""All that tdlab knows about numba: how marked code is compiled, and where it is cached."""

import functools
import hashlib
import inspect
import shutil
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import platformdirs
from numba.extending import overload_method, register_jitable

from tdlab.core.compilable import MARKED

Call = Callable[..., Any]

# Inlining doubles the speed. The private _nrt=False removes the reference counts that remain;
# in return, marked code may not allocate. Neither changes a result.
OPTIONS = {"forceinline": True, "_nrt": False, "error_model": "numpy"}
KERNEL_PACKAGES = "core compiling worlds values policies algorithms engine exact"

_methods: dict[str, dict[type, Call]] = {}
_registered: set[Any] = set()
_lock = threading.Lock()


def load(function: Call, signature: str, arguments: tuple, elsewhere: Call | None) -> Call:
    name = f"{function.__name__}-{_digest(signature.encode(), _source_digest().encode())}"
    types = tuple(map(numba.typeof, arguments))
    if elsewhere is not None and not any(_folder(name).rglob("*.nbc")):
        elsewhere(f"{__name__}:fill_cache", function, name, types)
    return _compile(function, name, types)


def fill_cache(function: Call, name: str, types: tuple) -> None:
    _compile(function, name, types)


def _compile(function: Call, name: str, types: tuple) -> Call:
    with _lock:
        _register_marked()
        for _ in range(2):
            try:
                return _dispatcher(function, name, types, cache=True)
            except numba.core.errors.NumbaError:
                raise
            except Exception:  # a damaged or unwritable cache fails in many ways
                shutil.rmtree(_folder(name), ignore_errors=True)
        return _dispatcher(function, name, types, cache=False)


def _dispatcher(function: Call, name: str, types: tuple, cache: bool) -> Call:
    # A copy with a name and folder of its own: two processes that add kernels to one cache index
    # can overwrite each other's code, and numba alone would miss a change in another file.
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = name.replace("-", "_")
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_folder(name))
    try:  # the entry point keeps its reference counts, which it needs to release its arguments
        return numba.njit([types], nogil=True, cache=cache, error_model="numpy")(copy)
    finally:
        numba.config.CACHE_DIR = usual


def _register_marked() -> None:
    for code in [code for code in MARKED if code not in _registered]:
        _registered.add(code)
        if inspect.isfunction(code):
            register_jitable(**OPTIONS)(code)
            continue
        for name, method in vars(code).items():
            if inspect.isfunction(method) and not name.startswith("_"):
                if name not in _methods:
                    _overload(name, method)
                _methods.setdefault(name, {})[code] = method


def _overload(name: str, method: Call) -> None:
    @overload_method(numba.types.BaseNamedTuple, name, jit_options=OPTIONS, strict=False)
    @functools.wraps(method)
    def choose(self: Any, *arguments: Any) -> Call | None:
        return _methods[name].get(self.instance_class)


def _folder(name: str) -> Path:
    return platformdirs.user_cache_path("tdlab", appauthor=False) / "kernels" / name


@functools.cache
def _source_digest() -> str:
    root = Path(__file__).parents[1]
    files = sorted(file for name in KERNEL_PACKAGES.split() for file in (root / name).glob("*.py"))
    versions = f"{root} {sys.version} {numba.__version__}".encode(errors="replace")
    return _digest(versions, *(file.read_bytes() for file in files))


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]

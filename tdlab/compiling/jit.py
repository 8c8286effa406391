"""All that tdlab knows about numba: how marked code is compiled, and where it is cached."""

import functools
import inspect
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import platformdirs
from llvmlite.binding import set_option
from numba.extending import overload_method, register_jitable

from tdlab.compiling.apart import compile_apart
from tdlab.compiling.sources import digest, source_digest
from tdlab.core import plugins
from tdlab.core.compilable import MARKED

Call = Callable[..., Any]

COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}  # that wrapper is a fifth of the time
# Inlining doubles the speed. The private _nrt=False removes the reference counts that remain;
# in return, marked code may not allocate. Neither changes a result.
OPTIONS = {"forceinline": True, "_nrt": False, **COMMON}

_methods: dict[str, dict[type, Call]] = {}
_registered: set[Any] = set()
_lock = threading.Lock()


def load(function: Call, signature: str, arguments: tuple, elsewhere: Call | None) -> Call:
    name, types = _name(function, signature), tuple(map(numba.typeof, arguments))
    if elsewhere is not None and not any(_folder(name).rglob("*.nbc")):
        elsewhere(f"{__name__}:fill_cache", function, name, types)
    return _compile(function, name, types)


def load_foreign(function: Call, signature: str, arguments: tuple) -> Call | str:
    """A plug-in's kernel, or why it runs interpreted. Its code is compiled in no process that
    compiles any other, so that it can neither slow nor break those."""
    name, why = _name(function, signature), ""
    try:
        types = tuple(map(numba.typeof, arguments))
        if not any(_folder(name).rglob("*.nbc")):
            why = _gist(compile_apart(function, name, types))
        if not why:
            return _compile(function, name, types)
    except Exception as error:  # numba refuses in many ways
        why = _gist(str(error))
    return f"The plug-in runs interpreted, and so slowly, since it does not compile: {why}"


def _gist(report: str) -> str:
    """Of numba's report, the innermost cause and the plug-in's line."""
    lines = [line.strip() for line in report.splitlines() if line.strip()]
    files = {path.name for path in plugins.LOADED}
    places = [re.match(r'File "(?:.*[/\\])?(.+)", line (\d+):$', line) for line in lines]
    ours = [index for index, place in enumerate(places) if place and place[1] in files]
    heads = [
        i
        for i, line in enumerate(lines[: ours[0] if ours else None])
        if "Failed in nopython" in line
    ]
    cause = lines[heads[-1] + 1] if heads and heads[-1] + 1 < len(lines) else "".join(lines[-1:])
    return "{}, line {}: ".format(*places[ours[0]].groups()) + cause[:200] if ours else cause[:200]  # type: ignore[union-attr]


def _name(function: Call, signature: str) -> str:
    return f"{function.__name__}-{digest(signature.encode(), source_digest().encode())}"


def fill_cache(function: Call, name: str, types: tuple, foreign: bool = False) -> None:
    _register_marked(foreign)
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
    with _own_settings(name):  # the entry keeps its reference counts, to release its arguments
        compiled = numba.njit([types], nogil=True, cache=cache, **COMMON)(copy)
    # numba keeps a copy for inlining into callers. A kernel has none, and that is half its memory.
    compiled.overloads[types].library._shared_module = None
    return compiled


@contextmanager
def _own_settings(name: str) -> Iterator[None]:
    """They belong to the whole process, which may compile code of its own afterwards."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_folder(name))
    # Rows are short. A loop that takes four vectors at a time leaves them to its slow remainder.
    set_option("tdlab", "-force-vector-interleave=1")
    try:
        yield
    finally:
        numba.config.CACHE_DIR = usual
        set_option("tdlab", "-force-vector-interleave=0")  # the compiler's own choice


def _register_marked(foreign: bool = False) -> None:
    ours = (code for code in MARKED if foreign or not code.__module__.startswith(plugins.PREFIX))
    for code in [code for code in ours if code not in _registered]:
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

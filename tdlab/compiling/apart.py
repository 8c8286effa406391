"""Compiles a plug-in's kernel into the cache, in a process where every index is checked."""

import os
import pickle
import subprocess
import sys
from typing import Any

from tdlab.core import plugins


def child_environment() -> dict[str, str]:
    """In which a new Python finds the same modules as this one."""
    return {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8"}


def compile_apart(function: Any, name: str, types: tuple) -> str:
    """Returns why it does not compile, or ""."""
    sources = [plugins.SOURCES[module.__name__] for module in plugins.LOADED.values()]
    job = pickle.dumps((sources, pickle.dumps((function, name, types))))
    numba = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING": "1"}
    command, variables = [sys.executable, "-P", "-m", __name__], child_environment() | numba
    done = subprocess.run(command, input=job, env=variables, capture_output=True)
    return done.stderr.decode(errors="replace").strip() or "numba failed" if done.returncode else ""


def _main() -> None:
    from tdlab.compiling import jit

    sources, kernel = pickle.load(sys.stdin.buffer)  # from the process that started this one
    for source in sources:
        plugins.load_source(*source)
    function, name, types = pickle.loads(kernel)
    jit.fill_cache(function, name, types, foreign=True)


if __name__ == "__main__":
    _main()

"""Other people's code: loaded only on request, and blamed by its own lines."""

import hashlib
import linecache
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from tdlab.core.errors import InputError

PREFIX = "tdlab_plugin_"  # of their modules
LOADED: dict[Path, ModuleType] = {}
ALLOWED = {""}  # the modules that a file's environment may import
SOURCES: dict[str, tuple[Path, bytes]] = {}  # by module, for other processes


class NeedsCode(InputError):
    """A file names a plug-in or a module, which the user has not asked for."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"It needs the code in {name}, which can do anything. "
            f"If you trust that, give --plugin {name}."
        )
        self.name = name


def require(name: str, folder: Path = Path()) -> None:
    """A module, or a .py file, which counts as loaded from wherever one of its name was."""
    if name not in ALLOWED and not any(path.name == Path(name).name for path in LOADED):
        raise NeedsCode(str(folder / name) if name.endswith(".py") else name)


def load_plugin(source: str | os.PathLike[str]) -> None:
    """Run a Python file, again if it has been before; or let files import a module of this name."""
    path = Path(source)
    if path.suffix != ".py" and not path.is_file():
        ALLOWED.add(str(source))
        return
    try:
        load_source(path.resolve(), path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def load_source(path: Path, source: bytes) -> None:
    """Each version is a module of its own, so that none gets the kernels of another."""
    name = PREFIX + hashlib.sha256(os.fsencode(path) + source).hexdigest()[:12]
    if path in LOADED and LOADED[path].__name__ == name:
        return
    module = sys.modules[name] = ModuleType(name)
    module.__file__, SOURCES[name] = str(path), (path, source)
    linecache.checkcache(str(path))
    try:
        with blaming_plugins():
            exec(compile(source, str(path), "exec"), vars(module))
    except (SyntaxError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{path.name}, line {getattr(error, 'lineno', 1)}: {getattr(error, 'msg', error)}."
        ) from None
    LOADED[path] = module


@contextmanager
def blaming_plugins() -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.walk_tb(error.__traceback__)
        theirs = [
            (f, line) for f, line in frames if f.f_globals.get("__name__", "").startswith(PREFIX)
        ]
        if not theirs:
            raise
        file, line = theirs[-1][0].f_code.co_filename, theirs[-1][1]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(
            f"{Path(file).name}, line {line}: {cause}\n    {linecache.getline(file, line).strip()}"
        ) from error

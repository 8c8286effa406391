import os
import sys

import pytest
from hypothesis import settings

# The same with and without a display, and no windows in the way of whoever runs the tests.
os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # where Qt's offscreen platform does not look for the system's fonts
    os.environ.setdefault("QT_QPA_FONTDIR", os.environ["WINDIR"] + r"\Fonts")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--every-pair", action="store_true", help="draw every method in every world, which is slow"
    )


@pytest.fixture(autouse=True, scope="session")
def compile_in_the_foreground():
    """Every core is busy with tests, so interpreting during a compile would only waste time."""

    def refuse(entry):
        raise OSError("The tests start no process that outlives them.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tdlab.jit.background.start", refuse)
        yield


@pytest.fixture(autouse=True)
def unload_plugins():
    """Whatever plug-ins a test loads, or fails to load, the next one does not see."""
    from tdlab.core import catalogue, plugins, registry
    from tdlab.core.compilable import MARKED

    tables = (
        registry.ALGORITHMS,
        registry.FAMILIES,
        registry.WORLDS,
        catalogue.LEARNING,
        plugins.LOADED,
        plugins.FAILED,
    )
    before = [dict(table) for table in tables]
    yield
    MARKED[:] = [each for each in MARKED if not each.__module__.startswith(plugins.PREFIX)]
    for table, kept in zip(tables, before, strict=True):
        if table != kept:
            table.clear()
            table.update(kept)


@pytest.fixture
def interpreted(monkeypatch):
    """For short runs of many kinds, where compiling would take nearly all the time."""
    monkeypatch.setattr("tdlab.jit.kernels.PATIENCE", float("inf"))

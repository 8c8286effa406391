"""The compile cache, each time from a fresh process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tdlab

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves the cache through XDG")
SCRIPT = """
from tdlab.compiling.kernels import call
from tdlab.engine.machine import run_machine
from tdlab.engine.learner import Learner
from tdlab.engine.setup import Setup
from tdlab.worlds.generate import open_field
learner = Learner(Setup(open_field((3, 3)), "td"))
call(run_machine, learner.machine, learner.tape(), 1, 1, heavy=True)
print(learner.values()[0, 0], sum(learner.kernel.compiled.stats.cache_hits.values()))
"""


def first_value(folder, cache):
    environment = {**os.environ, "XDG_CACHE_HOME": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", SCRIPT]
    value, hits = subprocess.check_output(command, cwd=folder, env=environment).split()
    return float(value), int(hits)


@pytest.fixture
def checkout(tmp_path):
    source = Path(tdlab.__file__).parent
    shutil.copytree(source, tmp_path / "tdlab", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def test_the_cache_is_used_mended_and_renewed(checkout):
    cache = checkout / "cache"
    assert first_value(checkout, cache) == (-0.05, 0)
    assert first_value(checkout, cache) == (-0.05, 1)
    for kept in 40, 0:  # a cut file and an empty one raise different errors
        files = list(cache.rglob("*.nb?"))
        assert files
        for file in files:
            file.write_bytes(file.read_bytes()[:kept])
        assert first_value(checkout, cache) == (-0.05, 0)
    callee = checkout / "tdlab/values/table.py"
    callee.write_bytes(callee.read_bytes().replace(b"] += amount\n", b"] += 2 * amount\n"))
    assert first_value(checkout, cache) == (-0.1, 0)


def test_nowhere_to_write(checkout):
    blocker = checkout / "file"  # a file in a folder's place stops root too
    blocker.touch()
    (checkout / "tdlab/engine/__pycache__").touch()
    assert first_value(checkout, blocker) == (-0.05, 0)

"""A wheel holds everything and works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_works_from_a_path_with_spaces_and_accents(tmp_path):
    source, site = tmp_path / "source", tmp_path / "mön site"
    for name in "tdlab", "resources":
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    wanted = {f.relative_to(source).as_posix() for f in source.glob("*/**/*") if f.is_file()}
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        held = {name.replace("tdlab/resources", "resources") for name in wheel.namelist()}
        wheel.extractall(site)
    assert wanted <= held

    script = "import tdlab.resources as r, sys; print(r.__file__, file=sys.stderr); "
    script += "from tdlab.cli.main import main; main()"
    command = [sys.executable, "-X", "utf8", "-c", script, "solve", "windy", "--json"]
    environment = {**os.environ, "PYTHONPATH": str(site)}
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    assert str(site) in done.stderr
    assert json.loads(done.stdout)["start_value"] == -15

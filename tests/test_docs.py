"""The manual says what the product does."""

import re
import runpy
from pathlib import Path

import pytest

from tdlab.files.world_reader import parse_world

ROOT = Path(__file__).parents[1]


def blocks(page, language=""):
    text = (ROOT / page).read_text(encoding="utf-8")
    return [
        body for kind, body in re.findall(r"```(\w*)\n(.*?)```", text, re.S) if kind == language
    ]


def test_the_parameter_page_is_current():
    made = runpy.run_path(str(ROOT / "docs/make.py"))["parameters_page"]()
    assert (ROOT / "docs/parameters.md").read_text(encoding="utf-8") == made


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md"])
def test_the_python_examples_run(page, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
    assert "target = R" in capsys.readouterr().out


def test_the_example_world_opens():
    world = parse_world(blocks("docs/worlds.md")[0], "docs")
    assert (world.title, world.amounts[0, 4], world.amounts[1, 4]) == ("Two rooms", 10, 2.5)

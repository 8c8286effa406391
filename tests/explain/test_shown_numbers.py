"""Every number that is shown follows the one rounding rule."""

import ast
import html
import re
from fractions import Fraction
from pathlib import Path

import pytest

import tdlab
from tdlab.explain.number_format import brief, cell_label, compact, numeral
from tdlab.teaching.homework.worksheet import worksheet_of
from tests.support.reading import worked


def test_halves_go_away_from_zero_in_each_kind_of_label():
    assert numeral(-9.325) == "−9.33"
    assert brief(0.3125) == "0.313"
    assert compact(100.25) == "100.3"
    assert compact(252_500) == "253k"
    assert cell_label(-0.125, 3) == "−0.13"
    assert tdlab.Run("mountain-car", "sarsa").config.world.name_state((-0.0625, 0.03125)) == (
        "(−0.063, 0.0313)"
    )


def test_a_cell_rounds_only_once():
    assert cell_label(9.349, 2) == "9.3"
    assert cell_label(12.346, 3) == "12.3"


@pytest.mark.parametrize(
    ("algorithm", "gamma"), [("q-learning", 1), ("sarsa", 0.9), ("expected-sarsa", 0.97)]
)
def test_the_working_in_a_key_rounds_to_its_heading(algorithm, gamma):
    run = tdlab.Run("cliff", algorithm, alpha=0.5, gamma=gamma)
    halves = 0
    for first in range(900, 1100, 40):
        key = worksheet_of(run.timeline, 0, 40, first).key
        steps = re.findall(r"= ([−\d.]+)</b></p><p>.*?<br>= ([^<]*)</p>", key)
        assert len(steps) == 40
        for heading, last_line in steps:
            unit = Fraction(1, 10 ** len(heading.partition(".")[2]))
            for side in re.split(" [=≈] ", html.unescape(last_line)):
                excess = abs(worked(heading)) - abs(worked(side))
                assert -unit / 2 < excess <= unit / 2, (heading, last_line)
                halves += excess == unit / 2
    assert halves > 0


def test_predict_takes_and_repeats_a_half_rounded_by_hand():
    run = tdlab.Run("cliff", "q-learning", alpha=0.5, gamma=1, initial=-8.825)
    run.drive("up")  # −8.825 + 0.5 × (−1) = −9.325
    assert run.check_answer("-9.33").right
    assert str(run.check_answer("-9.33")) == "Right: it is −9.33."


def test_no_source_file_rounds_a_shown_number_with_a_format_of_its_own():
    """Use `format_number`. Text that goes straight back into `float` is not shown."""
    found = []
    for path in Path(tdlab.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        not_shown = {
            inner
            for node in nodes
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "float"
            for inner in ast.walk(node)
        }
        for node in nodes:
            if isinstance(node, ast.FormattedValue) and node.format_spec and node not in not_shown:
                ending = getattr(node.format_spec.values[-1], "value", None)
                if isinstance(ending, str) and ending.endswith(("e", "f", "g", "%")):
                    found.append(f"{path.name}:{node.lineno}")
    assert found == []

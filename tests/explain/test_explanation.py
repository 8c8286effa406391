import re
from fractions import Fraction
from itertools import pairwise

import pytest

import tdlab
from tdlab.core import tape
from tdlab.core.recorder import Term, Update
from tdlab.core.registry import ALGORITHMS
from tdlab.explain.formula import formula_of
from tdlab.explain.numerals import brief, numeral

WORLDS = ("cliff", "frozen-lake", "mountain-car")


def steps(world, algorithm, count=300, **given):
    run = tdlab.Run(world, algorithm, **given)
    for _ in range(count):
        run.seek(run.step + 1)
        yield run, run.explain()


def worked(text):
    """What a reader gets from the printed digits."""
    plain = text.replace("−", "-").replace("×", "*")
    return eval(re.sub(r"[\d.]+(e-?\d+)?", r"Fraction('\g<0>')", plain), {"Fraction": Fraction})


def check_lines(formula):
    for row in formula.rows[1::2]:
        text = str(row).strip().removeprefix("= ")
        if " = " in text:
            working, result = text.split(" = ")
            assert worked(working) == worked(result), text
        elif " ≈ " in text:
            working, result = map(worked, text.split(" ≈ "))
            assert working != result
            assert abs(working - result) <= 3 * Fraction(10) ** -formula.decimals, text


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("world", WORLDS)
def test_terms_sum_to_the_target_and_lines_add_up(world, algorithm):
    for _, told in steps(world, algorithm, gamma=0.93):
        update = told.update
        assert sum(t.discount * t.share * t.amount for t in update.terms) == update.target
        change = update.alpha * update.delta * update.reach
        assert update.new == pytest.approx(update.old + change, abs=1e-9)
        check_lines(told.formula)


def test_more_digits_where_two_would_not_add_up():
    terms = Term(1.0, -1.0, (1,)), Term(1.0, -7.3151, (1,), tape.BEST, action=1)
    update = Update((0,), 1, terms, -7.9049, -8.3151, 0.5, 1.0, -8.11)
    formula = formula_of(update, tdlab.Run("cliff", "q-learning").setup)
    assert str(formula.rows[3]).strip() == "= −8.315 − (−7.905) = −0.410"


def test_the_action_in_sarsas_target_is_taken_next():
    records = [told.record for _, told in steps("cliff", "sarsa", epsilon=0.5)]
    for record, following in pairwise(records):
        if record.ending == tape.GOES_ON:
            assert record.updates[0].terms[1].action == following.action
            assert record.next_choice == (following.action, following.how)


def test_greedy_and_exploratory_are_told_apart():
    before, kinds = tdlab.Run("windy", "q-learning").values, set()
    for run, told in steps("windy", "q-learning", epsilon=0.5):
        row = before[told.record.state[0]]
        assert (row[told.record.action] < row.max()) == told.headline.endswith("(exploratory)")
        before = run.values
        kinds.add(told.record.how)
    assert len(kinds) == 4


def test_a_slip_names_both_moves():
    slips = [told for _, told in steps("frozen-lake", "sarsa", 60) if "slipped" in str(told)]
    assert 25 < len(slips) < 55
    for told in slips:
        meant, made = re.search(r"chose (\w+) but slipped (\w+)", str(told)).groups()
        assert {meant in ("up", "down"), made in ("up", "down")} == {True, False}


def test_the_diagram_holds_what_the_max_passed_over():
    *_, (_, told) = steps("cliff", "q-learning", 200)
    [after] = told.diagram.children
    assert (after.arc, after.edge) == ("max", f"R = {numeral(told.record.reward)}")
    assert [leaf.name for leaf in after.children] == ["up", "right", "down", "left"]
    [best] = [leaf for leaf in after.children if leaf.part]
    assert worked(best.value) == max(worked(leaf.value) for leaf in after.children)


@pytest.mark.parametrize(
    ("value", "two", "short"),
    [
        (-20.7077, "−20.71", "−20.7"),
        (-100.0, "−100", "−100"),
        (2.001, "2.00", "2"),
        (3.2e-12, "3.2e−12", "3.2e−12"),
        (1e300, "1e300", "1e300"),
        (float("-inf"), "−∞", "−∞"),
    ],
)
def test_numerals(value, two, short):
    assert (numeral(value), brief(value)) == (two, short)

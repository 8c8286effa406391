import math
import re

import pytest

from tdlab.core.registry import ALGORITHMS
from tests.support.known_step import one_step
from tests.support.methods import suitable_run
from tests.support.reading import worked

pytestmark = pytest.mark.usefixtures("interpreted")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("−3,85", "Right"),
        (-2.95, "the target of Q-learning"),
        (-3.13, "the target of Expected SARSA"),
        (-4, "without γ"),
        (-3.7, "without α"),
        (-4.15, "wrong sign on δ"),
        (3.85, "wrong sign"),
        (-3.8, "Not yet"),
    ],
)
def test_an_answer_is_judged_and_a_slip_named(answer, words):
    run, explanation = one_step("sarsa")
    verdict = run.check_answer(answer, explanation)
    assert words in verdict.message
    assert verdict.right == (words == "Right")


@pytest.mark.parametrize(
    "algorithm", sorted(set(ALGORITHMS) - {"afterstate-td", "true-online-td", "dqn"})
)
def test_an_answer_worked_from_the_printed_digits_is_right(algorithm):
    run = suitable_run("frozen-lake", algorithm, step_reward=-1 / 3, gamma=0.93)
    run.advance(steps=200)
    for explanation in [each for step in range(170, 201) for each in run.explain(step).updates][
        :20
    ]:
        update, question = explanation.update, explanation.question()
        old = round(update.old, explanation.formula.decimals)
        if update.factors:
            error = math.prod(round(factor, 4) for factor in update.factors)
        else:
            rows = explanation.formula.rows
            row = rows[[row.left.text for row in rows].index("target") + 1]
            working = re.split(" [=≈] ", str(row).strip().removeprefix("= "))[0]
            error = float(worked(working)) - old
        answer = old + round(update.alpha, 4) * round(update.reach, 4) * error
        assert run.check_answer(answer, explanation).right
        assert not run.check_answer(update.new + 0.2, explanation).right
        asked = question.formula.rows
        if asked[0].left.text == "ρ":  # which is given, as it comes before the target
            asked = asked[2:]
        assert all(span.part != "result" for row in asked for span in row.right)

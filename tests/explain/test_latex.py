import re

import pytest

from tdlab.core.registry import ALGORITHMS
from tests.support.known_step import one_step
from tests.support.methods import suitable_run

pytestmark = pytest.mark.usefixtures("interpreted")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("values", ["table", "network"])
def test_latex_is_plain_and_balanced(algorithm, values):
    method = ALGORITHMS[algorithm].load()
    given = {} if method.needs_table or method.needs_linear else {"values": values}
    if method.learns_from_minibatches:
        given = {}
    if method.learns_model:  # A queue stays empty for as long as every TD error is 0.
        given = {"initial": 0.5}
    run = suitable_run(
        "tic-tac-toe" if method.uses_afterstates else "frozen-lake",
        algorithm,
        **given,
    )
    run.advance(steps=60)
    explanation = next(each for step in range(60, 0, -1) for each in run.explain(step).updates)
    body = explanation.latex.split("\n", 1)[1]
    assert body.isascii()
    assert body.count("{") == body.count("}")
    assert not re.search(r"[_^]\{[^{}]*\}[_^]\{[^{}]*\}[_^]", body)


def test_latex_by_hand():
    assert "&= -4 + 0.5 \\times 0.3 = -3.85" in one_step("sarsa")[1].latex

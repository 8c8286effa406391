"""Every method on every world that offers it runs, explains and goes back."""

import math
import os

import pytest

import tdlab
from tdlab.config.compatibility import incompatibility
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.io.resolve import built_in
from tests.support.methods import SMALL_DQN
from tests.support.reading import check_lines
from tests.support.runs import bits, check_compiled_equals_interpreted

PAIRS = [(world, algorithm) for world in WORLDS for algorithm in ALGORITHMS]
OFFERED = [pair for pair in PAIRS if not incompatibility(pair[1], built_in(pair[0]))]


def options(world, algorithm):
    """Short episodes, so that a few steps meet every kind of update."""
    offered = tdlab.Run(world, algorithm).parameters
    given = {"max_steps": 12, "gamma": 0.9}
    if "planning" in offered:  # A queue stays empty for as long as every TD error is 0.
        given |= {"initial": 0.5, "planning": 2}
    if "minibatch" in offered:
        given |= SMALL_DQN
    return {name: value for name, value in given.items() if name in offered}


@pytest.mark.parametrize(("world", "algorithm"), OFFERED)
def test_runs_explains_and_goes_back(world, algorithm, interpreted):
    run, explanation, moments = tdlab.Run(world, algorithm, **options(world, algorithm)), [], {}
    for step in range(1, 41):
        run.seek(step)
        explanation += run.explain().updates
        if step in (1, 13, 40):
            moments[step] = bits(run), str(run.explain())
    assert explanation
    for each in explanation:
        update = each.update
        total = sum(a.weight * a.amount for a in update.addends())
        if update.factors:  # An increment has no target, but one of its factors may be a return.
            assert update.delta == pytest.approx(math.prod(update.factors), abs=1e-9)
            assert not update.branches or total == pytest.approx(update.factors[1], abs=1e-9)
        else:
            assert total == pytest.approx(update.target, abs=1e-9)
        assert sum(line.current for line in each.pseudocode) == 1
        assert each.diagram.children
        check_lines(each.formula)
    for step in 13, 1, 40:
        run.seek(step)
        assert (bits(run), str(run.explain())) == moments[step]


@pytest.mark.parametrize(("world", "algorithm"), sorted(set(PAIRS) - set(OFFERED)))
def test_the_others_say_why_not(world, algorithm):
    with pytest.raises(tdlab.InputError, match=f"{algorithm} does not suit .*: it "):
        tdlab.Run(world, algorithm)


# Too slow to compile for every commit.
if os.environ.get("TDLAB_FULL_MATRIX"):

    @pytest.mark.parametrize(("world", "algorithm"), OFFERED)
    def test_compiled(world, algorithm):
        check_compiled_equals_interpreted(world, algorithm, options(world, algorithm), steps=300)

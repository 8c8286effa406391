"""What every built-in rule must do, whatever it learns."""

import pytest

from tdlab.core.registry import ALGORITHMS
from tdlab.io.runs.learner_state import PLUG_IN, named_arrays
from tdlab.tape.tape import Tape
from tests.support.methods import suitable_run

pytestmark = [
    pytest.mark.usefixtures("interpreted"),
    pytest.mark.parametrize("algorithm", list(ALGORITHMS)),
]


def new_run(algorithm, number):
    if algorithm == "afterstate-td":
        return suitable_run("tic-tac-toe", algorithm, seed=2, run=number)
    return suitable_run("open", algorithm, size="2x3", slip=0.2, gamma=0.9, seed=2, run=number)


def test_a_restarted_learner_keeps_nothing_of_its_earlier_run(algorithm):
    fresh = new_run(algorithm, 1)
    fresh.advance(steps=60)
    used = new_run(algorithm, 0)
    used.advance(steps=47)
    learner = used.learner
    learner.loop.restart(2, 1)
    for _ in range(60):
        learner.loop.advance(Tape(), 1, 1)
    assert learner.values().tobytes() == fresh.learner.values().tobytes()


def test_every_array_has_a_name_in_saved_runs(algorithm):
    names = named_arrays(new_run(algorithm, 0).learner)
    assert [name for name in names if name.startswith(PLUG_IN)] == []

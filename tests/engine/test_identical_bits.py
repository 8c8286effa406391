"""Interpreted, compiled and mixed runs agree in every bit of their state."""

import pytest

import tdlab
from tdlab.engine.machine import RETURN
from tests.support.runs import bits, compiled_run, repeat

GUSTY = {"moves": 8, "stay": True, "gusts": True, "slip": 0.2}
COVERING = [
    ("cliff", "q-learning", {}),
    ("cliff", "sarsa", {"policy": "softmax", "max_steps": 30}),
    ("frozen-lake", "expected-sarsa", {"policy": "softmax"}),
    ("windy", "sarsa", GUSTY),
    ("maze", "td", {"initial": 0.5}),
    ("four-rooms", "sarsa-lambda", {}),
    ("cliff", "sarsa-lambda", {"trace": "replacing", "lambda_": 1}),
    ("mountain-car", "sarsa-lambda", {"epsilon": 0.1, "lambda_": 0.3, "max_steps": 400}),
    ("mountain-car", "q-learning", {"centres": 13, "width": 1, "normalise": False, "alpha": 0.1}),
]


@pytest.mark.parametrize(("world", "algorithm", "given"), COVERING)
def test_interpreted_equals_compiled(world, algorithm, given):
    slow, fast, mixed = (compiled_run(world, algorithm, seed=3, **given) for _ in range(3))
    for _ in range(1500):
        slow.timeline.record_step()
    fast.advance(steps=1500)
    for _ in range(15):
        mixed.advance(steps=97)
        assert mixed.values.shape == fast.values.shape  # looking must change nothing
        mixed.explain()
        for _ in range(3):
            mixed.timeline.record_step()
    assert bits(slow) == bits(fast) == bits(mixed)


@pytest.mark.parametrize(
    ("world", "algorithm"), [("cliff", "sarsa-lambda"), ("mountain-car", "sarsa-lambda")]
)
def test_run_i_of_a_batch_can_be_opened_alone(world, algorithm):
    runs = [compiled_run(world, algorithm, seed=5, run=number) for number in range(40)]
    for run in runs:
        run.advance(episodes=6)
    together = repeat(world, algorithm, 40, episodes=6, seed=5)
    assert together.steps == sum(run.step for run in runs)
    assert together.curve.means[:, RETURN].tolist() == (sum(r.returns for r in runs) / 40).tolist()


def test_one_seed_gives_the_same_run_on_every_platform():
    run = tdlab.Run("cliff", "sarsa", seed=1)
    run.advance(episodes=3)
    assert run.lengths.tolist() == [422, 221, 58]  # recorded once; a change breaks shared seeds

"""Interpreted, compiled and mixed runs agree in every bit of their state."""

import pytest

import tdlab
from tdlab.engine.loop import RETURN
from tests.support.runs import check_compiled_equals_interpreted, compiled_run, repeat

GUSTY = {"moves": 8, "stay": True, "gusts": True, "slip": 0.2}
COVERING = [
    ("cliff", "q-learning", {}),
    ("cliff", "sarsa", {"policy": "softmax", "max_steps": 30}),
    ("frozen-lake", "expected-sarsa", {"policy": "softmax"}),
    ("windy", "sarsa", GUSTY),
    ("maze", "td", {"initial": 0.5}),
    ("four-rooms", "sarsa-lambda", {}),
    ("cliff", "sarsa-lambda", {"trace": "replacing", "lambda_": 1}),
    ("maximization-bias", "double-q", {"alpha": "1/N", "epsilon_decay": 50}),
    ("tic-tac-toe", "afterstate-td", {"alpha_decay": 20}),
    ("blackjack", "mc-exploring-starts", {}),
    ("blackjack", "off-policy-mc", {"target": "greedy", "alpha": 0.1}),
    ("baird", "tdc", {}),
    ("random-walk", "mc-prediction", {"states": 19, "values": "fourier"}),
    ("cliff", "mc-control", {"max_steps": 300, "ties": "first", "epsilon": 0.4}),
    ("random-walk", "lambda-return", {"states": 19, "offline": "summed"}),
    ("random-walk", "compound-return", {}),
    ("random-walk", "true-online-td", {}),
    ("random-walk", "batch-td", {}),
    ("ten-episodes", "batch-expected-sarsa", {}),
    ("windy", "q-sigma", {"sigma": "1,0,0.5", "target": "greedy"}),
    ("track", "n-step-expected-sarsa", {"policy": "softmax"}),
    ("maze", "q-lambda", {}),
    ("short-corridor", "reinforce", {"baseline": True}),
    ("cliff", "actor-critic", {"lambda_": 0.8, "alpha": 0.01, "alpha_rate": 0.9}),
    ("access-control", "differential-sarsa", {"n0": 20, "alpha_span": 1000}),
    ("maze", "dyna-q", {"planning": 2}),
    ("blocking-maze", "dyna-q-plus", {"planning": 2}),
    ("open", "prioritized-sweeping", {"size": "15x15", "slip": 0.2}),
    ("cliff", "value-iteration", {"slip": 0.2}),
    ("blackjack", "policy-evaluation", {}),
    ("frozen-lake", "policy-iteration", {"in_place": False, "max_sweeps": 3}),
    ("mountain-car", "sarsa-lambda", {"epsilon": 0.1, "lambda_": 0.3, "max_steps": 400}),
    ("mountain-car", "q-learning", {"centres": 13, "width": 1, "normalise": False, "alpha": 0.1}),
    ("mountain-car", "n-step-sarsa", {"values": "network", "units": 8, "gradient": "full"}),
    ("maze", "double-q", {"values": "tiles"}),
]


@pytest.mark.parametrize(("world", "algorithm", "given"), COVERING)
def test_interpreted_equals_compiled(world, algorithm, given):
    check_compiled_equals_interpreted(world, algorithm, given)


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        ("cliff", "sarsa-lambda"),
        ("mountain-car", "sarsa-lambda"),
        ("random-walk", "batch-td"),
        ("cliff", "mc-control"),
    ],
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

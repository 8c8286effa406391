import pytest

import tdlab
from tdlab.core.registry import ALGORITHMS
from tests.support.known_step import one_step
from tests.support.methods import suitable_run

pytestmark = pytest.mark.usefixtures("interpreted")


def test_three_targets_for_one_step():
    run, explanation = one_step("sarsa")
    expected = -1 + 0.9 * (0.85 * -1 + 0.05 * (-2 - 3 - 6))
    assert [each.target for each in run.other_targets(explanation=explanation)] == pytest.approx(
        [-3.7, expected, -1.9]
    )


def test_where_the_next_action_is_open_sarsa_has_a_target_for_each():
    run, explanation = one_step("q-learning")
    found = run.other_targets("sarsa", explanation=explanation)
    assert [each.target for each in found] == pytest.approx([-1.9, -2.8, -3.7, -6.4])
    assert [each.probability for each in found] == pytest.approx([0.85, 0.05, 0.05, 0.05])


def test_the_family_from_one_step_to_monte_carlo():
    run = tdlab.Run("driving-home", "td")
    run.advance(steps=1)
    methods = *(("n-step-td", {"n": n}) for n in (1, 2, 3)), "mc-prediction"
    assert [each.target for each in run.other_targets(*methods)] == [40, 35, 40, 43]
    assert "needs action values" in run.other_targets("sarsa")[0].why_not


MOVING = [name for name, entry in ALGORITHMS.items() if not entry.load().has_no_step_size]


@pytest.mark.parametrize("algorithm", sorted(set(MOVING) - {"double-q", "lambda-return"}))
def test_a_methods_own_target_is_the_one_that_it_used(algorithm):
    world = "tic-tac-toe" if algorithm == "afterstate-td" else "frozen-lake"
    given = {"sigma": "1,0,0.3"} if algorithm == "q-sigma" else {}
    run, compared = suitable_run(world, algorithm, initial=0.3, **given), 0
    run.advance(steps=60)
    for step in range(40, 61):
        for explanation in run.explain(step).updates:
            [own] = run.other_targets(algorithm, explanation=explanation)
            assert own.target == pytest.approx(explanation.update.target, abs=1e-12)
            compared += 1
    assert compared


def test_another_method_may_have_a_target_that_this_one_lacks(interpreted):
    run = tdlab.Run("cliff", "sarsa", initial=2)
    run.drive("up", "right")
    [target] = run.other_targets(
        ("expected-sarsa", {"target": "fixed"}), explanation=run.explain(1)
    )
    assert target.target == -1 + 2


def test_a_return_that_outlasts_the_look_ahead_is_not_given_cut_short(monkeypatch):
    monkeypatch.setattr("tdlab.debugger.compare_targets.FURTHEST", 20)
    run = tdlab.Run("cliff", "sarsa", gamma=1)
    run.drive(*["left"] * 30)
    whole, twenty_steps = run.other_targets(
        "mc-control", ("n-step-sarsa", {"n": 20}), explanation=run.explain(1)
    )
    assert whole.explanation is None
    assert "more than the next 20 moves" in whole.why_not
    assert twenty_steps.target == -20

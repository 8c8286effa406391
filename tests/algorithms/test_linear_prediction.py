"""Prediction with linear features on the 1000-state walk: Sutton and Barto, chapter 9."""

import numpy as np
import pytest

import tdlab
from tdlab.engine.exact_values import limits_of
from tdlab.solvers.results import value_error
from tdlab.tape.tape import TERMINATED
from tests.support.runs import compiled_run

BEST_FIT = {0: -0.830053, 4: -0.086689, 5: 0.092824, 9: 0.830053}  # by group
TD_FIXED_POINT = {0: -0.693224, 4: -0.000943, 5: 0.122381, 9: 0.730535}


def test_the_best_fit_and_the_td_fixed_point_of_ten_groups():
    run = tdlab.Run("long-walk", "td")
    for solution, weights, error in (
        (run.best_fit(), BEST_FIT, 0.054377),
        (run.td_fixed_point(), TD_FIXED_POINT, 0.116735),
    ):
        assert solution.weights[list(weights)] == pytest.approx(list(weights.values()), abs=1e-6)
        assert solution.values[1:-1] == pytest.approx(solution.weights.repeat(100))
        assert solution.error == pytest.approx(error, abs=1e-6)


def test_polynomials_fit_better_than_cosines_even_where_they_are_nearly_dependent():
    def error(values, order):
        return tdlab.Run("long-walk", "td", values=values, order=order).best_fit().error

    assert error("polynomial", 20) < error("polynomial", 5) < error("fourier", 5)


@pytest.mark.parametrize("world", ["cliff", "frozen-lake", "track"])
def test_with_a_feature_for_each_state_both_are_the_true_values(world):
    features = np.eye(tdlab.Run(world, "td").config.world.model.acting.sum())
    run = tdlab.Run(world, "td", features=features, initial=2, gamma=0.9)
    for solution in run.best_fit(), run.td_fixed_point():
        assert solution.values == pytest.approx(run.reference(), abs=1e-5, nan_ok=True)


def test_a_step_cap_changes_the_weight_of_each_state():
    # In two steps from C, the walk is in C half the time, and in B and D a quarter each.
    run = tdlab.Run("random-walk", "td", features=[0, 1, 1, 0, 0], initial=0, max_steps=2)
    assert run.best_fit().weights == pytest.approx([(2 / 6 * 0.25 + 3 / 6 * 0.5) / 0.75])


def test_a_run_without_them_says_why():
    with pytest.raises(tdlab.InputError, match="because it has no linear features"):
        tdlab.Run("random-walk", "td").best_fit()
    with pytest.raises(tdlab.InputError, match="state values of a given policy"):
        tdlab.Run("cliff", "sarsa", values="tiles").td_fixed_point()


@pytest.mark.parametrize("algorithm", ["mc-prediction", "td"])
def test_the_updates_are_those_of_the_books_boxes(algorithm, interpreted):
    run = tdlab.Run("long-walk", algorithm, alpha=0.01)
    run.advance(episodes=4)
    weights, groups = np.zeros(10), []
    for step in range(1, run.step + 1):
        record = run.explain(step).record
        group, ends = (record.state[0] - 1) // 100, record.ending == TERMINATED
        groups.append(group)
        if algorithm == "td":
            target = record.reward if ends else weights[(record.next_state[0] - 1) // 100]
            weights[group] += 0.01 * (target - weights[group])
        elif ends:
            for group in groups:
                weights[group] += 0.01 * (record.reward - weights[group])
            groups = []
    assert run.weights == pytest.approx(weights, abs=1e-12)


@pytest.mark.parametrize(
    ("values", "alpha", "error", "tolerance"),
    [("polynomial", 0.0001, 0.13, 0.04), ("fourier", 0.00005, 0.06, 0.03)],
)
@pytest.mark.parametrize("order", [5, 10, 20])
def test_figure_9_5(values, order, alpha, error, tolerance):
    limits = limits_of(tdlab.Run("long-walk", "td").config)
    errors = []
    for number in range(8):  # about a quarter of 30 runs, so the tolerance is doubled
        given = {"values": values, "order": order, "alpha": alpha}
        run = compiled_run("long-walk", "mc-prediction", run=number, **given)
        run.advance(episodes=5000)
        errors.append(value_error(run.values, limits.true_values, limits.distribution))
    assert np.mean(errors) == pytest.approx(error, abs=2 * tolerance)


@pytest.mark.parametrize(
    ("algorithm", "alpha", "limit", "tolerance"),
    [("mc-prediction", 0.00002, "best_fit", 0.07), ("td", 0.0002, "td_fixed_point", 0.025)],
)
def test_figures_9_1_and_9_2(algorithm, alpha, limit, tolerance):
    run = compiled_run("long-walk", algorithm, alpha=alpha)
    run.advance(episodes=100_000)
    assert run.weights == pytest.approx(getattr(run, limit)().weights, abs=tolerance)

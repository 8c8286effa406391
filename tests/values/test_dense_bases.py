"""Polynomial and Fourier bases and the user's matrix, against their definitions."""

from itertools import product

import numpy as np
import pytest

import tdlab
from tdlab.values.features.basis import HEADER
from tdlab.values.features.dense_rbf import new_dense_rbf
from tdlab.values.features.series import new_series_basis
from tests.support.runs import bits

pytestmark = pytest.mark.usefixtures("interpreted")


def by_definition(point, order, is_fourier):
    powers = np.array(list(product(range(order + 1), repeat=len(point))))
    return np.cos(np.pi * powers @ point) if is_fourier else np.prod(point**powers, axis=1)


@pytest.mark.parametrize("is_fourier", [False, True])
@pytest.mark.parametrize(("axes", "order"), [(1, 0), (1, 100), (2, 5), (4, 2)])
def test_features_and_plotted_values_follow_the_definition(axes, order, is_fourier):
    rng = np.random.default_rng(axes)
    basis = new_series_basis(axes, 1, order, is_fourier)
    encoding = np.zeros(basis.encoding_length())
    for point in [*rng.random((5, axes)), np.zeros(axes), np.ones(axes)]:
        encoding[:axes] = point
        basis.encode(encoding)
        features = encoding[HEADER : HEADER + basis.size]
        assert features == pytest.approx(by_definition(point, order, is_fourier), abs=1e-12)
    weights = rng.normal(size=basis.size)
    shape = (3, 4, 2, 2)[:axes]
    plotted = basis.project_on_grid(weights, shape)
    for index in np.ndindex(shape):
        point = np.array(index) / (np.array(shape) - 1)
        assert plotted[index] == pytest.approx(weights @ by_definition(point, order, is_fourier))


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize("axes", [3, 4])
def test_rbfs_of_many_axes_are_gaussians_of_the_distance(axes, normalised):
    rng = np.random.default_rng(axes)
    basis = new_dense_rbf(axes, 1, 3, 0.7, normalised)
    centres = np.array(list(product([0, 0.5, 1], repeat=axes)))

    def gaussians(point):
        features = np.exp(-0.5 * ((point - centres) ** 2).sum(axis=1) / 0.35**2)
        return features / features.sum() if normalised else features

    encoding = np.zeros(basis.encoding_length())
    for point in rng.random((5, axes)):
        encoding[:axes] = point
        basis.encode(encoding)
        assert encoding[HEADER : HEADER + basis.size] == pytest.approx(gaussians(point))
    weights = rng.normal(size=basis.size)
    shape = (3, 4, 2, 2)[:axes]
    plotted = basis.project_on_grid(weights, shape)
    for index in np.ndindex(shape):
        point = np.array(index) / (np.array(shape) - 1)
        assert plotted[index] == pytest.approx(weights @ gaussians(point))
    assert basis.name_feature((5,)).endswith("0, 1, 2)")


def test_too_many_centres_for_four_axes_are_refused():
    with pytest.raises(tdlab.InputError, match=r"centres must be .* to 12"):
        tdlab.Run("acrobot", "sarsa", values="rbf", centres=13)


def test_features_are_named_by_their_formulas():
    names = [new_series_basis(2, 1, 2, False).name_feature((i,)) for i in (0, 1, 7)]
    assert names == ["1", "x₂", "x₁² x₂"]
    assert new_series_basis(1, 1, 3, True).name_feature((3,)) == "cos π(3x)"


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("td", {}),
        ("td-lambda", {}),
        ("true-online-td", {}),
        ("q-learning", {}),
        ("double-q", {}),
        ("n-step-sarsa", {}),
        ("mc-prediction", {"visits": "first"}),
        ("mc-control", {"visits": "every"}),
        ("lambda-return", {"offline": "summed"}),
        ("lambda-return", {"offline": "live"}),
    ],
)
def test_one_hot_features_are_a_table(algorithm, settings):
    shared = {"alpha": 0.1, "policy": "uniform", "gamma": 0.9, "seed": 3, **settings}
    table = tdlab.Run("track", algorithm, initial=0.25, **shared)
    linear = tdlab.Run("track", algorithm, features=np.eye(4), initial_weights=0.25, **shared)
    for run in table, linear:
        run.advance(steps=150)
    assert np.ptp(table.values[:4]) > 0.01
    assert linear.values == pytest.approx(table.values, abs=1e-9)


def test_one_weight_that_leads_from_w_to_2w_grows_by_a_constant_factor(tmp_path):
    path = tmp_path / "w.world"
    path.write_text(
        "tdlab world 1\nmax steps: 1\nstates:\nA start\nB\ntransitions:\nA -> B\nB -> B\n"
    )
    run = tdlab.Run(path, "td", features=[1, 2], initial_weights=10, alpha=0.1, gamma=0.9)
    run.advance(steps=100)
    assert run.value("A") == pytest.approx(21997.6125634)


def test_ten_bins_of_the_long_walk_are_its_hundreds():
    run = tdlab.Run("long-walk", "mc-prediction")
    for group in range(10):
        run.set_value(str(100 * group + 50), to=group)
    assert run.values[1:-1].tolist() == np.arange(10).repeat(100).tolist()
    exact = run.reference()
    assert [exact[1], exact[1000]] == pytest.approx([-0.921960460546, 0.921960460546])


@pytest.mark.parametrize("values", ["table", "rbf", "tiles", "polynomial", "fourier", "network"])
@pytest.mark.parametrize("algorithm", ["mc-prediction", "lambda-return", "mc-control"])
def test_whole_episodes_of_continuous_states_are_kept_and_saved(algorithm, values, tmp_path):
    run = tdlab.Run("mountain-car", algorithm, values=values, max_steps=70, gamma=1)
    run.advance(steps=70)
    updates = run.explain().record.updates
    assert [update.state for update in updates[:3]] == [
        run.explain(step).record.state for step in (1, 2, 3)
    ]
    assert updates[0].target == pytest.approx(-70 if algorithm != "lambda-return" else -5, abs=0.01)
    run.advance(steps=5)
    run.save(tmp_path / "car.run")
    assert bits(tdlab.load(tmp_path / "car.run")) == bits(run)

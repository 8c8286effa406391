"""No number in a saved run can make a step leave its arrays, or never end."""

import numpy as np
import pytest

import tdlab
from tdlab.core.errors import Diverged, InputError
from tdlab.engine.learner import Learner
from tdlab.io.runs.learner_checks import check_learner
from tdlab.io.runs.learner_state import named_arrays
from tdlab.io.runs.stored_arrays import engine_form, stored_form
from tests.support.runs import rewrite

pytestmark = pytest.mark.usefixtures("interpreted")
SET_UPS = [
    ("frozen-lake", "sarsa-lambda", {"alpha": "1/N"}),
    ("frozen-lake", "batch-expected-sarsa", {}),
    ("frozen-lake", "value-iteration", {}),
    ("maximization-bias", "mc-control", {}),
    ("ten-episodes", "q-sigma", {}),
    ("mountain-car", "n-step-td", {"values": "tiles", "tilings": 2, "tiles": 3}),
    ("mountain-car", "sarsa-lambda", {"values": "rbf", "centres": 3}),
    ("track", "double-q", {"values": "network", "units": 2, "centres": 2}),
]
WILD = {"i": [-(2**31), -2, 0, 1, 2**31 - 1], "u": [0, 1, 200], "f": [np.nan, 1e308, -7.0, 1e6]}


def numbers_in(array):
    """Views of an array's fields, or the array itself."""
    views = [array[field] for field in array.dtype.names] if array.dtype.names else [array]
    return [view for view in views if view.size and view.dtype.kind in WILD]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # kernels overflow in silence too
@pytest.mark.parametrize(("world", "algorithm", "given"), SET_UPS)
def test_a_changed_number_is_refused_or_harmless(world, algorithm, given):
    """The interpreter raises IndexError wherever a kernel would write out of bounds."""
    run = tdlab.Run(world, algorithm, seed=1, **given)
    run.advance(steps=45)
    fresh, learner, rng = Learner(run.config), Learner(run.config), np.random.default_rng(0)
    stored, outcomes = stored_form(fresh, run.learner.arrays()), set()
    for name, original in stored.items():
        for field in range(len(numbers_in(original))):
            for wild in WILD[numbers_in(original)[field].dtype.kind]:
                changed = original.copy()
                numbers = numbers_in(changed)[field]
                numbers[rng.random(numbers.shape) < (0.5 if numbers.size > 4 else 1)] = wild
                learner.restore(run.config, None, engine_form(fresh, {**stored, name: changed}))
                try:
                    check_learner(learner, fresh, 45)
                except InputError:
                    outcomes.add("refused")
                    continue
                learner.run(learner.tape(), 12)
                outcomes.add("harmless")
    assert outcomes == {"refused", "harmless"}


@pytest.mark.parametrize(("world", "algorithm", "given"), SET_UPS)
def test_every_moment_of_a_real_run_passes(world, algorithm, given):
    run = tdlab.Run(world, algorithm, **given)
    fresh = Learner(run.config)
    assert len(named_arrays(fresh)) == len(fresh.arrays())
    for step in range(1, 80):
        run.advance(steps=1)
        check_learner(run.learner, fresh, step)


def test_a_diverged_run_reopens_as_diverged(tmp_path):
    run = tdlab.Run("mountain-car", "sarsa", values="tiles", alpha=1)
    with pytest.raises(Diverged):
        run.advance(steps=5000)
    run.save(path := tmp_path / "a.tdlab")
    other = tdlab.load(path)
    assert other.step == run.step
    with pytest.raises(Diverged):
        other.advance(steps=1)


def test_a_file_with_a_state_out_of_range_keeps_its_step_and_values(tmp_path):
    (run := tdlab.Run("cliff", "sarsa")).advance(steps=2050)
    run.save(path := tmp_path / "a.tdlab")
    for member in [name for name in np.load(path) if name.endswith("environment/state")]:
        rewrite(path, f"{member}.npy", lambda content: content[:-4] + b"\xff\xff\xff\x7f")
    with pytest.warns(UserWarning, match="its state is out of range"):
        other = tdlab.load(path)
    assert other.step == 2050
    assert np.array_equal(other.values, run.values, equal_nan=True)
    other.advance(steps=50)

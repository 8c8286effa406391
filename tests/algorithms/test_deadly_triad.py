"""Off-policy TD and TDC against hand arithmetic and Baird's counterexample."""

from itertools import product

import numpy as np
import pytest

import tdlab
from tdlab.algorithms.support.agent import Transition
from tdlab.algorithms.support.stepping import RuleStepper
from tdlab.config.deadly_triad import Triad, triad_of, with_triad
from tdlab.engine.value_functions import copy_weights, put_weights
from tdlab.io.worlds.world_reader import parse_world
from tdlab.tape.tape import NO_ACTION, Tape
from tests.support.reading import check_lines

pytestmark = pytest.mark.usefixtures("interpreted")

W_TO_2W = """tdlab world 1
gamma: 0.9
max steps: 1
initial weights: 1
states:
A start
B
transitions:
A on -> B
A off -> A
B on -> B
policy:
A: on
features:
A: 1
B: 2
"""


def test_tdc_by_hand():
    run = tdlab.Run(parse_world(W_TO_2W, "x"), "tdc", target="fixed", alpha=0.1, beta=0.25)
    for w, v in (1.16, 0.4), (1.2016, 0.664):
        run.drive("on")
        assert [run.weights[0], run.value("A", table="Expected δ")] == pytest.approx([w, v])
    for each in run.explain().updates:
        check_lines(each.formula)
    assert "V(S′) ← V(S′) + α ρ γ (−D(S)) φ·φ" in str(run.explain())
    assert "1.16 + 0.1 × 2 × 0.93 × 1" in str(run.explain())


def test_a_tables_correction_is_in_the_history_of_the_next_state():
    world = parse_world(W_TO_2W, "x")
    run = tdlab.Run(world, "tdc", target="fixed", values="table", initial=1, alpha=0.1, beta=0.25)
    run.drive("on", "on")
    assert run.value("B") == pytest.approx(1 - 0.1 * 2 * 0.9 * (0.25 * 2 * -0.1))
    assert run.history("B")[-1].error_symbol == "ρ × γ × (−D(S))"


def test_tdc_without_its_second_step_size_is_off_policy_td():
    td = tdlab.Run("baird", "td", alpha=0.005)
    tdc = tdlab.Run("baird", "tdc", beta=0)
    for run in td, tdc:
        run.advance(steps=300)
    assert td.weights[7] > 2
    assert tdc.weights == pytest.approx(td.weights, abs=1e-9)


def after_expected_updates(algorithm, count):
    """Average the rule's own update over all states. Only the action to 7 has a ρ other than 0."""
    run = tdlab.Run("baird", algorithm)
    loop = run.learner.loop
    stepper = RuleStepper(loop.rule, loop.value_function, loop.policy, loop.step_sizes)
    weights = copy_weights(loop.value_function)
    # An update is linear in the weights, so its expectation is one matrix.
    matrix = np.eye(weights.size)
    for index, state in product(range(weights.size), range(7)):
        unit = np.eye(weights.size)[index]
        put_weights(loop.value_function, unit.reshape(weights.shape))
        loop.value_function.observe(np.array([state]))
        stepper.learn(Transition(state, 6, 0.0, 6, False, False), NO_ACTION, Tape())
        matrix[:, index] += (copy_weights(loop.value_function).ravel() - unit) / 49
    final = np.linalg.matrix_power(matrix, count) @ weights.ravel()
    put_weights(loop.value_function, final.reshape(weights.shape))
    return run


def test_expected_updates_on_bairds_example():
    assert tdlab.Run("baird", "td").value_error() == pytest.approx(5.31843156257)
    assert after_expected_updates("td", 1000).weights[7] == pytest.approx(335.0012, abs=1e-4)
    assert after_expected_updates("tdc", 1000).value_error() == pytest.approx(1.935465, abs=1e-6)


def test_sampled_updates_on_bairds_example():
    runs = [tdlab.Run("baird", "td", run=number) for number in range(11)]
    tdc = tdlab.Run("baird", "tdc")
    for run in *runs, tdc:
        run.advance(steps=1000)
    # The tolerance is 28 for 100 runs.
    assert np.mean([run.weights[7] for run in runs]) == pytest.approx(331, abs=28 * 3)
    assert tdc.value_error() == pytest.approx(1.94, abs=0.15)


@pytest.mark.parametrize("parts", list(product([True, False], repeat=3)))
def test_only_the_whole_triad_diverges(parts):
    config = with_triad(tdlab.Run("baird", "td").config, Triad(*parts))
    assert triad_of(config) == parts
    run = tdlab.Run.of(config)
    assert run.values.tolist() == [3, 3, 3, 3, 3, 3, 12]
    run.advance(steps=1500)
    largest = abs(run.values).max()
    assert largest > 500 if all(parts) else largest < 12


def test_divergence_is_a_result_and_the_run_can_be_examined_to_its_end(tmp_path):
    run = tdlab.Run("baird", "td", alpha=0.25)
    with pytest.warns(UserWarning, match="grow without bound.*deadly triad"):
        run.advance(steps=1_000_000)
    assert 1e89 < abs(run.weights).max() < 1e92
    assert "δ = target − V(S)" in str(run.explain())
    steps, weights = run.weight_history()
    assert weights[0].tolist() == [1, 1, 1, 1, 1, 1, 10, 1]
    run.save(tmp_path / "baird.run")
    loaded = tdlab.load(tmp_path / "baird.run")
    loaded.seek(int(steps[100]))
    assert loaded.weights.tolist() == weights[100].tolist()


def test_a_run_can_go_on_policy_midway():
    run = tdlab.Run("baird", "td")
    run.advance(steps=500)
    before = run.weights
    run.change(target="same", policy="uniform")
    assert run.weights.tolist() == before.tolist()
    run.advance(steps=500)
    assert "ρ" not in str(run.explain())
    assert abs(run.values).max() < abs(run.config.world.feature_matrix() @ before).max()


def test_td_has_a_target_policy_only_where_there_is_a_fixed_one():
    assert "target" not in tdlab.Run("cliff", "td").parameters
    assert tdlab.Run("blackjack", "td").parameters["policy"] == "fixed"
    assert tdlab.Run("blackjack", "td", target="fixed").parameters["policy"] == "uniform"

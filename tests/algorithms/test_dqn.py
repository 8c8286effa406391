"""DQN: its targets, its replay, its target network, and what it is without them."""

from collections import Counter

import numpy as np
import pytest

import tdlab
from tdlab.explain.minibatch import age_of, target_age
from tdlab.explain.position import LINE, UPDATE
from tests.support.runs import bits, check_compiled_equals_interpreted, compiled_run

pytestmark = pytest.mark.usefixtures("interpreted")

SMALL = {"units": 8, "minibatch": 5}
PLAIN = {"replay": False, "target_network": False, "minibatch": 1, "optimiser": "sgd", "layers": 1}


def next_record(run):
    run.advance(steps=1)
    return run.explain().record


def values_by_step(run, steps):
    """The exact values in a finite world, after 0, 1, … steps."""
    states = range(run.config.world.state_count)
    values = []
    for step in range(steps + 1):
        run.seek(step)
        values.append(np.array([run.learner.values_at((state,)) for state in states]))
    return values


@pytest.mark.parametrize(
    ("world", "inputs"), [("cliff", "coded"), ("mountain-car", "coded"), ("cart-pole", "raw")]
)
def test_without_its_ingredients_it_is_q_learning_with_a_network(world, inputs):
    shared = {"inputs": inputs, "units": 6, "alpha": 0.004, "gamma": 0.9, "initial": 0.5}
    shared |= {"epsilon": 0.3, "epsilon_schedule": "harmonic", "max_steps": 40, "seed": 5}
    dqn = tdlab.Run(world, "dqn", **PLAIN, **shared)
    q_learning = tdlab.Run(world, "q-learning", values="network", **shared)
    for _ in range(150):
        ours, theirs = (next_record(run) for run in (dqn, q_learning))
        assert (ours.state, ours.action) == (theirs.state, theirs.action)
        [a], [b] = ours.updates, theirs.updates
        assert (a.old, a.target, a.new) == pytest.approx((b.old, b.target, b.new), abs=1e-4)
    assert np.ptp(dqn.values[np.isfinite(dqn.values)]) > 0.1
    assert dqn.values == pytest.approx(q_learning.values, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize(
    "given", [{"target_period": 7}, {"target_period": 7, "double": True}, {"target_network": False}]
)
def test_targets_come_from_the_last_copy(given):
    run = tdlab.Run("track", "dqn", alpha=0.05, gamma=0.9, **SMALL, **given)
    values = values_by_step(run, 40)
    period = given.get("target_period", 1)
    disagreements = endings = 0
    for step in range(1, 41):
        record = run.explain(step).record
        online, copy = values[step - 1], values[(step - 1) // period * period]
        assert target_age(record) == ((step - 1) % 7 if period == 7 else None)
        for sample in record.updates:
            [branch] = sample.branches
            [state], [next_state] = sample.state, branch.next_state
            action = (online if "double" in given else copy)[next_state].argmax()
            disagreements += online[next_state].argmax() != copy[next_state].argmax()
            endings += branch.terminated
            next_value = 0 if branch.terminated else copy[next_state, action]
            assert sample.target == pytest.approx(branch.reward + 0.9 * next_value, abs=1e-12)
            assert sample.old == online[state, sample.action]
            assert sample.new == values[step][state, sample.action]
    assert endings
    assert disagreements or period == 1


def test_a_step_of_sgd_follows_the_mean_of_its_samples_gradients():
    run = tdlab.Run("maze", "dqn", optimiser="sgd", alpha=0.1, **SMALL)
    run.seek(20)
    samples, after = run.explain().record.updates, run.learner.loop.value_function.weights.copy()
    run.seek(19)
    network, buffer_at = run.learner.loop.value_function, run.learner.query_buffer
    gradients = [s.delta * network.gradient_at(buffer_at(s.state), s.action) for s in samples]
    change = 0.1 * np.mean(gradients, axis=0)
    assert abs(change).max() > 1e-4
    assert after - network.weights == pytest.approx(change, abs=1e-7)


@pytest.mark.parametrize("world", ["cliff", "mountain-car"])
def test_samples_are_drawn_evenly_from_the_latest_moves(world):
    run = tdlab.Run(world, "dqn", buffer=8, warm_up=3, max_steps=5, units=4, minibatch=16)
    moves, ages = [], Counter()
    for step in range(1, 61):
        record = next_record(run)
        moves.append((record.state, record.action, record.reward, record.next_state))
        assert len(record.updates) == (16 if step > 3 else 0)
        for sample in record.updates:
            [branch] = sample.branches
            assert not branch.terminated  # the step cap leaves the target its next value
            stored = sample.state, sample.action, branch.reward, branch.next_state
            assert stored == moves[-1 - age_of(sample)]
            ages[age_of(sample)] += 1
    assert sorted(ages) == list(range(8))
    assert max(ages.values()) < 1.6 * min(ages.values())


def test_without_replay_the_minibatch_is_the_latest_moves():
    run = tdlab.Run("maze", "dqn", replay=False, units=4, minibatch=3)
    ages = [list(map(age_of, next_record(run).updates)) for _ in range(5)]
    assert ages == [[0], [1, 0], [2, 1, 0], [2, 1, 0], [2, 1, 0]]


def test_cart_pole_has_the_settings_of_the_benchmark():
    settings = tdlab.Run("cart-pole", "dqn").config.settings
    expected = {
        **{"inputs": "unscaled", "layers": 2, "units": 64, "initial": 0, "max_steps": 500},
        **{"optimiser": "adam", "alpha": 0.002, "alpha_decay": 0, "gamma": 0.99, "double": False},
        **{"buffer": 10_000, "minibatch": 32, "warm_up": 1000, "target_period": 100},
        **{"epsilon": 1, "epsilon_min": 0.01, "epsilon_span": 10_000, "schedule_by": "steps"},
    }
    assert {name: settings[name] for name in expected} == expected


def test_it_balances_the_pole():
    run = compiled_run("cart-pole", "dqn")
    while run.episodes < 20 or run.returns[-20:].mean() < 400:
        run.advance(episodes=1)
        assert run.step < 100_000


@pytest.mark.parametrize(
    "given",
    [
        {"warm_up": 20, "buffer": 50, "target_period": 30, "double": True},
        {"replay": False, "target_network": False, "optimiser": "sgd", "layers": 1, "units": 33},
        {"warm_up": 0, "inputs": "coded", "centres": 3, "minibatch": 35, "units": 5},
    ],
)
def test_interpreted_equals_compiled(given):
    check_compiled_equals_interpreted("cart-pole", "dqn", given, steps=100)


def test_parameters_appear_with_their_switches():
    with_all = tdlab.Run("maze", "dqn").parameters
    without = tdlab.Run("maze", "dqn", replay=False, target_network=False).parameters
    assert set(with_all) - set(without) == {"buffer", "warm_up", "target_period", "double"}
    with pytest.raises(tdlab.InputError, match="double does not apply"):
        tdlab.Run("maze", "dqn", target_network=False, double=True)
    with pytest.raises(tdlab.InputError, match="needs a network"):
        tdlab.Run("maze", "dqn", values="tiles")
    with pytest.raises(tdlab.InputError, match="inputs must be"):
        tdlab.Run("cart-pole", "sarsa", values="network", inputs="unscaled")


@pytest.mark.parametrize("new_run", [tdlab.Run, compiled_run])
@pytest.mark.parametrize("optimiser", ["sgd", "adam"])
def test_a_huge_step_size_ends_in_a_message(new_run, optimiser):
    given = {"alpha": 1, "gamma": 1, "target_network": False, "replay": False}
    run = new_run("cart-pole", "dqn", optimiser=optimiser, **given)
    with pytest.raises(tdlab.Diverged, match="α = 1 is too large"):
        run.advance(steps=300)


def test_an_edit_keeps_what_it_can():
    run = tdlab.Run("maze", "dqn", **SMALL)
    run.advance(steps=30)
    before = run.value((5, 0), "up")
    run.paint("wall", (0, 0))
    assert run.learner.loop.rule.buffer.size() == 30
    run.change(moves=8)  # The actions get other numbers, so the stored moves would be wrong.
    assert run.learner.loop.rule.buffer.size() == 0
    assert run.value((5, 0), "up") == before
    run.set_value((5, 0), "up", to=3)
    assert run.value((5, 0), "up") == pytest.approx(3, abs=1e-5)
    run.advance(steps=10)
    end = bits(run)
    run.seek(3)
    run.seek(40)
    assert bits(run) == end


def test_the_weights_change_once_after_the_last_sample():
    run = tdlab.Run("maze", "dqn", units=4, minibatch=3, target_period=4)
    run.seek(4)
    step = run.explain()
    parts = [step.pseudocode[each.line].part for each in step.lines]
    samples = ["target", "error"] * 3
    assert parts == ["choose", "act", "remember", *samples, "descend", "copy", "advance"]
    assert [each.updates_written for each in step.lines] == [0] * 9 + [3] * 3
    assert step.summary.following(UPDATE) is step.summary.following(LINE) is None
    assert step.summary.headline.startswith("Step 4, sample 1 of 3: ")


def test_the_text_of_a_step_names_its_move_and_each_samples():
    run = tdlab.Run("maze", "dqn", replay=False, units=4, minibatch=2)
    run.drive("up")
    run.drive("right")
    text = str(run.explain())
    assert text.startswith("Step 2: from (1, 0), right (by you)")
    assert "Sample 1 is from step 1: (2, 0) up led to (1, 0) with reward 0." in text
    assert "Sample 2 is from step 2: (1, 0) right led to (1, 1) with reward 0." in text
    assert text.count("target = R + γ max_a Q⁻(S′, a)") == 2


def test_a_values_history_lists_the_minibatches():
    run = tdlab.Run("maze", "dqn", units=32, minibatch=5)
    start = run.value((2, 0), "up")
    run.seek(12)
    history = run.history((2, 0), "up")
    assert [(cause.step, cause.source) for cause in history] == [
        (step, "minibatch") for step in range(1, 13)
    ]
    assert start + sum(cause.change for cause in history) == pytest.approx(history.value)


def test_other_methods_build_their_targets_from_the_values_before_the_step():
    run = tdlab.Run("maze", "dqn", target_network=False, **SMALL)
    run.seek(9)
    for sample in run.explain().updates:
        [other] = run.other_targets("q-learning", explanation=sample)
        assert other.target == pytest.approx(sample.update.target, abs=1e-12)

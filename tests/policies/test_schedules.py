"""The schedules of α and ε, against their formulas."""

from collections import Counter

import numpy as np
import pytest

import tdlab
from tdlab.tape import tape
from tests.support.runs import bits, repeat
from tests.support.worlds import grid

pytestmark = pytest.mark.usefixtures("interpreted")

LAWS = [
    ({"rate": 0.8}, lambda t: 0.5 * 0.8**t),
    ({"rate": 0.5, "min": 0.1}, lambda t: max(0.1, 0.5 * 0.5**t)),
    ({"span": 4, "min": 0.1}, lambda t: max(0.1, 0.5 - 0.1 * t)),
    ({"span": 4, "min": 0.9}, lambda t: 0.5),  # a floor above the start makes it constant
    ({"decay": 2}, lambda t: 0.5 / (1 + t / 2)),
]


@pytest.mark.parametrize(("given", "law"), LAWS)
def test_by_episodes(given, law):
    both = {f"{name}_{key}": x for name in ("alpha", "epsilon") for key, x in given.items()}
    run = tdlab.Run(grid("S.G"), "q-learning", alpha=0.5, epsilon=0.5, **both)
    for episode in range(7):
        assert run.learner.loop.policy.epsilon.current[0] == pytest.approx(law(episode))
        run.advance(episodes=1)
        assert run.explain().update.alpha == pytest.approx(law(episode))


@pytest.mark.parametrize(("given", "law"), LAWS[:3])
@pytest.mark.parametrize(("rows", "unit"), [("S.G", {"schedule_by": "steps"}), ("S..", {})])
def test_by_steps(rows, unit, given, law):
    given = {f"alpha_{key}": x for key, x in given.items()}
    run = tdlab.Run(grid(rows), "q-learning", alpha=0.5, **unit, **given)
    run.advance(steps=30)
    alphas = [run.explain(step + 1).update.alpha for step in range(30)]
    assert alphas == pytest.approx([law(step) for step in range(30)])


def test_epsilon_falls_with_the_visits_to_each_state():
    run = tdlab.Run("frozen-lake", "expected-sarsa", n0=3, step_reward=-1)
    assert "epsilon" not in run.parameters
    run.advance(steps=150)
    visits, checked = Counter(), 0
    for step in range(1, 151):
        record = run.explain(step).record
        visits[record.state] += 1
        shares = [term.share for term in record.updates[0].branches[0].terms]
        if len(set(shares)) > 1:  # the least probable action has ε / 4
            assert 4 * min(shares) == pytest.approx(3 / (3 + visits[record.next_state]))
            checked += 1
    assert checked > 50


@pytest.mark.parametrize("trace", ["accumulating", "replacing"])
def test_each_traced_pair_can_have_its_own_count(trace):
    given = {"alpha": "1/N", "counts": "own", "lambda_": 0.7, "gamma": 0.9, "trace": trace}
    run = tdlab.Run("frozen-lake", "sarsa-lambda", step_reward=-1, n0=10, **given)
    q, e, counts = np.zeros((3, 16, 4))
    for step in range(1, 201):
        run.seek(step)
        record = run.explain().record
        pair = record.state[0], record.action
        later = q[record.next_state[0], record.next_choice[0]] if record.next_choice else 0
        delta = record.reward + 0.9 * later - q[pair]
        counts[pair] += 1
        e *= 0.9 * 0.7
        e[pair] = 1 + e[pair] * (trace == "accumulating")
        q += delta * e / np.maximum(counts, 1)
        assert run.learner.traces() == pytest.approx(e, abs=1e-9)
        e *= record.ending == tape.ONGOING
    assert run.values == pytest.approx(q, abs=1e-9)
    changes = [each.alpha * each.error * each.share for each in run.history(0, 0)]
    assert sum(changes) == pytest.approx(q[0, 0])


def test_schedules_can_change_during_a_run_which_replays_and_saves(tmp_path):
    run = tdlab.Run("frozen-lake", "sarsa-lambda", step_reward=-1)
    for change in (
        {"n0": 5},
        {"alpha": "1/N", "counts": "own"},
        {"moves": 8},
        {"epsilon_schedule": "linear", "schedule_by": "steps"},
    ):
        run.advance(steps=20)
        run.change(**change)
    run.advance(steps=20)
    assert run.learner.loop.policy.epsilon.current[0] == pytest.approx(0.1 * (1 - 100 / 500))
    for step in 70, 100:
        run.seek(step)
        run.save(tmp_path / "a.tdlab")
        opened = tdlab.load(tmp_path / "a.tdlab")
        for each in run, opened:
            each.seek(0)
            each.seek(step + 10)
        assert bits(opened) == bits(run)


def test_each_of_many_runs_begins_its_schedules_afresh():
    given = {"n0": 2, "alpha_span": 9, "schedule_by": "steps", "step_reward": -1}
    runs = [tdlab.Run("frozen-lake", "sarsa", run=number, **given) for number in range(20)]
    for run in runs:
        run.advance(episodes=4)
    together = repeat("frozen-lake", "sarsa", 20, episodes=4, **given)
    assert together.steps == sum(run.step for run in runs)


def test_the_exact_values_are_those_of_the_lowest_epsilon():
    run = tdlab.Run("cliff", "sarsa", epsilon=1, epsilon_rate=0.9, epsilon_min=0.1)
    assert run.reference() == pytest.approx(tdlab.solve("cliff", epsilon=0.1).q, nan_ok=True)


@pytest.mark.parametrize(
    ("world", "given", "message"),
    [
        ("cliff", {"epsilon_decay": 0.995}, "write epsilon_rate=0.995"),
        ("cliff", {"epsilon_rate": 0.9, "epsilon_span": 5}, "epsilon_span does not apply"),
        ("cliff", {"epsilon": 0.2, "n0": 5}, "epsilon does not apply"),
        ("mountain-car", {"n0": 5}, "n0 does not apply"),
    ],
)
def test_a_schedule_that_cannot_be_followed_is_refused(world, given, message):
    with pytest.raises(tdlab.InputError, match=message):
        tdlab.Run(world, "sarsa", **given)

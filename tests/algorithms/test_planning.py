"""Dyna-Q, Dyna-Q+ and prioritized sweeping, against hand arithmetic and naive versions."""

import math

import numpy as np
import pytest

import tdlab
from tdlab.explain.planning import is_planned
from tdlab.solvers.bellman import Bellman
from tdlab.tape.tape import TERMINATED
from tests.support.runs import bits, compiled_run, disown
from tests.support.scripted import scripted_run

METHODS = "dyna-q", "dyna-q-plus", "prioritized-sweeping"


def test_the_worked_example(interpreted):
    """A → B → end with reward 1, then A → end. The seed is one whose replays are all of A."""
    episodes = [[(0, 0, 0), (1, 0, 1)], [(0, 0, 0)]]
    first = scripted_run("dyna-q", episodes, [0, 0], gamma=0.9, alpha=0.5, planning=1)
    for seed in range(20):
        run = tdlab.Run(first.config.world, "dyna-q", seed=seed, **first.config.overrides)
        values, replayed = [], set()
        for step in 1, 2, 3:
            run.seek(step)
            values.append(run.value("0", "0"))
            replayed.add(run.explain().updates[1].subject)
        if replayed == {"0 0"}:
            break
    assert values == pytest.approx([0, 0.225, 0.05625])


@pytest.mark.parametrize("algorithm", ["dyna-q", "dyna-q-plus"])
def test_without_planning_it_is_q_learning(interpreted, algorithm):
    dyna = tdlab.Run("frozen-lake", algorithm, planning=0, alpha=0.3, initial=0.5)
    plain = tdlab.Run("frozen-lake", "q-learning", alpha=0.3, initial=0.5)
    for run in dyna, plain:
        run.advance(steps=300)
    assert dyna.values.tobytes() == plain.values.tobytes()


def test_without_a_bonus_or_untried_actions_dyna_q_plus_is_dyna_q(interpreted):
    plus = tdlab.Run("random-walk", "dyna-q-plus", kappa=0)
    plain = tdlab.Run("random-walk", "dyna-q")
    assert len(plain.actions) == 1
    for run in plus, plain:
        run.advance(steps=100)
    assert bits(plus) == bits(plain)


def records_of(run, steps):
    for step in range(1, steps + 1):
        run.seek(step)
        yield step, run.explain().record


def td_error(q, model, pair, gamma, bonus=0.0):
    reward, next_state, terminated = model[pair]
    return reward + bonus + (0 if terminated else gamma * q[next_state].max()) - q[pair]


def outcome_of(record):
    return record.reward, record.next_state[0], record.ending == TERMINATED


@pytest.mark.parametrize("kappa", [None, 0.05])
def test_dyna_is_the_books_box_given_the_same_replays(interpreted, kappa):
    given = {"size": "3x3", "slip": 0.3, "gamma": 0.9, "alpha": 0.4, "planning": 3}
    run = tdlab.Run("open", "dyna-q", **given)
    if kappa:
        run = tdlab.Run("open", "dyna-q-plus", kappa=kappa, **given)
    q, model, tried_at = np.zeros((9, 4)), {}, {}
    for step, record in records_of(run, 150):
        state = record.state[0]
        model[state, record.action] = outcome_of(record)
        tried_at[state, record.action] = step
        q[state, record.action] += 0.4 * td_error(q, model, (state, record.action), 0.9)
        for action in range(4 if kappa else 0):
            model.setdefault((state, action), (0.0, state, False))
        assert [is_planned(update) for update in record.updates] == [False, True, True, True]
        for update in record.updates[1:]:
            pair = update.state[0], update.action
            bonus = (kappa or 0) * math.sqrt(step - tried_at.get(pair, 0))
            q[pair] += 0.4 * td_error(q, model, pair, 0.9, bonus)
    assert run.values == pytest.approx(q, abs=1e-12)
    assert len(run.model.entries) == len(model)


def test_replays_are_uniform_over_the_tried_pairs(interpreted):
    run = tdlab.Run("maze", "dyna-q", planning=1000)
    run.drive("up", "up", "up", "up", "right")
    replayed = [(update.state, update.action) for update in run.explain().record.updates[1:]]
    counts = [replayed.count(pair) for pair in set(replayed)]
    assert counts == pytest.approx([250] * 4, abs=55)  # four standard deviations


@pytest.mark.parametrize("seed", range(3))
def test_prioritized_sweeping_is_the_books_box(interpreted, seed):
    given = {"size": "3x4", "slip": 0.3, "gamma": 0.9, "alpha": 0.4, "planning": 3, "theta": 0.2}
    run = tdlab.Run("open", "prioritized-sweeping", seed=seed, **given)
    q, model, queue = np.zeros((12, 4)), {}, {}

    def consider(pair):
        priority = abs(td_error(q, model, pair, 0.9))
        if priority > 0.2:
            queue[pair] = max(priority, queue.get(pair, 0))

    for _, record in records_of(run, 200):
        model[record.state[0], record.action] = outcome_of(record)
        consider((record.state[0], record.action))
        updated = []
        while queue and len(updated) < 3:
            pair = max((each for each in model if each in queue), key=queue.get)
            del queue[pair]
            updated.append(pair)
            q[pair] += 0.4 * td_error(q, model, pair, 0.9)
            for other in [each for each in model if model[each][1] == pair[0]]:
                consider(other)
        assert [(update.state[0], update.action) for update in record.updates] == updated
        assert run.model.queue["priority"].tolist() == sorted(queue.values(), reverse=True)
    assert run.values == pytest.approx(q, abs=1e-12)


def test_a_step_tells_the_real_update_from_the_planned_ones(interpreted):
    run = tdlab.Run("maze", "dyna-q-plus", planning=2, kappa=0.01)
    run.advance(steps=16)
    explanation = run.explain()
    real, planned, _ = explanation.updates
    assert "κ√τ" not in str(real) and "from the real move" in str(real)
    assert planned.headline.startswith("Step 16, planning update 1 of 2: ")
    assert "R + κ√τ + γ" in str(planned) and "Its bonus is κ√τ = 0.01 × √" in str(planned)
    assert (explanation.summary.update, explanation.summary.is_over) == (real.update, True)
    parts = [each.pseudocode[each.current_line].part for each in explanation.lines]
    replay = ["recall", "planned target", "planned error", "planned write"]
    assert parts == ["choose", "act", "target", "error", "write", "remember", "assume", *replay * 2]
    assert planned.question().updates_written == 1


@pytest.mark.parametrize("algorithm", METHODS)
def test_a_model_that_has_grown_is_saved_and_checked(interpreted, algorithm, tmp_path):
    run = tdlab.Run("open", algorithm, planning=1, epsilon=1, slip=0.5)
    while len(run.model.entries) < 520:
        run.advance(steps=200)
    run.save(tmp_path / "run.tdlab")
    disown(tmp_path / "run.tdlab")
    loaded = tdlab.load(tmp_path / "run.tdlab")
    for each in run, loaded:
        each.advance(steps=20)
    assert bits(loaded) == bits(run)


def runs_of(world, algorithm, **given):
    return (compiled_run(world, algorithm, run=number, **given) for number in range(30))


@pytest.mark.parametrize(
    ("planning", "early", "late", "first_short"),
    [
        (0, (291, 71), (18, 1.2), 26),
        (5, (40.5, 5.5), (16.7, 1.1), 5),
        (50, (19.5, 1.5), (16.8, 1.1), 3),
    ],
)
def test_figure_8_2(planning, early, late, first_short):
    lengths = []
    for run in runs_of("maze", "dyna-q", planning=planning, alpha=0.1):
        run.advance(episodes=50)
        lengths.append(run.lengths)
    means = np.mean(lengths, axis=0)
    assert means[1:10].mean() == pytest.approx(early[0], abs=early[1])
    assert means[40:].mean() == pytest.approx(late[0], abs=late[1])
    assert 1 + np.argmax(means < 25) == pytest.approx(first_short, rel=0.25)


def test_the_first_episode_in_the_maze_is_a_random_walk():
    bellman = Bellman(tdlab.Run("maze", "dyna-q").config.world.model)
    _, length = bellman.episode(np.full((54, 4), 0.25))
    assert length == pytest.approx(868.73, abs=0.005)


@pytest.mark.parametrize(
    ("world", "steps", "algorithm", "expected", "margin"),
    [
        ("blocking-maze", 3000, "dyna-q", 79, 29),
        ("blocking-maze", 3000, "dyna-q-plus", 134, 11),
        ("shortcut-maze", 6000, "dyna-q", 288, 23),
        ("shortcut-maze", 6000, "dyna-q-plus", 364, 6),
    ],
)
def test_figures_8_4_and_8_5_with_the_defaults(world, steps, algorithm, expected, margin):
    totals = []
    for run in runs_of(world, algorithm):
        run.advance(steps=steps)
        totals.append(run.returns.sum())
    assert np.mean(totals) == pytest.approx(expected, abs=margin)


def updates_until_a_short_path(run):
    next_states = run.config.world.model.next_states
    while True:
        run.advance(episodes=1)
        state, values = 18, run.values
        for _ in range(16):
            state = next_states[state, values[state].argmax()]
            if state == 8:
                return run.learner.step_log.totals.error_series().ends[-1]


@pytest.mark.parametrize(
    ("algorithm", "expected", "margin"),
    [("prioritized-sweeping", 920, 200), ("dyna-q", 5500, 3500)],
)
def test_prioritized_sweeping_needs_fewer_updates(algorithm, expected, margin):
    counts = list(map(updates_until_a_short_path, runs_of("maze", algorithm, alpha=0.5)))
    assert np.median(counts) == pytest.approx(expected, abs=margin)

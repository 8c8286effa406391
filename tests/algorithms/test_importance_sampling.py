"""Off-policy Monte Carlo against hand arithmetic, its definition, and the book's examples."""

import math

import numpy as np
import pytest

import tdlab
from tdlab.io.worlds.world_reader import parse_world
from tdlab.tape.tape import TERMINATED
from tests.support.reading import check_lines
from tests.support.runs import bits, compiled_run

# The target takes `on`, which has the probability ½ under b. The three episodes that start with
# on, off, on then have (ρ, G) = (2, 1), (0, 5) and (4, −2) from A.
THREE_RETURNS = """tdlab world 1
gamma: 1
episodes:
A on 1
A off 5
A on 0 B on -2
B off 0
policy:
A: on
B: on
"""
LOOP = """tdlab world 1
// Sutton and Barto, example 5.5
states:
s start
end terminal
transitions:
s left -> s, chance 0.9
s left -> end, chance 0.1, reward 1
s right -> end
policy:
s: left
"""
SOFT_13 = "soft 13 v 2"
VALUE_OF_SOFT_13 = -0.277204191825


@pytest.mark.parametrize(
    ("sampling", "expected"), [("weighted", [1, 1, -1]), ("ordinary", [2, 1, -2])]
)
def test_three_returns_by_hand(sampling, expected, interpreted):
    run = tdlab.Run(parse_world(THREE_RETURNS, "x"), "off-policy-mc", sampling=sampling)
    for value in expected:
        run.advance(episodes=1)
        assert run.value("A") == pytest.approx(value)
    assert "= 1/0.5 × 1/0.5 = 4" in str(run.explain())


def episodes_of(run):
    episode = []
    for step in range(1, run.step + 1):
        record = run.explain(step).record
        episode.append(record)
        if record.ending == TERMINATED:
            yield episode
            episode = []


@pytest.mark.parametrize("sampling", ["weighted", "ordinary"])
@pytest.mark.parametrize("visits", ["first", "every"])
@pytest.mark.parametrize("learn", ["v", "q"])
def test_the_estimate_is_the_books_quotient(sampling, visits, learn, interpreted):
    policy = np.array([[0.9, 0.1], [0.6, 0.4], [1, 0]])
    settings = {"sampling": sampling, "visits": visits, "learn": learn, "alpha": "1/N"}
    run = tdlab.Run("track", "off-policy-mc", states=3, chances=policy, target="fixed", **settings)
    run.advance(episodes=12)
    returns = {}
    for episode in episodes_of(run):
        keys = [(*r.state, r.action) if learn == "q" else r.state for r in episode]
        ratios = [policy[r.state[0], r.action] / 0.5 for r in episode]
        for time, key in enumerate(keys):
            if visits == "every" or key not in keys[:time]:
                value = sum(0.9**lag * r.reward for lag, r in enumerate(episode[time:]))
                rho = math.prod(ratios[time + (learn == "q") :])
                returns.setdefault(key, []).append((rho, value))
    for key, pairs in returns.items():
        rhos, values = np.array(pairs).T
        divisor = rhos.sum() if sampling == "weighted" else len(rhos)
        assert run.values[key] == pytest.approx(rhos @ values / (divisor or 1), abs=1e-9)
        if sampling == "weighted" and rhos.any():
            assert values.min() - 1e-9 <= run.values[key] <= values.max() + 1e-9
    for each in run.explain().updates:
        check_lines(each.formula)


def test_control_is_the_books_box(interpreted):
    """Section 5.7, with ties going to the first action, so that π is deterministic."""
    settings = {"alpha": "1/N", "epsilon": 0.6, "ties": "first", "max_steps": 0, "initial": -0.5}
    run = tdlab.Run("track", "off-policy-mc", states=3, **settings)
    run.advance(episodes=30)
    q, totals = np.full((3, 2), -0.5), np.zeros((3, 2))
    for episode in episodes_of(run):
        behaviour = 0.3 + 0.4 * np.eye(2)[q.argmax(axis=1)]
        value, weight = 0.0, 1.0
        for record in reversed(episode):
            pair = record.state[0], record.action
            value = 0.9 * value + record.reward
            totals[pair] += weight
            q[pair] += weight / totals[pair] * (value - q[pair])
            if record.action != q[pair[0]].argmax():
                break
            weight /= behaviour[pair]
    assert run.values[:3] == pytest.approx(q, abs=1e-9)


def test_a_constant_step_size_lets_earlier_ratios_fade(interpreted):
    run = tdlab.Run(parse_world(THREE_RETURNS, "x"), "off-policy-mc", alpha=0.25)
    run.advance(episodes=3)
    assert run.value("A") == pytest.approx((0.75 * 2 * 1 + 4 * -2) / (0.75 * 2 + 4))
    assert "= 0.75 × 2 + 4 = 5.5" in str(run.explain())


@pytest.mark.parametrize(("learn", "value"), [("v", 0.9 * 5), ("q", 0.9 * 7)])
def test_a_truncated_episode_bootstraps_from_the_target_policy(learn, value, interpreted):
    settings = {"chances": ["a2"] * 4, "target": "fixed", "max_steps": 1, "alpha": "1/N"}
    run = tdlab.Run("track", "off-policy-mc", learn=learn, initial=5, **settings)
    if learn == "q":
        run.set_value("s4", "a2", to=7)
    run.drive("a2")
    assert run.explain().update.new == pytest.approx(value)


def test_a_long_product_is_folded_and_still_works_out(interpreted):
    settings = {"chances": [[0.3, 0.7]] * 4, "target": "fixed", "sampling": "ordinary"}
    run = tdlab.Run("track", "off-policy-mc", **settings)
    run.drive(*["a2"] * 9, *["a1"] * 4)
    explanation = run.explain()
    assert "0.7/0.5 × 0.7/0.5 × 0.7/0.5 × [8 terms: " in str(explanation.formula.rows[1])
    assert explanation.update.target == pytest.approx(1.4**9 * 0.6**4 * 0.9**12)
    for each in explanation.updates:
        check_lines(each.formula)


def test_blackjack_can_begin_from_one_hand_and_keeps_it(tmp_path, interpreted):
    run = tdlab.Run("blackjack", "off-policy-mc", deal="Soft-13-v-2")
    assert run.reference()[run.states.index(SOFT_13)] == pytest.approx(VALUE_OF_SOFT_13)
    run.advance(episodes=5)
    assert {run.states[episode[0].state[0]] for episode in episodes_of(run)} == {SOFT_13}
    run.save(tmp_path / "hand.run")
    loaded = tdlab.load(tmp_path / "hand.run")
    assert (loaded.config.world.deal, bits(loaded)) == (SOFT_13, bits(run))
    run.change(deal="any")
    assert run.config.world.plays_like(tdlab.Run("blackjack", "td").config.world)
    with pytest.raises(tdlab.InputError, match="a hand such as 16 v A"):
        run.change(deal="22 v 2")


def estimates(world, state, runs, episodes, **settings):
    """[run, checkpoint]: a state's value after each of these numbers of episodes."""
    values = np.zeros((runs, len(episodes)))
    for number, row in enumerate(values):
        run = compiled_run(world, "off-policy-mc", run=number, **settings)
        for index, count in enumerate(episodes):
            run.advance(episodes=count - run.episodes)
            row[index] = run.value(state)
    return values


def test_example_5_4():
    world = tdlab.Run("blackjack", "td", deal=SOFT_13).config.world
    weighted = estimates(world, SOFT_13, 100, [1, 10, 10_000])
    ordinary = estimates(world, SOFT_13, 100, [10_000], sampling="ordinary")
    errors = ((np.hstack([weighted, ordinary]) - VALUE_OF_SOFT_13) ** 2).mean(axis=0)
    assert np.all(abs(errors - [0.20, 0.51, 0.001, 0.001]) <= [0.15, 0.22, 0.0007, 0.0007])


def test_example_5_5():
    world = parse_world(LOOP, "x")
    assert estimates(world, "s", 10, [1000], visits="first") == pytest.approx(1.0)
    ordinary = estimates(world, "s", 50, [100_000], visits="first", sampling="ordinary")
    assert np.median(ordinary) == pytest.approx(0.77, abs=0.07 * math.sqrt(2))  # half the runs


@pytest.mark.parametrize(("world", "longest"), [("cliff", 17), ("windy", 19), ("maze", 18)])
def test_the_defaults_of_control_learn(world, longest):
    for seed in range(3):
        run = compiled_run(world, "off-policy-mc", seed=seed)
        run.advance(episodes=10_000)
        path = run.test_greedy()
        assert not path.loops and len(path.actions) <= longest

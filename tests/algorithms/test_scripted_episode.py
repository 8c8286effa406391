"""Each rule against numbers that were worked out independently."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import learn

EPISODE = [(0, 0, 1), (1, 1, -2), (0, 0, 0), (2, 1, 3), (1, 0, -1)]
START = [(0.5, -1), (2, 1), (-0.5, 1.5)]
CHANCES = [(0.75, 0.25), (0.25, 0.75), (0.5, 0.5)]
SETTINGS = {"gamma": 0.9, "alpha": 0.5, "lambda_": 0.8}

moves = st.tuples(st.integers(0, 2), st.integers(0, 1), st.integers(-3, 3))
scripts = st.lists(st.lists(moves, min_size=1, max_size=40), min_size=1, max_size=3)


@pytest.mark.parametrize(
    ("algorithm", "options", "expected"),
    [
        ("sarsa", {}, (1.275, 0.04, 3.15)),
        ("expected-sarsa", {}, (0.88125, -0.1695312, 2.4177832)),
        ("q-learning", {}, (1.5, 0.2425, 3.15)),
        ("sarsa-lambda", {}, (1.7705904, 0.63832, 2.07)),
        ("sarsa-lambda", {"trace": "replacing"}, (1.3398, 0.63832, 2.07)),
        ("sarsa-lambda", {"decay": "lambda"}, (1.77516, 0.6952, 1.95)),
    ],
)
def test_action_values(algorithm, options, expected):
    q, _ = learn(algorithm, [EPISODE], START, CHANCES, **SETTINGS, **options)
    assert (q[0, 0], q[1, 1], q[2, 1]) == pytest.approx(expected, abs=1e-6)
    assert (q[1, 0], q[0, 1], q[2, 0]) == pytest.approx((0.5, -1, -0.5), abs=1e-12)


def test_state_values():
    v, _ = learn("td", [EPISODE], (0.5, 2, -0.5), **SETTINGS)
    assert v == pytest.approx((0.6, -0.12875, 1.584125), abs=1e-9)


@pytest.mark.parametrize("algorithm", ["sarsa", "expected-sarsa", "q-learning", "sarsa-lambda"])
def test_a_cap_bootstraps_and_a_goal_does_not(algorithm):
    fives = [(5, 5)] * 2
    _, [capped] = learn(algorithm, [[(0, 0, 2), (1, 0, 0)]], fives, steps=1, cap=1, **SETTINGS)
    _, [ended] = learn(algorithm, [[(0, 0, 2)]], fives, cap=1, **SETTINGS)
    assert capped.updates[0].target == pytest.approx(2 + 0.9 * 5)
    assert ended.updates[0].target == 2


@pytest.mark.parametrize("cap", [2, 100])
def test_traces_end_with_the_episode(cap):
    first = [(0, 0, 0), (1, 1, 0)] + [(1, 0, 0)] * (cap == 2)
    q, _ = learn("sarsa-lambda", [first, [(2, 0, 1)]], np.zeros((3, 2)), None, 3, cap, **SETTINGS)
    assert q.tolist() == [[0, 0], [0, 0], [0.5, 0]]


@given(scripts, st.sampled_from(["accumulating", "replacing"]), st.sampled_from([0, 0.3, 0.8, 1]))
def test_lazy_traces_equal_plain_ones(episodes, trace, decay):
    q = np.array(START, float)
    for episode in episodes:
        e = np.zeros_like(q)
        for (s, a, r), after in zip(episode, [*episode[1:], None], strict=True):
            delta = r + (0.9 * q[after[:2]] if after else 0) - q[s, a]
            e[s, a] = 1 if trace == "replacing" else e[s, a] + 1
            q, e = q + 0.1 * delta * e, e * 0.9 * decay
    found, _ = learn(
        "sarsa-lambda", episodes, START, gamma=0.9, alpha=0.1, lambda_=decay, trace=trace
    )
    assert found == pytest.approx(q, abs=1e-9)


@given(scripts)
def test_sarsa_with_one_action_is_td(episodes):
    episodes = [[(state, 0, reward) for state, _, reward in episode] for episode in episodes]
    q, _ = learn("sarsa", episodes, [[1], [2], [3]], **SETTINGS)
    v, _ = learn("td", episodes, [1, 2, 3], **SETTINGS)
    assert q[:, 0].tolist() == v.tolist()

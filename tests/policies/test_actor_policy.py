"""An actor's own softmax, against numpy's."""

import numpy as np
import pytest

from tdlab.core.rng import new_rng
from tdlab.policies.actor_policy import as_actor_policy, exp_of_negated
from tdlab.policies.policy import SAME, new_policy
from tdlab.tape.tape import Tape
from tdlab.values.table import new_table


def test_the_exponential_is_right_to_within_rounding():
    xs = np.append(np.random.default_rng(0).uniform(0, 40, 2000), [0, 1e-300, 39.999999])
    assert [exp_of_negated(x) for x in xs] == pytest.approx(np.exp(-xs), rel=1e-15, abs=0)
    assert [exp_of_negated(x) for x in (40, 1e300, np.inf, np.nan)] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    "preferences", [[0.3, -1, 2, 0], [1e4, -1e4, 1e4, 0], [-np.inf, 0.5, -np.inf, 1]]
)
def test_actions_are_drawn_by_the_softmax(preferences):
    preferences = np.array([preferences], float)
    rng = new_rng()
    rng.reseed(1, 0, 0)
    policy = as_actor_policy(
        new_policy(range(4), {"policy": "softmax"}, rng, np.isfinite(preferences))
    )
    table = new_table(1, preferences, range(4))
    weights = np.exp(preferences[0] - preferences.max())
    policy.compute_probabilities(table, 0, SAME)
    assert policy.probabilities == pytest.approx(weights / weights.sum(), abs=1e-15)
    counts = np.bincount([policy.act(table, 0, Tape()) for _ in range(2000)], minlength=4)
    assert counts / 2000 == pytest.approx(weights / weights.sum(), abs=0.04)
    assert not counts[weights == 0].any()

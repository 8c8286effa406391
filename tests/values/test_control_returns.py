"""SARSA(λ) reaches the returns that an independent program reached on the control tasks."""

import numpy as np
import pytest

from tdlab.engine.loop import RETURN
from tests.support.runs import repeat

RBFS = {"centres": 20, "width": 1, "normalise": False, "alpha": 0.02, "trace": "accumulating"}


# The expected return is a mean over 20 seeds, so ten come only near it.
@pytest.mark.parametrize(
    ("world", "settings", "episodes", "expected", "slack"),
    [
        ("lander", RBFS, 2000, 80.5, 2.5),
        ("cart-pole", {"alpha": 0.1 / 8, "trace": "replacing"}, 500, 497, 8),
        ("acrobot", {"alpha": 0.3 / 8, "trace": "replacing"}, 500, -84.5, 4),
    ],
)
def test_the_mean_return_of_the_last_50_episodes(world, settings, episodes, expected, slack):
    curve = repeat(world, "sarsa-lambda", 10, episodes=episodes, **settings).curve
    assert np.mean(curve.means[-50:, RETURN]) == pytest.approx(expected, abs=slack)

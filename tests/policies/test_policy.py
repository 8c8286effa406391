import numpy as np
import pytest

from tdlab.core.stream import new_stream
from tdlab.core.tape import Tape
from tdlab.engine.watch import Unwatched
from tdlab.policies.policy import new_policy
from tdlab.values.table import Table

DRAWS = 6000


@pytest.mark.parametrize(
    ("settings", "values", "expected"),
    [
        ({"policy": "epsilon-greedy", "epsilon": 0.0}, (3, 3, 3, 3), (0.25,) * 4),
        ({"policy": "epsilon-greedy", "epsilon": 0.0}, (0, 3, 1, 3), (0, 0.5, 0, 0.5)),
        ({"policy": "epsilon-greedy", "epsilon": 0.4}, (0, 3, 1, 3), (0.1, 0.4, 0.1, 0.4)),
        ({"policy": "uniform"}, (0, 9, 1, 3), (0.25,) * 4),
        ({"policy": "softmax", "temperature": 1.0}, np.log([1, 2, 3, 4]), (0.1, 0.2, 0.3, 0.4)),
        ({"policy": "softmax", "temperature": 1e-6}, (-1e4, 1e4, 0, 1e4), (0, 0.5, 0, 0.5)),
    ],
)
def test_actions_are_drawn_with_the_chances_that_are_reported(settings, values, expected):
    luck, store = new_stream(), Table(np.array([values], float), 0.0)
    luck.sow(0, 0, 0)
    policy = new_policy(4, settings, luck)
    policy.weigh(store, 0, False)
    assert policy.chances == pytest.approx(expected, abs=1e-12)
    drawn = [policy.act(store, 0, Tape(Unwatched())) for _ in range(DRAWS)]
    shares = np.bincount(drawn, minlength=4) / DRAWS
    assert shares == pytest.approx(expected, abs=0.026)
    assert not shares[np.array(expected) == 0].any()

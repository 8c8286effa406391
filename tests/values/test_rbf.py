import numpy as np
import pytest

from tdlab.values.rbf import SAMPLES, new_rbf

BOX = np.array([(-1.2, 0.6), (-0.07, 0.07)])


def features(state, centres, width, normalised):
    x, y = (state - BOX[:, 0]) / (BOX[:, 1] - BOX[:, 0]) * (centres - 1)
    i, j = np.indices((centres, centres))
    phi = np.exp(-((x - i) ** 2 + (y - j) ** 2) / (2 * width**2))
    return phi / phi.sum() if normalised else phi


@pytest.mark.parametrize("normalised", [True, False])
@pytest.mark.parametrize("decay", [None, 0.72, 1e-20])
@pytest.mark.parametrize(("centres", "width"), [(2, 0.05), (7, 0.5), (20, 1), (45, 10), (100, 0.3)])
def test_learning_matches_a_naive_sum(centres, width, normalised, decay):
    rng = np.random.default_rng(centres)
    store = new_rbf(BOX, 2, centres, width, normalised, traced=decay is not None)
    weights, traces = np.zeros((2, 2, centres, centres))
    states = BOX[:, 1] - np.ptp(BOX, axis=1) * rng.uniform(0, 2 / centres, (6, 2))
    phis = [features(state, centres, width, normalised) for state in states]
    key = store.look(states[0])
    for step in range(5):
        after, action, amount = store.look(states[step + 1]), step % 2, rng.normal()
        reach = store.nudge(key, action, amount, decay or 0.0)
        traces *= decay or 0.0
        traces[action] += phis[step]
        weights += amount * traces
        assert reach == pytest.approx((traces[action] * phis[step]).sum(), abs=1e-9)
        for which, phi in (key, phis[step]), (after, phis[step + 1]):
            found = [store.read(which, a) for a in range(2)]
            assert found == pytest.approx((weights * phi).sum(axis=(1, 2)), abs=1e-9)
        key = after
    point = [np.linspace(*BOX[0], SAMPLES)[-2], BOX[1, 1]]
    naive = (weights * features(point, centres, width, normalised)).sum(axis=(1, 2))
    assert store.all_values()[-2, -1] == pytest.approx(naive, abs=1e-9)


def test_traces_reach_the_weights_of_an_earlier_action():
    store = new_rbf(BOX, 2, 5, 0.05, True, traced=True)
    store.nudge(store.look(BOX[:, 0]), 0, 0.0, 0.9 * 0.8)
    store.nudge(store.look(BOX[:, 1]), 1, 0.1, 0.9 * 0.8)
    assert store.all_values()[0, 0] == pytest.approx((0.072, 0))

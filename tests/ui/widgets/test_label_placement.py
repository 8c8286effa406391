import numpy as np
import pytest

from tdlab.ui.widgets.label_placement import spread


def test_labels_move_only_as_far_as_they_must():
    assert spread([80, 20], [10, 10], 0, 100) == [80, 20]
    assert spread([50, 50, 90], [10, 10, 10], 0, 100) == [45, 55, 90]
    assert spread([0, 200], [10, 20], 0, 100) == [5, 90]
    assert spread([], [], 0, 100) == []


@pytest.mark.parametrize("seed", range(20))
def test_spread_labels_keep_their_order_and_stay_apart_and_inside(seed):
    rng = np.random.default_rng(seed)
    wanted, heights = rng.uniform(-20, 120, 6), rng.uniform(8, 16, 6)
    order = wanted.argsort()
    centres, heights = np.array(spread(wanted, heights, 0, 100))[order], heights[order]
    edges = np.column_stack([centres - heights / 2, centres + heights / 2]).ravel()
    assert (np.diff([0, *edges, 100]) > -1e-9).all()

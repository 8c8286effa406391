"""The plug-ins in docs/examples do what they say, and none of them is built in."""

from pathlib import Path

import numpy as np
import pytest

import tdlab
from tdlab.core import registry
from tests.support.worlds import grid

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_each_adds_a_new_name(path):
    before = len(registry.ALGORITHMS) + len(registry.WORLDS)
    tdlab.load_plugin(path)
    assert len(registry.ALGORITHMS) + len(registry.WORLDS) == before + 1


def test_backward_replay_carries_the_reward_to_the_start_in_one_episode(interpreted):
    tdlab.load_plugin(EXAMPLES / "backward_replay.py")
    run = tdlab.Run(grid("S..G", step_reward=0.0), "backward-replay", gamma=0.9, alpha=0.5)
    run.paint("goal", (0, 3), amount=1)
    run.drive("right", "right", "right")
    assert run.values[:3, 1] == pytest.approx([0.5 * 0.9 * 0.225, 0.5 * 0.9 * 0.5, 0.5])


def test_qv_learning_by_hand(interpreted):
    tdlab.load_plugin(EXAMPLES / "qv_learning.py")
    run = tdlab.Run(grid("S.G"), "qv-learning", alpha=0.5)
    run.drive("right", "right", "right")
    assert run.value(0, table="V") == run.value(0, "right") == -0.5 + 0.5 * (-1 - 0.5 + 0.5)


def test_the_best_secretary_policy_passes_over_three():
    tdlab.load_plugin(EXAMPLES / "secretary.py")
    solved = tdlab.solve("secretary")
    assert solved.start_value == pytest.approx(0.3 * np.sum(1 / np.arange(3, 10)))
    assert list(solved.policy.values()) == 3 * ["pass"] + 7 * ["hire"]

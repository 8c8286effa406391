"""The learning curve of a task that never ends: its reward per step."""

from collections.abc import Sequence
from typing import NamedTuple

from tdlab.config.run_config import RunConfig
from tdlab.core.compilable import compilable
from tdlab.engine.bins import Bins, Series, new_bins

REWARD_BINS = 1024
REWARD = 0  # the only column of the curve


@compilable
class NoRewardCurve(NamedTuple):
    """Stands in for `RewardCurve` where there are episodes, and compiles to nothing."""

    unused: int = 0  # numba cannot call a method of an empty tuple

    def add_reward(self, step: int, reward: float) -> None:
        pass


@compilable
class RewardCurve(NamedTuple):
    """Sums the rewards in bins of steps."""

    bins: Bins

    def add_reward(self, step: int, reward: float) -> None:
        """Add the reward of the step with this index."""
        # A world can lose its last terminal state at any step, far beyond the first bins.
        while step >> self.bins.shift[0] >= len(self.bins.sums):
            self.bins.double_width()
        self.bins.add_items(step, 1.0, (reward,))


def reward_curve_for(config: RunConfig) -> NoRewardCurve | RewardCurve:
    return RewardCurve(new_bins(REWARD_BINS, 1)) if config.is_continuing else NoRewardCurve()


def reward_series(curve: NoRewardCurve | RewardCurve, steps: int) -> Series | None:
    """Return the mean reward in each bin of steps that has any, or None if there is no curve."""
    if not isinstance(curve, RewardCurve):
        return None
    width = 1 << int(curve.bins.shift[0])
    sums = curve.bins.sums
    used = sums[:, 0].nonzero()[0]
    ends = ((used + 1) * width).clip(max=steps)
    return Series(ends, sums[used, 1:] / sums[used, :1], width)


def mean_reward_series(curves: Sequence[NoRewardCurve | RewardCurve], steps: int) -> Series | None:
    """Return the mean of several runs' curves, which are added into the first."""
    first, *others = curves
    for other in others:
        if isinstance(first, RewardCurve) and isinstance(other, RewardCurve):
            first.bins.add_bins(other.bins)
    return reward_series(first, steps)

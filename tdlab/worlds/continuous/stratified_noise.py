"""Random numbers under which a few samples of a step average out like very many."""

import math
from collections.abc import Iterator

from tdlab.core.rng import Rng

SAMPLES = 4
# The means of the outer and the inner quarters of the standard normal distribution, stretched to a
# variance of 1.
_OUTER = 1.37
_INNER = math.sqrt(2 - _OUTER * _OUTER)
# [draw][sample]. No two rows are correlated, so neither is the noise on the axes of a plane.
NORMAL_DRAWS = (
    (-_OUTER, -_INNER, _INNER, _OUTER),
    (_INNER, -_OUTER, _OUTER, -_INNER),
    (1.0, -1.0, -1.0, 1.0),
)


class StratifiedNoise(Rng):
    """Stands in for an environment's generator while the interpreter takes one step several times.

    Over the samples, the first three normal numbers have exactly the right mean and variance, and
    each uniform number falls once into each quarter of its range.
    """

    def samples(self) -> Iterator[int]:
        """Prepare each sample of a new step in turn. A step that draws nothing gets only one."""
        self._offsets: list[float] = []
        for self._sample in range(SAMPLES):
            self._normal_draws = self._uniform_draws = 0
            yield self._sample
            if not (self._normal_draws or self._uniform_draws):
                return

    def normal(self) -> float:
        if self._normal_draws == len(NORMAL_DRAWS):
            return super().normal()
        self._normal_draws += 1
        return NORMAL_DRAWS[self._normal_draws - 1][self._sample]

    def random(self) -> float:
        # The offset is random, so that an unlikely event still happens from its share of states.
        if self._uniform_draws == len(self._offsets):
            self._offsets.append(super().random())
        self._uniform_draws += 1
        return (self._offsets[self._uniform_draws - 1] + self._sample / SAMPLES) % 1.0

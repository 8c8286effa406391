"""Actions that come from outside: from the user who drives, or from the learner that leads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdlab.core.compilable import compilable
from tdlab.core.tape import NO_ACTION
from tdlab.engine.watch import Watch


@compilable
class Helm(NamedTuple):
    orders: np.ndarray  # A and A′ for each step in turn, or NO_ACTION
    first: int  # the steps taken before the first of them
    how: int

    def order_now(self, watch: Watch) -> tuple[int, int]:
        if len(self.orders) == 0:
            return NO_ACTION, 0
        place = 2 * (watch.tally[0]["steps"] - self.first) + watch.tally[0]["moved"]
        return int(self.orders[place]) if place < len(self.orders) else NO_ACTION, self.how


def new_helm(orders: Sequence[int] | np.ndarray = (), first: int = 0, how: int = 0) -> Helm:
    return Helm(np.array(orders, np.int64), first, how)

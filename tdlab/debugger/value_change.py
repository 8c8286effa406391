"""How one step on a minibatch changed the values of all states."""

from typing import NamedTuple

import numpy as np

from tdlab.core.errors import InputError
from tdlab.explain.explanation import Explanation
from tdlab.timeline.timeline import Timeline


class ValueChange(NamedTuple):
    explanation: Explanation
    changes: np.ndarray  # ΔQ at each plotted point, for the action of the sample on show


def value_change_of(
    timeline: Timeline, learner_index: int, explanation: Explanation
) -> ValueChange:
    """Replay a step, and compare the values before and after its one change of the weights."""
    update = explanation.update
    if update is None or not explanation.has("write"):
        raise InputError("This step has not changed the weights.")

    def values_after(updates: int) -> np.ndarray:
        learner = timeline.learner_mid_step(explanation.number, learner_index, updates)
        return learner.loop.value_function.all_values()[..., update.action]

    before = values_after(0)
    return ValueChange(explanation, values_after(1) - before)

"""A learner's weights over time, sampled by replaying its past."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tdlab.core.errors import InputError
from tdlab.debugger.tasks import Task
from tdlab.engine.learner import Learner
from tdlab.engine.value_functions import weights_of
from tdlab.explain.components import require_value_block, weight_column
from tdlab.timeline.playhead import SeekTarget
from tdlab.timeline.timeline import Timeline
from tdlab.values.linear import Linear

MAX_SAMPLES = 256
MAX_NUMBERS = 2_000_000  # samples × weights


class WeightHistory(NamedTuple):
    """The weights at evenly spaced steps from the start, and at the last step."""

    steps: np.ndarray  # [sample]
    weights: np.ndarray  # [sample, feature], and for action values [sample, feature, action]


class _Samples(NamedTuple):
    """What has been sampled of one learner's past, under these events."""

    key: tuple
    by_step: dict[int, np.ndarray]


# While a run plays, each new history needs only the samples since the last one.
_SAMPLES: WeakKeyDictionary[Timeline, _Samples] = WeakKeyDictionary()


def current_weights(learner: Learner) -> np.ndarray:
    """Return the weights of the values, as [feature] or [feature, action].

    A table's weights are its entries, for the states in which an action is taken.
    """
    config = learner.config
    block = require_value_block(config)
    if not config.approximate:
        tables = [learner.values(), *learner.component_values()]
        weights = tables[block.columns.start // config.columns][config.world.model.acting]
    elif isinstance(linear := weights_of(learner.loop.value_function, settled=True), Linear):
        columns = range(block.columns.start, block.columns.stop)
        stored = (linear.of_action(linear.weights, weight_column(config, each)) for each in columns)
        weights = np.column_stack([each.ravel() for each in stored])
    else:
        raise InputError("A network has layers of weights, which the Features panel shows.")
    return weights if block.by_action else weights[:, 0]


def weight_history(
    timeline: Timeline, learner_index: int, step: int, latest: np.ndarray
) -> Task[WeightHistory]:
    """Sample the weights before a step, at which they are `latest`.

    Steps at which an edited world had other weights, or that cannot be replayed, are left out.
    """
    count = min(MAX_SAMPLES, max(2, MAX_NUMBERS // max(1, latest.size)))
    stride = 1 << (step // count).bit_length()  # a power of 2, so that old samples stay of use
    key = timeline.future.events, learner_index
    known = _SAMPLES.get(timeline)
    earlier = known.by_step if known and known.key == key else {}
    wanted = range(0, step, stride)
    by_step = {each: earlier[each] for each in wanted if each in earlier}
    _SAMPLES[timeline] = _Samples(key, by_step)
    playhead = None
    for each in wanted:
        if each not in by_step and (each == 0 or timeline.can_recall(each)):
            playhead = playhead or timeline.playhead(saves=False)
            yield from playhead.iter_seek(SeekTarget(each))
            by_step[each] = current_weights(playhead.learner_group.learners[learner_index])
    steps = [each for each in sorted(by_step) if by_step[each].shape == latest.shape]
    return WeightHistory(np.array([*steps, step]), np.array([*map(by_step.get, steps), latest]))

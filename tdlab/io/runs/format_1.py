"""Reads the checkpoints of a saved run in format 1, which numbers its arrays and has no names."""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np

from tdlab.core.errors import InputError
from tdlab.engine.learner import Learner
from tdlab.io.runs.learner_state import PLUG_IN, named_arrays
from tdlab.io.runs.manifest import Manifest, SavedPoint
from tdlab.io.runs.stored_arrays import AS_RECORDS, FIELDS

# A learner's arrays are numbered in this order, leaving out those that it does not have.
ARRAY_ORDER = (
    "environment/script position",
    "environment/episode",
    "environment/actions",
    "environment/state",
    "environment/rng",
    "values/traced weights",
    "values/traced pairs",
    "values/table traces",
    "values/recent states",
    "values/newest state",
    "values/cached states",
    "values/cached features",
    "values/cached values",
    "values/weights",
    "values/traces",
    "values/cached trace sums",
    "values/linear traces",
    "values/rng",
    "policy/epsilon",
    "policy/probabilities",
    "policy/rng",
    "step size/alpha",
    "step size/counts",
    "diverged value",
    "trajectory/steps",
    "trajectory/times",
    "trajectory/visited",
    "model/newest outcomes",
    "model/counts",
    "model/outcomes",
    "model/backup order",
    "model/search",
    "model/sizes",
    "batch/progress",
    "sweep/position",
    "sweep/action values",
    "exploratory action",
    "old value",
    PLUG_IN,
    "curve/sums",
    "curve/log2 width",
    "counters",
    "log/steps",
    "log/states",
    "log/chosen start",
    "visits/low bits",
    "visits/high bits",
    "td errors/sums",
    "td errors/log2 width",
    "td errors/open bin",
    "log/counters",
)


def checkpoint_points(manifest: Manifest, arrays: Mapping[str, np.ndarray]) -> list[SavedPoint]:
    """Return where the checkpoints lie: on the present future, each after its step's events."""
    names = takewhile(arrays.__contains__, (f"checkpoints/{number}" for number in count()))
    steps = [max(0, int(arrays[name][0])) for name in names]
    return [SavedPoint(manifest.present, manifest.present.point_at(step)) for step in steps]


def with_names(learner: Learner, numbered: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Convert one learner's numbered arrays into the named arrays of format 2."""
    names = sorted(
        (name for name in named_arrays(learner) if name in ARRAY_ORDER or name.startswith(PLUG_IN)),
        key=lambda name: ARRAY_ORDER.index(PLUG_IN if name.startswith(PLUG_IN) else name),
    )
    if set(numbered) != {str(number) for number in range(len(names))}:
        raise InputError("its arrays are not those of this method")
    return {
        name: _with_field_names(numbered[str(number)], name) for number, name in enumerate(names)
    }


def _with_field_names(array: np.ndarray, name: str) -> np.ndarray:
    """Give an array of records the field names of format 2, which has them in the same order."""
    new_names = AS_RECORDS[name].names if name in AS_RECORDS else FIELDS.get(name)
    if new_names is None:
        return array
    old_names = array.dtype.names or ()
    if len(old_names) != len(new_names):
        raise InputError(f"its {name} has other fields")
    dtype = [(new, array.dtype[old]) for old, new in zip(old_names, new_names, strict=True)]
    renamed = np.zeros(array.shape, dtype)
    renamed[...] = array  # numpy assigns records field by field, in order
    return renamed

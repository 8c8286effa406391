"""Converts a learner's arrays between the engine's form and the form in which a file holds them.

The names of the fields of records belong to the file format. They stay as they are when the
engine's fields are renamed; only the attributes on the right change.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.paged_copy import PagedCopy
from tdlab.engine.learner import Learner, SavedArrays
from tdlab.io.runs.learner_state import GYM_HISTORY, REWARD_SUMS, REWARD_WIDTH, named_arrays
from tdlab.worlds.gym_history import GymHistory

GROWING = (  # their length doubles as needed
    "trajectory/steps",
    "model/outcomes",
    "sample model/entries",
    "sample model/links",
    "queue/heap",
    "queue/places",
)

# For each array of records, {field in the file: field in the engine}.
FIELDS: Mapping[str, Mapping[str, str]] = {
    "values/traced weights": {"weight": "weight", "trace": "trace", "credit paid": "mark"},
    "values/table traces": {"credit": "total", "scale": "scale", "count": "used", "age": "age"},
    "values/weights with traces by column": {
        "weight": "weight",
        "trace": "trace",
        "credit paid": "mark",
        "listed": "listed",
    },
    "values/linear traces": {"scale": "scale", "credit": "credit", "age": "age"},
    "trajectory/steps": {
        "state": "state",
        "action": "action",
        "reward": "reward",
        "probability": "probability",
        "target": "target",
        "old value": "old_value",
    },
    "trajectory/times": {"time": "time", "next update": "tau", "terminated": "terminated"},
    "model/outcomes": {
        "next state": "next_state",
        "previous outcome": "previous",
        "count": "count",
        "reward sum": "reward_sum",
        "return sum": "return_sum",
        "terminated": "terminated",
    },
    "model/search": {
        "status": "status",
        "parent": "parent",
        "action": "action",
        "outcome": "outcome",
    },
    "model/sizes": {"outcomes": "outcomes", "pairs": "pairs", "cyclic": "cyclic"},
    "batch/progress": {
        "episodes": "episodes",
        "sweep": "sweep",
        "position": "position",
        "largest change": "largest_change",
        "largest value": "largest_value",
    },
    "iteration/progress": {
        "policy number": "policy_number",
        "improving": "is_improving",
        "sweeps": "sweeps",
        "changed states": "changed_states",
        "largest change": "largest_change",
    },
    "sample model/entries": {
        "state": "state",
        "action": "action",
        "reward": "reward",
        "next state": "next_state",
        "terminated": "terminated",
        "tried at": "tried_at",
    },
    "sample model/counts": {"entries": "entries", "steps": "steps"},
    "sample model/links": {"previous": "previous", "next": "next"},
    "queue/heap": {"priority": "priority", "entry": "entry"},
    "counters": {
        "steps": "steps",
        "episodes": "episodes",
        "episode length": "length",
        "episode start": "episode_start",
        "previous episode start": "previous_episode_start",
        "previous episode length": "last_length",
        "state": "key",
        "next action": "chosen",
        "truncated": "truncated",
        "diverged": "diverged",
        "episode return": "total",
        "previous episode return": "last_total",
    },
    "log/steps": {
        "reward": "reward",
        "old value": "old",
        "td error": "delta",
        "new value": "new",
        "updated state": "key",
        "landing state": "landing",
        "updates": "updates",
        "action": "action",
        "next action": "next",
        "updated action": "column",
        "choice": "how",
        "ending": "ending",
        "moved": "moved",
    },
}
# The plain arrays that a file holds as one record, with the name and type of each entry.
AS_RECORDS = {
    "td errors/open bin": np.dtype(
        [("sum", "f8"), ("absolute sum", "f8")]
        + [(name, "i8") for name in ("updates", "binned updates", "mask")]
    ),
    "log/counters": np.dtype(
        [
            (name, "i8")
            for name in (
                "steps",
                "forgotten steps",
                "choice",
                "moved",
                "updates",
                "has chosen start",
            )
        ]
    ),
}


def stored_form(learner: Learner, arrays: SavedArrays) -> dict[str, Any]:
    """A checkpoint's arrays as a file holds them. `learner` is any under the same set-up."""
    names = {id(array): name for name, array in named_arrays(learner).items()}
    stored: dict[str, Any] = {}
    for ours, array in zip(learner.arrays(), arrays, strict=True):
        name = names[id(ours)]
        if isinstance(array, PagedCopy):
            stored[name] = array
        elif name in FIELDS:
            fields = FIELDS[name]
            stored[name] = np.zeros(array.shape, [(f, array.dtype[fields[f]]) for f in fields])
            for theirs, field in fields.items():
                stored[name][theirs] = array[field]
        elif name in AS_RECORDS:
            stored[name] = np.array([tuple(array)], AS_RECORDS[name])
        elif name != GYM_HISTORY:
            stored[name] = array
        elif content := array[0].to_bytes():
            stored[name] = np.frombuffer(content, np.uint8)
    return stored


def engine_form(learner: Learner, stored: Mapping[str, Any]) -> SavedArrays:
    """A file's arrays as a checkpoint. It checks names, shapes and types, but not the numbers."""
    ours = named_arrays(learner)
    # An earlier version's file lacks the arrays of later options, which are empty unless chosen.
    stored = {name: array for name, array in ours.items() if array.size == 0} | dict(stored)
    if GYM_HISTORY in ours:
        stored = {GYM_HISTORY: np.zeros(0, np.uint8), **stored}
    if REWARD_SUMS in ours and REWARD_SUMS not in stored:  # the curve then begins at this step
        empty = {name: np.zeros_like(ours[name]) for name in (REWARD_SUMS, REWARD_WIDTH)}
        stored = {**stored, **empty}
    if differing := set(ours) ^ set(stored):
        raise InputError(f"its {min(differing)} does not belong to this method, or is missing")
    converted = {id(ours[name]): _converted(name, stored[name], ours[name]) for name in ours}
    return [converted[id(array)] for array in learner.arrays()]


def _converted(name: str, stored: Any, like: np.ndarray) -> np.ndarray | PagedCopy:
    if isinstance(stored, PagedCopy):
        fits = (
            page.dtype == like.dtype and page.shape[1:] == like.shape[1:] for page in stored.pages
        )
        if not (stored.pages and all(fits) and stored.shape == like.shape):
            raise InputError(f"its {name} does not fit its replay buffer")
        return stored
    if name == GYM_HISTORY:
        return np.array([GymHistory.from_bytes(stored.tobytes())], object)
    if name in AS_RECORDS:
        if stored.shape != (1,) or not np.can_cast(stored.dtype, AS_RECORDS[name], "equiv"):
            raise InputError(f"its {name} holds another type of numbers")
        return np.array(stored[0].tolist(), like.dtype)
    has_grown = name in GROWING and stored.ndim == 1 and len(stored) > 0
    if stored.shape != like.shape and not has_grown:
        raise InputError(f"its {name} has the shape {stored.shape}, not {like.shape}")
    array = np.zeros(stored.shape, like.dtype)
    try:
        if name in FIELDS:
            for theirs, field in FIELDS[name].items():
                np.copyto(array[field], stored[theirs], casting="equiv")
        else:
            np.copyto(array, stored, casting="equiv")
    except (TypeError, ValueError, IndexError):
        raise InputError(f"its {name} holds another type of numbers") from None
    return array

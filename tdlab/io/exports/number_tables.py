"""Exports every learner's values and learning curves, as CSV or NPZ."""

import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tdlab.core.errors import InputError
from tdlab.engine.reward_curve import REWARD
from tdlab.explain.learner_titles import titles_of
from tdlab.io.disk import write_bytes, write_csv
from tdlab.timeline.timeline import Timeline
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.world import World

Arrays = Mapping[str, np.ndarray]


def export_values(timeline: Timeline, path: Path) -> None:
    """Write the current values to a .csv or .npz file."""
    if _is_csv(path):
        write_csv(path, _value_rows(timeline))
        return
    by_learner = []
    for learner in timeline.learners:
        values = learner.values()
        by_learner.append({"values": values if learner.config.learns_q else values[..., 0]})
    action_names = np.array(timeline.group_config.world.action_names)
    _write_npz(path, by_learner, shared={"actions": action_names})


def export_curves(timeline: Timeline, path: Path) -> None:
    """Write the learning curves to a .csv or .npz file."""
    if _is_csv(path):
        write_csv(path, _curve_rows(timeline))
        return
    by_learner = []
    for learner in timeline.learners:
        curve = learner.curve()
        returns, lengths, truncated = curve.means.T
        by_learner.append(
            {"episodes": curve.ends, "returns": returns, "lengths": lengths, "capped": truncated}
        )
        if (rewards := learner.reward_curve()) is not None:
            by_learner[-1] |= {"steps": rewards.ends, "reward_per_step": rewards.means[:, REWARD]}
    _write_npz(path, by_learner, shared={})


def _is_csv(path: Path) -> bool:
    """Return True for a .csv file and False for a .npz file. Any other is an `InputError`."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".npz"):
        raise InputError(f"Numbers are written as .csv or .npz, not as {path.name}.")
    return suffix == ".csv"


def _value_rows(timeline: Timeline) -> Iterator[tuple]:
    """Yield a header, and then a row for each learner, state and action that has a value."""
    world = timeline.group_config.world
    state_columns, labels_by_index = _state_labels(world)
    yield "learner", *state_columns, "action", "value"
    for title, learner in zip(titles_of(timeline.group_config), timeline.learners, strict=True):
        actions = world.action_names if learner.config.learns_q else ("",)
        values = learner.values().reshape(-1, len(actions)).tolist()
        for index, labels in labels_by_index.items():
            for action, value in zip(actions, values[index], strict=True):
                if not np.isnan(value):
                    yield title, *labels, action, value


def _state_labels(world: World) -> tuple[list[str], dict[int, list]]:
    """Return the columns that identify a state, and their cells for each flattened value."""
    if world.is_finite:
        states = np.flatnonzero(world.model.acting).tolist()
        return ["state"], {state: [world.name_state((state,))] for state in states}
    points = ContinuousWorld.require(world).points().tolist()
    return [axis.lower() for axis in world.axes], dict(enumerate(points))


def _curve_rows(timeline: Timeline) -> Iterator[tuple]:
    """Yield a header, and then a row for each point of each learner's curve."""
    curves = [learner.curve() for learner in timeline.learners]
    reward_curves = [each for learner in timeline.learners if (each := learner.reward_curve())]
    if len(reward_curves) == len(curves) and not any(len(curve.ends) for curve in curves):
        curves = reward_curves
        yield "learner", "step", "reward"
    else:
        yield "learner", "episode", "return", "length", "capped"
    for title, curve in zip(titles_of(timeline.group_config), curves, strict=True):
        for number, means in zip(curve.ends.tolist(), curve.means.tolist(), strict=True):
            yield title, number, *means


def _write_npz(path: Path, by_learner: Iterable[Arrays], shared: Arrays) -> None:
    """Write an NPZ file. The names of the second learner's arrays end in _2, and so on."""
    named: dict[str, Any] = dict(shared)
    for number, arrays in enumerate(by_learner, 1):
        suffix = f"_{number}" if number > 1 else ""
        for name, array in arrays.items():
            named[name + suffix] = array
    buffer = io.BytesIO()
    np.savez(buffer, **named)
    write_bytes(path, buffer.getvalue())

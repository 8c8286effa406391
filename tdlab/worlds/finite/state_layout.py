"""The coordinates of a finite world's states, over which charts show values and policies."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdlab.core.rounding import format_number

NO_STATE = -1
MAX_PLACES_PER_STATE = 4  # Positions that are more scattered make no useful map.


class StateAxis(NamedTuple):
    """One coordinate of a state: its name, and a label for each value that it takes."""

    name: str
    labels: tuple[str, ...]
    downward: bool = False  # whether its first value is at the top of a map, as a grid's rows are


def state_axis(name: str, values: Iterable[object], downward: bool = False) -> StateAxis:
    """Return an axis whose values are numbers or words."""
    return StateAxis(name, tuple(map(str, values)), downward)


@dataclass(frozen=True, eq=False)
class StateLayout:
    """Places states along one or more axes.

    With one axis, charts are lines over it. With more, they are maps: the last axis runs across,
    the one before it runs up, and there is a map for each value of the others.
    """

    axes: tuple[StateAxis, ...]
    states: np.ndarray  # by the axes: a state's number, or NO_STATE
    action_title: str = ""  # what an action's number means, such as "Stake"


def row_major_layout(*axes: StateAxis, first_state: int = 0, action_title: str = "") -> StateLayout:
    """Return the layout of consecutive states, among which the last axis varies fastest."""
    shape = [len(axis.labels) for axis in axes]
    return StateLayout(axes, first_state + np.arange(math.prod(shape)).reshape(shape), action_title)


def layout_by_position(
    states: np.ndarray, positions: np.ndarray, across: str, up: str, downward: bool
) -> StateLayout | None:
    """Return a map of states from [state, (x, y)], unless they coincide or are scattered."""
    (xs, columns), (ys, rows) = (np.unique(each, return_inverse=True) for each in positions.T)
    if len(xs) * len(ys) > MAX_PLACES_PER_STATE * len(states):
        return None
    table = np.full((len(ys), len(xs)), NO_STATE)
    table[rows, columns] = states
    if np.count_nonzero(table != NO_STATE) < len(states):
        return None
    return StateLayout(
        (StateAxis(up, _labels(ys), downward), StateAxis(across, _labels(xs))), table
    )


def _labels(numbers: np.ndarray) -> tuple[str, ...]:
    return tuple(format_number(float(number), "g") for number in numbers)

"""Maps states to integer keys, and to the points in the unit cube from which features are made."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from tdlab.core.arrays import frozen, unsigned
from tdlab.core.compilable import compilable


class Coordinates(Protocol):
    """An approximator's only knowledge of a world's states."""

    def key_for(self, state: np.ndarray) -> int:
        """Return a key for the environment's new state."""

    def save_state(self, key: int, row: np.ndarray) -> None:
        """Copy a key's state into `row`."""

    def restore_state(self, row: np.ndarray, spare: int) -> int:
        """Return a key for a saved state. See `ValueFunction.restore_state`."""

    def locate(self, state: np.ndarray, point: np.ndarray) -> None:
        """Write a state's coordinates in the unit cube to the start of `point`."""

    def locate_key(self, key: int, point: np.ndarray) -> None:
        """Write the coordinates of a key's state to the start of `point`."""

    def state_of(self, key: int) -> tuple:
        """Return the state that a key stands for. This is never compiled."""


@compilable
class StateCoordinates(NamedTuple):
    """The coordinates of a finite world's states. A state's number is its key."""

    points: np.ndarray  # [state, axis]

    def key_for(self, state: np.ndarray) -> int:
        return unsigned(state[0])

    def save_state(self, key: int, row: np.ndarray) -> None:
        row[0] = key

    def restore_state(self, row: np.ndarray, spare: int) -> int:
        return unsigned(row[0])

    def locate(self, state: np.ndarray, point: np.ndarray) -> None:
        self.locate_key(int(state[0]), point)

    def locate_key(self, key: int, point: np.ndarray) -> None:
        for axis in range(self.points.shape[1]):
            point[axis] = self.points[key, axis]

    def state_of(self, key: int) -> tuple:
        return (int(key),)


@compilable
class StateRing(NamedTuple):
    """A ring buffer of a continuous world's latest states. A state's row is its key."""

    box: np.ndarray  # [axis, (low, high)]
    states: np.ndarray  # [key, axis]; its length is a power of 2
    newest: np.ndarray  # one element: the key of the latest state

    def key_for(self, state: np.ndarray) -> int:
        key = self.restore_state(state, 0)
        self.newest[0] = key
        return key

    def save_state(self, key: int, row: np.ndarray) -> None:
        for axis in range(self.states.shape[1]):
            row[axis] = self.states[key, axis]

    def restore_state(self, row: np.ndarray, spare: int) -> int:
        """Write a state to one of the rows that the environment's next states will overwrite."""
        key = unsigned((self.newest[0] + 1 + spare) & (len(self.states) - 1))
        for axis in range(self.states.shape[1]):
            self.states[key, axis] = row[axis]
        return key

    def locate(self, state: np.ndarray, point: np.ndarray) -> None:
        for axis in range(len(state)):
            low, high = self.box[axis, 0], self.box[axis, 1]
            point[axis] = min(max((state[axis] - low) / (high - low), 0.0), 1.0)

    def locate_key(self, key: int, point: np.ndarray) -> None:
        self.locate(self.states[key], point)

    def state_of(self, key: int) -> tuple:
        return tuple(self.states[key].tolist())


def unit_linspace(points: int) -> np.ndarray:
    """Return evenly spaced numbers from 0 to 1. `np.linspace` rounds them differently."""
    return np.arange(points) / max(1, points - 1)


def new_state_coordinates(plot_grid: tuple[int, ...]) -> StateCoordinates:
    """Lay out a finite world's states on a regular grid, in row-major order."""
    axes = np.meshgrid(*map(unit_linspace, plot_grid), indexing="ij")
    return StateCoordinates(frozen(np.column_stack([axis.ravel() for axis in axes])))


def new_state_numbers(state_count: int) -> StateCoordinates:
    """Give each state its own number as its one coordinate, for features that are looked up."""
    return StateCoordinates(frozen(np.arange(state_count, dtype=float).reshape(-1, 1)))


def new_state_ring(box: ArrayLike, steps: int) -> StateRing:
    """Make a ring that keeps the states of the last `steps` transitions.

    It has a spare row for `restore_state`, and both if `steps` is odd. A rule that keeps an even
    number of transitions and uses both spares must ask for one more.
    """
    bounds = frozen(np.array(box, float))
    states = np.zeros((1 << (steps + 1).bit_length(), len(bounds)))
    return StateRing(bounds, states, np.zeros(1, np.int64))

"""Cuts a world's states down to the plane of two axes that the view can show."""

import numpy as np
from numpy.typing import ArrayLike

from tdlab.core.rounding import format_number
from tdlab.tape.record import State
from tdlab.ui.views.continuous.axes import Axes, PlanePoint
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.gym import GymDiscreteWorld

# The worlds whose values can be laid out along axes.
WorldWithAxes = ContinuousWorld | GymDiscreteWorld

MOST_SAMPLES = 61  # along one axis of a section


class Section:
    """A plane through a world's states, along two chosen axes.

    Any further axes are held at the plotted point nearest to the state `through`, or else at their
    middle. A world of one axis has it chosen twice, and its values vary along the first alone.
    """

    def __init__(
        self, world: WorldWithAxes, chosen: tuple[int, int], through: State | None
    ) -> None:
        self._world = world
        self._chosen = list(chosen)
        self._shape = world.projection_shape
        self._low, self._high = np.array(world.box, float).T
        self._held = world.nearest_point(through) if through else [n // 2 for n in self._shape]
        self.axes: Axes = tuple((world.axes[axis], world.box[axis]) for axis in chosen)

        samples = [self._samples_along(axis) for axis in chosen]
        if len(self._shape) == 1:  # A line has room for every point.
            samples = [np.arange(max(self._shape[0], 2)) % self._shape[0], np.zeros(2, int)]
        first, second = np.meshgrid(*samples, indexing="ij")
        index: list[int | np.ndarray] = list(self._held)
        index[chosen[1]] = second
        index[chosen[0]] = first
        self._index = tuple(index)

    def cut(self, values: np.ndarray) -> np.ndarray:
        """Return a learner's values, or its visits, as [first axis, second axis, action]."""
        return values.reshape(*self._shape, -1)[self._index]

    def project(self, states: ArrayLike) -> np.ndarray:
        """Return where a list of states lies in the plane, as [state, (first, second axis)]."""
        if self._world.is_finite:
            numbers = np.ravel(states).astype(int)
            coordinates = np.column_stack(np.unravel_index(numbers, self._shape)) + self._low
        else:
            coordinates = np.reshape(states, (-1, len(self._shape)))
        return coordinates[:, self._chosen]

    def last_wrap(self, path: np.ndarray) -> int:
        """Return the index from which a projected path no longer jumps to an angle's other end."""
        continuous = ContinuousWorld.or_none(self._world)
        periodic = np.isin(self._chosen, continuous.periodic_axes if continuous else ())
        half_lengths = (self._high - self._low)[self._chosen] / 2
        wraps = np.flatnonzero((periodic & (np.abs(np.diff(path, axis=0)) > half_lengths)).any(1))
        return int(wraps[-1]) + 1 if len(wraps) else 0

    def state_at(self, point: PlanePoint) -> State:
        """Return the state at a point of the plane, kept within the world's bounds."""
        coordinates = self._held_coordinates()
        coordinates[self._chosen[1]] = point[1]
        coordinates[self._chosen[0]] = point[0]
        coordinates = coordinates.clip(self._low, self._high)
        if self._world.is_finite:
            index = (coordinates - self._low).round().astype(int)
            return (int(np.ravel_multi_index(tuple(index), self._shape)),)
        return tuple(coordinates.tolist())

    def describe(self) -> str:
        """Return a sentence on where the other axes are held, or "" if there are none."""
        coordinates = self._held_coordinates().round(10).tolist()
        held = [
            f"{name} {format_number(coordinates[axis], '.3g')}"
            for axis, name in enumerate(self._world.axes)
            if axis not in self._chosen
        ]
        return f"Cut at {', '.join(held)}.".replace("-", "−") if held else ""

    def _samples_along(self, axis: int) -> np.ndarray:
        """Return the indices at which to sample an axis: at least 2, so that there is an area."""
        size = self._shape[axis]
        return np.linspace(0, size - 1, min(max(size, 2), MOST_SAMPLES)).round().astype(int)

    def _held_coordinates(self) -> np.ndarray:
        last = np.maximum(1, np.array(self._shape) - 1)
        return self._low + (self._high - self._low) * self._held / last

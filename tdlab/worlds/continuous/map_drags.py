"""What a drag of the pointer does to a map. Points are (x, y)."""

import math
from typing import Protocol

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.puddles import MOST_PUDDLES, RADIUS, Puddle
from tdlab.tape.record import State
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid
from tdlab.worlds.continuous.map_world import MapWorld
from tdlab.worlds.continuous.puddle import PuddleWorld, distance_to_segment
from tdlab.worlds.finite.grid_editing import Paint
from tdlab.worlds.finite.scheduled_changes import with_edited_stage
from tdlab.worlds.finite.strokes import Point, Stroke

GRIP = 0.02  # how near the pointer must be to a puddle's end or rim to take hold of that
DECIMALS = 3  # of a puddle's numbers, which a world file shows


class MapDrag(Protocol):
    """One drag, from the press of a button to its release."""

    undo_text: str

    @property
    def result(self) -> MapWorld:
        """The world as it would be if the drag ended now."""

    def reach(self, point: State) -> None:
        """Extend the drag to this point."""


class GridDrag:
    """A stroke on the stage of a grid that is in force after a step."""

    undo_text = "painting"

    def __init__(
        self, world: ContinuousGrid, step: int, tool: str, paint: Paint, erasing: bool, start: State
    ) -> None:
        self._world = world
        self._step = step
        self._stroke = Stroke(
            world.grid.after_step(step), tool, paint, erasing, self._in_cells(start)
        )

    @property
    def result(self) -> ContinuousGrid:
        grid = with_edited_stage(self._world.grid, self._step, self._stroke.result)
        return self._world.with_changes(grid=grid)

    def reach(self, point: State) -> None:
        self._stroke.reach(self._in_cells(point))

    def _in_cells(self, point: State) -> Point:
        """Return a point as a fractional (row, column)."""
        x, y = point
        return self._world.grid.shape[0] - y, x


class PuddleDrag:
    """Stretches a puddle by an end, resizes it by its rim, or moves it. On dry ground, it adds one.

    When `erasing`, it removes every puddle that the pointer touches.
    """

    def __init__(self, world: PuddleWorld, erasing: bool, start: State) -> None:
        self.result = world
        self._start = start
        self._puddles = list(world.puddles)
        if erasing:
            self.undo_text, self._change = "removing a puddle", self._remove
        else:
            self._take_hold(start)
        self.reach(start)

    def reach(self, point: State) -> None:
        self._change(point)
        self.result = self.result.with_changes(puddles=tuple(self._puddles))

    def _take_hold(self, point: State) -> None:
        """Choose the puddle under the point, or a new one, and what dragging does to it."""
        touched = [i for i, each in enumerate(self._puddles) if _depth(each, point) > -GRIP / 2]
        if not touched:
            if len(self._puddles) == MOST_PUDDLES:
                raise InputError(f"There can be at most {MOST_PUDDLES} puddles.")
            self._index = len(self._puddles)
            self._puddles.append(
                _rounded_and_clipped(Puddle._make([*point, *point, RADIUS.default]))
            )
            self._held = self._puddles[-1]
            self.undo_text, self._change = "adding a puddle", self._stretch
            return
        # An end lies within its puddle, and so comes before any other puddle that covers it.
        held_by_an_end = [i for i in touched if _is_at_an_end(self._puddles[i], point)]
        self._index = (held_by_an_end or touched)[-1]
        puddle = self._held = self._puddles[self._index]
        if _is_at_an_end(puddle, point):
            self.undo_text, self._change = "stretching a puddle", self._stretch
        elif _depth(puddle, point) < min(GRIP, puddle.radius / 2):
            self.undo_text, self._change = "resizing a puddle", self._resize
        else:
            self.undo_text, self._change = "moving a puddle", self._move

    def _remove(self, point: State) -> None:
        self._puddles = [each for each in self._puddles if _depth(each, point) <= 0]

    def _stretch(self, point: State) -> None:
        ends = np.reshape(self._held[:4], (2, 2))
        first, second = (math.dist(end, self._start) for end in ends)
        nearer_end = 1 if second <= first else 0
        ends[nearer_end] += np.subtract(point, self._start)
        self._put(ends, self._held.radius)

    def _resize(self, point: State) -> None:
        growth = _depth(self._held, self._start) - _depth(self._held, point)
        self._put(np.array(self._held[:4]), self._held.radius + growth)

    def _move(self, point: State) -> None:
        ends = np.reshape(self._held[:4], (2, 2))
        shift = np.subtract(point, self._start).clip(-ends.min(axis=0), 1 - ends.max(axis=0))
        self._put(ends + shift, self._held.radius)

    def _put(self, ends: np.ndarray, radius: float) -> None:
        self._puddles[self._index] = _rounded_and_clipped(Puddle._make([*ends.ravel(), radius]))


def _depth(puddle: Puddle, point: State) -> float:
    """Return how far a point lies inside a puddle's rim. It is negative outside."""
    return puddle.radius - distance_to_segment(point[0], point[1], np.array(puddle))


def _is_at_an_end(puddle: Puddle, point: State) -> bool:
    """Return whether a point is on an end. A round puddle has none, so that it can be moved."""
    ends = puddle[:2], puddle[2:4]
    return math.dist(*ends) > GRIP and min(math.dist(end, point) for end in ends) <= GRIP


def _rounded_and_clipped(puddle: Puddle) -> Puddle:
    """Return a puddle whose numbers are rounded, and within their limits."""
    numbers = np.clip(puddle, (0, 0, 0, 0, RADIUS.low), (1, 1, 1, 1, RADIUS.high))
    return Puddle._make(numbers.round(DECIMALS).tolist())

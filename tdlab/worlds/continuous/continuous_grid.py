"""A grid through which a point moves continuously: any grid with `motion=continuous`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.core.notices import report_note
from tdlab.core.rng import Rng
from tdlab.tape.record import State, StepRecord
from tdlab.worlds.continuous.grid_defaults import continuous_suggestions
from tdlab.worlds.continuous.grid_motion import GridMotionEnv, GridTables, tables_of
from tdlab.worlds.continuous.map_world import MapWorld
from tdlab.worlds.env import Env
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.grid_editing import region
from tdlab.worlds.finite.tiles import Tile, is_terminal
from tdlab.worlds.world import Box, World

MAX_CELLS_WITH_REFERENCE = 10_000
GRID_RULES = tuple(name for name in catalogue.GRID_RULES if name != "exits")  # those that apply


@dataclass(frozen=True, eq=False, kw_only=True)
class ContinuousGrid(MapWorld):
    """Each cell is a unit square, and (0, 0) is the bottom left corner of the grid."""

    grid: Grid  # as it is drawn, with the parts that only moves from cell to cell can use

    @cached_property
    def terrain(self) -> Grid:
        """The grid as the point meets it, in which goals and holes take effect on entry."""
        return self.grid.with_changes(exits="entry") if self.grid.has_exit_action else self.grid

    @property
    def unused_parts(self) -> str:
        """A sentence on what the grid has that continuous motion cannot use, or an empty string."""
        grid = self.grid
        parts = {
            "exit action": grid.has_exit_action,
            "fixed policy": grid.policy,
            "starting values": grid.starting,
            "features by cell": grid.features,
        }
        unused = " or ".join(name for name, is_present in parts.items() if is_present)
        if not unused:
            return ""
        ending = " Goals and holes end the episode on entry." if grid.has_exit_action else ""
        return f"Continuous motion does not use this grid's {unused}.{ending}"

    # Dynamics

    @cached_property
    def _tables(self) -> GridTables:
        return tables_of(self.terrain)

    def make_env(self, rng: Rng) -> Env:
        length, noise = float(self.step_length), float(self.step_noise)
        env = GridMotionEnv(self._tables, self.directions, length, noise, np.zeros(2), rng)
        return cast(Env, env)

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.terrain.action_names

    @property
    def rules(self) -> dict[str, Any]:
        return {**super().rules, **{name: getattr(self.grid, name) for name in GRID_RULES}}

    @property
    def shown_parameters(self) -> dict[str, Any]:
        of_grid = self.grid.shown_parameters
        hidden = self.grid.rules.keys() - of_grid.keys()
        shown = {name: value for name, value in self.rules.items() if name not in hidden}
        return {**shown, "motion": "continuous"}

    @property
    def largest_reward(self) -> float:
        return self.grid.largest_reward

    @property
    def longest_step(self) -> float:
        wind = int(np.abs(self.grid.wind).max())
        if wind and self.grid.gusts:
            wind += 1
        return super().longest_step + self.step_length * wind

    @property
    def validation_error(self) -> str:
        return self.terrain.validation_error

    @property
    def is_continuing(self) -> bool:
        return self.terrain.is_continuing

    @property
    def termination_problem(self) -> str:
        grid = self.grid
        if grid.jumps:  # which may cross any wall
            return ""
        floor = grid.with_changes(tiles=np.where(grid.tiles == Tile.WALL, Tile.WALL, Tile.FLOOR))
        unchecked = grid.tiles == Tile.START
        while unchecked.any():
            reached = region(floor, grid.cell(unchecked.argmax()))
            if not is_terminal(grid.tiles[reached]).any():
                return "has a start from which no goal can be reached"
            unchecked &= ~reached
        return ""

    def narrate(self, record: StepRecord) -> list[str]:
        number = int(self._cells_at(record.state))
        return self.terrain.narrate(replace(record, state=(number,)))

    @property
    def change_steps(self) -> tuple[int, ...]:
        return self.grid.change_steps

    @property
    def stages(self) -> tuple[Self, ...]:
        return self._stages if self.change_steps else (self,)

    @cached_property
    def _stages(self) -> tuple[Self, ...]:
        return tuple(replace(self, grid=stage) for stage in self.grid.stages)

    # States

    @property
    def box(self) -> Box:
        rows, columns = self.grid.shape
        return (0.0, float(columns)), (0.0, float(rows))

    def _cells_at(self, points: ArrayLike) -> np.ndarray:
        """Return the number of the cell that each of [..., (x, y)] lies in."""
        rows, columns = self.grid.shape
        x, y = np.moveaxis(np.clip(points, 0, (columns - 1, rows - 1)).astype(int), -1, 0)
        return (rows - 1 - y) * columns + x

    def tiles_at(self, points: ArrayLike) -> np.ndarray:
        return self.grid.tiles.take(self._cells_at(points))

    def is_wall(self, state: State) -> bool:
        return bool(self.tiles_at(state) == Tile.WALL)

    @property
    def pitfalls(self) -> np.ndarray | None:
        return self.grid.pitfalls

    @property
    def usual_start(self) -> State:
        row, column = self.grid.cell((self.grid.tiles == Tile.START).argmax())
        return column + 0.5, self.grid.shape[0] - row - 0.5

    @property
    def has_reference_values(self) -> bool:
        return self.grid.tiles.size <= MAX_CELLS_WITH_REFERENCE

    # Edits

    def with_changes(self, **changes: Any) -> Self:
        of_grid = {name: changes.pop(name) for name in GRID_RULES if name in changes}
        if of_grid:
            changes["grid"] = self.grid.with_changes(**of_grid)
        return super().with_changes(**changes)

    def plays_like(self, other: object) -> bool:
        return (
            isinstance(other, ContinuousGrid)
            and super().plays_like(other)
            and self.grid.plays_like(other.grid)
        )

    def same_layout(self, other: World) -> bool:
        return self.box == other.box and self.action_names == other.action_names

    def common_states(self, other: World) -> tuple[np.ndarray, np.ndarray]:
        # Visits are counted by plotted point, and those move when the size changes.
        points = np.arange(np.prod(self.plot_grid) if self.box == other.box else 0)
        return points, points


def grid_of(world: World) -> Grid | None:
    """Return the grid that is drawn for a world, whichever its motion, or None if it has none."""
    return world.grid if isinstance(world, ContinuousGrid) else Grid.or_none(world)


def with_grid(world: World, grid: Grid) -> World:
    """Return a world that has the motion of this one, in an edited version of its grid."""
    return world.with_changes(grid=grid) if isinstance(world, ContinuousGrid) else grid


def with_motion(world: World, motion: str) -> World:
    """Return a grid world with one of the options of `motion`, and parameters that suit it."""
    grid = grid_of(world)
    if grid is None:
        raise InputError("motion applies only to grid worlds.")
    wants_continuous = motion == "continuous"
    if wants_continuous == isinstance(world, ContinuousGrid):
        return world
    if not wants_continuous:
        return grid.with_changes(title=world.title, notes=world.notes)
    if grid.program:
        raise InputError("The recorded moves go from cell to cell, so motion cannot be continuous.")
    suggested = continuous_suggestions(grid)
    continuous = ContinuousGrid(grid=grid, title=grid.title, notes=grid.notes, suggested=suggested)
    if continuous.unused_parts:
        report_note(continuous.unused_parts)
    return continuous

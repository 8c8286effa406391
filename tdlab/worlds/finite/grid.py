"""A grid world as it is drawn and saved. Cell (row, column) is state row × width + column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tdlab.core import catalogue
from tdlab.core.arrays import frozen
from tdlab.core.errors import InputError, quoted
from tdlab.tape.record import State, StepRecord
from tdlab.tape.tape import NO_ACTION
from tdlab.worlds.coordinates import read_coordinates
from tdlab.worlds.finite.finite_world import FiniteWorld, is_cell
from tdlab.worlds.finite.model import Model
from tdlab.worlds.finite.movement import build_grid_model
from tdlab.worlds.finite.tiles import (
    DIRECTIONS,
    EXIT_ACTION,
    GUST_CHANGES,
    Jumps,
    Tile,
    can_stand,
    is_terminal,
)
from tdlab.worlds.finite.tiles import Cell as Cell
from tdlab.worlds.world import Location, StateListing, World

LAYERS = ("tiles", "amounts", "edges", "wind")


class ScheduledChange(NamedTuple):
    """What a grid becomes once a run has taken a number of steps."""

    step: int
    drawing: Mapping[str, Any]  # as `Grid.drawing`


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid(FiniteWorld):
    """A gridworld: four layers of [row, column], and the rules of movement."""

    tiles: np.ndarray  # of Tile
    amounts: np.ndarray  # the reward for landing or exiting here, or NaN for the step reward
    edges: np.ndarray  # thin walls, as RIGHT_EDGE | LOWER_EDGE
    wind: np.ndarray  # [row, column, (down, right)]: the push on leaving the cell
    jumps: Jumps = field(default_factory=dict)
    changes: tuple[ScheduledChange, ...] = ()  # in order; the fields above hold until the first
    is_stage_of_episodic_task: bool = False  # so it is no continuing task, even without a goal
    step_reward: float = catalogue.STEP_REWARD.default
    bump_reward: float = catalogue.BUMP_REWARD.default
    slip: float = catalogue.SLIP.default
    moves: int = catalogue.MOVES.default  # the number of directions: 4 or 8
    stay: bool = catalogue.STAY.default
    gusts: bool = catalogue.GUSTS.default
    exits: str = catalogue.EXITS.default
    order: tuple[str, ...] = ()  # of the four straight moves, if another tool numbers them

    view_kind = "grid"
    has_intended_moves = True
    goal_noun = "goal"

    def __post_init__(self) -> None:
        for layer in LAYERS:  # edits share the layers that they leave alone
            frozen(getattr(self, layer))

    @property
    def shape(self) -> tuple[int, int]:
        return self.tiles.shape[0], self.tiles.shape[1]

    @property
    def drawing(self) -> dict[str, Any]:
        """The fields that a scheduled change replaces, by name."""
        return {name: getattr(self, name) for name in (*LAYERS, "jumps")}

    @property
    def change_steps(self) -> tuple[int, ...]:
        return tuple(change.step for change in self.changes)

    @property
    def stages(self) -> tuple[Self, ...]:
        return self._stages if self.changes else (self,)

    @cached_property
    def _stages(self) -> tuple[Self, ...]:
        first = replace(self, changes=(), is_stage_of_episodic_task=self._has_terminal_state)
        return first, *(replace(first, **change.drawing) for change in self.changes)

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in catalogue.GRID_RULES}

    @property
    def action_names(self) -> tuple[str, ...]:
        names = list(dict.fromkeys((*self.order, *DIRECTIONS)))[: self.moves]
        if self.stay:
            names.append("stay")
        if self.has_exit_action:
            names.append(EXIT_ACTION)
        return tuple(names)

    @property
    def has_exit_action(self) -> bool:
        """Whether an episode ends by an action in a goal or a hole, and not on entering one."""
        return self.exits == "action"

    @property
    def exit_cells(self) -> np.ndarray:
        """[row, column]: whether the cell's only action is to exit."""
        return is_terminal(self.tiles) if self.has_exit_action else np.zeros(self.shape, bool)

    @property
    def acting_cells(self) -> np.ndarray:
        """[row, column]: whether an agent chooses an action in the cell, which so has values."""
        return can_stand(self.tiles) | self.exit_cells

    @property
    def largest_reward(self) -> float:
        of_cells = np.fmax.reduce(np.abs(self.amounts), None, initial=abs(self.step_reward))
        of_jumps = (abs(jump.reward) for jump in self.jumps.values())
        return max([float(of_cells) + abs(self.bump_reward), *of_jumps])

    @property
    def plot_grid(self) -> tuple[int, ...]:
        return tuple(side for side in self.shape if side > 1)

    @property
    def windy(self) -> np.ndarray:
        """[row, column]: whether the cell has any wind."""
        return (self.wind[..., 0] | self.wind[..., 1]) != 0

    @property
    def validation_error(self) -> str:
        for step, stage in zip((0, *self.change_steps), self.stages, strict=True):
            when = f" after step {step:,}" if step else ""
            if not stage.has(Tile.START):
                return f"has no start{when}"
            if step and not self.same_layout(stage):
                return f"changes its goals or holes{when}, which needs exits=entry"
        return ""

    def build_model(self) -> Model:
        return build_grid_model(
            tiles=self.tiles,
            rewards=np.where(np.isnan(self.amounts), self.step_reward, self.amounts),
            step_reward=self.step_reward,
            bump_reward=self.bump_reward,
            jumps=self.jumps,
            edges=self.edges,
            wind=self.wind,
            action_names=self.action_names,
            directions=self.moves,
            slip=self.slip,
            gusts=self.gusts,
        )

    def has(self, tile: Tile) -> bool:
        """Return whether any cell holds this tile."""
        return bool((self.tiles == tile).any())

    def plays_like(self, other: object) -> bool:
        if not (
            isinstance(other, Grid)
            and super().plays_like(other)
            and self.action_names == other.action_names
            and self.jumps == other.jumps
            and self.change_steps == other.change_steps
        ):
            return False
        if self.changes:
            return all(map(Grid.plays_like, self.stages, other.stages))
        pairs = ((getattr(self, layer), getattr(other, layer)) for layer in LAYERS)
        return all(
            ours is theirs or np.array_equal(ours, theirs, equal_nan=True) for ours, theirs in pairs
        )

    def cell(self, state: float) -> Cell:
        """Return the (row, column) of the state that has this number."""
        return divmod(int(state), self.shape[1])

    location_of_number = cell

    def number_of(self, location: Any) -> int | None:
        row, column = location
        height, width = self.shape
        return row * width + column if 0 <= row < height and 0 <= column < width else None

    def state_at(self, location: Any) -> State | None:
        number = self.number_of(location) if is_cell(location) else None
        return None if number is None else (number,)

    def _parse_location(self, value: Any) -> int:
        if np.shape(value) == (2,) and np.asarray(value).dtype.kind in "iu":
            number = self.number_of((int(value[0]), int(value[1])))
            if number is not None:
                return number
        rows, columns = self.shape
        raise InputError(f"{quoted(value)} is no (row, column) of this {rows} × {columns} grid.")

    def _read_location(self, text: str) -> Location:
        return read_coordinates(text, int)

    def name_next_state(self, state: State, terminated: bool) -> str:
        # An exit leads to no cell. The one that it leaves has a value, so it is not terminal.
        return "end" if terminated and self.has_exit_action else self.name_state(state)

    def list_states(self) -> StateListing:
        states = np.flatnonzero(self.acting_cells)
        cells = np.column_stack(np.divmod(states, self.shape[1]))
        return StateListing(["row", "column"], states, cells)

    @cached_property
    def _has_terminal_state(self) -> bool:
        maps = self.tiles, *(change.drawing["tiles"] for change in self.changes)
        return self.is_stage_of_episodic_task or any(is_terminal(tiles).any() for tiles in maps)

    @property
    def goal_states(self) -> np.ndarray:
        return np.flatnonzero(self.tiles == Tile.GOAL)

    @property
    def pitfalls(self) -> np.ndarray | None:
        pitfalls = np.isin(self.tiles, (Tile.CLIFF, Tile.HOLE)).ravel()
        return pitfalls if pitfalls.any() else None

    def is_wall(self, state: State) -> bool:
        return bool(self.tiles.flat[int(state[0])] == Tile.WALL)

    @property
    def shown_parameters(self) -> dict[str, Any]:
        parameters = {**self.rules, "motion": "cells"}
        if not self.wind.any():
            del parameters["gusts"]
        return parameters

    def same_layout(self, other: World) -> bool:
        if not isinstance(other, Grid):
            return True
        if self.shape != other.shape or self.action_names != other.action_names:
            return False
        return np.array_equal(self.exit_cells, other.exit_cells)  # they decide the legal actions

    def common_states(self, other: World) -> tuple[np.ndarray, np.ndarray]:
        height, width = self.shape
        other_height, other_width = Grid.require(other).shape
        overlap = min(height, other_height), min(width, other_width)
        rows, columns = np.indices(overlap).reshape(2, -1)
        return rows * width + columns, rows * other_width + columns

    def move_made(self, record: StepRecord) -> str:
        """Return the direction in which the agent set off, after any slip."""
        return self.action_names[record.move % len(self.action_names)]

    def narrate(self, record: StepRecord) -> list[str]:
        notes = []
        chosen, made = self.action_names[record.action], self.move_made(record)
        if chosen == EXIT_ACTION:
            return ["It left the grid."]
        if record.move == NO_ACTION:  # as in a log, which does not tell how the move came about
            return []
        cell = self.cell(record.state[0])
        if cell in self.jumps:
            notes.append(f"Every action in {cell} jumps to {self.jumps[cell].to}.")
        else:
            if made != chosen:
                notes.append(f"It chose {chosen} but slipped {made}.")
            strength = int(np.abs(self.wind[cell]).max())
            gust = GUST_CHANGES[record.move // len(self.action_names)]
            if strength and gust:
                notes.append(f"The wind pushed it by {strength + gust} in place of {strength}.")
            elif strength:
                notes.append(f"The wind pushed it by {strength}.")
        tile = self.tiles[self.cell(record.landing)]
        if tile == Tile.CLIFF:
            notes.append("It fell off the cliff and is back at the start.")
        elif tile == Tile.HOLE:
            notes.append("It fell into a hole.")
        if self.exit_cells[self.cell(record.landing)]:
            notes.append("This cell's reward comes with the next action, exit.")
        return notes


def blank_grid(height: int, width: int, title: str = "Untitled") -> Grid:
    """Return a grid of bare floor, with no start and no goal."""
    shape = height, width
    return Grid(
        title=title,
        tiles=np.zeros(shape, np.uint8),
        amounts=np.full(shape, np.nan),
        edges=np.zeros(shape, np.uint8),
        wind=np.zeros((*shape, 2), np.int8),
    )

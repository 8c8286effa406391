"""The dynamics of a point that moves continuously through a grid."""

import math
from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen
from tdlab.core.rng import Rng
from tdlab.tape.tape import Tape
from tdlab.worlds.env import environment
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.model import RESTARTS, TERMINATES
from tdlab.worlds.finite.movement import move_distribution, neighbour_table, outcomes_of_landing
from tdlab.worlds.finite.tiles import GUST_CHANGES, Tile

NO_JUMP = -1


class GridTables(NamedTuple):
    """A grid as read-only arrays. A cell has the number of its state in the grid."""

    rows: int
    columns: int
    neighbours: np.ndarray  # [down + 1, right + 1, cell]: the cell itself if the way is closed
    rewards: np.ndarray  # [cell]: for a step that ends there
    kinds: np.ndarray  # [cell]: CONTINUES, TERMINATES or RESTARTS
    wind: np.ndarray  # [cell, (x, y)], in steps
    jump_ends: np.ndarray  # [cell]: another cell, or NO_JUMP
    jump_rewards: np.ndarray  # [cell]
    starts: np.ndarray
    moves: np.ndarray  # [action, branch]: gust × actions + the action after any slip
    probabilities: np.ndarray  # [branch]
    bump_reward: float


def tables_of(grid: Grid) -> GridTables:
    """Return the arrays by which a point moves through a grid that has no exit action."""
    tiles = grid.tiles.ravel()
    rewards = np.where(np.isnan(grid.amounts), grid.step_reward, grid.amounts).ravel()
    outcomes = outcomes_of_landing(tiles, rewards)
    jump_ends, jump_rewards = np.full(grid.shape, NO_JUMP), np.zeros(grid.shape)
    for cell, jump in grid.jumps.items():
        jump_ends[cell], jump_rewards[cell] = grid.number_of(jump.to), jump.reward
    gust_count = len(GUST_CHANGES) if grid.gusts else 1
    moves, probabilities = move_distribution(grid.action_names, grid.moves, grid.slip, gust_count)
    down, right = grid.wind.reshape(-1, 2).T

    def table(array: np.ndarray, kind: type) -> np.ndarray:
        return frozen(np.array(array, kind, order="C"))

    return GridTables(
        *grid.shape,
        neighbours=table(neighbour_table(grid.tiles, grid.edges, with_diagonals=False), np.int32),
        rewards=table(outcomes["reward"], float),
        kinds=table(outcomes["kind"], np.uint8),
        wind=table(np.column_stack([right, -down]), float),
        jump_ends=table(jump_ends.ravel(), np.int64),
        jump_rewards=table(jump_rewards.ravel(), float),
        starts=table(np.flatnonzero(tiles == Tile.START), np.int64),
        moves=table(moves, np.int64),
        probabilities=table(probabilities[0, 0], float),
        bump_reward=float(grid.bump_reward),
    )


@environment
class GridMotionEnv(NamedTuple):
    """A point in a grid whose cells are unit squares. (0, 0) is the bottom left corner."""

    grid: GridTables
    directions: np.ndarray  # [action, axis]
    step_length: float
    step_noise: float  # as a fraction of the step's length
    state: np.ndarray  # x, y
    rng: Rng

    def reset(self, episode: int) -> None:
        self.place_in(self.grid.starts[self.rng.integers(len(self.grid.starts))])

    def step(self, action: int, tape: Tape) -> tuple[float, bool]:
        grid = self.grid
        cell = self.cell()
        move = self.sample_move(action)
        if grid.jump_ends[cell] == NO_JUMP:
            has_bumped = self.travel(move, cell)
            landing = self.cell()
            reward = grid.rewards[landing] + (grid.bump_reward if has_bumped else 0.0)
        else:
            landing = grid.jump_ends[cell]
            self.place_in(landing)
            reward = grid.jump_rewards[cell]
        tape.on_outcome(move, landing)
        if grid.kinds[landing] == RESTARTS:
            self.reset(0)
        return reward, grid.kinds[landing] == TERMINATES

    def sample_move(self, action: int) -> int:
        """Return the number of what an action turns into, after any slip and gust."""
        probabilities = self.grid.probabilities
        remaining = self.rng.random()
        branch = 0
        while branch < len(probabilities) - 1 and remaining >= probabilities[branch]:
            remaining -= probabilities[branch]
            branch += 1
        return self.grid.moves[action, branch]

    def travel(self, move: int, cell: int) -> bool:
        """Move by the step, the wind and the noise. Return whether the step met a wall.

        The way is covered in parts shorter than a cell, so that no wall can be skipped.
        """
        action_count = len(self.directions)
        direction = self.directions[move % action_count]
        gust = GUST_CHANGES[move // action_count]
        dx = self.displacement(direction[0], self.grid.wind[cell, 0], gust)
        dy = self.displacement(direction[1], self.grid.wind[cell, 1], gust)
        parts = int(max(abs(dx), abs(dy))) + 1
        has_bumped = False
        for _ in range(parts):
            for axis in range(2):
                distance = (dx if axis == 0 else dy) / parts
                # Noise or wind alone may press it against a wall, which is no bump.
                if not self.slide(axis, distance) and distance * direction[axis] > 0.0:
                    has_bumped = True
        return has_bumped

    def displacement(self, direction: float, wind: float, gust: int) -> float:
        """Sample how far a step goes along one axis, if nothing is in its way."""
        if wind != 0.0:
            wind += gust if wind > 0.0 else -gust
        return self.step_length * (direction + wind + self.step_noise * self.rng.normal())

    def slide(self, axis: int, distance: float) -> bool:
        """Move along one axis, unless a wall or the border is in the way. Return whether it did."""
        position = self.state[axis] + distance
        crossed = math.floor(position) - self.index_along(axis)
        if crossed != 0:
            cell = self.cell()
            down, right = (0, crossed) if axis == 0 else (-crossed, 0)
            if abs(crossed) > 1 or self.grid.neighbours[down + 1, right + 1, cell] == cell:
                return False
        self.state[axis] = position
        return True

    def index_along(self, axis: int) -> int:
        """Return the number of whole cells between the point and the low end of an axis."""
        cells = self.grid.columns if axis == 0 else self.grid.rows
        return min(max(int(self.state[axis]), 0), cells - 1)

    def cell(self) -> int:
        """Return the number of the cell that the point is in."""
        row = self.grid.rows - 1 - self.index_along(1)
        return row * self.grid.columns + self.index_along(0)

    def place_in(self, cell: int) -> None:
        """Put the point at the centre of a cell."""
        self.state[0] = cell % self.grid.columns + 0.5
        self.state[1] = self.grid.rows - cell // self.grid.columns - 0.5

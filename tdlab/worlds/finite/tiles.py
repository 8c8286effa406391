"""What a grid's cells can hold, and the moves between them."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Tile(IntEnum):
    """The content of a cell. An agent can stand on the first three."""

    FLOOR = 0
    START = 1
    REWARD = 2
    GOAL = 3
    HOLE = 4
    CLIFF = 5
    WALL = 6


Cell = tuple[int, int]


class Jump(NamedTuple):
    """Where every action in a cell leads, and the whole reward for that move."""

    to: Cell
    reward: float


Jumps = Mapping[Cell, Jump]  # by the cell that they leave

REWARD_TILES = (Tile.REWARD, Tile.GOAL, Tile.HOLE, Tile.CLIFF)  # may have a reward of their own
CLIFF_REWARD = -100.0
DEFAULT_TILE_REWARDS = {
    Tile.CLIFF: CLIFF_REWARD,
    Tile.REWARD: 1.0,
}  # the others give the step reward

# A cell's thin walls, as bits.
RIGHT_EDGE, LOWER_EDGE = 1, 2

# (down, right), in the order that numbers the actions. "stay" follows the last allowed move.
DIRECTIONS = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
EXIT_ACTION = "exit"  # with exits=action, the last action, and the only one in a goal or a hole
GRID_ACTIONS = (*DIRECTIONS, EXIT_ACTION)  # all that a grid can have, under any rules
FROZEN_LAKE_ORDER = ("left", "down", "right", "up")  # as Gymnasium numbers them
# Clockwise, so that a slip goes to a neighbour in this list.
COMPASS = ("up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left")
GUST_CHANGES = (0, -1, 1)  # to the wind's strength, each as likely as the others


def can_stand(tiles: np.ndarray) -> np.ndarray:
    """Return, for each tile, whether an agent can stand on it and move on."""
    return tiles <= Tile.REWARD


def is_terminal(tiles: np.ndarray) -> np.ndarray:
    """Return, for each tile, whether episodes end on it, on entry or by the exit action."""
    return (tiles == Tile.GOAL) | (tiles == Tile.HOLE)

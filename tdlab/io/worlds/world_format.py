"""The vocabulary of world files, shared by the reader and the writer."""

import numpy as np

from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import DIRECTIONS, LOWER_EDGE, RIGHT_EDGE, Tile

SUFFIX = ".world"
VERSION = 1
TILE_SYMBOLS = {
    ".": Tile.FLOOR,
    "#": Tile.WALL,
    "S": Tile.START,
    "G": Tile.GOAL,
    "C": Tile.CLIFF,
    "H": Tile.HOLE,
    "R": Tile.REWARD,
}
EDGE_SYMBOLS = {".": 0, "|": RIGHT_EDGE, "_": LOWER_EDGE, "J": RIGHT_EDGE | LOWER_EDGE}
WIND_SYMBOLS = {
    "^": DIRECTIONS["up"],
    ">": DIRECTIONS["right"],
    "v": DIRECTIONS["down"],
    "<": DIRECTIONS["left"],
}
STEP_REWARD_WORD = "step"  # in place of a cell's reward, it means the step reward


def unlisted_amounts(
    tiles: np.ndarray, tile_rewards: np.ndarray, before: Grid | None
) -> np.ndarray:
    """Return the reward of each cell that no line lists: that of its tile, or after a scheduled
    change the one that it had `before`, if its tile is the same."""
    amounts = tile_rewards[tiles]
    return np.where(tiles == before.tiles, before.amounts, amounts) if before else amounts

"""Generated grids of any size: an open field and a random maze."""

import random
from typing import Any

import numpy as np

from tdlab.worlds.finite.grid import Grid, blank_grid
from tdlab.worlds.finite.tiles import LOWER_EDGE, RIGHT_EDGE, Tile


def open_field(size: tuple[int, int], title: str = "Open field") -> Grid:
    """Return an empty grid with a start at the top left and a goal at the bottom right."""
    grid = blank_grid(*size, title)
    tiles = grid.tiles.copy()
    tiles[0, 0] = Tile.START
    tiles[-1, -1] = Tile.GOAL
    return grid.with_changes(tiles=tiles)


def open_world(size: tuple[int, int]) -> Grid:
    """Return the built-in world `open`, whose long paths leave little room for exploration."""
    grid = open_field(size)
    suggested: dict[str, dict[str, Any]] = {
        # A greedy policy walks in circles here. Monte Carlo must explore more, or start more often.
        "mc-control": {"epsilon": 0.5},
        "mc-exploring-starts": {"alpha": 0.2, "max_steps": 20},
        "off-policy-mc": {"epsilon": 0.05, "max_steps": 300},
        "policy-iteration": {"max_sweeps": 20},  # A random walk's values take long to settle.
        "reinforce": {"alpha": 0.001, "baseline": True},
        "tdc": {"alpha": 0.2},
    }
    return grid.with_changes(suggested={**grid.suggested, **suggested})


def random_maze(size: tuple[int, int], seed: int) -> Grid:
    """Return a maze of thin walls with one path between any two cells, by depth-first search."""
    height, width = size
    stride = width + 2  # a rim of cells that count as visited spares all tests for the border
    visited = bytearray(np.pad(np.zeros(size, np.uint8), 1, constant_values=1))
    edges = bytearray([RIGHT_EDGE | LOWER_EDGE]) * len(visited)
    rng = random.Random(seed)  # `random` is its one method whose numbers Python promises to keep
    path = [stride + 1]
    while path:
        cell = path[-1]
        visited[cell] = 1
        neighbours = cell - stride, cell + 1, cell + stride, cell - 1
        unvisited = [neighbour for neighbour in neighbours if not visited[neighbour]]
        if unvisited:
            next_cell = unvisited[int(rng.random() * len(unvisited))]
            edges[min(cell, next_cell)] ^= RIGHT_EDGE if abs(next_cell - cell) == 1 else LOWER_EDGE
            path.append(next_cell)
        else:
            path.pop()
    inner = np.frombuffer(edges, np.uint8).reshape(height + 2, stride)[1:-1, 1:-1]
    return open_field(size, f"Maze {seed}").with_changes(edges=without_rim(inner))


def without_rim(edges: np.ndarray) -> np.ndarray:
    """Return a copy with no thin wall on the border, where it would mean nothing."""
    edges = edges.copy()
    edges[:, -1] &= LOWER_EDGE
    edges[-1] &= RIGHT_EDGE
    return edges

"""Edits of a grid. Each returns a new grid, so the old one serves for undo and for replay."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tdlab.worlds.finite.generate import without_rim
from tdlab.worlds.finite.grid import LAYERS, Cell, Grid, blank_grid
from tdlab.worlds.finite.tiles import LOWER_EDGE, REWARD_TILES, RIGHT_EDGE, Jump, Tile, can_stand

Cells = tuple[np.ndarray | slice, np.ndarray | slice] | np.ndarray  # anything that indexes a layer
Corner = tuple[int, int]  # (r, c) is the top left corner of cell (r, c)


@dataclass(frozen=True)
class TilePaint:
    """Paints cells with a tile."""

    tile: Tile
    amount: float = np.nan  # its reward, or NaN for the step reward


@dataclass(frozen=True)
class WindPaint:
    """Paints cells with a wind."""

    push: tuple[int, int]  # down, right


@dataclass(frozen=True)
class EdgePaint:
    """Paints thin walls between cells."""


@dataclass(frozen=True)
class ArrowPaint:
    """Paints cells with the action of the fixed policy."""

    action: str


@dataclass(frozen=True)
class JumpPaint:
    """Draws a jump from the cell where a drag begins to the cell where it ends."""

    reward: float


Paint = TilePaint | WindPaint | EdgePaint | ArrowPaint | JumpPaint


def _mask(shape: tuple[int, int], cells: Cells) -> np.ndarray:
    mask = np.zeros(shape, bool)
    mask[cells] = True
    return mask


def _edge_bits(on_right: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Return a layer of thin walls, from masks that lack the last column and the last row."""
    edges = np.zeros((on_right.shape[0], below.shape[1]), np.uint8)
    edges[:, :-1] |= on_right * np.uint8(RIGHT_EDGE)
    edges[:-1] |= below * np.uint8(LOWER_EDGE)
    return edges


def _filled(grid: Grid, cells: Cells, **fills: ArrayLike) -> Grid:
    """Set these cells in each named layer. A layer that does not change is not copied."""
    layers = {}
    for name, fill in fills.items():
        old = getattr(grid, name)
        if not np.array_equal(old[cells], np.broadcast_to(fill, old[cells].shape), equal_nan=True):
            layers[name] = old.copy()
            layers[name][cells] = fill
    return without_broken_jumps(grid.with_changes(**layers))


def why_no_jump(tiles: np.ndarray, start: Cell, end: Cell) -> str:
    """Return why no jump can join these cells, or "" if one can."""
    for cell in start, end:
        if cell[0] >= tiles.shape[0] or cell[1] >= tiles.shape[1]:
            return f"{cell} is outside the map. Rows and columns count from 0."
    if not can_stand(tiles[start]):
        return f"No jump can leave {start}, which is a {Tile(tiles[start]).name.lower()}."
    return f"No jump can end in {end}, which is a wall." if tiles[end] == Tile.WALL else ""


def without_broken_jumps(grid: Grid) -> Grid:
    """Remove each jump that an edit has left without a cell to begin or to end in."""
    jumps = {
        cell: jump
        for cell, jump in grid.jumps.items()
        if not why_no_jump(grid.tiles, cell, jump.to)
    }
    return grid if len(jumps) == len(grid.jumps) else grid.with_changes(jumps=jumps)


def with_jump(grid: Grid, start: Cell, end: Cell, reward: float) -> Grid:
    """Make every action in one cell lead to another, if these two cells allow it."""
    if why_no_jump(grid.tiles, start, end):
        return grid
    return grid.with_changes(jumps={**grid.jumps, start: Jump(end, reward)})


def without_jumps(grid: Grid, cells: Cells) -> Grid:
    """Remove the jumps that leave these cells."""
    if not grid.jumps:
        return grid
    inside = _mask(grid.shape, cells)
    return grid.with_changes(
        jumps={cell: jump for cell, jump in grid.jumps.items() if not inside[cell]}
    )


def painted(grid: Grid, cells: Cells, paint: TilePaint | WindPaint) -> Grid:
    """Give these cells a tile or a wind."""
    if isinstance(paint, WindPaint):
        return _filled(grid, cells, wind=paint.push)
    amount = paint.amount if paint.tile in REWARD_TILES else np.nan
    return _filled(grid, cells, tiles=paint.tile, amounts=amount)


def with_arrows(grid: Grid, cells: Cells, action: str | None) -> Grid:
    """Make the fixed policy take this action in these cells; None clears their policy."""
    locations = map(tuple, np.argwhere(_mask(grid.shape, cells)).tolist())
    row = {action: 1.0} if action else {}
    policy = {**grid.policy, **dict.fromkeys(locations, row)}
    return grid.with_changes(policy={cell: row for cell, row in policy.items() if row})


def erased(grid: Grid, cells: Cells) -> Grid:
    """Make these cells bare floor, with no wind, no jump and no thin wall between any two."""
    inside = _mask(grid.shape, cells)
    between = _edge_bits(inside[:, :-1] & inside[:, 1:], inside[:-1] & inside[1:])
    bare = _filled(grid, cells, tiles=Tile.FLOOR, amounts=np.nan, wind=0)
    return with_edges(without_jumps(bare, cells), between, present=False)


def with_edges(grid: Grid, edges: np.ndarray, present: bool) -> Grid:
    """Add or remove the thin walls that `edges` marks."""
    changed = without_rim(grid.edges | edges if present else grid.edges & ~edges)
    return grid if np.array_equal(changed, grid.edges) else grid.with_changes(edges=changed)


def line(start: Cell, end: Cell) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of a line that not even a diagonal move can cross."""
    down, right = abs(end[0] - start[0]), abs(end[1] - start[1])
    length = down + right
    steps = np.arange(length + 1)
    vertical_steps = (2 * steps * down + length) // max(1, 2 * length)  # rounded, in integers
    rows = start[0] + np.sign(end[0] - start[0]) * vertical_steps
    columns = start[1] + np.sign(end[1] - start[1]) * (steps - vertical_steps)
    return rows, columns


def box(start: Cell, end: Cell) -> tuple[slice, slice]:
    """Return the rectangle that has these two cells as opposite corners."""
    top, bottom = sorted((start[0], end[0]))
    left, right = sorted((start[1], end[1]))
    return slice(top, bottom + 1), slice(left, right + 1)


def region(grid: Grid, cell: Cell) -> np.ndarray:
    """Return the mask of a flood fill: connected cells of the same tile, within thin walls."""
    from scipy import ndimage  # takes a while to import

    alike = grid.tiles == grid.tiles[cell]
    fine = np.zeros((2 * grid.shape[0], 2 * grid.shape[1]), bool)  # cells, and the gaps between
    fine[::2, ::2] = alike
    fine[::2, 1::2] = alike & (grid.edges & RIGHT_EDGE == 0)
    fine[1::2, ::2] = alike & (grid.edges & LOWER_EDGE == 0)
    labels = ndimage.label(fine)[0][::2, ::2]
    return labels == labels[cell]


def edges_along(shape: tuple[int, int], start: Corner, end: Corner) -> np.ndarray:
    """Return a layer with thin walls along a line between two corners."""
    rows, columns = line(start, end)
    tops, lefts = np.minimum(rows[:-1], rows[1:]), np.minimum(columns[:-1], columns[1:])
    vertical = columns[:-1] == columns[1:]
    padded = np.zeros((shape[0] + 1, shape[1] + 1), np.uint8)  # with a rim above and to the left
    padded[tops[vertical] + 1, lefts[vertical]] |= RIGHT_EDGE
    padded[tops[~vertical], lefts[~vertical] + 1] |= LOWER_EDGE
    return padded[1:, 1:]


def edges_around(shape: tuple[int, int], cells: Cells) -> np.ndarray:
    """Return a layer with thin walls round the outline of these cells."""
    inside = _mask(shape, cells)
    return _edge_bits(inside[:, :-1] != inside[:, 1:], inside[:-1] != inside[1:])


def resized(grid: Grid, size: tuple[int, int]) -> Grid:
    """Crop or extend a grid, keeping its top left corner in place."""
    blank = blank_grid(*size)
    rows, columns = np.minimum(size, grid.shape)
    layers = {name: getattr(blank, name).copy() for name in LAYERS}
    for name, layer in layers.items():
        layer[:rows, :columns] = getattr(grid, name)[:rows, :columns]
    layers["edges"] = without_rim(layers["edges"])
    return without_broken_jumps(grid.with_changes(**layers))

"""Exports a grid as a FrozenLake list or a CSV file, and reports what the format cannot hold."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tdlab.core.errors import InputError
from tdlab.io.disk import write_text
from tdlab.io.maps.legends import LEGENDS
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import DIRECTIONS, Tile
from tdlab.worlds.world import World

# By legend, a symbol for each tile in the order of `Tile`. A tile that the legend lacks gets the
# symbol of the most similar one.
SYMBOLS = {"frozenlake": "FSFGHHH", "csv": "0S0G111"}


def export_map(world: World, path: Path) -> list[str]:
    """Write CSV to a .csv file, or else a FrozenLake list. Return a phrase for each thing lost."""
    grid = Grid.or_none(world)
    if grid is None:
        raise InputError("Only a grid has a map.")
    legend_name = "csv" if path.suffix.lower() == ".csv" else "frozenlake"
    write_text(path, _map_text(grid, legend_name))
    return list(_describe_losses(grid, legend_name))


def _map_text(grid: Grid, legend_name: str) -> str:
    rows = np.array(list(SYMBOLS[legend_name]))[grid.tiles].tolist()
    if legend_name == "csv":
        lines = [",".join(row) for row in rows]
    else:
        lines = ["[", *(f'    "{"".join(row)}",' for row in rows), "]"]
    return "\n".join(lines) + "\n"


def _describe_losses(grid: Grid, legend_name: str) -> Iterator[str]:
    for tile in filter(grid.has, Tile):
        symbol = SYMBOLS[legend_name][tile]
        read_back = LEGENDS[legend_name].symbols[symbol]
        if read_back != tile:
            yield f"each {tile.name.lower()} becomes a {read_back.name.lower()}"
    if grid.edges.any():
        yield "thin walls are left out"
    if grid.wind.any():
        yield "winds are left out"
    if grid.jumps:
        yield "jumps are left out"
    if grid.changes:
        yield "scheduled changes are left out"
    order = LEGENDS[legend_name].rules.get("order", tuple(DIRECTIONS)[:4])
    if grid.action_names[:4] != order:
        yield f"its actions will be numbered {', '.join(order)}"
    if grid.has_exit_action:
        yield "the exit action is left out"
    yield "rewards, slip and the set of moves are not written"

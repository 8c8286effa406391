"""A grid as the text of a world file."""

from collections.abc import Iterator, Mapping

import numpy as np

from tdlab.core import catalogue
from tdlab.files import world_format as words
from tdlab.worlds.grid import Grid
from tdlab.worlds.tiles import PAYING


def world_text(grid: Grid) -> str:
    lines = [f"tdlab world {words.VERSION}", f"title: {' '.join(grid.title.split())}"]
    for name, value in grid.rules.items():
        lines.append(f"{name.replace('_', ' ')}: {catalogue.GRID_RULES[name].format(value)}")
    exceptions = []
    for tile in filter(grid.has, PAYING):
        cells = np.argwhere(grid.tiles == tile)
        amounts = grid.amounts[tuple(cells.T)]
        kinds, counts = np.unique(amounts, return_counts=True)
        usual = kinds[counts.argmax()]
        lines.append(f"{tile.name.lower()} pays: {_amount(usual)}")
        differs = ~np.isnan(amounts) if np.isnan(usual) else amounts != usual
        for (row, column), amount in zip(cells[differs].tolist(), amounts[differs], strict=True):
            exceptions.append(f"({row}, {column}): {_amount(amount)}")
    for algorithm, settings in grid.suggested.items():
        for name, value in settings.items():
            lines.append(f"{algorithm} {name}: {catalogue.LEARNING[name].format(value)}".strip())

    lines += ["", "map:", *_rows(grid.tiles, words.TILE_SYMBOLS)]
    if grid.edges.any():
        lines += ["", "thin walls:", *_rows(grid.edges, words.EDGE_SYMBOLS)]
    if grid.wind.any():
        lines += ["", "wind:", *_wind_rows(grid.wind)]
    if exceptions:
        lines += ["", "amounts:", *exceptions]
    return "\n".join(lines) + "\n"


def _amount(amount: float) -> str:
    return words.STEP_REWARD_WORD if np.isnan(amount) else catalogue.AMOUNT.format(float(amount))


def _rows(layer: np.ndarray, symbols: Mapping[str, int]) -> Iterator[str]:
    alphabet = np.array(sorted(symbols, key=symbols.__getitem__), "S1")
    return (row.tobytes().decode() for row in alphabet[layer])


def _wind_rows(wind: np.ndarray) -> Iterator[str]:
    reach = int(catalogue.STRENGTH.high)
    tokens = np.full((2 * reach + 1, 2 * reach + 1), b".  ")
    for symbol, (down, right) in words.WIND_SYMBOLS.items():
        for strength in range(1, reach + 1):
            tokens[down * strength, right * strength] = f"{symbol}{strength} "
    return (row.tobytes().decode().rstrip() for row in tokens[wind[..., 0], wind[..., 1]])

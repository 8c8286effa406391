"""`tdlab solve` prints a finite world's exact values and its best policy."""

import math
from collections.abc import Mapping
from itertools import compress

import numpy as np

from tdlab.api.solve import SolvedWorld, config_to_solve, solve_config
from tdlab.cli.headers import legend_lines
from tdlab.cli.outputs import json_text
from tdlab.cli.progress import progress, wait_for
from tdlab.core import catalogue
from tdlab.core.rounding import format_number
from tdlab.io.worlds.world_format import TILE_SYMBOLS
from tdlab.solvers.results import Solution
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.grid import Grid

ARROWS = {
    "up": "^",
    "right": ">",
    "down": "v",
    "left": "<",
    "up-right": "^>",
    "down-right": "v>",
    "down-left": "<v",
    "up-left": "<^",
    "stay": "o",
    "exit": "exit",
}
MAX_PRINTED_SIDE = 40  # cells along either side of a grid
MAX_PRINTED_STATES = 500  # of any other world
TOO_MANY_STATES = "There are too many states to print; --json gives every value."


def solve_world(source: str, parameters: Mapping[str, str], as_json: bool) -> None:
    """Solve a world and print the solution. With `epsilon`, find the best ε-greedy policy."""
    config = config_to_solve(source, parameters)
    grid = Grid.or_none(config.world)
    if as_json and grid is not None and grid.validation_error:
        # A map with no start cannot be solved, but a script may still want its size.
        print(json_text({"start_value": None, "shortest_path": None, **_size_of(grid)}))
        return
    with progress("Solving") as report:
        solved = wait_for(lambda: solve_config(config), report)
    print(_as_json(solved) if as_json else _as_text(solved))


def _size_of(grid: Grid) -> dict[str, int]:
    height, width = grid.shape
    return {"height": height, "width": width}


def _as_json(solved: SolvedWorld) -> str:
    """Return the solution as JSON, which has no infinity: a value without bound is null."""
    start_value = solved.start_value
    grid = Grid.or_none(solved.world)
    return json_text(
        {
            "world": solved.world.title,
            "gamma": solved.gamma,
            "epsilon": solved.epsilon,
            "start_value": start_value if math.isfinite(start_value or 0) else None,
            **({} if solved.gain is None else {"gain": solved.gain}),
            "never_ends": solved.never_ends,
            "shortest_path": solved.shortest_path,
            **({} if grid is None else _size_of(grid)),
            "values": solved.values,
            "policy": solved.policy,
            "best_actions": solved.best_actions,
        }
    )


def _as_text(solved: SolvedWorld) -> str:
    world, solution, reachability = solved.world, solved.solution, solved.reachability
    gamma = catalogue.LEARNING["gamma"].format(solved.gamma)
    epsilon = catalogue.LEARNING["epsilon"].format(solved.epsilon)
    policy = f"best policy with epsilon={epsilon}" if solved.epsilon else "optimal policy"
    lines = [*legend_lines(world), f"{world.title}, gamma={gamma}, {policy}"]
    if solved.start_value is not None:
        remark = " (it never ends)" if solved.never_ends else ""
        lines.append(f"Value at the start: {format_number(solved.start_value, '.6g')}{remark}")
    if solved.gain is not None:
        gain = format_number(solved.gain, ".7g")
        lines.append(f"It has no terminal state. Best reward per step in the long run: {gain}")
    elif solved.start_value is not None:
        lines.append(f"Fewest moves to the end: {solved.shortest_path or 'none'}")
    if reachability.problem and solved.gain is None:
        lines.append(f"This world {reachability.problem}.")
    if ties := np.count_nonzero(solved.is_best.sum(axis=1) > 1):
        lines.append(f"States with several best actions: {ties:,}")
    grid = Grid.or_none(world)
    if grid is not None:
        lines += _grid_lines(grid, solution, solved.is_best)
    else:
        lines += _state_lines(world, solution, solved.is_best)
    return "\n".join(lines)


def _state_lines(world: FiniteWorld, solution: Solution, is_best: np.ndarray) -> list[str]:
    """Return a line for each non-terminal state, with its value and its best actions."""
    states = np.flatnonzero(world.model.acting)
    if len(states) > MAX_PRINTED_STATES:
        return [TOO_MANY_STATES]
    names = [world.name_state((state,)) for state in states]
    width = max(map(len, names), default=0)
    lines = []
    for name, state in zip(names, states, strict=True):
        value = format_number(solution.v[state], ">12.6g")
        actions = ", ".join(compress(world.action_names, is_best[state]))
        lines.append(f"  {name:<{width}}{value}  {actions}")
    return lines


def _grid_lines(grid: Grid, solution: Solution, is_best: np.ndarray) -> list[str]:
    """Return maps, of values and of arrows. A cell with no actions shows its tile."""
    if max(grid.shape) > MAX_PRINTED_SIDE:
        return [TOO_MANY_STATES]
    symbol_of_tile = {tile: symbol for symbol, tile in TILE_SYMBOLS.items()}
    tiles = [symbol_of_tile[tile] for tile in grid.tiles.flat]
    values = [format_number(value, ".4g") for value in solution.v]
    symbols = [ARROWS[name] for name in grid.action_names]
    maps = {"Values": values, "Policy": [symbols[action] for action in solution.best]}
    if (is_best.sum(axis=1) > 1).any():
        maps["All best actions"] = [",".join(compress(symbols, row)) for row in is_best]
    lines = []
    for heading, texts in maps.items():
        cells = np.where(grid.model.acting, texts, tiles)
        width = max(map(len, cells)) + 1
        lines += ["", heading]
        for row in cells.reshape(grid.shape):
            lines.append("".join(cell.rjust(width) for cell in row))
    return lines

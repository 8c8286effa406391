"""tdlab solve"""

import json
import math
from collections.abc import Mapping

import numpy as np

from tdlab.cli.progress import progress, wait_for
from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.exact.answers import solve
from tdlab.exact.reach import check_runnable, survey
from tdlab.exact.results import Solution, Survey
from tdlab.files.library import make_setup, parameter_name
from tdlab.files.world_format import TILE_SYMBOLS
from tdlab.worlds.grid import Grid

ACCEPTED = ("gamma", "epsilon", *catalogue.GRID_RULES, *catalogue.WORLD_OPTIONS)
ARROWS = dict(
    zip(
        ("up", "right", "down", "left", "up-right", "down-right", "down-left", "up-left", "stay"),
        ("^", ">", "v", "<", "^>", "v>", "<v", "<^", "o"),
        strict=True,
    )
)
LARGEST_PRINTED = 40  # cells a side


def solve_world(source: str, typed: Mapping[str, str], as_json: bool) -> None:
    for name in typed:
        if parameter_name(name) not in ACCEPTED:
            raise unknown("parameter of solve", name, ACCEPTED)
    setup = make_setup(source, "sarsa", typed)
    world = setup.world
    if not isinstance(world, Grid):
        raise InputError(f"{world.title} has continuous states; only finite worlds can be solved.")
    check_runnable(setup, needs_endings=False)
    epsilon = setup.given.get("epsilon", 0.0)
    setup = setup.with_settings({"policy": "epsilon-greedy", "epsilon": epsilon})
    with progress("Solving") as report:
        found, solution = wait_for(lambda: (survey(world), solve(setup, "epsilon-greedy")), report)
    facts = {"world": world.title, "gamma": setup.settings["gamma"], "epsilon": epsilon}
    print((_as_json if as_json else _for_people)(facts, world, found, solution))


def _as_json(facts: dict, world: Grid, found: Survey, solution: Solution) -> str:
    """JSON has no infinity, so a value without bound is null."""
    acting, names = world.model.acting, np.array(world.action_names, object)
    return json.dumps(
        {
            **facts,
            "start_value": solution.start_value if math.isfinite(solution.start_value) else None,
            "never_ends": bool(solution.never_ends[world.model.starts].any()),
            "height": world.shape[0],
            "width": world.shape[1],
            "shortest_path": found.shortest_path,
            "values": _rows(world, np.isfinite(solution.v), solution.v),
            "policy": _rows(world, acting, names[solution.best]),
        }
    )


def _rows(world: Grid, known: np.ndarray, cells: np.ndarray) -> list[list]:
    return np.where(known, cells.astype(object), np.array(None)).reshape(world.shape).tolist()


def _for_people(facts: dict, world: Grid, found: Survey, solution: Solution) -> str:
    kind = (
        f"best policy with epsilon={facts['epsilon']:g}" if facts["epsilon"] else "optimal policy"
    )
    endless = " (it never ends)" if solution.never_ends[world.model.starts].any() else ""
    path = "none" if found.shortest_path is None else f"{found.shortest_path:,} moves"
    lines = [
        f"{world.title}, {world.shape[0]} x {world.shape[1]}, gamma={facts['gamma']:g}, {kind}",
        f"Value at the start: {solution.start_value:.6g}{endless}",
        f"Shortest path: {path}",
    ]
    if found.problem:
        lines.append(f"This world {found.problem}.")
    if max(world.shape) > LARGEST_PRINTED:
        return "\n".join([*lines, "The grid is too large to print; --json gives every value."])
    symbols = {tile: symbol for symbol, tile in TILE_SYMBOLS.items()}
    arrows = [ARROWS[world.action_names[action]] for action in solution.best]
    for heading, texts in ("Values", [f"{v:.4g}" for v in solution.v]), ("Policy", arrows):
        cells = np.where(world.model.acting, texts, [symbols[tile] for tile in world.tiles.flat])
        room = max(map(len, cells)) + 1
        rows = ("".join(cell.rjust(room) for cell in row) for row in cells.reshape(world.shape))
        lines += ["", heading, *rows]
    return "\n".join(lines)

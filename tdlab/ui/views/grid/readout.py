"""Describes the cell under the pointer in one line of text."""

import numpy as np

from tdlab.explain.number_format import brief, numeral
from tdlab.solvers.results import Solution
from tdlab.ui.views.components import estimates_action_values, value_estimates
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.layer_tabs import EXACT, LEARNED
from tdlab.ui.views.world_view import READOUT_GAP
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.strokes import Point
from tdlab.worlds.finite.tiles import REWARD_TILES, Tile

# For the tiles on which the agent never acts, and which so have no values.
TILE_DESCRIPTIONS = {
    Tile.WALL: "wall",
    Tile.CLIFF: "cliff: back to the start",
    Tile.HOLE: "hole: ends the episode",
    Tile.GOAL: "goal: ends the episode",
}


def describe(scene: GridScene, layer_name: str, solution: Solution | None, point: Point) -> str:
    """Return the values and the reward at a fractional (row, column)."""
    world = scene.world
    cell = int(point[0]), int(point[1])
    tile = Tile(world.tiles[cell])
    if world.acting_cells[cell]:
        action = scene.geometry.action_at(world, *point)
        parts = _describe_values(scene, layer_name, solution, cell, action)
    else:
        parts = [str(cell), TILE_DESCRIPTIONS[tile]]
    if tile in REWARD_TILES:
        when = " on exit" if world.exit_cells[cell] else ""
        parts.append(f"reward {brief(_reward_at(world, cell))}{when}")
    if jump := world.jumps.get(cell):
        parts.append(f"jumps to {jump.to} with reward {brief(jump.reward)}")
    return READOUT_GAP.join(parts)


def _reward_at(world: Grid, cell: Cell) -> float:
    reward = world.amounts[cell]
    return world.step_reward if np.isnan(reward) else reward


def _describe_values(
    scene: GridScene, layer_name: str, solution: Solution | None, cell: Cell, action: int | None
) -> list[str]:
    """Describe one action's values; or, with no action, those of the state or its best action."""
    frame = scene.frame
    estimates_q = estimates_action_values(frame.config)
    state = cell[0] * scene.world.shape[1] + cell[1]
    columns = slice(action, action + 1) if estimates_q and action is not None else slice(None)
    if action is None:
        parts = [f"{cell} best action" if estimates_q else str(cell)]
    else:
        parts = [f"{cell} {scene.world.action_names[action]}"]
    learned = np.fmax.reduce(value_estimates(frame)[state, columns])  # illegal actions have NaN
    parts.append(f"learned {numeral(learned, 3)}")

    if solution is None:
        parts.append("exact: solving…")
    else:
        exact = np.fmax.reduce(solution.q[state, columns]) if estimates_q else solution.v[state]
        remark = " (never ends)" if solution.never_ends[state] else ""
        parts.append(f"exact {numeral(exact, 3)}{remark}")

    facet = action if scene.geometry.actions else 0
    if layer_name not in (LEARNED, EXACT) and facet is not None:
        number = scene.layer.numbers[state, facet]
        if not np.isnan(number):
            parts.append(f"{layer_name.lower()} {numeral(number, 3)}")
    return parts

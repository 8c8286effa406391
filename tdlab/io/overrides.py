"""Applies a user's changes to the configuration of a run that is under way."""

from collections.abc import Mapping, Sequence

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.io.maps.legends import TILES_BY_NAME
from tdlab.io.resolve import parameter_name, pop_parameters, with_rules
from tdlab.worlds.continuous.continuous_grid import grid_of, with_grid
from tdlab.worlds.finite import grid_editing
from tdlab.worlds.finite.scheduled_changes import with_edited_stage
from tdlab.worlds.finite.tiles import DEFAULT_TILE_REWARDS


def with_changes(config: RunConfig, changes: Mapping[str, object]) -> RunConfig:
    """Return the configuration with new parameters, each of which must be changeable mid-run."""
    remaining = {parameter_name(name): value for name, value in changes.items()}
    parameters = {
        **catalogue.LEARNING,
        **config.parameters,
        **catalogue.OF_WORLDS,
        "seed": catalogue.SEED,
    }
    for name in remaining:
        if name in parameters and not parameters[name].live:
            raise InputError(f"{name} cannot change during a run. Start another with it.")
    world = with_rules(config.world, pop_parameters(remaining, catalogue.RULES))
    return config.with_world(world).with_settings(remaining)


def with_paint(
    config: RunConfig, step: int, tile_name: str, cells: Sequence[object], amount: object
) -> RunConfig:
    """Return the configuration with a tile painted on some cells of its grid, as after `step`.

    `amount` is the reward for entering the tile, or None for the tile's default.
    """
    grid = grid_of(config.world)
    if grid is None:
        raise InputError("Only a grid can be painted.")
    tile = TILES_BY_NAME.get(str(tile_name).lower())
    if tile is None:
        raise unknown("tile", str(tile_name), TILES_BY_NAME)
    reward = (
        DEFAULT_TILE_REWARDS.get(tile, np.nan) if amount is None else catalogue.AMOUNT.parse(amount)
    )
    states = np.array([grid.parse_state(cell)[0] for cell in cells], int)
    rows, columns = np.divmod(states, grid.shape[1])
    paint = grid_editing.TilePaint(tile, reward)
    painted = grid_editing.painted(grid.after_step(step), (rows, columns), paint)
    return config.with_world(with_grid(config.world, with_edited_stage(grid, step, painted)))

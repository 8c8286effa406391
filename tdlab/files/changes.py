"""From what a user types to a changed set-up of a run that is under way."""

from collections.abc import Mapping, Sequence

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.engine.setup import Setup
from tdlab.engine.spot import parse_state
from tdlab.files.library import parameter_name, with_rules
from tdlab.worlds import editing
from tdlab.worlds.grid import Grid
from tdlab.worlds.tiles import USUAL_AMOUNTS, Tile


def with_changes(setup: Setup, typed: Mapping[str, object]) -> Setup:
    rest = {parameter_name(name): value for name, value in typed.items()}
    fixed = {**catalogue.LEARNING, **catalogue.WORLD_OPTIONS, "seed": catalogue.SEED}
    for name in rest:
        if name in fixed and not fixed[name].live:
            raise InputError(f"{name} cannot change during a run. Start another with it.")
    rules = {
        name: each.parse(rest.pop(name)) for name, each in catalogue.RULES.items() if name in rest
    }
    return setup.with_world(with_rules(setup.world, rules)).with_settings(rest)


def with_paint(setup: Setup, name: str, cells: Sequence[object], amount: object) -> Setup:
    world, tiles = setup.world, {tile.name.lower(): tile for tile in Tile}
    if not isinstance(world, Grid):
        raise InputError("Only a grid can be painted.")
    if (tile := tiles.get(str(name).lower())) is None:
        raise unknown("tile", str(name), tiles)
    pays = USUAL_AMOUNTS.get(tile, np.nan) if amount is None else catalogue.AMOUNT.parse(amount)
    rows, columns = np.divmod(
        np.array([parse_state(world, c)[0] for c in cells], int), world.shape[1]
    )
    return setup.with_world(editing.painted(world, (rows, columns), editing.TilePaint(tile, pays)))

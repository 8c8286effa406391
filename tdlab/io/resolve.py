"""Resolves the names, paths and parameters that a user gives into a world and a `RunConfig`.

The readers that no built-in world needs are imported on first use, for a quick start.
"""

import os
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from tdlab.config.compatibility import incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted, unknown
from tdlab.core.notices import report_skipped
from tdlab.core.parameter import Parameter
from tdlab.core.registry import WORLDS, algorithm_name, plain_name
from tdlab.io.disk import read_text
from tdlab.io.maps.legends import EPISODES
from tdlab.io.worlds.gym_reader import gym_name, gym_world, report_unreachable_cap, with_bounds
from tdlab.io.worlds.value_sources import (
    following_policy,
    pop_state_tables,
    report_unused_values,
    with_state_tables,
)
from tdlab.io.worlds.world_format import SUFFIX
from tdlab.io.worlds.world_reader import has_header, parse_world
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid, with_motion
from tdlab.worlds.finite.graph import Graph
from tdlab.worlds.world import World

# A built-in world's name, gym:ID, the path of a file, or any object that `world_of_object` takes.
Source = str | os.PathLike[str] | Any
OWNERS_OF_RULES = {
    "grid worlds": catalogue.GRID_RULES,
    "grids with motion=continuous": catalogue.STEP_RULES,
    "the puddle world": catalogue.PUDDLE_RULES,
    "mountain car": catalogue.CAR_RULES,
    "the lander": catalogue.LANDER_RULES,
    "cart-pole": catalogue.CART_POLE_RULES,
    "the acrobot": catalogue.ACROBOT_RULES,
    "the gambler": catalogue.GAMBLER_RULES,
    "blackjack": catalogue.BLACKJACK_RULES,
}


def find_world(
    source: Source | World, options: Mapping[str, Any] | None = None, legend: str | None = None
) -> World:
    """Return the world that `source` names. Built-in worlds take `options`; maps, a `legend`."""
    name = built_in_name(source)
    for option in options or ():
        if name is None or option not in WORLDS[name].options:
            owners = (world for world, entry in WORLDS.items() if option in entry.options)
            raise InputError(f"{option} applies only to {' and '.join(owners)}.")
    source = claim_parameters(source, {})
    if legend not in (None, EPISODES) and (name or isinstance(source, World)):
        report_skipped(name or "The world", "the legend", "only a map has one")
    if isinstance(source, World):
        return source
    if name:
        return built_in(name, options)
    from tdlab.io.formats import read_world

    return read_world(world_path(source), legend)


def claim_parameters(source: Source | World, parameters: dict[str, Any]) -> Source | World:
    """Make the world of gym:ID or of a Python object, and return any other source as it is.

    The parameters that only such a source has, as an environment's keywords, are removed from
    `parameters`.
    """
    if name := gym_name(source):
        return gym_world(name, parameters)
    if isinstance(source, str | os.PathLike | World):
        return source
    from tdlab.io.worlds.python_objects import world_of_object

    return world_of_object(source, parameters)


def built_in_name(source: object) -> str | None:
    """Return the registered name of the world that `source` names, or None if it names none."""
    if isinstance(source, str) and plain_name(source) in WORLDS:
        return plain_name(source)
    return None


def built_in(name: str, options: Mapping[str, Any] | None = None) -> World:
    """Return a registered world. Options that are left out take their defaults."""
    entry = WORLDS[name]
    if not entry.source:
        return _bundled_world(name)
    make_world = entry.load()
    return make_world(**{**entry.options, **(options or {})})


@cache
def _bundled_world(name: str) -> World:
    """Return a built-in world that is shipped as a world file."""
    text = (files("tdlab.resources") / "worlds" / f"{name}{SUFFIX}").read_text(encoding="utf-8")
    return parse_world(text, name)


def world_path(source: Source) -> Path:
    """Return `source` as a path. A bare word that names no file is reported as a mistyped world."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A world is a name or a path, not {quoted(source)}.")
    path = Path(source)
    if not (path.suffix or len(path.parts) > 1 or os.path.lexists(path)):
        raise unknown("world or file", str(source), WORLDS)
    return path


def parameter_name(text: str) -> str:
    """Return the catalogue's name for a parameter spelled like Step-Reward or lambda_."""
    return plain_name(text).rstrip("-").replace("-", "_")


def make_config(
    source: Source | World,
    algorithm: str,
    parameters: Mapping[str, object],
    seed: object = 0,
    run: object = 0,
) -> RunConfig:
    """Validate a user's arguments, and return the configuration of a run.

    `parameters` mixes those of the world with those of learning, as text or as Python values.
    """
    parameters = dict(parameters)
    source = claim_parameters(source, parameters)
    remaining = {parameter_name(name): value for name, value in parameters.items()}
    if len(remaining) < len(parameters):
        raise InputError(f"A parameter is given twice among {', '.join(parameters)}.")
    tables = pop_state_tables(remaining)
    world = _make_world(source, remaining)
    world = with_state_tables(world, tables)
    algorithm = algorithm_name(algorithm)
    check_compatible(algorithm, world)
    config = RunConfig(
        world,
        algorithm,
        seed=int(catalogue.SEED.parse(seed)),
        run=int(catalogue.count("run").parse(run)),
    )
    config = config.with_settings(following_policy(remaining, tables))
    report_unused_values(config, tables)
    if "max_steps" in remaining:
        report_unreachable_cap(world, config.max_steps)
    return config


def check_compatible(algorithm: str, world: World) -> None:
    """Raise `InputError` if the algorithm cannot run in this world."""
    if reason := incompatibility(algorithm, world):
        raise InputError(f"{algorithm} does not suit {world.title}: {reason}.")


def pop_parameters(values: dict[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Remove from `values` those that belong to `parameters`, and return them parsed."""
    return {
        name: parameter.parse(values.pop(name))
        for name, parameter in parameters.items()
        if name in values
    }


def with_rules(world: World, rules: Mapping[str, Any]) -> World:
    """Return the world with new parameters of its dynamics, such as slip, and perhaps motion."""
    if "motion" in rules:  # The grid's own rules come first, since defaults depend on them.
        others = {name: value for name, value in rules.items() if name != "motion"}
        own = {name: others.pop(name) for name in world.rules if name in others}
        return with_rules(with_motion(with_rules(world, own), rules["motion"]), others)
    for name in rules:
        if name == "exits" and ContinuousGrid.or_none(world):
            raise InputError("exits needs motion=cells. A point ends its episode on entry.")
        if name not in world.rules:
            owners = (owner for owner, its_rules in OWNERS_OF_RULES.items() if name in its_rules)
            raise InputError(f"{name} applies only to {' and '.join(owners)}.")
    return world.with_changes(**rules) if rules else world


def _make_world(source: Source | World, remaining: dict[str, Any]) -> World:
    """Return the world, and remove the parameters that describe it from `remaining`."""
    names_actions = {"actions", "world", "columns"} & set(remaining)
    if names_actions and isinstance(source, str | os.PathLike) and not built_in_name(source):
        return _read_episodes_with_actions(world_path(source), remaining)
    options = pop_parameters(remaining, catalogue.WORLD_OPTIONS)
    world = find_world(source, options, remaining.pop("legend", None))
    if "bounds" in remaining:
        world = with_bounds(world, remaining.pop("bounds"))
    return with_rules(world, pop_parameters(remaining, catalogue.MOTION_AND_RULES))


def _read_episodes_with_actions(path: Path, remaining: dict[str, Any]) -> Graph:
    """Read episodes with the help of actions=, world= or columns=."""
    from tdlab.io.episodes.reading import episodes_world

    if remaining.get("legend") == EPISODES:
        del remaining["legend"]
    actions = remaining.pop("actions", None)
    columns = remaining.pop("columns", None)
    world = None
    if "world" in remaining:
        if actions is not None:
            raise InputError("Give actions= or world=, not both: a world names its actions itself.")
        world = _make_world(remaining.pop("world"), remaining)
    text = read_text(path)
    if has_header(text):
        raise InputError(f"{path} is a world file, which names its actions itself.")
    return episodes_world(text, str(path), path.stem, actions, world, columns)

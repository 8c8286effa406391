"""From what a user names or types to a world and a set-up."""

import os
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.core.registry import WORLDS, algorithm_name, plain_name
from tdlab.engine.setup import Setup
from tdlab.files.disk import read_text
from tdlab.files.world_format import SUFFIX
from tdlab.files.world_reader import parse_world
from tdlab.worlds.grid import Grid
from tdlab.worlds.world import World

Source = str | os.PathLike[str]


def built_in(name: str, options: Mapping[str, Any] | None = None) -> World:
    entry, given = WORLDS[name], options or {}
    if not entry.source:
        return _resource(name)
    defaults = {option: catalogue.WORLD_OPTIONS[option].default for option in entry.options}
    return entry.load()(**{**defaults, **given})


@cache
def _resource(name: str) -> Grid:
    text = (files("tdlab.resources") / "worlds" / f"{name}{SUFFIX}").read_text(encoding="utf-8")
    return parse_world(text, name)


def read_world(path: Path) -> Grid:
    return parse_world(read_text(path), str(path), title=path.stem)


def built_in_name(source: Source) -> str | None:
    return plain_name(source) if isinstance(source, str) and plain_name(source) in WORLDS else None


def find_world(source: Source, options: Mapping[str, Any] | None = None) -> World:
    name = built_in_name(source)
    for option in options or ():
        if name is None or option not in WORLDS[name].options:
            owners = (world for world, entry in WORLDS.items() if option in entry.options)
            raise InputError(f"{option} applies only to {' and '.join(owners)}.")
    return built_in(name, options) if name else read_world(world_path(source))


def world_path(source: Source) -> Path:
    """A bare word that names no file is taken for a mistyped built-in world."""
    path = Path(source)
    if not (path.suffix or len(path.parts) > 1 or os.path.lexists(path)):
        raise unknown("world or file", str(source), WORLDS)
    return path


def parameter_name(typed: str) -> str:
    """Python spells lambda as lambda_."""
    return plain_name(typed).rstrip("-").replace("-", "_")


def make_setup(
    source: Source, algorithm: str, typed: Mapping[str, object], seed: object = 0, run: object = 0
) -> Setup:
    rest = {parameter_name(name): value for name, value in typed.items()}
    if len(rest) < len(typed):
        raise InputError(f"A parameter is given twice among {', '.join(typed)}.")

    def take(parameters: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: kind.parse(rest.pop(name)) for name, kind in parameters.items() if name in rest
        }

    world = find_world(source, take(catalogue.WORLD_OPTIONS))
    if rules := take(catalogue.GRID_RULES):
        if not isinstance(world, Grid):
            raise InputError(f"{', '.join(rules)} applies only to grid worlds.")
        world = world.with_changes(**rules)
    seed, run = int(catalogue.SEED.parse(seed)), int(catalogue.count("run").parse(run))
    return Setup(world, algorithm_name(algorithm), seed=seed, run=run).with_settings(rest)

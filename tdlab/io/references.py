"""Reads and writes how studies, lessons and saved runs refer to worlds, parameters and values."""

import os
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import ValueRef, parse_value_ref
from tdlab.core import catalogue, plugins
from tdlab.core.errors import InputError, quoted, unknown
from tdlab.core.parameter import Parameter
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.io import resolve
from tdlab.io.disk import check_inside
from tdlab.io.formats import read_world
from tdlab.io.text import tokens
from tdlab.io.text.fields import TextField, word_text
from tdlab.io.worlds import gym_reader
from tdlab.io.worlds.value_sources import with_state_tables
from tdlab.io.worlds.world_reader import has_header, parse_world
from tdlab.io.worlds.world_writer import world_text
from tdlab.worlds.world import Location, World

# A view, not a copy, so that it includes the parameters that plug-ins add later. No method is
# known here, so α has the widest range of any; a configuration then checks its own.
PARAMETERS: Mapping[str, Parameter] = ChainMap(
    {"alpha": replace(catalogue.ALPHA, high=catalogue.ACTOR_ALPHA.high)},
    catalogue.OF_WORLDS,
    catalogue.LEARNING,
)


def parameter_called(text: str) -> Parameter:
    """Return the parameter of this name, however it is spelled, or raise `InputError`."""
    name = resolve.parameter_name(str(text).replace(" ", "_"))
    if name not in PARAMETERS:
        raise unknown("parameter", str(text), PARAMETERS)
    return PARAMETERS[name]


def parsed(values: Mapping[str, object]) -> dict[str, Any]:
    """Validate a user's parameters, and return their values under the catalogue's names."""
    pairs = [(parameter_called(name), value) for name, value in values.items()]
    return {parameter.name: parameter.parse(value) for parameter, value in pairs}


def formatted(values: Mapping[str, Any]) -> dict[str, str]:
    """Return each parameter's value as text that parses back to it."""
    return {name: PARAMETERS[name].format(value) for name, value in values.items()}


def chosen_in(config: RunConfig) -> dict[str, Any]:
    """Return the parameters that the user set and that are in effect."""
    return {
        name: value
        for name, value in config.overrides.items()
        if config.settings.get(name) == value
    }


class ConfigFactory:
    """Makes configurations in one world, and builds each variant of that world only once."""

    def __init__(self, world: str | World) -> None:
        self._source = world
        self._variants: dict[tuple, World] = {}

    def world_of(self, values: Mapping[str, Any]) -> World:
        """Return the world under the options and rules among `values`."""
        options = _select(values, catalogue.WORLD_OPTIONS)
        rules = _select(values, catalogue.MOTION_AND_RULES)
        key: tuple = (*options.items(), *rules.items())
        if key not in self._variants:
            world = resolve.find_world(self._source, options)
            self._variants[key] = resolve.with_rules(world, rules)
        return self._variants[key]

    def config_of(
        self,
        algorithm: str,
        shared: Mapping[str, Any],
        own: Mapping[str, Any],
        seed: int,
        tables: Mapping[str, Any] | None = None,
    ) -> tuple[RunConfig, dict[str, Any]]:
        """Return one learner's configuration, and the options of its built-in world.

        `shared` holds parameters for all learners; those that do not apply to this one are ignored.
        `own` holds this learner's parameters, which take precedence and must all apply.
        `tables` holds its own policy and initial values, as `pop_state_tables` gives them.
        """
        values = {**shared, **own}
        world = self.world_of(values)
        if tables:
            key = world, id(tables)
            if key not in self._variants:
                self._variants[key] = with_state_tables(world, tables)
            world = self._variants[key]
        resolve.check_compatible(algorithm, world)
        learning = _select(values, catalogue.LEARNING)
        applicable = {*RunConfig(world, algorithm, learning).parameters, *own}
        overrides = {name: value for name, value in learning.items() if name in applicable}
        config = RunConfig(world, algorithm, seed=seed).with_settings(overrides)
        return config, _select(values, catalogue.WORLD_OPTIONS)


def _select(values: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in parameters}


def world_in(field: TextField, folder: Path) -> str | World:
    """Read a `world:` field, whose paths are relative to `folder`.

    A built-in world is returned by name, since its options may follow. The field may also name a
    Gymnasium environment or a file, or hold the text of a world file.
    """
    if "\n" in field.block:
        text = field.block if has_header(field.block) else f"tdlab world 1\n{field.block}"
        return parse_world(text, "the world", folder=folder)
    source, _, legend = (part.strip().strip('"') for part in field.value.partition(" legend="))
    check_inside(folder / source)
    if legend and not os.path.lexists(folder / source):
        raise InputError(f"A legend is for the file of a map, and {quoted(source)} is no file.")
    if name := resolve.built_in_name(source):
        return name
    if environment_id := gym_reader.gym_name(source):
        return gym_reader.gym_world_in_file(environment_id)
    if not os.path.lexists(folder / source):
        resolve.world_path(source)  # raises a better error if this is a mistyped built-in world
    try:
        return read_world(folder / source, legend or None)
    except InputError as error:
        if "--legend " not in str(error):
            raise
        # Here only this field can give the legend, and not an option or the window.
        raise InputError(str(error).replace("--legend ", f"world: {source} legend=")) from None


def world_mention(world: str | World) -> str:
    """Return the value of a `world:` field: a built-in world's name, or a world file's text."""
    if not isinstance(world, str):
        return world_text(world)
    if WORLDS[world].source.startswith(plugins.PREFIX):
        return world_text(resolve.built_in(world))  # the name is unknown without the plug-in
    return world


def plugin_lines(algorithms: Iterable[str]) -> list[str]:
    """Return a `plugin:` line for each file that defines one of these algorithms.

    The lines name no folder, because a reader looks for a plug-in beside the file that needs it.
    """
    lines = set()
    for algorithm in algorithms:
        module_name = ALGORITHMS[algorithm].source.partition(":")[0]
        if source := plugins.SOURCES.get(module_name):
            lines.add(f"plugin: {source[0].name}")
    return sorted(lines)


def state_called(world: World, word: str) -> Location:
    return world.location_from_text(word)


def value_ref_called(config: RunConfig, words: Sequence[str]) -> ValueRef:
    """Parse a state, an optional action, and an optional component's number, name or symbol."""
    if not 1 <= len(words) <= 3:
        raise InputError("Name a state, and an action where values belong to actions.")
    state, action, component = [*words, "", ""][:3]
    table: int | str = component or 0
    if tokens.is_number(component):
        table = int(catalogue.count("table").parse(component))
    return parse_value_ref(config, config.world.location_from_text(state), action or None, table)


def value_ref_text(value_ref: ValueRef) -> str:
    """Write a value's state, action and component, without trailing defaults."""
    location, action, component = value_ref
    words = [location]
    if component:
        words += [action, component]  # an empty action is written as "", to keep its position
    elif action:
        words.append(action)
    return " ".join(map(word_text, words))

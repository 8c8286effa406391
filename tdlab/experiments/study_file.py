"""Reads and writes the text file that describes a study."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tdlab.core import catalogue, plugins
from tdlab.core.errors import InputError, quoted, unknown
from tdlab.experiments.measures import Measure
from tdlab.experiments.study import (
    COUNTS,
    DEFAULT_STEPS,
    MAX_ARMS,
    MethodEntry,
    Study,
    is_continuing,
    parse_sweep,
    sweep_text,
)
from tdlab.io.disk import read_text
from tdlab.io.references import (
    PARAMETERS,
    ConfigFactory,
    formatted,
    parsed,
    plugin_lines,
    world_in,
    world_mention,
)
from tdlab.io.resolve import parameter_name
from tdlab.io.text.fields import (
    TextField,
    check_field_count,
    field_text,
    heading,
    once_each,
    read_fields,
    report_indented_fields,
)
from tdlab.io.worlds.gym_reader import gym_name
from tdlab.io.worlds.value_sources import (
    INITIAL,
    POLICY,
    following_policy,
    pop_state_tables,
    report_unused_values,
    with_state_tables,
)
from tdlab.worlds.world import World

SUFFIX = ".study"
INTEGER_SETTINGS = {**COUNTS, "seed": catalogue.SEED, "bin": catalogue.count("bin", 1, 1e9)}
NAMES = ("title", "world", "method", "sweep", "measure", "score", "limits", *INTEGER_SETTINGS)


def read_study(path: Path) -> Study:
    """Read and validate a study file."""
    return parse_study(read_text(path), str(path), path.parent)


def parse_study(text: str, source: str, folder: Path) -> Study:
    """Parse and validate a study. Errors name `source`, and paths are relative to `folder`."""
    check_field_count(text, source, "method", MAX_ARMS)
    study = study_of(read_fields(text, source, "study", [*NAMES, *PARAMETERS]), folder)
    try:
        if not study.world:
            raise InputError("A study needs a line such as “world: cliff”.")
        _ = study.arms  # building the arms validates the study
    except InputError as error:
        raise error.about(source) from None
    return study


def study_of(
    fields: list[TextField], folder: Path, world: str | World = "", **overrides: Any
) -> Study:
    """Build a study from the fields of a file. A lesson passes its world and settings too."""
    once_each(fields, repeatable=("method", "plugin"))
    report_indented_fields(fields, [*NAMES, *PARAMETERS])
    arguments: dict[str, Any] = {
        "world": world,
        "methods": (),
        "overrides": overrides,
        "sweeps": {},
    }
    table_fields = []  # these are read last, since they need the world
    for field in _with_keywords_in_world(fields):
        name = field.name.replace(" ", "_")
        with field.blamed():
            if name == "plugin":
                plugins.require(field.prose, folder)
            elif name == "world":
                arguments["world"] = world_in(field, folder)
            elif name == "method":
                arguments["methods"] += (MethodEntry.parse(field.prose, folder),)
            elif name.startswith("sweep_"):
                arguments["sweeps"].update([parse_sweep(name.removeprefix("sweep_"), field.prose)])
            elif tables := pop_state_tables({name: field.block.strip('"')}, folder):
                table_fields.append((field, tables))
            else:
                add_setting(arguments, name, field.prose)
    for field, tables in table_fields:
        with field.blamed():
            add_state_tables(arguments, tables)
    return new_study(arguments)


def new_study(arguments: dict[str, Any]) -> Study:
    """Return the study of these keyword arguments. A continuing task goes by steps by default."""
    study = Study(**arguments)
    counted = {name for each in study.methods for name in each.counts} | set(arguments)
    if not study.world or "episodes" in counted:
        return study
    if not is_continuing(study):
        return study
    measure = arguments.get("measure", Measure("reward"))
    return replace(study, steps=study.steps or DEFAULT_STEPS, measure=measure)


def _with_keywords_in_world(fields: list[TextField]) -> list[TextField]:
    """Move each line that a study does not know, such as "is_slippery: no", behind its gym:ID."""
    world = next((field for field in fields if field.name == "world"), None)
    if world is None or not gym_name(world.block):
        return fields
    known = {*NAMES, *PARAMETERS, POLICY, "plugin", "sweep"}
    others = []
    for field in fields:
        name = field.name.replace(" ", "_")
        if parameter_name(name) not in known and not name.startswith("sweep_"):
            world = world._replace(value=f"{world.value} {name}={field.prose}")
        else:
            others.append(field)
    return [world if field.name == "world" else field for field in others]


def add_state_tables(arguments: dict[str, Any], tables: Mapping[str, Any]) -> None:
    """Store a policy or initial values in the world of the keyword arguments for `Study`."""
    if not tables or not arguments["world"]:
        return
    overrides = arguments["overrides"]
    world = ConfigFactory(arguments["world"]).world_of(overrides)
    arguments["world"] = with_state_tables(world, tables)
    # The world is now built, so its options have had their effect.
    kept = {name: value for name, value in overrides.items() if name not in catalogue.WORLD_OPTIONS}
    arguments["overrides"] = kept
    factory = ConfigFactory(arguments["world"])
    for method in arguments["methods"]:
        if INITIAL in tables and INITIAL not in method.tables:
            config, _ = factory.config_of(method.algorithm, kept, method.overrides, 0)
            report_unused_values(config, tables)
    if not {"policy", "target"} & {*kept, *arguments["sweeps"]}:
        arguments["methods"] = tuple(
            replace(method, overrides=following_policy(method.overrides, tables))
            for method in arguments["methods"]
        )


def add_setting(arguments: dict[str, Any], name: str, value: Any) -> None:
    """Parse one setting, and add it to the keyword arguments for `Study`."""
    if name in ("episodes", "steps") and {"episodes", "steps"} - {name} <= set(arguments):
        raise InputError("Give episodes or steps, but not both.")
    if name in INTEGER_SETTINGS:
        arguments[name] = int(INTEGER_SETTINGS[name].parse(value))
    elif name == "measure":
        arguments[name] = Measure.parse(value)
    elif name == "score":
        arguments[name] = _parse_range(name, value, replace(COUNTS["steps"], name="score").parse)
    elif name == "limits":
        arguments[name] = _parse_range(name, value, catalogue.VALUE.parse)
        if arguments[name][0] == arguments[name][1]:
            raise InputError("The two limits must differ.")
    elif name == "title":
        arguments[name] = " ".join(str(value).split())
    elif name == "sweep":
        raise InputError("Name the parameter before the colon, as in “sweep alpha: 0.1, 0.5”.")
    elif name.rstrip("_").replace("-", "_") in PARAMETERS:
        arguments["overrides"] |= parsed({name: value})
    else:
        raise unknown("setting", name, [*NAMES, *PARAMETERS])


def _parse_range(name: str, value: object, parse: Callable[[Any], float]) -> tuple[float, float]:
    """Return (low, high) from a pair, from one number, or from text such as "401 to 500"."""
    if isinstance(value, tuple | list):
        ends = list(value)
    else:
        ends = re.split(r"(?i)\s+to\s+|(?<=\d)\s*[-–]\s*", str(value))
    numbers = [parse(end) for end in ends[:3]]
    if len(numbers) not in (1, 2) or numbers[0] > numbers[-1]:
        raise InputError(f"{name} must be like 401 to 500, not {quoted(value)}.")
    return numbers[0], numbers[-1]


def study_text(study: Study) -> str:
    """Return the whole text of a study's file."""
    return "\n".join([heading("study"), study_lines(study), ""])


def study_lines(study: Study) -> str:
    """Return a study's fields without the file's heading, as a lesson embeds them."""
    lines: list[tuple[str, object]] = []
    if study.title:
        lines.append(("title", study.title))
    lines += [("method", each) for each in study.methods]
    lines += formatted(study.overrides).items()
    lines += [(f"sweep {name}", sweep_text(name, values)) for name, values in study.sweeps.items()]
    lines += [
        (name, getattr(study, name)) for name in ("measure", f"{study.unit}s", "runs", "seed")
    ]
    if study.full_runs:
        lines.append(("full runs", study.full_runs))
    if study.bin > 1:
        lines.append(("bin", study.bin))
    for name, ends in ("score", study.score), ("limits", study.limits):
        if ends:
            lines.append((name, f"{ends[0]} to {ends[1]}"))
    lines.append(("world", world_mention(study.world)))
    plugin_fields = plugin_lines(each.algorithm for each in study.methods)
    return "\n".join([*plugin_fields, *(field_text(*line) for line in lines)])

"""Reads the text of a world file. docs/worlds.md describes the format."""

import re
from pathlib import Path
from typing import Any

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted, unknown
from tdlab.core.notices import report_note, report_skipped
from tdlab.core.registry import ALGORITHMS
from tdlab.io.episodes.episode_text import Known, check_estimated_steps
from tdlab.io.text.lines import PADDING, Cursor, each_numbered
from tdlab.io.text.table import listed, report_lines
from tdlab.io.worlds import continuous_reader, game_reader, graph_reader, grid_reader, gym_file
from tdlab.io.worlds.feature_tables import parse_features
from tdlab.io.worlds.value_tables import parse_entries
from tdlab.io.worlds.world_file import (
    GRAPH_SECTIONS,
    GRID_SECTIONS,
    HEADER,
    SECTION,
    SETTING,
    ParsedFile,
    Reader,
    Setting,
    WorldFile,
    key_of,
    split_world_file,
)
from tdlab.io.worlds.world_format import VERSION
from tdlab.worlds.finite.finite_world import Entries, FiniteWorld
from tdlab.worlds.finite.graph import PROBABILITY_TOLERANCE
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.world import ANY_METHOD, World

MAX_TITLE_LENGTH = 200
EPISODES_SECTION = re.compile(r"\nepisodes:\r?\n")


def has_header(text: str) -> bool:
    """Return whether a line near the top says that this is a world file."""
    return any(map(HEADER.fullmatch, text[:20_000].splitlines()))


def parse_world(text: str, source: str, title: str = "Untitled", folder: Path = Path()) -> World:
    """Return the world that a file's text describes.

    `source` names the file in messages, and `title` serves if the file gives none. `folder` is
    where the user is told to find a plug-in that the file needs.
    """
    cursor = Cursor(source)
    with cursor.naming_the_line():
        if section := EPISODES_SECTION.search(text):  # Splitting millions of lines takes long.
            end = text.find("\n\n", section.end())
            check_estimated_steps(text[section.end() : end if end > 0 else None], cursor, Known())
        file = split_world_file(each_numbered(text), cursor)
        reader = _reader_for(file, cursor, folder)
        if file.changes and reader is not grid_reader.READER:
            raise InputError("Only a world with a map can change after a step.")
        _check_caption(file, reader, cursor)
        title = _pop_title(file, cursor) or title
        parsed = _parse_settings(file, reader, cursor)
        world = reader.build(parsed).with_changes(title=title, notes=tuple(file.notes))
        world = _with_entries(world, file, cursor)
        if reader is grid_reader.READER:
            cursor.line = 0
            return grid_reader.with_motion_of(parsed, Grid.require(world))
        return world


def _reader_for(file: WorldFile, cursor: Cursor, folder: Path) -> Reader:
    is_graph = bool(GRAPH_SECTIONS & set(file.sections))
    if is_graph and GRID_SECTIONS & set(file.sections):
        raise InputError("A world has a map, or else states and transitions or episodes.")
    if "kind" in file.settings:
        return continuous_reader.reader_for(file, cursor, folder)
    if "game" in file.settings:
        return game_reader.READER
    if "gym" in file.settings:
        return gym_file.READER
    return graph_reader.READER if is_graph else grid_reader.READER


def _check_caption(file: WorldFile, reader: Reader, cursor: Cursor) -> None:
    """Report the lines above the header as skipped, but refuse one that belongs below it."""
    for line in cursor.each(file.caption):
        setting = SETTING.fullmatch(line)
        key = key_of(setting[1]) if setting else ""
        is_section = line.endswith(":") and SECTION.fullmatch(line)
        if is_section or key in reader.parsers or _learning_parameter(key):
            raise InputError(f"Move {quoted(line)} below the line 'tdlab world {VERSION}'.")
    numbers = [number for number, _ in file.caption]
    report_lines(cursor.source, numbers, f"a caption above 'tdlab world {VERSION}'")


def _pop_title(file: WorldFile, cursor: Cursor) -> str:
    line, title = file.settings.pop("title", Setting(0, ""))
    if len(title) > MAX_TITLE_LENGTH:
        reason = f"a title has at most {MAX_TITLE_LENGTH} characters"
        report_skipped(cursor.source, f"the end of line {line}", reason)
    return title[:MAX_TITLE_LENGTH]


def _parse_settings(file: WorldFile, reader: Reader, cursor: Cursor) -> ParsedFile:
    """Parse each setting, as one of the world's own or else as a suggested learning parameter."""
    settings: dict[str, Any] = {}
    suggested: dict[str, dict[str, Any]] = {}
    for key, setting in file.settings.items():
        cursor.line = setting.line
        text = setting.text.strip(PADDING)
        if key in reader.parsers:
            settings[key] = reader.parsers[key](text)
        elif parameter := _learning_parameter(key):
            algorithm, name = parameter
            adapted = ALGORITHMS[algorithm].load().adapted_parameters if algorithm else {}
            declared = adapted.get(name, catalogue.LEARNING[name])
            suggested.setdefault(algorithm, {})[name] = declared.parse(text)
        else:
            raise unknown("setting", key, ["title", *reader.parsers, *catalogue.LEARNING])
    cursor.line = 0
    return ParsedFile(settings, suggested, file.sections, file.changes, cursor)


def _learning_parameter(key: str) -> tuple[str, str] | None:
    """Split a key such as "gamma" or "sarsa_alpha" into (algorithm, parameter), if it is one."""
    for algorithm in (ANY_METHOD, *ALGORITHMS):
        name = key.removeprefix(f"{algorithm.replace('-', '_')}_")
        if name in catalogue.LEARNING:
            return algorithm, name
    return None


def _with_entries(world: World, file: WorldFile, cursor: Cursor) -> World:
    """Add the file's fixed policy, initial values and features."""
    changes: dict[str, Any] = {}
    for section, field in ("policy", "policy"), ("starting_values", "starting"):
        if section in file.sections:
            changes[field] = parse_entries(
                file.sections[section],
                cursor,
                FiniteWorld.require(world),
                probabilities=section == "policy",
                strict=False,
            )
    if "features" in file.sections:
        lines = file.sections["features"]
        changes["features"] = parse_features(lines, cursor, FiniteWorld.require(world))
    if Grid.or_none(world):  # a graph refuses to run with such a policy
        _report_rescaled_policy(changes.get("policy", {}), cursor.source)
    return world.with_changes(**changes) if changes else world


def _report_rescaled_policy(policy: Entries, source: str) -> None:
    """Report the cells whose probabilities will be scaled to a sum of 1."""
    cells = [
        str(cell)
        for cell, probabilities in policy.items()
        if abs(sum(probabilities.values()) - 1) > PROBABILITY_TOLERANCE
    ]
    if cells:
        report_note(
            f"{source}: the policy does not sum to 1 in {listed(cells)}, so it is scaled to do so."
        )

"""Splits the text of a world file into settings, sections and comments, for the readers."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tdlab.core.catalogue import LONGEST_SIDE
from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_skipped
from tdlab.io.text.lines import PADDING, Cursor, Lines
from tdlab.io.worlds.world_format import VERSION
from tdlab.worlds.finite.graph import MAX_STATES
from tdlab.worlds.finite.scheduled_changes import CHANGE_STEP, check_change_count
from tdlab.worlds.world import Suggestions, World

LAYER_SECTIONS = {"map", "thin_walls", "wind"}  # their rows keep any separators at their ends
GRID_SECTIONS = {*LAYER_SECTIONS, "amounts", "jumps"}
GRAPH_SECTIONS = {"states", "transitions", "episodes"}
ENTRY_SECTIONS = {"policy", "starting_values", "features"}  # which any finite world may have
MAX_JUMPS = 10_000
MAX_SECTION_LINES = {
    **dict.fromkeys(LAYER_SECTIONS, LONGEST_SIDE),
    "states": MAX_STATES,
    "jumps": MAX_JUMPS,
}
MAX_LINE_LENGTH = 16 * LONGEST_SIDE  # a widest row, with quotes and separators round each cell
MAX_SETTING_LENGTH = 2 * LONGEST_SIDE**2  # a keyword for Gymnasium may hold a whole map

HEADER = re.compile(r"\W*tdlab[\s,;]+world[\s,;:v]*(\d{1,9})\W*", re.IGNORECASE)
SECTION = re.compile(
    r"(map|thin[ _-]walls|wind|amounts|jumps"
    r"|states|transitions|episodes|policy|starting[ _-]values|features)"
    r"(?:[ ,_-]+after[ _-]+step[ _-]+(?P<step>[\d,.-]{1,20}))?\s*:?",
    re.IGNORECASE,
)
# A spreadsheet may have put a tab, a comma or a semicolon in place of the colon.
SETTING = re.compile(r"([A-Za-z][\w -]{0,60}?)\s{0,60}[:=\t,;]+\s*(.*)")
UNMISTAKABLE_SETTING = re.compile(r"[A-Za-z][\w -]{1,60}[:=]")
# In a map "#" is a wall. No tile is a vowel, so this matches a comment and never a row.
COMMENT_IN_MAP = re.compile(r"#+ (?=[A-Z]{2})(?=.*[AEIOU])", re.IGNORECASE)
# Elsewhere "#" starts a comment, but directly before a name it may be meant as a part of that.
DOUBTFUL_COMMENT = re.compile(r"#[^\s#]")


class Setting(NamedTuple):
    """The value of a `name: value` line, as it is written."""

    line: int
    text: str


@dataclass
class WorldFile:
    """The parts of a world file. Names are in lower case, with underscores between words."""

    settings: dict[str, Setting] = field(default_factory=dict)
    sections: dict[str, Lines] = field(default_factory=dict)
    changes: dict[int, dict[str, Lines]] = field(default_factory=dict)  # sections, by their step
    notes: list[str] = field(default_factory=list)
    caption: Lines = field(default_factory=list)  # what stands above the header, but for comments


@dataclass
class ParsedFile:
    """A world file whose settings have been parsed, from which a reader builds the world."""

    settings: dict[str, Any]  # those that belong to this kind of world
    suggested: Suggestions
    sections: dict[str, Lines]
    changes: dict[int, dict[str, Lines]]
    cursor: Cursor


class Reader(NamedTuple):
    """Reads one kind of world."""

    parsers: Mapping[str, Callable[[str], Any]]  # for each setting that this kind has
    build: Callable[[ParsedFile], World]  # the caller adds title, notes, policy and initial values


def split_world_file(lines: Iterable[tuple[int, str]], cursor: Cursor) -> WorldFile:
    """Sort the lines of a file into its parts. What stands above the header counts as notes."""
    file = WorldFile()
    remaining = cursor.each(lines)
    for line in remaining:
        if header := HEADER.fullmatch(line):
            break
        file.notes.append(line.strip().removeprefix("//").strip())
        if not _is_comment(line.strip(), section=""):
            file.caption.append((cursor.line, line.strip(PADDING)))
    else:
        raise InputError(f"A world file starts with the line 'tdlab world {VERSION}'.")
    if int(header[1]) != VERSION:
        raise InputError(
            f"This is format {header[1]}, and this tdlab reads format {VERSION}. "
            "A newer tdlab may open it."
        )

    section = ""
    sections = file.sections  # those to which the current one belongs
    for line in map(str.strip, remaining):
        if len(line) > MAX_SETTING_LENGTH and not section:
            raise InputError(f"This line is over the limit of {MAX_SETTING_LENGTH:,} characters.")
        bare = line.strip(PADDING)
        if _is_comment(line, section):
            file.notes.append(line.lstrip("/#").strip())
            if section and DOUBTFUL_COMMENT.match(line):
                reason = "# starts a comment; a name that begins with it needs double quotes"
                report_skipped(cursor.source, f"line {cursor.line}", reason)
        elif match := SECTION.fullmatch(bare):
            sections = _change_sections(file, match) if match["step"] else file.sections
            section = _new_key(match[1], sections)
            sections[section] = []
        elif _continues_section(bare, section):
            _check_limits(section, len(sections[section]) + 1, len(bare))
            sections[section].append((cursor.line, line if section in LAYER_SECTIONS else bare))
        elif match := SETTING.fullmatch(line) or SETTING.fullmatch(bare):
            file.settings[_new_key(match[1], file.settings)] = Setting(cursor.line, match[2])
        else:
            raise InputError(
                f"Expected 'name: value' or a section such as 'map:', not {quoted(line)}."
            )
    return file


def _change_sections(file: WorldFile, heading: re.Match[str]) -> dict[str, Lines]:
    """Return the sections of the scheduled change that a heading names."""
    if key_of(heading[1]) not in GRID_SECTIONS:
        raise InputError(f"Only a grid's sections can change after a step, not {heading[1]}.")
    sections = file.changes.setdefault(int(CHANGE_STEP.parse(heading["step"])), {})
    check_change_count(len(file.changes), (1, 1))
    return sections


def _check_limits(section: str, line_count: int, line_length: int) -> None:
    """Refuse a section as soon as it is too large. Episodes have limits of their own."""
    if line_count > MAX_SECTION_LINES.get(section, line_count):
        noun = "rows" if section in LAYER_SECTIONS else section
        raise InputError(f"{line_count:,} {noun} are over the limit of {line_count - 1:,}.")
    if line_length > MAX_LINE_LENGTH and section not in ("episodes", "features"):
        limit = (
            f"{LONGEST_SIDE:,} columns"
            if section in LAYER_SECTIONS
            else f"{MAX_LINE_LENGTH:,} characters"
        )
        raise InputError(f"This row is over the limit of {limit}.")


def _is_comment(line: str, section: str) -> bool:
    if line.startswith("#"):
        return section != "map" or bool(COMMENT_IN_MAP.match(line))
    return line.startswith("//")


def _continues_section(line: str, section: str) -> bool:
    """A setting may follow a grid's sections, since none of their lines looks like one."""
    if section in GRID_SECTIONS:
        return not UNMISTAKABLE_SETTING.match(line)
    return bool(section)


def key_of(name: str) -> str:
    """Return the name of a setting or a section as `WorldFile` holds it."""
    return re.sub(r"[ _-]+", "_", name.lower())


def _new_key(name: str, existing: Mapping[str, object]) -> str:
    key = key_of(name)
    if key in existing:
        raise InputError(f"{quoted(name)} is given twice.")
    return key

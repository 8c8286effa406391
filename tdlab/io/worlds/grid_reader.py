"""Reads a world file that draws a grid."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_skipped
from tdlab.io.text.lines import PADDING, Cursor, Lines
from tdlab.io.worlds import world_format
from tdlab.io.worlds.world_file import ParsedFile, Reader
from tdlab.worlds.continuous.continuous_grid import with_motion
from tdlab.worlds.finite.generate import without_rim
from tdlab.worlds.finite.grid import Grid, blank_grid
from tdlab.worlds.finite.grid_editing import why_no_jump
from tdlab.worlds.finite.scheduled_changes import check_change_count, joined
from tdlab.worlds.finite.tiles import (
    DEFAULT_TILE_REWARDS,
    DIRECTIONS,
    REWARD_TILES,
    Jump,
    Jumps,
    Tile,
)
from tdlab.worlds.world import ANY_METHOD, World

Shape = tuple[int, int]
GAPS = PADDING + "\"'"  # characters that may stand between cells
WITHOUT_GAPS = str.maketrans("", "", GAPS)
EMPTY_CELL = re.compile(r"[,;\t][ \"']*[,;\t]")
AMOUNT_LINE = re.compile(r"\"?\(?\s*(\d{1,9})[\s,;]+(\d{1,9})[\s):=,;\"]+(.+)")  # (1, 4): 2.5
_CELL = r"\(?\s*+(\d{1,9})[\s,;]++(\d{1,9})\s*+\)?"
_GAP = r"[\s,;\"]"
# (0, 1) -> (4, 1), reward 10
JUMP_LINE = re.compile(
    rf"\"?{_CELL}{_GAP}*(?:->|→|to){_GAP}*{_CELL}"
    rf"{_GAP}*(?:reward[\s:=,;]*+|:\s*+)(?P<reward>.+)",
    re.IGNORECASE,
)
REWARD_SETTINGS = {tile: f"{tile.name.lower()}_pays" for tile in REWARD_TILES}
MOTION_SETTINGS = {"motion": catalogue.MOTION, **catalogue.STEP_RULES}


def _parse_amount(text: str) -> float:
    """Parse a cell's reward. NaN stands for the step reward."""
    if text.lower() == world_format.STEP_REWARD_WORD:
        return np.nan
    return catalogue.AMOUNT.parse(text)


def _parse_order(text: str) -> tuple[str, ...]:
    names = tuple(re.split(r"[\s,;]+", text.lower()))
    if sorted(names) != sorted(list(DIRECTIONS)[:4]):
        raise InputError("The order names up, right, down and left, once each.")
    return names


def _build(file: ParsedFile) -> Grid:
    cursor = file.cursor
    if not file.sections.get("map"):
        raise InputError("There is no map. Write 'map:', and its rows below that.")
    rules = {name: value for name, value in file.settings.items() if name not in MOTION_SETTINGS}
    tile_rewards = np.full(len(Tile), np.nan)
    for tile, setting in REWARD_SETTINGS.items():
        tile_rewards[tile] = rules.pop(setting, DEFAULT_TILE_REWARDS.get(tile, np.nan))

    stages = [_read_stage(file.sections, cursor, tile_rewards, None)]
    steps = sorted(file.changes)
    check_change_count(len(steps), stages[0].shape)
    for step in steps:
        stages.append(_read_stage(file.changes[step], cursor, tile_rewards, stages[-1]))
    for tile, setting in REWARD_SETTINGS.items():
        if setting in file.settings and not any(stage.has(tile) for stage in stages):
            part = quoted(setting.replace("_", " "))
            report_skipped(cursor.source, part, f"the map has no {tile.name.lower()}")

    suggested = {algorithm: dict(values) for algorithm, values in file.suggested.items()}
    if rules.get("step_reward", -1) >= 0:  # if steps cost nothing, only a discount makes it hurry
        suggested.setdefault(ANY_METHOD, {}).setdefault("gamma", 0.95)
    return joined(stages, steps).with_changes(**rules, suggested=suggested)


def with_motion_of(file: ParsedFile, grid: Grid) -> World:
    """Return the grid itself, or with continuous motion if its file asks for that."""
    step_rules = {name: file.settings[name] for name in catalogue.STEP_RULES.keys() & file.settings}
    if file.settings.get("motion") != "continuous":
        if step_rules:
            raise InputError(f"{min(step_rules).replace('_', ' ')} needs 'motion: continuous'.")
        return grid
    # The file's parameters are meant for continuous motion, so the grid keeps only its discount.
    shared = grid.suggested.get(ANY_METHOD, {})
    discount = {ANY_METHOD: {"gamma": shared["gamma"]}} if "gamma" in shared else {}
    world = with_motion(grid.with_changes(suggested=discount), "continuous")
    suggested = {
        algorithm: {**world.suggested.get(algorithm, {}), **grid.suggested.get(algorithm, {})}
        for algorithm in {**world.suggested, **grid.suggested}
    }
    return world.with_changes(suggested=suggested, **step_rules)


def _read_stage(
    sections: Mapping[str, Lines], cursor: Cursor, tile_rewards: np.ndarray, before: Grid | None
) -> Grid:
    """Read the grid at the start, or after a change. What a change omits stays as it was."""
    shape = before.shape if before else None
    if before and not sections.get("map"):
        tiles = before.tiles
    else:
        tiles = _read_symbols(sections["map"], cursor, world_format.TILE_SYMBOLS, shape)
    grid = before or blank_grid(*tiles.shape)
    usual = world_format.unlisted_amounts(tiles, tile_rewards, before)
    drawing: dict[str, Any] = {
        "tiles": tiles,
        "amounts": _read_amounts(sections.get("amounts", []), cursor, tiles, usual),
    }
    if sections.get("thin_walls"):
        edges = _read_symbols(sections["thin_walls"], cursor, world_format.EDGE_SYMBOLS, grid.shape)
        drawing["edges"] = without_rim(edges)
    if sections.get("wind"):
        drawing["wind"] = _read_wind(sections["wind"], cursor, grid.shape)
    if "jumps" in sections:
        drawing["jumps"] = _read_jumps(sections["jumps"], cursor, tiles)
    else:
        for start, jump in grid.jumps.items():
            if reason := why_no_jump(tiles, start, jump.to):
                raise InputError(f"{reason} List the jumps that remain after this change.")
    return grid.with_changes(**drawing)


def _read_symbols(
    lines: Lines, cursor: Cursor, codes: Mapping[str, int], shape: Shape | None
) -> np.ndarray:
    """Read a layer with one character a cell. Without a `shape`, the first row sets the width."""
    to_codes = str.maketrans({symbol: chr(code) for symbol, code in codes.items()})
    width = shape[1] if shape else None
    rows: list[bytes] = []
    for line in _layer_rows(lines, cursor, shape):
        row = line.translate(WITHOUT_GAPS).upper().replace("…", "...")
        invalid = row.strip("".join(codes))
        if invalid:
            raise InputError(
                f"{quoted(invalid[0])} in column {row.index(invalid[0])} means nothing here. "
                f"Use {' '.join(codes)}"
            )
        if width is None:
            width = max(1, len(row))
        _check_width(len(row), width)
        rows.append(row.translate(to_codes).encode())
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)


def _layer_rows(lines: Lines, cursor: Cursor, shape: Shape | None) -> Iterator[str]:
    """Yield a layer's rows. Refuse an empty cell, whose loss would shift the others."""
    _check_height(lines, cursor, shape)
    margins = set()
    for line in cursor.each(lines):
        row = line.strip(PADDING)
        margin = line[: line.index(row)]
        margins.add(margin.count(",") + margin.count(";"))
        if len(margins) > 1 or EMPTY_CELL.search(row):
            raise InputError("This row has an empty cell. Write . in it.")
        yield row


def _check_height(lines: Lines, cursor: Cursor, shape: Shape | None) -> None:
    cursor.line = lines[0][0]
    if shape and len(lines) != shape[0]:
        raise InputError(f"This section has {len(lines)} rows, but the map has {shape[0]}.")


def _check_width(width: int, expected: int) -> None:
    if width > catalogue.LONGEST_SIDE:
        raise InputError(f"{width:,} columns are over the limit of {catalogue.LONGEST_SIDE:,}.")
    if width != expected:
        raise InputError(f"This row has {width} cells, but the map's first has {expected}.")


def _read_wind(lines: Lines, cursor: Cursor, shape: Shape) -> np.ndarray:
    """Read a layer whose cells are "." or an arrow with an optional strength, such as "^2"."""
    pushes = {".": (0, 0), "0": (0, 0)}
    for arrow, (down, right) in world_format.WIND_SYMBOLS.items():
        for strength in range(1, int(catalogue.STRENGTH.high) + 1):
            pushes[f"{arrow}{strength}"] = down * strength, right * strength
        pushes[arrow] = down, right
    indices = {token: index for index, token in enumerate(pushes)}
    rows = []
    for line in _layer_rows(lines, cursor, shape):
        tokens = re.findall(rf"[\^>v<]\d*|[^{GAPS}]", line.lower())
        _check_width(len(tokens), shape[1])
        invalid = set(tokens) - set(pushes)
        if invalid:
            raise InputError(f"{quoted(min(invalid))} is no wind. Write . or ^1, >2, v3 or <9.")
        rows.append([indices[token] for token in tokens])
    return np.array(list(pushes.values()), np.int8)[np.array(rows)]


def _read_amounts(lines: Lines, cursor: Cursor, tiles: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Return each cell's reward: the usual one, unless one of the lines gives another."""
    amounts = usual.copy()
    can_have_reward = np.isin(tiles, REWARD_TILES)
    is_listed = np.zeros(tiles.shape, bool)
    for line in cursor.each(lines):
        match = AMOUNT_LINE.fullmatch(line)
        if not match:
            raise InputError(f"Expected '(row, column): amount', not {quoted(line)}.")
        cell = int(match[1]), int(match[2])
        if cell[0] >= tiles.shape[0] or cell[1] >= tiles.shape[1] or not can_have_reward[cell]:
            raise InputError(f"{cell} is not a G, R, H or C. Rows and columns count from 0.")
        if is_listed[cell]:
            raise InputError(f"{cell} is given twice.")
        amounts[cell] = _parse_amount(match[3])
        is_listed[cell] = True
    return amounts


def _read_jumps(lines: Lines, cursor: Cursor, tiles: np.ndarray) -> Jumps:
    jumps = {}
    for line in cursor.each(lines):
        match = JUMP_LINE.fullmatch(line)
        if not match:
            raise InputError(
                f"Expected a jump such as '(0, 1) -> (4, 1), reward 10', not {quoted(line)}."
            )
        start, end = (int(match[1]), int(match[2])), (int(match[3]), int(match[4]))
        if reason := why_no_jump(tiles, start, end):
            raise InputError(reason)
        if start in jumps:
            raise InputError(f"Two jumps leave {start}. A cell can have only one.")
        jumps[start] = Jump(end, catalogue.AMOUNT.parse(match["reward"]))
    return jumps


READER = Reader(
    {
        **{name: parameter.parse for name, parameter in catalogue.GRID_RULES.items()},
        **{name: parameter.parse for name, parameter in MOTION_SETTINGS.items()},
        "order": _parse_order,
        **dict.fromkeys(REWARD_SETTINGS.values(), _parse_amount),
    },
    _build,
)

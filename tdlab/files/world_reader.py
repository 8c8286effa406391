"""The text of a world file as a grid. docs/worlds.md describes the format."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted, unknown
from tdlab.core.registry import ALGORITHMS
from tdlab.files import world_format as words
from tdlab.worlds.generate import without_rim
from tdlab.worlds.grid import Grid, blank_grid
from tdlab.worlds.tiles import CLIFF_PENALTY, PAYING, Tile
from tdlab.worlds.world import ANY_METHOD

Lines = list[tuple[int, str]]
PADDING = " \t,;\"'\u00a0"
WITHOUT_PADDING = str.maketrans("", "", PADDING)
HEADER = re.compile(r"tdlab[\s,;]+world[\s,;:v]*(\d{1,9})", re.IGNORECASE)
SECTION = re.compile(r"(map|thin[ _-]walls|wind|amounts)\s*:?", re.IGNORECASE)
SETTING = re.compile(r"([A-Za-z][\w -]{0,60}?)\s{0,60}[:=\t,;]+\s*(.*)")
AMOUNT = re.compile(r"\(?\s*(\d{1,9})[\s,;]+(\d{1,9})[\s):=,;\"]+(.+)")
PROSE = re.compile(r"#+ (?=[A-Z]{2})(?=.*[AEIOU])", re.IGNORECASE)  # a comment, and no row of a map
PAYS = {f"{tile.name.lower()}_pays": tile for tile in PAYING}
MOST_LINES = 2 * catalogue.LONGEST_SIDE**2


def parse_world(text: str, source: str, title: str = "Untitled") -> Grid:
    """`source` names the file in messages; `title` serves if the file gives none."""
    return _Reader(source, title).read(text)


class _Reader:
    def __init__(self, source: str, title: str) -> None:
        self.source, self.title = source, title
        self.rules: dict[str, Any] = {}
        self.suggested: dict[str, dict[str, Any]] = {}
        self.pays = {Tile.CLIFF: CLIFF_PENALTY, Tile.REWARD: catalogue.AMOUNT.default}
        self.seen: set[str] = set()
        self.line = 0

    @contextmanager
    def naming_the_line(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            place = f"{self.source}, line {self.line}" if self.line else self.source
            raise InputError(f"{place}: {error}") from None

    def each(self, lines: Lines) -> Iterator[str]:
        for self.line, text in lines:
            yield text

    def read(self, text: str) -> Grid:
        with self.naming_the_line():
            sections = self.split(text)
            if not sections.get("map"):
                self.line = 0
                raise InputError("There is no map. Write 'map:', and its rows below that.")
            tiles = self.symbols(sections["map"], words.TILE_SYMBOLS, None)
            grid = blank_grid(*tiles.shape)
            layers = {"tiles": tiles, "amounts": self.amounts(sections.get("amounts", []), tiles)}
            if rows := sections.get("thin_walls"):
                layers["edges"] = without_rim(self.symbols(rows, words.EDGE_SYMBOLS, grid.shape))
            if rows := sections.get("wind"):
                layers["wind"] = self.wind(rows, grid.shape)
        grid = grid.with_changes(title=self.title, **layers, **self.rules)
        if grid.step_reward >= 0:  # with no cost to a step, only a discount makes the agent hurry
            self.suggested.setdefault(ANY_METHOD, {}).setdefault("gamma", 0.95)
        return grid.with_changes(suggested=self.suggested)

    def split(self, text: str) -> dict[str, Lines]:
        """Take in the settings, and return the lines of each section."""
        if max(text.count("\n"), text.count("\r")) > MOST_LINES:
            raise InputError(f"The file has more than the limit of {MOST_LINES:,} lines.")
        lines = ((n, line.strip()) for n, line in enumerate(text.splitlines(), 1))
        content = iter([(n, line) for n, line in lines if line.strip(PADDING)])
        for self.line, line in content:  # whatever stands above the header is a caption
            if header := HEADER.fullmatch(line.strip(PADDING)):
                break
        else:
            self.line = 0
            raise InputError(f"A world file starts with the line 'tdlab world {words.VERSION}'.")
        if int(header[1]) != words.VERSION:
            raise InputError(
                f"This is format {header[1]}, and this tdlab reads format {words.VERSION}. "
                "A newer tdlab may open it."
            )
        sections: dict[str, Lines] = {}
        section: Lines | None = None
        for self.line, line in content:
            bare = line.strip(PADDING)
            if line.startswith("//") or (line[0] == "#" and (section is None or PROSE.match(line))):
                continue
            if match := SECTION.fullmatch(bare):
                section = sections[self.once(match[1])] = []
            elif section is not None and not re.match(r"[A-Za-z][\w -]{1,60}[:=]", bare):
                section.append((self.line, bare))
            elif match := SETTING.fullmatch(line) or SETTING.fullmatch(bare):
                self.setting(self.once(match[1]), match[2])
            else:
                raise InputError(f"Expected 'name: value' or 'map:', not {quoted(line)}.")
        return sections

    def once(self, name: str) -> str:
        key = re.sub(r"[ _-]+", "_", name.lower())
        if key in self.seen:
            raise InputError(f"{quoted(name)} is given twice.")
        self.seen.add(key)
        return key

    def setting(self, key: str, value: str) -> None:
        if key == "title":
            self.title = value[:200] or self.title
            return
        value = value.strip(PADDING)
        if key in catalogue.GRID_RULES:
            self.rules[key] = catalogue.GRID_RULES[key].parse(value)
            return
        if key in PAYS:
            self.pays[PAYS[key]] = _amount(value)
            return
        for algorithm in (ANY_METHOD, *ALGORITHMS):
            name = key.removeprefix(f"{algorithm.replace('-', '_')}_")
            if name in catalogue.LEARNING:
                parsed = catalogue.LEARNING[name].parse(value)
                self.suggested.setdefault(algorithm, {})[name] = parsed
                return
        raise unknown("setting", key, ["title", *catalogue.GRID_RULES, *PAYS, *catalogue.LEARNING])

    def symbols(
        self, lines: Lines, meanings: Mapping[str, int], shape: tuple[int, int] | None
    ) -> np.ndarray:
        self.check_height(lines, shape)
        codes = str.maketrans({symbol: chr(code) for symbol, code in meanings.items()})
        rows: list[bytes] = []
        for line in self.each(lines):
            row = line.translate(WITHOUT_PADDING).upper().replace("…", "...")
            if strange := row.strip("".join(meanings)):
                raise InputError(
                    f"{quoted(strange[0])} in column {row.index(strange[0])} means nothing here. "
                    f"Use {' '.join(meanings)}"
                )
            self.check_width(len(row), shape[1] if shape else len(rows[0]) if rows else len(row))
            rows.append(row.translate(codes).encode())
        return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)

    def check_height(self, lines: Lines, shape: tuple[int, int] | None) -> None:
        self.line = lines[0][0]
        if len(lines) > catalogue.LONGEST_SIDE:
            raise InputError(
                f"{len(lines):,} rows are over the limit of {catalogue.LONGEST_SIDE:,}."
            )
        if shape and len(lines) != shape[0]:
            raise InputError(f"This section has {len(lines)} rows, but the map has {shape[0]}.")

    def check_width(self, found: int, expected: int) -> None:
        if found > catalogue.LONGEST_SIDE:
            raise InputError(f"{found:,} columns are over the limit of {catalogue.LONGEST_SIDE:,}.")
        if found != expected:
            raise InputError(f"This row has {found} cells, but the map's first has {expected}.")

    def wind(self, lines: Lines, shape: tuple[int, int]) -> np.ndarray:
        self.check_height(lines, shape)
        pushes = {".": (0, 0), "0": (0, 0)}
        for symbol, (down, right) in words.WIND_SYMBOLS.items():
            for strength in range(1, int(catalogue.STRENGTH.high) + 1):
                pushes[f"{symbol}{strength}"] = down * strength, right * strength
            pushes[symbol] = down, right
        numbers = {token: number for number, token in enumerate(pushes)}
        rows = []
        for line in self.each(lines):
            tokens = re.findall(rf"[\^>v<]\d*|[^{PADDING}]", line.lower())
            self.check_width(len(tokens), shape[1])
            if strange := set(tokens) - set(pushes):
                raise InputError(f"{quoted(min(strange))} is no wind. Write . or ^1, >2, v3 or <9.")
            rows.append([numbers[token] for token in tokens])
        return np.array(list(pushes.values()), np.int8)[np.array(rows)]

    def amounts(self, lines: Lines, tiles: np.ndarray) -> np.ndarray:
        amounts = np.array([self.pays.get(tile, np.nan) for tile in Tile])[tiles]
        paying, given = np.isin(tiles, PAYING), np.zeros(tiles.shape, bool)
        for line in self.each(lines):
            if not (match := AMOUNT.fullmatch(line)):
                raise InputError(f"Expected '(row, column): amount', not {quoted(line)}.")
            cell = int(match[1]), int(match[2])
            if cell[0] >= tiles.shape[0] or cell[1] >= tiles.shape[1] or not paying[cell]:
                raise InputError(f"{cell} is not a G, R, H or C. Rows and columns count from 0.")
            if given[cell]:
                raise InputError(f"{cell} is given twice.")
            amounts[cell], given[cell] = _amount(match[3]), True
        return amounts


def _amount(text: str) -> float:
    return np.nan if text.lower() == words.STEP_REWARD_WORD else catalogue.AMOUNT.parse(text)

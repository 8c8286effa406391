"""Numbers by state and action, as typed, pasted or saved: starting values and fixed policies."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted
from tdlab.files import tokens
from tdlab.files.lines import Cursor, Lines, numbered
from tdlab.worlds.graph import SLACK
from tdlab.worlds.grid import Grid
from tdlab.worlds.tabular import WHOLE_STATE, Entries, Tabular
from tdlab.worlds.tiles import DIRECTIONS

CALL = re.compile(r"\b(?:[QqVv]|pi|π)\s*\(((?:[^()]|\([^()]*\))*)\)\s*[=:]")
NOT_GIVEN = ("-", "nan", "NaN")


def read_entries(given: object, world: Tabular, source: str, chances: bool) -> Entries:
    """From text, {state: number}, {state: {action: number}}, or an array with a row a state."""
    if not isinstance(given, str | Mapping):
        return _from_array(given, world, source, chances)
    text = given if isinstance(given, str) else "\n".join(_as_lines(given))
    if "\n" not in text.strip() and re.search(r"[:=].*;.*[:=]", text):
        text = text.replace(";", "\n")
    with (cursor := Cursor(source)).naming_the_line():
        return parse_entries(numbered(text), cursor, world, chances)


def _from_array(given: Any, world: Tabular, source: str, chances: bool) -> Entries:
    acting, actions = world.model.acting, len(world.action_names)
    try:
        table = np.array(given, float).reshape(len(given), -1)
    except (TypeError, ValueError):
        raise InputError(f"{source} must be text, a mapping or an array of numbers.") from None
    full = np.full((len(acting), table.shape[1]), np.nan)
    if table.shape[1] not in (actions, actions if chances else 1) or len(table) not in (
        len(acting),
        acting.sum(),
    ):
        raise InputError(f"{source} needs {len(acting)} rows of {actions}, not {table.shape}.")
    full[slice(None) if len(table) == len(acting) else acting] = table
    if full.shape[1] == actions:
        full[~world.model.allowed()] = np.nan
    return read_entries(world.entries_of(full), world, source, chances)


def _as_lines(entries: Mapping) -> Iterator[str]:
    for key, row in entries.items():
        if isinstance(row, Mapping):
            words = [
                f"{tokens.token_of(str(name))} " * bool(name) + _text(x) for name, x in row.items()
            ]
        else:
            words = [_text(x) for x in np.ravel(row).tolist()]
        yield f"{tokens.token_of(str(key))}: {', '.join(words)}"


def _text(value: object) -> str:
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def entry_lines(entries: Entries) -> list[str]:
    """Each number stands after its action, in quotes if that name could be taken for a number."""
    return [
        f"{tokens.token_of(str(key))}: "
        + (f'"{name}" ' if tokens.is_number(name) else f"{tokens.token_of(name)} " * bool(name))
        + _text(x)
        for key, row in entries.items()
        for name, x in row.items()
    ]


def parse_entries(
    lines: Lines, cursor: Cursor, world: Tabular, chances: bool, strict: bool = True
) -> Entries:
    """Unless `strict`, chances need not sum to 1 yet, as in a graph that is still being drawn."""
    entries: dict[Any, dict[str, float]] = {}
    places: dict[Any, int] = {}
    reader = _RowReader(world, chances, strict)
    for line in cursor.each(lines):
        for piece in CALL.sub(r"\n\1 ", line).splitlines():
            key, row = reader.read(piece)
            if twice := set(row) & set(entries.get(key, ())):
                raise InputError(f"{key} {min(twice)} is given twice.")
            if row:
                entries.setdefault(key, {}).update(row)
                places[key] = cursor.line
    if lines and not entries and not (reader.begun or reader.columns):
        raise InputError(f"{quoted(lines[0][1])} names no state.")
    for key, row in entries.items() if chances and strict else ():
        if abs(sum(row.values()) - 1) > SLACK:
            cursor.line = places[key]
            raise InputError(f"The chances in {key} sum to {sum(row.values()):g}, not 1.")
    return entries


class _RowReader:
    def __init__(self, world: Tabular, chances: bool, strict: bool) -> None:
        self.world, self.chances, self.strict = world, chances, strict
        self.grid = isinstance(world, Grid)
        self.known = tuple(DIRECTIONS) if self.grid and not strict else world.action_names
        self.columns: list[str] = []  # from a heading
        self.begun = False

    def action(self, word: str) -> str | None:
        name = tokens.name_of(word)
        return (
            name
            if name in self.known
            else next((a for a in self.known if a.lower() == name.lower()), None)
        )

    def read(self, line: str) -> tuple[Any, dict[str, float]]:
        pieces = re.split(r'("[^"]*")', line)
        plain = "".join(p if i % 2 else re.sub(r"[:=|]", " ", p) for i, p in enumerate(pieces))
        chained = re.search(r"\d,[\d.-]+,|^[^\s;]*$", plain.strip())
        words = tokens.split(plain, decimal_commas=not (chained or "." in plain))
        if not words or words[0].startswith(("//", "#")):
            return None, {}
        key, rest = self.state(words)
        begun, self.begun = self.begun or re.search(r"[:=]\s*\w", line), True
        if key is None and not begun and not any(map(tokens.is_number, words[-1:])):
            self.columns, self.begun = (
                list(filter(None, map(self.action, words))),
                False,
            )  # a title or heading
            return None, {}
        if key is None and not begun and len(words) > 1 and all(map(self.action, words[1:])):
            self.columns = list(filter(None, map(self.action, words[-len(self.known) :])))
            return None, {}
        if key is None:
            form = "(row, column) in the grid" if self.grid else "a state"
            raise InputError(f"{quoted(tokens.name_of(words[0]))} is not {form}.")
        return key, self.numbers(key, rest)

    def state(self, words: list[str]) -> tuple[Any, list[str]]:
        key: Any = tokens.name_of(words[0])
        used = 1
        if self.grid:
            used = 2 if key.isdigit() else 1
            cell = re.fullmatch(r"\(?(\d{1,9})[, ]+(\d{1,9})\)?", " ".join([key, *words[1:used]]))
            key = (int(cell[1]), int(cell[2])) if cell else (-1, -1)
        return (None if self.world.number_of(key) is None else key), words[used:]

    def numbers(self, key: Any, words: list[str]) -> dict[str, float]:
        kind = catalogue.CHANCE if self.chances else catalogue.AMOUNT
        allowed = list(self.known)
        if self.strict:
            mask = self.world.model.allowed()[self.world.number_of(key)]
            allowed = [name for name, legal in zip(self.known, mask, strict=True) if legal]
        bare = all(tokens.is_number(word) or word in NOT_GIVEN for word in words)
        if (
            self.chances
            and len(words) == 1
            and self.action(words[0])
            and not (bare and len(allowed) == 1)
        ):
            words, bare = [words[0], "1"], False
        if bare:
            options = [
                self.columns,
                allowed,
                list(self.known),
                [] if self.chances else [WHOLE_STATE],
            ]
            names = next((each for each in options if each and len(each) == len(words)), None)
            if len(words) == 1 and not (self.chances or self.columns):
                names = [WHOLE_STATE]
        else:
            names = (
                [self.action(word) or word for word in words[::2]] if len(words) % 2 == 0 else None
            )
            words = words[1::2]
        if names is None:
            raise InputError(
                f"Give {key} a number for each of {', '.join(allowed)}, or name the actions."
            )
        row = {
            name: kind.parse(word)
            for name, word in zip(names, words, strict=True)
            if word not in NOT_GIVEN
        }
        for name in [name for name in row if name and name not in allowed]:
            if row.pop(name) or name not in self.known:
                raise InputError(
                    f"{key} has no action {quoted(name)}; it has {', '.join(allowed) or 'none'}."
                )
        return row

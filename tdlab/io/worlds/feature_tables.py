"""Reads and writes a user's feature matrix, which has a row for each state."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_note, report_skipped
from tdlab.io.text import table, tokens
from tdlab.io.text.lines import Cursor, Lines
from tdlab.io.text.table import Row
from tdlab.io.worlds.names import WorldNames
from tdlab.io.worlds.value_arrays import note_numbered_states
from tdlab.io.worlds.value_entries import is_number_or_gap
from tdlab.io.worlds.value_literals import find_literal, parse_literal
from tdlab.io.worlds.value_matrices import delimiter_of_numbers, without_empty_columns
from tdlab.io.worlds.value_tables import word_of
from tdlab.worlds.finite.finite_world import FeatureRows, FiniteWorld

MAX_FEATURES = 2_000
MAX_NUMBERS = 2_000_000  # states × features
FEATURE = replace(catalogue.AMOUNT, name="A feature")
STATE_HEADINGS = ("", "s", "state", "states", "name", "index", "cell")
COMMENT = re.compile(r"# |//")
SPACED_NUMBERS = re.compile(r"\d[\s;]+[-−+]?\d")
NAMED_ROW = re.compile(r'\s*("[^"]*"|[^:="]+?)\s*[:=]\s*(\S.*)')


def read_features(value: Any, world: FiniteWorld, source: str) -> FeatureRows:
    """Read text, an array, a mapping by state, or a pandas table. `source` names it in messages."""
    reader = _FeatureReader(world, Cursor(source))
    if hasattr(value, "to_csv"):  # Its labels matter, and converting it to an array loses them.
        value = value.to_csv()
    with reader.cursor.naming_the_line():
        features = reader.read_text(value) if isinstance(value, str) else reader.read_object(value)
        if missing := _states_without(features, world):
            raise InputError(f"There is no row for {missing}. Give each state one, if only of 0s.")
    return features


def parse_features(lines: Lines, cursor: Cursor, world: FiniteWorld) -> FeatureRows:
    """Read a section of a world file. It may leave out states, as a graph being drawn does."""
    if not lines:
        return {}
    features = _FeatureReader(world, cursor).read_text(table.text_of(lines))
    if missing := _states_without(features, world):
        report_note(f"{cursor.source}: there are no features for {missing}, so they are 0.")
    return features


def feature_lines(world: FiniteWorld) -> list[str]:
    """Return lines that `parse_features` reads: one for each state that is not terminal."""
    if not world.features:
        return []
    rows = [" ".join(map(FEATURE.format, row)) for row in world.feature_matrix().tolist()]
    return [
        f"{tokens.token_of(world.name_state((state,)))}: {rows[state]}"
        for state in range(world.state_count)
        if world.model.acting[state] or world.location_of_number(state) in world.features
    ]


def _states_without(features: FeatureRows, world: FiniteWorld) -> str:
    """List the states in which an action is taken, and which have no features."""
    states = np.flatnonzero(world.model.acting).tolist()
    names = [world.name_state((s,)) for s in states if world.location_of_number(s) not in features]
    return table.listed(names) if names else ""


class _FeatureReader:
    """Reads one input, in whichever form its signs show."""

    def __init__(self, world: FiniteWorld, cursor: Cursor) -> None:
        self.world = world
        self.cursor = cursor
        self._acting_states = np.flatnonzero(world.model.acting)

    def read_object(self, value: Any) -> FeatureRows:
        if isinstance(value, Mapping):
            rows = [np.array(row, object).ravel().tolist() for row in value.values()]
            cells = [
                [word_of(key), *map(word_of, row)] for key, row in zip(value, rows, strict=True)
            ]
            return self._by_name([(0, row) for row in cells])
        try:
            array = np.asarray(value, float)
        except (TypeError, ValueError):
            raise InputError("Features are numbers, in rows of the same length.") from None
        if array.ndim == 3 and array.shape[:2] == self.world.plot_grid:  # a grid's rows and columns
            array = array.reshape(-1, array.shape[2])
        if array.ndim not in (1, 2):
            raise InputError(
                f"Expected a row of features for each state, not the shape {array.shape}. "
                "Each action gets weights of its own for the same features."
            )
        return self._in_order(array[:, None] if array.ndim == 1 else array)

    def read_text(self, text: str) -> FeatureRows:
        table.check_size(text, self.world.state_count + 10 * table.MAX_TITLE_LINES)
        if literal := find_literal(text):
            first_line, name, body = literal
            above = [line for line in table.opening_lines(text) if line[0] < first_line]
            is_row = WorldNames(self.world).state(name) is not None
            if not is_row and all(map(_is_title, (line for _, line in above))):
                table.report_lines(self.cursor.source, [number for number, _ in above], "a title")
                return self.read_object(parse_literal(body, first_line, self.cursor))
        if "\n" not in text.strip():  # On a command line, semicolons stand for line breaks.
            text = tokens.replace_unquoted(re.compile(";"), "\n", text)
        lines = self._without_titles(text)
        if not lines:
            raise InputError("There are no numbers. Give a row of features for each state.")
        if all(NAMED_ROW.fullmatch(line) for _, line in lines[:1] + lines[-1:]):
            return self._by_name(
                [(number, self._named_row(number, line)) for number, line in lines]
            )
        body = table.text_of(lines)
        delimiter = _delimiter_of([line for _, line in table.opening_lines(body)])
        table.check_decimal_marks(body, delimiter, self.cursor)
        return self._read_table(
            without_empty_columns(list(table.rows_of(body, delimiter, self.cursor)))
        )

    def _without_titles(self, text: str) -> Lines:
        """Leave out comments, and the lines of words above the heading or the first row."""
        lines = list(enumerate(text.splitlines(), 1))
        lines = [(number, line) for number, line in lines if line.strip(" \t,;")]
        comments = [number for number, line in lines if COMMENT.match(line)]
        lines = [(number, line) for number, line in lines if not COMMENT.match(line)]
        titles = []
        while (
            len(lines) > 1 and _is_title(lines[0][1]) and not _could_head(lines[0][1], lines[-1][1])
        ):
            titles.append(lines.pop(0)[0])
        table.report_lines(self.cursor.source, comments, "a comment")
        table.report_lines(self.cursor.source, titles, "a title")
        return lines

    def _named_row(self, number: int, line: str) -> list[str]:
        """Split a line such as "A: 1 0 2" or "A = (1, 0, 2)"."""
        self.cursor.line = number
        match = NAMED_ROW.fullmatch(line)
        if match is None:
            raise InputError(f"Expected a state, a colon and its features, not {quoted(line)}.")
        numbers = match[2].strip(" \t[](),;")
        has_decimal_commas = "." not in numbers and bool(SPACED_NUMBERS.search(numbers))
        return [tokens.name_of(match[1]), *tokens.split(numbers, has_decimal_commas)]

    def _read_table(self, rows: list[Row]) -> FeatureRows:
        """Read delimited rows, which may have a heading, and states in their first column."""
        has_names = all(_is_word(cells[0]) for _, cells in rows[1:] or rows)
        if self._has_heading(rows, has_names):
            (line, heading), *rows = rows
            report_skipped(self.cursor.source, f"line {line}", "it is the heading of the columns")
            has_corner = len(heading) < len(rows[0][1])  # as pandas prints a table
            is_labelled = has_corner or heading[0].lower() in STATE_HEADINGS
            is_index = table.counts_from([cells[0] for _, cells in rows])
            if is_labelled and is_index and (has_corner or heading[0].lower() in ("", "index")):
                report_skipped(
                    self.cursor.source, "column 1", "it numbers the rows, as pandas does"
                )
                rows = [(line, cells[1:]) for line, cells in rows]
            else:
                has_names = has_names or is_labelled
        if has_names:
            return self._by_name(rows)
        self._check_first_column_is_a_feature(rows)
        return self._in_order(self._numbers(rows))

    def _has_heading(self, rows: list[Row], has_names: bool) -> bool:
        if len(rows) < 2:
            return False
        first = rows[0][1]
        is_shorter = len(first) == len(rows[1][1]) - 1
        labels = first[1:] if not first[0] or has_names else first
        if labels and all(map(_is_word, labels)):
            return True
        if first[0].lower() in STATE_HEADINGS and WorldNames(self.world).state(first[0]) is None:
            return table.counts_from(first[1:]) or table.counts_from(first[1:], 1)
        if not table.counts_from(first):
            return False
        counts = self.world.state_count, len(self._acting_states)
        if len(rows) in counts and len(rows) - 1 in counts and not is_shorter and len(first) > 1:
            raise InputError(
                "The first row could be a heading or a state's features. Put names above the "
                "columns, or each state's name before its row."
            )
        return is_shorter or len(rows) not in counts

    def _check_first_column_is_a_feature(self, rows: list[Row]) -> None:
        """Say how a first column is read if it also names each row's state."""
        names = WorldNames(self.world)
        states = {names.state(cells[0]) for _, cells in rows}
        if (
            len(rows) > 2
            and len(rows[0][1]) > 1
            and None not in states
            and len(states) == len(rows)
        ):
            report_note(
                f"{self.cursor.source}: column 1 is read as a feature. If it holds the states, "
                "put the heading state above it, or a colon after each."
            )

    def _numbers(self, rows: Sequence[Row]) -> np.ndarray:
        width = len(rows[0][1])
        self._check_size(width)
        numbers = np.empty((len(rows), width))
        for row, (line, cells) in zip(numbers, rows, strict=True):
            self.cursor.line = line
            if len(cells) != width:
                raise InputError(f"This row has {len(cells)} features, and the first {width}.")
            row[:] = [FEATURE.parse(table.with_plain_minus(cell)) for cell in cells]
        self.cursor.line = 0
        return numbers

    def _check_size(self, width: int) -> None:
        states = self.world.state_count
        if not 1 <= width <= MAX_FEATURES:
            raise InputError(f"A state has from 1 to {MAX_FEATURES:,} features, not {width:,}.")
        if width * states > MAX_NUMBERS:
            raise InputError(
                f"{states:,} states × {width:,} features are over the limit of {MAX_NUMBERS:,}."
            )

    def _by_name(self, rows: Sequence[Row]) -> FeatureRows:
        """Read rows that each begin with their state."""
        if not rows:
            raise InputError("There are no numbers. Give a row of features for each state.")
        names = WorldNames(self.world)
        states: dict[int, None] = {}  # an ordered set
        for line, (name, *_) in rows:
            self.cursor.line = line
            state = names.state(name)
            if state is None:
                raise InputError(f"{self.world.title} has no state {quoted(name)}.")
            if state in states:
                raise InputError(f"{quoted(name)} is given twice.")
            states[state] = None
        numbers = self._numbers([(line, cells[1:]) for line, cells in rows])
        return self._features_of(np.array(list(states)), numbers)

    def _in_order(self, numbers: np.ndarray) -> FeatureRows:
        """Read a row for every state, or for every state in which an action is taken."""
        world = self.world
        counts = dict.fromkeys([len(self._acting_states), world.state_count])
        if len(numbers) not in counts:
            hint = (
                " Transpose it, to have a row for each state." if numbers.shape[1] in counts else ""
            )
            raise InputError(
                f"{world.title} needs {' or '.join(f'{count:,}' for count in counts)} rows of "
                f"features, not {len(numbers):,}.{hint}"
            )
        self._check_size(numbers.shape[1])
        states = (
            np.arange(len(numbers)) if len(numbers) == world.state_count else self._acting_states
        )
        for row, column in np.argwhere(~(np.abs(numbers) <= FEATURE.high))[:1].tolist():
            raise FEATURE.refusal(numbers[row, column]).about(world.name_state((states[row],)))
        note_numbered_states(states, world, self.cursor.source)
        return self._features_of(states, numbers)

    def _features_of(self, states: np.ndarray, numbers: np.ndarray) -> FeatureRows:
        """Keep every row but a terminal state's, since an edit may open a wall."""
        world = self.world
        is_terminal = world.model.terminal[states]
        if unused := states[is_terminal & numbers.any(axis=1)].tolist():
            names = table.listed([world.name_state((state,)) for state in unused])
            reason = "a terminal state's value is 0"
            report_skipped(self.cursor.source, f"the features of {names}", reason)
        pairs = zip(states[~is_terminal].tolist(), numbers[~is_terminal].tolist(), strict=True)
        return {world.location_of_number(state): tuple(row) for state, row in pairs}


def _delimiter_of(lines: list[str]) -> str:
    """Return the delimiter of some rows. Commas are decimal if spaces too separate numbers."""
    delimiter = delimiter_of_numbers(" ".join(lines))
    return " " if delimiter == "," and all(map(SPACED_NUMBERS.search, lines[-2:])) else delimiter


def _is_word(cell: str) -> bool:
    return not is_number_or_gap(cell)


def _cells(line: str) -> list[str]:
    return [cell for cell in table.cells_of(line, delimiter_of_numbers(line)) if cell]


def _is_title(line: str) -> bool:
    """Return whether a line is a comment or mostly words, which a row is not."""
    words = tokens.split(re.sub(r"[:=\[\]()]", " ", line))
    return bool(COMMENT.match(line)) or 2 * sum(map(_is_word, words)) > len(words)


def _could_head(line: str, row: str) -> bool:
    """Return whether a line has a cell for each of a row's, but perhaps for the row's label."""
    is_alike = delimiter_of_numbers(line) == delimiter_of_numbers(row)
    missing = len(_cells(row)) - len(_cells(line))
    has_corner = line[:1] in " \t,;|" or _is_word(_cells(row)[0])
    return (
        is_alike
        and not NAMED_ROW.fullmatch(row)
        and (missing == 0 or (missing == 1 and has_corner))
    )

"""Reads and writes a user's numbers by state and action: initial values and fixed policies."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_note
from tdlab.io.text import table, tokens
from tdlab.io.text.lines import Cursor, Lines, numbered
from tdlab.io.worlds.value_arrays import entries_of_array
from tdlab.io.worlds.value_columns import read_table, value_heading
from tdlab.io.worlds.value_entries import NOT_GIVEN, EntryBuilder
from tdlab.io.worlds.value_literals import find_literal, parse_literal
from tdlab.io.worlds.value_matrices import read_matrix
from tdlab.io.worlds.value_rows import is_comment, is_title, read_lines
from tdlab.worlds.finite.finite_world import WHOLE_STATE, Entries, FiniteWorld

# A text may have this many characters, and so many more for each state and action. That leaves
# room for the export of four learners.
BASE_LENGTH = 1_000_000
LENGTH_PER_ENTRY = 800
PANDAS_JSON = re.compile(r'\{"[^"]*":\{')  # unlike json.dump, to_json writes no spaces


def read_entries(value: Any, world: FiniteWorld, source: str, probabilities: bool) -> Entries:
    """Read text, a mapping by state, an array, or a pandas table. `source` names it in messages."""
    builder = EntryBuilder(world, Cursor(source), probabilities)
    if hasattr(value, "to_csv"):  # Its labels matter, and converting it to an array loses them.
        value = value.to_csv()
    with builder.cursor.naming_the_line():
        if isinstance(value, str):
            return _read_text(value, builder)
        return _read_object(value, builder)


def parse_entries(
    lines: Lines, cursor: Cursor, world: FiniteWorld, probabilities: bool, strict: bool = True
) -> Entries:
    """Read a section of a world file. `EntryBuilder` describes the last two arguments."""
    builder = EntryBuilder(world, cursor, probabilities, strict)
    return _read_named_states(table.text_of(lines), builder)


def _read_text(text: str, builder: EntryBuilder) -> Entries:
    """Read text in the one form whose signs it shows."""
    world = builder.world
    limit = BASE_LENGTH + LENGTH_PER_ENTRY * world.state_count * len(world.action_names)
    if len(text) > limit:
        raise InputError(
            f"This is longer than the limit of {limit:,} characters for {world.title}."
        )
    if literal := find_literal(text):
        first_line, name, body = literal
        above = [(n, line) for n, line in table.opening_lines(text) if n < first_line]
        is_entry = builder.names.state(name) is not None or re.match(r"\[[^\[\]]*\]\s*[:=]", body)
        if not is_entry and all(is_comment(line) or is_title(line, builder) for _, line in above):
            value = parse_literal(body, first_line, builder.cursor)
            if PANDAS_JSON.match(body) and _could_be_transposed(value):
                raise InputError(
                    "In this JSON, as pandas writes it, the outer keys could be the states or the "
                    "actions. Save the table with to_csv."
                )
            entries = _read_object(value, builder)
            table.report_lines(builder.cursor.source, [number for number, _ in above], "a title")
            return entries
    # On a command line, semicolons stand for line breaks.
    if "\n" not in text.strip() and re.search(r"[:=][^;]*;[^:=]*[:=]", tokens.masked(text)):
        text = tokens.replace_unquoted(re.compile(";"), "\n", text)
    heading = value_heading(text, builder)
    has_names = heading and (heading.names[0] or not table.counts_from(heading.names[1:]))
    cells = None if has_names else read_matrix(text, builder)
    if cells is not None:
        return entries_of_array(cells, world, builder.cursor.source, builder.probabilities)
    return _read_named_states(text, builder)


def _read_named_states(text: str, builder: EntryBuilder) -> Entries:
    if heading := value_heading(text, builder):
        read_table(text, heading, builder)
    else:
        read_lines(numbered(text), builder)
    return builder.entries()


def _read_object(value: Any, builder: EntryBuilder) -> Entries:
    if isinstance(value, Mapping):
        _read_mapping(value, builder)
        return builder.entries()
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        raise InputError("The rows of an array must all have the same length.") from None
    if array.ndim == 0 or array.dtype.kind not in "fiubUO":
        raise InputError(f"Expected text, a file, a mapping or an array, not {quoted(value)}.")
    return entries_of_array(array, builder.world, builder.cursor.source, builder.probabilities)


def _read_mapping(mapping: Mapping, builder: EntryBuilder) -> None:
    """Read {state: number, numbers, action or {action: number}}, or {(state, action): number}."""
    mapping = _with_tuple_keys(mapping, builder)
    # On a grid, (3, 1) is a cell, unless another key shows that all are states and actions.
    has_pairs = all(isinstance(key, tuple) and len(key) > 1 for key in mapping) and any(
        builder.names.state(word_of(key)) is None for key in mapping
    )
    if has_pairs and all(np.isscalar(number) or number is None for number in mapping.values()):
        if builder.names.has_cells and any(
            builder.names.state(word_of(key)) is not None for key in mapping
        ):
            report_note(
                f"{builder.cursor.source}: not every key is a cell, so each is read as a "
                "state's number and an action."
            )
        for (*state, action), number in mapping.items():
            state_word = word_of(state[0] if len(state) == 1 else tuple(state))
            builder.add(builder.state(state_word), word_of(action), word_of(number))
        return
    if _could_be_transposed(mapping):
        report_note(
            f"{builder.cursor.source}: the outer keys are read as states, and the inner ones as "
            "actions. pandas' to_dict and to_json write them that way only with orient='index'."
        )
    for key, row in mapping.items():
        state = builder.state(word_of(key))
        if isinstance(row, Mapping):
            for action, number in row.items():
                builder.add(state, word_of(action), word_of(number))
        else:
            cells = np.array(row, object).ravel().tolist()
            builder.add_in_order(state, list(map(word_of, cells)))


def _with_tuple_keys(mapping: Mapping, builder: EntryBuilder) -> Mapping:
    """Turn keys such as "((2, 3), 'up')" back into tuples, which JSON has no way to write."""
    are_bracketed = all(isinstance(key, str) and key.startswith("(") for key in mapping)
    if not are_bracketed or all(builder.names.state(key) is not None for key in mapping):
        return mapping
    converted = {parse_literal(key, 1, builder.cursor): row for key, row in mapping.items()}
    if len(converted) < len(mapping):
        raise InputError("A state and action is given twice.")
    return converted


def _could_be_transposed(mapping: Mapping) -> bool:
    """Return whether a nested mapping has the same keys inside as outside, and is not symmetric."""
    if not all(
        isinstance(row, Mapping) and row.keys() == mapping.keys() for row in mapping.values()
    ):
        return False
    return any(
        mapping[outer][inner] != mapping[inner][outer] for outer in mapping for inner in mapping
    )


def word_of(value: object) -> str:
    """Write a key or a number as the text that it would be in a file."""
    if isinstance(value, tuple):
        return f"({', '.join(map(word_of, value))})"
    if isinstance(value, float | np.floating):
        return _number_text(float(value))
    return str(value)


def entry_lines(entries: Mapping[Any, Any]) -> list[str]:
    """Return lines that `parse_entries` reads. A row may also be a number or a list of them."""
    lines = []
    for location, row in entries.items():
        if isinstance(row, Mapping):
            pairs = list(row.items())
        else:
            pairs = [(WHOLE_STATE, number) for number in np.ravel(row).tolist()]
        unnamed = [_number_text(number) for action, number in pairs if action == WHOLE_STATE]
        named = [
            f"{_action_token(str(action))} {_number_text(number)}"
            for action, number in pairs
            if action != WHOLE_STATE
        ]
        state = tokens.token_of(str(location))
        if unnamed:
            lines.append(f"{state}: {' '.join(unnamed)}")
        if named:
            lines.append(f"{state}: {', '.join(named)}")
    return lines


def _action_token(name: str) -> str:
    """Return an action's name, in quotes if it could be taken for a number."""
    return f'"{name}"' if tokens.is_number(name) or name in NOT_GIVEN else tokens.token_of(name)


def _number_text(value: object) -> str:
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)

"""Tells from its first lines whether a text is a map, and hands it to its format's parser."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from tdlab.core.catalogue import LONGEST_SIDE
from tdlab.core.errors import InputError
from tdlab.io.maps import mazes, plain_rows, python_text
from tdlab.io.maps.labels import MIN_LABELS
from tdlab.io.maps.legend_choice import fitting_legends, known_fraction
from tdlab.io.maps.legends import ALPHABET_LEGENDS, BLANK, LABELLED, LEGENDS, split_legend
from tdlab.io.maps.reward_matrices import is_matrix
from tdlab.io.maps.symbol_grid import SymbolGrid, has_blank_floor
from tdlab.io.text import table, tokens
from tdlab.io.text.lines import PADDING, Cursor, has_more_lines_than

MAX_MAP_BYTES = 32 * 2**20  # NumPy's savetxt needs 26 MB for the largest map
MAX_LINES = 4 * LONGEST_SIDE + 100
SIGN_LINES = 50
# The fractions of known cells above which a text counts as a map with a mistake, and resembles one.
NEARLY_ALL = 0.8
MOST = 0.6
# Undoes what word processors do to pasted text.
TO_ASCII = {"\u00a0": " ", "…": "...", "“": '"', "”": '"', "‘": "'", "’": "'"}
COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")  # with which a rendered lake marks the agent
# The signs of notations that are not read. Taken for plain rows, they could lose their first.
OTHER_NOTATIONS = {
    "C or Java": re.compile(r"""(?:^|[=\]])\s{0,99}\{\s*(?:\{\s*['\d]|"[^"\n]*"\s*,)""", re.M),
    "MATLAB": re.compile(r"(?:^|=)[ \t]{0,99}\[\s*-?\d[-\d ,.\t]*[;\n]\s*-?\d+[ ,\t]", re.M),
    "YAML": re.compile(r"^\w+:[ \t]*\n(?:[ \t]*- [^\s,;]{2,}[ \t]*(?:\n|$)){2}", re.M),
}


def parse_text_map(text: str, head: str, cursor: Cursor, legend: str | None) -> SymbolGrid:
    """Parse a map in the format that `head`, its beginning, shows. Errors are final."""
    if mazes.is_pyamaze(head):
        return mazes.parse_pyamaze(text, cursor)
    head = _plain(head)
    is_list = python_text.is_python_list(head)  # which may have a line for each cell
    if has_more_lines_than(text, 100 * MAX_LINES if is_list else MAX_LINES):
        raise InputError(f"This has too many lines; the limit is {LONGEST_SIDE:,} cells a side.")
    text = _plain(text)
    has_labels = split_legend(legend)[0] == LABELLED if legend else None
    if mazes.is_moving_ai(head):
        return mazes.parse_moving_ai(text, cursor)
    if is_list:
        return python_text.parse_python_list(text, cursor)
    if mazes.is_micromouse(head):
        return mazes.parse_micromouse(text, cursor)
    if python_text.is_triple_quoted(head):
        return python_text.parse_triple_quoted(text, cursor, has_labels)
    if notation := _other_notation(head):
        raise InputError(
            f"This looks like a map written in {notation}, which tdlab does not read. "
            "Keep only its cells, with a line for each row, or write it as a Python list of rows."
        )
    return plain_rows.parse_plain_rows(text, cursor, has_labels)


def _other_notation(head: str) -> str:
    return next((name for name, sign in OTHER_NOTATIONS.items() if sign.search(head)), "")


def _plain(text: str) -> str:
    """Return text with plain quotes, blanks and line breaks, and without a terminal's colours."""
    for old, new in {**TO_ASCII, "\r\n": "\n", "\r": "\n"}.items():
        text = text.replace(old, new)
    return COLOUR_CODE.sub("", text)


def has_map_syntax(head: str) -> bool:
    """Return whether a text has a header, walls, brackets or quotes that only maps have."""
    signs = (
        mazes.is_pyamaze,
        mazes.is_moving_ai,
        mazes.is_micromouse,
        python_text.is_python_list,
        python_text.is_triple_quoted,
        _other_notation,
    )
    return any(has_sign(_plain(head)) for has_sign in signs)


def has_map_rows(head: str) -> bool:
    """Return whether a text's lines form a rectangle of numbers, or of one legend's symbols."""
    rows = _first_rows(head)
    counts = Counter(chain.from_iterable(rows))
    if not counts:
        return False
    heading = [cell for cell in rows[0] if cell != BLANK]
    if len(rows) > 1 and len(heading) >= MIN_LABELS and table.counts_from(heading):
        return True
    is_rectangle = _is_rectangle(rows)
    if fitting_legends(counts) and (is_rectangle or has_blank_floor(counts)):
        return True
    is_berkeley = "_" in counts and known_fraction(LEGENDS["berkeley"], counts) > NEARLY_ALL
    if is_rectangle and (is_berkeley or is_matrix(counts)):
        return True
    # Each line of episodes begins with a state, and states are all numbers or all names.
    begins_both_ways = len({tokens.is_number(row[0]) for row in rows}) > 1
    return begins_both_ways and _known_fraction(counts) > NEARLY_ALL


def is_maze_of_letters(head: str) -> bool:
    """Return whether one legend knows all cells, and their letters do not stand as names in steps.

    Such a maze may begin as an episode does, as in S,0,0,G.
    """
    rows = _first_rows(head)
    counts = Counter(chain.from_iterable(rows))
    if is_matrix(counts) or not (_is_rectangle(rows) and fitting_legends(counts)):
        return False
    return not any(
        all(
            cell.isdigit() == (column % step_length == step_length - 1)
            for row in rows
            for column, cell in enumerate(row)
        )
        for step_length in (2, 3)
    )


def resembles_map(head: str) -> bool:
    """Return whether a text without the signs of any format is closest to a map."""
    rows = _first_rows(head)
    counts = Counter(chain.from_iterable(rows))
    is_block = len(rows) > 1 and _is_rectangle(rows) and all(map(plain_rows.is_cell, counts))
    return is_block or _known_fraction(counts) > MOST


def _first_rows(head: str) -> list[Sequence[str]]:
    """Split the first lines as a map's would be, but without any check or report."""
    lines, _ = plain_rows.row_lines("\n".join(_plain(head).splitlines()[:SIGN_LINES]))
    delimiter = plain_rows.layout_of(lines)
    filled = [line.strip(" ") for _, line in lines if line.strip(PADDING)]
    if delimiter == plain_rows.BARE:
        return [line.strip() for line in filled]
    rows = (table.cells_of(line, delimiter) for line in filled)
    return list(plain_rows.symbol_rows([row for row in rows if row]))


def _is_rectangle(rows: list[Sequence[str]]) -> bool:
    return len(set(map(len, rows))) == 1


def _known_fraction(counts: Counter[str]) -> float:
    return max(known_fraction(legend, counts) for legend in ALPHABET_LEGENDS)

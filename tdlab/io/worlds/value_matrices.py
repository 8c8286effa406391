"""Reads a bare rectangle of numbers, as NumPy's savetxt and pandas write or print one."""

import re

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.notices import report_skipped
from tdlab.io.text import table
from tdlab.io.text.table import Row
from tdlab.io.worlds.value_arrays import arrangements_of, shape_error
from tdlab.io.worlds.value_entries import EntryBuilder, is_number_or_gap, number_in
from tdlab.io.worlds.value_rows import is_title


def read_matrix(text: str, builder: EntryBuilder) -> np.ndarray | None:
    """Return the cells without pandas' labels, or None if the text names its states or columns."""
    titles = []
    for number, line in table.opening_lines(text):
        delimiter = delimiter_of_numbers(line)
        if _is_matrix_row(table.cells_of(line, delimiter), builder):
            break
        if not (line.startswith(("# ", "//")) or is_title(line, builder)):
            return None
        titles.append(number)
    else:
        return None
    # Short rows and gaps may hide the delimiter in the first row.
    delimiter = delimiter_of_numbers(
        " ".join(line for n, line in table.opening_lines(text) if n >= number)
    )
    rows = [row for row in table.rows_of(text, delimiter, builder.cursor) if row[0] >= number]
    comments = [line for line, cells in rows if re.match(r"# |//", " ".join(cells))]
    comment_lines = set(comments)
    rows = [row for row in rows if row[0] not in comment_lines]
    cells = _without_labels(without_empty_columns(rows), builder)
    if cells is not None:
        table.check_decimal_marks(text, delimiter, builder.cursor)
        table.report_lines(builder.cursor.source, titles, "a title")
        table.report_lines(builder.cursor.source, comments, "a comment")
    return cells


def delimiter_of_numbers(line: str) -> str:
    """Return the delimiter of rows of numbers, where a comma is decimal beside any other."""
    if re.search(r"\d,\d", line):
        for delimiter in "\t;":
            if delimiter in line:
                return delimiter
    return table.delimiter_of(line)


def _is_matrix_row(cells: list[str], builder: EntryBuilder) -> bool:
    """Return whether cells are numbers, or in a policy the actions of a grid's row."""
    if not any(cells):
        return False
    names = builder.names
    words = [cell for cell in cells if not is_number_or_gap(cell)]
    if not words:
        return True
    is_spreadsheet_error = re.fullmatch(r"#[A-Z/0]+[!?]?", words[0])
    if len(words) == 1 and len(cells) > 2 and (table.is_numeric(cells[0]) or is_spreadsheet_error):
        # One word among numbers is a mistyped number, unless it is an action.
        return not names.action(words[0].strip(":")) and not re.search("[:=]", words[0])
    if builder.probabilities and len(cells) == 1:  # an action a line
        return names.action(cells[0]) is not None and names.state(cells[0]) is None
    has_cell_width = names.has_cells and len(list(filter(None, cells))) > 1
    are_moves = [names.action(cell, by_number=False) for cell in cells]
    is_heading = sorted(filter(None, are_moves)) == sorted(names.actions) and len(cells[-1]) > 1
    return (
        builder.probabilities
        and has_cell_width
        and any(are_moves)
        and not is_heading
        and all(move or len(cell) <= 1 for move, cell in zip(are_moves, cells, strict=True))
        and not cells[0].isdigit()
    )


def without_empty_columns(rows: list[Row]) -> list[Row]:
    """Remove the empty cells that a spreadsheet adds at the end of every row."""
    width = max((i + 1 for _, cells in rows for i, cell in enumerate(cells) if cell), default=0)
    return [(line, cells[:width]) for line, cells in rows]


def _without_labels(rows: list[Row], builder: EntryBuilder) -> np.ndarray | None:
    """Leave out a heading and an index that count from 0, if the rest then fits the world."""
    if not rows:
        return None
    heading_line, heading = rows[0]
    has_corner = not heading[0] or (len(rows) > 1 and len(heading) == len(rows[1][1]) - 1)
    labels = heading[1:] if not heading[0] else heading
    may_have_heading = len(rows) > 1 and table.counts_from(labels)
    options = [(False, False), (False, True), (True, False), (True, True)]
    if may_have_heading and has_corner:
        options = [(True, True)]
    for has_heading, has_index in options:
        body = [cells for _, cells in rows[has_heading:]]
        if (has_heading and not may_have_heading) or len(set(map(len, body))) > 1:
            continue
        is_index = len(body) > 1 and table.counts_from([cells[0] for cells in body])
        if has_index and not is_index:
            continue
        shape = len(body), len(body[0]) - has_index
        if not arrangements_of(shape, builder.world):
            continue
        if builder.names.has_numbers_as_states:
            if has_index:
                return None  # the index names the states
            _check_first_column_is_no_index(body, has_heading, builder)
        source = builder.cursor.source
        if has_heading:
            report_skipped(source, f"line {heading_line}", "it numbers the columns, as pandas does")
        if has_index:
            report_skipped(source, "column 1", "it numbers the rows, as pandas does")
        return _checked_cells(rows[has_heading:], has_index, builder)
    if (may_have_heading and has_corner) or _begins_with_states(rows, builder):
        return None
    for line, cells in rows:
        if len(cells) != len(heading):
            builder.cursor.line = line
            raise InputError(f"This row has {len(cells)} cells, and the first {len(heading)}.")
    raise shape_error((len(rows), len(heading)), builder.world, builder.probabilities)


def _begins_with_states(rows: list[Row], builder: EntryBuilder) -> bool:
    """Return whether each row begins with a state: a number, or two in a grid."""
    names = builder.names
    has_state_numbers = len(rows[0][1]) in (2, 1 + len(builder.world.action_names))
    length = 2 if names.has_cells and not has_state_numbers else 1
    if any(len(cells) <= length for _, cells in rows):
        return False
    states = {names.state(" ".join(cells[:length]), names.has_cells) for _, cells in rows}
    return None not in states and (names.has_numbers_as_states or len(states) == len(rows))


def _check_first_column_is_no_index(
    body: list[list[str]], has_heading: bool, builder: EntryBuilder
) -> None:
    states = {builder.names.state(cells[0], by_number=False) for cells in body}
    if not has_heading and len(body[0]) == 2 and None not in states and len(states) == len(body):
        raise InputError(
            "The first column could hold states or numbers. Put a colon after each state, or a "
            "heading above the columns."
        )


def _checked_cells(rows: list[Row], has_index: bool, builder: EntryBuilder) -> np.ndarray:
    """Return the cells as floats. In a policy of names, they stay text."""
    cells = [[table.with_plain_minus(cell) for cell in row[has_index:]] for _, row in rows]
    if builder.probabilities and not all(map(is_number_or_gap, cells[0])):
        return np.array(cells, object)
    numbers = np.empty((len(cells), len(cells[0])))
    for index, row in enumerate(cells):
        builder.cursor.line = rows[index][0]
        numbers[index] = list(map(number_in, row))
    builder.cursor.line = 0
    return numbers

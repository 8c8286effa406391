"""Removes the column numbers and the index that pandas, R or a spreadsheet saves around a map."""

from collections.abc import Sequence

from tdlab.core.notices import report_skipped
from tdlab.io.ambiguity import AmbiguousFormat
from tdlab.io.maps.legends import BLANK, LABELLED, LEGENDS
from tdlab.io.maps.symbol_grid import symbols_in
from tdlab.io.text.table import counts_from

Rows = list[list[str]]
MIN_LABELS = 3  # fewer numbers in order, as in 0,1, are cells


def without_labels(rows: Rows, source: str, has_labels: bool | None) -> Rows:
    """Remove and report the labels of the columns and of the rows.

    The numbers 0 to 3 are cells too. `has_labels` is the user's word on them, or None.
    """
    filled = [index for index, row in enumerate(rows) if set(row) != {BLANK}]
    if len(filled) < 2:
        return rows
    heading, body = rows[filled[0]], [rows[index] for index in filled[1:]]
    if _is_labelled_table(heading, body, has_labels):
        report_skipped(source, "the first row and the first column", "they are labels")
        return [row[1:] for row in body]
    if _are_labels(_filled(heading), body, "row", has_labels):
        report_skipped(source, "the first row", "it numbers the columns")
        return rows[filled[0] + 1 :]
    rest = [rows[index][1:] for index in filled]
    if _are_labels([rows[index][0] for index in filled], rest, "column", has_labels):
        report_skipped(source, "the first column", "it numbers the rows")
        return rest
    return rows


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell != BLANK]


def _is_labelled_table(heading: list[str], body: Rows, has_labels: bool | None) -> bool:
    """Return whether the rows are numbered, and the columns are numbered or named in order."""
    index = [row[0] for row in body]
    if not (counts_from(index) or counts_from(index, 1)):
        return False
    is_printed = len(heading) == len(body[0]) - 1  # It has no cell above the index.
    corner, *names = [BLANK, *heading] if is_printed else heading
    names = _filled(names)
    is_ordered = counts_from(names) or counts_from(names, 1) or counts_from(_ordinals(names), 1)
    is_corner_cell = corner != BLANK and len(corner) == 1
    if is_ordered and len(names) > 1 and not is_corner_cell:
        return True
    if len(index) < MIN_LABELS or not (is_ordered or corner == BLANK):
        return False
    if has_labels is None:
        raise _question("The first row and the first column may be cells or labels.", "they are")
    return has_labels


def _question(question: str, subject: str) -> AmbiguousFormat:
    choices = {"csv": f"{subject} part of the map", LABELLED: f"{subject} no part of the map"}
    return AmbiguousFormat(question, choices)


def _ordinals(names: list[str]) -> list[str]:
    """Number a spreadsheet's headings A, B, C, or R's V1, V2, V3, from 1."""
    return [str(ord(name) - ord("A") + 1) if len(name) == 1 else name[1:] for name in names]


def _are_labels(cells: list[str], rest: Rows, kind: str, has_labels: bool | None) -> bool:
    """Return whether the first row or column, which is `kind`, only numbers the others."""
    if not counts_from(cells) or len(cells) < (2 if has_labels else MIN_LABELS):
        return False
    legend = LEGENDS["csv"]
    symbols = symbols_in(rest)
    could_be_cells = None not in map(legend.tile_of, cells) and not symbols.isdisjoint("01")
    if not could_be_cells:
        return True
    if has_labels is None:
        question = f"The first {kind} is {', '.join(cells)}, which may be cells or labels."
        raise _question(question, f"that {kind} is")
    return has_labels

"""The `table` figure, whose cells are Markdown."""

import re
from dataclasses import dataclass

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.io.text.fields import TextField
from tdlab.teaching.lessons.facts import FACT
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup
from tdlab.teaching.lessons.markup import VERBATIM

OPTIONS = ("header", "row", "items", "highlight")
MAX_ROWS = 20
MAX_COLUMNS = 14
# A bar ends a cell, unless it is in a fact, a formula or code, or is escaped.
BAR_OR_PROTECTED = re.compile(rf"\||{FACT.pattern}|{VERBATIM.pattern}", re.DOTALL)


@dataclass(frozen=True)
class TableOptions:
    """A table's cells. Rows and columns are counted from 1, without the header."""

    header: tuple[str, ...]  # empty if there is none
    rows: tuple[tuple[str, ...], ...]
    reveals_columns: bool
    highlights: tuple[tuple[int, int], ...]  # a row and a column, which is 0 for the whole row

    @property
    def item_count(self) -> int:
        return len(self.rows[0] if self.reveals_columns else self.rows)


def read(source: FigureSource) -> TableOptions:
    row_fields = source.all("row")
    if not 1 <= len(row_fields) <= MAX_ROWS:
        raise InputError(f"A table has 1 to {MAX_ROWS} indented lines such as “row: a | b | c”.")
    header_field = source.get("header")
    header = _cells(header_field) if header_field else ()
    rows = tuple(map(_cells, row_fields))
    width = len(header or rows[0])
    for field, row in zip(row_fields, rows, strict=True):
        if len(row) != width:
            with field.blamed():
                raise InputError(f"This row has {len(row)} cells, but the table has {width}.")
    items = source.choice("items", ("rows", "columns"), "rows")
    highlights = []
    for field in source.all("highlight"):
        with field.blamed():
            if field.prose.lower() != "none":
                highlights += [cell_at(each, len(rows), width) for each in field.prose.split(";")]
    return TableOptions(header, rows, items == "columns", tuple(highlights))


def cell_at(text: str, row_count: int, column_count: int) -> tuple[int, int]:
    """Parse a row's number and perhaps a column's, as in “2 3”. No column gives 0."""
    row, _, column = text.replace(",", " ").strip().partition(" ")
    return (
        int(catalogue.count("The row", 1, row_count).parse(row)),
        int(catalogue.count("The column", 1, column_count).parse(column)) if column else 0,
    )


def _cells(field: TextField) -> tuple[str, ...]:
    with field.blamed():
        text = " ".join(field.block.split())
        marked = BAR_OR_PROTECTED.sub(lambda match: "\n" if match[0] == "|" else match[0], text)
        cells = marked.split("\n")
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"A table has at most {MAX_COLUMNS} columns.")
        return tuple(map(checked_markup, cells))

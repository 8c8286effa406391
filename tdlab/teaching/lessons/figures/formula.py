"""The options of a `formula` figure: the update on screen, in symbols and in numbers."""

import re
from dataclasses import dataclass

from tdlab.teaching.lessons.figures.page_figure import FigureSource, one_of

OPTIONS = ("learner", "rows", "numbers")
ROWS = ("target", "error", "write", "gradient", "ratio", "average")
USUAL_ROWS: tuple[str, ...] = ROWS[:3]


@dataclass(frozen=True)
class FormulaOptions:
    """Whose update a `formula` figure shows, and which parts of it."""

    learner_index: int | None  # None for the learner in focus
    rows: tuple[str, ...]
    numbers: bool

    @property
    def item_count(self) -> int:
        return len(self.rows)


def read(source: FigureSource) -> FormulaOptions:
    rows = source.parsed("rows", _parse_rows, USUAL_ROWS)
    return FormulaOptions(source.learner(), rows or USUAL_ROWS, source.switch("numbers", True))


def _parse_rows(text: str) -> tuple[str, ...]:
    return tuple(one_of("row", word, ROWS) for word in re.findall(r"[^\s,]+", text))

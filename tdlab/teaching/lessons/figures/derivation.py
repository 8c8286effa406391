"""The `derivation` figure: aligned lines of mathematics, each with its reason."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tdlab.core.errors import InputError
from tdlab.io.text.fields import TextField
from tdlab.teaching.lessons.facts import FACT
from tdlab.teaching.lessons.figures.page_figure import FigureSource
from tdlab.teaching.lessons.figures.reasons import value_and_reason
from tdlab.teaching.lessons.latex import parse_formula

OPTIONS = ("line",)
MAX_LINES = 12
ALIGNMENT_MARK = re.compile(r"(?<!\\)&")


class DerivationLine(NamedTuple):
    """One line, as the LaTeX on either side of the point at which the lines are aligned."""

    left: str
    right: str
    reason: str  # Markdown


@dataclass(frozen=True)
class DerivationOptions:
    """The lines of a derivation."""

    lines: tuple[DerivationLine, ...]

    @property
    def item_count(self) -> int:
        return len(self.lines)


def read(source: FigureSource) -> DerivationOptions:
    fields = source.all("line")
    if not 1 <= len(fields) <= MAX_LINES:
        raise InputError(f"A derivation has 1 to {MAX_LINES} indented lines like “line: a &= b”.")
    return DerivationOptions(tuple(map(_read_line, fields)))


def _read_line(field: TextField) -> DerivationLine:
    with field.blamed():
        latex, reason = value_and_reason(field)
        latex = latex.removesuffix("\\\\").strip().strip("$")
        *left, right = (side.strip() for side in ALIGNMENT_MARK.split(latex))
        if len(left) > 1:
            raise InputError("A line has one & at most, where it is aligned with the others.")
        line = DerivationLine("".join(left), right, reason)
        for side in [side for side in line[:2] if side] or [""]:
            parse_formula(FACT.sub("0", side))
        return line

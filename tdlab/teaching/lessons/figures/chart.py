"""The options of a `chart` figure: lines, bars and arrows from typed numbers and from facts."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.io.text.fields import TextField
from tdlab.teaching.lessons.facts import FACT, Fact, facts_in
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup, split_label

STYLES = ("line", "dashed", "bars", "arrows")
OPTIONS = (*STYLES, "x", "x label", "y label", "limits", "numbers", "plus", "highlight", "colours")
MAX_SERIES = 12
MAX_POINTS = 2000

Terms = tuple[float | Fact, ...]  # A fact may stand for one number or for many.


class ChartSeries(NamedTuple):
    """One line, or one set of bars or arrows."""

    style: str
    terms: Terms
    label: str


@dataclass(frozen=True)
class ChartOptions:
    """The series and the axes of a `chart` figure."""

    series: tuple[ChartSeries, ...]
    ticks: tuple[str, ...]  # along the x axis; by default the names that the facts bring
    x_label: str
    y_label: str
    limits: tuple[float, float] | None
    numbers: bool  # beside the points
    offsets: Terms  # added to every series, point by point
    highlights_largest: bool  # of each set of bars
    colour_indices: tuple[int, ...]  # one for each label, but for those of dashed lines

    @property
    def item_count(self) -> int:
        return len(self.series)


def read(source: FigureSource) -> ChartOptions:
    series = tuple(_parse_series(field) for field in source.fields if field.name in STYLES)
    if not 1 <= len(series) <= MAX_SERIES:
        raise InputError(f"A chart has 1 to {MAX_SERIES} series, each like “line: 1 2 4 as Mine”.")
    if series[0].style == "arrows":
        raise InputError("Arrows start from the chart's first series, so that cannot be arrows.")
    return ChartOptions(
        series,
        source.labels("x"),
        source.markup("x label"),
        source.markup("y label"),
        source.limits(),
        source.switch("numbers", False),
        source.parsed("plus", _parse_terms, ()),
        bool(source.choice("highlight", ["largest"], "")),
        source.colour_indices(),
    )


def _parse_series(field: TextField) -> ChartSeries:
    with field.blamed():
        text, label = split_label(field.prose)
        return ChartSeries(field.name, _parse_terms(text), checked_markup(label))


def _parse_terms(text: str) -> Terms:
    terms: list[float | Fact] = []
    for match in re.finditer(rf"{FACT.pattern}|[^\s,;]+", text):
        terms += facts_in(match[0]) or [catalogue.VALUE.parse(match[0])]
        if len(terms) > MAX_POINTS:
            break
    if not 1 <= len(terms) <= MAX_POINTS:
        raise InputError(f"A series has 1 to {MAX_POINTS:,} numbers or facts.")
    return tuple(terms)

"""Reads the `figure` lines of a page, and the changes that its stages make to them."""

import re
from dataclasses import replace

from tdlab.core.errors import InputError, quoted, unknown
from tdlab.core.parameter import Number
from tdlab.io.text.fields import TextField
from tdlab.teaching.lessons.facts import check_fact, facts_in
from tdlab.teaching.lessons.figures import FIGURE_KINDS
from tdlab.teaching.lessons.figures.page_figure import (
    BELOW,
    BESIDE,
    NEW_ROW,
    FigureSource,
    PageFigure,
    one_of,
    split_label,
)

COMMON_OPTIONS = ("title", "place", "width", "height")
SHARE = Number(name="A share", title="", help="", default=1.0, low=0.05, high=100)


class PageFigures:
    """The figures of one page, as the stages so far have left them."""

    def __init__(self, page: FigureSource) -> None:
        """`page` has no lines, and holds what all figures know of their page."""
        self._page = page
        self._lines: dict[str, tuple[TextField, list[TextField]]] = {}
        self.by_name: dict[str, PageFigure] = {}

    def add(self, field: TextField) -> None:
        """Read a `figure` line, with the options under it."""
        figure = self._read(field, field.inner)
        if figure.name in self.by_name:
            raise InputError(
                f"Two figures are called {figure.name}. Name one, as in "
                f"“figure: {figure.kind} as second”."
            )
        self._lines[figure.name] = field, field.inner
        self.by_name[figure.name] = figure

    def change(self, field: TextField) -> None:
        """Read a `change` line. Each option under it replaces all of that name."""
        name = one_of("figure", field.value, self.by_name)
        heading, options = self._lines[name]
        changed = {option.name for option in field.inner}
        options = [option for option in options if option.name not in changed] + field.inner
        self._lines[name] = heading, options
        self.by_name[name] = self._read(heading, options)

    def split_name(self, text: str) -> tuple[PageFigure, str]:
        """Return the figure whose name a text begins with, and the rest of the text."""
        for name in sorted(self.by_name, key=len, reverse=True):
            if match := re.match(rf"{re.escape(name)}(\s+|$)", text, re.IGNORECASE):
                return self.by_name[name], text[match.end() :]
        raise unknown("figure", text.partition(" ")[0], self.by_name)

    def _read(self, heading: TextField, options: list[TextField]) -> PageFigure:
        text, name = split_label(" ".join(heading.value.split()))
        kind, _, argument = text.partition(" ")
        kind = one_of("kind of figure", kind, FIGURE_KINDS)
        reader = FIGURE_KINDS[kind].reader()
        if argument and not getattr(reader, "TAKES_ARGUMENT", False):
            raise InputError(
                f"{quoted(argument)} cannot follow “figure: {kind}”. Options go on indented lines."
            )
        facts = []
        for option in options:
            with option.blamed():
                one_of(f"option of {kind}", option.name, [*reader.OPTIONS, *COMMON_OPTIONS])
                for fact in facts_in(option.block):
                    check_fact(fact, self._page.learners, self._page.study is not None)
                    facts.append(fact)
        source = replace(self._page, argument=argument.strip(), fields=options)
        own_options = [option for option in options if option.name not in COMMON_OPTIONS]
        if kind == "panel":
            name = name or argument.partition("/")[0]
        return PageFigure(
            kind,
            " ".join(name.lower().split()) or kind,
            reader.read(replace(source, fields=own_options)),
            tuple(facts),
            source.markup("title"),
            source.choice("place", (BESIDE, BELOW, NEW_ROW), BESIDE),
            source.parsed("width", SHARE.parse, 1.0),
            source.parsed("height", SHARE.parse, 1.0),
        )

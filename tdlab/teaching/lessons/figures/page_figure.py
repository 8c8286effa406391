"""A figure on a page, and the lines of the lesson from which it is read."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted, unknown
from tdlab.core.parameter import Switch
from tdlab.experiments.study import Study
from tdlab.io.disk import check_inside
from tdlab.io.runs.events_format import learner_called
from tdlab.io.text.fields import TextField, once_each
from tdlab.teaching.lessons.facts import FACT, Fact
from tdlab.teaching.lessons.markup import check_markup
from tdlab.timeline.events import GroupConfig

Value = TypeVar("Value")
BESIDE, BELOW, NEW_ROW = "beside", "below", "new row"  # relative to the figure before

COLOUR_COUNT = 8


@dataclass(frozen=True, eq=False)
class PageFigure:
    """One of the figures of which a page's picture is composed."""

    kind: str
    name: str  # by which stages and callouts refer to it
    options: Any  # as its kind's module has read them
    facts: tuple[Fact, ...]  # that its lines quote
    title: str = ""  # in Markdown
    place: str = BESIDE
    width: float = 1.0  # its share of its row
    height: float = 1.0  # its share of its column, and its row's share of the page


@dataclass(frozen=True)
class FigureSource:
    """A figure's own lines, and what it may need to know of its page."""

    argument: str  # what follows the kind on the figure's first line
    fields: list[TextField]
    folder: Path
    learners: GroupConfig | None  # None on a page without a run
    study: Study | None

    @property
    def group_config(self) -> GroupConfig:
        if self.learners is None:
            raise InputError("This figure shows a run. Add a line such as “learner: sarsa”.")
        return self.learners

    def all(self, name: str) -> list[TextField]:
        return [field for field in self.fields if field.name == name]

    def get(self, name: str) -> TextField | None:
        """Return the line of this name, if there is one. A second is an error."""
        fields = self.all(name)
        once_each(fields)
        return fields[0] if fields else None

    def parsed(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        """Parse the value of a line, which any error then names."""
        field = self.get(name)
        if field is None:
            return default
        with field.blamed():
            return parse(field.prose)

    def file(self, name: str) -> Path:
        """Return the path of a file that the lesson names, which must lie in its folder."""
        check_inside(self.folder / name, self.folder)
        return self.folder / name

    def switch(self, name: str, default: bool) -> bool:
        return self.parsed(name, Switch(name=name, title="", help="", default=0).parse, default)

    def choice(self, name: str, options: Collection[str], default: str) -> str:
        return self.parsed(name, lambda text: one_of(name, text, options), default)

    def markup(self, name: str, default: str = "") -> str:
        return self.parsed(name, checked_markup, default)

    def labels(self, name: str = "labels") -> tuple[str, ...]:
        """Parse Markdown labels that have semicolons between them."""
        return self.parsed(name, lambda text: tuple(map(checked_markup, text.split(";"))), ())

    def learner(self) -> int | None:
        """Parse the `learner` line to an index. None stands for the learner in focus."""
        group_config = self.group_config
        return self.parsed("learner", lambda text: learner_called(text, group_config), None)

    def learner_indices(self) -> tuple[int, ...]:
        """Parse the `learners` line. By default, a figure shows all."""
        count = len(self.group_config.configs)
        return self.indices("learners", count) or tuple(range(count))

    def indices(self, name: str, count: int) -> tuple[int, ...]:
        """Parse a line of numbers from 1 to `count`, and return them as indices."""
        number = catalogue.count(f"Each number under {name}", 1, count)

        def parse(text: str) -> tuple[int, ...]:
            return tuple(int(number.parse(each)) - 1 for each in re.findall(r"[^\s,#]+", text))

        return self.parsed(name, parse, ())

    def colour_indices(self) -> tuple[int, ...]:
        return self.indices("colours", COLOUR_COUNT)

    def limits(self) -> tuple[float, float] | None:
        return self.parsed("limits", _parse_limits, None)


def _parse_limits(text: str) -> tuple[float, float]:
    ends = [catalogue.VALUE.parse(end) for end in re.split(r"(?i)\s+to\s+", text)]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"limits must be like 0 to 1, not {quoted(text)}.")
    return ends[0], ends[1]


def checked_markup(text: str) -> str:
    """Return a text without surrounding space, or raise `InputError` if it cannot be shown."""
    check_markup(FACT.sub("0", text.strip()))
    return text.strip()


def one_of(noun: str, text: str, options: Collection[str]) -> str:
    """Return a typed word in lower case, if it is one of the options."""
    word = " ".join(text.lower().split())
    if word not in options:
        raise unknown(noun, word, options)
    return word


def split_label(text: str) -> tuple[str, str]:
    """Split text such as "sarsa as On-policy" at its first "as". The label may be missing."""
    body, _, label = f" {text} ".partition(" as ")
    return body.strip(), label.strip()

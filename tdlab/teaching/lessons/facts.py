"""Finds, computes and fills in the facts in a lesson's text.

A fact is a placeholder for a computed result, such as {{value #2 (3, 0) up}}. It has a name, then
optionally the number of a learner or of a line in a study's legend, and then its arguments. It may
end with its own moment after "@", and with a number of significant digits after "|".
"""

import re
from collections.abc import Callable, Generator, Iterable
from typing import NamedTuple

from tdlab.api.run import Run
from tdlab.core import catalogue
from tdlab.core.errors import Diverged, InputError, unknown
from tdlab.experiments.results import Results
from tdlab.io.runs.events_format import learner_called
from tdlab.io.text.fields import words_of
from tdlab.teaching.lessons.moments import PageMoment, parse_moment
from tdlab.teaching.lessons.run_facts import RUN_FACTS
from tdlab.teaching.lessons.study_facts import STUDY_FACTS
from tdlab.timeline.events import GroupConfig
from tdlab.timeline.timeline import Timeline

FACT = re.compile(r"\{\{\s*([A-Za-z][^{}]*)\}\}")
ENDING = re.compile(r"(?s)(.*?)(?:\s@\s*(\d[^@|\"]*))?(?:\|\s*(\d+)\s*)?")
RUN_DIGITS = 4
STUDY_DIGITS = 3  # A mean over runs is too noisy for more significant digits.


class Fact(NamedTuple):
    """One result that a lesson quotes."""

    name: str
    number: int  # of a learner or of a study's line, from 1; or 0 if none is given
    arguments: tuple[str, ...]
    moment: PageMoment | None  # None follows the run on screen

    @property
    def position(self) -> int:
        """The index of its learner or line, which by default is the first."""
        return max(self.number - 1, 0)

    @property
    def is_about_study(self) -> bool:
        return self.name in STUDY_FACTS


def parse_fact(text: str, moment: PageMoment | None = None) -> tuple[Fact, int]:
    """Parse what stands between a fact's braces. Also return its number of significant digits."""
    match = ENDING.fullmatch(text)
    assert match is not None
    name, *arguments = words_of(match[1]) or [""]
    name = name.lower()
    if name not in RUN_FACTS and name not in STUDY_FACTS:
        raise unknown("fact", name, [*RUN_FACTS, *STUDY_FACTS])
    number = 0
    if arguments and re.fullmatch(r"#\d+", arguments[0]):
        number = int(catalogue.count("The number after #", 1).parse(arguments.pop(0)[1:]))
    if match[2]:
        moment = parse_moment(match[2]).with_focus(max(number - 1, 0))
    usual_digits = STUDY_DIGITS if name in STUDY_FACTS else RUN_DIGITS
    digits = int(catalogue.count("The number of digits", 1, 15).parse(match[3] or usual_digits))
    return Fact(name, number, tuple(arguments), None if name in STUDY_FACTS else moment), digits


def facts_in(text: str, moment: PageMoment | None = None) -> list[Fact]:
    """Return the facts in a text. Those that name no moment get this one."""
    return [parse_fact(each, moment)[0] for each in FACT.findall(text)]


def check_fact(fact: Fact, group_config: GroupConfig | None, has_study: bool) -> None:
    """Raise `InputError` if a page with these learners cannot give a fact."""
    if fact.is_about_study:
        if not has_study:
            raise InputError(f"The fact {fact.name} is about a study, and this page has none.")
    elif group_config is None:
        raise InputError(f"The fact {fact.name} is about a run. Add a line “learner: sarsa”.")
    else:
        learner_called(fact.position + 1, group_config)


def fill_in(
    text: str, words_for: Callable[[Fact, int], str], moment: PageMoment | None = None
) -> str:
    """Replace each fact in a text by what `words_for` gives for it and its number of digits."""
    return FACT.sub(lambda match: words_for(*parse_fact(match[1], moment)), text)


def run_fact(fact: Fact, timeline: Timeline) -> object:
    """Compute a fact at a timeline's present step. An `InputError` says why there is none."""
    try:
        return RUN_FACTS[fact.name](Run.on(timeline, fact.position), list(fact.arguments))
    except InputError as error:
        return error


def study_fact(fact: Fact, results: Results) -> object:
    """Compute a fact from a study's results. An `InputError` says why there is none."""
    definition = STUDY_FACTS[fact.name]
    try:
        lines = results.figure(definition.view).lines
        catalogue.count("A line's number", 1, len(lines)).parse(fact.position + 1)
        return definition.compute(lines[fact.position], list(fact.arguments), results)
    except InputError as error:
        return error


def compute_facts(
    facts: Iterable[Fact], timeline: Timeline
) -> Generator[float, None, dict[Fact, object]]:
    """Yield progress, and return the facts that have a moment. It moves the timeline to each."""
    values: dict[Fact, object] = {}
    for fact in facts:
        if fact.moment is not None and fact not in values:
            try:
                yield from timeline.iter_seek(fact.moment.goal)
                values[fact] = run_fact(fact, timeline)
            except (InputError, Diverged) as error:
                values[fact] = InputError(str(error))
    return values

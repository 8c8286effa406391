"""The data of a parsed lesson: its pages, and the stages through which a clicker takes each."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from tdlab.config.value_ref import ValueRef
from tdlab.experiments.study import Study
from tdlab.teaching.lessons.controls import PageButton, PageSlider
from tdlab.teaching.lessons.facts import Fact, facts_in
from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.hiding import Hidden
from tdlab.teaching.lessons.moments import PageMoment
from tdlab.timeline.events import Event, GroupConfig
from tdlab.timeline.playhead import SeekTarget
from tdlab.timeline.timeline import Timeline
from tdlab.worlds.world import World

ALL_ITEMS = sys.maxsize  # of a figure that is wholly on show
INVISIBLE = -1  # in place of the number of items, for a figure that a later stage reveals


class LessonQuestion(NamedTuple):
    """A question and its answer, both in Markdown."""

    question: str
    answer: str  # empty for a question that is left open
    moment: PageMoment  # that the facts in the answer are about


class Callout(NamedTuple):
    """A remark with an arrow to a place in a figure."""

    figure: str  # its name
    place: tuple[str, ...]  # words that the figure understands; none for the whole figure
    text: str
    side: str  # of the place, where the text stands; empty to let the page choose
    part: str  # of a formula, whose colour it takes


@dataclass(frozen=True, eq=False)
class Stage:
    """All that a page shows between two clicks."""

    figures: tuple[PageFigure, ...]
    caption: str = ""
    notes: str = ""  # for the presenter
    moment: PageMoment = field(default_factory=PageMoment)
    seconds: float = 0.0  # for playing from the stage before up to this moment; 0 jumps there
    value_ref: ValueRef | None = None  # the value to select
    revealed: Mapping[str, int] = field(default_factory=dict)  # items on show, by figure
    callouts: tuple[Callout, ...] = ()
    question: LessonQuestion | None = None
    is_answered: bool = False
    hidden: Hidden = field(default_factory=Hidden)
    line: int = 0  # the number of the line in the file from which it is described

    def items_of(self, figure: PageFigure) -> int:
        """Return how many of a figure's items are on show, or `INVISIBLE`."""
        return self.revealed.get(figure.name, ALL_ITEMS)

    @property
    def words(self) -> tuple[str, str, str]:
        """The caption, the question and the answer that are on show. Any may be empty."""
        if self.question is None:
            return self.caption, "", ""
        return self.caption, self.question.question, self.question.answer * self.is_answered

    @property
    def facts(self) -> list[Fact]:
        """The facts in this stage's words and figures."""
        texts = [self.caption, self.notes, *(callout.text for callout in self.callouts)]
        facts = [fact for figure in self.figures for fact in figure.facts]
        if self.question:
            texts.append(self.question.question)
            if self.is_answered:
                facts += facts_in(self.question.answer, self.question.moment)
        return facts + [fact for text in texts for fact in facts_in(text)]


@dataclass(frozen=True, eq=False)
class Page:
    """One page of a lesson: a run, the stages that show it, and the controls that change it."""

    title: str
    source: str | World  # a world, or the name of a built-in one
    options: Mapping[str, Any]  # of a built-in world
    group_config: GroupConfig
    events: tuple[Event, ...]  # what is done to the run, such as driven actions and edits
    study: Study | None
    stages: tuple[Stage, ...]
    sliders: tuple[PageSlider, ...]
    buttons: tuple[PageButton, ...]
    shown: Mapping[str, list[str]]  # the panels of the page's sandbox, each with its switches
    has_run: bool  # False if it names no learner. It then has a default run, only for its sandbox.
    line: int  # the number of its first line in the file
    is_composed: bool = True  # False in format 1, where its figures are derived from its panels

    @property
    def goal(self) -> SeekTarget:
        """Where the run stands when the page opens."""
        return self.stages[0].moment.goal

    @property
    def questions(self) -> list[LessonQuestion]:
        """The page's questions, in the order in which they are asked."""
        asked = {id(stage.question): stage.question for stage in self.stages if stage.question}
        return list(asked.values())

    def stages_at(self, line: int) -> list[int]:
        """Return the indices of the stages that the line of this number in the file belongs to."""
        start = max((stage.line for stage in self.stages if stage.line <= line), default=0)
        return [index for index, stage in enumerate(self.stages) if stage.line == start] or [0]

    def timeline(self) -> Timeline:
        """Return a new timeline of the page's run, at step 0."""
        return Timeline(self.group_config, self.events)

    def with_slider(self, slider: PageSlider, value: Any) -> "Page":
        """Return the page as if it had been written with this value of a slider's parameter."""
        return replace(self, group_config=slider.applied(self.group_config, value))


@dataclass(frozen=True, eq=False)
class Lesson:
    """A titled sequence of pages."""

    title: str
    pages: tuple[Page, ...]
    main: int  # the index of the page that has the main figure
    notation: str = ""  # "book" or "gerstner"; empty leaves the user's choice
    text: str = ""  # that it was read from, for the editor
    path: Path | None = None  # of its file, unless it is built in or not yet saved

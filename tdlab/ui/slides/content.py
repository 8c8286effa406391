"""All that a page shows at one instant, which its figures and its words are drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tdlab.config.value_ref import ValueRef
from tdlab.core.errors import InputError
from tdlab.experiments.results import Results
from tdlab.explain.explanation import Explanation
from tdlab.explain.learner_titles import titles_of
from tdlab.tape.record import State
from tdlab.teaching.lessons.facts import Fact, fill_in, study_fact
from tdlab.teaching.lessons.formatting import format_fact
from tdlab.teaching.lessons.lesson import Page, Stage
from tdlab.teaching.lessons.markup import as_markup
from tdlab.teaching.lessons.moments import PageMoment
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.slide_queries import FigureReading

HIDDEN = "?"  # in place of what a question asks for
PENDING = "…"  # in place of a fact that is still being computed
UNDEFINED = "–"  # in place of a fact that this moment of the run does not have


@dataclass(frozen=True)
class SlideContent:
    """A stage of a page, with whatever has been computed for it so far."""

    page: Page
    stage: Stage
    frames: list[Frame] = field(default_factory=list)  # of each learner; none until they arrive
    facts: Mapping[Fact, object] = field(default_factory=dict)
    readings: Mapping[FigureReading, object] = field(default_factory=dict)
    results: Results | None = None  # of the page's study, so far

    @property
    def words(self) -> tuple[str, str, str]:
        """The caption, the question and the answer, with their facts. Any may be empty."""
        caption, question, answer = self.stage.words
        moment = self.stage.question.moment if self.stage.question else None
        return self.fill(caption), self.fill(question), self.fill(answer, moment)

    def learner_index(self, learner_index: int | None) -> int:
        """Return a figure's learner, where None stands for the stage's focus."""
        return self.stage.moment.goal.learner_index if learner_index is None else learner_index

    def learner_title(self, learner_index: int) -> str:
        """Return a learner's method, with the settings that set it apart from the others."""
        title = titles_of(replace(self.page.group_config, leader=None))[learner_index]
        return title.removeprefix(f"{learner_index + 1}  ")

    def frame(self, learner_index: int | None = None) -> Frame | None:
        """Return a learner's frame, by default that of the learner in focus."""
        index = self.learner_index(learner_index)
        return self.frames[index] if index < len(self.frames) else None

    def explanation(self, learner_index: int | None = None) -> Explanation | None:
        """Return the whole of a learner's update on screen. The caller hides what it must."""
        frame = self.frame(learner_index)
        if frame is None or frame.explanation is None:
            return None
        return replace(frame.explanation, line=None, asking=False)

    def hides_value(self, learner_index: int | None, state: State, column: int) -> bool:
        """Return whether a question asks for one of a learner's values."""
        index = self.learner_index(learner_index)
        value_ref = ValueRef.at(self.page.group_config.configs[index], state, column)
        return bool({(index, None), (index, value_ref)} & self.stage.hidden.values)

    def value_of(self, fact: Fact) -> object:
        """Return a fact's value, an `InputError` if it has none, or None if it is not yet known."""
        if not fact.is_about_study:
            return self.facts.get(fact)
        is_complete = self.results is not None and self.results.share == 1
        return study_fact(fact, self.results) if self.results and is_complete else None

    def fill(self, markup: str, moment: PageMoment | None = None) -> str:
        """Fill in a text's facts. With a moment, it is an answer, and so hides nothing."""

        def words_for(fact: Fact, digits: int) -> str:
            if moment is None and self.stage.hidden.covers(fact):
                return HIDDEN
            value = self.value_of(fact)
            if value is None or isinstance(value, InputError):
                return PENDING if value is None else UNDEFINED
            text = format_fact(value, digits)
            return as_markup(text) if isinstance(value, str) else text

        return fill_in(markup, words_for, moment)

"""All that a page shows at one instant, which its figures and its words are drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tdlab.core.errors import InputError
from tdlab.debugger.compare_targets import Target
from tdlab.experiments.results import Results
from tdlab.teaching.lessons.facts import Fact, fill_in, study_fact
from tdlab.teaching.lessons.formatting import format_fact
from tdlab.teaching.lessons.lesson import Page, Stage
from tdlab.teaching.lessons.markup import as_markup
from tdlab.teaching.lessons.moments import PageMoment
from tdlab.ui.worker.frame import Frame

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
    targets: Mapping[str, list[Target]] = field(default_factory=dict)  # by `backups` figure
    results: Results | None = None  # of the page's study, so far

    def frame(self, learner_index: int | None = None) -> Frame | None:
        """Return a learner's frame, by default that of the learner in focus."""
        if learner_index is None:
            learner_index = self.stage.moment.goal.learner_index
        return self.frames[learner_index] if learner_index < len(self.frames) else None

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

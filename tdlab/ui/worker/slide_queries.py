"""The queries that a lesson's page makes, for its facts and for what its figures draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdlab.api.run import Run
from tdlab.core.errors import InputError
from tdlab.debugger.comparable_methods import Candidate
from tdlab.debugger.compare_targets import Comparison
from tdlab.debugger.episode import episode_at
from tdlab.debugger.tasks import finish
from tdlab.teaching.lessons.facts import Fact, compute_facts, run_fact
from tdlab.teaching.lessons.lesson import Page
from tdlab.ui.worker.queries import Query, QueryContext


@dataclass(frozen=True)
class FigureReading:
    """Something that a figure needs to know about the moment on screen, and no frame holds."""

    learner_index: int

    def read(self, run: Run, context: QueryContext) -> object:
        """Compute it for the learner that `run` stands for."""
        raise NotImplementedError


@dataclass(frozen=True)
class GreedyReading(FigureReading):
    """The greedy policy's path."""

    def read(self, run: Run, context: QueryContext) -> object:
        return run.test_greedy()


@dataclass(frozen=True)
class TransitionsReading(FigureReading):
    """The transitions of the episode on screen."""

    def read(self, run: Run, context: QueryContext) -> object:
        if not run.step:
            return None
        return finish(episode_at(run.timeline, run.learner_index, run.step))


@dataclass(frozen=True)
class LayerReading(FigureReading):
    """The exact values, the changes since step 0, or the traces, as [state, action]."""

    layer: str

    def read(self, run: Run, context: QueryContext) -> object:
        if self.layer == "exact":
            return run.reference().reshape(run.learner.values().shape)
        learner = (
            context.learner() if run.learner_index == context.run.learner_index else run.learner
        )
        if self.layer == "changes":
            return learner.values() - Run.of(run.config).learner.values()
        traces = learner.traces()
        if traces is None:
            raise InputError(f"{run.config.algorithm} has no eligibility traces.")
        return np.array(traces)


@dataclass(frozen=True)
class TargetReading(FigureReading):
    """The target that another method would have built for the update on screen."""

    algorithm: str
    overrides: tuple[tuple[str, object], ...]

    def read(self, run: Run, context: QueryContext) -> object:
        position = context.require_explanation()
        explanation = run.explain(position.number).at(position.index)
        comparison = Comparison(run.timeline, run.learner_index, explanation)
        targets = comparison.targets(Candidate(self.algorithm, dict(self.overrides)))
        return max(targets, key=lambda target: target.probability)


class SlideAnswer(NamedTuple):
    """The values of facts and readings. An `InputError` says why one has none."""

    facts: dict[Fact, object]
    readings: dict[FigureReading, object]


@dataclass(frozen=True)
class SlideQuery(Query):
    """Asks for the facts and readings that follow the run on screen."""

    facts: tuple[Fact, ...]
    readings: tuple[FigureReading, ...]

    def answers(self, context: QueryContext) -> Iterator[object]:
        timeline = context.run.timeline
        readings: dict[FigureReading, object] = {}
        for reading in self.readings:
            try:
                readings[reading] = reading.read(Run.on(timeline, reading.learner_index), context)
            except InputError as error:
                readings[reading] = error
        yield SlideAnswer({fact: run_fact(fact, timeline) for fact in self.facts}, readings)


@dataclass(frozen=True)
class PageFactsQuery(Query):
    """Asks for facts that name their moment, from a new run of the page and not the user's."""

    page: Page
    facts: tuple[Fact, ...]

    def answers(self, context: QueryContext) -> Iterator[object]:
        values = yield from compute_facts(self.facts, self.page.timeline())
        yield SlideAnswer(values, {})

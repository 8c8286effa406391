"""What panels ask about the moment on show. Each is answered a slice at a time."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tdlab.core.errors import InputError
from tdlab.engine.learner import Learner
from tdlab.engine.spot import Spot
from tdlab.experiments.results import Results
from tdlab.explain.explanation import Explanation
from tdlab.inquiry.anatomy import anatomy_of
from tdlab.inquiry.candidates import Candidate
from tdlab.inquiry.chain import Chain, Link, chain_of, sources_of
from tdlab.inquiry.episode import episode_at
from tdlab.inquiry.equation import equation_of
from tdlab.inquiry.greedy import prepare_greedy
from tdlab.inquiry.history import Cause, histories
from tdlab.inquiry.others import Comparison
from tdlab.inquiry.scan import AFTER_ALL, Moment
from tdlab.lessons.facts import answering
from tdlab.lessons.lesson import Page, Quiz
from tdlab.run import Run

MOST_LISTED, MOST_SOURCES = 20_000, 6


class Scene(NamedTuple):
    run: Run
    step: int
    told: Explanation | None
    midway: bool  # the values on show are from within the step
    aside: Callable[[Callable[[], Any]], Iterator[Any]]  # does long work on another thread

    @property
    def moment(self) -> Moment:
        return (
            Moment(self.told.number, self.told.made)
            if self.told and self.midway
            else Moment(self.step)
        )

    def learner(self) -> Learner:
        timeline, who = self.run.timeline, self.run.who
        if self.told and self.midway:
            return timeline.midway(self.told.number, who, self.told.made)
        return self.run.learner if self.step == self.run.step else timeline.visit(self.step, who)

    def explanation(self) -> Explanation:
        if self.told is None:
            raise InputError("Take a step first.")
        return self.told


@dataclass(frozen=True)
class Question:
    def answers(self, scene: Scene) -> Iterator[Any]:
        """Ever better ones, and between them a float for mere progress."""
        raise NotImplementedError


@dataclass(frozen=True)
class WhatMadeIt(Question):
    spot: Spot

    def answers(self, scene: Scene) -> Iterator[Any]:
        setup, found = scene.run.setup, self.spot.find_in(scene.run.setup)
        if found is None:
            raise InputError("This run has no such value. Click another.")
        if setup.finite and not setup.world.can_act_in(found[0]):
            name = setup.world.name_state(found[0])
            raise InputError(f"{name} has no value, but Until can wait for the agent to enter it.")
        value, run = scene.learner().value_of(self.spot), scene.run
        yield from histories(run.timeline, run.who, self.spot, scene.moment, value, MOST_LISTED)


class Origin(NamedTuple):
    chain: Chain
    told: Explanation | None  # the update at its head
    sources: list[Link]


@dataclass(frozen=True)
class WhereFrom(Question):
    spot: Spot
    cause: Cause | None  # one of its updates; or the latest

    def answers(self, scene: Scene) -> Iterator[Any]:
        timeline, who, cause = scene.run.timeline, scene.run.who, self.cause
        moment, value = scene.moment, scene.learner().value_of(self.spot)
        if cause and (cause.step, cause.update) < moment:
            after = cause.update + 1 if cause.update >= 0 else AFTER_ALL + 1
            moment, value = Moment(cause.step, after), cause.new
        chain = yield from chain_of(timeline, who, self.spot, moment, value)
        head, told, sources = chain.links[0].cause, None, []
        if head and head.update >= 0:
            told = Explanation(*timeline.recorded(head.step, who), head.update)
            sources = yield from sources_of(timeline, who, told, MOST_SOURCES)
        yield Origin(chain, told, sources)


@dataclass(frozen=True)
class OtherTargets(Question):
    candidates: tuple[Candidate, ...]

    def answers(self, scene: Scene) -> Iterator[Any]:
        comparison = Comparison(scene.run.timeline, scene.run.who, scene.explanation())
        yield from comparison.look_ahead(self.candidates)
        yield comparison.first, [list(comparison.targets(each)) for each in self.candidates]


@dataclass(frozen=True)
class GreedyPath(Question):
    def answers(self, scene: Scene) -> Iterator[Any]:
        """For each learner that has a greedy policy; the one in focus must."""
        tests = {scene.run.who: prepare_greedy(scene.learner())}
        for who, learner in enumerate(scene.run.timeline.learners):
            if who not in tests:
                with contextlib.suppress(InputError):
                    tests[who] = prepare_greedy(learner)
        yield from scene.aside(lambda: {who: tests[who]() for who in sorted(tests)})


@dataclass(frozen=True)
class LaidOpen(Question):
    def answers(self, scene: Scene) -> Iterator[Any]:
        yield anatomy_of(scene.run.timeline, scene.run.who, scene.explanation())


@dataclass(frozen=True)
class ThisEpisode(Question):
    def answers(self, scene: Scene) -> Iterator[Any]:
        hidden = bool(scene.told and scene.told.asking)
        step = scene.told.number - 1 if scene.told and hidden else scene.step
        yield (yield from episode_at(scene.run.timeline, scene.run.who, step))


@dataclass(frozen=True)
class ItsEquation(Question):
    spot: Spot | None  # or the agent's state

    def answers(self, scene: Scene) -> Iterator[Any]:
        (learner := scene.learner()).setup.check_world()
        found = self.spot.find_in(learner.setup) if self.spot else None
        unedited = scene.told and scene.told.setup.world is learner.setup.world
        if found is None and scene.told and unedited:
            found = scene.told.written
        yield equation_of(learner, *(found or (learner.next_state(), 0)))


@dataclass(frozen=True)
class WorkedOut(Question):
    """A lesson's answer, from the page as it was written and not from the run on show."""

    page: Page
    quiz: Quiz
    results: Results | None

    def answers(self, scene: Scene) -> Iterator[Any]:
        yield (yield from answering(self.page, self.quiz, self.results))

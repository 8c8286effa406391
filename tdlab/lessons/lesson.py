"""A lesson and its pages, as they have been read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tdlab.engine.events import Event, Lineup
from tdlab.engine.playhead import Goal
from tdlab.engine.spot import Spot
from tdlab.engine.timeline import Timeline
from tdlab.experiments.study import Study
from tdlab.worlds.world import World


class Quiz(NamedTuple):
    question: str
    answer: str  # with facts in braces
    goal: Goal  # the moment that those are about


@dataclass(frozen=True, eq=False)
class Page:
    title: str
    source: str | World
    options: Mapping[str, Any]  # of a built-in world
    lineup: Lineup
    events: tuple[Event, ...]
    goal: Goal
    update: int  # of that step's updates, the one to stop at, from 1; or 0
    shown: Mapping[str, list[str]]  # panels, each with its switches; the first is the page's figure
    spot: Spot | None
    study: Study | None
    words: Mapping[str, str]  # text, try and watch
    quizzes: tuple[Quiz, ...]

    def timeline(self) -> Timeline:
        """At step 0."""
        return Timeline(self.lineup, self.events)


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    pages: tuple[Page, ...]
    main: int  # the page with its main figure


def switches_in(text: str) -> list[str]:
    """From such as `World / Traces / Numbers`."""
    return [" ".join(part.split()) for part in text.split("/") if part.strip()]

"""The moments of a run that a lesson names, such as "3 episodes" or "5 steps, update 1"."""

import re
from typing import NamedTuple

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted
from tdlab.engine.loop import NO_LIMIT
from tdlab.timeline.playhead import SeekTarget

BEFORE_UPDATE = re.compile(r",\s*before (the|its) update$")


class PageMoment(NamedTuple):
    """A step of a page's run, and how much of that step is shown."""

    goal: SeekTarget = SeekTarget(0)  # Its learner is the one in focus.
    update: int = 0  # which of the step's updates to stop at, counted from 1; or 0 for the last
    is_before_update: bool = False  # the move is shown, but the values are still the old ones

    def with_focus(self, learner_index: int) -> "PageMoment":
        return self._replace(goal=self.goal._replace(learner_index=learner_index))

    def has_step_of(self, other: "PageMoment") -> bool:
        """Return whether both name the same step or episode, whichever learner has the focus."""
        return (self.goal.step, self.goal.episodes) == (other.goal.step, other.goal.episodes)


def parse_stretch(text: str) -> SeekTarget:
    """Parse text such as "40 steps" or "3 episodes"."""
    match = re.fullmatch(r"(\S+)\s+(step|episode)s?", text.strip(), re.IGNORECASE)
    if not match:
        raise InputError(f"A moment is like “40 steps” or “3 episodes”, not {quoted(text)}.")
    unit = match[2].lower()
    count = int(catalogue.count(f"The {unit}s").parse(match[1]))
    return SeekTarget(step=count) if unit == "step" else SeekTarget(episodes=count)


def parse_moment(text: str) -> PageMoment:
    """Parse text such as "3 episodes", "5 steps, update 1" or "1 step, before the update"."""
    text, is_before_update = BEFORE_UPDATE.subn("", " ".join(text.lower().split()))
    stretch_text, _, update_text = text.partition(", update ")
    goal = parse_stretch(stretch_text)
    update = int(catalogue.count("The update").parse(update_text or 0))
    if update and goal.step in (0, NO_LIMIT):
        raise InputError("An update belongs to a step, as in “5 steps, update 1”.")
    return PageMoment(goal, update, bool(is_before_update))

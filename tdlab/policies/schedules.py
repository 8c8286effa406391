"""How α and ε change as learning goes on."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tdlab.core.compilable import compilable, compilable_like

ScheduleClass = TypeVar("ScheduleClass", bound=type)


class Schedule:
    """A schedule is a NamedTuple with the field below, and these methods unless it has its own.

    Each kind is a class, so that a kernel holds the code of no schedule that its run does not use.
    """

    current: np.ndarray  # one number

    def in_state(self, state: int) -> float:
        return self.current[0]

    def follow(self, episodes: int, steps: int) -> None:
        """Set the parameter for a run that has come this far."""

    def count_visit(self, state: int) -> None:
        """Note that an action is taken in this state."""

    def clear_visits(self) -> None:
        """Forget the visits, between runs."""


def _schedule(implementation: ScheduleClass) -> ScheduleClass:
    return compilable_like(Schedule, implementation)


@_schedule
class HarmonicSchedule(NamedTuple):
    """A parameter that falls as initial / (1 + episodes / half_life), or stays if that is 0."""

    initial: float
    half_life: int  # episodes
    current: np.ndarray

    def follow(self, episodes: int, steps: int) -> None:
        if self.half_life:
            self.current[0] = self.initial / (1.0 + episodes / self.half_life)
        else:
            self.current[0] = self.initial


@_schedule
class FlooredSchedule(NamedTuple):
    """A parameter that falls to a floor, linearly if it has a span and otherwise exponentially."""

    initial: float
    floor: float
    span: int  # the count at which it reaches the floor, or 0
    log_rate: float
    by_steps: bool  # otherwise it counts episodes
    current: np.ndarray

    def follow(self, episodes: int, steps: int) -> None:
        count = steps if self.by_steps else episodes
        if self.span:
            remaining = max(0.0, 1.0 - count / self.span)
            self.current[0] = self.floor + (self.initial - self.floor) * remaining
        else:
            self.current[0] = max(self.floor, self.initial * math.exp(self.log_rate * count))


@_schedule
class VisitSchedule(NamedTuple):
    """ε = N₀ / (N₀ + N(s)), where N(s) counts the earlier actions taken in the state s."""

    n0: float
    visits: np.ndarray  # [state, 1]
    current: np.ndarray  # one number: the ε under which the latest action was chosen

    def in_state(self, state: int) -> float:
        return self.n0 / (self.n0 + self.visits[state, 0])

    def count_visit(self, state: int) -> None:
        self.current[0] = self.in_state(state)
        self.visits[state, 0] += 1

    def clear_visits(self) -> None:
        for state in range(len(self.visits)):
            self.visits[state, 0] = 0


@compilable
class StepClock(NamedTuple):
    """Moves the schedules on after each step, in a run whose schedules go by steps."""

    unused: int = 0  # numba cannot call a method of an empty tuple

    def set_for_step(self, step: int, alpha: np.ndarray, epsilon: np.ndarray) -> None:
        pass

    def after_step(self, episodes: int, steps: int, alpha: Schedule, epsilon: Schedule) -> None:
        alpha.follow(episodes, steps)
        epsilon.follow(episodes, steps)


def constant_schedule(value: float) -> Schedule:
    return schedule_of("alpha", value, {})


def schedule_of(name: str, initial: float, settings: Mapping[str, Any], states: int = 0) -> Any:
    """Return the schedule that the settings give "alpha" or "epsilon"."""
    initial = float(initial)
    kind = settings.get(f"{name}_schedule", "harmonic")
    if kind == "harmonic":
        return HarmonicSchedule(initial, settings.get(f"{name}_decay", 0), np.full(1, initial))
    if kind == "visits":
        return VisitSchedule(float(settings["n0"]), np.zeros((states, 1), np.int64), np.ones(1))
    return FlooredSchedule(
        initial=initial,
        floor=min(initial, float(settings[f"{name}_min"])),  # so that it never rises
        span=settings.get(f"{name}_span", 0),
        log_rate=math.log(settings.get(f"{name}_rate", 1.0)),
        by_steps=settings.get("schedule_by") == "steps",
        current=np.full(1, initial),
    )

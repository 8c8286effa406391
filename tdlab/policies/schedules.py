"""How α and ε change as learning goes on."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.compilable import compilable, out_of_line

HARMONIC, EXPONENTIAL, LINEAR = range(3)


@compilable
class DecaySchedule(NamedTuple):
    """A parameter that changes with the count t of episodes or steps, by one of three laws.

    - Harmonic: initial / (1 + t / pace), or constant if the pace is 0.
    - Exponential: initial × exp(pace × t), but no less than the floor.
    - Linear: a straight line that reaches the floor at t = pace, and stays there.
    """

    initial: float
    law: int
    pace: float
    floor: float
    by_steps: bool
    current: np.ndarray  # one number

    def in_state(self, state: int) -> float:
        return self.current[0]

    def follow(self, episodes: int, steps: int) -> None:
        """Set the parameter for a run that has come this far."""
        if self.law != HARMONIC:
            self.current[0] = self.value_after(steps if self.by_steps else episodes)
        elif self.pace:
            self.current[0] = self.initial / (1.0 + episodes / self.pace)
        else:
            self.current[0] = self.initial

    @out_of_line
    def value_after(self, count: int) -> float:
        """The value under the exponential or the linear law."""
        if self.law == EXPONENTIAL:
            return max(self.floor, self.initial * math.exp(self.pace * count))
        return self.floor + (self.initial - self.floor) * max(0.0, 1.0 - count / self.pace)

    def count_visit(self, state: int) -> None:
        pass

    def clear_visits(self) -> None:
        pass


@compilable
class VisitSchedule(NamedTuple):
    """ε = N₀ / (N₀ + N(s)), where N(s) counts the earlier actions taken in the state s.

    It is a class of its own, so that the kernels of other runs count nothing.
    """

    n0: float
    visits: np.ndarray  # [state, 1]
    current: np.ndarray  # one number: the ε under which the latest action was chosen

    def in_state(self, state: int) -> float:
        return self.n0 / (self.n0 + self.visits[state, 0])

    def follow(self, episodes: int, steps: int) -> None:
        pass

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

    def after_step(self, episodes: int, steps: int, alpha: Any, epsilon: Any) -> None:
        alpha.follow(episodes, steps)
        epsilon.follow(episodes, steps)


def new_decay_schedule(initial: float, half_life: int) -> DecaySchedule:
    """Return a harmonic schedule, or a constant one if the half-life is 0."""
    current = np.full(1, float(initial))
    return DecaySchedule(float(initial), HARMONIC, float(half_life), 0.0, False, current)


def decay_schedule_of(name: str, initial: float, settings: Mapping[str, Any]) -> DecaySchedule:
    """Return the schedule that the settings give "alpha" or "epsilon"."""
    schedule = new_decay_schedule(initial, settings.get(f"{name}_decay", 0))
    kind = settings.get(f"{name}_schedule")
    if kind == "exponential":
        schedule = schedule._replace(law=EXPONENTIAL, pace=math.log(settings[f"{name}_rate"]))
    elif kind == "linear":
        schedule = schedule._replace(law=LINEAR, pace=float(settings[f"{name}_span"]))
    else:
        return schedule
    floor = min(schedule.initial, float(settings[f"{name}_min"]))  # so that it never rises
    return schedule._replace(floor=floor, by_steps=settings.get("schedule_by") == "steps")


def epsilon_schedule_of(settings: Mapping[str, Any], states: int) -> DecaySchedule | VisitSchedule:
    if settings.get("epsilon_schedule") == "visits":
        return VisitSchedule(float(settings["n0"]), np.zeros((states, 1), np.int64), np.ones(1))
    return decay_schedule_of("epsilon", settings.get("epsilon", 0.0), settings)

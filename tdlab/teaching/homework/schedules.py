"""Finds the constant or the decay that a parameter such as α follows.

Each update confines the parameter to an interval. A schedule fits if it passes through them all.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from tdlab.core.parameter import BY_COUNT
from tdlab.core.rounding import format_number

MIN_FREE_UPDATES = 30  # fewer could fall from step to step by chance
SPARE_UPDATES = 4  # how many more updates than free numbers a decay must explain
MAX_VOTED_TIMES = 30
# The significant digits of a law's start and rate, in the order in which they are tried
COEFFICIENT_DIGITS = [(start, rate) for start in (1, 2, 3, 6) for rate in (1, 2, 3, 4, 6)] + [
    (17, 17)
]
VANISHING = 1e-5  # of its start; a decay with no law is not believed to fall so far
NARROW = 0.2  # an interval says something if it is narrower than this share of its value


class Clock(Enum):
    """What a parameter decays with. Each counts from 0."""

    EPISODE = "episode"
    VISIT = "visit"
    LEARNING_VISIT = "visit outside evaluation"
    STEP = "step"
    STATE_VISIT = "visit to the state"
    STEP_IN_EPISODE = "step of the episode"
    # α = 1/N^w with counts that cannot be followed, as with two tables. Its time is the step.
    OWN_COUNT = "count"


class Law(NamedTuple):
    """A family of decays with a start and a rate, which is a straight line on suitable axes."""

    value: Callable[[float, float, np.ndarray], np.ndarray]
    x: Callable[[np.ndarray], np.ndarray]
    y: Callable[[np.ndarray], np.ndarray]
    coefficients: Callable[[float, float], tuple[float, float]]  # from the intercept and the slope
    text: str


def _power_law(offset: int) -> Law:
    return Law(
        lambda start, rate, k: start / (k + offset) ** rate,
        lambda k: np.log(k + offset),
        np.log,
        lambda intercept, slope: (np.exp(intercept), -slope),
        f"{{start}}/(k + {offset})^{{rate}}",
    )


HARMONIC = Law(
    lambda start, rate, k: start / (1 + rate * k),
    np.asarray,
    np.reciprocal,
    lambda intercept, slope: (1 / intercept, slope / intercept),
    "{start}/(1 + {rate} k)",
)
EXPONENTIAL = Law(
    lambda start, rate, k: start * rate**k,
    np.asarray,
    np.log,
    lambda intercept, slope: (np.exp(intercept), np.exp(slope)),
    "{start} × {rate}^k",
)
LINEAR = Law(
    lambda start, rate, k: start - rate * k,
    np.asarray,
    np.asarray,
    lambda intercept, slope: (intercept, -slope),
    "{start} − {rate} k",
)
LAWS = HARMONIC, EXPONENTIAL, LINEAR, _power_law(1), _power_law(2)


@dataclass(frozen=True, eq=False)
class FittedSchedule:
    """A constant, a law of decay with a floor, or values that are only known never to rise."""

    start: float
    clock: Clock | None = None  # None for a constant
    law: Law | None = None
    rate: float = 0.0
    floor: float = 0.0
    points: tuple[np.ndarray, np.ndarray] | None = None  # times and values, if there is no law

    def at(self, times: np.ndarray) -> np.ndarray:
        if self.points is not None:
            return np.interp(times, *self.points)
        if self.law is None:
            return np.full(np.shape(times), self.start)
        return np.maximum(self.law.value(self.start, self.rate, times.astype(float)), self.floor)

    @property
    def is_sample_average(self) -> bool:
        is_by_visit = self.clock in (Clock.VISIT, Clock.LEARNING_VISIT)
        is_one_over_n = (self.law, self.start, self.rate, self.floor) == (HARMONIC, 1, 1, 0)
        return is_by_visit and is_one_over_n

    @property
    def setting(self) -> float | str:
        """The value as a report gives it: a number, or else words."""
        if self.clock is None:
            return self.start
        if self.clock is Clock.OWN_COUNT and self.rate != 1:
            return f"{BY_COUNT}^{format_number(self.rate, 'g')}"
        if self.is_sample_average or self.clock is Clock.OWN_COUNT:
            return BY_COUNT
        unit = Clock.VISIT.value if self.clock is Clock.LEARNING_VISIT else self.clock.value
        if self.law is None:
            assert self.points is not None
            first, last = (format_number(x, ".3g") for x in (self.start, self.points[1][-1]))
            is_true_start = self.points[0][0] == 0 and self.points[1][0] == self.start
            return (
                f"{first}{'' if is_true_start else ' when first seen,'} falling by {unit} to {last}"
            )
        formula = self.law.text.format(
            start=format_number(self.start, "g"), rate=format_number(self.rate, "g")
        )
        formula = formula.removeprefix("1 × ").replace("+ 1 k", "+ k")
        if self.floor:
            formula = f"max({formula}, {format_number(self.floor, 'g')})"
        noun, space, rest = unit.partition(" ")
        return f"{formula} after k {noun}s{space}{rest}"


SAMPLE_AVERAGE = FittedSchedule(1.0, Clock.VISIT, HARMONIC, 1.0)


def roundest(low: float, high: float) -> float:
    """Return the number with the fewest digits in an interval."""
    middle = (low + high) / 2
    candidates = (round(float(middle), decimals) for decimals in range(16))
    return next((each for each in candidates if low <= each <= high), float(middle))


def fit_constant(low: np.ndarray, high: np.ndarray) -> tuple[float, int]:
    """Return the roundest number that lies in the most intervals, and how many those are."""
    lows, highs = np.sort(low), np.sort(high)
    closed = np.searchsorted(highs, lows)
    depths = np.arange(1, len(lows) + 1) - closed
    best = depths.argmax()
    return roundest(lows[best], highs[closed[best]]), int(depths[best])


def fit_decay(
    clock: Clock, times: np.ndarray, low: np.ndarray, high: np.ndarray
) -> FittedSchedule | None:
    """Return a decay through all the intervals, or None if there is none or too little shows it."""
    if clock is Clock.OWN_COUNT:
        return _fit_own_counts(times, low, high)
    bounds = _falling_bounds(times, low, high)
    if bounds is None:
        return None
    distinct, lowest, highest = bounds
    informative = np.count_nonzero(high - low <= NARROW * high)
    if informative < 2 + SPARE_UPDATES:
        return None
    for schedule in _laws_through(clock, *bounds):
        values = schedule.at(distinct)
        if ((lowest <= values) & (values <= highest)).all():
            return schedule
    if informative < min(MIN_FREE_UPDATES, len(distinct) + SPARE_UPDATES):
        return None
    if highest[-1] < VANISHING * highest[0]:  # more likely, its updates have stopped
        return None
    values = (lowest + highest) / 2
    shown = values[highest - lowest <= NARROW * highest]
    return FittedSchedule(float(shown[0]), clock, points=(distinct, values)) if len(shown) else None


def _fit_own_counts(steps: np.ndarray, low: np.ndarray, high: np.ndarray) -> FittedSchedule | None:
    """Return a schedule if every interval holds 1/N^w for some whole N, and N begins 1, 2, 3."""
    second = high[(high < 0.99) & (high - low < 1e-4)].max(initial=0.0)  # the α of N = 2
    power = round(float(-np.log2(second)), 3)
    if not 0 < power <= 1:
        return None
    low, high = low ** (1 / power), high ** (1 / power)
    counts = np.maximum(np.floor(1 / np.maximum(low, 1e-12)), 1)
    clear = counts[(1 / low - 1 / high) < 0.01]
    if (1 / counts > high).any() or len(clear) < MIN_FREE_UPDATES or not {1, 2, 3} <= set(clear):
        return None
    order = np.argsort(steps)
    return FittedSchedule(
        1.0, Clock.OWN_COUNT, rate=power, points=(steps[order], counts[order] ** -power)
    )


def fit_early_decay(
    clock: Clock, times: np.ndarray, low: np.ndarray, high: np.ndarray
) -> FittedSchedule | None:
    """Return a law of decay that the updates follow for as long as they can follow any decay."""
    good, bad = 0, len(times)
    while bad - good > 1:
        middle = (good + bad) // 2
        if _falling_bounds(times[:middle], low[:middle], high[:middle]) is None:
            bad = middle
        else:
            good = middle
    for count in good, good * 3 // 4:  # a few wrong updates may happen to fall too
        decay = fit_decay(clock, times[:count], low[:count], high[:count]) if count else None
        if decay and decay.law:
            return decay
    return None


def fit_usual_decay(
    clock: Clock, times: np.ndarray, low: np.ndarray, high: np.ndarray
) -> FittedSchedule | None:
    """Return a law of decay for the values on which most updates of one time agree."""
    kept = []
    distinct, counts = np.unique(times, return_counts=True)
    for time in distinct[counts > 2][:MAX_VOTED_TIMES]:
        group = np.flatnonzero(times == time)
        value, votes = fit_constant(low[group], high[group])
        if votes > 2:
            kept += group[(low[group] <= value) & (value <= high[group])].tolist()
    if len(kept) < MIN_FREE_UPDATES:
        return fit_early_decay(clock, times, low, high)
    return fit_early_decay(clock, times[kept], low[kept], high[kept])


def _falling_bounds(
    times: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return the distinct times, with the bounds there of a function that never rises."""
    order = np.argsort(times, kind="stable")
    firsts = np.flatnonzero(np.diff(times[order], prepend=-1))
    lowest = np.maximum.accumulate(np.maximum.reduceat(low[order], firsts)[::-1])[::-1]
    highest = np.minimum.accumulate(np.minimum.reduceat(high[order], firsts))
    return (times[order][firsts], lowest, highest) if (lowest <= highest).all() else None


def _laws_through(
    clock: Clock, times: np.ndarray, lowest: np.ndarray, highest: np.ndarray
) -> Iterator[FittedSchedule]:
    """Yield each law through two well-known points, with ever more digits."""
    widths = (highest - lowest) / highest
    values = (lowest + highest) / 2
    falling = np.flatnonzero((widths < NARROW) & (lowest > highest[-1]))
    if len(falling) < 2:
        return
    third = max(1, len(falling) // 3)
    pair = [part[widths[part].argmin()] for part in (falling[:third], falling[-third:])]
    floor = roundest(lowest[-1], highest[-1])
    lines = []
    for law in LAWS:
        x, y = law.x(times[pair].astype(float)), law.y(values[pair])
        slope = (y[1] - y[0]) / (x[1] - x[0])
        lines.append((law, law.coefficients(y[0] - slope * x[0], slope)))
    for digits in COEFFICIENT_DIGITS:
        for law, coefficients in lines:
            start, rate = (float(f"{x:.{d}g}") for x, d in zip(coefficients, digits, strict=True))
            if np.isfinite([start, rate]).all():
                yield (schedule := FittedSchedule(start, clock, law, rate))
                yield replace(schedule, floor=floor)

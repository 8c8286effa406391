"""Translates between a hypothesis and tdlab's parameters, and finds which ones a run shows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tdlab.core.parameter import BY_COUNT
from tdlab.core.rounding import format_number
from tdlab.explain.number_format import MINUS
from tdlab.teaching.homework.comparison import Agreement, agreement_of
from tdlab.teaching.homework.history import TableHistory
from tdlab.teaching.homework.hypothesis import Family, ProgramHypothesis
from tdlab.teaching.homework.schedules import HARMONIC, SAMPLE_AVERAGE, Clock, FittedSchedule

SYMBOLS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "lambda": "λ", "n": "n", "sigma": "σ"}
WORDINGS = {"trace": "{} traces", "visits": "{}-visit updates", "initial": "initial value {}"}
NOUNS = {"trace": "the kind of trace", "visits": "first or every visit", **SYMBOLS}
FIELDS = {"gamma": "gamma", "lambda": "lambda_", "n": "n", "trace": "trace", "visits": "visits"}
MIN_SHOWING_STEPS = 10
FIRST_STEPS = 500  # a parameter is looked for in these before it is in all


def given_fields(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields of a hypothesis that these parameters fix."""
    fields = {field: settings[name] for name, field in FIELDS.items() if name in settings}
    for name in "alpha", "epsilon":
        if settings.get(name) == BY_COUNT:
            fields[name] = SAMPLE_AVERAGE
        elif name in settings and (half_life := settings.get(f"{name}_decay")):
            fields[name] = FittedSchedule(settings[name], Clock.EPISODE, HARMONIC, 1 / half_life)
        elif name in settings:
            fields[name] = FittedSchedule(settings[name])
    return fields


def parameters_of(hypothesis: ProgramHypothesis) -> dict[str, Any]:
    """Return the parameters that the hypothesis's method has. A decay is given in words."""
    parameters = {"alpha": hypothesis.alpha.setting, "gamma": hypothesis.gamma}
    if hypothesis.method.is_expected:
        parameters["epsilon"] = hypothesis.epsilon.setting
    own = {
        Family.TRACES: ("lambda", "trace"),
        Family.N_STEP: ("n",),
        Family.MONTE_CARLO: ("visits",),
    }
    for name in own.get(hypothesis.method.family, ()):
        parameters[name] = getattr(hypothesis, FIELDS[name])
    return parameters


def settings_of(hypothesis: ProgramHypothesis) -> dict[str, Any]:
    """Return the parameters as a run of tdlab takes them. A decay is given by its start."""
    settings = parameters_of(hypothesis)
    for name in "alpha", "epsilon":
        if name in settings and settings[name] != BY_COUNT:
            settings[name] = min(getattr(hypothesis, name).start, 1.0)
    return settings


def shown_parameters(
    history: TableHistory, hypothesis: ProgramHypothesis, partial: Agreement | None = None
) -> dict[str, Any]:
    """Return the parameters whose values the updates show, since other values would not fit.

    If the hypothesis has only a `partial` agreement, several of the right steps must show each.
    """
    steps = np.arange(len(history.recording))
    needed = 1
    if partial is not None:
        steps, needed = np.setdiff1d(steps, partial.wrong_steps), MIN_SHOWING_STEPS
    first_changes = np.intersect1d(history.changed_steps[:FIRST_STEPS], steps[: 100 * FIRST_STEPS])

    def fails(other: ProgramHypothesis) -> bool:
        agreements = (agreement_of(history, other, part, needed) for part in (first_changes, steps))
        return any(len(each.wrong_steps) >= needed for each in agreements)

    is_rounded = history.recording.precision is not None
    return {
        name: value
        for name, value in parameters_of(hypothesis).items()
        if all(map(fails, _neighbours(hypothesis, name, is_rounded)))
    }


def _neighbours(
    hypothesis: ProgramHypothesis, name: str, is_rounded: bool
) -> Iterator[ProgramHypothesis]:
    """Yield the hypothesis with the nearest other values that a student might give a parameter."""
    others: list[Any]
    field = FIELDS.get(name, name)
    value = getattr(hypothesis, field)
    if isinstance(value, FittedSchedule):
        step = 0.2 * value.start or 0.05
        others = [
            FittedSchedule(x) for x in (value.start - step, value.start + step) if 0 <= x <= 1
        ]
    elif name == "n":
        others = [value + 1]
    elif name == "trace":
        others = ["replacing" if value == "accumulating" else "accumulating"]
    elif name == "visits":
        others = ["first" if value == "every" else "every"]
    else:
        step = 0.04 if is_rounded and name == "lambda" else 0.01
        others = [x for x in np.round([value - step, value + step], 12) if 0 <= x <= 1]
    for other in others:
        yield hypothesis.with_field(field, other)


def describe(name: str, value: Any) -> str:
    """Return a parameter as a report words it, such as "α = 0.1"."""
    text = value if isinstance(value, str) else format_number(value, "g").replace("-", MINUS)
    return WORDINGS.get(name, f"{SYMBOLS.get(name, name)} = {{}}").format(text)


def listing(items: list[str], conjunction: str = "and") -> str:
    """Return "a", "a and b" or "a, b and c"."""
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def method_with(title: str, parameters: Mapping[str, Any]) -> str:
    """Return words such as "Q-learning with α = 0.1 and γ = 0.99"."""
    details = listing([describe(name, value) for name, value in parameters.items()])
    return f"{title} with {details}" if details else title

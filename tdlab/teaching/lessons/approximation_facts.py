"""The facts about linear prediction and importance sampling that a lesson can quote."""

from collections.abc import Callable

import numpy as np

from tdlab.api.run import Run
from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.tape.tape import UPDATE_RATIO
from tdlab.teaching.lessons.chart_facts import MAX_POINTS
from tdlab.teaching.lessons.formatting import Numbers


def _by_state(run: Run, numbers: np.ndarray) -> Numbers:
    """List a number for each state in which an action is taken."""
    world = run.config.world
    states = np.flatnonzero(world.model.acting)[:MAX_POINTS].tolist()
    return Numbers(numbers[states].tolist(), [world.name_state((state,)) for state in states])


def _weight(run: Run, arguments: list[str]) -> float:
    weights = run.weights.ravel()
    number = catalogue.count("A weight's number", 1, len(weights)).parse("".join(arguments))
    return float(weights[int(number) - 1])


def _ratio(run: Run, arguments: list[str]) -> float:
    """Return ρ of the latest step's last weighted update. In Monte Carlo, it covers most."""
    for update in reversed(run.explain().record.updates):
        if UPDATE_RATIO in update.annotations:
            return update.annotations[UPDATE_RATIO]
    raise InputError("This step makes no update with importance sampling.")


APPROXIMATION_FACTS: dict[str, Callable[[Run, list[str]], object]] = {
    "weight": _weight,
    "ratio": _ratio,
    "ve": lambda run, _: run.value_error(),
    "best-fit": lambda run, _: _by_state(run, run.best_fit().values),
    "best-fit-ve": lambda run, _: run.best_fit().error,
    "td-fixed-point": lambda run, _: _by_state(run, run.td_fixed_point().values),
    "td-fixed-point-ve": lambda run, _: run.td_fixed_point().error,
}

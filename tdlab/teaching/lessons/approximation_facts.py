"""The facts about linear prediction and importance sampling that a lesson can quote."""

from collections.abc import Callable

import numpy as np

from tdlab.api.run import Run
from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.tape.tape import UPDATE_RATIO
from tdlab.teaching.lessons.chart_facts import MAX_POINTS
from tdlab.teaching.lessons.fact_states import list_by_state
from tdlab.teaching.lessons.formatting import Numbers

HISTORY_INTERVALS = 100


def _by_state(run: Run, numbers: np.ndarray) -> Numbers:
    """List a number for each state in which an action is taken."""
    return list_by_state(run.config.world, numbers, MAX_POINTS)


def _weight(run: Run, arguments: list[str]) -> float:
    return float(run.weights.flat[_weight_index(run, arguments)])


def _weight_index(run: Run, arguments: list[str]) -> int:
    number = catalogue.count("A weight's number", 1, run.weights.size).parse(" ".join(arguments))
    return int(number) - 1


def _weight_history(run: Run, arguments: list[str]) -> Numbers:
    """List one weight at evenly spaced steps from the start until now."""
    steps, weights = run.weight_history()
    history = weights.reshape(len(steps), -1)[:, _weight_index(run, arguments)]
    listed = np.linspace(0, run.step, min(run.step, HISTORY_INTERVALS) + 1)
    names = [f"{round(step):,}" for step in listed.tolist()]
    return Numbers(np.interp(listed, steps, history).tolist(), names)


def _visit_shares(run: Run, arguments: list[str]) -> Numbers:
    from tdlab.engine.exact_values import visit_shares  # imports scipy

    if not run.config.method.is_prediction or not run.config.finite:
        raise InputError("Only a given policy in a finite world has fixed shares of visits.")
    return _by_state(run, visit_shares(run.config))


def _ratio(run: Run, arguments: list[str]) -> float:
    """Return ρ of the latest step's last weighted update, which spans the most actions."""
    for update in reversed(run.explain().record.updates):
        if UPDATE_RATIO in update.annotations:
            return update.annotations[UPDATE_RATIO]
    raise InputError("This step makes no update with importance sampling.")


APPROXIMATION_FACTS: dict[str, Callable[[Run, list[str]], object]] = {
    "weight": _weight,
    "weight-history": _weight_history,
    "ratio": _ratio,
    "visit-shares": _visit_shares,
    "ve": lambda run, _: run.value_error(),
    "best-fit": lambda run, _: _by_state(run, run.best_fit().values),
    "best-fit-ve": lambda run, _: run.best_fit().error,
    "td-fixed-point": lambda run, _: _by_state(run, run.td_fixed_point().values),
    "td-fixed-point-ve": lambda run, _: run.td_fixed_point().error,
}

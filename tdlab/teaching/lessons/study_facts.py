"""The facts about a study that a lesson's answer can quote, such as {{curve #2 100}}.

Each is about one line of one of the study's figures.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdlab.core import catalogue
from tdlab.experiments.figures import CURVES, SWEEP, FigureLine
from tdlab.experiments.results import Results


class StudyFact(NamedTuple):
    """How to compute a fact from a figure's line, the fact's arguments and the study's results."""

    view: str | None  # the figure that has the line; None for the study's default
    compute: Callable[[FigureLine, list[str], Results], object]


def _nearest_point(line: FigureLine, x_text: str, results: Results) -> int:
    """Return the index of the point nearest an episode, or nearest a value of the first sweep."""
    is_sweep = len(set(line.arms)) > 1
    xs = next(iter(results.study.sweeps.values()), ()) if is_sweep else line.x
    wanted = catalogue.VALUE.parse(x_text)
    distances = [np.inf if isinstance(x, str) else abs(x - wanted) for x in xs]
    return int(np.argmin(distances))


def _best_point(line: FigureLine, results: Results) -> int:
    """Return the index of the highest point, or of the lowest if less is better."""
    sign = results.study.measure.sign or 1
    return int(np.nan_to_num(sign * line.y, nan=-np.inf).argmax())


def _score(line: FigureLine, arguments: list[str], results: Results) -> float:
    point = _nearest_point(line, " ".join(arguments), results) if arguments else 0
    return results.aggregates[line.arms[point]].score


def _curve_at(line: FigureLine, arguments: list[str], results: Results) -> float:
    return line.y[_nearest_point(line, " ".join(arguments), results)]


def _peak(line: FigureLine, arguments: list[str], results: Results) -> float:
    return np.nanmax(line.y)


def _first_nonzero_episode(line: FigureLine, arguments: list[str], results: Results) -> int | str:
    if not line.y.any():
        return "never"
    return int(line.x[line.y != 0][0])


def _best_score(line: FigureLine, arguments: list[str], results: Results) -> float:
    return line.y[_best_point(line, results)]


def _best_setting(line: FigureLine, arguments: list[str], results: Results) -> object:
    """Return the value of the first swept parameter that scores best."""
    arm_index = line.arms[_best_point(line, results)]
    return results.aggregates[arm_index].arm.swept[0]


STUDY_FACTS = {
    "score": StudyFact(None, _score),
    "curve": StudyFact(CURVES, _curve_at),
    "peak": StudyFact(CURVES, _peak),
    "first": StudyFact(CURVES, _first_nonzero_episode),
    "best": StudyFact(SWEEP, _best_score),
    "best-at": StudyFact(SWEEP, _best_setting),
}

"""The content of a study's figure as plain data. The window's code draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.errors import InputError, unknown
from tdlab.experiments.aggregate import Aggregate
from tdlab.experiments.caption import BAND_DESCRIPTION, describe_failures, describe_range
from tdlab.experiments.measures import AVERAGED_MEASURES, ERROR_MEASURES
from tdlab.experiments.study import Study, describe_settings, symbol_of
from tdlab.io.references import PARAMETERS

# The views of a study.
CURVES = "curves"  # the measure against the episode or the step
SWEEP = "sweep"  # the score against the first swept parameter
HEAT = "heat map"  # the score against both swept parameters

MAX_CURVES = 12
# Outliers lie off the scale if they would make it this many times as long as the rest needs.
OUTLIER_FACTOR = 5


class FigureLine(NamedTuple):
    """One line of a figure, or one row of a heat map."""

    label: str
    note: str  # counts its runs that failed
    x: np.ndarray
    y: np.ndarray
    margin: np.ndarray  # [point]: half the width of the confidence band
    failed: np.ndarray  # [point]: whether failed runs are left out of it
    arms: np.ndarray  # [point]: the index of its arm
    family: str = ""  # the name of its method; the lines of one family share a hue


@dataclass(frozen=True, eq=False)
class Figure:
    """All that is needed to draw one view of a study."""

    view: str
    title: str
    x_label: str  # the label of the x axis
    y_label: str  # the label of the y axis, or of a heat map's colour bar
    lines: list[FigureLine]
    ticks: list[str]  # the labels of the x axis, if x only numbers the values of a sweep
    limits: tuple[float, float]  # of the measure's axis
    footnote: str

    def with_labels(self, title: str | None, legend: Sequence[str] | None) -> "Figure":
        """Return a copy with the user's title and labels for the lines. None keeps either."""
        labels = [line.label for line in self.lines] if legend is None else legend
        if isinstance(labels, str) or len(labels) != len(self.lines):
            raise InputError(f"The legend needs a name for each of the {len(self.lines)} lines.")
        pairs = zip(self.lines, labels, strict=True)
        lines = [line._replace(label=str(label)) for line, label in pairs]
        return replace(self, title=self.title if title is None else str(title), lines=lines)


def views_of(study: Study) -> list[str]:
    """Return the views that suit a study, the default one first."""
    if not study.sweeps:
        return [CURVES]
    if len(study.sweeps) == 1:
        return [SWEEP, CURVES]
    return [SWEEP, HEAT, CURVES]


def view_called(study: Study, name: str | None) -> str:
    """Return the view that a user named, or the default one for None."""
    views = views_of(study)
    view = str(name or views[0]).lower().replace("-", " ")
    if view not in views:
        raise unknown("view of this study", view, views)
    return view


def figure_of(
    study: Study, aggregates: Sequence[Aggregate], view_name: str | None = None
) -> Figure:
    """Return one view of a study's results so far."""
    view = view_called(study, view_name)
    ticks: list[str] = []
    if view == CURVES:
        lines = _curve_lines(study, aggregates)
        x_label = _time_axis_label(study, aggregates)
        y_label = study.measure.title
    else:
        lines, ticks = _sweep_lines(study, aggregates, view)
        x_label = _sweep_axis_label(study)
        y_label = _score_axis_label(study, aggregates)
    if study.limits and view == views_of(study)[0]:
        limits = study.limits
    else:
        limits = _automatic_limits(study, lines, view)
    title = study.title or aggregates[0].arm.config.world.title
    footnote = _footnote(study, aggregates, lines, view)
    return Figure(view, title, x_label, y_label, lines, ticks, limits, footnote)


# Labels


def label_of(study: Study, aggregate: Aggregate, skipped_sweeps: int = 0) -> str:
    """Return an arm's label: its method if that is needed, and its values of the sweeps."""
    swept = list(zip(study.sweeps, aggregate.arm.swept, strict=True))
    parts = describe_settings(dict(swept[skipped_sweeps:]))
    if len(study.methods) > 1 or not parts:
        parts.insert(0, study.labels[aggregate.arm.method])
    return ", ".join(parts)


def _time_axis_label(study: Study, aggregates: Sequence[Aggregate]) -> str:
    names = dict.fromkeys(each.arm.config.method.episode_name for each in aggregates)
    label = "Step" if study.steps else " or ".join(names).capitalize()
    strides = {each.arm.stride for each in aggregates}
    is_averaged = study.measure.name in AVERAGED_MEASURES
    if is_averaged and len(strides) == 1 and min(strides) > 1:
        label += f" (means of {min(strides):,})"
    return label


def _sweep_axis_label(study: Study) -> str:
    name = next(iter(study.sweeps))
    title = PARAMETERS[name].title
    symbol = symbol_of(name)
    return f"{title} {symbol}" if len(symbol) == 1 else title


def _score_axis_label(study: Study, aggregates: Sequence[Aggregate]) -> str:
    score_ranges = {each.arm.score_range for each in aggregates}
    if len(score_ranges) == 1:
        return f"{study.measure.title}, {describe_range(study, *score_ranges)}"
    return f"{study.measure.title}, {study.measure.statistic} of all {study.unit}s"


def _footnote(
    study: Study, aggregates: Sequence[Aggregate], lines: Sequence[FigureLine], view: str
) -> str:
    notes = []
    if view != HEAT and any(each.runs > 1 for each in aggregates):
        notes.append(f"Bands: {BAND_DESCRIPTION} of {_describe_run_counts(aggregates)} runs")
    if any(line.failed.any() for line in lines):
        notes.append("×: some runs failed here")
    notes += describe_failures(study, aggregates)
    return " ".join(f"{note}." for note in notes)


def _describe_run_counts(aggregates: Sequence[Aggregate]) -> str:
    counts = sorted({each.runs for each in aggregates if each.runs})
    if len(counts) > 2:
        return f"{counts[0]:,} to {counts[-1]:,}"
    return " or ".join(f"{count:,}" for count in counts)


def _failure_note(aggregates: Sequence[Aggregate]) -> str:
    """Return a note for the legend, such as "3 diverged, 1 stuck"."""
    parts = []
    for name in aggregates[0].outcome_counts:
        count = sum(each.outcome_counts[name] for each in aggregates)
        if count:
            parts.append(f"{count:,} {name}")
    return ", ".join(parts)


# Lines


def _sweep_groups(aggregates: Sequence[Aggregate]) -> list[list[int]]:
    """Group the indices of the arms that differ only in the first swept parameter."""
    groups: dict[tuple, list[int]] = {}
    for index, aggregate in enumerate(aggregates):
        groups.setdefault((aggregate.arm.method, *aggregate.arm.swept[1:]), []).append(index)
    return list(groups.values())


def _curve_lines(study: Study, aggregates: Sequence[Aggregate]) -> list[FigureLine]:
    """Return each arm's learning curve, or if there are too many, the best of each group."""
    shown = list(range(len(aggregates)))
    if len(shown) > MAX_CURVES:
        sign = study.measure.sign or 1
        merits = np.nan_to_num([sign * each.score for each in aggregates], nan=-np.inf)
        shown = [max(group, key=lambda i: merits[i]) for group in _sweep_groups(aggregates)]
    lines = []
    for index in shown:
        aggregate = aggregates[index]
        x = aggregate.arm.ends
        line = FigureLine(
            label=label_of(study, aggregate),
            note=_failure_note([aggregate]),
            x=x,
            y=aggregate.mean[:-1],  # the last entry is the score, which is no point of the curve
            margin=aggregate.margin[:-1],
            failed=np.zeros(len(x), bool),
            arms=np.full(len(x), index),
            family=aggregate.arm.config.algorithm,
        )
        lines.append(line)
    return lines


def _sweep_lines(
    study: Study, aggregates: Sequence[Aggregate], view: str
) -> tuple[list[FigureLine], list[str]]:
    """Return each group's scores along the first sweep, and the x axis's tick labels, if any."""
    name, values = next(iter(study.sweeps.items()))
    if view != HEAT and _suits_linear_axis(values):
        x = np.array(values, float)
        ticks = []
    else:
        x = np.arange(len(values), dtype=float)
        ticks = [PARAMETERS[name].format(value) for value in values]
    lines = []
    for indices in _sweep_groups(aggregates):
        group = [aggregates[index] for index in indices]
        failures = [
            each.outcome_counts["diverged"] + each.outcome_counts["stuck"] for each in group
        ]
        line = FigureLine(
            label=label_of(study, group[0], skipped_sweeps=1),
            note=_failure_note(group),
            x=x,
            y=np.array([each.score for each in group]),
            margin=np.array([each.margin[-1] for each in group]),
            failed=np.array(failures) > 0,
            arms=np.array(indices),
            family=group[0].arm.config.algorithm,
        )
        lines.append(line)
    return lines, ticks


def _suits_linear_axis(values: Sequence[Any]) -> bool:
    """Return whether swept values are numbers with roughly even gaps, unlike 1, 2, 4, 8, 16."""
    if not all(type(value) in (int, float) for value in values):
        return False
    if len(values) <= 2:
        return True
    gaps = np.diff(values)
    has_similar_gaps = gaps.max() < 8 * gaps.min()
    has_no_wide_gap = gaps.max() < (values[-1] - values[0]) / 4
    return bool(has_similar_gaps or has_no_wide_gap)


# Limits


def _automatic_limits(study: Study, lines: list[FigureLine], view: str) -> tuple[float, float]:
    """Return limits for the measure's axis, which may leave out early episodes or bad settings."""
    bands = []  # for each line, [(lower, upper), point]
    for line in lines:
        margin = 0.0 if view == HEAT else np.nan_to_num(line.margin)
        bands.append(np.array([line.y - margin, line.y + margin]))
    values = _finite(np.concatenate(bands, axis=1))
    if not values.size:
        return 0.0, 1.0
    low = values.min()
    high = values.max()

    typical = _typical_values(study, bands, view)
    if typical.size > 4:
        # A nearly flat curve gets a span from its size, so that its noise does not fill the axis.
        span = max(np.ptp(typical), 0.3 * abs(np.median(typical)))
        if span > 0 and high - low > OUTLIER_FACTOR * span:
            low = max(low, typical.min() - 1.5 * span)
            high = min(high, typical.max() + 1.5 * span)

    if high <= low:
        padding = max(abs(low), 1) / 2
    elif view == HEAT:
        padding = 0.0
    else:
        padding = 0.05 * (high - low)
    return float(low - padding), float(high + padding)


def _typical_values(study: Study, bands: list[np.ndarray], view: str) -> np.ndarray:
    """Return the values that must stay on the scale, or none if no value may be left off it."""
    measure = study.measure
    if not measure.sign or (view == CURVES and measure.name in (*ERROR_MEASURES, "cumulative")):
        return np.zeros(0)
    if view == CURVES:  # all but the first eighth of each curve
        return _finite(np.concatenate([band[:, band.shape[1] // 8 :] for band in bands], axis=1))
    # Of the settings of a parameter sweep, the best three quarters.
    best_first = np.sort(_finite(np.concatenate(bands, axis=1)))
    if measure.sign > 0:
        best_first = best_first[::-1]
    return best_first[: math.ceil(0.75 * best_first.size)]


def _finite(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)]

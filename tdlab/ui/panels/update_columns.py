"""The columns in which the Why panel lists a value's updates."""

import textwrap
from collections.abc import Callable
from typing import NamedTuple

from tdlab.config.run_config import RunConfig
from tdlab.debugger.history import Cause
from tdlab.explain.number_format import brief, compact
from tdlab.explain.symbols import DELTA, OLD
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.text_table import ColumnHeader

WIDEST_NUMBER = "−00.00"
WIDEST_FACTOR = "−0.0000"
LONGEST_LINE = 40  # characters, in the narrowest panel


class UpdateColumn(NamedTuple):
    """A column of the table of updates."""

    heading: ColumnHeader
    text_of: Callable[[Cause], str]


def is_moved_by_others(config: RunConfig) -> bool:
    """Return whether an update of one value also changes others, so each must say where it was."""
    method = config.method
    is_shared = config.approximate or method.traced or method.uses_afterstates
    return is_shared and not _has_only_values(config)


def _has_only_values(config: RunConfig) -> bool:
    """Return whether a change has no one target. A program's is unknown; a minibatch has many."""
    return config.method.is_recorded or config.method.learns_from_minibatches


def columns_for(config: RunConfig, last_step: int, block: int) -> list[UpdateColumn]:
    """Return the columns that suit the updates of a value in this block."""
    component = config.components[block - 1] if 0 < block <= len(config.components) else None
    step_size = theme.appearance.notation.prose(component.step_size if component else "α")
    error = " ".join(component.factors) if component and component.factors else "δ"
    changed, purple = theme.PARTS[OLD], theme.PARTS[DELTA]
    if is_moved_by_others(config):
        share = "overlap" if config.approximate else "e" if config.method.traced else "share"
        return [
            _of_updates(ColumnHeader(step_size, WIDEST_FACTOR), "alpha", _factor),
            _of_updates(ColumnHeader(f"× {error}", WIDEST_FACTOR, purple), "error", _factor),
            _of_updates(ColumnHeader(f"× {share}", WIDEST_FACTOR), "share", _factor),
            UpdateColumn(
                ColumnHeader("= change", WIDEST_FACTOR, changed), lambda each: _factor(each.change)
            ),
        ]

    step = UpdateColumn(
        ColumnHeader("step", f"{max(last_step, 999):,}"), lambda cause: f"{cause.step:,}"
    )
    change = UpdateColumn(ColumnHeader("change", WIDEST_FACTOR), lambda each: compact(each.change))
    new = UpdateColumn(ColumnHeader("new", WIDEST_FACTOR, changed), lambda each: compact(each.new))
    if _has_only_values(config):
        old = UpdateColumn(ColumnHeader("old", WIDEST_FACTOR), lambda each: compact(each.old))
        return [step, old, change, new]
    alpha = _of_updates(ColumnHeader(step_size, "0.00", hide_order=2), "alpha", compact)
    if component and component.factors:  # an increment has no target
        product = UpdateColumn(ColumnHeader(error, WIDEST_FACTOR, purple), _or_event("error"))
        return [step, product, alpha, change, new]
    target = UpdateColumn(ColumnHeader("target", WIDEST_FACTOR), _or_event("target"))
    delta = _of_updates(ColumnHeader(error, WIDEST_NUMBER, purple, 1), "error", compact)
    return [step, target, delta, alpha, change, new]


def place_of(cause: Cause) -> str:
    """Say when an update was made and for which value: "s, a" stands for Q(s, a)."""
    arguments = cause.source.partition("(")[2][:-1]
    is_lone_name = "," not in arguments  # which could be taken for a number or a word
    return f"Step {cause.step:,}: {cause.source if is_lone_name else arguments}"


def place_lines(cause: Cause) -> list[str]:
    """Return an update's place in lines that fit the table. A state may have many coordinates."""
    return textwrap.wrap(place_of(cause), LONGEST_LINE)


def _factor(number: float) -> str:
    """Format a factor with the digits that a reader needs to check the product."""
    text = brief(number)
    return text if len(text) <= len(WIDEST_FACTOR) else compact(number)


def _of_updates(heading: ColumnHeader, field: str, text_of: Callable[[float], str]) -> UpdateColumn:
    """Return a column for a field of `Cause` that only the rule's updates have."""
    return UpdateColumn(
        heading, lambda cause: text_of(getattr(cause, field)) if cause.is_update else ""
    )


def _or_event(field: str) -> Callable[[Cause], str]:
    """Return a formatter of a field, which names the event for a change that is not an update."""
    return lambda cause: (
        compact(getattr(cause, field)) if cause.is_update else cause.source.removeprefix("episode ")
    )

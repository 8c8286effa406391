"""Compares the values that a hypothesis predicts with those that the program wrote."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.teaching.homework import mistakes
from tdlab.teaching.homework.history import TableHistory, occurrences
from tdlab.teaching.homework.hypothesis import Family, ProgramHypothesis
from tdlab.teaching.homework.schedules import Clock, FittedSchedule
from tdlab.teaching.homework.traces import DROPPED_TRACE, trace_lengths, traces_at
from tdlab.teaching.homework.updates import PlannedUpdates, plan_updates

BATCH_TERMS = 50_000  # how many rewards or traces are handled at once, which bounds the memory
INTERPOLATION_ERROR = 0.2  # of an α that follows no known law


class ComparedValues(NamedTuple):
    """An entry for each value that changed after a step, or should have."""

    steps: np.ndarray
    cells: np.ndarray
    old: np.ndarray
    expected: np.ndarray  # NaN if it depends on a value that is unknown or has overflowed
    observed: np.ndarray
    is_wrong: np.ndarray
    is_clear: np.ndarray  # it changed by more than rounding could account for
    updates: np.ndarray  # how many were made to it; 0 if it only follows a trace, or is not due


class Agreement(NamedTuple):
    """How well a hypothesis explains some steps."""

    wrong_steps: np.ndarray  # not counting idle episodes
    idle_wrong_steps: np.ndarray  # where a value should have changed, and none did all episode
    checked: int  # updates
    confirmed: int  # of those, the ones that changed a value, as predicted
    unchecked: int

    @property
    def is_complete(self) -> bool:
        return len(self.wrong_steps) == 0 and self.confirmed > 0


def agreement_of(
    history: TableHistory,
    hypothesis: ProgramHypothesis,
    steps: np.ndarray | None = None,
    max_wrong: float = np.inf,
) -> Agreement:
    """Compare some steps, or all. Stop soon after so many have been found wrong."""
    wrong = [np.zeros(0, int)]
    checked = confirmed = unchecked = wrong_count = 0
    for batch in batches(history, hypothesis, steps):
        values = compare(plan_updates(history, hypothesis, batch), batch)
        wrong.append(np.unique(values.steps[values.is_wrong]))
        is_known = ~np.isnan(values.expected)
        updates = values.updates * ~history.is_idle(values.steps)
        checked += updates[is_known].sum()
        unchecked += updates[~is_known].sum()
        confirmed += updates[is_known & ~values.is_wrong & values.is_clear].sum()
        checked += _quiet_updates(history, values, wrong[-1])
        wrong_count += int(np.count_nonzero(~history.is_idle(wrong[-1])))
        if wrong_count >= max_wrong:
            break
    wrong_steps = np.concatenate(wrong)
    is_idle = history.is_idle(wrong_steps)
    counts = map(int, (checked, confirmed, unchecked))
    return Agreement(wrong_steps[~is_idle], wrong_steps[is_idle], *counts)


def _quiet_updates(history: TableHistory, values: ComparedValues, wrong_steps: np.ndarray) -> int:
    """Count the updates in episodes that rightly changed nothing."""
    episodes = history.recording.episodes
    is_quiet = history.is_idle(values.steps)
    is_quiet &= ~np.isin(episodes[values.steps], episodes[wrong_steps])
    return values.updates[is_quiet].sum()


def batches(
    history: TableHistory, hypothesis: ProgramHypothesis, steps: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """Split some steps, or all, into parts of bounded size."""
    if steps is None:
        steps = np.arange(len(history.recording))
    if hypothesis.method.family is Family.TRACES:
        sizes = trace_lengths(history, hypothesis, steps)
    elif hypothesis.method.family is Family.MONTE_CARLO or hypothesis.is_deferred:
        sizes = 1 + (steps - history.episode_start(steps)) * history.ends_episode[steps]
    else:
        sizes = np.full(len(steps), 1 + hypothesis.n // 4)
    boundaries = np.flatnonzero(np.diff(np.cumsum(sizes) // BATCH_TERMS)) + 1
    yield from np.split(steps, boundaries)


def compare(updates: PlannedUpdates, steps: np.ndarray) -> ComparedValues:
    """Compare all that was due after these steps, and all that changed."""
    if updates.hypothesis.method.family is Family.TRACES:
        due = _compare_traces(updates)
    else:
        due = _compare_updates(updates)
    return ComparedValues(
        *map(np.concatenate, zip(due, _undue_changes(updates, steps, due), strict=True))
    )


def values_of(schedule: FittedSchedule, updates: PlannedUpdates) -> np.ndarray:
    """Return α or ε for each update."""
    hypothesis = updates.hypothesis
    return schedule.at(
        hypothesis.times(schedule.clock, updates.history, updates.when, updates.origins)
    )


def _compare_updates(updates: PlannedUpdates, gains: np.ndarray | float = 1.0) -> ComparedValues:
    """`gains` are the traces of the updated values themselves."""
    hypothesis, history = updates.hypothesis, updates.history
    rewards = updates.rewards(hypothesis.gamma)
    alpha = values_of(hypothesis.alpha, updates) * gains
    if mistakes.SETS_TERMINAL_VALUE in hypothesis.mistakes:
        alpha[history.recording.terminated[updates.origins]] = 1.0
    _, firsts, groups, counts = np.unique(
        updates.keys, return_index=True, return_inverse=True, return_counts=True
    )
    old, observed = updates.old[firsts], updates.observed[firsts]
    if hypothesis.is_deferred:
        options = _apply_in_turn(updates, rewards, alpha)[firsts]
    else:
        options = _apply_by_cell(updates, rewards, alpha, groups, old)
    errors = np.nan_to_num(np.abs(options - observed[:, None]), nan=np.inf)
    expected = options[np.arange(len(options)), errors.argmin(axis=1)]

    tolerances = np.bincount(groups, updates.tolerances(rewards) * gains, len(firsts))
    is_wrong = ~(np.abs(expected - observed) <= tolerances) | np.isinf(observed)
    if mistakes.INTEGER_TABLE in hypothesis.mistakes:
        margin = 1e-9 * np.abs(expected)  # a whole number may have come out just below itself
        is_wrong = np.all([np.trunc(expected + m) != observed for m in (-margin, margin)], axis=0)

    has_optional = np.bincount(groups, updates.is_optional, len(firsts)) > 0
    is_left_out = (np.bincount(groups, ~updates.is_optional, len(firsts)) == 0) & (old == observed)
    largest = np.finfo(float if history.relative_error < 1e-9 else np.float32).max / 100
    is_unknown = ~(np.abs(options) < largest).all(axis=1)
    if hypothesis.alpha.points is not None:  # α is known only where an update shows it
        is_near = np.abs(expected - observed) < INTERPOLATION_ERROR * np.abs(observed - old)
        is_near |= hypothesis.alpha.clock is Clock.OWN_COUNT  # its neighbours say nothing
        is_unknown |= is_wrong & is_near & (np.bincount(groups, ~updates.is_plain, len(firsts)) > 0)
    if hypothesis.n > 1 or hypothesis.is_late or hypothesis.is_deferred:
        # After a truncation, some of a cell's updates may be left out, or see newer values.
        is_unknown |= is_wrong & has_optional & ((counts > 1) | _reads_new_values(updates)[firsts])
    expected = np.where(is_unknown, np.nan, expected)
    counts[is_left_out & is_wrong] = 0
    is_wrong &= ~is_unknown & ~is_left_out
    when, cells = updates.when[firsts], updates.cells[firsts]
    is_clear = np.abs(observed - old) > 2 * tolerances
    return ComparedValues(when, cells, old, expected, observed, is_wrong, is_clear, counts)


def _reads_new_values(updates: PlannedUpdates) -> np.ndarray:
    """Return whether the values of S′ changed in the same step as each update."""
    later = replace(updates.ahead, reads_late=not updates.ahead.reads_late)
    return (later.next_row != updates.ahead.next_row).any(axis=1)


def _apply_by_cell(
    updates: PlannedUpdates,
    rewards: np.ndarray,
    alpha: np.ndarray,
    groups: np.ndarray,
    old: np.ndarray,
) -> np.ndarray:
    """Return [cell, option]: the values after all their updates, whose targets are fixed."""
    hypothesis = updates.hypothesis
    values, spread = updates.next_terms
    values = values + spread * values_of(hypothesis.epsilon, updates)[:, None]
    discounts = np.broadcast_to(hypothesis.gamma**updates.horizons, alpha.shape)
    results = np.repeat(old[:, None], values.shape[1], axis=1)
    for turn in _turns(groups):
        terms = rewards[turn, None], discounts[turn, None], values[turn], alpha[turn, None]
        results[groups[turn]] = updates.new_values(results[groups[turn]], *terms)
    return results


def _apply_in_turn(updates: PlannedUpdates, rewards: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Return [update, 1]: the final values, where each target sees the updates before it."""
    hypothesis, history = updates.hypothesis, updates.history
    recording, ahead = history.recording, updates.ahead
    state_count = len(recording.starting_values)
    states = np.stack([recording.states[updates.origins], recording.next_states[updates.origins]])
    keys, places = np.unique(updates.when * state_count + states, return_inverse=True)
    here, there = places.reshape(states.shape)
    rows = history.rows(*np.divmod(keys, state_count))
    columns = updates.cells % history.width
    epsilon = values_of(hypothesis.epsilon, updates)
    for turn in _turns(updates.when):
        now = replace(ahead, when=ahead.when[turn], last=ahead.last[turn])
        now.next_row = rows[there[turn]]
        values, spread = updates.next_terms_of(now)
        is_open = (values != values[:, :1]).any(axis=1)
        value = np.where(is_open, np.nan, values[:, 0] + epsilon[turn] * spread[:, 0])
        place = here[turn], columns[turn]
        terms = rewards[turn], hypothesis.gamma, value, alpha[turn]
        rows[place] = updates.new_values(rows[place], *terms)
    return rows[here, columns][:, None]


def _turns(groups: np.ndarray) -> list[np.ndarray]:
    """Return the indices of each group's first member, then those of the second ones, and so on."""
    ranks = occurrences(groups)
    return np.split(np.argsort(ranks, kind="stable"), np.cumsum(np.bincount(ranks))[:-1])


def _compare_traces(updates: PlannedUpdates) -> ComparedValues:
    history = updates.history
    owners, cells, sizes, doubts = traces_at(history, updates.hypothesis, updates.when)
    is_visited = cells == updates.cells[owners]
    gains = sizes[is_visited]
    visited = _compare_updates(updates, gains)
    increments = (visited.expected - visited.old) / gains * (visited.updates > 0)
    doubts = doubts * np.abs(increments[owners])
    visited.is_wrong[np.abs(visited.expected - visited.observed) <= doubts[is_visited]] = False

    owners, cells, sizes = owners[~is_visited], cells[~is_visited], sizes[~is_visited]
    steps = updates.when[owners]
    old, observed = history.before(steps, cells), history.after(steps, cells)
    expected = old + increments[owners] * sizes
    tolerances = updates.tolerances(updates.rewards(1.0))[owners] * np.maximum(sizes, 1)
    tolerances += doubts[~is_visited]
    is_wrong = np.abs(expected - observed) > tolerances + 4 * history.relative_error * np.abs(old)
    is_wrong &= (sizes > DROPPED_TRACE) | (observed != old)
    others = (
        steps,
        cells,
        old,
        expected,
        observed,
        is_wrong,
        old != observed,
        np.zeros(len(steps), int),
    )
    return ComparedValues(*map(np.concatenate, zip(visited, others, strict=True)))


def _undue_changes(
    updates: PlannedUpdates, steps: np.ndarray, due: ComparedValues
) -> ComparedValues:
    history, hypothesis = updates.history, updates.hypothesis
    recording = history.recording
    steps, cells = history.changes_in(steps)
    size = recording.starting_values.size
    is_undue = ~np.isin(steps * size + cells, due.steps * size + due.cells, assume_unique=True)
    steps, cells = steps[is_undue], cells[is_undue]
    old, observed = history.before(steps, cells), history.after(steps, cells)

    margin = 0.0
    if hypothesis.method.family is Family.TRACES:  # traces that are too small to be followed
        margin = 1e-9 * np.abs(due.observed - due.old).max(initial=0, where=~due.is_wrong)
        margin += history.relative_error * np.abs(old)
    is_wrong = ~(np.abs(observed - old) <= margin) & np.isfinite(old)
    is_next_state = cells // recording.columns == recording.next_states[steps]
    is_wrong &= ~(is_next_state & recording.terminated[steps] & (observed == 0))  # as is right
    if also_changes := hypothesis.replaced("also_changes"):
        is_wrong &= ~also_changes(history, steps, cells)
    return ComparedValues(
        steps, cells, old, old, observed, is_wrong, old != observed, np.zeros(len(steps), int)
    )

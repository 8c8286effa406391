"""Reads values and policies from arrays, whose shape says what they hold."""

from typing import NamedTuple

import numpy as np

from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_note, report_skipped
from tdlab.io.text.table import listed
from tdlab.io.worlds.names import WorldNames
from tdlab.io.worlds.value_entries import (
    NOT_GIVEN,
    PROBABILITY,
    VALUE,
    number_in,
    report_idle_states,
    sum_error,
)
from tdlab.worlds.finite.finite_world import WHOLE_STATE, Entries, FiniteWorld
from tdlab.worlds.finite.graph import PROBABILITY_TOLERANCE
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.gym import GymDiscreteWorld

MAX_COMPARED_STATES = 1000


class Arrangement(NamedTuple):
    """What the entries of an array stand for."""

    by_action: bool  # its last axis is the action
    acting_only: bool  # it leaves out the states in which no action is taken


def _axes_of(world: FiniteWorld) -> tuple[int, ...]:
    """Return the shape in which a world's states lie, such as a grid's rows and columns."""
    shaped = Grid.or_none(world) or GymDiscreteWorld.or_none(world)
    return shaped.shape if shaped else (world.state_count,)


def _without_ones(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(length for length in shape if length != 1)


def arrangements_of(shape: tuple[int, ...], world: FiniteWorld) -> list[Arrangement]:
    """Return each way in which an array of this shape could hold a world's numbers."""
    actions = len(world.action_names)
    acting_count = int(world.model.acting.sum())
    found = []
    layouts = [(world.state_count,), _axes_of(world), (acting_count,)]
    if world.name_state((world.state_count - 1,)) == "end":  # which a user's own table lacks
        layouts.append((world.state_count - 1,))
    for states in layouts:
        for by_action in True, False:
            expected = (*states, actions) if by_action else states
            if _without_ones(shape) == _without_ones(expected):
                found.append(Arrangement(by_action, states == (acting_count,)))
    return list(dict.fromkeys(found))


def shape_error(shape: tuple[int, ...], world: FiniteWorld, probabilities: bool) -> InputError:
    states, actions = world.state_count, len(world.action_names)
    single = "action" if probabilities else "value"
    options = [f"{states:,} rows of {actions}", f"one {single} for each of the {states:,} states"]
    if len(axes := _axes_of(world)) > 1:
        options.append(f"the shape {axes} or {(*axes, actions)}")
    hint = " Transpose it, to have a row for each state." if shape == (actions, states) else ""
    return InputError(f"{world.title} needs {', or '.join(options)}; not the shape {shape}.{hint}")


def entries_of_array(
    array: np.ndarray, world: FiniteWorld, source: str, probabilities: bool
) -> Entries:
    """Convert an array of numbers, or for a policy perhaps of action numbers or names."""
    arrangement = _arrangement_of(array, world, probabilities)
    acting = world.model.acting
    rows = array.reshape(-1, len(world.action_names) if arrangement.by_action else 1)
    states = np.flatnonzero(acting) if arrangement.acting_only else np.arange(len(rows))
    note_numbered_states(states, world, source)
    if probabilities:
        rows, states = rows[acting[states]], states[acting[states]]  # the others have any filler
        if not arrangement.by_action:
            rows = _one_hot(rows[:, 0], states, world)
    numbers = np.full((world.state_count, rows.shape[1]), np.nan)
    numbers[states] = _as_floats(rows)
    if probabilities:
        _check_probabilities(numbers, world)
        numbers[~world.model.allowed()] = np.nan
        return world.entries_of(numbers)
    return _value_entries(numbers, world, source)


def _arrangement_of(array: np.ndarray, world: FiniteWorld, probabilities: bool) -> Arrangement:
    found = arrangements_of(array.shape, world)
    if not found:
        raise shape_error(array.shape, world, probabilities)
    if len(world.action_names) == 1:
        # A policy then has nothing to choose, and may be written as probabilities or as actions.
        is_probability = probabilities and array.dtype.kind in "fiub" and bool(np.any(array == 1))
        return found[0]._replace(by_action=is_probability)
    if len({arrangement.by_action for arrangement in found}) > 1:
        raise InputError(
            f"The shape {array.shape} could have an entry for each state, or a column for each "
            f"action. Give a flat list of {world.state_count:,}, or {world.state_count:,} rows."
        )
    return found[0]


def note_numbered_states(states: np.ndarray, world: FiniteWorld, source: str) -> None:
    """Point out the order of the rows if states are named by numbers, but are in another order."""
    names = [world.name_state((state,)) for state in states[:MAX_COMPARED_STATES].tolist()]
    numbers = [int(name) for name in names if name.isascii() and name.isdigit()]
    if numbers != sorted(numbers):
        report_note(
            f"{source}: the rows are taken to be the states {listed(names)}, in that order."
        )


def _as_floats(rows: np.ndarray) -> np.ndarray:
    if rows.dtype.kind in "fiub":
        return rows.astype(float)
    numbers = [number_in(str(cell)) for cell in rows.ravel().tolist()]
    return np.array(numbers, float).reshape(rows.shape)


def _one_hot(choices: np.ndarray, states: np.ndarray, world: FiniteWorld) -> np.ndarray:
    """Return the probabilities of a policy that is given as an action for each state."""
    names = WorldNames(world)
    actions = world.action_names
    words, first_places, places = np.unique(choices.astype(str), True, True)
    rows = np.full((len(words), len(actions)), np.nan)
    for row, word, first in zip(rows, words.tolist(), first_places, strict=True):
        # Numbers count the actions, even if their names are other numbers.
        is_index = choices.dtype.kind in "fiu" and choices[first] in range(len(actions))
        action = actions[int(choices[first])] if is_index else names.action(word)
        if action is not None:
            row[actions.index(action)] = 1
        elif word not in NOT_GIVEN:
            options = ", ".join(f"{number} ({name})" for number, name in enumerate(actions))
            state_name = world.name_state((int(states[first]),))
            raise InputError(
                f"{state_name} has the action {quoted(word)}, which is none of {options}."
            )
    return rows[places]


def _check_probabilities(numbers: np.ndarray, world: FiniteWorld) -> None:
    for state, action in np.argwhere((numbers < 0) | (numbers > 1))[:1].tolist():
        raise PROBABILITY.refusal(numbers[state, action]).about(world.name_state((state,)))
    for state, action in np.argwhere((numbers > 0) & ~world.model.allowed())[:1].tolist():
        action_name = quoted(world.action_names[action])
        raise InputError(f"{world.name_state((state,))} has no action {action_name}.")
    totals = np.nansum(numbers, axis=1)
    is_wrong = (abs(totals - 1) > PROBABILITY_TOLERANCE) & ~np.isnan(numbers).all(axis=1)
    for state in np.flatnonzero(is_wrong)[:1].tolist():
        raise sum_error(world.name_state((state,)), totals[state])


def _value_entries(numbers: np.ndarray, world: FiniteWorld, source: str) -> Entries:
    acting = world.model.acting
    by_action = numbers.shape[1] > 1
    is_used = world.model.allowed() if by_action else acting[:, None]
    for state, column in np.argwhere((abs(numbers) > VALUE.high) & is_used)[:1].tolist():
        raise VALUE.refusal(numbers[state, column]).about(world.name_state((state,)))
    has_unused = (np.isfinite(numbers) & (numbers != 0) & ~is_used).any(axis=1)

    def names_of(mask: np.ndarray) -> list[str]:
        return [world.name_state((state,)) for state in np.flatnonzero(mask).tolist()]

    report_idle_states(source, names_of(has_unused & ~acting))
    if names := names_of(has_unused & acting):
        report_skipped(source, f"some values of {listed(names)}", "those actions are illegal there")
    entries = world.entries_of(np.where(is_used, numbers, np.nan))
    if len(world.action_names) > 1:
        return entries
    # The value of the only action serves for V as well as for Q.
    return {key: {WHOLE_STATE: number} for key, row in entries.items() for number in row.values()}

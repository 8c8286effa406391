"""Reads values and policies from a table whose heading says what each column holds.

A wide table has a column for each action. A long one has a row for each state and action, as
tdlab's own export does.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_skipped
from tdlab.io.episodes.log_columns import heading_key
from tdlab.io.text import table
from tdlab.io.text.table import DelimitedTable, Heading
from tdlab.io.worlds.value_entries import EntryBuilder, is_number_or_gap
from tdlab.worlds.finite.finite_world import WHOLE_STATE
from tdlab.worlds.finite.grid import Grid

# What a column can hold, and the headings that mean it, as `heading_key` spells them.
KINDS = {
    "state": "state states s obs observation cell position index unnamed0",
    "row": "row",
    "column": "column col",
    "action": "action actions a policy bestaction move",
    "number": "value values v q vs qsa qvalue qvalues statevalue initial initialvalue "
    "probability prob p chance",
    "learner": "learner",
}
PANDAS_INDICES = ("index", "unnamed0")
KINDS_BY_KEY = {key: kind for kind, keys in KINDS.items() for key in keys.split()}
NUMBERED_ACTION = re.compile(
    r"(?:q|a|action)[ _]?(\d+)|q[ _](.+)|q\((?:s, ?)?(.+)\)", re.IGNORECASE
)


class _Columns(NamedTuple):
    """The indices of a table's columns, by what they hold."""

    by_kind: dict[str, int]
    by_action: dict[str, int]
    others: list[int]


def kind_of_heading(name: str) -> str | None:
    """Return what a heading such as "State" says its column holds, or None."""
    return KINDS_BY_KEY.get(heading_key(name))


def value_heading(text: str, builder: EntryBuilder) -> Heading | None:
    """Return the heading of a delimited table of values, or None if the text has none."""
    heading = table.find_heading(text, lambda names: _is_heading(names, builder), spaced=False)
    if heading is None:
        return None
    above = [line for number, line in table.opening_lines(text) if number < heading.line]
    first_cells = (re.split(f"[:={heading.delimiter}]", line)[0].strip('" ') for line in above)
    has_entry_above = any(builder.names.state(cell) is not None for cell in first_cells)
    return None if has_entry_above else heading


def _is_heading(names: list[str], builder: EntryBuilder) -> bool:
    if len(names) < 2 or any(re.search("[:=]", name.removeprefix("Unnamed:")) for name in names):
        return False
    first, *others = names
    is_corner = not first or kind_of_heading(first) is not None
    is_state = builder.names.state(first, by_number=False) is not None
    if not first and kind_of_heading(others[0]) == "state":  # as pandas' reset_index leaves it
        others = others[1:]
    if any(map(table.is_numeric, others)):
        are_actions = all(name in builder.names.actions for name in others)
        return is_corner and not is_state and (table.counts_from(others) or are_actions)
    if is_state:  # "s, left" is an entry of a policy, if a state is called s
        return (
            is_corner and any(map(kind_of_heading, others)) and not builder.names.action(others[0])
        )
    actions = [name for name in others if _action_of(name, builder, False)]
    # In a policy, a name and one action are an entry, whose state may be mistyped.
    has_actions = len(actions) > (1 if builder.probabilities else 0)
    return (
        is_corner
        or has_actions
        or any(kind_of_heading(name) for name in others if name not in actions)
    )


def _action_of(name: str, builder: EntryBuilder, counts_from_zero: bool) -> str | None:
    """Return the action that a heading names. "a1" is a number only if there is an "a0"."""
    action = builder.names.action(name, counts_from_zero)
    if action is None and (match := NUMBERED_ACTION.fullmatch(name)):
        action = builder.names.action(
            match[match.lastindex or 0], counts_from_zero or name[-1] == "0"
        )
    return action


def _columns_of(names: list[str], builder: EntryBuilder) -> _Columns:
    columns = _Columns({}, {}, [])
    counts_from_zero = any(re.fullmatch(r"\D*0", name) for name in names)
    is_series = names[1:] == ["0"] and len(builder.names.actions) > 1  # as pandas heads a Series
    has_every_action = {_action_of(name, builder, False) for name in names} >= set(
        builder.names.actions
    )
    for index, name in enumerate(names):
        kind = "number" if is_series and index else kind_of_heading(name)
        action = _action_of(name, builder, counts_from_zero)
        # "s" heads the states, unless it is south beside north, east and west.
        is_exact = name in builder.names.actions and not (index == 0 and kind == "state")
        if action and not is_series and (is_exact or not kind or (has_every_action and index)):
            found, key = columns.by_action, action
        elif kind:
            found, key = columns.by_kind, kind
        else:
            columns.others.append(index)
            continue
        if key in found:
            raise InputError(f"{quoted(names[found[key]])} and {quoted(name)} both head the {key}.")
        found[key] = index
    return columns


def read_table(text: str, heading: Heading, builder: EntryBuilder) -> None:
    """Add the rows of a table to `builder`."""
    cursor = builder.cursor
    cursor.line = heading.line
    columns = _columns_of(heading.names, builder)
    kinds = columns.by_kind
    states_in_order = None
    if not {"state", "row"} & set(kinds):
        if columns.others[:1] == [0]:
            kinds["state"] = columns.others.pop(0)
        elif _has_unheaded_states(text, heading):
            heading = heading._replace(names=["state", *heading.names])
            columns = _columns_of(heading.names, builder)
            kinds = columns.by_kind
        else:
            states_in_order = _states_in_order(DelimitedTable(text, heading, cursor), builder)
    if not columns.by_action and not {"number", "action"} & set(kinds) and len(columns.others) == 1:
        kinds["number"] = columns.others.pop()
    _check_columns(columns, heading, builder)
    _check_is_no_picture(text, heading, columns, builder)
    first_learner = None
    other_learners = []
    for line, cells in DelimitedTable(text, heading, cursor).rows(min_cells=2):
        cursor.line = line
        if "learner" in kinds:
            first_learner = first_learner or cells[kinds["learner"]]
            if cells[kinds["learner"]] != first_learner:
                other_learners.append(line)
                continue
        _check_other_cells(cells, columns, heading, builder)
        named = {kind: cells[index] for kind, index in kinds.items()}
        state = next(states_in_order) if states_in_order else _state_in(named, builder)
        for action, index in columns.by_action.items():
            builder.add(state, action, cells[index])
        if not columns.by_action:
            _read_long_row(state, named, builder)
    cursor.line = 0
    table.report_lines(cursor.source, other_learners, f"of another learner than {first_learner}")
    for index in columns.others:
        name = quoted(heading.names[index]) if heading.names[index] else index + 1
        report_skipped(cursor.source, f"column {name}", "it holds no action's numbers")


def _has_unheaded_states(text: str, heading: Heading) -> bool:
    """Return whether the first row is longer than the heading, or begins with a name."""
    lines = (line for number, line in table.opening_lines(text, 20) if number > heading.line)
    cells = next(filter(None, (table.cells_of(line, heading.delimiter) for line in lines)), [""])
    return any(cells[len(heading.names) :]) or not is_number_or_gap(cells[0])


def _states_in_order(numbers: DelimitedTable, builder: EntryBuilder) -> Iterator[int]:
    """Return the states of a table that names none, and so must have a row for each."""
    world = builder.world
    count = sum(1 for _ in numbers.rows())
    for states in range(world.state_count), np.flatnonzero(world.model.acting).tolist():
        if count == len(states):
            return iter(states)
    raise InputError(
        f"The table needs a column state, or a row for each of the {world.state_count:,} states."
    )


def _check_columns(columns: _Columns, heading: Heading, builder: EntryBuilder) -> None:
    """Require the columns that the table's form needs, and count the rest among the others."""
    kinds = columns.by_kind
    unused = ["row", "column"] if "state" in kinds else []
    if columns.by_action:
        unused += ["action", "number"]
    elif "number" not in kinds and not (builder.probabilities and "action" in kinds):
        actions = ", ".join(builder.names.actions)
        raise InputError(f"The table needs a column value, or a column for each of {actions}.")
    if "row" in kinds and not {"state", "column"} & set(kinds):
        raise InputError("The table has a column row, and needs one named column beside it.")
    columns.others.extend(kinds.pop(kind) for kind in unused if kind in kinds)


def _check_is_no_picture(
    text: str, heading: Heading, columns: _Columns, builder: EntryBuilder
) -> None:
    """Refuse numbered rows and columns in a grid's own shape, which may be V by row and column."""
    grid = Grid.or_none(builder.world)
    if grid is None or "state" not in columns.by_kind or grid.shape[0] == grid.state_count:
        return
    index = columns.by_kind["state"]
    numbered_columns = sum(name.isdigit() for name in heading.names)
    if numbered_columns == grid.shape[1] and heading_key(heading.names[index]) in PANDAS_INDICES:
        rows = DelimitedTable(text, heading, builder.cursor).rows()
        labels = [cells[index] for _, cells in islice(rows, grid.shape[0] + 1)]
        if len(labels) == grid.shape[0] and table.counts_from(labels):
            builder.cursor.line = heading.line
            raise InputError(
                "These rows could be the grid's rows, or its first states. For rows, save the "
                "table with a plain to_csv; for states, head their column state."
            )


def _check_other_cells(
    cells: list[str], columns: _Columns, heading: Heading, builder: EntryBuilder
) -> None:
    """Refuse numbers under an unknown heading, if that may be the mistyped name of an action."""
    if 0 < len(columns.by_action) < len(builder.names.actions):
        for index in columns.others:
            name = heading.names[index]
            if name and table.is_numeric(cells[index]):
                builder.cursor.line = heading.line
                actions = ", ".join(builder.names.actions)
                raise InputError(f"The heading {quoted(name)} is none of {actions}.")


def _state_in(named: dict[str, str], builder: EntryBuilder) -> int:
    return builder.state(
        named["state"] if "state" in named else f"({named['row']}, {named['column']})"
    )


def _read_long_row(state: int, named: dict[str, str], builder: EntryBuilder) -> None:
    """Add a row that has one number, or a policy's action. `named` has its cells by kind."""
    if "number" not in named:
        builder.choose(state, named["action"])
    elif named.get("action"):
        builder.add(state, named["action"], named["number"])
    elif builder.probabilities:
        builder.add_in_order(state, [named["number"]])
    else:
        builder.add(state, WHOLE_STATE, named["number"])

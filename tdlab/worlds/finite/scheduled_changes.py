"""Edits of a grid that changes at given steps of a run.

Its stages are the grid as it begins and as it is after each change. All have one size.
"""

from collections.abc import Sequence

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.parameter import Number
from tdlab.worlds.finite import grid_editing
from tdlab.worlds.finite.grid import Grid, ScheduledChange

MAX_CHANGES = 50
MAX_CHANGING_CELLS = 4 * 1024**2  # the number of cells times the number of changes
CHANGE_STEP = Number(
    name="step",
    title="After step",
    help="The world changes once a run has taken this many steps, over all its episodes.",
    default=1000,
    low=1,
    high=1e12,
    whole=True,
)


def check_change_count(count: int, shape: tuple[int, int]) -> None:
    """Raise `InputError` if a grid of this shape cannot have so many changes."""
    limit = min(MAX_CHANGES, MAX_CHANGING_CELLS // (shape[0] * shape[1]))
    if count > limit:
        raise InputError(f"A grid of this size can have {limit} scheduled changes, not {count}.")


def joined(stages: Sequence[Grid], steps: Sequence[int]) -> Grid:
    """Return the grid that begins as the first stage, and becomes the next after each step."""
    check_change_count(len(steps), stages[0].shape)
    pairs = zip(steps, stages[1:], strict=True)
    changes = tuple(ScheduledChange(step, stage.drawing) for step, stage in pairs)
    return stages[0].with_changes(changes=changes, is_stage_of_episodic_task=False)


def with_edited_stage(grid: Grid, step: int, edited: Grid) -> Grid:
    """Replace the stage that is in force after a step. The edit lasts until a later change of the
    same cell."""
    if not grid.changes:
        return edited
    old = grid.stages
    index = grid.stage_index(step)
    new = [*old[:index], edited]
    for earlier, later in zip(old[index:], old[index + 1 :], strict=False):
        new.append(_with_same_change(new[-1], earlier, later))
    new[0] = edited.with_changes(**new[0].drawing)  # The rest, as its policy, is for all stages.
    return joined(new, grid.change_steps)


def _with_same_change(grid: Grid, before: Grid, after: Grid) -> Grid:
    """Give a grid whatever `after` has in the places where it differs from `before`."""
    same_amounts = (before.amounts == after.amounts) | (
        np.isnan(before.amounts) & np.isnan(after.amounts)
    )
    same_cells = (before.tiles == after.tiles) & same_amounts
    same_winds = (before.wind == after.wind).all(axis=-1, keepdims=True)
    changed_edges = before.edges ^ after.edges
    jumps = dict(grid.jumps)
    for cell in before.jumps.keys() - after.jumps.keys():
        jumps.pop(cell, None)
    jumps.update(after.jumps.items() - before.jumps.items())
    changed = grid.with_changes(
        tiles=np.where(same_cells, grid.tiles, after.tiles),
        amounts=np.where(same_cells, grid.amounts, after.amounts),
        edges=grid.edges & ~changed_edges | after.edges & changed_edges,
        wind=np.where(same_winds, grid.wind, after.wind),
        jumps=jumps,
    )
    return grid_editing.without_broken_jumps(changed)


def with_change_after(grid: Grid, step: int) -> Grid:
    """Add a change that as yet changes nothing, unless there is one after this step."""
    if step in grid.change_steps:
        return grid
    steps = sorted([*grid.change_steps, step])
    return joined([grid.after_step(each) for each in (0, *steps)], steps)


def without_change(grid: Grid, step: int) -> Grid:
    """Remove the change after a step. Later ones still change the same cells."""
    index = grid.stage_index(step)
    undone = with_edited_stage(grid, step, grid.stages[index - 1])
    return undone.with_changes(changes=tuple(each for each in undone.changes if each.step != step))


def with_moved_change(grid: Grid, step: int, new_step: int) -> Grid:
    """Make a change happen after another step, between the changes before and after it."""
    steps = [new_step if each == step else each for each in grid.change_steps]
    if steps != sorted(set(steps)):
        raise InputError("A change must stay between the changes before and after it.")
    return joined(grid.stages, steps)


def resized(grid: Grid, size: tuple[int, int]) -> Grid:
    """Crop or extend every stage of a grid."""
    check_change_count(len(grid.changes), size)
    return joined([grid_editing.resized(stage, size) for stage in grid.stages], grid.change_steps)

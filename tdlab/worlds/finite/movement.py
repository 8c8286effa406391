"""Builds a grid's transition table, working out each move for all cells at once."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from tdlab.core.arrays import absent
from tdlab.worlds.finite.model import CONTINUES, OUTCOME, RESTARTS, TERMINATES, Model, new_model
from tdlab.worlds.finite.tiles import (
    COMPASS,
    DIRECTIONS,
    EXIT_ACTION,
    GUST_CHANGES,
    LOWER_EDGE,
    RIGHT_EDGE,
    Cell,
    Jumps,
    Tile,
    can_stand,
    is_terminal,
)


def build_grid_model(
    *,
    tiles: np.ndarray,
    rewards: np.ndarray,
    step_reward: float,
    bump_reward: float,
    jumps: Jumps,
    edges: np.ndarray,
    wind: np.ndarray,
    action_names: tuple[str, ...],
    directions: int,
    slip: float,
    gusts: bool,
) -> Model:
    """Return the model of a grid, given its layers and the reward of each cell.

    `directions` is 4 or 8. A move's number is gust × actions + action.
    """
    has_wind = bool(wind.any())
    gust_changes = GUST_CHANGES if gusts and has_wind else (0,)
    neighbours = neighbour_table(tiles, edges, with_diagonals=directions == 8 or has_wind)
    landings = _landings(neighbours, wind.reshape(-1, 2), action_names, gust_changes)
    moves, probabilities = move_distribution(action_names, directions, slip, len(gust_changes))
    jumping = np.ravel_multi_index(_rows_and_columns(jumps), tiles.shape)
    ends = _rows_and_columns(jump.to for jump in jumps.values())
    landings[jumping] = np.ravel_multi_index(ends, tiles.shape)[:, None]
    tiles = tiles.ravel()
    starts = np.flatnonzero(tiles == Tile.START).astype(np.uint32)
    by_landing = outcomes_of_landing(tiles, rewards.ravel())
    acting, terminal = can_stand(tiles), is_terminal(tiles)
    if EXIT_ACTION in action_names:
        is_exit_action = np.array(action_names) == EXIT_ACTION
        is_exit_move = np.tile(is_exit_action, len(gust_changes))
        outcomes = _outcomes_with_exits(by_landing, landings, is_exit_move, step_reward)
        legal = terminal[:, None] == is_exit_action
        acting, terminal = acting | terminal, np.zeros_like(terminal)
    else:
        outcomes, legal = by_landing.take(landings), absent(bool)
    move_names = np.tile(action_names, len(gust_changes))
    if bump_reward:
        stays = (landings == np.arange(tiles.size)[:, None]) & can_stand(tiles)[:, None]
        outcomes["reward"][stays & np.isin(move_names, COMPASS)] += bump_reward
    jump_rewards = np.array([jump.reward for jump in jumps.values()])
    outcomes["reward"][np.ix_(jumping, move_names != EXIT_ACTION)] = jump_rewards[:, None]
    return new_model(
        outcomes=outcomes,
        deviations=absent(),
        moves=moves,
        probabilities=probabilities,
        starts=starts,
        start_probabilities=np.ones(len(starts)) / max(1, len(starts)),
        legal=legal,
        acting=acting,
        terminal=terminal,
    )


def _rows_and_columns(cells: Iterable[Cell]) -> tuple[np.ndarray, ...]:
    return tuple(np.array(list(cells), int).reshape(-1, 2).T)


def outcomes_of_landing(tiles: np.ndarray, rewards: np.ndarray) -> np.ndarray:
    """Return, for each state, the outcome of any move that lands there."""
    outcomes = np.empty(tiles.size, OUTCOME)
    outcomes["to"] = np.arange(tiles.size)
    outcomes["reward"] = rewards
    outcomes["kind"] = CONTINUES
    outcomes["kind"][is_terminal(tiles)] = TERMINATES
    outcomes["kind"][tiles == Tile.CLIFF] = RESTARTS
    return outcomes


def _outcomes_with_exits(
    by_landing: np.ndarray, landings: np.ndarray, is_exit_move: np.ndarray, step_reward: float
) -> np.ndarray:
    """Return [state, move] of outcomes, where goals and holes take effect only on the exit action.

    Entering one is an ordinary step. An exit ends in the cell where it is taken. So does a move
    that is illegal in its state, so that no search of the table finds a path through it.
    """
    is_exit_cell = by_landing["kind"] == TERMINATES
    on_entry = by_landing.copy()
    on_entry["kind"][is_exit_cell] = CONTINUES
    on_entry["reward"][is_exit_cell] = step_reward
    on_exit = by_landing.copy()
    on_exit["kind"] = TERMINATES
    on_exit["reward"][~is_exit_cell] = 0.0
    outcomes = on_entry.take(landings)
    outcomes[:, is_exit_move] = on_exit[:, None]
    outcomes[is_exit_cell] = on_exit[is_exit_cell, None]
    return outcomes


def neighbour_table(tiles: np.ndarray, edges: np.ndarray, with_diagonals: bool) -> np.ndarray:
    """Return [down + 1, right + 1, state]: the state after trying to move one cell that way."""
    width = tiles.shape[1]
    here = np.arange(tiles.size, dtype=np.int32)
    free = tiles != Tile.WALL
    table = np.tile(here.reshape(tiles.shape), (3, 3, 1, 1))

    # An open way changes the state's number by 1 along a row, and by the width along a column.
    open_to_right = free[:, :-1] & free[:, 1:] & (edges[:, :-1] & RIGHT_EDGE == 0)
    table[1, 2, :, :-1] += open_to_right
    table[1, 0, :, 1:] -= open_to_right
    open_below = free[:-1] & free[1:] & (edges[:-1] & LOWER_EDGE == 0)
    row_step = open_below * np.int32(width)
    table[2, 1, :-1] += row_step
    table[0, 1, 1:] -= row_step
    table = table.reshape(3, 3, -1)
    if not with_diagonals:
        return table

    # A diagonal needs one open way round its corner. Against a flat wall it slides.
    for row, column in product((0, 2), (0, 2)):
        vertical, horizontal = table[row, 1], table[1, column]
        moves_vertically = vertical != here
        moves_horizontally = horizontal != here
        vertical_first = moves_vertically & (horizontal[vertical] != vertical)
        horizontal_first = moves_horizontally & (vertical[horizontal] != horizontal)
        slide = np.where(moves_vertically, vertical, horizontal)
        blocked = np.where(moves_vertically & moves_horizontally, here, slide)
        diagonal = here + (row - 1) * width + column - 1
        table[row, column] = np.where(vertical_first | horizontal_first, diagonal, blocked)
    return table


def _landings(
    neighbours: np.ndarray,
    wind: np.ndarray,
    action_names: tuple[str, ...],
    gust_changes: tuple[int, ...],
) -> np.ndarray:
    """Return [state, move]: the state in which the move lands."""
    windy = np.flatnonzero(wind[:, 0] | wind[:, 1])
    pushes = wind[windy]
    landings = np.empty((len(wind), len(gust_changes) * len(action_names)), np.int32)
    for move, (gust, name) in enumerate(product(gust_changes, action_names)):
        down, right = DIRECTIONS["stay" if name == EXIT_ACTION else name]
        landings[:, move] = neighbours[down + 1, right + 1]
        displacements = pushes + gust * np.sign(pushes) + (down, right)
        landings[windy, move] = _walk(neighbours, windy, displacements)
    return landings


def _walk(neighbours: np.ndarray, states: np.ndarray, displacements: np.ndarray) -> np.ndarray:
    """Cover each displacement a cell at a time, so that no wind blows the agent through a wall."""
    while displacements.any():
        steps = np.sign(displacements)
        states = neighbours[steps[:, 0] + 1, steps[:, 1] + 1, states]
        displacements = displacements - steps
    return states


def move_distribution(
    action_names: tuple[str, ...], directions: int, slip: float, gust_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the model's `moves` and `probabilities`. A slip turns to the next direction."""
    sideways = len(COMPASS) // directions
    turns = [(0, 1 - slip), (-sideways, slip / 2), (sideways, slip / 2)]
    branches = [
        (gust, turn, probability / gust_count)
        for gust in range(gust_count)
        for turn, probability in turns
        if probability > 0
    ]

    def move_number(name: str, gust: int, turn: int) -> int:
        if name in COMPASS:
            name = COMPASS[(COMPASS.index(name) + turn) % len(COMPASS)]
        return gust * len(action_names) + action_names.index(name)

    moves = [[move_number(name, gust, turn) for gust, turn, _ in branches] for name in action_names]
    of_move = [probability for _, _, probability in branches]
    of_exit = [1.0] + [0.0] * (len(branches) - 1)  # it neither slips nor feels the wind
    probabilities = [of_exit if name == EXIT_ACTION else of_move for name in action_names]
    return np.array(moves, np.uint32), np.array([probabilities])

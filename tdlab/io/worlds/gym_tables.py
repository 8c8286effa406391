"""Converts an environment whose transition table `P` can be trusted to a grid or a graph.

Gymnasium is optional, so an environment is typed as `Any`.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.global_generators import (
    preserving_global_generators,
)
from tdlab.io.worlds import gym_table_check
from tdlab.io.worlds.gym_copies import EnvironmentCopier
from tdlab.io.worlds.gym_spaces import action_names_of, first_number
from tdlab.io.worlds.gym_table_check import TableMismatch
from tdlab.io.worlds.transition_tables import (
    Outcomes,
    TransitionTable,
    check_size,
    graph_of,
    read_table,
)
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.grid import Grid, blank_grid
from tdlab.worlds.finite.model import RESTARTS, TERMINATES
from tdlab.worlds.finite.state_layout import StateLayout, state_axis
from tdlab.worlds.finite.tiles import Tile
from tdlab.worlds.gym_adapter import (
    GymAdapter,
    class_names,
    layers_of,
)
from tdlab.worlds.world import ANY_METHOD

# Taxi numbers its states by row, column, passenger and destination, the last varying fastest.
TAXI_LAYOUT = StateLayout(
    (
        state_axis("", ("to R", "to G", "to Y", "to B")),
        state_axis("", ("from R", "from G", "from Y", "from B", "aboard")),
        state_axis("Taxi's row", range(5), downward=True),
        state_axis("Taxi's column", range(5)),
    ),
    np.arange(500).reshape(5, 5, 5, 4).transpose(3, 2, 0, 1),
)


class TabularWorld(NamedTuple):
    """The world of an environment's table."""

    world: FiniteWorld
    knows_starts: bool  # if not, the world has every state that has actions as a start


def tabular_world(
    copier: EnvironmentCopier, title: str, uses_masks: bool | None
) -> TabularWorld | None:
    """Return the world of the environment's table, or None if it has no table.

    Raise `TableMismatch` if the table may not be what the environment does. If `uses_masks` is
    None, action masks count in every environment but Gymnasium's own.
    """
    env = copier.new_copy()
    inner = layers_of(env)[-1]
    if not isinstance(getattr(inner, "P", None), dict | list):
        return None
    action_names = action_names_of(env, title)
    gym_table_check.check_code(env)
    table = _table_of(inner, action_names)
    if uses_masks is None:  # Taxi's mask only marks the actions that change nothing.
        uses_masks = not gym_table_check.has_gymnasiums_step(env)
    elif uses_masks and "TaxiEnv" in class_names(inner):
        outcomes = {
            (state, action): each
            for (state, action), each in table.outcomes.items()
            if inner.action_mask(state)[action]
        }
        table = table._replace(outcomes=outcomes)

    adapter = GymAdapter(env, ((),))
    adapter.set_time_limit(gym_table_check.MAX_STEPS)
    with preserving_global_generators():
        own_limit = gym_table_check.check_steps(adapter, table, uses_masks)
        start_weights = gym_table_check.start_weights_of(adapter, len(table.states))
    knows_starts = start_weights is not None
    if start_weights is None:
        start_weights = np.zeros(len(table.states))
        start_weights[[state for state, _ in table.outcomes]] = 1.0
    grid = _equivalent_grid(inner, table, start_weights) if knows_starts else None
    world = grid or graph_of(table, start_weights, is_compact=False)
    if "TaxiEnv" in class_names(inner) and len(table.states) == TAXI_LAYOUT.states.size:
        world = world.with_changes(layout=TAXI_LAYOUT)
    max_steps = min(filter(None, [own_limit, copier.time_limit]), default=0)
    suggested = {ANY_METHOD: {"max_steps": max_steps, **table.suggestions()}}
    return TabularWorld(world.with_changes(title=title, suggested=suggested), knows_starts)


def _table_of(env: Any, action_names: tuple[str, ...]) -> TransitionTable:
    """Read the table of an environment, whose states and actions must be those of its spaces."""
    states = env.observation_space
    if (
        "Discrete" not in class_names(states)
        or first_number(states)
        or first_number(env.action_space)
    ):
        raise TableMismatch("its observations or actions are not numbered from 0")
    check_size(int(states.n), len(action_names))
    try:
        table = read_table(env.P, int(states.n))
    except InputError as error:
        raise TableMismatch(f"it is faulty ({str(error).rstrip('.')})") from None
    numbered_actions = tuple(f"a{action}" for action in range(len(action_names)))
    if table.states != tuple(map(str, range(states.n))) or table.actions != numbered_actions:
        raise TableMismatch("its states or actions are not those of the environment's spaces")
    return table._replace(actions=action_names)


def _equivalent_grid(env: Any, table: TransitionTable, start_weights: np.ndarray) -> Grid | None:
    """Return the map of FrozenLake or CliffWalking, if it behaves exactly as the table says."""
    if sorted(table.actions) != ["down", "left", "right", "up"]:
        return None
    if hasattr(env, "desc"):
        letters = np.asarray(env.desc)
        masks = [letters == b"S", letters == b"G", letters == b"H"]
        tiles = np.select(masks, [Tile.START, Tile.GOAL, Tile.HOLE])
        amounts = np.where(tiles == Tile.GOAL, 1.0, np.nan)
        step_reward = 0.0
    elif hasattr(env, "_cliff"):
        tiles = np.where(env._cliff, Tile.CLIFF, Tile.FLOOR)
        tiles.flat[np.flatnonzero(start_weights)] = Tile.START
        tiles[-1, -1] = Tile.GOAL
        amounts = np.where(tiles == Tile.CLIFF, -100.0, np.nan)
        step_reward = -1.0
    else:
        return None
    if tiles.ndim != 2 or tiles.size != len(table.states):
        return None
    grid = blank_grid(*tiles.shape).with_changes(
        tiles=tiles.astype(np.uint8), amounts=amounts, order=table.actions, step_reward=step_reward
    )
    # A slippery table lists the intended move between the two sideways ones.
    listed = env.P[int(start_weights.argmax())][0]
    slip = 1 - listed[1][0] if len(listed) == 3 else 0.0
    for candidate in dict.fromkeys([0.0, 2 / 3, round(slip, 12)]):
        slippery = grid.with_changes(slip=candidate)
        if _behaves_as(slippery, table, start_weights):
            return slippery
    return None


def _behaves_as(grid: Grid, table: TransitionTable, start_weights: np.ndarray) -> bool:
    model = grid.model
    for state, action in np.argwhere(model.allowed()).tolist():
        actual: Outcomes = defaultdict(float)
        branches = zip(model.moves[action], model.probabilities[0, action], strict=True)
        for move, probability in branches:
            reward, landing, kind = model.outcomes[state, move].item()
            next_state = model.starts[0] if kind == RESTARTS else landing
            actual[next_state, reward, kind == TERMINATES] += probability
        expected = table.outcomes.get((state, action), {})
        for outcome in {*actual, *expected}:
            if abs(actual[outcome] - expected.get(outcome, 0.0)) > 1e-12:
                return False
    starts = np.flatnonzero(start_weights)
    return np.array_equal(starts, model.starts) and np.ptp(start_weights[starts]) == 0

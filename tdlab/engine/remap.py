"""Carries what a learner has learned over to an edited world with other states or actions.

States are matched by cell or by name, and actions by name. What has no match keeps its initial
value.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.arrays import changing_arrays
from tdlab.engine.loop import EpisodeLoop
from tdlab.engine.step_log import StepLog
from tdlab.engine.value_functions import weights_of
from tdlab.policies.schedules import VisitSchedule
from tdlab.values.deep.deep_network import DeepNetwork
from tdlab.values.linear import Linear
from tdlab.values.network import Network
from tdlab.worlds.world import World

Approximator = TypeVar("Approximator", Linear, Network, DeepNetwork)
IndexPairs = Sequence[tuple[int, int]]  # (old index, new index)


def can_continue_under(before: RunConfig, after: RunConfig) -> bool:
    """Return whether a run that began under one configuration can continue under another."""
    if type(before.world) is not type(after.world):
        return False
    if before.algorithm != after.algorithm or before.scripted != after.scripted:
        return False
    if before.world.program is not after.world.program:
        return False
    if before.supports_features != after.supports_features:
        return True  # the edit itself changes the kind of value function, which is allowed
    return all(
        after.settings[name] == before.settings[name]
        for name, parameter in before.parameters.items()
        if not parameter.live and name in after.settings
    )


def same_value_function(before: RunConfig, after: RunConfig) -> bool:
    """Return whether two configurations have the same kind of value function and of features.

    An edit can make a world unsuitable for features, or give a chain a second axis.
    """
    if not (before.approximate and after.approximate):
        return before.approximate == after.approximate
    if before.value_function_kind != after.value_function_kind:
        return False
    if before.value_function_kind == "matrix":
        return before.world.feature_count == after.world.feature_count
    return len(before.world.plot_grid) == len(after.world.plot_grid)


def carry_over(
    before: RunConfig,
    old: tuple[EpisodeLoop, StepLog],
    after: RunConfig,
    new: tuple[EpisodeLoop, StepLog],
) -> None:
    """Copy the values, counts, curves and random generators of a learner into a newly built one."""
    old_loop, old_log = old
    new_loop, new_log = new
    states = before.world.common_states(after.world)
    actions = _common_actions(before.world, after.world)
    all_blocks = range(after.column_blocks)
    stored_blocks = all_blocks[1:] if after.components else all_blocks
    stored_columns = _common_columns(before, after, stored_blocks)

    source = weights_of(old_loop.value_function, settled=True)
    target = weights_of(new_loop.value_function)
    if not after.approximate:
        values = source.all_values().reshape(before.world.state_count, -1)
        _copy_entries(values, target.weights, states, stored_columns)
    elif same_value_function(before, after):
        _copy_weights(source, target, stored_columns)

    all_columns = _common_columns(before, after, all_blocks)
    _copy_entries(old_loop.step_sizes.counts, new_loop.step_sizes.counts, states, all_columns)
    old_epsilon, new_epsilon = old_loop.policy.epsilon, new_loop.policy.epsilon
    if isinstance(old_epsilon, VisitSchedule) and isinstance(new_epsilon, VisitSchedule):
        _copy_entries(old_epsilon.visits, new_epsilon.visits, states, [(0, 0)])
    _copy_entries(old_log.totals.low_visits, new_log.totals.low_visits, states, actions)
    _copy_entries(old_log.totals.high_visits, new_log.totals.high_visits, states, actions)
    old_arrays = _world_independent_arrays(old_loop, old_log)
    new_arrays = _world_independent_arrays(new_loop, new_log)
    for old_array, new_array in zip(old_arrays, new_arrays, strict=True):
        new_array[...] = old_array
    if type(old_loop.reward_curve) is type(new_loop.reward_curve):
        curves = map(changing_arrays, (old_loop.reward_curve, new_loop.reward_curve))
        for old_array, new_array in zip(*curves, strict=True):
            new_array[...] = old_array
    if (average_reward := new_loop.rule.average_reward()) is not None:
        average_reward[...] = old_loop.rule.average_reward()
    new_log.forget_recent()  # its state and action numbers have another meaning now


def _common_actions(before: World, after: World) -> IndexPairs:
    old_names = before.action_names
    return [
        (old_names.index(name), action)
        for action, name in enumerate(after.action_names)
        if name in old_names
    ]


def _common_columns(before: RunConfig, after: RunConfig, blocks: Sequence[int]) -> IndexPairs:
    """Match the columns of two arrays that hold these blocks of columns side by side."""
    actions = _common_actions(before.world, after.world)
    columns = []
    for position, block in enumerate(blocks):
        offsets = actions if after.is_by_action(block) else [(0, 0)]
        for old, new in offsets:
            columns.append((position * before.columns + old, position * after.columns + new))
    return columns


def _copy_entries(
    source: np.ndarray,
    target: np.ndarray,
    states: tuple[np.ndarray, np.ndarray],
    columns: IndexPairs,
) -> None:
    """Copy between [state, column] arrays, but not to or from the −∞ of an illegal action."""
    if not (source.size and target.size):  # counts are kept only for α = 1/N
        return
    old_states, new_states = states
    for old_column, new_column in columns:
        values = source[old_states, old_column]
        is_legal = np.isfinite(values) & np.isfinite(target[new_states, new_column])
        target[new_states[is_legal], new_column] = values[is_legal]


def _copy_weights(source: Approximator, target: Approximator, columns: IndexPairs) -> None:
    """Copy each column's weights as they are, so that the features stretch over the new size."""
    if isinstance(target, Network):  # all columns share its hidden layer
        target.weights[: target.layers.inputs] = source.weights[: target.layers.inputs]
    if isinstance(target, DeepNetwork):
        hidden_rows = target.layers.starts[2 * target.layers.depth]
        target.weights[:hidden_rows] = source.weights[:hidden_rows]
    for old_column, new_column in columns:
        weights = source.of_action(source.weights, old_column)
        target.of_action(target.weights, new_column)[...] = weights
    if isinstance(target, DeepNetwork):
        target.copy_to_target()


def _world_independent_arrays(loop: EpisodeLoop, step_log: StepLog) -> list[np.ndarray]:
    """Return the writable arrays whose shapes and meanings do not depend on the world."""
    generators = loop.env.rng, loop.policy.rng
    td_errors = step_log.totals.errors, step_log.totals.open_bin
    return list(changing_arrays((generators, loop.curve, loop.counters, td_errors, step_log.tally)))

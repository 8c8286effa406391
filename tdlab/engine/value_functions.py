"""Builds the value function for a configuration, and gets at the weights inside any of them."""

from collections.abc import Sized
from typing import Any, cast

import numpy as np

from tdlab.algorithms.support.episode_buffer import LONGEST_STORED_EPISODE
from tdlab.config.run_config import RunConfig
from tdlab.core.arrays import frozen
from tdlab.values.afterstate_table import AfterstateTable, new_afterstate_table
from tdlab.values.column_traces import (
    LINEAR_WITH_TRACES,
    TABLES_WITH_TRACES,
    new_column_traced_table,
    with_column_traces,
)
from tdlab.values.components import Components
from tdlab.values.counted_traces import CountedTraces
from tdlab.values.deep.deep_network import DeepNetwork, new_deep_network
from tdlab.values.deep.dense_layers import new_dense_layers
from tdlab.values.features.basis import Basis
from tdlab.values.features.coordinates import (
    Coordinates,
    StateRing,
    new_state_coordinates,
    new_state_numbers,
    new_state_ring,
)
from tdlab.values.features.dense_rbf import new_dense_rbf
from tdlab.values.features.feature_cache import OLDER
from tdlab.values.features.matrix import new_feature_matrix
from tdlab.values.features.rbf import new_rbf
from tdlab.values.features.series import new_series_basis
from tdlab.values.features.tiles import new_tiles
from tdlab.values.input_coding import new_input_coding
from tdlab.values.layers import new_layers
from tdlab.values.linear import Linear, new_linear, with_initial_weights
from tdlab.values.network import Network, new_network
from tdlab.values.table import new_table, new_traced_table
from tdlab.values.traced_linear import with_traces
from tdlab.values.value_function import ValueFunction
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.world import World


def new_value_function(config: RunConfig) -> Any:
    """The untrained value function, with a block of columns for each of the method's components."""
    components = config.method.components
    blocks = max(1, len(components))
    inner = _new_approximator(config, blocks) if config.approximate else _new_table(config, blocks)
    if not components:
        return inner
    acting = tuple(i * config.columns for i, component in enumerate(components) if component.acts)
    return Components(cast(ValueFunction, inner), counted(config.world, config.columns), acting)


def _new_table(config: RunConfig, blocks: int) -> Any:
    world = FiniteWorld.require(config.world)
    method = config.method
    start = world.starting_values(config.initial_value, config.learns_q)
    if method.uses_afterstates:
        assert world.afterstates is not None
        return new_afterstate_table(world.afterstates, np.where(world.model.legal, start, -np.inf))
    columns = counted(world, start.shape[1] * blocks)
    if method.learns_policy:  # The world's starting values are for the critic.
        legal = world.starting_values(0.0, True) > -np.inf
        start = np.where(legal, config.initial_value + _initial_preferences(config), -np.inf)
    if method.components:
        # State values are not −∞ where the first action is illegal.
        by_state = np.broadcast_to(world.starting_values(config.initial_value, False), start.shape)
        start = np.hstack([start if c.by_action else by_state for c in method.components])
        start = frozen(np.where(_starts_at_zero(config), 0.0, start))
    if world.program and not method.learns_policy:
        start = _recorded_start(world.program.starting_values, start, blocks)
    if method.traced and method.learns_policy:
        return new_column_traced_table(world.state_count, start, columns)
    if method.traced:
        return new_traced_table(world.state_count, start, config.replacing_traces, columns)
    return new_table(world.state_count, start, columns)


def _initial_preferences(config: RunConfig) -> np.ndarray:
    """Return preferences by action, with a mean of 0, whose softmax is the initial policy."""
    logarithms = np.log(config.settings.get("initial_policy") or np.ones(config.columns))
    return logarithms - logarithms.mean()


def _recorded_start(recorded: np.ndarray, default: np.ndarray, blocks: int) -> np.ndarray:
    """Return a program's starting values, [table, state, column], if they suit this table."""
    start = np.hstack([recorded[block % len(recorded)] for block in range(blocks)])
    if start.shape[1] != default.shape[1]:
        return default
    return frozen(np.where(np.isneginf(default), default, start))  # Illegal actions stay so.


def counted(world: World, count: int) -> Sized:
    """An object of this length, which tells a kernel how many actions or columns there are.

    A tuple's length is known when compiling, so loops over it unroll. Worlds that come with any
    number of actions get an array, and share one kernel in return for plain loops.
    """
    return tuple(range(count)) if world.has_few_action_counts else frozen(np.arange(count))


def _new_approximator(config: RunConfig, blocks: int) -> Any:
    world = config.world
    settings = config.settings
    columns = config.columns * blocks
    plot_grid = frozen(np.array(world.plot_grid or (world.state_count,)))
    axes = len(plot_grid)
    coordinates: Coordinates
    if config.value_function_kind == "matrix":
        coordinates = new_state_numbers(world.state_count)
    elif world.is_finite:
        coordinates = new_state_coordinates(world.plot_grid)
    elif config.method.stores_episodes:
        coordinates = new_state_ring(world.box, LONGEST_STORED_EPISODE)
    else:  # the ring must keep each state until its update
        coordinates = new_state_ring(world.box, config.method.update_delay(settings))
    if config.method.learns_from_minibatches:
        return _new_deep_network(config, coordinates, plot_grid)
    trace = settings.get("trace", "accumulating") if config.method.traced else ""
    if config.value_function_kind == "network":
        layers = new_layers(axes, columns, settings["units"], settings.get("centres", 0), blocks)
        return new_network(layers, coordinates, plot_grid, config.initial_value, trace)
    basis = _new_basis(config, axes, columns)
    start = np.where(_starts_at_zero(config), 0.0, config.initial_value)
    linear = new_linear(basis, coordinates, plot_grid, columns, start)
    if "initial_weights" in settings:
        linear = with_initial_weights(linear, settings["initial_weights"], _value_columns(config))
    if settings.get("initial_policy"):  # It is offered for tiles and bins, whose features are 1.
        linear = _with_weight_by_action(
            linear, _initial_preferences(config) / settings.get("tilings", 1)
        )
    if trace and config.method.learns_policy:
        return with_column_traces(linear)
    return with_traces(linear, config.replacing_traces) if trace else linear


def _new_deep_network(
    config: RunConfig, coordinates: Coordinates, plot_grid: np.ndarray
) -> DeepNetwork:
    settings = config.settings
    coding = new_input_coding(len(plot_grid), settings.get("centres", 0))
    layers = new_dense_layers(
        coding.input_count(), settings["units"], settings["layers"], config.columns
    )
    return new_deep_network(
        layers,
        coordinates,
        coding,
        plot_grid,
        has_unscaled_inputs=settings["inputs"] == "unscaled",
        start=config.initial_value,
        minibatch=settings["minibatch"],
        uses_adam=settings["optimiser"] == "adam",
    )


def _with_weight_by_action(linear: Linear, weights: np.ndarray) -> Linear:
    """Return a function whose first columns each start with one weight for all features."""
    initial = linear.basis.new_weights()
    for column, weight in enumerate(weights):
        linear.of_action(initial, column)[...] = weight
    return linear._replace(weights=initial.copy(), initial_weights=frozen(initial))


def _starts_at_zero(config: RunConfig) -> np.ndarray:
    """Return, for each stored column, whether it ignores the initial values."""
    flags = [component.starts_at_zero for component in config.components] or [False]
    return np.repeat(flags, config.columns)


def _value_columns(config: RunConfig) -> list[int]:
    """Return the stored columns that estimate returns, which an actor's, for example, do not."""
    are_values = [not component.factors for component in config.components] or [True]
    return np.flatnonzero(np.repeat(are_values, config.columns)).tolist()


def _new_basis(config: RunConfig, axes: int, columns: int) -> Basis:
    settings = config.settings
    if config.value_function_kind == "matrix":
        return new_feature_matrix(FiniteWorld.require(config.world).feature_matrix(), columns)
    if config.value_function_kind in ("polynomial", "fourier"):
        is_fourier = config.value_function_kind == "fourier"
        return new_series_basis(axes, columns, settings["order"], is_fourier)
    if config.value_function_kind == "rbf":
        new_basis = new_rbf if axes <= 2 else new_dense_rbf
        return new_basis(
            axes, columns, settings["centres"], settings["width"], settings["normalise"]
        )
    if config.value_function_kind == "tiles":
        return new_tiles(axes, columns, settings["tilings"], settings["tiles"])
    return new_tiles(axes, columns, 1, settings["bins"])  # a table over bins is a single tiling


def without_components(value_function: Any) -> Any:
    """The value function that holds all the blocks of columns side by side."""
    if isinstance(value_function, CountedTraces):
        return value_function.table
    return value_function.inner if isinstance(value_function, Components) else value_function


def weights_of(value_function: Any, settled: bool = False) -> Any:
    """The innermost value function, which holds the weights.

    Traces are applied lazily. If `settled`, the result has a copy of the weights with them applied.
    """
    inner = without_components(value_function)
    if isinstance(inner, LINEAR_WITH_TRACES):
        return inner.settled() if settled else inner.linear
    return inner.by_afterstate if isinstance(inner, AfterstateTable) else inner


def key_count(world: World, value_function: Any) -> int:
    """How many numbers can stand for a state in this value function."""
    if world.is_finite:
        return world.state_count
    holder = weights_of(value_function)
    coordinates = (
        holder.coordinates if isinstance(holder, DeepNetwork) else holder.cache.coordinates
    )
    return len(cast(StateRing, coordinates).states)


def copy_weights(value_function: Any) -> np.ndarray:
    """A copy of all that has been learned."""
    holder = weights_of(value_function, settled=True)
    return (
        holder.all_values() if isinstance(holder, TABLES_WITH_TRACES) else np.array(holder.weights)
    )


def put_weights(value_function: Any, weights: np.ndarray) -> None:
    """Replace the weights. The traces stay, and so do the states whose features are cached."""
    inner = without_components(value_function)
    if isinstance(inner, (*TABLES_WITH_TRACES, *LINEAR_WITH_TRACES)):
        inner.settle()
    holder = weights_of(inner)
    holder.weights[...] = weights
    if isinstance(holder, DeepNetwork):
        holder.copy_to_target()
    if isinstance(holder, Linear | Network):
        for slot, key in enumerate(holder.cache.keys[:OLDER].tolist()):
            if key >= 0:
                holder.load(key, slot)

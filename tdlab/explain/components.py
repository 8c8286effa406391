"""Tells which of a method's learned components a column of values belongs to.

Columns come in blocks of `config.columns`. Block 0 is what the policy acts on, and block i is the
i-th component. A method with one value function has only block 0.
"""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.spec import Component
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.tape.record import Update


class ValueBlock(NamedTuple):
    """The columns that hold one value function."""

    columns: slice
    by_action: bool  # otherwise it has one column, of state values


def component_of(config: RunConfig, column: int) -> Component | None:
    """Return the component that owns a column, or None for block 0."""
    block = column // config.columns
    return config.components[block - 1] if block > 0 else None


def incremented_component(config: RunConfig, column: int) -> Component | None:
    """Return the component that owns a column, if it learns by increments and has no target."""
    component = component_of(config, column)
    return component if component is not None and component.factors else None


def increment_of(config: RunConfig, update: Update) -> Component | None:
    """Return the component that describes an update, if that is an increment with no target."""
    component = component_of(config, update.action)
    if component and component.correction and update.factors:
        return component.correction
    return incremented_component(config, update.action)


def is_action_value(config: RunConfig, column: int) -> bool:
    """Return whether a column's values belong to an action, and not just to a state."""
    return config.is_by_action(column // config.columns)


def weight_column(config: RunConfig, column: int) -> int:
    """Return a column's index among the weights, which do not store block 0 beside components.

    Block 0 then stands for the first component.
    """
    return column - config.columns if column >= config.columns else column


def acts_on_values(config: RunConfig) -> bool:
    """Return whether block 0 estimates returns. An actor's preferences do not."""
    return not any(component.acts and component.factors for component in config.components)


def action_probabilities(config: RunConfig, preferences: np.ndarray) -> np.ndarray | None:
    """Return π(a | s) from block 0, shaped as that is, or None if the method has no actor.

    It is NaN for an illegal action, and in a state where the agent takes none.
    """
    if acts_on_values(config) or config.policy != "softmax":
        return None
    largest = np.fmax.reduce(preferences, axis=-1, keepdims=True)
    weights = np.exp((preferences - largest) / config.settings.get("temperature", 1.0))
    probabilities = weights / np.maximum(np.nansum(weights, axis=-1, keepdims=True), 1.0)
    if config.finite:
        probabilities[~config.world.model.acting] = np.nan
    return probabilities


def learns_values(config: RunConfig) -> bool:
    """Return whether anything that the method learns estimates returns."""
    return acts_on_values(config) or any(not each.factors for each in config.components)


def can_bootstrap(config: RunConfig) -> bool:
    """Return whether the method is known to use the last state's value in a truncated episode."""
    return learns_values(config) and not config.method.is_recorded


def require_value_block(config: RunConfig) -> ValueBlock:
    """Return where the method keeps its estimate of returns, or raise `InputError`.

    That is block 0, or for an actor-critic the critic.
    """
    if acts_on_values(config):
        return ValueBlock(slice(0, config.columns), config.learns_q)
    for block, component in enumerate(config.components, 1):
        if not component.factors:
            first = block * config.columns
            by_action = config.is_by_action(block)
            width = config.columns if by_action else 1
            return ValueBlock(slice(first, first + width), by_action)
    raise InputError("This method learns no value function, only components without a target.")

"""The best fit and the TD fixed point of a run that predicts state values with linear features."""

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.engine.value_functions import new_value_function, weights_of
from tdlab.solvers.bellman import Bellman
from tdlab.solvers.linear_prediction import LinearProblem, reward_process
from tdlab.solvers.results import LinearLimits, LinearSolution, value_error
from tdlab.values.linear import Linear
from tdlab.values.value_function import new_query_buffer

MAX_FEATURES = 2_000
MAX_MATRIX_ENTRIES = 4_000_000  # states × features


def why_no_limits(config: RunConfig) -> str:
    """Return why a run has no best fit and TD fixed point to show, or "" if it has them."""
    if not config.method.is_prediction or config.learns_q:
        return "it does not learn the state values of a given policy"
    if not config.approximate or config.value_function_kind == "network":
        return "it has no linear features"
    if not config.finite or not config.world.modelled:
        return "they need a finite world with a model"
    features = _blank_function(config).weight_count() // max(1, len(config.components))
    if features > MAX_FEATURES or features * config.world.state_count > MAX_MATRIX_ENTRIES:
        return (
            f"they are limited to {MAX_FEATURES:,} features, "
            f"and to {MAX_MATRIX_ENTRIES:,} states × features"
        )
    return ""


def linear_limits(config: RunConfig, distribution: np.ndarray, target: np.ndarray) -> LinearLimits:
    """Solve for them, given μ[state] and the target policy's probabilities [state, action]."""
    model = config.world.model
    bellman = Bellman(model)
    true_values = np.where(distribution > 0, bellman.evaluate(target, config.gamma).v, 0.0)
    if not np.isfinite(true_values).all():
        raise InputError("Some true values are not finite, so no weights can fit them. Lower γ.")
    features = _feature_matrix(config)
    offsets = config.initial_value * model.acting  # added to every value, whatever the weights

    def solution_of(weights: np.ndarray) -> LinearSolution:
        values = np.where(model.acting | model.terminal, features @ weights + offsets, np.nan)
        return LinearSolution(weights, values, value_error(values, true_values, distribution))

    problem = LinearProblem(features, distribution)
    transitions, rewards, _ = reward_process(bellman, target)
    rewards = rewards + config.gamma * (transitions @ offsets) - offsets
    fixed_point = problem.td_fixed_point(transitions, rewards, config.gamma)
    return LinearLimits(
        distribution,
        true_values,
        best_fit=solution_of(problem.best_fit(true_values - offsets)),
        td_fixed_point=None if fixed_point is None else solution_of(fixed_point),
    )


def _blank_function(config: RunConfig) -> Linear:
    return weights_of(new_value_function(config))


def _feature_matrix(config: RunConfig) -> np.ndarray:
    """Return φ as [state, feature], with zeros where no action is taken."""
    linear = _blank_function(config)
    query_buffer = new_query_buffer(linear, 1, linear.column_count())
    matrix = np.zeros((config.world.state_count, linear.of_action(linear.weights, 0).size))
    for state in np.flatnonzero(config.world.model.acting):
        query_buffer.state[0] = state
        matrix[state] = linear.of_action(linear.gradient_at(query_buffer, 0), 0).ravel()
    return matrix

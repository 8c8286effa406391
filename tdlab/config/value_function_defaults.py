"""Default settings under which each kind of function approximation learns well."""

from collections.abc import Mapping
from typing import Any

from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.values.features.gaussians import activations_on_grid, new_gaussian_basis
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.world import ANY_METHOD, World

# The fraction of a table's step size that suits each kind of value function.
ALPHA_FACTOR_OF_BINS = 0.2
ALPHA_FACTOR_OF_RBFS = 1 / 3  # which is then divided by φ·φ
ALPHA_FACTOR_OF_DENSE_FEATURES = 0.2  # likewise; every update moves the values of all states
ALPHA_FACTOR_OF_NETWORK = 0.064  # which is then divided by the number of hidden units
ALPHA_FACTOR_OF_NETWORK_TRACES = 0.2  # traces destabilise a network far more than linear features
MAX_ALPHA_OF_WHOLE_EPISODES = 0.05  # before those factors, as all an episode's updates push one way
MAX_STEPS_OF_NETWORK = 1000  # in a continuous world


def defaults_for_value_function(
    settings: Mapping[str, Any], world: World, method: AlgorithmSpec
) -> dict[str, Any]:
    """Return replacements for those of `settings` that suit a table but not this value function.

    An update moves a value by α δ φ·φ, so the table's α is divided by the typical φ·φ.
    """
    alpha = settings["alpha"]
    defaults: dict[str, Any] = {}
    if method.stores_episodes:
        alpha = min(alpha, MAX_ALPHA_OF_WHOLE_EPISODES)
        if "visits" in settings:  # as in gradient Monte Carlo, Sutton and Barto, section 9.3
            defaults["visits"] = "every"
    if settings["values"] == "network":
        return defaults | _defaults_for_network({**settings, "alpha": alpha}, world, method)
    # A critic, or TDC's estimate of δ, has the same features.
    if (method.learns_policy or method.is_prediction) and "beta" in settings:
        defaults["beta"] = _linear_step_size(settings["beta"], settings, world)
    return defaults | {"alpha": _linear_step_size(alpha, settings, world)}


def _linear_step_size(alpha: float, settings: Mapping[str, Any], world: World) -> float:
    """Return the step size for linear features that corresponds to a table's."""
    kind = settings["values"]
    axes = len(world.plot_grid)
    if kind == "tiles":
        return alpha / settings["tilings"]
    if kind == "table":
        return _to_one_digit(alpha * ALPHA_FACTOR_OF_BINS)
    factor = ALPHA_FACTOR_OF_DENSE_FEATURES
    if kind == "rbf":
        factor, squared_norm = ALPHA_FACTOR_OF_RBFS, _mean_squared_norm_of_rbfs(settings, axes)
    elif kind == "matrix":  # the largest, since the user's rows may differ by any factor
        rows = FiniteWorld.require(world).feature_matrix()
        squared_norm = float((rows * rows).sum(axis=1).max()) or 1.0
    elif kind == "fourier":  # the mean of a squared cosine is ½
        squared_norm = ((settings["order"] + 1) ** axes + 1) / 2
    else:  # the mean of x^2k over the unit interval is 1 / (2k + 1)
        squared_norm = sum(1 / (2 * k + 1) for k in range(settings["order"] + 1)) ** axes
    return min(1.0, _to_one_digit(alpha * factor / squared_norm))


def _mean_squared_norm_of_rbfs(settings: Mapping[str, Any], axes: int) -> float:
    """Return the mean of φ·φ over the state space, as the product of its means along the axes."""
    basis = new_gaussian_basis(settings["centres"], settings["width"], settings["normalise"])
    features = activations_on_grid(basis, 4 * basis.centres)
    return float((features * features).sum(axis=1).mean()) ** axes


def _defaults_for_network(
    settings: Mapping[str, Any], world: World, method: AlgorithmSpec
) -> dict[str, Any]:
    factor, factor_with_traces = world.network_alpha_factors
    if method.traced:
        factor = factor_with_traces * ALPHA_FACTOR_OF_NETWORK_TRACES
    alpha = settings["alpha"] * factor
    alpha = alpha * ALPHA_FACTOR_OF_NETWORK / max(settings["units"], 16)
    defaults = {"alpha": _to_one_digit(alpha)}
    if not world.is_finite:
        # A network's values all fall together, so optimistic initial values do not make it explore.
        defaults |= {"epsilon": 0.05, "max_steps": MAX_STEPS_OF_NETWORK}
        cap = settings.get("max_steps")
        world_cap = world.suggested.get(ANY_METHOD, {}).get("max_steps", 0)
        # A shorter cap that is part of the task stays, and so does an environment's own time limit.
        if cap and (cap == world_cap < MAX_STEPS_OF_NETWORK or not world.modelled):
            del defaults["max_steps"]
    return {name: value for name, value in defaults.items() if name in settings}


def _to_one_digit(number: float) -> float:
    """Round to one significant digit."""
    return float(f"{number:.0e}")

"""Builds the policy that a configuration asks for."""

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.arrays import absent
from tdlab.core.rng import new_rng
from tdlab.engine.value_functions import counted
from tdlab.policies.policy import Policy, new_policy
from tdlab.values.table import Table
from tdlab.worlds.finite.finite_world import FiniteWorld


def policy_for(config: RunConfig) -> Policy:
    """Return a new policy, whose random generator is not yet seeded."""
    actions = counted(config.world, len(config.world.action_names))
    world = FiniteWorld.or_none(config.world)
    if world is None:
        return new_policy(
            actions, config.schedule_settings, new_rng(), states=config.world.state_count
        )
    fixed_probs = None
    if config.policy == "optimal":
        # Imported here because scipy is slow to load, and most runs never need it.
        from tdlab.engine.optimal_policy import optimal_action_probs

        fixed_probs = optimal_action_probs(world, config.gamma)
    elif config.uses_fixed_policy:
        fixed_probs = world.fixed_probabilities()
    legal = world.model.legal
    return new_policy(
        actions, config.schedule_settings, new_rng(), legal, fixed_probs, world.state_count
    )


def probability_arguments(policy: Policy, learned: np.ndarray, legal: np.ndarray) -> tuple:
    """Return the arguments of the kernel `fill_probabilities`. The last one receives its result."""
    q = Table(np.where(legal, learned, -np.inf), absent(), policy.actions)
    return policy, q, np.flatnonzero(legal.any(axis=1)), np.zeros(legal.shape)

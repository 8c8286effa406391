"""Default step sizes of the policy-gradient methods, which depend on the size of the returns."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.worlds.finite.model import TERMINATES
from tdlab.worlds.world import World

# REINFORCE multiplies α by a whole return, so α must shrink with the number of rewards in one.
ALPHA_FOR_FINAL_REWARDS = 0.05
ALPHA_FOR_DISCOUNTED_REWARDS = 0.001
ALPHA_FOR_REWARDS_AT_EVERY_STEP = 0.0001


def actor_defaults(method: AlgorithmSpec, world: World) -> dict[str, Any]:
    """Return the defaults that depend on the world, for a method that learns a policy."""
    if not method.stores_episodes:
        return {}
    if world.is_continuing:
        return {"alpha": ALPHA_FOR_DISCOUNTED_REWARDS}
    if _rewards_only_at_the_end(world):
        return {"alpha": ALPHA_FOR_FINAL_REWARDS}
    return {"alpha": ALPHA_FOR_REWARDS_AT_EVERY_STEP}


def _rewards_only_at_the_end(world: World) -> bool:
    if "step_reward" in world.rules:  # which spares building a large grid's table
        return world.rules["step_reward"] == 0
    if not (world.is_finite and world.modelled):
        return False
    outcomes = world.model.outcomes
    return not np.any(outcomes["reward"][outcomes["kind"] != TERMINATES])


def with_alpha_as_beta(suggested: Mapping[str, Any]) -> dict[str, Any]:
    """Adapt a world's suggestions for any method, whose α is meant for values, to an actor's."""
    return {"beta" if name == "alpha" else name: value for name, value in suggested.items()}

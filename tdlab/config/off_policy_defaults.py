"""Default settings under which off-policy Monte Carlo learns, given the kind of world.

Control learns only from the tail of an episode in which every action was greedy. So it needs many
tails, and an action that has never been in one must not look best.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tdlab.core.catalogue import MAX_REWARD
from tdlab.worlds.world import World

STEP_CAP_WITHOUT_TERMINALS = 10
PESSIMISTIC_EPISODE_LENGTH = 1000  # Values start at the return of an episode of so many steps.
# The first returns on a grid are far too low, and a plain mean would never get over them.
ALPHA_WHERE_MOVES_COST = 0.1


def default_target(world: World) -> str:
    """Return the target policy: the world's own if it has one, and otherwise the greedy one."""
    return "fixed" if world.has_policy else "greedy"


def off_policy_defaults(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults that depend on the world. `given` may name the target policy."""
    defaults: dict[str, Any] = {}
    if world.is_continuing:
        defaults["max_steps"] = STEP_CAP_WITHOUT_TERMINALS
    is_control = given.get("target", default_target(world)) != "fixed"
    if is_control and world.view_kind == "grid" and world.modelled and len(world.model.starts):
        step_reward = float(np.median(world.model.outcomes["reward"][world.usual_start]))
        if step_reward < 0:
            long_return = PESSIMISTIC_EPISODE_LENGTH * step_reward
            rounded_return = float(f"{long_return:.0e}")  # to one significant digit
            defaults["initial"] = max(-MAX_REWARD, rounded_return)
            defaults["alpha"] = ALPHA_WHERE_MOVES_COST
    return defaults

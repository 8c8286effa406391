"""The parameters under which a grid with continuous motion is learned well."""

from typing import Any

import numpy as np

from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.world import ANY_METHOD, Suggestions

# A grid's other suggestions, such as step sizes, are meant for a table and for whole moves.
KEPT_SUGGESTIONS = ("gamma", "temperature")
MOST_FEATURES_PER_AXIS = 100
STEP_CAP = 5000
# Where steps are free, values start at this share of the best reward. From 0, the first reward
# would leak through the walls, and hold a greedy agent against one of them.
OPTIMISM = 0.2


def continuous_suggestions(grid: Grid) -> Suggestions:
    """Return suggestions that follow from a grid's size, its rewards and its own suggestions."""
    own = grid.suggested.get(ANY_METHOD, {})
    side = max(grid.shape)
    shared: dict[str, Any] = {
        "centres": min(max(2 * side + 1, 10), MOST_FEATURES_PER_AXIS),
        "width": 1.0,
        "normalise": False,
        "tiles": min(max(side, 8), MOST_FEATURES_PER_AXIS),
        "bins": min(2 * side, MOST_FEATURES_PER_AXIS),
        # These are stated, so that a saved file keeps them whatever the rewards have become.
        "initial": 0.0,
        "max_steps": 0,
        "discounted": False,  # γ^t would let an actor learn next to nothing from a long walk
        **{name: own[name] for name in KEPT_SUGGESTIONS if name in own},
    }
    if grid.is_continuing:
        return {ANY_METHOD: shared}
    shared["max_steps"] = max(STEP_CAP, 4 * grid.tiles.size)
    best_reward = float(np.fmax.reduce(grid.amounts, None, initial=0.0))
    if grid.step_reward < 0 or not best_reward:
        # Monte Carlo methods learn from whole returns, which a short cap keeps from swamping them.
        cap = {"max_steps": 10 * side}
        reinforce = {"alpha": 0.0002, "baseline": True, **cap}
        return {ANY_METHOD: shared, "mc-control": cap, "reinforce": reinforce}
    actor = {"alpha": min(0.2 / best_reward, 1.0), "initial": 0.0}
    return {
        ANY_METHOD: {**shared, "initial": OPTIMISM * best_reward},
        "mc-control": {"alpha": 0.005, "initial": 0.0, "max_steps": 50 * side},
        "reinforce": {**actor, "baseline": True},
        "actor-critic": actor,
    }

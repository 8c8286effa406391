"""The parameters under which a grid with continuous motion is learned well."""

from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.world import ANY_METHOD, Suggestions

# A grid's other suggestions, such as step sizes, are meant for a table and for whole moves.
KEPT_SUGGESTIONS = ("gamma", "temperature")


def continuous_suggestions(grid: Grid) -> Suggestions:
    """Return suggestions that follow from a grid's size, its rewards and its own suggestions."""
    own = grid.suggested.get(ANY_METHOD, {})
    kept = {name: own[name] for name in KEPT_SUGGESTIONS if name in own}
    side = max(grid.shape)
    sizes = {"centres": min(max(2 * side + 1, 10), 100), "width": 1.0, "normalise": False}
    return {ANY_METHOD: {**sizes, "max_steps": 5000, **kept}}

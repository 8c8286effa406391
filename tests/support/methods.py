"""Runs for the tests that go through every method."""

import tdlab
from tdlab.core.registry import ALGORITHMS
from tests.support.worlds import grid

ENDLESS = grid("S... .... .... ...R", slip=0.2)


def suitable_run(world, algorithm, **given):
    """A run in this world, or for a method of the average reward, on a grid with no goal."""
    if not ALGORITHMS[algorithm].load().maximises_average_reward:
        return tdlab.Run(world, algorithm, **given)
    given = {name: value for name, value in given.items() if name not in ("gamma", "size")}
    return tdlab.Run(ENDLESS, algorithm, **{"max_steps": 20, **given})

"""Runs for the tests that go through every method."""

import tdlab
from tdlab.core.registry import ALGORITHMS
from tests.support.worlds import grid

ENDLESS = grid("S... .... .... ...R", slip=0.2)
SMALL_DQN = {"minibatch": 2, "units": 4, "layers": 1, "warm_up": 0}  # quick to interpret


def suitable_run(world, algorithm, **given):
    """A run in this world, or for a method of the average reward, on a grid with no goal."""
    if ALGORITHMS[algorithm].load().learns_from_minibatches:
        world = {"tic-tac-toe": "track"}.get(world, world)  # its network needs coordinates
        given = {**SMALL_DQN, **given}
    if not ALGORITHMS[algorithm].load().maximises_average_reward:
        return tdlab.Run(world, algorithm, **given)
    given = {name: value for name, value in given.items() if name not in ("gamma", "size")}
    return tdlab.Run(ENDLESS, algorithm, **{"max_steps": 20, **given})

"""Approximates the optimal values of a grid with continuous motion.

Values jump at a wall, so interpolating between points would let them leak through it. Instead each
cell is divided into small squares, and a state counts as the centre of its square.
"""

import numpy as np
from scipy import ndimage, sparse

from tdlab.solvers.continuous_reference import expected_rewards, value_iteration
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid

DIVISIONS = (8, 4, 2)  # of a cell's side. They are even, so that half a cell is whole squares.
MOST_SQUARES = 16_000  # but for the coarsest division
# Under slip or gusts, each square is sampled repeatedly until there are this many. With few
# samples, the best action would often be just the luckiest.
SAMPLED_STATES = 12_000


def grid_reference_values(world: ContinuousGrid, gamma: float) -> np.ndarray:
    """Return the optimal action values as [plot point along each axis, action].

    Walls, cliffs and goals get the values of the nearest open place, so that charts stay smooth.
    """
    is_open_cell = world.terrain.acting_cells[::-1].T  # [x, y]
    cell_count = np.count_nonzero(is_open_cell)
    if not cell_count:
        return np.zeros((*world.plot_grid, len(world.action_names)))
    division = next((n for n in DIVISIONS if cell_count * n * n <= MOST_SQUARES), DIVISIONS[-1])
    is_open = is_open_cell.repeat(division, axis=0).repeat(division, axis=1)
    centres = (np.argwhere(is_open) + 0.5) / division
    nearest_open = ndimage.distance_transform_edt(
        ~is_open, return_distances=False, return_indices=True
    )
    numbers = (np.cumsum(is_open) - 1).reshape(is_open.shape)[tuple(nearest_open)]

    def square_at(points: np.ndarray) -> np.ndarray:
        indices = np.minimum((points * division).astype(int), np.array(is_open.shape) - 1)
        return numbers[tuple(indices.T)]

    count = len(centres)
    has_branches = world.grid.slip or world.grid.gusts
    repeats = max(1, SAMPLED_STATES // count) if has_branches else 1
    rewards, matrices = [], []
    for action in range(len(world.action_names)):
        sampled = world.outcomes_from(centres.repeat(repeats, axis=0), action)
        outcomes = sampled._replace(
            origins=sampled.origins // repeats, probabilities=sampled.probabilities / repeats
        )
        weights = np.where(outcomes.terminated, 0.0, outcomes.probabilities)
        ends = outcomes.origins, square_at(outcomes.next_states)
        rewards.append(expected_rewards(outcomes))
        matrices.append(sparse.csr_array((weights, ends), shape=(count, count)))
    q = value_iteration(np.array(rewards), matrices, gamma)
    return q.T[square_at(world.points())].reshape(*world.plot_grid, -1)

"""Approximates a two-dimensional continuous world's optimal values by value iteration on a grid."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tdlab.worlds.continuous.continuous_world import ContinuousWorld, Outcomes

TOLERANCE = 1e-4  # the largest change in a sweep at which the values count as converged
MAX_SWEEPS = 3000
# A value is unbounded if the last sweep changed it by this fraction of the median reward.
UNBOUNDED_DRIFT = 0.5


def reference_values(world: ContinuousWorld, gamma: float) -> np.ndarray:
    """Return the optimal action values as [plot point along each axis, action].

    Next states are interpolated bilinearly, and noise is averaged over a few stratified samples.
    """
    refinement = world.reference_refinement
    shape = tuple((points - 1) * refinement + 1 for points in world.plot_grid)
    states = world.points(shape)
    outcomes = [world.outcomes_from(states, action) for action in range(len(world.action_names))]
    rewards = np.array([expected_rewards(each) for each in outcomes])
    matrices = [_transition_matrix(each, world, shape) for each in outcomes]
    q = value_iteration(rewards, matrices, gamma)
    return q.T.reshape(*shape, -1)[::refinement, ::refinement].copy()


def expected_rewards(outcomes: Outcomes) -> np.ndarray:
    """Return the mean reward from each state."""
    return np.bincount(outcomes.origins, outcomes.probabilities * outcomes.rewards)


def value_iteration(
    rewards: np.ndarray, matrices: Sequence[sparse.csr_array], gamma: float
) -> np.ndarray:
    """Return the optimal values as [action, state], given such rewards and [from, to] matrices.

    Values that grow without bound are ±∞, as where γ is 1 and the goal cannot be reached.
    """
    values = np.zeros(rewards.shape[1])
    for _ in range(MAX_SWEEPS):
        q = gamma * np.array([matrix @ values for matrix in matrices]) + rewards
        new_values = q.max(axis=0)
        change = new_values - values
        values = new_values
        if np.abs(change).max() < TOLERANCE:
            break
    # With sparse rewards the median is 0, and the largest reward gives the scale.
    reward_scale = np.median(np.abs(rewards)) or np.abs(rewards).max()
    unbounded = np.abs(change) > max(UNBOUNDED_DRIFT * reward_scale, TOLERANCE)
    q[:, unbounded] = np.copysign(np.inf, change[unbounded])
    return q


def _transition_matrix(
    outcomes: Outcomes, world: ContinuousWorld, shape: tuple[int, ...]
) -> sparse.csr_array:
    """Return [from, to] weights that spread each next state over the four grid points around it."""
    low, high = np.array(world.box).T
    last = np.array(shape) - 1
    positions = np.clip((outcomes.next_states - low) / (high - low) * last, 0, last)
    cells = np.minimum(positions.astype(int), last - 1)
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
    weights = np.abs(1 - corners - (positions - cells)[:, None]).prod(axis=2)
    weights *= np.where(outcomes.terminated, 0.0, outcomes.probabilities)[:, None]
    rows = np.repeat(outcomes.origins, len(corners))
    columns = (cells[:, None] + corners) @ (shape[1], 1)
    size = shape[0] * shape[1]
    return sparse.csr_array((weights.ravel(), (rows, columns.ravel())), shape=(size, size))

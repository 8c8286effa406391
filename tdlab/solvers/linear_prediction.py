"""The best that linear prediction can do, and where TD ends up: Sutton and Barto, chapter 9."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from tdlab.solvers.bellman import Bellman

# With this chance of ending in each step, one linear system gives the shares of the visits in an
# episode, and also the stationary distribution of a chain that never ends.
LEAK = 1e-11
LONGEST_SUMMED_EPISODE = 2_000  # A higher step cap is taken to cut off nothing.
RANK_TOLERANCE = 1e-10  # relative to the largest singular value
RESIDUAL_TOLERANCE = 1e-7


class RewardProcess(NamedTuple):
    """The Markov reward process that a policy makes of a world."""

    transitions: sparse.csr_array  # [state, next state]; what a row lacks of 1 ends the episode
    rewards: np.ndarray  # [state]: the expected reward
    starts: np.ndarray  # [state]: the probability that an episode begins there


def reward_process(bellman: Bellman, policy: np.ndarray) -> RewardProcess:
    """Return the process of a policy, whose probabilities are [state, action]."""
    chain = bellman.chain(policy)
    states, start = slice(bellman.states), [bellman.start_node]
    from_start = chain.transitions[start][:, states]
    from_states = chain.transitions[states]
    transitions = from_states[:, states] + from_states[:, start] @ from_start
    return RewardProcess(transitions.tocsr(), chain.rewards[states], from_start.toarray()[0])


def state_distribution(process: RewardProcess, step_cap: int = 0) -> np.ndarray:
    """Return μ: the share of all steps that is taken in each state, as in equation 9.3."""
    backward = process.transitions.T.tocsr()
    if 0 < step_cap <= LONGEST_SUMMED_EPISODE:
        visits = present = process.starts
        for _ in range(step_cap - 1):
            present = backward @ present
            visits = visits + present
    else:
        system = sparse.eye_array(len(process.starts)) - (1 - LEAK) * backward
        visits = np.maximum(spsolve(system.tocsc(), process.starts), 0.0)
    return visits / visits.sum()


class LinearProblem:
    """Fits φ · w to values, with each state's error weighted by a distribution.

    Features may depend on each other, as Baird's do, or nearly so, as high powers do. So both
    solutions are found in an orthonormal basis, and have the shortest weights that give them.
    """

    def __init__(self, features: np.ndarray, distribution: np.ndarray) -> None:
        """`features` is [state, feature]."""
        self._distribution = distribution
        weighted = np.sqrt(distribution)[:, None] * features
        _, singular_values, directions = np.linalg.svd(weighted, full_matrices=False)
        is_kept = singular_values > RANK_TOLERANCE * singular_values[0]
        self._to_weights = directions[is_kept].T / singular_values[is_kept]
        self._basis = features @ self._to_weights

    def best_fit(self, values: np.ndarray) -> np.ndarray:
        """Return the weights that minimise the mean squared error from these values."""
        return self._to_weights @ (self._basis.T @ (self._distribution * values))

    def td_fixed_point(
        self, transitions: sparse.csr_array, rewards: np.ndarray, gamma: float
    ) -> np.ndarray | None:
        """Return weights at which TD(0)'s expected update is 0, or None if there are none."""
        weighted = self._basis.T * self._distribution
        a = weighted @ (self._basis - gamma * (transitions @ self._basis))
        b = weighted @ rewards
        # In this basis the scale of A is 1, so a small singular value is rounding error.
        left, singular_values, right = np.linalg.svd(a)
        is_kept = singular_values > RANK_TOLERANCE
        solution = right[is_kept].T @ (left[:, is_kept].T @ b / singular_values[is_kept])
        if np.linalg.norm(a @ solution - b) > RESIDUAL_TOLERANCE * (1 + np.linalg.norm(b)):
            return None
        return self._to_weights @ solution

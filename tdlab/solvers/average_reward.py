"""The gain and the differential values of a task that never ends: Sutton and Barto, section 10.3.

Both are limits of discounted values as γ approaches 1. That also serves a policy that has several
recurrent classes, or a periodic one.
"""

from dataclasses import replace

import numpy as np

from tdlab.solvers.bellman import WARM_START_GAMMA, Bellman
from tdlab.solvers.markov_chain import MarkovChain, chain_values, expected_returns
from tdlab.solvers.results import Solution

NEARLY_ONE = 1 - 1e-9  # a discount whose horizon is far longer than any chain takes to mix


def best_policy(bellman: Bellman, epsilon: float) -> np.ndarray:
    """Return the ε-greedy policy of the largest gain, as [state, action] probabilities."""
    return bellman.epsilon_greedy(bellman.optimise(WARM_START_GAMMA, epsilon).best, epsilon)


def gain_of(bellman: Bellman, policy: np.ndarray) -> float:
    """Return a policy's reward per step in the long run, from the start states."""
    chain = bellman.chain(policy)
    return float(_gains(chain)[bellman.start_node])


def differential_solution(
    bellman: Bellman, policy: np.ndarray, like: np.ndarray | None = None
) -> Solution:
    """Return a policy's differential values.

    Their mean under that policy is 0, or else that of the action values `like`.
    """
    chain = bellman.chain(policy)
    gains = _gains(chain)
    excess = chain._replace(rewards=np.where(chain.takes_step, chain.rewards - gains, 0.0))
    values = expected_returns(excess, NEARLY_ONE)
    values -= _long_run_mean(chain, values)  # the rounding of the gains shifts all values alike
    if like is not None:
        state_values = np.append(np.nansum(policy * like, axis=1), [0.0, 0.0])
        values += _long_run_mean(chain, state_values)
    solution = bellman.solution_of(policy.argmax(axis=1), chain, values, 1.0)
    gain_by_state = np.where(bellman.model.acting, gains[: bellman.states], 0.0)
    return replace(solution, q=solution.q - gain_by_state[:, None])


def _gains(chain: MarkovChain) -> np.ndarray:
    """Return each node's gain. Averaging twice removes what the first steps add to the mean."""
    return _long_run_mean(chain, _long_run_mean(chain, chain.rewards))


def _long_run_mean(chain: MarkovChain, by_node: np.ndarray) -> np.ndarray:
    """Return for each node the mean of a quantity over the steps that follow it."""
    rewards = np.where(chain.takes_step, by_node, 0.0)
    sums, steps = chain_values(chain._replace(rewards=rewards), NEARLY_ONE)
    return sums / np.maximum(steps, 1.0)

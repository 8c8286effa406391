"""Exact policy evaluation and policy iteration: Sutton and Barto, sections 4.1 to 4.3."""

import numpy as np
from scipy import sparse

from tdlab.jit import kernels
from tdlab.solvers.markov_chain import (
    VANISHING_DISCOUNT,
    MarkovChain,
    chain_values,
    expected_returns,
)
from tdlab.solvers.reachability import distances, leads_to, move_graph
from tdlab.solvers.results import Solution
from tdlab.solvers.sweeps import Sweeper, sweep_improvements
from tdlab.worlds.finite.model import RESTARTS, TERMINATES, Model

WARM_START_GAMMA = 1 - 1e-7  # an undiscounted problem is first solved with this discount
WORTH_COMPILING = 100_000  # states × iterations, after which compiled sweeps repay their start-up


class Bellman:
    """Solves the Bellman equations of a finite model.

    The unknowns are the values of *nodes*: the states, then a node that leads to the start states,
    and then one for termination. A `policy` is an array [state, action] of probabilities, and
    `best` is an array [state] of greedy actions.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.states = model.state_count
        self.actions = model.action_count
        self.start_node = self.states
        self.end_node = self.states + 1
        self.nodes = self.states + 2
        kinds = model.outcomes["kind"]
        self.successors = np.select(  # [state, move]: the next node
            [kinds == TERMINATES, kinds == RESTARTS],
            [np.int32(self.end_node), self.start_node],
            model.outcomes["to"].astype(np.int32),
        )
        self.rewards = np.ascontiguousarray(model.outcomes["reward"])
        self.acting = np.flatnonzero(model.acting)
        self.allowed = model.allowed()

    def action_values(self, values: np.ndarray, gamma: float) -> np.ndarray:
        """Return Q as [action, acting state], by one backup from the nodes' values."""
        states, model = self.acting, self.model
        discounted_next = gamma * values[self.successors[states]] if gamma else 0.0
        targets = (self.rewards[states] + discounted_next).T  # [move, acting state]
        q = np.zeros((self.actions, len(states)))
        with np.errstate(invalid="ignore"):  # ∞ − ∞ is NaN, as it should be
            for probabilities, moves in zip(model.probabilities.T, model.moves.T, strict=True):
                is_shared = probabilities.shape[1] == 1
                q += (probabilities if is_shared else probabilities[:, states]) * targets[moves]
        return np.where(self.allowed[states].T, q, np.nan)

    def chain(self, policy: np.ndarray) -> MarkovChain:
        """Return the Markov reward process that a policy makes of the model."""
        model = self.model
        policy = np.where(self.allowed, policy, 0.0)
        move_probabilities = np.zeros(model.outcomes.shape)
        for (action, k), move in np.ndenumerate(model.moves):
            move_probabilities[:, move] += policy[:, action] * model.probabilities[:, action, k]
        sources, moves = np.nonzero(move_probabilities)
        starts = model.starts.astype(int)
        probabilities = np.append(move_probabilities[sources, moves], model.start_probabilities)
        targets = np.append(self.successors[sources, moves], starts)
        sources = np.append(sources, np.full(len(starts), self.start_node))
        shape = (self.nodes, self.nodes)
        transitions = sparse.csr_array((probabilities, (sources, targets)), shape=shape)
        return MarkovChain(
            transitions=transitions,
            rewards=np.append((move_probabilities * self.rewards).sum(axis=1), [0.0, 0.0]),
            takes_step=np.append(model.acting, [False, False]),
            can_terminate=np.diff(transitions.indptr) == 0,
            planar=len(model.probabilities) == 1,  # only a grid's cells share their probabilities
        )

    def evaluate(self, policy: np.ndarray, gamma: float) -> Solution:
        """Return a policy's values."""
        chain = self.chain(policy)
        return self.solution_of(policy.argmax(axis=1), chain, expected_returns(chain, gamma), gamma)

    def episode(self, policy: np.ndarray) -> tuple[float, float]:
        """Return the expected undiscounted return and length of an episode."""
        values, lengths = chain_values(self.chain(policy), 1.0)
        return float(values[self.start_node]), float(lengths[self.start_node])

    def can_trap(self, policy: np.ndarray, starts: np.ndarray) -> bool:
        """Return whether a policy can lead from `starts` to a state from which it never ends."""
        chain = self.chain(policy)
        reachable = np.isfinite(distances(chain.transitions, starts))
        return bool((reachable & ~self.can_end(chain)).any())

    def expected_visits(self, policy: np.ndarray, state: int) -> np.ndarray:
        """Return the expected visits to a state from each node, up to about 1e13 steps ahead."""
        rewards = np.zeros(self.nodes)
        rewards[state] = 1.0
        return expected_returns(self.chain(policy)._replace(rewards=rewards), VANISHING_DISCOUNT)

    def can_end(self, chain: MarkovChain) -> np.ndarray:
        """Return a mask of the nodes from which a path leads to termination."""
        return leads_to(chain.transitions, np.arange(self.nodes) == self.end_node)

    def epsilon_greedy(self, best: np.ndarray, epsilon: float) -> np.ndarray:
        """Return the ε-greedy policy for these greedy actions."""
        uniform = self.allowed / np.maximum(self.allowed.sum(axis=1, keepdims=True), 1)
        return epsilon * uniform + (1 - epsilon) * np.eye(self.actions)[best]

    def optimise(self, gamma: float, epsilon: float = 0.0) -> Solution:
        """Return the values of the best ε-greedy policy, which is the optimal policy if ε is 0."""
        best = self._initial_policy()
        if gamma == 1 and not self._is_shortest_path_problem(best, epsilon):
            # Without a discount, two endless policies can tie at −∞ or 0 and stall the iteration.
            self._policy_iteration(best, WARM_START_GAMMA, epsilon, tolerance=1e-8)
        chain, values = self._policy_iteration(best, gamma, epsilon, tolerance=1e-12)
        return self.solution_of(best, chain, values, gamma)

    def _initial_policy(self) -> np.ndarray:
        """Return the actions that lead soonest to the terminal states of largest reward."""
        intended_moves = self.model.moves[:, 0]
        outcomes = self.model.outcomes[:, intended_moves]
        endings = outcomes[(outcomes["kind"] == TERMINATES) & self.allowed]
        goals = endings["to"][endings["reward"] == endings["reward"].max(initial=-np.inf)]
        to_goal = distances(move_graph(self.model, intended_moves).T, np.unique(goals))
        # The cap ranks a legal action that never arrives above an illegal one.
        costs = np.where(self.allowed, np.minimum(to_goal[outcomes["to"]], 1e18), np.inf)
        return costs.argmin(axis=1)

    def _is_shortest_path_problem(self, best: np.ndarray, epsilon: float) -> bool:
        """Return whether all rewards before the last are negative, and this policy always ends.

        Policy iteration then meets only policies that always end.
        """
        if epsilon > 0 or self.model.moves.shape[1] > 1:
            return False  # randomness can make termination too unlikely to compute with
        continues = self.successors[self.acting] != self.end_node
        chain = self.chain(self.epsilon_greedy(best, epsilon))
        every_step_costs = (self.rewards[self.acting][continues] < 0).all()
        return bool(every_step_costs and leads_to(chain.transitions, chain.can_terminate).all())

    def _policy_iteration(
        self, best: np.ndarray, gamma: float, epsilon: float, tolerance: float
    ) -> tuple[MarkovChain, np.ndarray]:
        """Improve `best` in place until it repeats, and return the last chain and its values."""
        seen: set[int] = set()  # rounding could otherwise swap two equal policies for ever
        while True:
            seen.add(hash(best.tobytes()))
            chain = self.chain(self.epsilon_greedy(best, epsilon))
            values = expected_returns(chain, gamma)
            self._improve_policy(best, values, gamma, tolerance)
            if hash(best.tobytes()) in seen:
                return chain, values
            if self.states * len(seen) > WORTH_COMPILING:
                self._sweep(best, values, gamma, epsilon, tolerance)

    def _improve_policy(
        self, best: np.ndarray, values: np.ndarray, gamma: float, tolerance: float
    ) -> None:
        """Switch to the greedy action wherever it is better by more than the relative tolerance."""
        q = self.action_values(values, gamma)
        q[np.isnan(q)] = -np.inf
        current_q = q[best[self.acting], np.arange(len(self.acting))]
        margin = tolerance * np.abs(np.where(np.isfinite(current_q), current_q, 0.0))
        switch = q.max(axis=0) > current_q + margin
        best[self.acting[switch]] = q[:, switch].argmax(axis=0)

    def _sweep(
        self, best: np.ndarray, values: np.ndarray, gamma: float, epsilon: float, tolerance: float
    ) -> None:
        """Run value iteration in place.

        An iteration of the policy may carry an improvement only one state further, while a sweep
        can carry it across a large world.
        """
        model = self.model
        order = self.acting[np.argsort(-values[self.acting], kind="stable")]
        predecessors = move_graph(model, np.unique(model.moves)).T.tocsr()
        sweeper = Sweeper(
            successors=self.successors,
            rewards=self.rewards,
            moves=model.moves,
            probabilities=model.probabilities,
            legal=model.legal,
            predecessor_offsets=predecessors.indptr,
            predecessors=predecessors.indices,
            gamma=float(gamma),  # an integer would need a kernel of its own
            epsilon=float(epsilon),
            tolerance=tolerance,
        )
        pending = np.zeros(len(values), bool)
        pending[order] = True
        kernels.call(sweep_improvements, sweeper, order, pending, values, best, heavy=True)

    def solution_of(
        self, best: np.ndarray, chain: MarkovChain, values: np.ndarray, gamma: float
    ) -> Solution:
        """Turn the nodes' values into values by state and action."""
        model = self.model
        v = np.where(model.terminal, 0.0, np.nan)
        q = v[:, None].repeat(self.actions, axis=1)
        v[self.acting] = values[self.acting]
        q[self.acting] = self.action_values(values, gamma).T
        never_ends = model.acting & (~self.can_end(chain)[: self.states] | ~np.isfinite(v))
        start_value = float(values[self.start_node]) if len(model.starts) else np.nan
        return Solution(q, v, best, never_ends, start_value)

"""The solvers' results, in a module of their own so that the window need not import scipy."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

TIE_TOLERANCE = 1e-12  # relative to the size of a state's action values


@dataclass(frozen=True)
class Reachability:
    """Whether a world's goal can be reached, and how soon."""

    shortest_path: int | None  # moves from a start to a goal, without slip or gusts
    problem: str  # a phrase such as "has no goal", or "" if there is none


@dataclass(frozen=True)
class Solution:
    """A policy's exact values. They are 0 at terminal states, and NaN where no agent can be."""

    q: np.ndarray  # [state, action]
    v: np.ndarray  # [state]
    best: np.ndarray  # [state]: the policy's most probable action
    never_ends: np.ndarray  # [state]: no episode from here ends, or its value is not finite
    start_value: float  # the expected value of the start states

    @cached_property
    def is_greedy(self) -> np.ndarray:
        """[state, action]: whether the action's value is the largest, but for rounding error."""
        return is_largest(self.q)


def is_largest(q: np.ndarray) -> np.ndarray:
    """Return [state, action]: whether a value is its state's largest, but for rounding error."""
    largest = np.fmax.reduce(q, axis=1, keepdims=True)
    scale = np.where(np.isfinite(q), abs(q), 0.0).max(axis=1, keepdims=True)
    return q >= largest - TIE_TOLERANCE * scale


@dataclass(frozen=True)
class Baseline:
    """An episode's expected return and length under a policy that learning is compared with."""

    title: str
    total: float  # the undiscounted return, or in a continuing task the reward per step
    length: float


class LinearSolution(NamedTuple):
    """Weights of a linear function, with the values that they give."""

    weights: np.ndarray  # [feature]
    values: np.ndarray  # [state]
    error: float  # √VE: the root of the mean squared error, with the states weighted by μ


class LinearLimits(NamedTuple):
    """Where prediction with linear features can end up."""

    distribution: np.ndarray  # μ[state]: the behaviour policy's share of visits
    true_values: np.ndarray  # [state], and 0 where μ is
    best_fit: LinearSolution  # the least √VE, to which Monte Carlo converges
    td_fixed_point: LinearSolution | None  # TD(0) converges to it, if it converges

    def values_by_title(self) -> dict[str, np.ndarray]:
        solutions = {"best fit": self.best_fit, "TD fixed point": self.td_fixed_point}
        return {title: each.values for title, each in solutions.items() if each}


def value_error(values: np.ndarray, true_values: np.ndarray, distribution: np.ndarray) -> float:
    """Return √VE of some values: Sutton and Barto, equation 9.1."""
    is_visited = distribution > 0
    errors = (values - true_values)[is_visited]
    return float(np.sqrt(distribution[is_visited] @ (errors * errors)))

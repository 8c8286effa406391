"""Jack's car rental: Sutton and Barto, example 4.2."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from tdlab.core.arrays import absent
from tdlab.worlds.finite.graph import Graph, Node, Pair
from tdlab.worlds.finite.model import CONTINUES, OUTCOME, Model, new_model
from tdlab.worlds.finite.state_layout import row_major_layout, state_axis
from tdlab.worlds.world import ANY_METHOD

MAX_CARS = 20  # at each site; any more go back to the company
CARS = range(MAX_CARS + 1)
TRANSFERS = range(-5, 6)  # cars moved overnight from site A to site B
RENT = 10.0
TRANSFER_COST = 2.0  # for each car
MEANS_AT_A = 3.0, 3.0  # of the day's requests and returns, which have Poisson distributions
MEANS_AT_B = 4.0, 2.0
START = 10, 10


@dataclass(frozen=True, eq=False, kw_only=True)
class CarRental(Graph):
    """Any state can follow any other, so the table is computed as arrays, with no list of edges."""

    @property
    def faults(self) -> dict[str | Pair, str]:
        return {}

    @property
    def largest_reward(self) -> float:
        return 2 * MAX_CARS * RENT

    def build_model(self) -> Model:
        return _model()


def _capped_poisson(mean: float, cap: int) -> np.ndarray:
    """Return the distribution of min(X, cap), whose last entry holds the whole tail."""
    head = [math.exp(-mean) * mean**count / math.factorial(count) for count in range(cap)]
    return np.array([*head, 1.0 - math.fsum(head)])


def _day_at_site(mean_requests: float, mean_returns: float) -> tuple[np.ndarray, np.ndarray]:
    """Return, by [cars in the morning, cars at night], the probability and the mean rentals."""
    probabilities = np.zeros((len(CARS), len(CARS)))
    rentals = np.zeros_like(probabilities)
    for cars in CARS:
        for rented, probability in enumerate(_capped_poisson(mean_requests, cars)):
            left = cars - rented
            joint = probability * _capped_poisson(mean_returns, MAX_CARS - left)
            probabilities[cars, left:] += joint
            rentals[cars, left:] += rented * joint
    return probabilities, rentals / probabilities


@cache
def _model() -> Model:
    """Return the table. A transition's reward is the mean over all days that end in that way."""
    states = len(CARS) ** 2
    at_a, at_b = np.divmod(np.arange(states)[:, None], len(CARS))
    transfers = np.array(TRANSFERS)
    morning_a = np.clip(at_a - transfers, 0, MAX_CARS)  # [state, action]
    morning_b = np.clip(at_b + transfers, 0, MAX_CARS)
    probabilities_a, rentals_a = _day_at_site(*MEANS_AT_A)
    probabilities_b, rentals_b = _day_at_site(*MEANS_AT_B)

    # The sites are independent. These are by [state, action, cars at A, cars at B].
    probabilities = probabilities_a[morning_a][..., None] * probabilities_b[morning_b][..., None, :]
    rentals = rentals_a[morning_a][..., None] + rentals_b[morning_b][..., None, :]
    shape = states, len(transfers), states
    outcomes = np.zeros(shape, OUTCOME)
    outcomes["reward"] = RENT * rentals.reshape(shape) - TRANSFER_COST * abs(transfers)[:, None]
    outcomes["to"] = np.arange(states)
    outcomes["kind"] = CONTINUES
    return new_model(
        outcomes=outcomes.reshape(states, -1),
        deviations=absent(),
        moves=np.arange(shape[1] * shape[2], dtype=np.uint32).reshape(shape[1:]),
        probabilities=probabilities.reshape(shape),
        starts=np.array([START[0] * len(CARS) + START[1]], np.uint32),
        start_probabilities=np.ones(1),
        legal=(transfers <= at_a) & (-transfers <= at_b),
        acting=np.ones(states, bool),
        terminal=np.zeros(states, bool),
    )


@cache
def car_rental() -> CarRental:
    """Return the problem. The state "A3 B4" has three cars at site A and four at site B."""
    nodes = tuple(
        Node(f"A{a} B{b}", start=1.0 if (a, b) == START else 0.0) for a, b in product(CARS, CARS)
    )
    axes = state_axis("Cars at A", CARS), state_axis("Cars at B", CARS)
    return CarRental(
        title="Car rental",
        nodes=nodes,
        edges=(),
        action_order=tuple(f"move {cars}" for cars in TRANSFERS),
        layout=row_major_layout(*axes, action_title="Cars moved from A to B"),
        policy={node.name: {"move 0": 1.0} for node in nodes},
        policy_title="Never move a car",
        suggested={
            # From 0, the first action that a learner tries in a state would soon look best by far.
            ANY_METHOD: {"gamma": 0.9, "alpha": 0.05, "initial": 500.0},
            "policy-evaluation": {"initial": 0.0},
            "policy-iteration": {"initial": 0.0, "policy": "fixed"},
            "value-iteration": {"initial": 0.0},
            "reinforce": {"baseline": True},
            "mc-prediction": {"max_steps": 100},
            "mc-exploring-starts": {"max_steps": 3},
        },
        picture="car-rental",
        method="policy-iteration",
    )

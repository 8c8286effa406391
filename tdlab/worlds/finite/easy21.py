"""Easy21, the card game of the assignment in David Silver's course on reinforcement learning."""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np

from tdlab.core.parameter import BY_COUNT
from tdlab.worlds.finite.blackjack import DEALER_STICKS_AT, REWARDS
from tdlab.worlds.finite.graph import Edge, Graph, Node
from tdlab.worlds.finite.state_layout import row_major_layout, state_axis
from tdlab.worlds.world import ANY_METHOD

CARDS = range(1, 11)
SUMS = range(1, 22)  # any other is bust
# A black card is added and a red one is subtracted.
DRAW_PROBABILITIES = dict.fromkeys(CARDS, 2 / 30) | {-card: 1 / 30 for card in CARDS}
ASSIGNED_SCHEDULES = {"alpha": BY_COUNT, "counts": "own", "n0": 100}
BUST = 0  # stands for every sum outside SUMS


def _after_card(total: int, card: int) -> int:
    return total + card if total + card in SUMS else BUST


def _dealers_final_sums() -> np.ndarray:
    """Return [dealer's sum, final sum]: the probabilities with which the dealer ends.

    Red cards let a sum recur, so these are the absorption probabilities of a Markov chain.
    """
    size = len(SUMS) + 1
    draws = np.zeros((size, size))
    for total, card in product(range(1, DEALER_STICKS_AT), DRAW_PROBABILITIES):
        draws[total, _after_card(total, card)] += DRAW_PROBABILITIES[card]
    is_final = ~draws.any(axis=1)
    return np.linalg.solve(np.eye(size) - draws, np.diag(is_final).astype(float))


def _state_name(total: int, dealer_card: int) -> str:
    return f"{total} v {dealer_card}"


def _edges(total: int, dealer_card: int, final_sums: np.ndarray) -> list[Edge]:
    """Return the transitions from one state, given the distribution of the dealer's final sum."""
    probabilities: dict[tuple[str, str], float] = defaultdict(float)
    for card, probability in DRAW_PROBABILITIES.items():
        next_total = _after_card(total, card)
        next_state = "lost" if next_total == BUST else _state_name(next_total, dealer_card)
        probabilities["hit", next_state] += probability
    for dealer_total in BUST, *range(DEALER_STICKS_AT, SUMS.stop):
        result = "won" if total > dealer_total else "drawn" if total == dealer_total else "lost"
        probabilities["stick", result] += float(final_sums[dealer_total])
    state = _state_name(total, dealer_card)
    return [
        Edge(state, action, next_state, probability, REWARDS.get(next_state, 0.0))
        for (action, next_state), probability in probabilities.items()
    ]


@cache
def easy21() -> Graph:
    """Return the game. States go by the player's sum, then the dealer's card; terminals follow."""
    final_sums = _dealers_final_sums()
    nodes, edges = [], []
    for total, dealer_card in product(SUMS, CARDS):
        nodes.append(Node(_state_name(total, dealer_card), start=1.0 if total in CARDS else 0.0))
        edges += _edges(total, dealer_card, final_sums[dealer_card])
    nodes += [Node(result, terminal=True) for result in REWARDS]
    return Graph(
        title="Easy21",
        nodes=tuple(nodes),
        edges=tuple(edges),
        layout=row_major_layout(
            state_axis("Player's sum", SUMS), state_axis("Dealer's card", CARDS)
        ),
        suggested={
            ANY_METHOD: {"gamma": 1.0, "alpha": 0.01, "max_steps": 0},
            **dict.fromkeys(("mc-control", "sarsa", "sarsa-lambda"), ASSIGNED_SCHEDULES),
            "dyna-q-plus": {"planning": 1},
            "prioritized-sweeping": {"planning": 1, "alpha": 0.003},
            "mc-exploring-starts": {"alpha": BY_COUNT},
        },
        picture="easy21",
        method="mc-control",
    )

"""Blackjack with an infinite deck: Sutton and Barto, example 5.1. A natural is an ordinary 21."""

from collections import defaultdict
from dataclasses import dataclass, fields
from functools import cache
from itertools import product
from typing import Any, NamedTuple, Self

from tdlab.core.catalogue import ANY_DEAL
from tdlab.core.parameter import BY_COUNT
from tdlab.worlds.finite.graph import Edge, Graph, Node
from tdlab.worlds.finite.state_layout import row_major_layout, state_axis
from tdlab.worlds.world import ANY_METHOD

ACE = 1
CARD_PROBABILITIES = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
SUMS = range(12, 22)  # at which the player has a choice
DEALER_STICKS_AT = 17
REWARDS = {"won": 1.0, "drawn": 0.0, "lost": -1.0}  # by terminal state


class Hand(NamedTuple):
    """The sum of some cards, and whether it counts an ace as 11."""

    total: int = 0
    usable_ace: bool = False


def state_name(hand: Hand, dealer_card: int) -> str:
    """Return a name such as "soft 17 v A"."""
    player = f"soft {hand.total}" if hand.usable_ace else str(hand.total)
    dealer = "A" if dealer_card == ACE else str(dealer_card)
    return f"{player} v {dealer}"


def _with_card(hand: Hand, card: int) -> Hand:
    total = hand.total + card
    if card == ACE and total + 10 <= 21:
        return Hand(total + 10, True)
    if total > 21 and hand.usable_ace:
        return Hand(total - 10, False)
    return Hand(total, hand.usable_ace)


@cache
def _final_hands(hand: Hand, sticks_at: int) -> dict[Hand, float]:
    """Return the distribution of hands after drawing until the sum reaches `sticks_at`."""
    if hand.total >= sticks_at:
        return {hand: 1.0}
    distribution: dict[Hand, float] = defaultdict(float)
    for card, card_probability in CARD_PROBABILITIES.items():
        for final, probability in _final_hands(_with_card(hand, card), sticks_at).items():
            distribution[final] += card_probability * probability
    return distribution


def _result(player_total: int, dealer_total: int) -> str:
    if dealer_total > 21 or dealer_total < player_total:
        return "won"
    return "drawn" if dealer_total == player_total else "lost"


def _edges(hand: Hand, dealer_card: int) -> list[Edge]:
    """Return the transitions from one state."""
    probabilities: dict[tuple[str, str], float] = defaultdict(float)
    for card, probability in CARD_PROBABILITIES.items():
        next_hand = _with_card(hand, card)
        next_state = "lost" if next_hand.total > 21 else state_name(next_hand, dealer_card)
        probabilities["hit", next_state] += probability
    dealer_hands = _final_hands(_with_card(Hand(), dealer_card), DEALER_STICKS_AT)
    for dealer_hand, probability in dealer_hands.items():
        probabilities["stick", _result(hand.total, dealer_hand.total)] += probability
    state = state_name(hand, dealer_card)
    return [
        Edge(state, action, next_state, probability, REWARDS.get(next_state, 0.0))
        for (action, next_state), probability in probabilities.items()
    ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Blackjack(Graph):
    """The game, which may begin from one hand every time, as in example 5.4."""

    deal: str = ANY_DEAL  # or the name of a state

    @property
    def rules(self) -> dict[str, Any]:
        return {"deal": self.deal}

    def with_changes(self, **changes: Any) -> Self:
        if deal := changes.get("deal"):
            changes["nodes"] = tuple(
                node if deal == ANY_DEAL else node._replace(start=float(node.name == deal))
                for node in blackjack().nodes
            )
        return super().with_changes(**changes)


@cache
def blackjack() -> Graph:
    """Return the game. States go by usable ace, then sum, then dealer's card; terminals follow."""
    dealt = _final_hands(Hand(), SUMS.start)
    nodes, edges, policy = [], [], {}
    for usable_ace, total, dealer_card in product((False, True), SUMS, CARD_PROBABILITIES):
        hand = Hand(total, usable_ace)
        state = state_name(hand, dealer_card)
        nodes.append(Node(state, start=dealt[hand] * CARD_PROBABILITIES[dealer_card]))
        edges += _edges(hand, dealer_card)
        policy[state] = {"stick" if total >= 20 else "hit": 1.0}
    nodes += [Node(result, terminal=True) for result in REWARDS]
    averaging = {"alpha": BY_COUNT, "visits": "first"}
    return Blackjack(
        title="Blackjack",
        nodes=tuple(nodes),
        edges=tuple(edges),
        policy=policy,
        policy_title="Stick on 20 or 21",
        suggested={
            ANY_METHOD: {"gamma": 1.0, "alpha": 0.01, "max_steps": 0},
            **dict.fromkeys(("mc-prediction", "mc-control", "mc-exploring-starts"), averaging),
            "off-policy-mc": averaging,
        },
        picture="blackjack",
        layout=row_major_layout(
            state_axis("", ("no usable ace", "usable ace")),
            state_axis("Player's sum", SUMS),
            state_axis("Dealer's card", ("A", *range(2, 11))),
        ),
        method="mc-exploring-starts",
    )


@cache
def blackjack_with_low_hands() -> Graph:
    """Return the game as Gymnasium deals it, where a player also has a choice below 12.

    Those hands follow the other states. As in Gymnasium, sticking is the first action.
    """
    game = blackjack()
    dealt: dict[Hand, float] = defaultdict(float)
    for first, second in product(CARD_PROBABILITIES, repeat=2):
        hand = _with_card(_with_card(Hand(), first), second)
        dealt[hand] += CARD_PROBABILITIES[first] * CARD_PROBABILITIES[second]
    starts = {
        state_name(hand, card): dealt[hand] * CARD_PROBABILITIES[card]
        for hand, card in product(dealt, CARD_PROBABILITIES)
    }
    low_states = list(product(map(Hand, range(4, SUMS.start)), CARD_PROBABILITIES))
    nodes = *game.nodes, *(Node(state_name(*state)) for state in low_states)
    plain_game = Graph(**{field.name: getattr(game, field.name) for field in fields(Graph)})
    return plain_game.with_changes(
        nodes=tuple(node._replace(start=starts.get(node.name, 0.0)) for node in nodes),
        edges=(*game.edges, *(edge for state in low_states for edge in _edges(*state))),
        action_order=("stick", "hit"),
        policy={},
        policy_title="",
    )

"""The gambler's problem: Sutton and Barto, example 4.3."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from tdlab.core import catalogue
from tdlab.core.parameter import BY_COUNT, Parameter
from tdlab.worlds.finite.graph import MAX_ACTIONS, Edge, Graph, Node
from tdlab.worlds.finite.state_layout import row_major_layout, state_axis
from tdlab.worlds.world import ANY_METHOD

METHODS_WITH_MODEL = "dyna-q", "dyna-q-plus", "prioritized-sweeping"
GOAL = replace(
    catalogue.GOAL,
    help="The capital with which the gambler has won.",
    default=100,
    low=2,
    high=2 * MAX_ACTIONS,
    whole=True,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Gambler(Graph):
    """A gambler stakes on a coin until the capital is 0 or reaches the goal, which pays 1."""

    heads: float  # the probability of winning a stake
    goal: int

    @property
    def rules(self) -> dict[str, Any]:
        return {"heads": self.heads, "goal": self.goal}

    @property
    def adapted_rules(self) -> dict[str, Parameter]:
        return {"goal": GOAL}

    def with_changes(self, **changes: Any) -> Self:
        if changes.keys() & self.rules:
            rules = self.rules | changes
            changes |= _generated_fields(rules["heads"], rules["goal"])
        return super().with_changes(**changes)


@lru_cache(maxsize=8)
def _generated_fields(heads: float, typed_goal: float) -> dict[str, Any]:
    """Return the fields that follow from the rules. A state's number is its capital."""
    goal = int(GOAL.parse(typed_goal))
    nodes = [
        Node(str(capital), start=1.0, x=capital)
        if 0 < capital < goal
        else Node(str(capital), terminal=True, x=capital)
        for capital in range(goal + 1)
    ]
    edges = []
    for capital in range(1, goal):
        # A stake of 0 is left out: it would tie with the best stake, and never end the game.
        for stake in range(1, min(capital, goal - capital) + 1):
            state, action = str(capital), f"stake {stake}"
            reward = 1.0 if capital + stake == goal else 0.0
            edges.append(Edge(state, action, str(capital + stake), heads, reward))
            edges.append(Edge(state, action, str(capital - stake), 1 - heads))
    capitals = state_axis("Capital", range(1, goal))
    return {
        "heads": heads,
        "goal": goal,
        "nodes": tuple(nodes),
        "edges": tuple(edges),
        "layout": row_major_layout(capitals, first_state=1, action_title="Stake"),
    }


def gambler() -> Gambler:
    """Return the book's problem. Episodes begin with any capital, each as likely as the others."""
    return Gambler(
        title="Gambler's problem",
        suggested={
            # A learner must try up to 50 stakes often, as their values differ far less than luck.
            ANY_METHOD: {"gamma": 1.0, "alpha": 0.01, "epsilon": 0.8, "max_steps": 0},
            "mc-control": {"alpha": BY_COUNT},
            "mc-exploring-starts": {"alpha": BY_COUNT, "epsilon": 0.0},
            "off-policy-mc": {"alpha": BY_COUNT, "epsilon": 0.2},
            "reinforce": {"alpha": 0.2, "baseline": True},
            **{name: {"alpha": 0.005, "planning": 1} for name in METHODS_WITH_MODEL},
        },
        picture="gambler",
        method="value-iteration",
        **_generated_fields(catalogue.HEADS.default, GOAL.default),
    )

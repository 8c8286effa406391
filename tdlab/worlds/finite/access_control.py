"""The access-control queuing task: Sutton and Barto, example 10.2. It has no terminal state."""

import math
from functools import cache
from itertools import product

from tdlab.worlds.finite.graph import Edge, Graph, Node
from tdlab.worlds.world import ANY_METHOD

SERVERS = 10
PRIORITIES = (1, 2, 4, 8)  # what a customer pays for being served; all are equally likely
RELEASE_PROBABILITY = 0.06  # that a busy server becomes free in a step


def state_name(free: int, priority: int) -> str:
    """Return a name such as "4 free pays 8"."""
    return f"{free} free pays {priority}"


def _edges(state: str, action: str, free_after_action: int, reward: float) -> list[Edge]:
    """Return an action's transitions. A server that was just taken may become free at once."""
    busy = SERVERS - free_after_action
    edges = []
    for released, priority in product(range(busy + 1), PRIORITIES):
        probability = (
            math.comb(busy, released)
            * RELEASE_PROBABILITY**released
            * (1 - RELEASE_PROBABILITY) ** (busy - released)
        )
        next_state = state_name(free_after_action + released, priority)
        edges.append(Edge(state, action, next_state, probability / len(PRIORITIES), reward))
    return edges


@cache
def access_control() -> Graph:
    """Return the task. States go by the number of free servers, and then by priority."""
    nodes, edges = [], []
    for free, priority in product(range(SERVERS + 1), PRIORITIES):
        state = state_name(free, priority)
        nodes.append(Node(state, start=float(free == SERVERS), x=float(free), y=float(priority)))
        edges += _edges(state, "reject", free, 0.0)
        if free:
            edges += _edges(state, "accept", free - 1, float(priority))
    return Graph(
        title="Access control",
        nodes=tuple(nodes),
        edges=tuple(edges),
        suggested={
            ANY_METHOD: {"gamma": 0.95, "alpha": 0.01},
            "actor-critic": {"alpha": 0.003},
            "tree-backup": {"alpha": 0.03},
            "tdc": {"alpha": 0.05},
            "mc-prediction": {"max_steps": 100},
            "mc-exploring-starts": {"max_steps": 10},
        },
        method="differential-sarsa",
        axis_names=("Free servers", "Priority"),
    )

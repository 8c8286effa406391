"""The 1000-state random walk: Sutton and Barto, example 9.1."""

from collections import Counter
from functools import cache

from tdlab.worlds.finite.graph import Edge, Graph, Node
from tdlab.worlds.world import ANY_METHOD

STATES = 1000
START = 500
LONGEST_JUMP = 100
EXIT_REWARDS = {"left": -1.0, "right": 1.0}
GROUPS = 10  # of the book's state aggregation


@cache
def long_walk() -> Graph:
    """Return the walk. Each state's number is its name, and a terminal state lies at each end."""
    names = ["left", *map(str, range(1, STATES + 1)), "right"]
    jumps = [jump for jump in range(-LONGEST_JUMP, LONGEST_JUMP + 1) if jump]
    edges = []
    for state in range(1, STATES + 1):
        landings = Counter(names[min(max(state + jump, 0), STATES + 1)] for jump in jumps)
        edges += [
            Edge(names[state], "jump", landing, count / len(jumps), EXIT_REWARDS.get(landing, 0.0))
            for landing, count in landings.items()
        ]
    return Graph(
        title="1000-state random walk",
        nodes=tuple(
            Node(name, start=float(i == START), terminal=name in EXIT_REWARDS, x=float(i))
            for i, name in enumerate(names)
        ),
        edges=tuple(edges),
        suggested={
            ANY_METHOD: {"gamma": 1.0, "alpha": 0.02, "bins": GROUPS},
            "mc-prediction": {"alpha": 0.002},
            "tdc": {"alpha": 0.1},
            "prioritized-sweeping": {"alpha": 0.1, "planning": 1},
            "dyna-q-plus": {"kappa": 0.0},  # With one action, there is nothing to explore.
        },
        picture="chain",
        game="long-walk",
        method="mc-prediction",
    )

"""Worlds whose states lie in a row."""

from string import ascii_uppercase

from tdlab.core.errors import InputError
from tdlab.worlds.finite.graph import Edge, Graph, Node
from tdlab.worlds.world import ANY_METHOD


def random_walk(states: int) -> Graph:
    """Return the random walk of Sutton and Barto, examples 6.2 and 7.1.

    As in the book, leaving by the left has a reward of 0 up to five states, and −1 beyond.
    """
    if states % 2 == 0:
        raise InputError(
            f"states must be odd, so that the walk starts in the middle, not {states}."
        )
    is_short = states <= 5
    inner = ascii_uppercase[:states] if states <= 26 else map(str, range(1, states + 1))
    names = ["left", *inner, "right"]
    middle = (states + 1) // 2
    exit_rewards = {"left": 0.0 if is_short else -1.0, "right": 1.0}
    return Graph(
        title="Random walk",
        nodes=tuple(
            Node(name, start=1.0 if i == middle else 0.0, terminal=name in exit_rewards, x=float(i))
            for i, name in enumerate(names)
        ),
        edges=tuple(
            Edge(names[i], "walk", next_state, 0.5, exit_rewards.get(next_state, 0.0))
            for i in range(1, states + 1)
            for next_state in (names[i - 1], names[i + 1])
        ),
        suggested={
            ANY_METHOD: {"gamma": 1.0, "initial": 0.5 if is_short else 0.0},
            "td": {"alpha": 0.1},
        },
        picture="chain",
        method="td",
    )


def track(states: int) -> Graph:
    """Return Gerstner's corridor. Action a1 leads toward the goal and wins ties; a2 leads away."""
    names = [f"s{number}" for number in range(states, 0, -1)] + ["goal"]
    return Graph(
        title="Track",
        nodes=tuple(
            Node(name, start=1.0 if i == 0 else 0.0, terminal=i == states, x=float(i))
            for i, name in enumerate(names)
        ),
        edges=tuple(
            Edge(names[i], action, names[to], reward=1.0 if to == states else 0.0)
            for i in range(states)
            for action, to in (("a1", i + 1), ("a2", max(i - 1, 0)))
        ),
        suggested={
            ANY_METHOD: {
                "gamma": 0.9,
                "alpha": 0.5,
                "epsilon": 0.0,
                "ties": "first",
                "max_steps": 0,
            },
            "lambda-return": {"alpha": 0.1},
        },
        picture="chain",
        method="sarsa",
    )

"""Edits of a graph. Each returns a new graph, and leaves the old one as it was."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from tdlab.core.errors import InputError
from tdlab.worlds.finite.finite_world import WHOLE_STATE, Entries
from tdlab.worlds.finite.graph import Edge, Graph, Node, Pair
from tdlab.worlds.world import ANY_METHOD


def new_graph(title: str = "Untitled") -> Graph:
    """Return the graph that the editor begins with: one action that leads to a terminal state."""
    nodes = Node("s1", start=1.0), Node("end", terminal=True, x=2.0)
    edges = (Edge("s1", "a1", "end", reward=1.0),)
    return Graph(
        title=title, nodes=nodes, edges=edges, suggested={ANY_METHOD: {"gamma": 0.9, "alpha": 0.1}}
    )


def _unused_name(stem: str, taken: Iterable[str]) -> str:
    names = set(taken)
    candidates = (f"{stem}{number}" for number in count(1))
    return next(name for name in candidates if name not in names)


def with_state(graph: Graph, x: float, y: float) -> Graph:
    """Add a state at this position, under the first free name of the form s1, s2, ..."""
    name = _unused_name("s", (node.name for node in graph.nodes))
    return graph.with_changes(nodes=(*graph.nodes, Node(name, x=x, y=y)))


def with_node(graph: Graph, name: str, **changes: Any) -> Graph:
    """Change fields of the `Node` that has this name."""
    nodes = (node._replace(**changes) if node.name == name else node for node in graph.nodes)
    return graph.with_changes(nodes=tuple(nodes))


def renamed(graph: Graph, old: str, new: str) -> Graph:
    """Rename a state, in its edges, policy, initial values and features too."""
    if new != old and graph.number_of(new) is not None:
        raise InputError(f"There is a state named {new} already.")

    def name(state: str) -> str:
        return new if state == old else state

    return graph.with_changes(
        nodes=tuple(node._replace(name=name(node.name)) for node in graph.nodes),
        edges=tuple(
            edge._replace(state=name(edge.state), to=name(edge.to)) for edge in graph.edges
        ),
        policy={name(state): row for state, row in graph.policy.items()},
        starting={name(state): row for state, row in graph.starting.items()},
        features={name(state): row for state, row in graph.features.items()},
    )


def without_state(graph: Graph, name: str) -> Graph:
    """Remove a state, and all edges from it and to it."""
    nodes = tuple(node for node in graph.nodes if node.name != name)
    edges = [edge for edge in graph.edges if name not in (edge.state, edge.to)]
    features = {state: row for state, row in graph.features.items() if state != name}
    return _with_edges(graph.with_changes(nodes=nodes, features=features), edges)


def with_action(graph: Graph, state: str, to: str) -> Graph:
    """Give a state a new action, which always leads to the state `to`."""
    action = _unused_name("a", (edge.action for edge in graph.edges if edge.state == state))
    return _with_edges(graph, [*graph.edges, Edge(state, action, to)])


def with_branch(graph: Graph, state: str, action: str, to: str) -> Graph:
    """Add a next state to an action.

    Equal probabilities stay equal. Otherwise the new branch gets what the others leave.
    """
    pair = state, action
    siblings = [edge.probability for edge in graph.edges if edge[:2] == pair]
    probability = 1 - sum(siblings)
    edges = list(graph.edges)
    if len(set(siblings)) == 1 and abs(probability) < 1e-9:
        probability = 1 / (len(siblings) + 1)
        edges = [e._replace(probability=probability) if e[:2] == pair else e for e in edges]
    return _with_edges(graph, [*edges, Edge(state, action, to, max(0.0, round(probability, 15)))])


def with_edge(graph: Graph, index: int, **changes: Any) -> Graph:
    """Change fields of the `Edge` at this index. If no change is given, remove the edge."""
    if "to" in changes and graph.number_of(changes["to"]) is None:
        raise InputError(f"There is no state named {changes['to']}.")
    changed = [graph.edges[index]._replace(**changes)] if changes else []
    return _with_edges(graph, [*graph.edges[:index], *changed, *graph.edges[index + 1 :]])


def with_policy_probability(
    graph: Graph, state: str, action: str, probability: float | None
) -> Graph:
    """Set the fixed policy's probability of one action, or clear it with None."""
    row = {name: p for name, p in graph.policy.get(state, {}).items() if name != action}
    if probability is not None:
        row[action] = probability
    policy = {**graph.policy, state: row}
    return graph.with_changes(policy={name: row for name, row in policy.items() if row})


def _with_edges(graph: Graph, edges: list[Edge]) -> Graph:
    """Replace the edges, and drop the probabilities and initial values of what no longer exists."""
    changed = graph.with_changes(edges=tuple(edges))
    changed.check_size()
    pairs = {(edge.state, edge.action) for edge in edges}
    whole_states = {(node.name, WHOLE_STATE) for node in graph.nodes}
    return changed.with_changes(
        policy=_restricted(graph.policy, pairs),
        starting=_restricted(graph.starting, pairs | whole_states),
    )


def _restricted(entries: Entries, pairs: set[Pair]) -> Entries:
    """Return those entries whose state and action are among `pairs`."""
    rows = {
        state: {action: x for action, x in row.items() if (state, action) in pairs}
        for state, row in entries.items()
    }
    return {state: row for state, row in rows.items() if row}

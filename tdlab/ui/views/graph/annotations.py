"""Turns a frame into the texts, colours and paths that are drawn on a graph."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtGui import QColor

from tdlab.explain.number_format import brief, cell_label
from tdlab.tape.record import State
from tdlab.ui.views.components import action_of_column, components_of
from tdlab.ui.views.graph.geometry import Element
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.widgets.colours import Scale
from tdlab.ui.worker.frame import TRACES, Frame
from tdlab.worlds.finite.graph import Graph

NamedTransition = tuple[str, str, str]  # the names of a state, an action and the next state


@dataclass(frozen=True)
class Annotations:
    """What one frame adds to the drawing of a graph, keyed by the names of states and actions."""

    values: dict[Element, str] = field(default_factory=dict)
    colours: dict[Element, str] = field(default_factory=dict)  # of the values in the update
    notes: dict[Element, str] = field(default_factory=dict)  # a trace, or a probability
    fills: dict[Element, QColor] = field(default_factory=dict)  # the colours of the values
    greedy: set[Element] = field(default_factory=set)  # the actions that are preferred
    active: set[NamedTransition] = field(default_factory=set)  # just made, or part of the backup
    picked: Element | None = None
    chain: list[Element] = field(default_factory=list)  # that the picked value came from
    greedy_path: list[Element] = field(default_factory=list)


def annotate(shown: StateValues, graph: Graph, scale: Scale) -> Annotations:
    """Return a frame's annotations, with either the learned values or the exact ones."""
    frame, highlights = shown.frame, shown.highlights

    def element_of(state: State, column: int) -> Element:
        return _element(graph, state[0], action_of_column(frame.config, column))

    fills = _entries(graph, scale.colours(shown.by_state[:, None]), by_action=False)
    if shown.by_action:
        fills |= _entries(graph, scale.colours(shown.table), by_action=True)
    policy = shown.policy if shown.is_greedy else None
    greedy = {} if policy is None else _entries(graph, policy, by_action=True)
    return Annotations(
        values=_value_texts(shown, graph),
        colours={_element(graph, *pair): colour for pair, colour in shown.update_marks.items()},
        notes=_notes(shown, graph),
        fills={element: QColor.fromRgba(int(colour)) for element, colour in fills.items()},
        greedy={element for element, share in greedy.items() if share},
        active=_active_transitions(frame, graph),
        picked=element_of(*highlights.selected) if highlights.selected else None,
        chain=[element_of(state, column) for state, column in highlights.chain],
        greedy_path=[graph.location_of_number(state[0]) for state in highlights.greedy_path],
    )


def _element(graph: Graph, state: int, action: int | None) -> Element:
    name = graph.location_of_number(state)
    return name if action is None else (name, graph.action_names[action])


def _entries(graph: Graph, table: np.ndarray, by_action: bool) -> dict[Element, float]:
    """Return a table's numbers for every legal action, or else for every nonterminal state."""
    if by_action:
        pairs = np.argwhere(graph.model.allowed()).tolist()
        return {_element(graph, state, action): table[state, action] for state, action in pairs}
    states = np.flatnonzero(graph.model.acting).tolist()
    return {graph.location_of_number(state): table[state, 0] for state in states}


def _value_texts(shown: StateValues, graph: Graph) -> dict[Element, str]:
    """Return the text of each value. Several components' values stand side by side."""
    if shown.show_exact and shown.exact is None:
        return {}
    learns_q = shown.frame.config.learns_q
    components = [] if shown.show_exact else components_of(shown.frame)
    tables = [(each.values, learns_q and each.by_action) for each in components]
    parts: dict[Element, list[str]] = defaultdict(list)
    for table, by_action in tables or [(shown.table, shown.by_action)]:
        for element, value in _entries(graph, table, by_action).items():
            has_room = not components and 0.01 <= abs(value) < 1e5  # for three significant digits
            parts[element].append(brief(value) if has_room else cell_label(value, 3))
    return {element: " | ".join(values) for element, values in parts.items()}


def _notes(shown: StateValues, graph: Graph) -> dict[Element, str]:
    """Return the probabilities of a policy that is not greedy, and the traces."""
    notes: dict[Element, str] = {}
    if shown.policy is not None and not shown.is_greedy:
        probabilities = _entries(graph, shown.policy, by_action=True)
        notes = {pair: f"π {brief(round(each, 2))}" for pair, each in probabilities.items()}
    else:
        for state, row in graph.policy.items():
            notes |= {(state, action): f"π {brief(each)}" for action, each in row.items()}
    traces = None if shown.show_exact else shown.frame.extras.get(TRACES)
    if traces is not None:
        for element, trace in _entries(graph, traces, shown.frame.config.learns_q).items():
            # An empty note keeps the room, so that the labels stay still as traces come and go.
            text = f"e {cell_label(trace, 2)}" if trace > 0 else ""
            notes[element] = f"{notes.get(element, '')}  {text}".strip()
    return notes


def _active_transitions(frame: Frame, graph: Graph) -> set[NamedTransition]:
    """Return the transition just made, and those that the update's target backs up."""
    active = set()
    if frame.moved:
        record = frame.moved.record
        state = graph.location_of_number(record.state[0])
        active.add(
            (
                state,
                graph.action_names[record.action],
                graph.location_of_number(record.next_state[0]),
            )
        )

    explanation = frame.shown
    if not (explanation and explanation.update and explanation.diagram):
        return active
    for first_branch in explanation.update.counted:
        state = graph.location_of_number(explanation.update.state[0])
        for _, branch in first_branch.chain():
            next_state = graph.location_of_number(branch.next_state[0])
            any_action = branch.action < 0
            actions = graph.action_names if any_action else [graph.action_names[branch.action]]
            active |= {(state, action, next_state) for action in actions}
            state = next_state
    return active

"""Words for the values under the pointer, shown in the line below a graph or a chart."""

import numpy as np

from tdlab.explain.number_format import numeral
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.views.world_view import READOUT_GAP
from tdlab.worlds.finite.finite_world import FiniteWorld

MOST_LISTED_ACTIONS = 3  # Of more, only the best are listed.
MOST_NAMED_TIES = 8


def describe_state(shown: StateValues, state: int, action: str | None) -> str:
    """Return the learned and exact values of one action, or else those of a state."""
    names = shown.world.action_names
    parts = [_state_text(shown.world, state)]
    if not shown.by_action:
        parts.append(_value_text(shown, state, 0))
    elif action in names:
        parts.append(f"{action} {_value_text(shown, state, names.index(action))}")
    else:
        legal = np.array(shown.world.legal_actions((state,)))
        best = np.argsort(-shown.table[state, legal], kind="stable")[:MOST_LISTED_ACTIONS]
        parts += [
            f"{names[each]} {_value_text(shown, state, each)}" for each in legal[sorted(best)]
        ]
    if shown.policy is not None and shown.policy[state].any() and action is None:
        is_told = shown.by_action and shown.is_greedy and len(names) <= MOST_LISTED_ACTIONS
        if not is_told:
            parts.insert(1, _policy_text(shown.policy[state], names, shown.is_greedy))
    return READOUT_GAP.join(parts)


def _state_text(world: FiniteWorld, state: int) -> str:
    """Return a state's name, with its coordinates if the name is a mere number."""
    name = world.name_state((state,))
    layout = world.chart_layout
    places = np.argwhere(layout.states == state).tolist()
    if not (name.isdecimal() and len(layout.axes) > 1 and places):
        return name
    labels = (axis.labels[index] for axis, index in zip(layout.axes, places[0], strict=True))
    return f"{name} ({', '.join(labels)})"


def _value_text(shown: StateValues, state: int, column: int) -> str:
    exact = "solving…" if shown.exact is None else numeral(shown.exact[state, column], 3)
    if not shown.has_estimates:
        return f"exact {exact}"
    return f"{numeral(shown.learned[state, column], 3)} (exact {exact})"


def _policy_text(probabilities: np.ndarray, names: tuple[str, ...], is_greedy: bool) -> str:
    """Name the greedy action with any that tie with it, or the likeliest with their chances."""
    taken = [each for each in np.argsort(-probabilities, kind="stable") if probabilities[each]]
    more = ", …" if len(taken) > MOST_NAMED_TIES else ""
    if is_greedy:
        listed = ", ".join(names[each] for each in taken[:MOST_NAMED_TIES])
        return f"{'greedy' if len(taken) == 1 else 'tied'}: {listed}{more}"
    chances = (f"{names[each]} {numeral(probabilities[each])}" for each in taken[:MOST_NAMED_TIES])
    return f"π: {', '.join(chances)}{more}"

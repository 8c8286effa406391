"""Dialogs for what is typed or pasted: episodes, starting values, a policy and features."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from tdlab.core.errors import InputError
from tdlab.core.notices import collecting_notices
from tdlab.core.rounding import format_number
from tdlab.io.episodes.reading import episodes_world
from tdlab.io.episodes.writing import episode_lines
from tdlab.io.text import tokens
from tdlab.io.worlds.feature_tables import feature_lines, read_features
from tdlab.io.worlds.value_tables import entry_lines, read_entries
from tdlab.ui.dialogs import prompts
from tdlab.ui.dialogs.column_dialog import read_with_columns
from tdlab.ui.session.document import Document
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import row
from tdlab.ui.widgets.text_dialog import TextDialog
from tdlab.worlds.finite.finite_world import Entries, FiniteWorld
from tdlab.worlds.finite.graph import Graph

MAX_LISTED_STATES = 250  # in a larger world, only the states that have entries are listed
EPISODES_HELP = (
    "One episode a line: state, action, reward, state, action, reward, … or without the actions. "
    "Or a step a line, under headings such as “Episode 1”; or a CSV log. Numbering, commas, "
    "arrows and r= are fine. End an episode in a state and ... if it was truncated."
)
STARTING_VALUES_HELP = (
    "A line for each state: one number, or one for each action, as in A: 0.5 −1 or Q(A, left) = 2. "
    "Cells from a spreadsheet, or a printed array or dictionary, can be pasted. "
    "States left out get the starting value of the panel."
)
POLICY_HELP = (
    "A line for each state: the probability of each action, or the name of the one that it takes. "
    "In states left out, all actions are equally likely."
)
FEATURES_HELP = (
    "A line for each state, with as many numbers in each, as in A: 1 0 2. Cells from a "
    "spreadsheet, or a printed array, can be pasted. Delete everything to have no matrix."
)


class _ReportingDialog(TextDialog):
    """A dialog for text that, once it is accepted, shows what the reader skipped or noted."""

    def __init__(
        self, parent: QWidget, title: str, note: str, text: str, parse: Callable[[str], Any]
    ) -> None:
        def parse_with_notices(typed: str) -> Any:
            with collecting_notices() as notices:
                self._notices = notices
                return parse(typed)

        super().__init__(parent, title, note, text, parse_with_notices)
        self._parent = parent

    def answer(self) -> Any:
        parsed = super().answer()
        if parsed is not None:
            prompts.show_notices(self._parent, self._notices)
        return parsed


def write_episodes(parent: QWidget, session: Session, as_new_world: bool) -> None:
    """Let the user type episodes, as a new world or in place of the current world's."""
    graph = Graph.or_none(session.document.world)
    old = graph if graph and graph.recorded_episodes and not as_new_world else None
    actions = QLineEdit(" ".join(map(tokens.token_of, old.offered)) if old else "")
    actions.setPlaceholderText("those seen; or list those that every state has; or: none")
    actions.setObjectName("actions")
    title = session.document.title if old else session.documents.unused_title("Episodes")
    text = "\n".join(episode_lines(old.recorded_episodes)) if old else ""

    def read(typed: str) -> Graph:
        graph = read_with_columns(
            dialog,
            lambda columns: episodes_world(typed, "Episodes", title, actions.text(), None, columns),
        )
        if graph is None:
            raise InputError("Rename the log's headings, or say what its columns hold.")
        return graph

    dialog = _ReportingDialog(parent, "Written-out episodes", EPISODES_HELP, text, read)
    dialog.editor.setPlaceholderText("1: s,a2 → r=0.2, s',a4 → r=0\n2: s',a3 → r=1")
    dialog.add(row(label("actions="), actions))
    graph = dialog.answer()
    if graph is None:
        return
    if old is None:
        session.runs.open(Document(title, graph, saved=None))
    else:
        session.runs.restart_in("change of episodes", _with_settings_of(old, graph))


def _with_settings_of(old: Graph, graph: Graph) -> Graph:
    """Copy to a new graph what episodes do not say: notes, layout, policy and starting values."""

    def surviving(entries: Entries) -> Entries:
        return {key: entry for key, entry in entries.items() if graph.number_of(key) is not None}

    if [node.name for node in graph.nodes] == [node.name for node in old.nodes]:
        pairs = zip(graph.nodes, old.nodes, strict=True)
        nodes = tuple(node._replace(x=old_node.x, y=old_node.y) for node, old_node in pairs)
        graph = graph.with_changes(nodes=nodes)
    return graph.with_changes(
        notes=old.notes,
        suggested=old.suggested,
        method=old.method,
        policy=surviving(old.policy),
        starting=surviving(old.starting),
        features=old.features,
    )


def type_starting_values(parent: QWidget, session: Session) -> None:
    """Let the user type a finite world's starting values, and restart the run with them."""
    config = session.config
    world = cast(FiniteWorld, session.document.world)
    table = world.starting_values(config.initial_value, config.learns_q)
    text = _listing(world, table, world.starting, config.learns_q)
    dialog = _ReportingDialog(
        parent,
        "Starting values",
        STARTING_VALUES_HELP,
        text,
        lambda typed: read_entries(typed, world, "Values", False),
    )
    entries = dialog.answer()
    if entries is None or dialog.editor.toPlainText() == text:
        return
    kept: Entries = {}
    if len(world.model.acting) <= MAX_LISTED_STATES:  # otherwise the text held all entries
        kept = _entries_of_other_kind(world.starting, config.learns_q)
    starting = {}
    for key in {**kept, **entries}:
        values = {**kept.get(key, {}), **entries.get(key, {})}
        if set(values.values()) != {config.initial_value}:
            starting[key] = values
    session.runs.restart_in("change of starting values", world.with_changes(starting=starting))


def _entries_of_other_kind(entries: Entries, by_action: bool) -> Entries:
    """Return the state values if action values are being typed, and the other way round."""
    return {
        key: {action: value for action, value in values.items() if bool(action) != by_action}
        for key, values in entries.items()
    }


def type_policy(parent: QWidget, session: Session) -> None:
    """Let the user type a fixed policy for a finite world, and make the agent follow it."""
    world = cast(FiniteWorld, session.config.world)
    text = _listing(world, world.fixed_probabilities(), world.policy, True)
    dialog = _ReportingDialog(
        parent,
        "Fixed policy",
        POLICY_HELP,
        text,
        lambda typed: read_entries(typed, world, "Policy", True),
    )
    policy = dialog.answer()
    if policy is not None and dialog.editor.toPlainText() != text:
        session.learners.follow_policy(policy)


def type_features(parent: QWidget, session: Session) -> None:
    """Let the user type a finite world's feature matrix, and restart the run with it."""
    world = cast(FiniteWorld, session.document.world)
    text = "\n".join(feature_lines(world))
    dialog = _ReportingDialog(
        parent,
        "Feature matrix",
        FEATURES_HELP,
        text,
        lambda typed: read_features(typed, world, "Features") if typed.strip() else {},
    )
    if not text:  # Two features to start from: a constant, and the state's place among the others.
        states = np.flatnonzero(world.model.acting).tolist()
        rows = {
            world.location_of_number(state): (1.0, round(index / len(states), 4))
            for index, state in enumerate(states[:MAX_LISTED_STATES])
        }
        if len(rows) == len(states):
            dialog.editor.setPlainText("\n".join(feature_lines(world.with_changes(features=rows))))
    features = dialog.answer()
    if features is not None and dialog.editor.toPlainText() != text:
        session.learners.use_features(world.with_changes(features=features))


def _listing(world: FiniteWorld, table: np.ndarray, entries: Entries, by_action: bool) -> str:
    """Return the text to edit: `table` in aligned columns, or `entries` if the world is large."""
    model = world.model
    if len(model.acting) > MAX_LISTED_STATES:
        return "\n".join(entry_lines(entries))
    rows = []
    if by_action:
        rows.append(["state", *map(tokens.token_of, world.action_names)])
    legal = model.allowed()
    for state in np.flatnonzero(model.acting).tolist():
        numbers = table[min(state, len(table) - 1)].tolist()  # one row may stand for all states
        cells = [
            format_number(number, ".12g") if not by_action or legal[state, action] else "-"
            for action, number in enumerate(numbers)
        ]
        rows.append([tokens.token_of(world.name_state((state,))) + ":", *cells])
    widths = [max(map(len, cells)) + 2 for cells in zip(*rows, strict=True)]
    return "\n".join("".join(map(str.ljust, cells, widths)).rstrip() for cells in rows)

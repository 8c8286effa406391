"""Reads a world file that lists states, and either transitions or recorded episodes."""

from dataclasses import replace

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_skipped
from tdlab.core.parameter import Choice
from tdlab.core.registry import algorithm_name
from tdlab.io.episodes.reading import parse_actions, parse_episodes
from tdlab.io.text import tokens
from tdlab.io.text.lines import Cursor, Lines
from tdlab.io.text.table import report_lines
from tdlab.io.worlds.world_file import ParsedFile, Reader
from tdlab.worlds.finite.graph import PICTURES, Edge, Graph, Node
from tdlab.worlds.finite.recorded_episodes import NO_CHOICE, graph_of_episodes
from tdlab.worlds.world import ANY_METHOD

PICTURE = Choice(name="picture", title="", help="", default="", options=dict.fromkeys(PICTURES, ""))
START_WEIGHT = replace(catalogue.DEVIATION, name="start", high=1e9)
EDGE_NUMBERS = {
    "chance": catalogue.PROBABILITY,
    "reward": catalogue.AMOUNT,
    "deviation": catalogue.DEVIATION,
}
STATES_PER_ROW = 6  # in the drawing, for states that are given no position


def _build(file: ParsedFile) -> Graph:
    cursor = file.cursor
    with_actions, actions = file.settings.get("actions", (None, ()))
    fields = {name: file.settings.get(name, "") for name in ("method", "picture")}
    fields["axis_names"] = file.settings.get("axes", ())
    nodes = _read_nodes(file.sections.get("states", []), cursor)
    if "episodes" in file.sections:
        if "transitions" in file.sections:
            raise InputError("A world has transitions or episodes, not both.")
        episodes = parse_episodes(file.sections["episodes"], cursor, with_actions, actions)
        graph = graph_of_episodes(episodes, actions, file.suggested, title="", **fields)
        _report_overruled_states(graph, nodes, cursor.source)
        return _with_positions(graph, nodes)
    edges = _read_edges(file.sections.get("transitions", []), cursor, nodes, with_actions)
    if edges and not any(edge.action for edge in edges):
        fields["method"] = fields["method"] or "td"  # a reward process has nothing to control
    suggested = {algorithm: dict(values) for algorithm, values in file.suggested.items()}
    suggested.setdefault(ANY_METHOD, {}).setdefault("gamma", 1.0)
    graph = Graph(
        title="",
        nodes=tuple(nodes.values()),
        edges=tuple(edge if edge.action else edge._replace(action=NO_CHOICE) for edge in edges),
        action_order=actions,
        suggested=suggested,
        **fields,
    )
    graph.check_size()
    return graph


def _report_overruled_states(graph: Graph, listed: dict[str, Node], source: str) -> None:
    """Report what the list of states says in vain, since the episodes decide it."""
    for name, node in listed.items():
        if graph.number_of(name) is None:
            report_skipped(source, f"the state {quoted(name)}", "no episode visits it")
            continue
        actual = graph.node(name)
        is_plain_start = node.start == 1 and actual.start
        if node.start not in (0, actual.start) and not is_plain_start:
            report_skipped(source, f"'start' after {quoted(name)}", "the episodes give the starts")
        if node.terminal and not actual.terminal:
            report_skipped(source, f"'terminal' after {quoted(name)}", "no episode ends there")


def _with_positions(graph: Graph, listed: dict[str, Node]) -> Graph:
    """Move those states that the file lists to where it puts them."""
    nodes = []
    for node in graph.nodes:
        position = listed.get(node.name, node)
        nodes.append(node._replace(x=position.x, y=position.y))
    return graph.with_changes(nodes=tuple(nodes))


def _split_words(line: str) -> list[str]:
    return tokens.split(line, decimal_commas="." not in line)


def _parse_name(token: str) -> str:
    return tokens.checked_name(tokens.name_of(token))


def _parse_axes(text: str) -> tuple[str, ...]:
    names = tuple(map(_parse_name, _split_words(text)))
    if len(names) not in (1, 2):
        raise InputError(
            'Name one axis or two, with quotes around several words: axes: "Free servers" Priority'
        )
    return names


def _read_nodes(lines: Lines, cursor: Cursor) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    for line in cursor.each(lines):
        node = _parse_node(line, len(nodes))
        if node.name in nodes:
            raise InputError(f"{quoted(node.name)} is given twice.")
        nodes[node.name] = node
    return nodes


def _parse_node(line: str, index: int) -> Node:
    """Parse a line such as "home start 0.5 at 1 2"."""
    words = _split_words(line)
    row, column = divmod(index, STATES_PER_ROW)
    node = Node(_parse_name(words.pop(0) if words else ""), x=float(column), y=float(row))
    seen = set()
    while words:
        word = words.pop(0).lower()
        if word in seen:
            raise InputError(f"{quoted(word)} is given twice.")
        seen.add(word)
        if word == "terminal":
            node = node._replace(terminal=True)
        elif word == "start":
            has_weight = words and tokens.is_number(words[0])
            node = node._replace(start=START_WEIGHT.parse(words.pop(0)) if has_weight else 1.0)
        elif word == "at" and len(words) >= 2:
            node = node._replace(x=tokens.amount_of(words.pop(0)), y=tokens.amount_of(words.pop(0)))
        else:
            raise InputError(
                f"Expected start, terminal or 'at x y' after a state, not {quoted(word)}."
            )
    return node


def _read_edges(
    lines: Lines, cursor: Cursor, nodes: dict[str, Node], with_actions: bool | None
) -> list[Edge]:
    """Read the transitions, each of which has an empty action if its line names none."""
    edges = []
    has_actions: dict[str, bool] = {}  # by state
    from_terminals = []
    for line in cursor.each(lines):
        edge = _parse_edge(line, nodes)
        if edge.action and with_actions is False:
            raise InputError("This names an action, but the file says 'actions: none'.")
        if has_actions.setdefault(edge.state, bool(edge.action)) != bool(edge.action):
            raise InputError(
                f"Name an action in all transitions from {quoted(edge.state)}, or in none."
            )
        if nodes[edge.state].terminal:
            from_terminals.append(cursor.line)
        edges.append(edge)
    report_lines(cursor.source, from_terminals, "a transition out of a terminal state")
    return edges


def _lacks_action(line: str) -> bool:
    """Return whether a transition has one arrow, with only a state before it."""
    matches = tokens.ARROW.finditer(tokens.masked(line))
    arrows = [match for match in matches if match[0] not in "$*"]  # those two are markup
    return len(arrows) == 1 and len(_split_words(line[: arrows[0].start()])) == 1


def _parse_edge(line: str, nodes: dict[str, Node]) -> Edge:
    """Parse a line such as "home walk -> library, chance 0.5, reward 1", or "home -> library"."""
    words = _split_words(line)
    lacks_action = _lacks_action(line)
    if lacks_action:
        words.insert(1, "")
    if len(words) < 3 or len(words) % 2 == 0:
        raise InputError(
            "Expected: state action -> next state, chance 0.5, reward 1, deviation 2. "
            "The action and the numbers may be left out."
        )
    state, next_state = _parse_name(words[0]), _parse_name(words[2])
    action = "" if lacks_action else _parse_name(words[1])
    for name in state, next_state:
        if name not in nodes:
            raise InputError(f"{quoted(name)} is not listed under 'states:'.")
    numbers: dict[str, float] = {}
    for word, number in zip(map(str.lower, words[3::2]), words[4::2], strict=True):
        if word not in EDGE_NUMBERS or word in numbers:
            raise InputError(
                f"Expected chance, reward or deviation, once each, not {quoted(word)}."
            )
        numbers[word] = EDGE_NUMBERS[word].parse(number)
    probability = numbers.pop("chance", 1.0)
    return Edge(state, action, next_state, probability, **numbers)


READER = Reader(
    {
        "method": algorithm_name,
        "picture": PICTURE.parse,
        "actions": parse_actions,
        "axes": _parse_axes,
    },
    _build,
)

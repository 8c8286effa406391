"""A small MDP as it is drawn in a lecture: named states, and actions that branch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tdlab.core.arrays import absent
from tdlab.core.errors import InputError, unknown
from tdlab.core.rng import Rng
from tdlab.core.rounding import format_number
from tdlab.tape.record import State
from tdlab.worlds.env import Env
from tdlab.worlds.finite.finite_world import Entries, FiniteWorld, is_cell
from tdlab.worlds.finite.model import CONTINUES, OUTCOME, TERMINATES, Model, new_model
from tdlab.worlds.finite.scripted_env import RecordedEpisode, new_scripted_env
from tdlab.worlds.finite.state_layout import StateLayout, layout_by_position
from tdlab.worlds.world import Location, StateListing, ViewKind, World

MAX_STATES = 100_000
MAX_ACTIONS = 64
MAX_OUTCOMES = 20_000_000
PROBABILITY_TOLERANCE = 1e-6  # by which probabilities may miss a sum of 1
MAX_BRIEF_EPISODES = 20
# The drawings that a graph may ask for. The first two are for states that lie in a row.
PICTURES = ("chain", "journey", "features")
Pair = tuple[str, str]  # state, action


class Node(NamedTuple):
    """A state, and where it is drawn."""

    name: str
    start: float = 0.0  # in proportion to the probability of starting here
    terminal: bool = False
    x: float = 0.0
    y: float = 0.0


class Edge(NamedTuple):
    """One possible result of taking an action in a state."""

    state: str
    action: str
    to: str  # the next state
    probability: float = 1.0
    reward: float = 0.0
    deviation: float = 0.0  # above 0, the reward is normal with this standard deviation


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph(FiniteWorld):
    """A finite world given as a list of named states and a list of transitions."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    action_order: tuple[str, ...] = ()  # other actions follow these, as they first appear
    offered: tuple[str, ...] = ()  # actions that every state of recorded episodes has, tried or not
    axis_names: tuple[str, ...] = ()  # of the states' x, and perhaps y, if those are coordinates
    game: str = ""  # the built-in world whose rules generate it, unless that is `picture`
    # `World` describes these.
    recorded_episodes: tuple[RecordedEpisode, ...] = ()
    picture: str = ""
    method: str = ""
    policy_title: str = ""
    afterstates: np.ndarray | None = field(default=None, repr=False)

    has_few_action_counts = False

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {node.name: number for number, node in enumerate(self.nodes)}

    @cached_property
    def branches(self) -> dict[Pair, list[Edge]]:
        """The edges of each state and action. Those of terminal states exist only in the editor."""
        grouped = defaultdict(list)
        for edge in self.edges:
            if not self.node(edge.state).terminal:
                grouped[edge.state, edge.action].append(edge)
        return dict(grouped)

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        names = *self.action_order, *self.offered, *(action for _, action in self.branches)
        return tuple(dict.fromkeys(names)) or ("go",)

    @cached_property
    def largest_reward(self) -> float:
        return max((abs(edge.reward) + edge.deviation for edge in self.edges), default=0.0)

    @cached_property
    def faults(self) -> dict[str | Pair, str]:
        """What is wrong with each faulty state or action, for showing beside it."""
        faults: dict[str | Pair, str] = {}
        for pair, edges in self.branches.items():
            total = sum(edge.probability for edge in edges)
            if abs(total - 1) > PROBABILITY_TOLERANCE:
                faults[pair] = f"chances sum to {format_number(total, 'g')}, not 1"
        acting = {state for state, _ in self.branches}
        reached = {edge.to for edges in self.branches.values() for edge in edges}
        for node in self.nodes:
            is_used = node.start or node.name in reached
            if node.terminal and node.start:
                faults[node.name] = "a start cannot be terminal"
            elif node.name in acting:
                total = sum(self.policy.get(node.name, {}).values())
                if total and abs(total - 1) > PROBABILITY_TOLERANCE:
                    faults[node.name] = f"policy sums to {format_number(total, 'g')}, not 1"
            elif is_used and not node.terminal and not self.recorded_episodes:
                faults[node.name] = "has no action and is not terminal"
        return faults

    @property
    def editable(self) -> bool:
        """Whether a user can redraw it. A game cannot be, since its rules generate it."""
        return not self.game and self.picture in ("", *PICTURES)

    @property
    def plot_grid(self) -> tuple[int, ...]:
        """A chain counts as one axis, if all its states have the same actions."""
        is_chain = self.picture == "chain" and len(self.nodes) > 1 and not self.recorded_episodes
        if is_chain and self.model.legal[self.model.acting].all():
            return (len(self.nodes),)
        return ()

    @property
    def validation_error(self) -> str:
        if not len(self.model.starts):
            return "has no start"
        if not self.faults:
            return ""
        culprit, fault = next(iter(self.faults.items()))
        where = culprit if isinstance(culprit, str) else ", ".join(culprit)
        return f"cannot run yet ({where}: {fault})"

    @cached_property
    def is_row(self) -> bool:
        """Whether its states are drawn side by side at one height."""
        places = {(node.x, node.y) for node in self.nodes}
        return len(places) == len(self.nodes) and len({y for _, y in places}) == 1

    @cached_property
    def chart_layout(self) -> StateLayout:
        states = np.flatnonzero(self.model.acting)
        if self.layout or not len(states):
            return self.layout or self._row_layout("State", states)
        positions = np.array([(self.nodes[state].x, self.nodes[state].y) for state in states])
        has_named_axes = len(self.axis_names) == 2
        if has_named_axes or self._moves_as_on_a_grid():
            across, up = self.axis_names if has_named_axes else ("x", "y")
            if layout := layout_by_position(states, positions, across, up, not has_named_axes):
                return layout
        if self.is_row:
            states = states[np.argsort(positions[:, 0])]
        title = self.axis_names[0] if len(self.axis_names) == 1 else "State"
        return self._row_layout(title, states)

    def _moves_as_on_a_grid(self) -> bool:
        """Return whether many transitions go straight across, and many straight up or down.

        This tells positions that mean something from those that merely fill rows.
        """
        sample = self.edges[:: len(self.edges) // 500 | 1]
        ends = ((self.node(edge.state), self.node(edge.to)) for edge in sample)
        moved = [(start.x != end.x, start.y != end.y) for start, end in ends]
        return min(moved.count((True, False)), moved.count((False, True))) > len(sample) / 5

    def node(self, name: str) -> Node:
        """Return the state that has this name."""
        return self.nodes[self._numbers[name]]

    def location_of_number(self, state: Any) -> str:
        return self.nodes[state].name

    def number_of(self, location: object) -> int | None:
        return self._numbers.get(str(location))

    def state_at(self, location: Any) -> State | None:
        number = None if is_cell(location) else self.number_of(location)
        return None if number is None else (number,)

    def _parse_location(self, value: Any) -> int:
        number = self.number_of(value)
        if number is None:
            raise unknown("state", str(value), [node.name for node in self.nodes[:30]])
        return number

    def location_from_text(self, text: str) -> Location:
        if text in self._numbers:  # a state may itself be called "start"
            return text
        return super().location_from_text(text)

    def _read_location(self, text: str) -> Location:
        return text

    def list_states(self) -> StateListing:
        states = np.flatnonzero(self.model.acting)
        names = np.array([self.location_of_number(state) for state in states], object)
        return StateListing(["state"], states, names[:, None])

    @property
    def view_kind(self) -> ViewKind:
        return "graph"

    @property
    def is_brief(self) -> bool:
        return self.picture == "journey" or 0 < len(self.recorded_episodes) <= MAX_BRIEF_EPISODES

    def with_method(self, method: str) -> Self:
        return self.with_changes(method=method)

    def with_policy(self, policy: Entries) -> Self:
        return self.with_changes(policy=policy, policy_title="")

    def same_layout(self, other: World) -> bool:
        if other is self or not isinstance(other, Graph):
            return True
        return (
            np.array_equal(self.model.legal, other.model.legal)
            and _only_renamed(self.action_names, other.action_names)
            and _only_renamed([n.name for n in self.nodes], [n.name for n in other.nodes])
        )

    def common_states(self, other: World) -> tuple[np.ndarray, np.ndarray]:
        theirs = Graph.require(other)._numbers
        pairs = [(i, theirs[node.name]) for i, node in enumerate(self.nodes) if node.name in theirs]
        numbers = np.array(pairs, int).reshape(-1, 2)
        return numbers[:, 0], numbers[:, 1]

    def plays_like(self, other: object) -> bool:
        fields = "nodes", "edges", "recorded_episodes", "offered"
        return super().plays_like(other) and all(
            getattr(self, name) == getattr(other, name) for name in fields
        )

    def make_env(self, rng: Rng) -> Env:
        if self.recorded_episodes:
            return new_scripted_env(self.recorded_episodes, self._numbers, self.action_names, rng)
        return super().make_env(rng)

    @property
    def _max_branches(self) -> int:
        return max(map(len, self.branches.values()), default=1)

    def check_size(self) -> None:
        """Raise `InputError` if the transition table would be too large to build."""
        states, actions = len(self.nodes), len(self.action_names)
        for noun, count, limit in (
            ("states", states, MAX_STATES),
            ("names of actions", actions, MAX_ACTIONS),
            ("states × actions × branches", states * actions * self._max_branches, MAX_OUTCOMES),
        ):
            if count > limit:
                raise InputError(f"There are {count:,} {noun}, over the limit of {limit:,}.")

    def build_model(self) -> Model:
        action_numbers = {name: number for number, name in enumerate(self.action_names)}
        states, actions = max(1, len(self.nodes)), len(action_numbers)
        shape = states, actions, self._max_branches
        # A branch that does not exist, such as that of an untried action, terminates with reward 0.
        outcomes = np.zeros(shape, OUTCOME)
        outcomes["to"] = np.arange(states)[:, None, None]
        outcomes["kind"] = TERMINATES
        probabilities = np.zeros(shape)
        probabilities[..., 0] = 1.0
        deviations = np.zeros(shape)
        legal = np.zeros((states, actions), bool)

        for (state_name, action_name), edges in self.branches.items():
            state, action = self._numbers[state_name], action_numbers[action_name]
            legal[state, action] = True
            total = sum(edge.probability for edge in edges)
            if not total:
                continue
            for k, edge in enumerate(edges):
                if edge.probability:
                    kind = TERMINATES if self.node(edge.to).terminal else CONTINUES
                    outcomes[state, action, k] = edge.reward, self._numbers[edge.to], kind
                else:
                    outcomes[state, action, k] = edge.reward, state, TERMINATES
                probabilities[state, action, k] = edge.probability / total
                deviations[state, action, k] = edge.deviation

        terminal = np.array([node.terminal for node in self.nodes] or [True])
        if self.offered and self.recorded_episodes:
            legal[~terminal] = True
        elif self.recorded_episodes:
            # Where an episode was truncated, nothing says which actions there are.
            legal[~terminal & ~legal.any(axis=1)] = True
        start_weights = np.array([node.start for node in self.nodes], float)
        return new_model(
            outcomes=outcomes.reshape(states, -1),
            deviations=deviations.reshape(states, -1) if deviations.any() else absent(),
            moves=np.arange(shape[1] * shape[2], dtype=np.uint32).reshape(shape[1:]),
            probabilities=probabilities,
            starts=np.flatnonzero(start_weights).astype(np.uint32),
            start_probabilities=start_weights[start_weights > 0] / (start_weights.sum() or 1),
            legal=legal,
            acting=np.asarray(legal.any(axis=1)),
            terminal=terminal,
        )


def _only_renamed(old: Sequence[str], new: Sequence[str]) -> bool:
    """Return whether no name has moved. A new name in an old name's place changes no number."""
    known = set(old)
    return all(name == was or name not in known for was, name in zip(old, new, strict=False))

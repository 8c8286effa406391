"""The base class of grids and graphs: worlds with numbered states and a transition table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self

import numpy as np

from tdlab.core.arrays import frozen
from tdlab.core.errors import InputError
from tdlab.core.rng import Rng
from tdlab.tape.record import State
from tdlab.worlds.env import Env
from tdlab.worlds.finite.model import Model, new_finite_env
from tdlab.worlds.finite.state_layout import StateAxis, StateLayout
from tdlab.worlds.world import Location, World

SMALL_MODEL_OUTCOMES = 200_000
WHOLE_STATE = ""  # in place of an action's name, for a number that applies to the whole state
# A user's numbers, as {location: {action name: number}}. Unlike an array, they outlast edits.
Entries = Mapping[Any, Mapping[str, float]]
FeatureRows = Mapping[Any, tuple[float, ...]]  # likewise by location, and all of one length


@dataclass(frozen=True, eq=False, kw_only=True)
class FiniteWorld(World):
    """A finite Markov decision process."""

    policy: Entries = field(default_factory=dict)  # the fixed policy; uniform where it is silent
    starting: Entries = field(default_factory=dict)  # the initial values of particular states
    features: FeatureRows = field(default_factory=dict, repr=False)  # the user's; 0 where silent
    layout: StateLayout | None = field(default=None, repr=False)  # if its states have coordinates

    is_finite = True
    # Each action aims at one next state, from which a slip or a gust may divert it.
    has_intended_moves: ClassVar[bool] = False
    goal_noun: ClassVar[str] = "terminal state"  # what messages call one of `goal_states`

    def build_model(self) -> Model:
        """Compute the transition table. Use `model`, which caches it."""
        raise NotImplementedError

    def location_of_number(self, state: Any) -> Location:
        """Return the location of the state that has this number."""
        raise NotImplementedError

    def number_of(self, location: Any) -> int | None:
        """Return the number of the state at this location, or None if there is none."""
        raise NotImplementedError

    def plays_like(self, other: object) -> bool:
        return (
            isinstance(other, FiniteWorld)
            and super().plays_like(other)
            and self.policy == other.policy
            and self.starting == other.starting
            and self.features == other.features
        )

    @property
    def model(self) -> Model:
        return _small_model(self) or _model(self)

    @cached_property
    def is_continuing(self) -> bool:
        return self.modelled and not self.is_scripted and not self._has_terminal_state

    @property
    def _has_terminal_state(self) -> bool:
        return bool(self.model.terminal.any())

    def make_env(self, rng: Rng) -> Env:
        return new_finite_env(self.model, rng)

    def name_state(self, state: State) -> str:
        return str(self.location_of_number(int(state[0])))

    def can_act_in(self, state: State) -> bool:
        return bool(self.model.acting[state[0]])

    def legal_actions(self, state: State) -> list[int]:
        return np.flatnonzero(self.model.allowed_in(int(state[0]))).tolist()

    def has_action_value(self, state: State, action: int) -> bool:
        legal = self.model.legal
        return len(legal) == 0 or bool(legal[int(state[0]), action])

    @property
    def state_count(self) -> int:
        return len(self.model.acting)

    @property
    def state_size(self) -> int:
        return 1

    @property
    def usual_start(self) -> State:
        model = self.model
        return (int(model.starts[model.start_probabilities.argmax()]),)

    @cached_property
    def chart_layout(self) -> StateLayout:
        """How charts arrange the states: by their coordinates, or else in one row."""
        return self.layout or self._row_layout("State", np.flatnonzero(self.model.acting))

    def _row_layout(self, title: str, states: np.ndarray) -> StateLayout:
        names = tuple(self.name_state((state,)) for state in states.tolist())
        return StateLayout((StateAxis(title, names),), states)

    @property
    def goal_states(self) -> np.ndarray:
        """The numbers of the states in which an episode is meant to end."""
        return np.flatnonzero(self.model.terminal)

    def name_location(self, location: Any) -> str:
        return str(location)

    def location_of(self, state: State) -> Location:
        return self.location_of_number(int(state[0]))

    def parse_state(self, value: Any) -> State:
        if not isinstance(value, int | np.integer):
            return (self._parse_location(value),)
        if not 0 <= value < self.state_count:
            raise InputError(
                f"States are numbered from 0 to {self.state_count - 1:,}, not {value}."
            )
        return (int(value),)

    def _parse_location(self, value: Any) -> int:
        """Return the number of the state at a user's location, or raise `InputError`."""
        raise NotImplementedError

    def value_index(self, state: State) -> tuple[int, ...]:
        return (int(state[0]),)

    @property
    def has_policy(self) -> bool:
        return bool(self.policy)

    @property
    def has_starting_values(self) -> bool:
        return bool(self.starting or self.program)

    @property
    def feature_count(self) -> int:
        return len(next(iter(self.features.values()), ()))

    def feature_matrix(self) -> np.ndarray:
        """Return the user's own features as [state, feature]."""
        return _feature_matrix(self)

    def with_policy(self, policy: Entries) -> Self:
        """Return a copy that has another fixed policy."""
        return self.with_changes(policy=policy)

    def fixed_probabilities(self) -> np.ndarray:
        """Return [state, action]: the probabilities of the fixed policy."""
        return _fixed_probabilities(self)

    def starting_values(self, default: float, by_action: bool) -> np.ndarray:
        """Return the initial values as [state, action or 1], or one row if all states are alike.

        An illegal action has the value −∞, so that no maximum picks it.
        """
        model = self.model
        columns = self.action_names if by_action else (WHOLE_STATE,)
        is_masked = by_action and len(model.legal) > 0
        rows = self.state_count if self.starting or is_masked else 1
        values = np.full((rows, len(columns)), default)
        for location, row in self.starting.items():
            state = self.number_of(location)
            if state is not None:
                state_value = row.get(WHOLE_STATE, default)
                values[state] = [row.get(name, state_value) for name in columns]
        if is_masked:
            # A grid's walls are masked too, since an edit can open them.
            values[~model.legal & model.legal.any(axis=1, keepdims=True)] = -np.inf
        return frozen(values)

    def entries_of(self, table: np.ndarray, skip: float | None = None) -> Entries:
        """Convert [state, action] or [state, 1] to entries, leaving out NaN and `skip`."""
        by_action = table.shape[1] == len(self.action_names)
        columns = self.action_names if by_action else (WHOLE_STATE,)
        states = np.flatnonzero(self.model.acting)
        # Equal rows share one dictionary, which matters on a grid of a million cells.
        comparable = np.nan_to_num(table[states], nan=np.inf)
        unique_rows, row_numbers = np.unique(comparable, axis=0, return_inverse=True)
        rows = [
            {name: x for name, x in zip(columns, row, strict=True) if x not in (skip, np.inf)}
            for row in unique_rows.tolist()
        ]
        pairs = zip(states.tolist(), row_numbers.ravel().tolist(), strict=True)
        return {
            self.location_of_number(state): rows[number] for state, number in pairs if rows[number]
        }


def is_cell(location: object) -> bool:
    """Return whether a location is a grid's (row, column), and not a name or a point."""
    return isinstance(location, tuple) and isinstance(location[0], int)


@lru_cache(maxsize=2)  # a timeline keeps many worlds, and must not keep all their tables
def _model(world: FiniteWorld) -> Model:
    return world.build_model()


@lru_cache(maxsize=16)  # a sweep, or a program, takes turns among several
def _small_model(world: FiniteWorld) -> Model | None:
    model = _model(world)
    return model if model.outcomes.size <= SMALL_MODEL_OUTCOMES else None


@lru_cache(maxsize=2)
def _fixed_probabilities(world: FiniteWorld) -> np.ndarray:
    allowed = world.model.allowed()
    action_names = world.action_names
    probabilities = np.zeros(allowed.shape)
    for location, row in world.policy.items():
        state = world.number_of(location)
        if state is not None:
            probabilities[state] = [row.get(name, 0.0) for name in action_names]
    probabilities *= allowed
    probabilities = np.where(probabilities.any(axis=1, keepdims=True), probabilities, allowed)
    return frozen(probabilities / np.maximum(probabilities.sum(axis=1, keepdims=True), 1e-300))


@lru_cache(maxsize=2)
def _feature_matrix(world: FiniteWorld) -> np.ndarray:
    matrix = np.zeros((world.state_count, world.feature_count))
    for location, row in world.features.items():
        state = world.number_of(location)
        if state is not None and not world.model.terminal[state]:
            matrix[state] = row
    return frozen(matrix)


def greedy_probabilities(values: np.ndarray) -> np.ndarray:
    """Return the greedy policy of [state, action], with ties shared. NaN marks illegal actions."""
    best = values == np.fmax.reduce(values, axis=1, keepdims=True)
    return best / np.maximum(best.sum(axis=1, keepdims=True), 1)

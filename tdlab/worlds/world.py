"""The interface of every world.

A `World` is an immutable description: editing one makes another. Its `Env` holds the state of an
episode, and is what the agent interacts with. Code outside this package asks a world the
questions declared here, and does not switch on its class.

A state can be written in two ways. A `State` is what an environment holds: a tuple of one state
number, or of coordinates. A `Location` is what a user would call it, and stays valid when the
world is edited: a grid's (row, column), a graph's state name, or a point.
"""

from bisect import bisect_right
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import Parameter
from tdlab.core.rng import Rng
from tdlab.tape.record import State, StepRecord
from tdlab.worlds.env import Env
from tdlab.worlds.finite.model import Model
from tdlab.worlds.finite.recorded_program import RecordedProgram
from tdlab.worlds.finite.scripted_env import RecordedEpisode

ANY_METHOD = ""
START = "start"  # typed in place of a state, it means the usual start
DESCRIPTIVE_FIELDS = {"title", "notes", "suggested", "method"}  # they change no transition

# Parameters under which a world learns well, by algorithm name or under ANY_METHOD.
Suggestions = Mapping[str, Mapping[str, Any]]
Location = Hashable
Box = tuple[tuple[float, float], ...]  # (low, high) of each axis
# "plane" shows two continuous axes, and "map" two that are a place, with the terrain there.
# "projection" shows any two of a larger number of axes.
ViewKind = Literal["grid", "graph", "plane", "map", "projection"]


def with_default_suggestions(suggested: Suggestions, defaults: Mapping[str, Any]) -> Suggestions:
    """Return `suggested`, with `defaults` for any method where it is silent."""
    return {**suggested, ANY_METHOD: {**defaults, **suggested.get(ANY_METHOD, {})}}


class StateListing(NamedTuple):
    """The states that a table of values lists, one in each row."""

    headings: list[str]
    indices: np.ndarray  # [row]: the state's index in the flattened values
    labels: np.ndarray  # [row, heading]


@dataclass(frozen=True, eq=False, kw_only=True)
class World:
    """The description of a task: its states, actions, dynamics and rewards."""

    title: str
    notes: tuple[str, ...] = ()  # the comments in its file
    suggested: Suggestions = field(default_factory=dict)
    # In a finite world, a student's own program, whose moves are replayed in place of sampling.
    program: RecordedProgram | None = field(default=None, repr=False)

    is_finite: ClassVar[bool] = False  # its states are numbered, and it has a `model`
    # Its dynamics are known, so a step can be taken from any state. A live Gymnasium environment
    # can only be sampled from where it stands.
    modelled: ClassVar[bool] = True
    # Worlds of this class have one of a few numbers of actions, so a kernel for each is affordable.
    has_few_action_counts: ClassVar[bool] = True
    # The aim is to keep an episode going, so that reaching the step cap is a success.
    rewards_survival: ClassVar[bool] = False
    # What a network's usual step size is multiplied by here, without traces and with them.
    network_alpha_factors: ClassVar[tuple[float, float]] = (1, 1)

    @classmethod
    def require(cls, world: "World") -> Self:
        """Return `world` as this class, for code that is only ever reached with such a world."""
        if not isinstance(world, cls):
            raise TypeError(f"Expected a {cls.__name__}, not a {type(world).__name__}.")
        return world

    @classmethod
    def or_none(cls, world: "World") -> Self | None:
        """Return `world` as this class, or None, for a feature that only this class has."""
        return world if isinstance(world, cls) else None

    # Dynamics

    def make_env(self, rng: Rng) -> Env:
        """Return a new environment that samples this world."""
        raise NotImplementedError

    @property
    def model(self) -> Model:
        """The transition table of a finite world."""
        raise InputError(f"{self.title} has continuous states, so it has no transition table.")

    @property
    def model_or_none(self) -> Model | None:
        """The transition table, or None if the states are continuous."""
        return self.model if self.is_finite else None

    @property
    def why_no_model(self) -> str:
        """A sentence on why a table that it seems to have is not used, or an empty string."""
        return ""

    @property
    def table_without_starts(self) -> "World | None":
        """A modelled world with the same transitions, if only the starts of this one are unknown.

        It has the same states, and perhaps one more at the end.
        """
        return None

    @property
    def largest_reward(self) -> float:
        """The largest magnitude of a reward, which sets the scale of the values."""
        raise NotImplementedError

    @property
    def validation_error(self) -> str:
        """Why no step can be taken, as a phrase that follows the title; empty if all is well."""
        return ""

    @property
    def is_continuing(self) -> bool:
        """Whether it is a continuing task, which has no terminal state."""
        return False

    @property
    def rules(self) -> dict[str, Any]:
        """The parameters of its dynamics that can change during a run, by name."""
        return {}

    @property
    def adapted_rules(self) -> Mapping[str, Parameter]:
        """Its own declarations of rules whose name means something else in another world."""
        return {}

    @property
    def shown_parameters(self) -> dict[str, Any]:
        """The parameters of its own that the window offers, by name."""
        return self.rules

    def narrate(self, record: StepRecord) -> list[str]:
        """Return sentences on whatever made a transition turn out other than intended."""
        return []

    # Scheduled changes

    @property
    def change_steps(self) -> tuple[int, ...]:
        """The steps of a run after which the world changes by itself, in order."""
        return ()

    @property
    def stages(self) -> tuple[Self, ...]:
        """The world as it begins, and after each change. No stage has changes of its own."""
        return (self,)

    def stage_index(self, step: int) -> int:
        """Return the number of changes that have happened once this step has been taken."""
        return bisect_right(self.change_steps, step)

    def after_step(self, step: int) -> Self:
        """Return the stage that is in force once this step has been taken."""
        return self.stages[self.stage_index(step)]

    # Actions

    @property
    def action_names(self) -> tuple[str, ...]:
        """The names of the actions, in the order of their numbers."""
        raise NotImplementedError

    def can_act_in(self, state: State) -> bool:
        """Return whether an agent chooses an action in this state, as it does in no terminal."""
        raise NotImplementedError

    def legal_actions(self, state: State) -> list[int]:
        """Return the numbers of the actions that can be taken in this state."""
        return list(range(len(self.action_names)))

    def has_action_value(self, state: State, action: int) -> bool:
        """Return whether a table of action values has an entry for this pair."""
        return True

    def parse_action(self, value: object) -> int:
        """Return the number of the action that a user gave by number or by name."""
        names = self.action_names
        if isinstance(value, int | np.integer) and 0 <= value < len(names):
            return int(value)
        name = str(value)
        if name in names:
            return names.index(name)
        lowered = [each.lower() for each in names]
        if name.lower() in lowered:
            return lowered.index(name.lower())
        raise unknown("action", name, names)

    # States

    @property
    def state_count(self) -> int:
        """The number of states, or 0 if they are continuous."""
        return 0

    @property
    def state_size(self) -> int:
        """The length of a `State`."""
        raise NotImplementedError

    @property
    def axes(self) -> tuple[str, ...]:
        """The names of a state's coordinates; empty for grids and graphs."""
        return ()

    @property
    def box(self) -> Box:
        """The range of each of `axes`."""
        return ()

    @property
    def plotted_axes(self) -> tuple[int, int]:
        """The two of `axes` over which values are shown at first."""
        # Observations often list positions and then velocities, or one body and then another.
        return 0, len(self.axes) // 2

    @property
    def plot_grid(self) -> tuple[int, ...]:
        """At how many points of each axis values are plotted; empty if states have no axes."""
        return ()

    @property
    def usual_start(self) -> State:
        """The most typical starting state."""
        raise NotImplementedError

    def name_state(self, state: State) -> str:
        """Return the text that stands for a state in formulas and messages."""
        raise NotImplementedError

    def name_next_state(self, state: State, terminated: bool) -> str:
        """Return the text that stands for the state in which a transition ends."""
        return self.name_state(state)

    def name_location(self, location: Any) -> str:
        """Return the text that stands for a location, even if an edit has removed it."""
        raise NotImplementedError

    def location_of(self, state: State) -> Location:
        """Return the cell, name or point by which a state can be found after an edit."""
        raise NotImplementedError

    def state_at(self, location: Any) -> State | None:
        """Return the state at a location, or None if this world has no such location."""
        raise NotImplementedError

    def parse_state(self, value: Any) -> State:
        """Return the state that a user gave as a number or a location, or raise `InputError`."""
        raise NotImplementedError

    def location_from_text(self, text: str) -> Location:
        """Read a typed location or the word "start". `parse_state` checks that it exists."""
        if text.lower() != START:
            return self._read_location(text)
        if not self.modelled:
            raise InputError(f"{self.title} does not say where it starts; name a state.")
        return self.location_of(self.usual_start)

    def _read_location(self, text: str) -> Location:
        raise NotImplementedError

    def value_index(self, state: State) -> tuple[int, ...]:
        """Return the index of this state, or of the nearest point, in a learner's values."""
        raise NotImplementedError

    def list_states(self) -> StateListing:
        """Return the rows of a table of values."""
        raise NotImplementedError

    @property
    def pitfalls(self) -> np.ndarray | None:
        """[state]: whether it is a cliff or a hole. None if the world has neither."""
        return None

    def is_wall(self, state: State) -> bool:
        """Return whether this state is a wall, which no agent can enter."""
        return False

    # What a world may come with

    @property
    def recorded_episodes(self) -> tuple[RecordedEpisode, ...]:
        """Episodes that are replayed in place of sampling."""
        return ()

    @property
    def is_scripted(self) -> bool:
        """Whether recorded episodes or a recorded program decide every move."""
        return bool(self.recorded_episodes or self.program)

    @property
    def method(self) -> str:
        """The name of the algorithm that the window opens it with, or an empty string."""
        return ""

    @property
    def has_policy(self) -> bool:
        """Whether it comes with a fixed policy."""
        return False

    @property
    def policy_title(self) -> str:
        """The name of its fixed policy, if that has one."""
        return ""

    @property
    def has_starting_values(self) -> bool:
        """Whether it sets the initial values of particular states."""
        return False

    @property
    def feature_count(self) -> int:
        """The length of the feature vectors that it comes with, or 0."""
        return 0

    @property
    def afterstates(self) -> np.ndarray | None:
        """[state, action]: the number of the afterstate, in a game that has them."""
        return None

    @property
    def has_reference_values(self) -> bool:
        """Whether its true values can be computed or approximated."""
        return self.modelled

    # Showing it

    @property
    def view_kind(self) -> ViewKind:
        """The kind of view that shows this world."""
        raise NotImplementedError

    @property
    def picture(self) -> str:
        """The name of a drawing of its own within that view, such as "valley", or empty."""
        return ""

    @property
    def is_brief(self) -> bool:
        """Whether there are so few steps to see that playback should start slowly."""
        return False

    # Edits

    def with_changes(self, **changes: Any) -> Self:
        """Return a copy in which the named fields have new values."""
        if self.program and not changes.keys() <= DESCRIPTIVE_FIELDS:
            raise InputError("The recorded moves belong to this world, so it cannot be changed.")
        return replace(self, **changes)

    def with_method(self, method: str) -> Self:
        """Return a copy that opens with this algorithm, if its file has room to say so."""
        return self

    def plays_like(self, other: object) -> bool:
        """Return whether the two worlds differ at most in title, notes and suggestions."""
        return isinstance(other, type(self)) and self.rules == other.rules

    def same_layout(self, other: "World") -> bool:
        """Return whether an edited version gives each state and action the same number."""
        return True

    def common_states(self, other: "World") -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers, here and in an edited version, of the states that both have."""
        raise NotImplementedError

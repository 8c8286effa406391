"""The base class of worlds whose states are points in a box."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, SupportsIndex

import numpy as np

from tdlab.core import plugins
from tdlab.core.errors import InputError, quoted
from tdlab.core.rng import Rng, new_rng
from tdlab.core.rounding import format_number
from tdlab.tape.record import State
from tdlab.tape.tape import Tape
from tdlab.worlds.continuous.stratified_noise import StratifiedNoise
from tdlab.worlds.coordinates import read_coordinates
from tdlab.worlds.world import Location, StateListing, ViewKind, World

# Limits on the grid of points at which values are plotted.
MAX_POINTS_PER_AXIS = 41
MAX_POINTS = 16_000


class Outcomes(NamedTuple):
    """What can follow one action in each of several states. Each array has a row per outcome."""

    origins: np.ndarray  # the index of the state in which the action was taken
    probabilities: np.ndarray
    rewards: np.ndarray
    next_states: np.ndarray  # [outcome, axis]
    terminated: np.ndarray


class Rollout(NamedTuple):
    """One episode, simulated apart from any run."""

    states: list[State]  # one more than there are actions
    actions: list[int]
    rewards: list[float]
    terminated: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class ContinuousWorld(World):
    """A world whose states are points in a box.

    A subclass gives `axes`, `box`, `action_names` and `make_env`, and `can_act_in` if it has
    terminal states. All else has a default. Simulations apart from a run use a fixed seed, so in a
    stochastic world they show one sample of what can happen.
    """

    kind: ClassVar[str] = ""  # its name in the registry, by which a world file refers to it
    max_rollout_steps: ClassVar[int] = 1000
    reference_refinement: ClassVar[int] = 6  # cells of the solver's grid between two plot points
    periodic_axes: ClassVar[tuple[int, ...]] = ()  # angles, whose two ends are the same state
    has_switching_curve: ClassVar[bool] = False  # One curve parts the regions of its two actions.

    @property
    def largest_reward(self) -> float:
        return 1.0

    def can_act_in(self, state: State) -> bool:
        return True

    def plays_like(self, other: object) -> bool:
        return (
            isinstance(other, ContinuousWorld)
            and super().plays_like(other)
            and self.action_names == other.action_names
        )

    @property
    def termination_problem(self) -> str:
        """Why an episode may never end, as a phrase that follows the title; or empty."""
        return ""

    @property
    def plugin_source(self) -> tuple[Path, bytes] | None:
        """The path and the content of the plug-in that defines its class, if one does."""
        return plugins.SOURCES.get(type(self).__module__)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Pickle a plug-in's world with its source, which the solver's process has not loaded."""
        if self.plugin_source is None:
            return super().__reduce_ex__(protocol)
        arguments = self.plugin_source, type(self).__module__, type(self).__name__
        return _blank_plugin_world, arguments, vars(self)

    # States

    @property
    def state_size(self) -> int:
        return len(self.box)

    @property
    def usual_start(self) -> State:
        env = self.make_env(_seeded_rng())
        env.reset(0)
        return tuple(env.state.tolist())

    def name_state(self, state: State) -> str:
        coordinates = ", ".join(format_number(x, ".3g") for x in state)
        return f"({coordinates})".replace("-", "−")

    def name_location(self, location: Any) -> str:
        return self.name_state(location)

    def location_of(self, state: State) -> Location:
        return tuple(float(x) for x in state)

    def state_at(self, location: Any) -> State | None:
        is_point = isinstance(location, tuple) and isinstance(location[0], float)
        return location if is_point and len(location) == len(self.box) else None

    def parse_state(self, value: Any) -> State:
        low, high = np.array(self.box).T
        if np.shape(value) == low.shape and np.asarray(value).dtype.kind in "iuf":
            point = np.asarray(value, float)
            if ((low <= point) & (point <= high)).all():
                return tuple(point.tolist())
        limits = zip(self.axes, low, high, strict=True)
        ranges = ", ".join(f"{axis.lower()} {least} to {most}" for axis, least, most in limits)
        raise InputError(f"A state here is a point ({ranges}), not {quoted(value)}.")

    def _read_location(self, text: str) -> Location:
        return read_coordinates(text, float)

    # The grid of points at which values are plotted

    @property
    def plot_grid(self) -> tuple[int, ...]:
        points = min(MAX_POINTS_PER_AXIS, int(MAX_POINTS ** (1 / len(self.box))))
        if points % 2 == 0:
            points -= 1  # an odd number puts a point in the middle of each axis
        return (points,) * len(self.box)

    def points(self, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """Return [point, axis] for `plot_grid` or another shape, the last axis varying fastest."""
        counts = shape or self.plot_grid
        ticks = [np.linspace(low, high, n) for (low, high), n in zip(self.box, counts, strict=True)]
        return np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1).reshape(-1, len(self.box))

    def nonterminal_points(self) -> np.ndarray:
        """Return, for each of `points()`, whether an agent acts there."""
        return np.array([self.can_act_in(tuple(point)) for point in self.points().tolist()])

    def nearest_point(self, state: State) -> tuple[int, ...]:
        """Return the index in `plot_grid` of the point nearest to a state."""
        last = self.plot_grid[0] - 1
        fractions = (
            (x - low) / (high - low) for x, (low, high) in zip(state, self.box, strict=True)
        )
        return tuple(round(min(max(fraction, 0), 1) * last) for fraction in fractions)

    def value_index(self, state: State) -> tuple[int, ...]:
        return self.nearest_point(state)

    def list_states(self) -> StateListing:
        points = self.points().round(10)
        return StateListing([axis.lower() for axis in self.axes], np.arange(len(points)), points)

    # Simulation apart from a run

    @property
    def has_reference_values(self) -> bool:
        return self.modelled and len(self.box) == 2

    def outcomes_from(self, states: np.ndarray, action: int) -> Outcomes:
        """Take one action in each of `states`, which is [state, axis].

        A step with noise is taken several times, and its outcomes are equally likely.
        """
        noise = StratifiedNoise(_seeded_rng().state)
        env = self.make_env(noise)
        tape = Tape()
        rows = []
        for origin, state in enumerate(states):
            for _ in noise.samples():
                env.state[:] = state
                reward, terminated = env.step(action, tape)
                rows.append((origin, reward, terminated, *env.state.tolist()))
        table = np.array(rows, float)
        origins = table[:, 0].astype(int)
        probabilities = 1 / np.bincount(origins)[origins]
        return Outcomes(origins, probabilities, table[:, 1], table[:, 3:], table[:, 2] != 0)

    def rollout(self, select_action: Callable[[State], int]) -> Rollout:
        """Follow a policy from `usual_start` until it terminates or takes `max_rollout_steps`."""
        env = self.make_env(_seeded_rng())
        env.state[:] = self.usual_start
        states: list[State] = [tuple(env.state.tolist())]
        actions: list[int] = []
        rewards: list[float] = []
        terminated = False
        while not terminated and len(actions) < self.max_rollout_steps:
            action = select_action(states[-1])
            reward, terminated = env.step(action, Tape())
            states.append(tuple(env.state.tolist()))
            actions.append(action)
            rewards.append(float(reward))
        return Rollout(states, actions, rewards, bool(terminated))

    def describe_greedy_rollout(self, rollout: Rollout) -> str:
        """Return a sentence on how a rollout of the greedy policy went."""
        start = self.name_state(rollout.states[0])
        outcome = "ends the episode" if rollout.terminated else "is still going"
        return f"From {start}, the greedy policy {outcome} after {len(rollout.actions):,} steps."

    # Showing it

    @property
    def view_kind(self) -> ViewKind:
        return "plane" if self.modelled and len(self.box) == 2 else "projection"

    @property
    def projection_shape(self) -> tuple[int, ...]:
        """The shape of the values when they are laid out along `axes`."""
        return self.plot_grid

    @property
    def goal_line(self) -> float | None:
        """The value on the first axis at which episodes end, if that is how they end."""
        return None


def _seeded_rng() -> Rng:
    """Return a generator for simulations apart from a run. An unseeded one begins with 0s."""
    rng = new_rng()
    rng.reseed(0, 0, 0)
    return rng


def _blank_plugin_world(source: tuple[Path, bytes], module: str, class_name: str) -> World:
    """Return an instance of a plug-in's class, for `pickle` to fill in."""
    if module not in sys.modules:
        plugins.load_source(*source)
    return object.__new__(getattr(sys.modules[module], class_name))

"""Mountain car: Sutton and Barto, example 10.1."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from tdlab.core import catalogue
from tdlab.core.compilable import compilable
from tdlab.core.parameter import Parameter
from tdlab.core.rng import Rng, new_rng
from tdlab.core.rounding import format_number
from tdlab.tape.record import State, StepRecord
from tdlab.tape.tape import NO_ACTION, Tape
from tdlab.worlds.continuous.continuous_world import ContinuousWorld, Rollout
from tdlab.worlds.world import ANY_METHOD, Suggestions

LEFT_BOUND = -1.2
RIGHT_BOUND = 0.6
MAX_SPEED = 0.07
MAX_SWING_STEPS = 50_000  # after which the goal counts as out of reach
# Values start at 0, above any return, and that optimism alone makes the car explore.
GOAL = replace(
    catalogue.GOAL, help="An episode ends at this position.", low=LEFT_BOUND, high=RIGHT_BOUND
)
SUGGESTED: Suggestions = {
    ANY_METHOD: {"epsilon": 0.0, "temperature": 0.05, "max_steps": 5000},
    "mc-control": {"max_steps": 300},
    "reinforce": {"alpha": 0.00002, "baseline": True},
}


def height(position: np.ndarray) -> np.ndarray:
    """Return the height of the road at each position."""
    return np.sin(3 * position)


@compilable
class MountainCarEnv(NamedTuple):
    """The car's dynamics. Every step has a reward of −1."""

    spacing: float  # between the throttles of neighbouring actions, which run from −1 to 1
    force: float
    gravity: float
    start_low: float
    start_high: float
    goal: float
    state: np.ndarray  # position, velocity
    rng: Rng

    def reset(self, episode: int) -> None:
        self.state[0] = self.start_low + (self.start_high - self.start_low) * self.rng.random()
        self.state[1] = 0.0

    def step(self, action: int, tape: Tape) -> tuple[float, bool]:
        position, velocity = self.state[0], self.state[1]
        throttle = float(action) * self.spacing - 1.0
        velocity += throttle * self.force - self.gravity * math.cos(3.0 * position)
        velocity = min(max(velocity, -MAX_SPEED), MAX_SPEED)
        position = max(position + velocity, LEFT_BOUND)
        self.state[0] = position
        self.state[1] = velocity if position > LEFT_BOUND else 0.0
        return -1.0, position >= self.goal

    def scripted_action(self) -> int:
        return NO_ACTION

    def is_truncated(self) -> bool:
        return False


@dataclass(frozen=True, eq=False, kw_only=True)
class MountainCar(ContinuousWorld):
    """A car that is too weak to climb out of a valley, and must swing back and forth."""

    title: str = "Mountain car"
    suggested: Suggestions = field(default_factory=lambda: SUGGESTED)
    actions: int = 3  # or 2, without "coast"
    force: float = catalogue.FORCE.default
    gravity: float = catalogue.GRAVITY.default
    start_low: float = catalogue.START_LOW.default
    start_high: float = catalogue.START_HIGH.default
    goal: float = catalogue.GOAL.default

    kind = "mountain-car"
    axes = ("Position", "Velocity")
    box = ((LEFT_BOUND, RIGHT_BOUND), (-MAX_SPEED, MAX_SPEED))
    picture = "valley"

    def __post_init__(self) -> None:
        GOAL.parse(self.goal)

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("left", "right") if self.actions == 2 else ("left", "coast", "right")

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in catalogue.CAR_RULES}

    @property
    def adapted_rules(self) -> dict[str, Parameter]:
        return {"goal": GOAL}

    @property
    def shown_parameters(self) -> dict[str, Any]:
        return {**self.rules, "actions": self.actions}

    def make_env(self, rng: Rng) -> MountainCarEnv:
        rules = {name: float(value) for name, value in self.rules.items()}
        return MountainCarEnv(spacing=2.0 / (self.actions - 1), **rules, state=np.zeros(2), rng=rng)

    def can_act_in(self, state: State) -> bool:
        return state[0] < self.goal

    @property
    def usual_start(self) -> tuple[float, float]:
        return (self.start_low + self.start_high) / 2, 0.0

    @property
    def goal_line(self) -> float:
        return self.goal

    @property
    def validation_error(self) -> str:
        if self.start_low > self.start_high:
            low, high = format_number(self.start_low, "g"), format_number(self.start_high, "g")
            return f"starts from {low} up to {high}, which is lower"
        if self.start_high >= self.goal:
            return "has starts at or beyond its goal"
        return ""

    @property
    def termination_problem(self) -> str:
        return "" if self.swings_up() else "cannot swing up to its goal"

    def swings_up(self) -> bool:
        """Return whether the car reaches the goal by always pushing the way that it rolls."""
        car = self.make_env(new_rng())
        car.state[0] = self.start_low
        left, right = 0, self.actions - 1
        for _ in range(MAX_SWING_STEPS):
            _, terminated = car.step(right if car.state[1] >= 0 else left, Tape())
            if terminated:
                return True
        return False

    def name_state(self, state: State) -> str:
        position = format_number(state[0], ".3f")
        velocity = format_number(state[1], ".4f")
        return f"({position}, {velocity})".replace("-", "−")

    def narrate(self, record: StepRecord) -> list[str]:
        return ["It hit the left end and stopped."] if record.next_state[0] <= LEFT_BOUND else []

    def describe_greedy_rollout(self, rollout: Rollout) -> str:
        outcome = "arrives" if rollout.terminated else "is still driving"
        steps = len(rollout.actions)
        return f"From the middle of the starts, the greedy car {outcome} after {steps:,} steps."

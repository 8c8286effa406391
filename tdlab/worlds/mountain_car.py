"""Mountain car: Sutton and Barto, example 10.1."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from tdlab.core.compilable import compilable
from tdlab.core.record import State, StepRecord
from tdlab.core.stream import Stream
from tdlab.core.tape import NO_ACTION, Tape
from tdlab.worlds.world import ANY_METHOD, Suggestions

LEFT_BOUND, RIGHT_BOUND, GOAL = -1.2, 0.6, 0.5
TOP_SPEED = 0.07
START_LOW, START_HIGH = -0.6, -0.4
FORCE, GRAVITY = 0.001, 0.0025


def height(position: np.ndarray) -> np.ndarray:
    return np.sin(3 * position)


@compilable
class CarSampler(NamedTuple):
    spacing: float  # between the pushes of neighbouring actions, which run from −1 to 1
    state: np.ndarray  # position, velocity
    luck: Stream

    def begin(self, episode: int) -> None:
        self.state[0] = START_LOW + (START_HIGH - START_LOW) * self.luck.draw()
        self.state[1] = 0.0

    def take(self, action: int, tape: Tape) -> tuple[float, bool]:
        position, velocity = self.state[0], self.state[1]
        push = float(action) * self.spacing - 1.0
        velocity += push * FORCE - GRAVITY * math.cos(3.0 * position)
        velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
        position = max(position + velocity, LEFT_BOUND)
        self.state[0], self.state[1] = position, velocity if position > LEFT_BOUND else 0.0
        return -1.0, position >= GOAL

    def dictated(self) -> int:
        return NO_ACTION

    def breaks_off(self) -> bool:
        return False


@dataclass(frozen=True)
class MountainCar:
    actions: int = 3
    title: str = "Mountain car"

    largest_reward: ClassVar[float] = 1.0
    obstacle: ClassVar[str] = ""
    axes: ClassVar = ("Position", "Velocity")
    box: ClassVar = ((LEFT_BOUND, RIGHT_BOUND), (-TOP_SPEED, TOP_SPEED))

    @property
    def suggested(self) -> Suggestions:
        # Values start at 0, above any return, and that alone makes the car explore.
        return {ANY_METHOD: {"epsilon": 0.0, "temperature": 0.05, "max_steps": 5000}}

    @property
    def action_names(self) -> tuple[str, ...]:
        return ("left", "right") if self.actions == 2 else ("left", "coast", "right")

    def sampler(self, luck: Stream) -> CarSampler:
        return CarSampler(2.0 / (self.actions - 1), np.zeros(2), luck)

    def name_state(self, state: State) -> str:
        return f"({state[0]:.3f}, {state[1]:.4f})".replace("-", "−")

    def narrate(self, record: StepRecord) -> list[str]:
        return ["It hit the left end and stopped."] if record.after[0] <= LEFT_BOUND else []

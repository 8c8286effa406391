"""The puddle world: a point crosses a square by noisy steps, and should keep out of the water."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from tdlab.core import catalogue
from tdlab.core.arrays import frozen
from tdlab.core.compilable import compilable
from tdlab.core.puddles import Puddle
from tdlab.core.rng import Rng
from tdlab.tape.record import StepRecord
from tdlab.tape.tape import Tape
from tdlab.worlds.continuous.map_world import MapWorld
from tdlab.worlds.env import Env, environment
from tdlab.worlds.finite.tiles import Tile
from tdlab.worlds.world import ANY_METHOD, Suggestions

START = (0.2, 0.4)
GOAL_SUM = 1.9  # an episode ends once x + y reaches this
COST_OF_DEPTH = 400.0
RADIUS_COLUMN = Puddle._fields.index("radius")
SUGGESTED: Suggestions = {
    ANY_METHOD: {
        "epsilon": 0.05,
        "max_steps": 1000,
        "centres": 20,
        "width": 1.0,
        "normalise": False,
    },
    "mc-control": {"max_steps": 100},
    "reinforce": {"alpha": 0.0002, "baseline": True, "max_steps": 100},
}


@compilable
def distance_to_segment(x: float, y: float, ends: np.ndarray) -> float:
    """Return the distance of a point from the segment whose `ends` begin with x₁, y₁, x₂, y₂."""
    along_x, along_y = ends[2] - ends[0], ends[3] - ends[1]
    away_x, away_y = x - ends[0], y - ends[1]
    squared_length = along_x * along_x + along_y * along_y
    if squared_length > 0.0:
        share = min(max((away_x * along_x + away_y * along_y) / squared_length, 0.0), 1.0)
        away_x -= share * along_x
        away_y -= share * along_y
    return math.sqrt(away_x * away_x + away_y * away_y)


@environment
class PuddleWorldEnv(NamedTuple):
    """The dynamics. A step costs 1, and more the deeper in the puddles it ends."""

    steps: np.ndarray  # [action, axis]
    deviation: float  # of the noise on each axis
    puddles: np.ndarray  # [puddle, the fields of a `Puddle`]
    state: np.ndarray
    rng: Rng

    def reset(self, episode: int) -> None:
        self.state[0], self.state[1] = START

    def step(self, action: int, tape: Tape) -> tuple[float, bool]:
        for axis in range(2):
            moved = self.steps[action, axis] + self.deviation * self.rng.normal()
            self.state[axis] = min(max(self.state[axis] + moved, 0.0), 1.0)
        x, y = self.state[0], self.state[1]
        depth = 0.0
        for i in range(len(self.puddles)):
            distance = distance_to_segment(x, y, self.puddles[i])
            depth += max(self.puddles[i, RADIUS_COLUMN] - distance, 0.0)
        return -1.0 - COST_OF_DEPTH * depth, x + y >= GOAL_SUM


@dataclass(frozen=True, eq=False, kw_only=True)
class PuddleWorld(MapWorld):
    """A unit square with a goal in its top right corner, and puddles that are costly to cross."""

    title: str = "Puddle world"
    suggested: Suggestions = field(default_factory=lambda: SUGGESTED)
    step_length: float = 0.05
    puddles: tuple[Puddle, ...] = catalogue.PUDDLES.default

    kind = "puddle"
    box = ((0.0, 1.0), (0.0, 1.0))
    action_names = ("up", "right", "down", "left")
    usual_start = START
    reference_refinement = 2
    network_alpha_factors = (2, 4)

    @property
    def rules(self) -> dict[str, Any]:
        return {**super().rules, "puddles": self.puddles}

    @property
    def shown_parameters(self) -> dict[str, Any]:
        return super().rules  # The puddles are drawn, not typed.

    @property
    def largest_reward(self) -> float:
        return 1.0 + COST_OF_DEPTH * sum(puddle.radius for puddle in self.puddles)

    def make_env(self, rng: Rng) -> Env:
        env = PuddleWorldEnv(
            steps=frozen(self.directions * self.step_length),
            deviation=float(self.step_length * self.step_noise),
            puddles=frozen(np.array(self.puddles, float).reshape(-1, len(Puddle._fields))),
            state=np.zeros(2),
            rng=rng,
        )
        return cast(Env, env)

    def tiles_at(self, points: ArrayLike) -> np.ndarray:
        return np.where(np.sum(points, axis=-1) >= GOAL_SUM, Tile.GOAL, Tile.FLOOR)

    def narrate(self, record: StepRecord) -> list[str]:
        return ["The step ended in a puddle."] if record.reward < -1 else []

"""A moon lander that moves only up and down, after the example in Gerstner's lecture."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np

from tdlab.core import catalogue
from tdlab.core.rng import Rng
from tdlab.core.rounding import format_number
from tdlab.tape.record import State, StepRecord
from tdlab.tape.tape import Tape
from tdlab.worlds.continuous.continuous_world import ContinuousWorld, Rollout
from tdlab.worlds.env import Env, environment
from tdlab.worlds.world import ANY_METHOD, Suggestions

CEILING = 10.0
LOWEST_START = 2.0
MIN_VELOCITY, MAX_VELOCITY = -8.0, 2.0
ACCELERATION = 0.2  # in a step: downward in free fall, and upward with the engine on
TIME_STEP = 0.1
LANDING_REWARD = 100.0
CRASH_COST = 10.0  # for each unit of speed above the safe one
BURN = 1
# Values start at the reward for a landing, so that the agent tries whatever it has not seen fail.
SUGGESTED: Suggestions = {
    ANY_METHOD: {
        "gamma": 0.98,
        "epsilon": 0.01,
        "initial": 100.0,
        "max_steps": 500,
        "centres": 20,
        "width": 0.75,
        "order": 7,
        "units": 64,
    },
    "reinforce": {"alpha": 0.005, "baseline": True},
}


@environment
class LanderEnv(NamedTuple):
    """The lander's dynamics. A step costs its fuel, and the last one also pays for the landing."""

    fuel_cost: float
    safe_speed: float
    velocity_noise: float
    state: np.ndarray  # altitude, upward velocity
    rng: Rng

    def reset(self, episode: int) -> None:
        self.state[0] = LOWEST_START + (CEILING - LOWEST_START) * self.rng.random()
        self.state[1] = 0.0

    def step(self, action: int, tape: Tape) -> tuple[float, bool]:
        is_burning = action == BURN
        velocity = self.state[1] + (ACCELERATION if is_burning else -ACCELERATION)
        velocity += self.velocity_noise * self.rng.normal()
        velocity = min(max(velocity, MIN_VELOCITY), MAX_VELOCITY)
        altitude = self.state[0] + TIME_STEP * velocity
        self.state[0] = min(max(altitude, 0.0), CEILING)
        self.state[1] = 0.0 if altitude > CEILING else velocity

        reward = -self.fuel_cost if is_burning else 0.0
        if altitude > 0.0:
            return reward, False
        excess_speed = -velocity - self.safe_speed
        if excess_speed > 0.0:
            return reward - CRASH_COST * excess_speed, True
        return reward + LANDING_REWARD, True


@dataclass(frozen=True, eq=False, kw_only=True)
class Lander(ContinuousWorld):
    """A craft that must touch down slowly, on as little fuel as it can."""

    title: str = "Moon lander"
    suggested: Suggestions = field(default_factory=lambda: SUGGESTED)
    fuel_cost: float = catalogue.FUEL_COST.default
    safe_speed: float = catalogue.SAFE_SPEED.default
    velocity_noise: float = catalogue.VELOCITY_NOISE.default

    kind = "lander"
    axes = ("Altitude", "Velocity")
    box = ((0.0, CEILING), (MIN_VELOCITY, MAX_VELOCITY))
    action_names = ("coast", "burn")
    usual_start = ((LOWEST_START + CEILING) / 2, 0.0)
    has_switching_curve = True
    network_alpha_factors = (3, 8)
    method = "sarsa-lambda"
    picture = "lander"
    max_rollout_steps = 500

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in catalogue.LANDER_RULES}

    @property
    def largest_reward(self) -> float:
        return LANDING_REWARD + self.fuel_cost

    def make_env(self, rng: Rng) -> Env:
        rules = {name: float(value) for name, value in self.rules.items()}
        env = LanderEnv(**rules, state=np.zeros(2), rng=rng)
        return cast(Env, env)

    def can_act_in(self, state: State) -> bool:
        return state[0] > 0

    def has_crashed(self, state: State) -> bool:
        """Return whether the craft is on the ground, having met it too fast."""
        return not self.can_act_in(state) and -state[1] > self.safe_speed

    def narrate(self, record: StepRecord) -> list[str]:
        if self.can_act_in(record.next_state):
            return ["It hit the ceiling and stopped."] if record.next_state[0] >= CEILING else []
        return [f"It {self._touchdown(record.next_state)}."]

    def describe_greedy_rollout(self, rollout: Rollout) -> str:
        outcome = self._touchdown(rollout.states[-1]) if rollout.terminated else "was still flying"
        return (
            f"From the middle of the starts, the greedy lander {outcome} after"
            f" {len(rollout.actions):,} steps, and burned in {rollout.actions.count(BURN):,}."
        )

    def _touchdown(self, state: State) -> str:
        outcome = "crashed" if self.has_crashed(state) else "landed"
        return f"{outcome} at a speed of {format_number(-state[1], '.2f')}"

"""Cart-pole: Barto, Sutton and Anderson (1983), with the constants of Gymnasium's CartPole-v1."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np

from tdlab.core import catalogue
from tdlab.core.compilable import compilable
from tdlab.core.rng import Rng
from tdlab.tape.record import State, StepRecord
from tdlab.tape.tape import Tape
from tdlab.worlds.continuous.continuous_world import ContinuousWorld, Rollout
from tdlab.worlds.env import Env, environment
from tdlab.worlds.world import ANY_METHOD, Suggestions

GRAVITY = 9.8
POLE_MASS = 0.1
TOTAL_MASS = 1.1  # of the cart and the pole
TIME_STEP = 0.02  # seconds
TRACK_END = 2.4  # on either side of the middle
FALLEN_ANGLE = math.radians(12)
START_SPREAD = 0.05  # Each coordinate starts within this distance of 0.
RIGHT = 1
# Values start at the largest possible return. From 0, the agent repeats whatever it tried first.
SUGGESTED: Suggestions = {
    "dqn": {"inputs": "unscaled", "warm_up": 1000},
    ANY_METHOD: {
        "gamma": 0.99,
        "epsilon": 0.01,
        "initial": 100.0,
        "max_steps": 500,
        "tiles": 6,
        "bins": 8,
    },
    # With 8 tilings, one-step methods keep forgetting how to balance.
    **{name: {"tilings": 16} for name in ("sarsa", "expected-sarsa", "q-learning", "double-q")},
    "mc-control": {"tiles": 3},
    "reinforce": {"alpha": 0.02, "baseline": True, "initial": 0.0},
    "actor-critic": {"lambda": 0.8},
}


@compilable
def has_failed(position: float, angle: float) -> bool:
    """Return whether the cart has left the track or the pole has fallen."""
    return abs(position) > TRACK_END or abs(angle) > FALLEN_ANGLE


@environment
class CartPoleEnv(NamedTuple):
    """The dynamics, by Euler's method. Every step has a reward of 1, the last one too."""

    cart_force: float
    pole_length: float
    state: np.ndarray  # position, velocity, angle from the vertical, angular velocity
    rng: Rng

    def reset(self, episode: int) -> None:
        for axis in range(4):
            self.state[axis] = START_SPREAD * (2.0 * self.rng.random() - 1.0)

    def step(self, action: int, tape: Tape) -> tuple[float, bool]:
        state = self.state
        velocity, angle, angular_velocity = state[1], state[2], state[3]
        force = self.cart_force if action == RIGHT else -self.cart_force
        sine, cosine = math.sin(angle), math.cos(angle)
        half_length = 0.5 * self.pole_length
        moment = POLE_MASS * half_length
        push = (force + moment * angular_velocity * angular_velocity * sine) / TOTAL_MASS
        effective_length = half_length * (4.0 / 3.0 - POLE_MASS * cosine * cosine / TOTAL_MASS)
        angular_acceleration = (GRAVITY * sine - cosine * push) / effective_length
        acceleration = push - moment * angular_acceleration * cosine / TOTAL_MASS
        state[0] += TIME_STEP * velocity
        state[1] += TIME_STEP * acceleration
        state[2] += TIME_STEP * angular_velocity
        state[3] += TIME_STEP * angular_acceleration
        return 1.0, has_failed(state[0], state[2])


@dataclass(frozen=True, eq=False, kw_only=True)
class CartPole(ContinuousWorld):
    """A pole that is hinged to a cart, and stays up only if the cart keeps moving under it."""

    title: str = "Cart-pole"
    suggested: Suggestions = field(default_factory=lambda: SUGGESTED)
    cart_force: float = catalogue.CART_FORCE.default
    pole_length: float = catalogue.POLE_LENGTH.default

    kind = "cart-pole"
    axes = ("Position", "Velocity", "Angle", "Angular velocity")
    # The velocities have no bounds. Features treat one beyond these as if it lay at the edge.
    box = ((-TRACK_END, TRACK_END), (-3.0, 3.0), (-0.21, 0.21), (-3.5, 3.5))
    action_names = ("left", "right")
    usual_start = (0.0, 0.0, 0.0, 0.0)
    plotted_axes = (2, 3)
    rewards_survival = True
    network_alpha_factors = (3, 10)
    method = "sarsa-lambda"
    picture = "cart-pole"
    max_rollout_steps = 500

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in catalogue.CART_POLE_RULES}

    def make_env(self, rng: Rng) -> Env:
        env = CartPoleEnv(float(self.cart_force), float(self.pole_length), np.zeros(4), rng)
        return cast(Env, env)

    def can_act_in(self, state: State) -> bool:
        return not has_failed(state[0], state[2])

    def narrate(self, record: StepRecord) -> list[str]:
        if self.can_act_in(record.next_state):
            return []
        return [f"{failure_in(record.next_state).capitalize()}."]

    def describe_greedy_rollout(self, rollout: Rollout) -> str:
        outcome = failure_in(rollout.states[-1]) if rollout.terminated else "the pole is still up"
        return (
            f"From rest, under the greedy policy, {outcome} after {len(rollout.actions):,} steps."
        )


def failure_in(state: State) -> str:
    """Return a phrase on why this state is terminal."""
    return "the cart left the track" if abs(state[0]) > TRACK_END else "the pole fell"

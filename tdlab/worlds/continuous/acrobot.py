"""The acrobot: Sutton (1996), with the equations and rewards of Gymnasium's Acrobot-v1."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np

from tdlab.core import catalogue
from tdlab.core.compilable import compilable, out_of_line
from tdlab.core.rng import Rng
from tdlab.tape.record import State, StepRecord
from tdlab.tape.tape import Tape
from tdlab.worlds.continuous.continuous_world import ContinuousWorld, Rollout
from tdlab.worlds.env import Env, environment
from tdlab.worlds.world import ANY_METHOD, Suggestions

GRAVITY = 9.8
TIME_STEP = 0.2  # seconds
MAX_SHOULDER_SPEED = 4 * math.pi
MAX_ELBOW_SPEED = 9 * math.pi
GOAL_HEIGHT = 1.0  # above the shoulder, in lengths of a link
START_SPREAD = 0.1  # Each coordinate starts within this distance of 0.
# Values start at 0, above any return, and that optimism alone makes the agent explore.
SUGGESTED: Suggestions = {
    ANY_METHOD: {
        "epsilon": 0.0,
        "temperature": 0.05,
        "max_steps": 500,
        "bins": 4,
        "width": 0.75,
        "order": 2,
    },
    "mc-control": {"epsilon": 0.1, "tiles": 6},
    "reinforce": {"alpha": 0.0006, "beta": 0.025, "baseline": True},
}

# The shoulder's angle from straight down, the elbow's from straight on, and their velocities;
# or else the rates at which those four change.
Motion = tuple[float, float, float, float]


@compilable
def tip_height(shoulder: float, elbow: float) -> float:
    """Return the height of the free end above the shoulder."""
    return -math.cos(shoulder) - math.cos(shoulder + elbow)


@compilable
@out_of_line
def rates_of_change(motion: Motion, torque: float) -> Motion:
    """Return the time derivative of the state.

    Each link has a length, a mass and a moment of inertia of 1, and its centre of mass halfway
    along it. The numbers below follow from those.
    """
    shoulder, elbow, shoulder_speed, elbow_speed = motion
    sine, cosine = math.sin(elbow), math.cos(elbow)
    # The mass matrix is [[shoulder_inertia, coupling], [coupling, elbow_inertia]].
    shoulder_inertia = 3.5 + cosine
    coupling = 1.25 + 0.5 * cosine
    elbow_inertia = 1.25
    # The torques of gravity, and of the centrifugal and Coriolis forces, about each joint.
    lower_weight = 0.5 * GRAVITY * math.sin(shoulder + elbow)
    both_weights = 1.5 * GRAVITY * math.sin(shoulder) + lower_weight
    on_shoulder = sine * elbow_speed * (0.5 * elbow_speed + shoulder_speed) - both_weights
    on_elbow = torque - 0.5 * sine * shoulder_speed * shoulder_speed - lower_weight

    share = coupling / shoulder_inertia
    elbow_acceleration = (on_elbow - share * on_shoulder) / (elbow_inertia - share * coupling)
    shoulder_acceleration = (on_shoulder - coupling * elbow_acceleration) / shoulder_inertia
    return shoulder_speed, elbow_speed, shoulder_acceleration, elbow_acceleration


@compilable
def advanced(motion: Motion, rates: Motion, time: float) -> Motion:
    """Return the state after it has changed at these rates for so long."""
    return (
        motion[0] + time * rates[0],
        motion[1] + time * rates[1],
        motion[2] + time * rates[2],
        motion[3] + time * rates[3],
    )


@compilable
def wrapped(angle: float) -> float:
    """Return the same direction as an angle from −π to π."""
    return angle - math.tau * math.floor((angle + math.pi) / math.tau)


@environment
class AcrobotEnv(NamedTuple):
    """The dynamics, by one Runge-Kutta step. The reward is −1, and 0 on reaching the goal."""

    elbow_torque: float
    state: np.ndarray  # as in `Motion`
    rng: Rng

    def reset(self, episode: int) -> None:
        for axis in range(4):
            self.state[axis] = START_SPREAD * (2.0 * self.rng.random() - 1.0)

    def step(self, action: int, tape: Tape) -> tuple[float, bool]:
        state = self.state
        torque = (float(action) - 1.0) * self.elbow_torque
        start = state[0], state[1], state[2], state[3]
        k1 = rates_of_change(start, torque)
        k2 = rates_of_change(advanced(start, k1, TIME_STEP / 2), torque)
        k3 = rates_of_change(advanced(start, k2, TIME_STEP / 2), torque)
        k4 = rates_of_change(advanced(start, k3, TIME_STEP), torque)
        for axis in range(4):
            state[axis] += TIME_STEP / 6 * (k1[axis] + 2.0 * k2[axis] + 2.0 * k3[axis] + k4[axis])
        state[0] = wrapped(state[0])
        state[1] = wrapped(state[1])
        state[2] = min(max(state[2], -MAX_SHOULDER_SPEED), MAX_SHOULDER_SPEED)
        state[3] = min(max(state[3], -MAX_ELBOW_SPEED), MAX_ELBOW_SPEED)
        terminated = tip_height(state[0], state[1]) > GOAL_HEIGHT
        return 0.0 if terminated else -1.0, terminated


@dataclass(frozen=True, eq=False, kw_only=True)
class Acrobot(ContinuousWorld):
    """Two links that hang from a bar, and must swing up with a motor at the elbow alone."""

    title: str = "Acrobot"
    suggested: Suggestions = field(default_factory=lambda: SUGGESTED)
    elbow_torque: float = catalogue.ELBOW_TORQUE.default

    kind = "acrobot"
    axes = ("Shoulder angle", "Elbow angle", "Shoulder velocity", "Elbow velocity")
    box = (
        (-math.pi, math.pi),
        (-math.pi, math.pi),
        (-MAX_SHOULDER_SPEED, MAX_SHOULDER_SPEED),
        (-MAX_ELBOW_SPEED, MAX_ELBOW_SPEED),
    )
    action_names = ("left", "coast", "right")  # the way that the motor turns a hanging lower link
    usual_start = (0.0, 0.0, 0.0, 0.0)
    periodic_axes = (0, 1)
    method = "sarsa-lambda"
    picture = "acrobot"
    max_rollout_steps = 500

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in catalogue.ACROBOT_RULES}

    def make_env(self, rng: Rng) -> Env:
        env = AcrobotEnv(float(self.elbow_torque), np.zeros(4), rng)
        return cast(Env, env)

    def can_act_in(self, state: State) -> bool:
        return tip_height(state[0], state[1]) <= GOAL_HEIGHT

    def narrate(self, record: StepRecord) -> list[str]:
        return [] if self.can_act_in(record.next_state) else ["The tip swung above the line."]

    def describe_greedy_rollout(self, rollout: Rollout) -> str:
        outcome = "reaches the line" if rollout.terminated else "is still swinging"
        return f"From rest, the greedy acrobot {outcome} after {len(rollout.actions):,} steps."

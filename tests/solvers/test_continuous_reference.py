"""Reference values of a continuous world other than mountain car."""

from typing import NamedTuple

import numpy as np
import pytest

from tdlab.debugger.bellman_equation import outcomes_of
from tdlab.io.resolve import built_in
from tdlab.solvers.continuous_reference import reference_values
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.continuous.stratified_noise import StratifiedNoise


class BeltEnv(NamedTuple):
    state: np.ndarray
    reward: float
    speed: float

    def step(self, action, tape):
        self.state[0] += self.speed * action
        return self.reward, self.state[0] > 0.99


def belt(reward, speed):
    class Belt(ContinuousWorld):
        box = ((0.0, 1.0), (-5.0, 5.0))
        action_names = ("wait", "go")
        plot_grid = (5, 3)

        def make_env(self, rng):
            return BeltEnv(np.zeros(2), reward, speed)

    return Belt(title="Belt")


def test_values_follow_the_worlds_own_rewards():
    q = reference_values(belt(-3.0, 0.25), 1.0)
    assert q.shape == (5, 3, 2)
    assert q[:4, 1] == pytest.approx(np.array([[-15, -12], [-12, -9], [-9, -6], [-6, -3]]))


@pytest.mark.parametrize("reward", [-0.01, 2.0])
def test_an_endless_return_is_infinite_with_its_sign(reward):
    assert (reference_values(belt(reward, 0.0), 1.0)[:4] == reward * np.inf).all()
    assert reference_values(belt(reward, 0.0), 0.5)[:4] == pytest.approx(2 * reward, abs=1e-3)


def test_stratified_noise_has_the_moments_of_the_real_one():
    noise = StratifiedNoise(np.arange(1, 5, dtype=np.uint64))
    draws = np.array(
        [[noise.normal() for _ in range(3)] + [noise.random()] for _ in noise.samples()]
    )
    normal, uniform = draws[:, :3], draws[:, 3]
    assert normal.mean(axis=0) == pytest.approx(np.zeros(3))
    assert normal.T @ normal / len(normal) == pytest.approx(np.eye(3))
    assert sorted((4 * uniform).astype(int)) == [0, 1, 2, 3]
    assert len(list(noise.samples())) == 1  # for a step that draws nothing


def test_the_lander_has_its_optimal_return_and_switching_curve():
    lander = built_in("lander")
    q = reference_values(lander, 1.0)
    altitudes, velocities = (np.linspace(*ends, 41) for ends in lander.box)
    from_rest = q[altitudes >= 2][:, velocities == 0].max(axis=-1).ravel()
    mean_return = (from_rest[1:] + from_rest[:-1]).mean() / 2
    assert mean_return == pytest.approx(84.8, abs=0.2)  # from a grid of 1,000 × 500 cells
    for altitude, speed in (1, 1.6), (4, 3.4), (8, 5.0):
        [burns] = q[altitudes == altitude].argmax(axis=-1)
        is_clear = np.abs(velocities + speed) > 0.1
        assert burns[is_clear].tolist() == (velocities < -speed)[is_clear].tolist()


def test_a_bellman_equation_averages_over_the_noise():
    outcomes = outcomes_of(built_in("lander"), (5.0, -1.0), 1)
    velocities = [state[1] for _, state in outcomes]
    assert list(outcomes.values()) == [0.25] * 4
    assert (np.mean(velocities), np.std(velocities)) == pytest.approx((-0.8, 0.05))

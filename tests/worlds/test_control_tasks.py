"""The dynamics of cart-pole, the acrobot and the lander, and the ways in and out of them."""

import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import tdlab
from tdlab.explain.advice import truncation_advice
from tdlab.io.resolve import built_in
from tdlab.io.worlds.world_writer import world_text
from tests.support.runs import bits

pytestmark = pytest.mark.usefixtures("interpreted")

RULES = {
    "lander": {"fuel_cost": 2, "safe_speed": 0.5, "velocity_noise": 0.1},
    "cart-pole": {"cart_force": 5, "pole_length": 2},
    "acrobot": {"elbow_torque": 3},
}


def one_step(world, state, action):
    _, _, [reward], [next_state], [terminated] = world.outcomes_from(np.array([state]), action)
    return next_state, reward, terminated


@pytest.mark.parametrize(
    ("name", "rules", "env_id", "attributes"),
    [
        ("cart-pole", {}, "CartPole-v1", {}),
        (
            "cart-pole",
            RULES["cart-pole"],
            "CartPole-v1",
            {"force_mag": 5, "length": 1, "polemass_length": 0.1},
        ),
        ("acrobot", {}, "Acrobot-v1", {}),
        ("acrobot", RULES["acrobot"], "Acrobot-v1", {"AVAIL_TORQUE": [-3, 0, 3]}),
    ],
)
def test_single_steps_match_gymnasium(name, rules, env_id, attributes):
    world = built_in(name).with_changes(**rules)
    env = gymnasium.make(env_id).unwrapped
    vars(env).update(attributes)
    rng = np.random.default_rng(0)
    endings = 0
    for state in rng.uniform(*np.array(world.box).T, (300, 4)):
        action = int(rng.integers(len(world.action_names)))
        env.reset()
        env.state = state.copy()
        _, reward, terminated, _, _ = env.step(action)
        next_state, *outcome = one_step(world, state, action)
        # At the acrobot's top speeds, a Runge-Kutta step magnifies rounding errors.
        assert next_state == pytest.approx(env.state, abs=1e-14 if name == "cart-pole" else 1e-9)
        assert outcome == [reward, terminated]
        assert world.can_act_in(next_state) != terminated
        endings += terminated
    assert 10 < endings < 150


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("cart-pole", [-0.05] * 4, [0.05] * 4),
        ("acrobot", [-0.1] * 4, [0.1] * 4),
        ("lander", [2, 0], [10, 0]),
    ],
)
def test_starts_fill_their_range(name, low, high):
    env = tdlab.to_gymnasium(name)
    starts = np.array([env.reset(seed=seed)[0] for seed in range(300)])
    slack = 0.03 * (high[0] - low[0])
    assert ((low <= starts) & (starts <= high)).all()
    assert starts.min(axis=0) == pytest.approx(low, abs=slack)
    assert starts.max(axis=0) == pytest.approx(high, abs=slack)


@pytest.mark.parametrize(
    ("state", "action", "next_state", "reward", "remark"),
    [
        ((5, -1), "coast", (4.88, -1.2), 0, None),
        ((5, -1), "burn", (4.92, -0.8), -1, None),
        ((5, -7.9), "coast", (4.2, -8), 0, None),
        ((5, 1.9), "burn", (5.2, 2), -1, None),
        ((9.95, 1), "burn", (10, 0), -1, "It hit the ceiling and stopped."),
        ((0.05, -0.7), "coast", (0, -0.9), 100, "It landed at a speed of 0.90."),
        ((0.05, -1.1), "burn", (0, -0.9), 99, "It landed at a speed of 0.90."),
        ((0.05, -2.8), "coast", (0, -3), -20, "It crashed at a speed of 3.00."),
    ],
)
def test_the_lander_by_hand(state, action, next_state, reward, remark):
    run = tdlab.Run("lander", "q-learning", velocity_noise=0)
    run.drop(state)
    run.drive(action)
    record = run.explain().record
    assert (*record.next_state, record.reward) == pytest.approx((*next_state, reward))
    assert run.episodes == (next_state[0] == 0)
    assert run.config.world.narrate(record) == ([remark] if remark else [])


def test_the_landers_noise_has_its_stated_size():
    env = tdlab.to_gymnasium("lander")
    env.reset(seed=0)
    velocities = [env.reset() and env.step(0)[0][1] for _ in range(2000)]
    assert (np.mean(velocities), np.std(velocities)) == pytest.approx((-0.2, 0.05), abs=0.003)


@pytest.mark.parametrize("name", RULES)
def test_a_changed_world_is_saved_as_a_file_and_in_a_run(name, tmp_path):
    run = tdlab.Run(name, "sarsa-lambda", **RULES[name])
    (path := tmp_path / "my.world").write_text(world_text(run.config.world), encoding="utf-8")
    again = tdlab.Run(path, "sarsa-lambda")
    assert again.config.world.rules == RULES[name]
    assert again.parameters == run.parameters
    run.drive(0, 1)
    run.advance(steps=30)
    run.save(tmp_path / "my.tdlab")
    loaded = tdlab.load(tmp_path / "my.tdlab")
    for each in run, loaded:
        each.advance(steps=30)
    assert bits(loaded) == bits(run)


@pytest.mark.parametrize("name", RULES)
@pytest.mark.filterwarnings("ignore:.*(render|symmetric)")
def test_gymnasium_accepts_it(name):
    env = tdlab.to_gymnasium(name)
    check_env(env)
    assert env.max_steps == 500


def test_a_rule_of_another_world_is_refused():
    with pytest.raises(tdlab.InputError, match="pole_length applies only to cart-pole"):
        tdlab.Run("lander", "sarsa", pole_length=2)


def test_the_acrobot_names_its_goal_by_the_height_of_its_tip():
    acrobot = built_in("acrobot")
    assert acrobot.can_act_in((math.pi / 2, math.pi / 2 - 0.1, 0, 0))  # 0.995 above the shoulder
    assert not acrobot.can_act_in((math.pi / 2 + 0.1, math.pi / 2, 0, 0))


@pytest.mark.parametrize(("name", "is_advised"), [("cart-pole", False), ("acrobot", True)])
def test_reaching_the_cap_is_no_fault_where_the_aim_is_to_last(name, is_advised):
    run = tdlab.Run(name, "sarsa", max_steps=2)
    run.advance(episodes=50)
    assert bool(truncation_advice(run.config, run.learner.curve())) == is_advised

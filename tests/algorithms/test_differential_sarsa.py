"""Differential SARSA, and the curves and exact values of tasks that never end."""

import numpy as np
import pytest

import tdlab
from tdlab.engine.exact_values import curve_baselines
from tdlab.solvers import average_reward
from tdlab.solvers.bellman import Bellman
from tests.support.methods import ENDLESS
from tests.support.runs import bits, compiled_run, repeat
from tests.support.worlds import grid


@pytest.mark.usefixtures("interpreted")
class TestByHand:
    def test_two_steps(self):
        run = tdlab.Run(grid("S."), "differential-sarsa", alpha=0.5, beta=0.25)
        run.drive("right", "left", "right")
        first, second = run.explain(1), run.explain(2)
        assert (first.update.delta, first.update.new) == (-1, -0.5)  # R̄ becomes −0.25
        assert (second.update.delta, second.update.new) == (-1 + 0.25 - 0.5, -0.625)
        assert "−0.25 + 0.25 × (−1.25) " in str(second)
        run.seek(2)
        assert run.average_reward == -0.5625
        assert second.reads == [((0,), 1)]

    def test_the_average_reward_stays_in_proportion_to_the_sum_of_the_values(self):
        run = tdlab.Run("access-control", "differential-sarsa", alpha=0.2, beta=0.01)
        run.advance(steps=300)
        assert run.average_reward > 1
        assert run.average_reward == pytest.approx(0.05 * np.nansum(run.values), abs=1e-9)

    def test_the_curve_holds_each_reward_and_follows_the_timeline(self, tmp_path):
        run = tdlab.Run("access-control", "q-learning")
        run.advance(steps=50)
        rewards = [run.explain(step).record.reward for step in range(1, 51)]
        assert run.reward_per_step.tolist() == rewards
        run.seek(20)
        assert run.reward_per_step.tolist() == rewards[:20]
        run.export_curves(tmp_path / "curve.csv")
        lines = (tmp_path / "curve.csv").read_text(encoding="utf-8-sig").splitlines()
        assert (lines[0], len(lines)) == ("learner,step,reward", 21)

    def test_the_curve_begins_when_the_last_goal_is_erased(self, tmp_path):
        run = tdlab.Run(grid("S.G"), "sarsa", gamma=0.9)
        run.advance(steps=3000)
        with pytest.raises(tdlab.InputError, match="has episodes"):
            _ = run.reward_per_step
        run.paint("floor", (0, 2))
        run.advance(steps=8)
        assert run.reward_per_step.tolist() == [-1, -1]  # in bins of 4 steps
        run.save(tmp_path / "a.tdlab")
        assert bits(tdlab.load(tmp_path / "a.tdlab")) == bits(run)

    def test_the_average_reward_outlasts_an_edit_that_adds_actions(self):
        run = tdlab.Run(ENDLESS, "differential-sarsa")
        run.advance(steps=50)
        before = run.average_reward
        run.change(moves=8)
        assert run.average_reward == before != 0
        assert len(run.reward_per_step) == 50

    def test_episodes_are_refused_at_once_and_so_is_a_world_that_ends(self):
        run = tdlab.Run("access-control", "differential-sarsa")
        with pytest.raises(tdlab.InputError, match=r"no terminal state.*count steps"):
            run.advance(episodes=1)
        assert run.step == 0
        with pytest.raises(tdlab.InputError, match="never ends"):
            tdlab.Run("cliff", "differential-sarsa")


class TestExactValues:
    def test_the_gains_of_access_control(self):
        config = tdlab.Run("access-control", "differential-sarsa").config
        gains = {each.title: each.total for each in curve_baselines(config)}
        expected = {"optimal": 2.74764195057, "best ε-greedy": 2.64689436831}
        assert gains == pytest.approx(expected, abs=1e-7)
        bellman = Bellman(config.world.model)
        accept_all = bellman.epsilon_greedy(bellman.allowed[:, 1].astype(int), 0)
        assert average_reward.gain_of(bellman, accept_all) == pytest.approx(2.18141271971)
        accepts = average_reward.best_policy(bellman, 0)[:, 1].reshape(11, 4)
        assert accepts.sum(axis=0).tolist() == [0, 7, 10, 10]  # priority 2 from four free on

    def test_solve_gives_a_gain_only_where_the_task_never_ends(self):
        assert tdlab.solve("river-swim").gain == pytest.approx(668.807, abs=1e-3)
        assert tdlab.solve("cliff").gain is None

    def test_a_periodic_policy_and_separate_rooms(self):
        world = grid("SR#S.", step_reward=0.0)  # half of the runs can earn 1 at each step
        assert tdlab.solve(world, gamma=0.9).gain == pytest.approx(0.5)
        bellman = Bellman(world.model)
        to_and_fro = bellman.epsilon_greedy(np.array([1, 3, 0, 1, 3]), 0)
        assert average_reward.gain_of(bellman, to_and_fro) == pytest.approx(0.25)
        solution = average_reward.differential_solution(bellman, to_and_fro)
        assert solution.v[[0, 1, 3, 4]] == pytest.approx([0.25, -0.25, 0, 0], abs=1e-5)


def test_access_control_is_learned():
    run = compiled_run("access-control", "differential-sarsa", alpha=0.01, beta=0.01)
    run.advance(steps=2_000_000)
    assert run.reward_per_step[len(run.reward_per_step) // 2 :].mean() == pytest.approx(
        2.640, abs=0.015
    )
    assert run.average_reward == pytest.approx(2.63, abs=0.7)
    bellman = Bellman(run.config.world.model)
    assert average_reward.gain_of(bellman, run.greedy_policy) > 2.65
    often_visited = slice(4, 20)
    assert run.values[often_visited] == pytest.approx(run.reference()[often_visited], abs=1.5)


def test_many_runs_give_the_mean_of_their_curves(interpreted):
    runs = [tdlab.Run(ENDLESS, "differential-sarsa", run=number) for number in range(20)]
    for run in runs:
        run.advance(steps=40)
    together = repeat(ENDLESS, "differential-sarsa", 20, steps=40).reward_curve
    assert together.means[:, 0] == pytest.approx(sum(run.reward_per_step for run in runs) / 20)

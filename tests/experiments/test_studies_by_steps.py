"""Studies that go by steps, and the measures of reward, against the steps of single runs."""

from pathlib import Path

import numpy as np
import pytest

import tdlab
from tdlab.cli.compare import compare_file
from tdlab.experiments.study_file import parse_study, study_text

pytestmark = pytest.mark.usefixtures("interpreted")
STEPS = 230


def study_of(lines):
    return parse_study(f"tdlab study 1\nmethod: sarsa\n{lines}\n", "test.study", Path())


def steps_of(results):
    """Return the rewards, actions and ends of episodes of a study's first run."""
    run = results.open(0, 0)
    run.advance(steps=STEPS)
    steps = run.learner.step_log.steps[:STEPS]
    return steps["reward"].astype(float), steps["action"], steps["ending"] != 0


def by_steps(measure, **settings):
    settings = {"steps": STEPS, "bin": 50, "score": (31, 120), "max_steps": 17} | settings
    return tdlab.compare("cliff", ["sarsa"], measure=measure, runs=1, **settings)


def test_cumulative_reward_is_the_running_sum_and_its_score_the_total_in_the_range():
    results = by_steps("cumulative reward")
    rewards = steps_of(results)[0]
    assert results.curves[0].tolist() == rewards.cumsum()[[49, 99, 149, 199, 229]].tolist()
    assert results.scores[0] == rewards[30:120].sum()
    assert "1 run of 230 steps" in results.caption
    assert results.figure().x_label == "Step"
    assert [(row["first_step"], row["last_step"]) for row in results.rows()][-1] == (201, 230)


@pytest.mark.parametrize("measure", ["reward per step", "share of up"])
def test_a_point_is_the_mean_over_its_steps(measure):
    results = by_steps(measure)
    rewards, actions, _ = steps_of(results)
    series = rewards if measure.startswith("reward") else actions == 0
    means = [part.mean() for part in np.split(series, [50, 100, 150, 200])]
    assert results.curves[0] == pytest.approx(means)
    assert results.scores[0] == pytest.approx(series[30:120].mean())


def test_a_return_counts_at_the_step_where_its_episode_ends():
    results = by_steps("return", bin=10)
    rewards, _, ends = steps_of(results)
    last_steps = np.flatnonzero(ends)
    expected = np.full(23, np.nan)
    expected[last_steps // 10] = np.diff(rewards.cumsum()[last_steps], prepend=0)
    np.testing.assert_array_equal(results.curves[0], expected)


def test_a_value_is_taken_at_the_last_step_of_each_point():
    results = by_steps("value of start up")
    run = results.open(0, 0)
    for step, value in zip((50, 100, 150, 200, 230), results.curves[0], strict=True):
        run.seek(step)
        assert run.value((3, 0), "up") == value


def test_by_episodes_the_measures_of_reward_follow_from_the_returns():
    settings = {"runs": 1, "episodes": 6, "bin": 2, "max_steps": 17}
    cumulative = tdlab.compare("cliff", ["sarsa"], measure="cumulative", **settings)
    per_step = tdlab.compare("cliff", ["sarsa"], measure="reward", **settings)
    run = cumulative.open(0, 0)
    run.advance(episodes=6)
    assert cumulative.curves[0].tolist() == run.returns.cumsum()[1::2].tolist()
    assert per_step.scores[0] == pytest.approx(run.returns.sum() / run.lengths.sum())


def test_a_continuing_task_goes_by_steps_unless_episodes_are_capped():
    study = study_of("world: gridworld\nmax steps: 0")
    assert (study.steps, str(study.measure)) == (10_000, "reward per step")
    assert len(study.arms[0].ends) == 100
    assert study_of("world: gridworld\nmax steps: 20").unit == "episode"


def test_the_file_is_written_back_and_runs_from_the_command_line(tmp_path, capsys):
    study = study_of("world: cliff\nSteps: 40\nruns: 2\nmeasure: Cumulative Reward")
    text = study_text(study)
    assert "steps: 40" in text and "episodes" not in text
    (tmp_path / "a.study").write_text(text)
    compare_file(tmp_path / "a.study", [], None, None, False)
    assert "The total over all steps:" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("steps: 5\nepisodes: 5", "episodes or steps, but not both"),
        ("steps: 5\nmethod: q-learning episodes=3", "goes by steps"),
        ("steps: 5\nscore: 2 to 9", "ends at step 9"),
        ("method: value-iteration\nmeasure: cumulative", "has no cumulative reward"),
    ],
)
def test_a_contradiction_is_refused(lines, message):
    with pytest.raises(tdlab.InputError, match=message):
        study_of(f"world: cliff\n{lines}")


@pytest.mark.parametrize(("measure", "power"), [("mse", 1), ("rms", 0.5)])
def test_easy21s_error_against_lambda_is_that_of_single_runs_at_their_end(measure, power):
    settings = {"sweep": {"lambda": [0, 1]}, "runs": 1, "episodes": 20, "score": (20, 20)}
    results = tdlab.compare("easy21", ["sarsa-lambda"], measure=measure, bin=20, **settings)
    optimal = tdlab.solve("easy21").q[:210]
    for arm, score in enumerate(results.scores[0]):
        run = results.open(arm, 0)
        run.advance(episodes=20)
        assert score == pytest.approx(np.mean((run.values[:210] - optimal) ** 2) ** power)
    assert "error against q*" in results.caption

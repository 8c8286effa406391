"""Each page of the lesson on DQN shows what it claims."""

import numpy as np
import pytest

from tdlab.explain.minibatch import age_of

LESSON = "dqn"


def frame_of(screen, figure, learner_index=0):
    return screen.figure(figure).content.frame(learner_index)


def values_in(screen, figure, learner_index=0):
    """The numbers in the cells where the agent acts."""
    frame = frame_of(screen, figure, learner_index)
    return np.ravel(screen.figure(figure).numbers(frame))[frame.config.world.model.acting]


def test_one_update_changes_one_cell_of_the_table_and_all_of_the_network(slides):
    for stage, counts in (1, [0, 0]), (2, [1, 14]):
        screen = slides.show(LESSON, "in place of the table", stage)
        shown = values_in(screen, "table"), values_in(screen, "network", 1)
        assert [np.count_nonzero(each > 0.05) for each in shown] == counts


def test_the_latest_moves_lie_together_and_replayed_ones_apart(slides):
    screen = slides.show(LESSON, "from all over")
    frames = frame_of(screen, "latest"), frame_of(screen, "replayed", 1)
    latest, replayed = (
        np.array([frame.config.world.cell(each.state[0]) for each in frame.shown.record.updates])
        for frame in frames
    )
    assert len(latest) == len(replayed) == 16
    assert np.ptp(latest, axis=0).max() <= 1
    assert np.ptp(replayed, axis=0).min() >= 4


@pytest.mark.parametrize("stage", [1, 2])
def test_the_marked_row_is_the_one_that_is_worked_out(slides, stage):
    screen = slides.show(LESSON, "whole minibatch", stage)
    samples = frame_of(screen, "formula").shown.record.updates
    sample = samples[stage - 1]
    assert abs(age_of(samples[0]) - age_of(samples[1])) > 100
    for part in "samples", "formula":
        for number in sample.target, sample.old, sample.delta:
            assert pytest.approx(number, abs=1e-4) in screen.numbers(part)
    assert "ΔQ" in screen.text("samples")


def test_only_replay_brings_the_error_down(slides):
    one, latest, replayed = slides.show(LESSON, "accurate").lines("study")[:3]
    assert replayed[-4:].max() < 0.08
    assert 0.15 < one[-4:].mean() < latest[-4:].mean()


def test_values_run_away_without_a_target_network(slides):
    screen = slides.show(LESSON, "chase")
    assert values_in(screen, "chasing").min() > 100
    assert values_in(screen, "held", 1).max() < 1.1


@pytest.mark.parametrize(
    ("stage", "values"), [(1, [0, 0, 0, 1]), (2, [0, 0, 0.9, 1]), (3, [0.729, 0.81, 0.9, 1])]
)
def test_each_copy_carries_the_reward_one_cell(slides, stage, values):
    screen = slides.show(LESSON, "slows the reward", stage)
    assert values_in(screen, "world") == pytest.approx(values, abs=0.02)
    lines = np.array(screen.lines("chart"))  # by distance from the goal, and by copy
    staircase = np.triu(np.outer([1, 0.9, 0.81, 0.729], np.ones(4)))
    assert lines == pytest.approx(staircase[: np.count_nonzero(values)], abs=0.02)


def test_dqn_overestimates_and_double_dqn_less_so(slides):
    screen = slides.show(LESSON, "overestimates")
    exact = 0.99**13  # The shortest path has 14 moves.
    assert screen.figure("study").options.levels[0][0] == pytest.approx(exact, abs=1e-3)
    dqn, double = screen.lines("study")[:2]
    assert dqn[-1] > 1.3
    assert abs(double[-1] - exact) < (dqn[-1] - exact) / 2


def test_the_pole_is_balanced_and_then_dropped_again(slides):
    early, learned, late = (
        slides.show(LESSON, "balance a pole", stage).lines("curves")[0] for stage in (1, 2, 3)
    )
    assert early.max() < 100
    assert learned.max() == 500
    assert late[learned.argmax() :].min() < 300

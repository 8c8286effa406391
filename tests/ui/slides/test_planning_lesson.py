"""Each page of the lesson on planning shows what it claims."""

import numpy as np
import pytest

LESSON = "planning"


def frame_of(screen, figure, learner_index=0):
    return screen.figure(figure).content.frame(learner_index)


def test_the_model_holds_the_tried_pairs_and_no_others(slides):
    screen = slides.show(LESSON, "A model remembers")
    assert "filled in 7 state-action pairs" in screen.text("words")
    shown = screen.figure("world").numbers(frame_of(screen, "world"))
    assert sorted(shown[~np.isnan(shown)]) == [0] * 6 + [1]


def test_a_planning_update_carries_the_reward_one_cell_further(slides):
    real = slides.show(LESSON, "remembered moves", 1)
    assert 0.5 in real.numbers("world") and 0.23 not in real.numbers("world")
    planned = slides.show(LESSON, "remembered moves", 2)
    assert {0.5, 0.23} <= set(planned.numbers("world"))
    assert "0 + 0.9 × 0.5 = 0.45" in planned.text("formula")


def test_planning_spreads_the_reward_over_the_maze_in_the_second_episode(slides):
    screen = slides.show(LESSON, "same experience")
    without, with_planning = (
        np.count_nonzero(screen.figure(name).numbers(frame_of(screen, name, index)) > 0)
        for index, name in enumerate(("without", "with"))
    )
    assert without == 2 and with_planning > 35


def test_more_planning_gives_shorter_early_episodes(slides):
    none, some, much = slides.show(LESSON, "fewer real steps").lines("study")[:3]
    assert none[4] > 5 * some[4] > 5 * much[4]
    assert none[14] > 50 and none[26:].max() < 30


def test_the_change_makes_the_model_wrong_until_the_agent_bumps(slides):
    def is_old_gap_wrong(stage):
        frame = frame_of(slides.show(LESSON, "the model is wrong", stage), "model")
        model = frame.learned_model
        wrong = model.entries[model.is_outdated(frame.config.world.model)]
        return (4 * 9 + 8, 0) in wrong[["state", "action"]].tolist()

    assert [is_old_gap_wrong(stage) for stage in (1, 2, 3)] == [False, True, False]


def test_dyna_q_misses_the_shortcut(slides):
    screen = slides.show(LESSON, "A shortcut opens")
    assert (3, 0) in screen.figure("world").paths[0]
    assert not frame_of(screen, "world").config.world.is_wall((3 * 9 + 8,))


@pytest.mark.parametrize(("stage", "untried"), [(1, 0.2), (2, 0.3)])
def test_the_bonus_grows_with_the_root_of_the_wait(slides, stage, untried):
    numbers = slides.show(LESSON, "long gone untried", stage).numbers("world")
    assert numbers.count(untried) == 6 and 0 in numbers


def test_only_dyna_q_plus_takes_the_shortcut(slides):
    assert (3, 0) in slides.show(LESSON, "to look", 1).figure("world").paths[1]
    paths = slides.show(LESSON, "to look", 2).figure("world").paths
    assert (3, 0) in paths[0] and (3, 8) in paths[1]


def test_only_the_curve_of_dyna_q_plus_steepens(slides):
    plain, plus = slides.show(LESSON, "Exploring pays").lines("study")
    before, after = (
        np.array([line[last] - line[last - 333] for line in (plain, plus)]) for last in (999, -1)
    )
    assert after[0] == pytest.approx(before[0], rel=0.1)
    assert after[1] > 1.4 * before[1]


def test_every_update_of_the_sweep_changes_a_value_and_the_largest_goes_first(slides):
    screen = slides.show(LESSON, "works backward")
    assert sorted(x for x in screen.numbers("world") if 0 < x < 1) == [0.81] * 3 + [0.9] * 2
    assert "Each of the 6 updates" in screen.text("words")
    updates = frame_of(screen, "world").shown.record.updates
    assert [update.delta for update in updates] == pytest.approx([1, 0.9, 0.9, 0.81, 0.81, 0.81])

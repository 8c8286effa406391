"""What each page of the lesson on dynamic programming claims is on its screen."""

import numpy as np
import pytest

from tdlab.ui.widgets.colour_bar import ColourBar

LESSON = "dynamic-programming"


def frame_of(slides):
    return slides.renderer.scene.content.frames[0]


def test_the_backup_is_hidden_until_it_is_answered(slides):
    assert 0.72 not in slides.show(LESSON, "With a model", stage=2).numbers()
    assert 0.72 in slides.show(LESSON, "With a model").numbers("world")


def test_each_sweep_reaches_one_cell_further(slides):
    shown = [set(slides.show(LESSON, "spreads", stage).numbers("world")) for stage in (1, 2, 3)]
    assert [numbers - {-1, 0, 1} for numbers in shown] == [set(), {0.72}, {0.52, 0.78, 0.43}]
    assert "start is worth 0.49" in slides.show(LESSON, "spreads").text("words")


def test_the_sweep_in_place_is_ahead_and_both_end_alike(slides):
    screen = slides.show(LESSON, "in place", stage=2)
    assert (min(screen.numbers("old")), min(screen.numbers("new"))) == (-8.97, -12.2)
    screen = slides.show(LESSON, "in place")
    assert set(screen.numbers("old")) == set(screen.numbers("new")) == {-14, -18, -20, -22}
    two_arrays, in_place, true_value = np.array(screen.lines("chart"))[:, 1:]
    assert (true_value < in_place).all() and (in_place < two_arrays).all()


def test_an_improvement_keeps_the_numbers_and_the_next_evaluation_raises_them(slides):
    evaluated = slides.show(LESSON, "Evaluate", stage=1).numbers("world")
    assert slides.show(LESSON, "Evaluate", stage=2).numbers("world") == evaluated
    assert set(slides.show(LESSON, "Evaluate").numbers("world")) == {-1, -2, -3}


def test_jacks_policy_is_stable_on_the_last_stage(slides):
    slides.show(LESSON, "A few improvements")
    assert "π₄ is stable" in " ".join(frame_of(slides).explanation.remarks)
    legal = frame_of(slides).config.world.model.legal
    assert np.log10(legal.sum(axis=1)).sum() > 400


def test_the_gambler_has_ties_and_stakes_1_with_a_favourable_coin(slides):
    screen = slides.show(LESSON, "One optimal value")
    assert "tied" in screen.text()
    assert not any(bar.isVisible() for bar in screen.figure("world").findChildren(ColourBar))
    scores = frame_of(slides).action_scores[1:100]
    largest_stakes = np.minimum(np.arange(1, 100), np.arange(99, 0, -1))
    assert scores[np.arange(99), largest_stakes - 1] == pytest.approx(np.nanmax(scores, axis=1))
    slides.move_slider("heads", 0.55)
    assert (np.nanargmax(frame_of(slides).action_scores[1:100], axis=1) == 0).all()

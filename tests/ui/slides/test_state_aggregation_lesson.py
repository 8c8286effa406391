"""What each page of the lesson on state aggregation claims is on its screen."""

import numpy as np
import pytest

LESSON = "state-aggregation"
IN_GROUPS_1_5_6_10 = [50, 450, 550, 950]


def test_the_best_fit_is_a_staircase_with_a_step_for_each_group(slides):
    screen = slides.show(LESSON, "a few weights")
    true_values, best_fit = screen.lines("chart")
    assert (len(set(true_values)), len(set(best_fit))) == (1000, 10)
    expected = [-0.830053, -0.086689, 0.092824, 0.830053]
    assert best_fit[IN_GROUPS_1_5_6_10] == pytest.approx(expected, abs=1e-6)
    assert "error of 0.054" in screen.text("words")
    assert "200 400 600 800 1000" in screen.text("chart")
    assert len(set(slides.move_slider("bins", 5).lines("chart")[1])) == 5


def test_one_update_changes_a_hundred_values(slides):
    assert not slides.show(LESSON, "One update", stage=1).lines("chart")[1].any()
    screen = slides.show(LESSON, "One update")
    assert screen.lines("chart")[1].tolist() == [-0.5] * 100 + [0] * 900
    assert "All 100" in screen.text("words")


def test_monte_carlo_reaches_the_best_fit_which_leans_to_the_visited_states(slides):
    screen = slides.show(LESSON, "Monte Carlo converges")
    true_values, best_fit, learned = screen.lines("values")
    assert learned == pytest.approx(best_fit, abs=0.07)
    [shares] = screen.lines("visits")
    assert shares[99] > 2.5 * shares[0]
    assert best_fit[0] > true_values[:100].mean()


def test_the_fixed_point_is_flatter_than_the_best_fit_and_answers_the_question(slides):
    assert len(slides.show(LESSON, "another answer", stage=1).lines("chart")) == 2
    screen = slides.show(LESSON, "another answer", stage=2)
    fixed_point = screen.lines("chart")[2]
    expected = [-0.693224, -0.000943, 0.122381, 0.730535]
    assert fixed_point[IN_GROUPS_1_5_6_10] == pytest.approx(expected, abs=1e-6)
    assert "0.12 against 0.054" in screen.text("words")
    true_values, _, finer = slides.move_slider("bins", 50).lines("chart")
    assert np.abs(finer - true_values).max() < np.abs(fixed_point - true_values).max() / 3


def test_the_powers_look_alike_and_learn_more_slowly(slides):
    screen = slides.show(LESSON, "Smooth features")
    assert np.corrcoef(screen.lines("powers")).min() > 0.9
    assert np.corrcoef(screen.lines("cosines")) == pytest.approx(np.eye(3), abs=0.01)
    polynomials, fourier = screen.lines("study")
    assert polynomials[-1] > 1.5 * fourier[-1]
    best_polynomial, best_fourier = screen.numbers("words")[:2]
    assert best_polynomial < best_fourier

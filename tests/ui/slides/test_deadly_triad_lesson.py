"""What each page of the lesson on the deadly triad claims is on its screen."""

import numpy as np
import pytest

LESSON = "deadly-triad"


def test_each_update_multiplies_the_weight_by_the_same_factor(slides):
    assert 10.8 not in slides.show(LESSON, "chases itself", stage=2).numbers()
    assert {10.8, 21.6} <= set(slides.show(LESSON, "chases itself", stage=3).numbers("world"))
    [weight] = slides.show(LESSON, "chases itself").lines("chart")
    assert weight == pytest.approx(10 * 1.08 ** np.arange(41))
    [weight] = slides.move_slider("gamma", 0.4).lines("chart")
    assert weight == pytest.approx(10 * 0.98 ** np.arange(41))


def test_only_a_move_to_state_7_teaches_and_it_raises_its_own_target(slides):
    assert 12 in slides.show(LESSON, "Baird's", stage=2).numbers("world")
    screen = slides.show(LESSON, "Baird's")
    assert {7, 8.88} <= set(screen.numbers("formula"))
    assert round(12 + 2 * 0.01 * 7 * 8.88, 2) in screen.numbers("world")


def test_the_weights_grow_with_a_small_step_size_too(slides):
    screen = slides.show(LESSON, "weights diverge")
    shared, *upper, _ = screen.lines("chart")
    assert shared[-1] > 2 * shared[50] > 100
    assert all(weight[-1] > 40 for weight in upper)
    assert screen.text("chart").count(" to ") == 1  # The six lines have one label.
    slower = slides.move_slider("alpha", 0.001).lines("chart")[0]
    assert shared[-1] > slower[-1] > slower[50] > slower[0]


def test_the_weights_leave_the_chart_only_with_all_three_parts(slides):
    screen = slides.show(LESSON, "all three")
    assert np.max(screen.lines("triad")) > 30
    for name in "tabular", "returns", "on-policy":
        assert np.abs(screen.lines(name)).max() <= 12
    monte_carlo = slides.renderer.scene.content.frames[2]
    assert np.abs(monte_carlo.values).max() < 2


def test_the_gradient_correction_keeps_the_weights_bounded(slides):
    screen = slides.show(LESSON, "true gradient")
    td, tdc = screen.lines("chart")
    assert td[-1] > 100 and np.abs(tdc).max() < 10.5
    assert screen.numbers("words")[-1] == pytest.approx(1.94, abs=0.15)

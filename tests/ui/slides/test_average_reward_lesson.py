"""What each page of the lesson on the average reward claims is on its screen."""

import numpy as np
import pytest

from tdlab.solvers.average_reward import best_policy, gain_of
from tdlab.solvers.bellman import Bellman
from tdlab.ui.views.graph.view import GraphView

LESSON = "average-reward"


def test_the_discount_decides_which_loop_looks_better(slides):
    left, right = slides.show(LESSON, "worse loop").lines("chart")[0]
    assert left > right
    left, right = slides.move_slider("gamma", 0.4).lines("chart")[0]
    assert left < right


def test_the_sum_stays_bounded_only_without_the_average(slides):
    total, average, difference = slides.show(LESSON, "stays finite").lines("chart")
    assert np.diff(total).tolist() == [0, 3] * 5
    assert np.diff(average).tolist() == [1.5] * 10
    assert difference.tolist() == (total - average).tolist()


def test_the_bellman_equation_comes_last(slides):
    assert "Bellman" not in slides.show(LESSON, "Measure", stage=2).text("derivation")
    assert "Bellman" in slides.show(LESSON, "Measure").text("derivation")


def test_one_error_is_in_both_updates(slides):
    asked = slides.show(LESSON, "One error", stage=2)
    assert {3, 0.42, 0.6} <= set(asked.numbers("words"))
    assert 3.18 not in asked.numbers()
    numbers = slides.show(LESSON, "One error").numbers("formula")
    assert (numbers.count(3.18), numbers.count(1.68)) == (2, 3)
    assert {0.59, 2.34} <= set(numbers)


def test_customers_who_pay_1_are_rejected_and_those_who_pay_8_accepted(slides):
    screen = slides.show(LESSON, "Which customers")
    values = slides.renderer.scene.content.frames[0].values.reshape(11, 4, 2)
    accepts = values[1:6, :, 1] > values[1:6, :, 0]
    assert (accepts[:, 0].any(), accepts[:, 3].all()) == (False, True)
    [shown] = screen.figure("world").findChild(GraphView)._shown
    assert (shown.marks, shown.agent, shown.move) == ({}, None, None)
    assert screen.numbers("words")[-2:] == pytest.approx([2.7, 2.75], abs=0.05)


def test_only_differential_sarsa_approaches_the_exact_gain(slides):
    screen = slides.show(LESSON, "short horizon")
    differential, discounted = (np.mean(line[-10:]) for line in screen.lines("study")[:2])
    assert differential == pytest.approx(2.647, abs=0.04)
    assert discounted < 2.45
    bellman = Bellman(slides.renderer.scene.content.frames[0].config.world.model)
    assert gain_of(bellman, best_policy(bellman, 0.1)) == pytest.approx(2.647, abs=5e-4)

"""What each page of the lesson on importance sampling claims is on its screen."""

import re

import numpy as np
import pytest

LESSON = "importance-sampling"


def test_the_ratio_turns_the_behaviours_mean_into_the_targets_value(slides):
    screen = slides.show(LESSON, "from another")
    behaviour, target = screen.lines("chart")
    assert target[0] / behaviour[0] == pytest.approx(1.8)
    assert "average is 9" in screen.text("words") and 1.8 in screen.numbers("words")


@pytest.mark.parametrize(
    ("stage", "ratios", "product"),
    [(1, [2], 2), (3, [2, 2], 4), (4, [2, 2, 2], 8), (5, [2, 2, 0], 0)],
)
def test_the_learners_ratio_is_the_product_of_those_on_the_actions(slides, stage, ratios, product):
    screen = slides.show(LESSON, "ratios multiply", stage)
    marked = re.findall(r"π/b=(\d)", screen.text().replace(" ", ""))
    assert sorted(map(int, marked)) == sorted(ratios)
    assert screen.numbers("derivation")[-1] == product
    # The words quote the learner's own ratio, but only once the question is answered.
    assert screen.numbers("words") == ([product] if stage > 3 else [])


def test_the_two_averages_of_three_returns(slides):
    columns = np.reshape(slides.show(LESSON, "Two ways").numbers("table"), (5, 3))
    counts, ratios, returns, ordinary, weighted = columns
    assert ordinary.tolist() == (np.cumsum(ratios * returns) / counts).tolist() == [2, 1, -2]
    assert weighted.tolist() == (np.cumsum(ratios * returns) / ratios.cumsum()).tolist()
    assert -1 not in slides.show(LESSON, "Two ways", stage=-2).numbers()


def test_weighted_sampling_has_the_smaller_error_at_first(slides):
    ordinary, weighted = slides.show(LESSON, "much less variance").lines("study")
    assert weighted[[0, 9]] == pytest.approx([0.2, 0.51], abs=0.05)
    assert ordinary[[4, 29]] == pytest.approx([10.1562 / 5, 10.1562 / 30], rel=0.2)
    assert (weighted[:10] < ordinary[:10]).all()


def test_the_ordinary_estimate_still_jumps_while_the_weighted_one_is_1(slides):
    ordinary, weighted = slides.show(LESSON, "infinite variance").lines("study")
    assert np.diff(ordinary[len(ordinary) // 2 :]).max() > 0.1
    assert abs(ordinary[-1] - 1) > 0.1
    assert weighted == pytest.approx(1)


def test_off_policy_control_stops_at_the_detour(slides):
    screen = slides.show(LESSON, "What control")
    on, off = (screen.figure(name) for name in ("on", "off"))
    assert (on.numbers(on.content.frame(0)) > 0).sum() == 18
    states, _ = np.nonzero(off.numbers(off.content.frame(1)) > 0)
    assert [divmod(state, 9) for state in states] == [(1, 8), (2, 8), (3, 8), (3, 8), (4, 8)]
    assert screen.numbers("words") == [18, 5]

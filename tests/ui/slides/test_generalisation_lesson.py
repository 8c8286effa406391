"""What each page of the lesson on generalisation claims is on its screen."""

import numpy as np
import pytest

LESSON = "generalisation"


def shown_at(screen, figure, *points):
    """Return the values that a map shows at some points."""
    drawn = screen.figure(figure)
    world = drawn.tracks.terrain.world
    return [drawn.values[world.nearest_point(point)] for point in points]


def test_every_step_of_the_walk_leads_to_a_new_point(slides):
    path = slides.show(LESSON, "do not repeat", stage=2).figure("world").tracks.path
    assert len(np.unique(path, axis=0)) == len(path) == 61
    assert "exp" in slides.show(LESSON, "do not repeat").text("text")


def test_one_update_makes_a_bump_whose_reach_is_the_width(slides):
    assert not slides.show(LESSON, "How far", stage=2).figure("world").values.any()
    screen = slides.show(LESSON, "How far")
    # Two Gaussians of width σ that are d apart overlap by exp(−d² / 4σ²). A spacing is 0.2 cells.
    for width in 2, 4:
        centre, aside = shown_at(screen, "world", (2.5, 2.5), (3.5, 2.5))
        assert aside / centre == pytest.approx(np.exp(-1 / (4 * (0.2 * width) ** 2)), rel=0.01)
        screen = slides.move_slider("width", 4)


def test_wide_features_leak_through_the_wall_and_narrow_ones_do_not(slides):
    screen = slides.show(LESSON, "Does a wall")
    here, behind = shown_at(screen, "wide", (1.5, 1.5), (2.5, 1.5))
    assert behind / here > 0.6
    here, behind = shown_at(screen, "narrow", (1.5, 1.5), (2.5, 1.5))
    assert behind / here < 0.01


def test_only_narrow_features_learn_the_jump(slides):
    before, behind = 21, 27  # a quarter of a cell to each side of the wall
    exact, wide, narrow = slides.show(LESSON, "True values jump").lines("chart")
    assert exact[behind] - exact[before] > 10
    assert narrow[[before, behind]] == pytest.approx(exact[[before, behind]], abs=2.5)
    assert wide[behind] < exact[behind] - 4


def test_only_narrow_features_give_each_side_its_own_action(slides):
    screen = slides.show(LESSON, "policy leaks")

    def contrast(name):
        """Return by how much the arrows to the left of the wall point higher than to its right."""
        tracks = screen.figure(name).tracks
        points = np.array([(x, y) for x in (1.75, 2.25) for y in (1.25, 1.75, 2.25, 2.75, 3.25)])
        upward = tracks.policy.vectors_at(points / 5, tracks.terrain.world.directions)[:, 1]
        return upward[:5].mean() - upward[5:].mean()

    assert contrast("narrow") >= 1 > abs(contrast("wide"))
    wide, narrow = (screen.figure(name).tracks for name in ("wide", "narrow"))
    assert wide.terrain.world.can_act_in(wide.greedy_path[-1])
    assert len(narrow.greedy_path) < 25


def test_the_medium_width_learns_best(slides):
    narrow, medium, wide = (np.mean(line[-6:]) for line in slides.show(LESSON, 6).lines("study"))
    assert 3 * medium < narrow < wide / 3

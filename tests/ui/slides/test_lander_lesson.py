"""What each page of the lesson on the lander claims is on its screen."""

import numpy as np
import pytest

from tdlab.ui.views.continuous.view import ContinuousView

LESSON = "lander"
ALTITUDES, VELOCITIES = np.meshgrid(np.linspace(0, 10, 41), np.linspace(-8, 2, 41), indexing="ij")


def chart_of(screen):
    return screen.figure("world").findChild(ContinuousView).learner_grid.in_focus.charts[0]


def velocities_at(curve, altitude):
    """Return the velocities at which a curve crosses one of the plotted altitudes."""
    points = curve.reshape(-1, 2)
    return np.unique(points[np.isclose(points[:, 0], altitude), 1].round(6))


def optimal_velocities(tracks, altitudes):
    points = tracks.optimal_curve.reshape(-1, 2)
    return np.interp(altitudes, *points[points[:, 0].argsort()].T)


def test_free_fall_ends_in_a_crash(slides):
    screen = slides.show(LESSON, "A flight")
    tracks = chart_of(screen).heat_map.tracks
    assert "Crashed" in screen.text("world")
    assert not len(tracks.optimal_curve)  # which the next page reveals
    altitude, velocity = tracks.path[-1]
    assert altitude == 0
    assert screen.numbers("words")[-1] == round(-10 * (-velocity - 1)) == -48


def test_the_flight_meets_the_optimal_curve_and_rides_it_down(slides):
    screen = slides.show(LESSON, "best pilot")
    tracks = chart_of(screen).heat_map.tracks
    altitudes, velocities = tracks.path.T
    heights_above = velocities - optimal_velocities(tracks, altitudes)
    assert (heights_above[:18] > 0.3).all()
    assert np.abs(heights_above[19:]).max() < 0.4
    assert "Landed" in screen.text("world")
    assert screen.numbers("words") == [100]


def test_the_optimal_value_has_a_cliff(slides):
    values = chart_of(slides.show(LESSON, "falls off")).surface.values
    at_altitude_4 = dict(zip(VELOCITIES[16], values[16], strict=True))
    assert at_altitude_4[-3.5] > 40
    assert at_altitude_4[-4.75] < -20


def test_the_learned_curve_comes_to_lie_just_above_the_optimal_one(slides):
    def gaps(stage, altitudes):
        tracks = chart_of(slides.show(LESSON, "finds the curve", stage)).heat_map.tracks
        crossings = [velocities_at(tracks.learned_curve, altitude) for altitude in altitudes]
        first_met = np.array([each[each < 0].max(initial=-8) for each in crossings])
        return first_met - optimal_velocities(tracks, altitudes)

    assert np.abs(gaps(1, [1, 2, 3, 4])).max() > 1.5
    late = gaps(2, [1, 2, 3, 4])
    assert ((late > 0) & (late < 0.6)).all()
    assert gaps(3, [8]) > 1


def test_the_error_is_small_only_among_the_flights(slides):
    screen = slides.show(LESSON, "right only")
    session = slides.renderer.session
    errors = session.frame.values.max(axis=2) - session.solver.reference.max(axis=2)
    assert "Error" in screen.text("world")
    flown = (np.abs(ALTITUDES - 5) < 2) & (np.abs(VELOCITIES + 1.5) < 1)
    avoided = (ALTITUDES < 2) & (VELOCITIES < -5)
    assert -10 < errors[flown].mean() < 0
    assert errors[avoided].min() > 100


def test_finer_grids_of_rbfs_do_better(slides):
    lines = slides.show(LESSON, "Too few").lines("study")
    coarse, middling, fine = (np.mean(line[-5:]) for line in lines[:3])
    assert coarse < 0 < middling < 60
    assert fine == pytest.approx(80, abs=5)


def test_the_quiz_gives_every_reason(slides):
    text = slides.show(LESSON, "Check").text("quiz")
    assert (text.count("True."), text.count("False.")) == (2, 2)

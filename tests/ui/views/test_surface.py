"""The rasteriser, the contours and the labels of surfaces."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF

from tdlab.ui.views.charts.action_colours import REGION_COLOURS
from tdlab.ui.views.continuous.camera import Camera, Projection
from tdlab.ui.views.continuous.colouring import action_colours
from tdlab.ui.views.continuous.contours import contour_segments
from tdlab.ui.views.continuous.height_field import HeightField
from tdlab.ui.views.continuous.surface import Surface
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import argb, value_scale
from tests.support.driver import shades
from tests.support.text_layout import drawn_texts, text_faults

AXES = ("Position", (-1.2, 0.6)), ("Velocity", (-0.07, 0.07))
U, V = np.meshgrid(*[np.linspace(0, 1, 41)] * 2, indexing="ij")


def hill(u, v):
    return np.exp(-18 * ((u - 0.4) ** 2 + (v - 0.55) ** 2))


@pytest.mark.parametrize("turn", [-35, 0, 90, 140, 225])
def test_the_point_seen_at_a_pixel_is_the_nearest_that_is_drawn_there(turn):
    projection = Projection.fitting(Camera(turn, 20), QRectF(0, 0, 600, 400))
    field = HeightField(hill(U, V), projection, columns_per_pixel=2)
    # The naive answer: project a dense cloud of points, and take the nearest around each pixel.
    u, v = (each.ravel() for each in np.meshgrid(*[np.linspace(0, 1, 400)] * 2))
    drawn_at = projection.to_pixels(np.column_stack([u - 0.5, v - 0.5, hill(u, v)]))
    depths = projection.depth(u - 0.5, v - 0.5)
    errors, hidden = [], 0
    for index in np.random.default_rng(1).choice(len(u), 40):
        there = np.flatnonzero(np.abs(drawn_at - drawn_at[index]).max(axis=1) < 1)
        front = there[depths[there].argmin()]
        hidden += depths[index] - depths[front] > 0.1
        seen = field.point_at(QPointF(*drawn_at[index]), tolerance=2)
        errors.append(np.hypot(seen[0] - u[front], seen[1] - v[front]))
    assert hidden > 0
    assert np.quantile(errors, 0.9) < 0.03  # the rest lie on the hill's edge
    assert field.point_at(QPointF(1, 1), tolerance=2) is None


def test_the_contours_of_a_cone_are_whole_circles():
    segments, levels = contour_segments(np.hypot(U - 0.5, V - 0.5), [0.21, 0.42, 5])
    assert np.hypot(*(segments - 0.5).T) == pytest.approx(np.array([levels] * 2), abs=1e-3)
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    for radius in 0.21, 0.42:
        assert lengths[levels == radius].sum() == pytest.approx(2 * np.pi * radius, rel=0.01)


@pytest.mark.parametrize("smooth", [False, True])
def test_the_best_action_gives_the_colour_and_a_tie_gives_none(smooth):
    values = np.full((41, 41, 3), -7.3)
    values[:10, :, 0] += 1
    values[30:, :, 2] += 1
    colours = action_colours(values, smooth)
    expected = REGION_COLOURS[0], theme.ZERO, REGION_COLOURS[2]
    assert colours[[0, len(colours) // 2, -1], 5].tolist() == list(map(argb, expected))


@pytest.fixture
def shown(themed, qtbot):
    surfaces = []  # which must outlive the test, until qtbot closes them

    def show(values, camera, size):
        surfaces.append(surface := Surface(camera))
        qtbot.addWidget(surface)
        surface.axes = AXES
        surface.resize(*size)
        surface.show_values(values, value_scale(values, clip=False), "Cost-to-go")
        surface.show()
        return surface

    return show


def test_all_three_axes_have_ticks_that_stay_apart_however_it_turns(shown):
    camera = Camera()
    surface = shown(100 * hill(U, V), camera, (620, 460))
    texts = {each.text for each in drawn_texts(surface)}
    assert {"−1", "0.5", "−0.05", "0.05", "100", "Position", "Velocity"} <= texts
    rng = np.random.default_rng(2)
    for size in [(620, 460), (300, 200)] * 6:
        camera.turn, camera.tilt = rng.uniform(0, 360), rng.uniform(5, 85)
        surface.resize(*size)
        assert text_faults(surface) == []


@pytest.mark.parametrize("extreme", [0.0, 1e-310, 1e300, np.inf, np.nan])
def test_extreme_values_are_drawn(shown, extreme):
    values = np.zeros((41, 41))
    values[20, 20] = extreme
    assert shades(shown(values, Camera(), (300, 200))) > 20

"""The colour scales."""

import numpy as np
import pytest

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import SteadyScale, ink_on, scale_between, signed_scale, value_scale
from tests.support.eyes import closest, contrast


@pytest.fixture(params=[False, True], ids=["light", "dark"])
def either_theme(request, qapp):
    theme.apply(qapp, theme.Appearance(dark=request.param))
    yield
    theme.apply(qapp, theme.Appearance())


def distance(scale, *values):
    return closest([scale.colour(value).name() for value in values])[0]


def test_outliers_are_clipped_and_a_lone_peak_is_kept():
    usual = np.linspace(-14, -1, 130)
    scale = value_scale(np.concatenate([usual, [-112, -105, -101, np.nan, -np.inf]]))
    assert (scale.low, scale.high, scale.low_text) == (-15, 0, "≤ −15")
    peak = np.zeros(1_000_000)
    peak[123_457] = 5
    assert value_scale(peak).high == signed_scale(peak).high == 5
    for blank in np.zeros(4), np.full(4, np.nan), np.zeros(0):
        assert value_scale(blank).low < value_scale(blank).high
        assert signed_scale(blank).high == 1


def test_zero_is_the_paper_and_the_hue_is_the_sign_on_any_scale(either_theme):
    assert contrast(theme.ZERO, theme.PAPER) < 1.1
    random = np.random.default_rng(0)
    for size in 1e-310, 1e-6, 1, 1e3, 1e300:
        for offset in -50, -1, 0, 1, 50:
            values = (random.normal(size=30) + offset) * size
            for scale in value_scale(values), value_scale(values, False), signed_scale(values):
                assert scale.low < scale.high
                assert scale.colour(0).name() == theme.ZERO
                for value in values[np.abs(values) > 1e-9]:
                    colour = scale.colour(value)
                    assert (colour.red() > colour.blue()) == (value < 0)


def test_the_hues_differ_to_every_eye_and_numbers_can_be_read_on_them(either_theme):
    scale = scale_between(-1, 1)
    for magnitude in np.linspace(0.1, 1, 10):
        assert distance(scale, -magnitude, 0, magnitude) >= 17, magnitude
    assert distance(scale, -1e-6, 0, 1e-6) >= 5
    for value in np.linspace(-1, 1, 101):
        colour = scale.colour(value)
        assert contrast(ink_on(colour), colour.name()) >= 3.5, value


@pytest.mark.parametrize("sign", [1, -1])
def test_small_differences_show_far_from_zero(either_theme, sign):
    values = sign * np.linspace(1000, 1000.4, 41)
    for scale in value_scale(values), value_scale(np.append(values, 0)):
        assert distance(scale, 0, *values[::10]) >= 8
        assert scale.low_text.lstrip("≤ ") != scale.high_text.lstrip("≥ ")


def test_a_scale_is_steady_while_values_grow_or_waver():
    growing = [np.array([0, -0.5, -50, -size]) for size in np.linspace(0.5, 14, 100)]
    assert {value_scale(values, expected=(-15, 0)).low for values in growing} == {-15}
    steady = SteadyScale()
    highs = [steady.follow(value_scale(np.array([0, top]))).high for top in (0.9, 1.1, 0.9, 0.1)]
    assert highs == [1, 1.5, 1.5, 0.1]
    assert steady.follow(value_scale(np.array([0, 0.08])), "another layer").high == 0.08
    rising = [np.array([low, 24.0]) for low in (0, 11, 9, 11, 20)]
    assert [steady.follow(value_scale(each)).low for each in rising] == [0, 10, 0, 0, 20]

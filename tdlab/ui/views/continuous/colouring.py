"""The colours of the plane: by value or by best action, paler where unvisited, and lit."""

import numpy as np
from PySide6.QtCore import Qt

from tdlab.ui.views.charts.action_colours import REGION_COLOURS, colours_for
from tdlab.ui.views.charts.pixels import blended
from tdlab.ui.views.charts.ticks import LARGEST
from tdlab.ui.views.continuous.camera import BOX_HEIGHT, Projection
from tdlab.ui.views.continuous.interpolation import resampled
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, argb, image_of

SMOOTH_SIZE = 101  # points along each axis, at which colours are computed
UNVISITED_FADE = 0.6
FAINT_VALUES = 0.04  # the part of a scale over which smooth colours fade to that of 0
LIGHT = np.array([-0.55, -0.45, 0.7])  # toward the lamp: right, away and up, as the viewer sees it
SHADOW = 0.42  # the most black that a slope away from the lamp gets
HIGHLIGHT = 0.9  # the white that a slope toward it gets, for each unit of extra light


def finite(values: np.ndarray) -> np.ndarray:
    """Return values that can be interpolated: a missing one is 0, and none is infinite."""
    return np.nan_to_num(values).clip(-LARGEST, LARGEST)


def value_colours(values: np.ndarray, scale: Scale, smooth: bool) -> np.ndarray:
    """Return the ARGB colours of [first axis, second axis]."""
    if not smooth:
        return scale.colours(values)
    values = resampled(finite(values), SMOOTH_SIZE)
    # A scale jumps from the colour of 0 to its palest tint, which would look like an edge here.
    faint = FAINT_VALUES * max(abs(scale.low), abs(scale.high)) or 1.0
    strength = np.minimum(np.abs(values), faint) / faint
    return blended(np.array(argb(theme.ZERO)), scale.colours(values), strength)


def action_colours(by_action: np.ndarray, smooth: bool) -> np.ndarray:
    """Return the colour of the best action at each point, or that of 0 where all are tied."""
    layers = np.moveaxis(by_action, -1, 0)
    if smooth and np.isfinite(layers).all():  # A masked action has the value NaN.
        # Differences from one action are exactly 0 where the actions tie, also once interpolated.
        layers = np.array([resampled(each, SMOOTH_SIZE) for each in finite(layers - layers[0])])
    best = np.fmax.reduce(layers)
    colours = np.full(best.shape, argb(theme.ZERO), np.uint32)
    has_preference = best > np.fmin.reduce(layers)
    for layer, colour in zip(
        layers[::-1], colours_for(len(layers), REGION_COLOURS)[::-1], strict=True
    ):
        colours[has_preference & (layer == best)] = argb(colour)
    return colours


def faded_where(colours: np.ndarray, unvisited: np.ndarray | None) -> np.ndarray:
    """Return colours that are paler where the agent has never been."""
    if unvisited is None:
        return colours
    share = unvisited.astype(float)
    if share.shape != colours.shape:
        # Lone points that a path has passed by would only speckle the picture.
        share = resampled(blurred(share) ** 3, len(colours))
    return blended(colours, np.array(argb(theme.ZERO)), UNVISITED_FADE * share)


def lit(colours: np.ndarray, heights: np.ndarray, projection: Projection) -> np.ndarray:
    """Return square colours shaded by the slope of the heights. Level ground keeps its colour."""
    spacings = (1 / (size - 1) for size in heights.shape)
    slope_x, slope_y = np.gradient(heights * BOX_HEIGHT, *spacings)
    right = slope_x * projection.cos - slope_y * projection.sin
    away = projection.depth(slope_x, slope_y)
    light = (LIGHT[2] - right * LIGHT[0] - away * LIGHT[1]) / np.sqrt(1 + right**2 + away**2)
    extra = resampled(light - LIGHT[2], len(colours))
    toward = np.where(extra > 0, np.uint32(0xFFFFFFFF), np.uint32(0xFF000000))
    return blended(colours, toward, np.maximum(HIGHLIGHT * extra, -SHADOW * extra).clip(0, SHADOW))


def enlarged(colours: np.ndarray, size: int) -> np.ndarray:
    """Return ARGB colours smoothly resized to a square."""
    colours = np.ascontiguousarray(colours)
    image = image_of(colours).scaled(
        size, size, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
    return np.frombuffer(image.constBits(), np.uint32).reshape(size, size).copy()


def blurred(values: np.ndarray) -> np.ndarray:
    """Return the mean of each value and its eight neighbours."""
    padded = np.pad(values, 1, mode="edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9

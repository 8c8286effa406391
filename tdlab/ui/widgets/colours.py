"""The colours of values: the paper's at zero, teal above it and wine below it.

Every view, table and figure takes its colours from a `Scale`. The ends of a scale are round
numbers, so that one update seldom changes it.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QImage

from tdlab.explain.number_format import brief, is_noise
from tdlab.ui.widgets import theme

DARK_BELOW_LUMINANCE = 0.275  # about where white and black text are equally legible
SHADES = 256  # of each hue
MAX_SAMPLES = 20_000
# Each ramp's hues for negative and for positive numbers, as keys of `theme.HUES`.
RAMPS = {
    "signed": ("wine", "teal"),
    "cost": ("teal", "wine"),  # for negated values, which keep the colours of the values
    "warm": ("wine", "amber"),  # for traces
    "cool": ("wine", "indigo"),  # for counts
}
ROUND_NUMBERS = (1, 1.5, 2, 3, 5, 8, 10)
NOISE = 1e-12  # a magnitude below this fraction of a scale's largest has the colour of 0
# On a scale that includes 0, this exponent gives small magnitudes more than their share of shades.
CONTRAST_EXPONENT = 0.7
# A scale leaves out 0 if the least magnitude is at least this fraction of the greatest.
FAR_FROM_ZERO = 0.4
PALEST_FAR_FROM_ZERO = 0.12  # the part of the hue that such a scale leaves unused
LEAST_USED = 0.45  # a steady scale narrows once the values need less than this fraction of it
WASH_OPACITY = 0.3
AT_MOST, AT_LEAST = "≤ ", "≥ "


def argb(colour: str) -> int:
    """Return a colour as a 32-bit ARGB pixel."""
    return QColor(colour).rgba()


@theme.cached(16)
def _lookup_table(ramp: str, includes_zero: bool) -> np.ndarray:
    """Return ARGB colours: the negative shades from the strongest, zero, then the positive."""
    strengths = np.linspace(0, 1, SHADES)
    if includes_zero:
        strengths **= CONTRAST_EXPONENT
    else:
        strengths = PALEST_FAR_FROM_ZERO + (1 - PALEST_FAR_FROM_ZERO) * strengths

    def shades(hue: str) -> np.ndarray:
        channels = pg.ColorMap(None, theme.HUES[hue]).map(strengths)
        red, green, blue, alpha = channels.astype(np.uint32).T
        return alpha << 24 | red << 16 | green << 8 | blue

    negative, positive = map(shades, RAMPS[ramp])
    return np.concatenate([negative[::-1], np.array([argb(theme.ZERO)], np.uint32), positive])


def is_dark(colours: np.ndarray) -> np.ndarray:
    """Return which ARGB colours have so little luminance that text on them should be white."""
    red = colours >> 16 & 255
    green = colours >> 8 & 255
    blue = colours & 255
    # The weights are those of sRGB, and squaring stands in for its gamma.
    luminance = (0.21 * red * red + 0.72 * green * green + 0.07 * blue * blue) / 255**2
    return luminance < DARK_BELOW_LUMINANCE


def ink_on(colour: QColor) -> str:
    """Return the colour in which text can be read on a background."""
    return theme.WHITE if is_dark(np.array(colour.rgba())) else theme.BLACK


def image_of(pixels: np.ndarray) -> QImage:
    """Wrap ARGB pixels in an image without copying. The caller keeps the array alive."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_ARGB32_Premultiplied)


@dataclass(frozen=True)
class Scale:
    """One of `RAMPS` over a range of values, with a label for each end.

    Whatever the range, 0 has the paper's colour, the hue gives the sign, and equal magnitudes are
    equally strong. A range that leaves out 0 spreads all the shades of its hue between its ends.
    """

    ramp: str
    low: float
    high: float
    low_text: str
    high_text: str

    @property
    def includes_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def colours(self, values: np.ndarray) -> np.ndarray:
        """Return an ARGB colour for each value.

        The arithmetic is done in place, since on a large grid each new array costs a millisecond.
        """
        nearest = max(self.low, -self.high, 0.0)
        farthest = max(self.high, -self.low)
        shades = np.abs(values, dtype=float)
        is_nonzero = shades > NOISE * farthest
        np.fmax(shades, nearest, out=shades)
        np.minimum(shades, farthest, out=shades)
        shades -= nearest
        shades /= (farthest - nearest) or 1.0
        shades *= SHADES - 1
        shades += 1.5  # the conversion below rounds toward 0, and the palest shade is number 1
        np.copysign(shades, values, out=shades)
        indices = shades.astype(np.int16)
        indices *= is_nonzero
        indices += SHADES
        colours = _lookup_table(self.ramp, self.includes_zero).take(indices)
        colours[np.isnan(values)] = argb(theme.PAPER)
        colours[np.isinf(values)] = argb(theme.INFINITE)
        return colours

    def colour(self, value: float) -> QColor:
        """Return the colour of one value."""
        return QColor.fromRgba(int(self.colours(np.array([value]))[0]))

    def wash(self, value: float) -> str:
        """Return a value's colour, thinned so that the usual text can be read on it in a table."""
        return _wash(self, value)


@theme.cached(4096)
def _wash(scale: Scale, value: float) -> str:
    colour = scale.colour(value)
    colour.setAlphaF(0.0 if value == 0 else WASH_OPACITY)
    return colour.name(QColor.NameFormat.HexArgb)


def scale_between(
    low: float, high: float, clipped_below: bool = False, clipped_above: bool = False
) -> Scale:
    """Return the scale of values with exactly these ends, such as those that a lesson fixes."""
    largest = max(abs(low), abs(high))
    span = high / 2 - low / 2  # halved, so that it cannot overflow
    digits = 3 + max(0, int(math.log10(largest / span))) if span > 0 else 3
    low_text, high_text = brief(low, digits), brief(high, digits)
    if low < 0 < high:
        high_text = f"+{high_text}"
    return Scale(
        "signed",
        low,
        high,
        AT_MOST + low_text if clipped_below else low_text,
        AT_LEAST + high_text if clipped_above else high_text,
    )


def value_scale(
    values: np.ndarray, clip: bool = True, expected: tuple[float, float] = (0.0, 0.0)
) -> Scale:
    """Return a scale that covers some values.

    With `clip`, a few values far from the rest, such as those of steps off a cliff, share the
    colour of an end. `expected` is a range that the values will probably come to fill: covering
    it from the start keeps the scale steady while they grow.
    """
    least, greatest = _extremes(values)
    distinct = _sample(values)
    low, high = least, greatest
    if clip:
        low = _without_low_outliers(distinct, least, expected[0])
    ends = _ends_far_from_zero(distinct, low, high, clip)
    if ends is None:
        ends = -_round_up(-min(low, expected[0], 0)), _round_up(max(high, expected[1], 0))
    low, high = (-1.0, 1.0) if ends == (0, 0) else ends
    tolerance = 1e-9 * (high - low)
    return scale_between(low, high, least < low - tolerance, greatest > high + tolerance)


def signed_scale(values: np.ndarray) -> Scale:
    """Return a scale centred on 0, clipped if a few magnitudes dwarf the rest."""
    magnitudes = np.abs(values)
    _, largest = _extremes(magnitudes)
    distinct = _sample(magnitudes)
    percentile_90 = float(distinct[int(0.9 * len(distinct))]) if len(distinct) else 0.0
    limit = percentile_90 if 0 < 3 * percentile_90 < largest else largest
    limit = 1.0 if is_noise(limit) else _round_up(limit)
    clipped = largest > limit * (1 + 1e-9)
    return scale_between(-limit, limit, clipped, clipped)


def combined_scale(scales: list[Scale]) -> Scale:
    """Return one scale that covers the ranges of all the scales."""
    lowest = min(scales, key=lambda scale: scale.low)
    highest = max(scales, key=lambda scale: scale.high)
    return replace(lowest, high=highest.high, high_text=highest.high_text)


def centred_on_zero(scale: Scale) -> Scale:
    """Return a scale, centred on 0, that covers the range of another."""
    limit = max(-scale.low, scale.high)
    return scale_between(-limit, limit)


class SteadyScale:
    """Keeps a view's scale from frame to frame, for as long as it suits the values."""

    def __init__(self) -> None:
        self._scale: Scale | None = None
        self._subject: Hashable = None
        self._has_left_out_zero = False

    def follow(self, wanted: Scale, subject: Hashable = None) -> Scale:
        """Return the scale to show in place of `wanted`. A new `subject` starts afresh."""
        scale = wanted
        if self._scale is None or subject != self._subject:
            self._has_left_out_zero = False
        # The first scale that leaves out 0 is taken at once, since it shows far more.
        elif wanted.includes_zero or self._has_left_out_zero:
            both = combined_scale([wanted, self._scale])
            if wanted.high - wanted.low >= LEAST_USED * (both.high - both.low):
                scale = both
        self._has_left_out_zero |= not scale.includes_zero
        self._scale, self._subject = scale, subject
        return scale


def _sample(values: np.ndarray) -> np.ndarray:
    """Return the sorted, distinct, finite values of an evenly spaced sample."""
    stride = (values.size // MAX_SAMPLES + 1) | 1  # odd, so that it does not meet only one action
    sample = values.ravel()[::stride]
    return np.unique(sample[np.isfinite(sample)])


def _extremes(values: np.ndarray) -> tuple[float, float]:
    """Return the least and greatest finite value. A sample could miss a lone peak."""
    low = np.fmin.reduce(values, None, initial=np.inf)
    high = np.fmax.reduce(values, None, initial=-np.inf)
    if not (np.isfinite(low) and np.isfinite(high)):
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    return float(low), float(high)


def _round_up(magnitude: float) -> float:
    """Return the least round number that is not below a magnitude."""
    if not 1e-300 < magnitude < 1e300:
        return magnitude if magnitude > 1 else 0.0
    exponent = math.floor(math.log10(magnitude))
    candidates = (float(f"{number}e{exponent}") for number in ROUND_NUMBERS)
    return next(each for each in candidates if each >= magnitude * (1 - 1e-9))


def _without_low_outliers(distinct: np.ndarray, least: float, expected_low: float) -> float:
    """Return the least value, passing over negative ones that are far below the usual."""
    negative = distinct[distinct < 0]
    if len(negative) == 0:
        return least
    fence = 3 * float(negative[len(negative) // 2])
    if len(negative) < 8 and expected_low < 0:  # too few to say what is usual
        fence = expected_low
    fence = min(fence, expected_low)
    usual = distinct[distinct >= fence]
    return float(usual[0]) if least < 2 * fence and len(usual) else least


def _ends_far_from_zero(
    distinct: np.ndarray, low: float, high: float, clip: bool
) -> tuple[float, float] | None:
    """Return round ends close around values that all lie far from 0, or None if they do not.

    With `clip`, a twentieth of the distinct values may be nearer, as those never updated are.
    """
    if low < 0 < high or len(distinct) == 0:
        return None
    nearest, farthest = sorted((abs(low), abs(high)))
    if clip and nearest < FAR_FROM_ZERO * farthest:
        nearest = float(np.sort(np.abs(distinct))[len(distinct) // 20])
    if nearest < FAR_FROM_ZERO * farthest or farthest - nearest <= 1e-9 * farthest:
        return None
    if not 1e-290 < farthest < 1e290:
        return None
    step = 10.0 ** math.floor(math.log10(farthest - nearest))
    if farthest - nearest < 2 * step:
        step /= 2
    near_end = math.floor(nearest / step + 1e-9) * step
    far_end = math.ceil(farthest / step - 1e-9) * step
    return (near_end, far_end) if high > 0 else (-far_end, -near_end)

"""Chooses the ticks of an axis, so that their labels are round and have room."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QFontMetricsF

LARGEST = 1e300  # Differences between larger numbers could overflow.
SMALLEST_SPAN = 1e-100
RELATIVE_NOISE = 1e-9  # numbers that agree to this fraction count as equal
LABEL_GAP = 6  # pixels between neighbouring labels


def round_step(least: float) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(m * power for m in (1, 2, 5, 10) if m * power >= least * (1 - RELATIVE_NOISE))


def round_ticks(low: float, high: float, most: float) -> list[float]:
    """Return round numbers from `low` to `high`, with about `most` gaps between them."""
    if not SMALLEST_SPAN < high - low < math.inf:
        return [low]
    step = round_step((high - low) / max(most, 1))
    while True:
        first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
        if last > first:
            return [index * step for index in range(first, last + 1)]
        step = round_step(0.4 * step)  # the next smaller, since one tick gives no scale


def round_range(values: np.ndarray) -> tuple[float, float]:
    """Return a range with round ends that holds the finite values. It is never empty."""
    finite = values[np.isfinite(values)].clip(-LARGEST, LARGEST)
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    size = max(abs(low), abs(high))
    if high - low <= max(SMALLEST_SPAN, RELATIVE_NOISE * size):
        if size <= SMALLEST_SPAN:
            return -1.0, 1.0
        low, high = low - size / 2, high + size / 2
    step = round_step((high - low) / 10)
    return math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step


def wrapped(text: str, width: float, metrics: QFontMetricsF) -> str:
    """Return text that is too wide as two lines, broken at the space that makes them narrowest."""
    spaces = [index for index, character in enumerate(text) if character == " "]
    if not spaces or metrics.horizontalAdvance(text) <= width:
        return text
    broken = (f"{text[:index]}\n{text[index + 1 :]}" for index in spaces)
    return min(broken, key=lambda each: metrics.size(0, each).width())


def spaced_indices(labels: Sequence[str], pitch: float, room: float) -> list[int]:
    """Return which of some labels, `pitch` pixels apart, to write if each needs `room` pixels.

    Of consecutive whole numbers, the round ones are chosen, and the ends where they have room.
    """
    if pitch >= room:
        return list(range(len(labels)))
    stride = round(round_step(room / max(pitch, 1e-6)))
    first_number = _first_of_consecutive(tuple(labels))
    if first_number is None:
        return list(range(0, len(labels), stride))
    indices = list(range(-first_number % stride, len(labels), stride)) or [0]
    if indices[0] * pitch >= room:
        indices.insert(0, 0)
    if (len(labels) - 1 - indices[-1]) * pitch >= room:
        indices.append(len(labels) - 1)
    return indices


@lru_cache(8)
def _first_of_consecutive(labels: tuple[str, ...]) -> int | None:
    """Return the first label as a number, if the labels are consecutive whole numbers."""
    if not labels[0].isdecimal():
        return None
    first = int(labels[0])
    return first if all(text == str(first + i) for i, text in enumerate(labels)) else None

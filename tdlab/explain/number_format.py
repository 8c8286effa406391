"""Formats numbers for display, with a true minus sign and, at any ordinary size, no exponent."""

import math
from collections.abc import Sequence
from decimal import Decimal

from tdlab.core.rounding import format_number, round_decimals, round_significant

MINUS = "−"
NEARLY_ZERO = "≈0"  # for a number whose first digit does not fit
# Smaller magnitudes are shown as 0. They are rounding noise, or what is left of a converged error.
NOISE = 1e-9
LARGEST_IN_FULL = 1e9
SUFFIXES = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
LARGEST_WITH_SUFFIX = 1e12


def is_noise(value: float) -> bool:
    """Return whether a number is shown as 0."""
    return abs(value) < NOISE


def numeral(value: float, decimals: int = 2) -> str:
    """Format a number to so many decimals. One that is too small for them gets more."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    if is_noise(value):
        return "0"
    digits = min(max(decimals, 2), 4)  # significant ones, where the decimals do not suit
    if abs(value) >= LARGEST_IN_FULL:
        return _with_exponent(value, digits)
    if abs(value) < 10.0 ** -min(decimals, 5):
        digits = 2 if decimals <= 6 else digits
        return _in_full(round_significant(value, digits))
    text = format_number(value, f".{decimals}f")
    if abs(float(text) - value) <= 1e-14 * abs(value):
        text = _without_trailing_zeros(text)  # they would suggest that it was rounded
    return text.replace("-", MINUS)


def brief(value: float, digits: int = 3) -> str:
    """Format a number for a label, to about so many significant digits."""
    if not 1e-3 <= abs(value) < LARGEST_IN_FULL:
        return numeral(value)
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    return _in_full(round_decimals(value, min(max(decimals, 0), max(4, digits))))


def compact(value: float) -> str:
    """Format a number for a narrow column: all but the most extreme fit in seven characters."""
    size = abs(value)
    if is_noise(value) or not math.isfinite(value) or 0.01 <= size < 100:
        return numeral(value, 2)
    if size < 0.01:
        return _rounded_or_nearly_zero(value, 4)
    if size < 1000:
        return numeral(value, 1)
    if size < 1e5:
        return numeral(value, 0)
    return _with_suffix(value, 3)


def cell_label(value: float, digits: int) -> str:
    """Format a number for a cell of a picture, in about so many digits.

    It is rounded only once, or 9.349 would become 9.35 and then 9.4.
    """
    size = abs(value)
    if is_noise(value) or not math.isfinite(value):
        return numeral(value)
    if size < 1:
        return _rounded_or_nearly_zero(value, max(2, digits) if size < 0.1 else 2)
    return brief(value, digits) if size < 1e4 else _with_suffix(value, 2)


def tick_labels(ticks: Sequence[float]) -> list[str]:
    """Format the ticks of an axis, with the digits that tell them apart and one unit for all."""
    largest = max(map(abs, ticks), default=0.0)
    if is_noise(largest):
        return ["" if tick else "0" for tick in ticks]
    unit, suffix = 1.0, ""
    if 1e4 <= largest < LARGEST_WITH_SUFFIX:
        unit, suffix = next(each for each in SUFFIXES if largest >= each[0])
    # Ticks are round numbers, but for the noise that adding up their spacing leaves.
    decimals = 11 - math.floor(math.log10(largest))
    labels = []
    for tick in (round_decimals(tick, decimals) for tick in ticks):
        if tick == 0:
            labels.append("0")
        elif largest >= LARGEST_WITH_SUFFIX:
            labels.append(_with_exponent(tick, 6))
        else:
            labels.append(_in_full(round_significant(tick / unit, 7)) + suffix)
    return labels


def parse_numeral(text: str) -> Decimal:
    """Return the exact value of a formatted number."""
    return Decimal(text.replace(MINUS, "-"))


def _rounded_or_nearly_zero(value: float, decimals: int) -> str:
    rounded = round_decimals(value, decimals)
    return _in_full(rounded) if rounded else NEARLY_ZERO


def _in_full(rounded: float) -> str:
    """Write all the digits of a number that has been rounded, with no exponent."""
    return _without_trailing_zeros(format(Decimal(repr(rounded)), "f")).replace("-", MINUS)


def _with_suffix(value: float, digits: int) -> str:
    """Write a number of at least 1,000 as 250k or 1.2M."""
    rounded = round_significant(value, digits)
    if abs(rounded) >= LARGEST_WITH_SUFFIX:
        return _with_exponent(value, 1)
    unit, suffix = next(each for each in SUFFIXES if abs(rounded) >= each[0])
    return _in_full(round_significant(rounded / unit, digits)) + suffix


def _with_exponent(value: float, digits: int) -> str:
    mantissa, exponent = format_number(value, f".{digits - 1}e").split("e")
    return f"{_without_trailing_zeros(mantissa)}e{int(exponent)}".replace("-", MINUS)


def _without_trailing_zeros(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text

"""Formats the numbers and lists in a lesson's answers."""

from collections.abc import Sequence
from typing import NamedTuple

from tdlab.core.rounding import format_number
from tdlab.explain.number_format import MINUS, brief

DIGITS = 6  # significant
MAX_LISTED = 20


class Numbers(NamedTuple):
    """A fact that is a list of numbers, which a text lists and a chart plots."""

    values: list[float]
    names: Sequence[str] = ()


def format_fact(value: object, digits: int = DIGITS) -> str:
    """Return a fact's value as text, with floats rounded to this many significant digits."""
    if isinstance(value, Numbers):
        return format_list([format_float(number, digits) for number in value.values])
    if isinstance(value, float):
        return format_float(value, digits)
    if isinstance(value, int):
        return f"{value:,}"
    return str(value)


def format_float(number: float, digits: int = DIGITS) -> str:
    """Round a number to this many significant digits, or an extreme one as the window does."""
    if 1e-4 <= abs(number) < 1000:
        rounded = float(format_number(number, f".{digits}g"))
        return format_number(rounded, ".15g").replace("-", MINUS)  # 250, and not 2.5e+02
    return brief(number)


def format_list(items: Sequence[str]) -> str:
    """Join the first items of a list, and say how many are left out."""
    text = ", ".join(items[:MAX_LISTED])
    if len(items) > MAX_LISTED:
        text += f", and {len(items) - MAX_LISTED:,} more"
    return text

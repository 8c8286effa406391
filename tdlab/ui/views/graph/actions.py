"""Reads from the names of a world's actions how a chart can show them."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdlab.explain.number_format import MINUS

NUMBERED_NAME = re.compile(rf"(?:(\D+) )?([+{MINUS}-]?\d{{1,9}}(?:\.\d+)?)")
FEWEST_AMOUNTS = 8  # Fewer actions are clearer by name, even if their names are numbers.
ARROWS = {
    **dict.fromkeys(("up", "north"), "↑"),
    **dict.fromkeys(("down", "south"), "↓"),
    **dict.fromkeys(("left", "west"), "←"),
    **dict.fromkeys(("right", "east"), "→"),
}


class Amounts(NamedTuple):
    """The numbers that a world's actions stand for, such as stakes."""

    title: str  # the words before each number, or an empty string
    numbers: np.ndarray  # [action]


@lru_cache(4)
def amounts_of(names: tuple[str, ...]) -> Amounts | None:
    """Return the actions' numbers, if each name is a number after the same optional words."""
    matches = [match for match in map(NUMBERED_NAME.fullmatch, names) if match]
    words = {match[1] or "" for match in matches}
    if len(matches) < max(len(names), FEWEST_AMOUNTS) or len(words) > 1:
        return None
    numbers = np.array([float(match[2].replace(MINUS, "-")) for match in matches])
    return Amounts(words.pop().capitalize(), numbers) if np.ptp(numbers) else None


@lru_cache(4)
def symbols_of(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return a character or two for each action: an arrow, an initial, or else its number."""
    symbols = tuple(ARROWS.get(name.lower(), name[:1].upper()) for name in names)
    if len(set(symbols)) == len(names):
        return symbols
    endings = tuple(name[len(name.rstrip("0123456789")) :] for name in names)
    if all(endings) and len(set(endings)) == len(names):  # as in a1, a2, a3
        return endings
    return tuple(map(str, range(len(names))))

"""The puddles of the puddle world, and the type of parameter that lists them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tdlab.core.errors import InputError
from tdlab.core.parameter import Number, Parameter

NO_PUDDLES = "none"
MOST_PUDDLES = 50
COORDINATE = Number(name="Each x and y of a puddle", title="", help="", default=0, low=0, high=1)
RADIUS = Number(name="A puddle's radius", title="", help="", default=0.1, low=0.02, high=0.5)


class Puddle(NamedTuple):
    """All points within a radius of the segment from (x1, y1) to (x2, y2)."""

    x1: float
    y1: float
    x2: float
    y2: float
    radius: float


@dataclass(frozen=True, kw_only=True)
class Puddles(Parameter):
    """A sequence of puddles, each given by five numbers."""

    @property
    def allowed(self) -> str:
        return f"{NO_PUDDLES}, or up to {MOST_PUDDLES} of “x1 y1 x2 y2 radius”, with ; between them"

    def parse(self, raw: object) -> tuple[Puddle, ...]:
        rows = raw.tolist() if hasattr(raw, "tolist") else raw
        if isinstance(rows, str):
            texts = [] if rows.strip().lower() == NO_PUDDLES else rows.split(";", MOST_PUDDLES)
            rows = [re.split(r"[\s,]+", text.strip("() "), maxsplit=5) for text in texts]
        if not isinstance(rows, tuple | list):
            raise self.refusal(raw)
        if len(rows) > MOST_PUDDLES:
            raise InputError(f"There can be at most {MOST_PUDDLES} puddles.")
        if not all(isinstance(row, tuple | list) and len(row) == 5 for row in rows):
            raise self.refusal(raw)
        parsers = *[COORDINATE.parse] * 4, RADIUS.parse
        return tuple(
            Puddle._make(parse(number) for parse, number in zip(parsers, row, strict=True))
            for row in rows
        )

    def format(self, value: tuple[Puddle, ...]) -> str:
        return "; ".join(" ".join(map(COORDINATE.format, puddle)) for puddle in value) or NO_PUDDLES

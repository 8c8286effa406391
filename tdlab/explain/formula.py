"""An update as lines of arithmetic that add up as printed."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from tdlab.core.recorder import Update
from tdlab.core.tape import AVERAGED, PASSED_OVER
from tdlab.engine.setup import Setup
from tdlab.explain.numerals import MINUS, numeral, printed

# The parts of an update. Each has one colour in the formula, the diagram and the world.
REWARD, NEXT, OLD, DELTA, RESULT = "reward", "next", "old", "delta", "result"
MOST_DECIMALS = 6


class Span(NamedTuple):
    text: str  # "_a" is a subscript
    part: str = ""


class Row(NamedTuple):
    left: Span
    right: tuple[Span, ...]

    def __str__(self) -> str:
        return f"{self.left.text:>8} {''.join(span.text for span in self.right)}"


@dataclass(frozen=True)
class Formula:
    rows: tuple[Row, ...]
    decimals: int  # that other views of this update should use


@dataclass(frozen=True)
class _Sum:
    """Printed arithmetic, and what it comes to for someone who works from those digits."""

    spans: tuple[Span, ...]
    value: Decimal

    def join(self, sign: str, other: "_Sum", operation: Callable) -> "_Sum":
        right = other.bracketed() if other.spans[0].text.startswith(MINUS) else other
        spans = (*self.spans, Span(f" {sign} "), *right.spans)
        return _Sum(spans, operation(self.value, other.value))

    def bracketed(self) -> "_Sum":
        part = self.spans[0].part
        return _Sum((Span("(", part), *self.spans, Span(")", part)), self.value)

    def __add__(self, other: "_Sum") -> "_Sum":
        return self.join("+", other, Decimal.__add__)

    def __sub__(self, other: "_Sum") -> "_Sum":
        return self.join(MINUS, other, Decimal.__sub__)

    def __mul__(self, other: "_Sum") -> "_Sum":
        return self.join("×", other, Decimal.__mul__)

    def rounds_to(self, result: "_Sum") -> bool:
        last_digit = Decimal(1).scaleb(int(result.value.as_tuple().exponent))
        return abs(self.value - result.value) <= last_digit / 2

    def equated(self, result: "_Sum") -> tuple[Span, ...]:
        return (*self.spans, Span(" = " if self.value == result.value else " ≈ "), *result.spans)


def value_symbol(setup: Setup) -> str:
    return "Q(S, A)" if setup.method.learns_q else "V(S)"


def reach_symbol(setup: Setup) -> str:
    """What multiplies αδ in the change of the value that was visited."""
    if setup.tabular:
        return "e(S, A)" if setup.method.traced else ""
    return "φ·e" if setup.method.traced else "φ·φ"


def formula_of(update: Update, setup: Setup) -> Formula:
    fewest = next(
        (n for n in range(2, MOST_DECIMALS) if abs(update.delta) >= 10.0 ** (1 - n)),
        4 if update.delta else 2,
    )
    options = range(fewest, min(fewest + 2, MOST_DECIMALS) + 1)
    trials = {n: _lines(update, setup, n) for n in options}
    decimals = max(options, key=lambda n: sum(a.rounds_to(b) for a, b in trials[n]))
    target, delta, new = (work.equated(result) for work, result in trials[decimals])

    ended = len(update.terms) == 1
    numbers = trials[decimals][0][0].spans if ended else target, delta, new
    pairs = zip(symbols_of(setup, ended), numbers, strict=True)
    rows = (each for row, spans in pairs for each in (row, Row(Span(""), (Span("= "), *spans))))
    return Formula(tuple(rows), decimals)


def symbols_of(setup: Setup, ended: bool = False) -> tuple[Row, ...]:
    value, reach = Span(value_symbol(setup), OLD), reach_symbol(setup)
    ahead = () if ended else (Span(" + γ "), Span(setup.method.bootstrap, NEXT))
    write = Span("← "), value, Span(" + α "), Span("δ", DELTA), Span(f" {reach}" if reach else "")
    return (
        Row(Span("target"), (Span("= "), Span("R", REWARD), *ahead)),
        Row(Span("δ", DELTA), (Span(f"= target {MINUS} "), value)),
        Row(Span(value.text), write),
    )


def _lines(update: Update, setup: Setup, decimals: int) -> list[tuple[_Sum, _Sum]]:
    """(working, result) for the target, δ and the new value."""

    def number(value: float, part: str = "", places: int = decimals) -> _Sum:
        text = numeral(value, places)
        return _Sum((Span(text, part),), printed(text))

    def factor(value: float, part: str = "") -> _Sum:
        return number(value, part, max(decimals + 1, 4))

    reward, *values = (term for term in update.terms if term.role != PASSED_OVER)
    work = number(reward.amount, REWARD)
    if values:
        first, *others = (
            factor(term.share, NEXT) * number(term.amount, NEXT)
            if term.role == AVERAGED
            else number(term.amount, NEXT)
            for term in values
            if term.share > 0
        )
        ahead = sum(others, first).bracketed() if others else first
        work += factor(values[0].discount) * ahead
    old, delta = number(update.old, OLD), number(update.delta, DELTA)
    change = factor(update.alpha) * delta
    if reach_symbol(setup):
        change *= factor(update.reach)
    return [
        (work, number(update.target, RESULT)),
        (number(update.target) - old, delta),
        (old + change, number(update.new, RESULT)),
    ]

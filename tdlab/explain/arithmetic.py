"""Arithmetic as it is printed, with the result that a reader would get from the printed digits.

Knowing that result lets a formula choose enough decimals, and write ≈ where = would be false.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from tdlab.core.rounding import round_decimals
from tdlab.explain.number_format import MINUS, numeral, parse_numeral
from tdlab.explain.symbols import Span

Item = TypeVar("Item")

# A sum of more than MAX_TERMS terms shows only its first and last few.
MAX_TERMS = 6
LEADING_TERMS = 3
TRAILING_TERMS = 2
MIN_FACTOR_DECIMALS = 4
MAX_EXTRA_DECIMALS = 4


@dataclass(frozen=True)
class Expression:
    """Printed arithmetic and its exact value. Operators add no brackets for precedence."""

    spans: tuple[Span, ...]
    value: Decimal

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    def __add__(self, other: "Expression") -> "Expression":
        return Expression(self._join("+", other), self.value + other.value)

    def __sub__(self, other: "Expression") -> "Expression":
        return Expression(self._join(MINUS, other), self.value - other.value)

    def __mul__(self, other: "Expression") -> "Expression":
        return Expression(self._join("×", other), self.value * other.value)

    def _join(self, operator: str, other: "Expression") -> tuple[Span, ...]:
        right = other.spans
        if right[0].text.startswith(MINUS):
            right = (*_bracketed(right[:1]), *right[1:])
        return (*self.spans, Span(f" {operator} "), *right)

    def as_factor(self) -> "Expression":
        """Return this expression, in brackets if it holds an addition."""
        if any(span.text == " + " for span in self.spans):
            return Expression(_bracketed(self.spans), self.value)
        return self

    def rounds_to(self, result: "Expression") -> bool:
        """Return whether a reader who evaluates and rounds this gets the printed result."""
        decimals = -int(result.value.as_tuple().exponent)
        return round_decimals(float(self.value), decimals) == float(result.value)

    def equated_to(self, result: "Expression") -> tuple[Span, ...]:
        """Return "expression = result", with ≈ if inexact. A lone number is not repeated."""
        if len(self.spans) == 1:
            return self.spans
        relation = " = " if self.value == result.value else " ≈ "
        return (*self.spans, Span(relation), *result.spans)


def _bracketed(spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """Add brackets, which take the colour of their contents if those have just one."""
    parts = {span.part for span in spans if span.part}
    part = spans[0].part if len(parts) == 1 else ""
    return (Span("(", part), *spans, Span(")", part))


def add_up(expressions: Sequence[Expression]) -> Expression:
    """Return the sum of one or more expressions."""
    return sum(expressions[1:], expressions[0])


@dataclass(frozen=True)
class Printer:
    """Builds expressions from numbers, at a given precision."""

    decimals: int

    @property
    def factor_decimals(self) -> int:
        """The error of a multiplier is magnified, so it gets more decimals."""
        return max(self.decimals + 1, MIN_FACTOR_DECIMALS)

    def number(self, value: float, part: str = "") -> Expression:
        text = numeral(value, self.decimals)
        return Expression((Span(text, part),), parse_numeral(text))

    def factor(self, value: float, part: str = "") -> Expression:
        """Print a multiplier, such as α or γ."""
        return Printer(self.factor_decimals).number(value, part)

    def weighted(self, weight: float, amount: Expression) -> Expression:
        """Print weight × amount. The larger the amount, the more decimals the weight gets."""
        if weight == 1:
            return amount
        return self.product(weight, amount)

    def product(self, weight: float, amount: Expression, part: str = "") -> Expression:
        """As `weighted`, but a weight of 1 is printed too."""
        return self.multiplier_of(amount, weight, part) * amount.as_factor()

    def multiplier_of(self, amount: Expression, weight: float, part: str = "") -> Expression:
        """Print a multiplier with enough decimals for the size of what it multiplies."""
        extra_decimals = min(MAX_EXTRA_DECIMALS, max(0, amount.value.adjusted()))
        return Printer(self.decimals + extra_decimals).factor(weight, part)

    def total(
        self,
        items: Sequence[Item],
        expression_of: Callable[[Item], Expression],
        value_of: Callable[[Item], float],
    ) -> Expression:
        """Print the sum of the items. The middle of a long sum is folded into one number."""
        if len(items) <= MAX_TERMS:
            return add_up([expression_of(item) for item in items])
        leading = [expression_of(item) for item in items[:LEADING_TERMS]]
        trailing = [expression_of(item) for item in items[-TRAILING_TERMS:]]
        middle = items[LEADING_TERMS:-TRAILING_TERMS]
        subtotal = self.number(sum(map(value_of, middle)))
        spans = (Span(f"[{len(middle):,} terms: "), *subtotal.spans, Span("]"))
        return add_up([*leading, Expression(spans, subtotal.value), *trailing])

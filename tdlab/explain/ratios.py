"""The working of an update's importance-sampling ratio ρ, as a product over its actions."""

import math
from decimal import Decimal
from typing import NamedTuple

from tdlab.explain.arithmetic import LEADING_TERMS, MAX_TERMS, TRAILING_TERMS, Expression, Printer
from tdlab.explain.number_format import brief
from tdlab.explain.symbols import Span
from tdlab.tape.record import Branch, Update
from tdlab.tape.tape import BEHAVIOUR_PROBABILITY, TARGET_PROBABILITY, UPDATE_RATIO

MAX_EXTRA_DECIMALS = 9
LARGEST_FOLDED_PRODUCT = 1e300  # It stands in for a product that overflows.


class ActionRatio(NamedTuple):
    """The probability of one action under the target policy and under the behaviour policy."""

    target: float
    behaviour: float

    @property
    def value(self) -> float:
        return self.target / self.behaviour

    def __str__(self) -> str:
        return f"π/b = {brief(self.target)}/{brief(self.behaviour)}"


def ratio_on(branch: Branch) -> ActionRatio | None:
    """Return the ratio that a rule noted on a branch. One for an action that b never takes is 0."""
    if TARGET_PROBABILITY not in branch.annotations:
        return None
    behaviour = branch.annotations[BEHAVIOUR_PROBABILITY]
    if not behaviour:
        return ActionRatio(0, 1)
    return ActionRatio(branch.annotations[TARGET_PROBABILITY], behaviour)


def ratios_of(update: Update) -> list[ActionRatio]:
    """Return the factors of an update's ρ, in the order in which the actions were taken."""
    ratios = (ratio_on(branch) for _, branch in update.branches[0].chain())
    return [ratio for ratio in ratios if ratio is not None]


def ratio_product(ratios: list[ActionRatio], result: Expression, printer: Printer) -> Expression:
    """Print π/b × π/b × …, with the decimals that lead to the printed result."""
    if not ratios:
        return printer.number(1.0)
    for extra in range(MAX_EXTRA_DECIMALS + 1):
        product = _product(ratios, Printer(printer.decimals + extra))
        if product.rounds_to(result):
            break
    return product


def has_ratio(update: Update | None) -> bool:
    return update is not None and UPDATE_RATIO in update.annotations


def _product(ratios: list[ActionRatio], printer: Printer) -> Expression:
    """The middle of a long product is folded into one number."""
    is_long = len(ratios) > MAX_TERMS
    shown = ratios[:LEADING_TERMS] + ratios[-TRAILING_TERMS:] if is_long else ratios
    texts = []
    numerator = denominator = Decimal(1)
    for ratio in shown:
        target, behaviour = printer.factor(ratio.target), printer.factor(ratio.behaviour)
        texts.append(f"{target.text}/{behaviour.text}")
        numerator *= target.value
        denominator *= behaviour.value or Decimal(ratio.behaviour)  # it may be too small to print
    if is_long:
        middle = [ratio.value for ratio in ratios[LEADING_TERMS:-TRAILING_TERMS]]
        product = min(math.prod(middle), LARGEST_FOLDED_PRODUCT) if all(middle) else 0.0
        folded = printer.factor(product)
        texts.insert(LEADING_TERMS, f"[{len(middle):,} terms: {folded.text}]")
        numerator *= folded.value
    spans = [span for text in texts for span in (Span(" × "), Span(text))]
    # The empty span makes a single quotient count as arithmetic, which is followed by its result.
    return Expression((*spans[1:], Span("")), numerator / denominator)

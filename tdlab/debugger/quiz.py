"""Judges a new value that the user has worked out from the digits on screen."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from tdlab.algorithms.support.spec import Component
from tdlab.config.run_config import RunConfig
from tdlab.core.parameter import Number
from tdlab.debugger.compare_targets import Target
from tdlab.explain.arithmetic import Printer
from tdlab.explain.components import increment_of
from tdlab.explain.explanation import Explanation
from tdlab.explain.number_format import numeral
from tdlab.explain.sweeps import is_improvement
from tdlab.tape.record import Update

ANSWER = Number(name="The answer", title="New value", help="", default=0, low=-1e15, high=1e15)
MIN_ANSWER_DECIMALS = 2  # an answer with fewer is taken as exact to this many
MAX_MISTAKES_NAMED = 3


class Verdict(NamedTuple):
    """Whether an answer is right, and a message for the user."""

    right: bool
    message: str

    def __repr__(self) -> str:
        return self.message


class _Mistake(NamedTuple):
    """A wrong way to do an update."""

    result: float
    description: str  # follows "that is what comes out"


def why_no_question(config: RunConfig) -> str:
    """Return why this run's updates cannot be done by hand, or "" if they can."""
    if config.value_function_kind == "network":
        return "A network's new value takes a forward pass, which is too long to do by hand."
    if config.method.is_recorded:
        return "A recorded value has no formula to work from. Choose the learner beside it."
    return ""


def judge(explanation: Explanation, typed: object, others: Iterable[Target]) -> Verdict:
    """Judge an answer. If a common mistake or one of the `others` would give it, say so."""
    update = explanation.update
    assert update is not None
    if is_improvement(update):  # no value changes, so the question is about the best action's
        update = replace(update, new=update.target, alpha=1.0)
    decimals = explanation.formula.decimals
    answer = ANSWER.parse(typed)
    if component := increment_of(explanation.config, update):
        display_error = _display_error_of_increment(update, decimals)
        mistakes = _increment_mistakes(update, component)
        hint = f"Multiply {component.step_size} by each factor, and add that to the old value."
    else:
        display_error = _display_error(update, decimals)
        mistakes = _target_mistakes(update, explanation.config, others)
        hint = "Work out the target, then δ, then the new value."
    tolerance = display_error + _rounding_allowance(answer, update, decimals)

    if abs(answer - update.new) <= tolerance:
        return Verdict(True, f"Right: it is {numeral(update.new, decimals)}.")
    matches = [each.description for each in mistakes if abs(answer - each.result) <= tolerance]
    if not matches:
        return Verdict(False, f"Not yet. {hint}")
    named = ", or ".join(matches[:MAX_MISTAKES_NAMED])
    return Verdict(False, f"Not quite: that is what comes out {named}.")


def _half_digit(decimals: int) -> float:
    return 0.5 * 10.0**-decimals


def _display_error(update: Update, decimals: int) -> float:
    """Return how far the result can be off if each number shown is off by half its last digit."""
    step = abs(update.alpha * update.reach)
    target_weight = sum(abs(addend.weight) for addend in update.addends())
    # The old value counts 1 − step times. The 2 is for rounding the target and δ on the way.
    return _half_digit(decimals) * (abs(1 - step) + step * (target_weight + 2))


def _display_error_of_increment(update: Update, decimals: int) -> float:
    """Return the same bound for an increment, whose factors are shown with more decimals."""
    sizes = [abs(factor) for factor in (update.alpha, *update.factors, update.reach)]
    factor_error = _half_digit(Printer(decimals).factor_decimals)
    largest_product = math.prod(size + factor_error for size in sizes)
    return _half_digit(decimals) + largest_product - math.prod(sizes)


def _rounding_allowance(answer: float, update: Update, decimals: int) -> float:
    """Return how much the user may have rounded. The answer must still show the change."""
    answer_decimals = -int(Decimal(repr(float(f"{answer:.12g}"))).as_tuple().exponent)
    rounding = _half_digit(max(answer_decimals, min(decimals, MIN_ANSWER_DECIMALS)))
    limit = max(_half_digit(decimals), abs(update.new - update.old) / 4)
    return min(rounding, limit) + 1e-12 * abs(answer)


def _target_mistakes(
    update: Update, config: RunConfig, others: Iterable[Target]
) -> Iterator[_Mistake]:
    def with_target(target: float) -> float:
        return update.new + update.alpha * update.reach * (target - update.target)

    for other in others:
        if other.explanation:
            yield _Mistake(with_target(other.target), f"with the target of {other.title}")
    undiscounted = sum(each.weight * each.amount for each in update.addends(discounted=False))
    yield _Mistake(with_target(undiscounted), "without γ")
    if not config.method.has_no_step_size:
        yield _Mistake(update.old + update.reach * update.delta, "without α")
        yield _Mistake(2 * update.old - update.new, "with the wrong sign on δ")
        yield _Mistake(with_target(update.target + update.old), "if δ leaves out the old value")
    yield _Mistake(-update.new, "with the wrong sign")


def _increment_mistakes(update: Update, component: Component) -> Iterator[_Mistake]:
    factors = [update.alpha, *update.factors]
    for index, symbol in enumerate([component.step_size, *component.factors]):
        product = math.prod(factors[:index] + factors[index + 1 :])
        yield _Mistake(update.old + product * update.reach, f"without {symbol}")
    yield _Mistake(2 * update.old - update.new, "with the wrong sign on the increment")
    yield _Mistake(update.new - update.old, "without the old value")

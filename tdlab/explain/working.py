"""The numerical working of an update: each line of its formula, with the numbers put in."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from tdlab.config.run_config import RunConfig
from tdlab.explain.arithmetic import MAX_EXTRA_DECIMALS, Expression, Printer, add_up
from tdlab.explain.components import increment_of
from tdlab.explain.ratios import has_ratio, ratio_product, ratios_of
from tdlab.explain.symbols import DELTA, NEXT, OLD, RESULT, REWARD, template_symbols
from tdlab.tape.record import Addend, Branch, Term, Update
from tdlab.tape.tape import (
    ALPHA_BEFORE_RATIO,
    AVERAGE_REWARD,
    AVERAGED,
    BONUS,
    DIRECT_GAIN,
    DRIFT,
    EARLIER_TOTAL_RATIO,
    UPDATE_RATIO,
)

# In an expectation with more terms than this, values of equal probability share one factor.
MAX_SEPARATE_TERMS = 4


class WorkedLine(NamedTuple):
    """Some arithmetic, and the true result that is printed after it."""

    expression: Expression
    result: Expression

    @property
    def adds_up(self) -> bool:
        """Whether the printed digits lead to the printed result."""
        return self.expression.rounds_to(self.result)


class Working:
    """Works one update out, at any number of decimals."""

    def __init__(self, update: Update, config: RunConfig) -> None:
        self._update = update
        self._config = config
        self._shows_gain = bool(template_symbols(config, update)["gain"])
        # A long return is slow to flatten, and several precisions are tried.
        self._ratios = ratios_of(update) if has_ratio(update) else []
        # Ordinary importance sampling multiplies the target by ρ, which stays outside the sum.
        self._is_scaled = has_ratio(update) and not (
            {ALPHA_BEFORE_RATIO, EARLIER_TOTAL_RATIO} & update.annotations.keys()
        )
        if self._is_scaled:
            update = replace(update, branches=[replace(update.branches[0], share=1.0)])
        self._addends = [addend for addend in update.addends() if addend.weight]

    def lines(self, decimals: int) -> dict[str, WorkedLine]:
        """Return the lines by their part of the pseudocode: "target", "error" and "write".

        A method with no step size has only a target, and an increment has only a write. A network
        has no write, since its new value takes another forward pass.
        """
        update = self._update
        config = self._config
        if config.method.is_recorded:  # How the program came to its number is not known.
            return {}
        printer = Printer(decimals)
        lines = {}
        is_increment = increment_of(config, update) is not None
        if is_increment and update.branches:  # one of its factors is a return
            total = sum(map(contribution_of, update.branches))
            lines["target"] = WorkedLine(self._target(printer), printer.number(total, REWARD))
        if has_ratio(update):
            lines |= self._ratio_lines(printer)
        if not is_increment:
            lines["target"] = WorkedLine(
                self._target(printer), printer.number(update.target, RESULT)
            )
            if config.method.has_no_step_size:
                return lines
            error = printer.number(update.target) - printer.number(update.old, OLD)
            lines["error"] = WorkedLine(error, printer.number(update.delta, DELTA))
            if config.method.maximises_average_reward:
                lines["average"] = self._moved_average_reward(printer)
        if config.value_function_kind != "network":
            new = self._incremented(printer) if is_increment else self._moved_to_target(printer)
            lines["write"] = WorkedLine(new, printer.number(update.new, RESULT))
        return lines

    def _ratio_lines(self, printer: Printer) -> dict[str, WorkedLine]:
        """Return ρ as a product, and for weighted importance sampling the sum C of the ratios."""
        annotations = self._update.annotations
        rho = printer.number(annotations[UPDATE_RATIO], RESULT)
        lines = {"ratio": WorkedLine(ratio_product(self._ratios, rho, printer), rho)}
        if EARLIER_TOTAL_RATIO in annotations:
            kept = 1.0 - annotations.get(ALPHA_BEFORE_RATIO, 0.0)
            earlier = printer.weighted(kept, printer.number(annotations[EARLIER_TOTAL_RATIO]))
            total = kept * annotations[EARLIER_TOTAL_RATIO] + annotations[UPDATE_RATIO]
            lines["total"] = WorkedLine(
                earlier + printer.number(annotations[UPDATE_RATIO]), printer.number(total, RESULT)
            )
        return lines

    def _target(self, printer: Printer) -> Expression:
        if self._is_scaled:
            rho = self._update.annotations[UPDATE_RATIO]
            # A large ρ magnifies the rounding of the return.
            extra_decimals = min(MAX_EXTRA_DECIMALS, len(str(int(rho))) - 1)
            return printer.product(rho, self._sum(Printer(printer.decimals + extra_decimals)))
        return self._sum(printer)

    def _sum(self, printer: Printer) -> Expression:
        method = self._config.method
        if method.has_delayed_updates and not method.has_no_step_size:
            # A return over many steps reads better as a flat sum than as nested brackets.
            def addend_expression(addend: Addend) -> Expression:
                part = NEXT if addend.term else REWARD
                return printer.weighted(addend.weight, printer.number(addend.amount, part))

            return printer.total(
                self._addends, addend_expression, lambda addend: addend.weight * addend.amount
            )
        return printer.total(
            self._update.counted,
            lambda branch: printer.weighted(branch.share, _branch_expression(branch, printer)),
            contribution_of,
        )

    def _moved_to_target(self, printer: Printer) -> Expression:
        """Return old + α δ × gain, with the corrections for drift if the update recorded any."""
        update = self._update
        delta = printer.number(update.delta, DELTA)
        is_weighted = EARLIER_TOTAL_RATIO in update.annotations
        multiplied = printer.number(update.delta * update.reach)
        if ALPHA_BEFORE_RATIO in update.annotations and not is_weighted:
            alpha = printer.multiplier_of(multiplied, update.annotations[ALPHA_BEFORE_RATIO])
            alpha *= printer.multiplier_of(multiplied, update.annotations[UPDATE_RATIO])
        elif is_weighted or update.reach > 1:  # ρ/C and α/tilings are seldom round numbers
            alpha = printer.multiplier_of(multiplied, update.alpha)
        else:
            alpha = printer.factor(update.alpha)
        if DRIFT not in update.annotations:
            return self._old_plus(alpha * delta, printer)
        drift = printer.number(update.annotations[DRIFT])
        new = self._old_plus(alpha * (delta + drift).as_factor(), printer)
        if not self._config.method.traced:  # only Dutch traces have a part that bypasses them
            return new
        correction = alpha * drift
        if self._config.approximate:
            correction *= printer.factor(update.annotations[DIRECT_GAIN])
        return new - correction

    def _moved_average_reward(self, printer: Printer) -> WorkedLine:
        """Return R̄ + β δ."""
        old, delta = self._update.branches[0].average_reward, self._update.delta
        assert old is not None
        beta = self._config.settings["beta"]
        expression = printer.number(old) + printer.factor(beta) * printer.number(delta, DELTA)
        return WorkedLine(expression, printer.number(old + beta * delta))

    def _incremented(self, printer: Printer) -> Expression:
        """Return old + step size × each factor × gain."""
        change = printer.factor(self._update.alpha)
        component = increment_of(self._config, self._update)
        assert component is not None
        for symbol, factor in zip(component.factors, self._update.factors, strict=True):
            change *= printer.factor(factor, DELTA if symbol == "δ" else "")
        return self._old_plus(change, printer)

    def _old_plus(self, change: Expression, printer: Printer) -> Expression:
        if self._shows_gain:
            change *= printer.multiplier_of(change, self._update.reach)
        return printer.number(self._update.old, OLD) + change


def contribution_of(branch: Branch) -> float:
    """Return what a branch adds to its target."""
    bootstrap = sum(term.weight() * term.amount for term in branch.terms)
    return branch.share * (branch.reward + bootstrap)


def _branch_expression(branch: Branch, printer: Printer) -> Expression:
    """Return R + γ × the next value, where that is one stored value or an expectation."""
    reward = printer.number(branch.reward, REWARD)
    if (bonus := branch.annotations.get(BONUS)) is not None:
        reward = printer.number(branch.reward - bonus, REWARD) + printer.number(bonus, REWARD)
    if branch.average_reward is not None:
        reward -= printer.number(branch.average_reward)
    terms = [term for term in branch.terms if term.share and term.role != AVERAGE_REWARD]
    if not terms:
        return reward
    if terms[0].role == AVERAGED:
        next_value = _expectation(terms, printer).as_factor()
    else:
        next_value = printer.number(terms[0].amount, NEXT)
    if branch.average_reward is not None:  # there is no discount
        return reward + next_value
    return reward + printer.factor(terms[0].gamma) * next_value


def _expectation(terms: list[Term], printer: Printer) -> Expression:
    groups: dict[Hashable, list[Term]] = {}
    for term in terms:
        key = term.share if len(terms) > MAX_SEPARATE_TERMS else term.action
        groups.setdefault(key, []).append(term)
    products = []
    for group in groups.values():
        values = add_up([printer.number(term.amount, NEXT) for term in group])
        products.append(printer.product(group[0].share, values, NEXT))
    return add_up(products)

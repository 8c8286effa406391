"""The formula of an update: rows of symbols, each followed by the same row in numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tdlab.algorithms.support.spec import Component
from tdlab.config.run_config import RunConfig
from tdlab.core.rounding import round_decimals
from tdlab.explain.arithmetic import Printer
from tdlab.explain.components import increment_of
from tdlab.explain.number_format import MINUS, is_noise
from tdlab.explain.sweeps import BEST_BACKUP, improved_action, is_improvement
from tdlab.explain.symbols import (
    DELTA,
    NAME,
    OLD,
    RESULT,
    Span,
    spans_of,
    subject_component,
    template_symbols,
)
from tdlab.explain.working import WorkedLine, Working
from tdlab.tape.record import Update
from tdlab.tape.tape import DIRECT_GAIN, DRIFT

MIN_DECIMALS = 2
MAX_DECIMALS = 6
SPARE_DECIMALS = 2  # how many may be added so that the lines add up as printed
RECORDED_DECIMALS = 4  # at least, since a recorded value is there to be compared with another
MAX_KEY_DECIMALS = 12  # in the working of a rounded answer
TINY_CHANGE_DECIMALS = 4  # where no affordable number of decimals would show the change


class FormulaRow(NamedTuple):
    """One row of a formula. Rows are aligned where `left` meets `right`."""

    left: Span
    right: tuple[Span, ...]

    def __str__(self) -> str:
        return f"{self.left.text:>9} {''.join(span.text for span in self.right)}"


@dataclass(frozen=True)
class Formula:
    """The rows of an update, and the precision that its other views should match."""

    rows: tuple[FormulaRow, ...]
    decimals: int


def symbolic_formula(config: RunConfig, update: Update | None = None) -> tuple[FormulaRow, ...]:
    """Return the rows of symbols for an update, or without one for the method's usual update."""
    return tuple(_symbolic_rows(config, update).values())


def formula_of(
    update: Update,
    config: RunConfig,
    has_run: Callable[[str], bool] = lambda part: True,
    asking: bool = False,
    answer_decimals: int | None = None,
) -> Formula:
    """Write an update out as rows of symbols and rows of numbers.

    `has_run` says which parts of the pseudocode have run. The others show no numbers, or a question
    mark when `asking`. If the new value is also shown rounded to `answer_decimals`, the rows get
    enough digits to lead to that answer.
    """
    working = Working(update, config)
    fewest = _decimals_to_show_change(update, config)
    if answer_decimals is None:
        decimals, lines = _most_consistent(working, fewest)
    else:
        decimals, lines = _leading_to_answer(working, fewest, update.new, answer_decimals)

    method = config.method
    if method.is_recorded and has_run("write"):  # Its two values are all that is known of it.
        value = Span(template_symbols(config, update)["value"])
        decimals = max(decimals, RECORDED_DECIMALS)
        row = FormulaRow(value, _old_and_new(update, config, Printer(decimals)))
        return Formula((row,), decimals)
    # The diagram of a long backup folds its middle, so a question must list the target's terms.
    lists_terms = asking and (method.has_delayed_updates or method.has_no_step_size)
    rows = []
    for part, symbolic_row in _symbolic_rows(config, update).items():
        line = lines.get(part)
        if has_run(part) and line:
            numbers = (Span("= "), *line.expression.equated_to(line.result))
        elif has_run(part):
            numbers = _old_and_new(update, config, Printer(decimals))
        elif lists_terms and part == "target" and line:
            numbers = (Span("= "), *line.expression.spans)
        else:
            numbers = (Span("= ?" if asking else ""),)
        rows += [symbolic_row, FormulaRow(Span(""), numbers)]
    return Formula(tuple(rows), decimals)


def givens_of(update: Update, config: RunConfig, decimals: int) -> str:
    """List the numbers that a question must give, because the diagram does not hold them."""
    givens = {}
    if component := increment_of(config, update):
        givens[component.step_size] = update.alpha
    else:
        if not config.method.has_no_step_size:
            givens[template_symbols(config, update)["step_size"]] = update.alpha
        if not config.method.maximises_average_reward:
            givens["γ"] = config.gamma
    if gain := template_symbols(config, update)["gain"]:
        givens[gain] = update.reach
    if DRIFT in update.annotations:
        givens["Δ"] = update.annotations[DRIFT]
    if config.approximate and DIRECT_GAIN in update.annotations:
        givens["φ·φ"] = update.annotations[DIRECT_GAIN]
    printer = Printer(decimals)
    pairs = [f"{symbol} = {printer.factor(value).text}" for symbol, value in givens.items()]
    return ", ".join(pairs) + "."


# The rows of symbols


def _symbolic_rows(config: RunConfig, update: Update | None) -> dict[str, FormulaRow]:
    """Return the rows by their part of the pseudocode."""
    method = config.method
    symbols = template_symbols(config, update)
    if method.is_recorded:
        return {"write": FormulaRow(Span(symbols["value"]), (Span("← as recorded"),))}
    if is_improvement(update):
        best = spans_of(BEST_BACKUP.format(**symbols))
        return {
            "target": FormulaRow(Span("best"), (Span("= "), *best)),
            "write": FormulaRow(Span("π(S)"), (Span("← the action that gives it"),)),
        }
    component = subject_component(config, update)
    if component is not None and component.factors:
        rows = {"write": _increment_row(config, component, symbols)}
        if update.branches if update else method.stores_episodes:  # one factor is a return
            return {
                "target": FormulaRow(Span("G"), (Span("= "), *spans_of(symbols["final"])))
            } | rows
        return rows

    if update is None:
        bootstraps = method.has_no_step_size or not method.stores_episodes
    else:
        bootstraps = any(addend.term for addend in update.addends())
    target = symbols["target"] if bootstraps else symbols["final"]
    rows = {}
    if "ratio" in symbols:
        rows["ratio"] = FormulaRow(Span("ρ"), (Span(f"= {symbols['ratio']}"),))
    rows["target"] = FormulaRow(Span("target"), (Span("= "), *spans_of(target)))
    if method.has_no_step_size:
        rows["write"] = FormulaRow(Span(symbols["value"]), (Span("← target"),))
        return rows
    value = Span(symbols["value"], OLD)
    rows["error"] = FormulaRow(Span("δ", DELTA), (Span(f"= target {MINUS} "), value))
    if method.maximises_average_reward:
        rows["average"] = FormulaRow(Span("R̄"), (Span("← R̄ + β "), Span("δ", DELTA)))
    if "total" in symbols:
        rows["total"] = FormulaRow(Span(symbols["total"]), (Span(f"← {symbols['new_total']}"),))
    rows["write"] = _write_row(config, symbols, update is not None and DRIFT in update.annotations)
    return rows


def _write_row(config: RunConfig, symbols: dict[str, str], has_drift: bool) -> FormulaRow:
    """Return value ← value + α δ × gain, or for a network the step of its weights."""
    if config.value_function_kind == "network":
        return FormulaRow(Span("w"), (Span(symbols["write"].removeprefix("w ")),))
    value = Span(symbols["value"], OLD)
    error = [Span("δ", DELTA)]
    if has_drift:
        error = [Span("("), *error, Span(" + Δ)")]
    tail = ""
    if symbols["gain"]:
        tail = f" {symbols['gain']}"
        if has_drift and config.method.traced:
            tail += f" {MINUS} α Δ φ·φ" if config.approximate else f" {MINUS} α Δ"
    step_size = Span(f" + {symbols['step_size']} ")
    return FormulaRow(Span(value.text), (Span("← "), value, step_size, *error, Span(tail)))


def _increment_row(config: RunConfig, component: Component, symbols: dict[str, str]) -> FormulaRow:
    """Return value ← value + step size × each factor × gain."""
    product = f" + {component.step_size} {product_of(component)}"
    if config.value_function_kind == "network":
        return FormulaRow(Span("w"), (Span(f"← w{product} ∇{symbols['value']}"),))
    if symbols["gain"]:
        product += f" {symbols['gain']}"
    value = Span(symbols["value"], OLD)
    before, delta, after = product.removeprefix(" + ").partition("δ")  # which a critic shares
    terms = (span for span in (Span(before), Span(delta, DELTA), Span(after)) if span.text)
    return FormulaRow(Span(value.text), (Span("← "), value, Span(" + "), *terms))


def product_of(component: Component) -> str:
    """Write the factors of an increment side by side, with brackets round any that is a sum."""
    factors = []
    for factor in component.factors:
        is_sum = f" {MINUS} " in factor or " + " in factor
        is_bracketed = factor.startswith("(") and factor.endswith(")")
        factors.append(f"({factor})" if is_sum and not is_bracketed else factor)
    return " ".join(factors)


# The rows of numbers


def _decimals_to_show_change(update: Update, config: RunConfig) -> int:
    """Return the fewest decimals that show two significant digits of the update's change."""
    # With weights α is often tiny, so the value may move far less than δ suggests.
    change = abs(update.new - update.old if config.approximate else update.delta)
    for decimals in range(MIN_DECIMALS, MAX_DECIMALS):
        if change >= 10.0 ** (1 - decimals):
            return decimals
    return MIN_DECIMALS if is_noise(update.delta) else TINY_CHANGE_DECIMALS


def _most_consistent(working: Working, fewest: int) -> tuple[int, dict[str, WorkedLine]]:
    """Return the fewest decimals at which the most lines add up as printed, and those lines."""
    most = min(fewest + SPARE_DECIMALS, MAX_DECIMALS)
    options = [(decimals, working.lines(decimals)) for decimals in range(fewest, most + 1)]
    return max(options, key=lambda option: sum(line.adds_up for line in option[1].values()))


def _leading_to_answer(
    working: Working, fewest: int, new: float, answer_decimals: int
) -> tuple[int, dict[str, WorkedLine]]:
    """Add decimals until every line adds up, and both sides of the last round to the answer."""
    answer = round_decimals(new, answer_decimals)
    for decimals in range(max(fewest, answer_decimals), MAX_KEY_DECIMALS + 1):
        lines = working.lines(decimals)
        *_, last_line = lines.values()
        rounded = [round_decimals(float(side.value), answer_decimals) for side in last_line]
        if rounded == [answer, answer] and all(line.adds_up for line in lines.values()):
            break
    return decimals, lines


def _old_and_new(update: Update, config: RunConfig, printer: Printer) -> tuple[Span, ...]:
    """Describe a write that has no arithmetic to show: an assignment, or a step of a network."""
    if is_improvement(update):
        return Span("← "), Span(improved_action(update, config), NAME)
    old = printer.number(update.old, OLD).spans
    new = printer.number(update.new, RESULT).spans
    if config.method.has_no_step_size:
        return (Span("← "), *new, Span(", in place of "), *old)
    return (
        Span(f"moves {template_symbols(config, update)['value']} from "),
        *old,
        Span(" to "),
        *new,
    )

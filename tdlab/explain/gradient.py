"""Explains an update of weights as a step of gradient descent on the squared TD error."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.engine.value_functions import new_value_function, weights_of
from tdlab.explain.arithmetic import Printer
from tdlab.explain.components import weight_column
from tdlab.explain.formula import FormulaRow
from tdlab.explain.number_format import MINUS
from tdlab.explain.symbols import DELTA, DROPPED, NEXT, OLD, RESULT, Span, template_symbols
from tdlab.tape.record import Addend, State, Update
from tdlab.values.linear import Linear
from tdlab.values.network import Network
from tdlab.values.value_function import new_query_buffer


@dataclass(frozen=True)
class Gradient:
    """The loss E = ½ δ² of one update, and its gradient."""

    rows: tuple[FormulaRow, ...]
    loss: float
    updated: int | None  # how many weights the rule updates; None with traces or a minibatch
    weights: int  # how many there are
    summary: str  # a summary for the user


def gradient_of(update: Update, config: RunConfig, decimals: int) -> Gradient:
    """Return the loss and gradient of an update toward a target."""
    printer = Printer(decimals)
    bootstraps = update.bootstraps()
    loss = 0.5 * update.delta * update.delta
    delta = printer.number(update.delta, DELTA)
    worked_loss = (printer.number(0.5) * delta * delta).equated_to(printer.number(loss, RESULT))
    loss_row = FormulaRow(Span("E"), (Span("= ½ δ^2 = "), *worked_loss))
    rows = (loss_row, *_gradient_rows(update, bootstraps, config, printer))

    weights = _blank_approximator(config).weight_count()
    if config.method.learns_from_minibatches:
        summary = f"One step of the {weights:,} weights follows the minibatch's mean gradient."
        return Gradient(rows, loss, None, weights, summary)
    updated = None
    if not config.method.traced:
        addresses = [(update.state, update.action)]
        if config.full_gradient:
            addresses += [addend.source for addend in bootstraps]
        updated = _count_weights_behind(config, addresses)
    summary = _summary(config.full_gradient, bool(bootstraps), updated, weights)
    return Gradient(rows, loss, updated, weights, summary)


def _gradient_rows(
    update: Update, bootstraps: list[Addend], config: RunConfig, printer: Printer
) -> tuple[FormulaRow, FormulaRow]:
    """Return −∇E in symbols and in numbers. Its second term is the gradient of the target."""
    symbols = template_symbols(config, update)
    gradient = symbols["gradient"]
    symbolic = [Span("= "), Span("δ", DELTA), Span(f" ∇{symbols['value']}", OLD)]
    numeric = [
        Span("= "),
        *printer.number(update.delta, DELTA).spans,
        Span(f" {gradient}{symbols['place']}", OLD),
    ]
    part = NEXT if config.full_gradient else DROPPED
    if bootstraps and config.method.offers_full_gradient:  # its target holds one stored value
        next_place = symbols["next_place"]
        symbolic.append(Span(f" {MINUS} δ {symbols['discount']} ∇{symbols['Q']}{next_place}", part))
        coefficient = printer.number(-update.delta * bootstraps[0].weight).text
        sign = MINUS if coefficient.startswith(MINUS) else "+"
        numeric.append(Span(f" {sign} {coefficient.lstrip(MINUS)} {gradient}{next_place}", part))
    elif bootstraps:
        symbolic.append(Span(f" {MINUS} δ ∇target", part))
    return FormulaRow(Span(f"{MINUS}∇E"), tuple(symbolic)), FormulaRow(Span(""), tuple(numeric))


def _summary(is_full: bool, bootstraps: bool, updated: int | None, weights: int) -> str:
    if not bootstraps:
        opening = "No weight enters this target, so both gradients agree"
    elif is_full:
        opening = "The full gradient keeps both terms"
    else:
        opening = "The semi-gradient drops the second term"
    if updated is None:
        return f"{opening}. Of {weights:,} weights, the rule updates all that have a trace."
    return f"{opening}. The rule updates {updated:,} of {weights:,} weights."


@lru_cache(maxsize=2)
def _blank_approximator(config: RunConfig) -> Linear | Network:
    """Return an untrained approximator. Training does not change which weights a value uses."""
    return weights_of(new_value_function(config))


def _count_weights_behind(config: RunConfig, addresses: list[tuple[State, int]]) -> int:
    """Count the weights that any of these values depends on. Each is (state, column)."""
    approximator = _blank_approximator(config)
    masks = []
    for state, column in addresses:
        query_buffer = new_query_buffer(approximator, len(state), approximator.column_count())
        query_buffer.state[:] = state
        masks.append(approximator.support_at(query_buffer, weight_column(config, column)))
    return int(np.logical_or.reduce(masks).sum())

"""An update of weights as a step down a loss."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tdlab.core.record import State, Update
from tdlab.engine.setup import Setup
from tdlab.engine.stores import new_store, weights_of
from tdlab.explain.arithmetic import Printer
from tdlab.explain.formula import Row
from tdlab.explain.numerals import MINUS
from tdlab.explain.wording import DELTA, DROPPED, NEXT, OLD, RESULT, Span, words_for
from tdlab.values.store import new_lens


@dataclass(frozen=True)
class Gradient:
    rows: tuple[Row, ...]
    loss: float
    updated: int | None  # weights, by the rule; None with traces, which reach all that have one
    weights: int
    words: str


def gradient_of(update: Update, setup: Setup, decimals: int) -> Gradient:
    words, pen, reads = words_for(setup, update), Printer(decimals), update.bootstraps()
    full, delta = setup.settings.get("gradient") == "full", pen.number(update.delta, DELTA)
    loss, value = 0.5 * update.delta * update.delta, words["value"]
    working = pen.number(0.5) * delta * delta
    symbols = [Span("= "), Span("δ", DELTA), Span(f" ∇{value}", OLD)]
    numbers = [
        Span("= "),
        *delta.spans,
        Span(" " + value.replace(words["Q"], words["slope"], 1), OLD),
    ]
    part = NEXT if full else DROPPED
    if "gradient" in setup.settings and reads:
        gamma, ahead = ("γ^n", "(S_n, A_n)") if "n" in setup.settings else ("γ", "(S′, A′)")
        [factor] = pen.number(-update.delta * reads[0].weight).spans
        sign = MINUS if factor.text.startswith(MINUS) else "+"
        symbols.append(Span(f" {MINUS} δ {gamma} ∇Q{ahead}", part))
        numbers.append(Span(f" {sign} {factor.text.lstrip(MINUS)} {words['slope']}{ahead}", part))
    elif reads:
        symbols.append(Span(f" {MINUS} δ ∇target", part))
    rows = (
        Row(Span("E"), (Span("= ½ δ^2 = "), *working.equated(pen.number(loss, RESULT)))),
        Row(Span(f"{MINUS}∇E"), tuple(symbols)),
        Row(Span(""), tuple(numbers)),
    )
    moved = [(update.state, update.action), *(each.source for each in reads if full)]
    updated, weights = (
        None if setup.method.traced else _count(setup, moved),
        _store(setup).weight_count(),
    )
    return Gradient(rows, loss, updated, weights, _in_words(full, bool(reads), updated, weights))


def _in_words(full: bool, bootstraps: bool, updated: int | None, weights: int) -> str:
    opening = (
        "The full gradient keeps both terms" if full else "The semi-gradient drops the second term"
    )
    if not bootstraps:
        opening = "No weight enters this target, so both gradients agree"
    if updated is None:
        return f"{opening}. Of {weights:,} weights, the rule updates all that have a trace."
    return f"{opening}. The rule updates {updated:,} of {weights:,} weights."


@lru_cache(maxsize=2)
def _store(setup: Setup) -> Any:
    """Which weights a value depends on does not depend on what they are."""
    return weights_of(new_store(setup))


def _count(setup: Setup, values: list[tuple[State, int]]) -> int:
    store, touched = _store(setup), False
    skipped = setup.columns * (setup.method.store == "twins")
    for state, column in values:
        lens = new_lens(store, len(state), store.hand.values.shape[1])
        lens.state[:] = state
        touched = touched | store.support_at(lens, column - skipped)
    return int(touched.sum())  # type: ignore[attr-defined]

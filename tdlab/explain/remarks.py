"""The sentences that go with the formula of a finished update."""

from collections.abc import Iterator, Sequence

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import subscripted
from tdlab.explain.components import increment_of
from tdlab.explain.notation import Notation
from tdlab.explain.number_format import brief, is_noise, numeral
from tdlab.explain.returns import n_step_returns
from tdlab.explain.sweeps import is_improvement, sweep_remarks
from tdlab.explain.symbols import template_symbols
from tdlab.tape import tape
from tdlab.tape.record import Update

MAX_LISTED = 6  # returns or ratios in one sentence


def remarks_on(
    update: Update, config: RunConfig, decimals: int, notation: Notation
) -> Iterator[str]:
    """Yield what the formula does not show, and last of all which way the value moves."""
    method = config.method
    if method.mixes_returns:
        returns = [each for each in n_step_returns(update, config.gamma) if each.weight]
        equations = [
            subscripted(f"G_{each.n} = {numeral(each.value, decimals)}")
            for each in returns[: MAX_LISTED + 1]
        ]
        if equations:
            yield f"{_listing(equations)}."
    if template := method.remark(config.settings, update):
        yield subscripted(template.format(**template_symbols(config, update)))
    if ratios := _importance_ratios(update):
        listing = _listing([brief(ratio) for ratio in ratios[: MAX_LISTED + 1]])
        caveat = "" if method.uses_importance_sampling else ", which a tree does not need"
        yield f"ρ = π/b = {listing}{caveat}."
    if tape.COUNT in update.annotations:
        yield notation.prose(f"α = 1/{int(update.annotations[tape.COUNT]):,}.")
    if sweep := update.annotations.get(tape.SWEEP):
        yield f"The episodes have a cycle, so this is sweep {int(sweep):,}."
    yield from sweep_remarks(update)
    if not is_improvement(update):
        yield _direction(update, config, decimals)


def _listing(items: Sequence[str]) -> str:
    if len(items) > MAX_LISTED:
        items = [*items[:MAX_LISTED], "…"]
    return ", ".join(items)


def _importance_ratios(update: Update) -> list[float]:
    if not update.branches:
        return []
    chain = update.branches[0].chain()
    return [
        branch.annotations[tape.RATIO] for _, branch in chain if tape.RATIO in branch.annotations
    ]


def _direction(update: Update, config: RunConfig, decimals: int) -> str:
    """Say which way the value moves and why, or return "" if drift outweighs the TD error."""
    is_increment = increment_of(config, update) is not None
    # An actor's trace, which is the gain of its increment, can be negative.
    push = update.push * update.reach if is_increment else update.push
    if push == 0 or (is_noise(update.delta) and is_noise(update.new - update.old)):
        if is_increment or not is_noise(update.delta):
            return "Nothing changes."
        return "The target equals the value, so nothing changes."
    rises = push > 0
    movement = "rises" if rises else "falls"
    if numeral(update.old, decimals) == numeral(update.new, decimals):
        movement += " by too little to show"
    if is_increment:
        return f"The increment is {'positive' if rises else 'negative'}, so the value {movement}."
    if rises != (update.delta > 0):
        return ""
    return f"The target is {'above' if rises else 'below'} the value, which {movement}."

"""The symbols in a method's formulas and pseudocode that depend on the configuration.

A method writes templates such as "δ ← target − {value}". The entries that they can use are:

    Q           the symbol of the value function that is updated: Q, V, or a component's
    other       the symbol of the component after that one
    place       its arguments, such as (S, A)
    value       both together
    step_size   the symbol of its step size
    ranked      what the policy ranks actions by
    policy      how an action is chosen
    target      the target, and `final` the target if no stored value enters it
    discount    the discount on the stored value in the target, and `next_place` its arguments
    decay       the factor by which traces decay
    visit       the line that marks a visit in the traces
    write       the line that changes the values or weights
    gain        the change of the value for each unit of α δ; empty where that is 1
    gradient    the gradient of a value, with features or a network

`AlgorithmSpec.words` can replace any of them, and add others.
"""

import re
from typing import NamedTuple

from tdlab.algorithms.support.spec import Component
from tdlab.config.run_config import RunConfig
from tdlab.explain.components import component_of, increment_of
from tdlab.explain.planning import is_planned
from tdlab.tape.record import Update

# The parts of an update. Each has one colour in the formula, the diagram and the world.
REWARD = "reward"
NEXT = "next"  # a stored value in the target
OLD = "old"  # the value before the update
DELTA = "delta"  # the TD error
RESULT = "result"
DROPPED = "dropped"  # a term that the semi-gradient leaves out
NAME = "name"  # the name of a state or action, which must not be typeset as a symbol

POLICY_PHRASES = {
    "epsilon-greedy": "ε-greedy in {}",
    "softmax": "softmax of {}",
    "uniform": "uniformly",
    "optimal": "optimally",
    "fixed": "by π",
}
MARKERS = "«»‹›"
MARKED_PARTS = {"«": REWARD, "‹": NEXT}


class Span(NamedTuple):
    """A run of text in a formula, all of one colour."""

    text: str  # "_a" is a subscript and "^n" a superscript
    part: str = ""


def spans_of(formula: str) -> tuple[Span, ...]:
    """Split a formula into spans, where «…» is a reward and ‹…› a stored value."""
    pieces = re.split(r"(«.*?»|‹.*?›| \+ )", formula)
    return tuple(
        Span(piece.strip(MARKERS), MARKED_PARTS.get(piece[0], "")) for piece in pieces if piece
    )


def without_markers(formula: str) -> str:
    """Remove the marks on rewards and stored values."""
    return formula.translate(str.maketrans("", "", MARKERS))


def subject_component(config: RunConfig, update: Update | None) -> Component | None:
    """Return the component that an update is for. Without one, take the first that has a target."""
    if update is not None:
        return increment_of(config, update) or component_of(config, update.action)
    with_targets = [component for component in config.components if not component.factors]
    return next(iter(with_targets or config.components), None)


def template_symbols(config: RunConfig, update: Update | None = None) -> dict[str, str]:
    """Return the entries for a method's templates, as they stand for this update."""
    method = config.method
    component = subject_component(config, update)
    declared = method.words(config.settings, config.approximate)

    symbols = _basic_symbols(config, component) | declared
    symbols["value"] = symbols["Q"] + symbols["place"]
    if config.scripted:
        symbols["policy"] = "as recorded" if config.world.program else "as written"
    else:
        symbols["policy"] = POLICY_PHRASES[config.policy or "uniform"].format(symbols["ranked"])
    if config.approximate:
        symbols |= _symbols_for_weights(config, symbols)
    else:
        symbols |= _symbols_for_table(config, symbols)
    symbols |= declared

    target = component.target if component and component.target else method.target
    final = method.final
    if method.planned_targets and is_planned(update):
        target, final = method.planned_targets
    return symbols | {"target": target.format(**symbols), "final": final.format(**symbols)}


def _basic_symbols(config: RunConfig, component: Component | None) -> dict[str, str]:
    """Return the entries from which the others are made."""
    if component is None:
        symbol = other = ranked = "Q" if config.learns_q else "V"
    else:
        components = config.components
        symbol = component.symbol
        following = components.index(component) + 1 if component in components else 0
        other = components[following % len(components)].symbol
        ranked = " + ".join(each.symbol for each in components if each.acts)

    if component and component.place:
        place = component.place
    elif not config.learns_q or (component and not component.by_action):
        place = "(S)"
    elif component and component.factors:  # an increment may be for any action, taken or not
        place = "(S, a)"
    else:
        place = "(S, A)"
    return {
        "Q": symbol,
        "other": other,
        "ranked": ranked,
        "place": place,
        "step_size": component.step_size if component else "α",
        "discount": "γ",
        "next_place": "(S′, A′)",
        "decay": "λ" if config.settings.get("decay") == "lambda" else "γλ",
    }


def _symbols_for_table(config: RunConfig, symbols: dict[str, str]) -> dict[str, str]:
    method = config.method
    table = symbols["Q"]
    value = symbols["value"]
    trace = f"e{symbols['place']}"
    if method.has_no_step_size:
        write = f"{value} ← target"
    elif method.traced:
        write = f"{table} ← {table} + {symbols['step_size']} δ e, for all"
    else:
        write = f"{value} ← {value} + {symbols['step_size']} δ"
    return {
        "visit": f"{trace} ← 1" if config.replacing_traces else f"{trace} += 1",
        "write": write,
        "gain": trace if method.traced else "",
    }


def _symbols_for_weights(config: RunConfig, symbols: dict[str, str]) -> dict[str, str]:
    place = symbols["place"]
    # The gradient of a linear value function is its feature vector φ.
    gradient = f"∇{symbols['Q']}" if config.value_function_kind == "network" else "φ"
    if config.method.traced:
        direction = "e"
        gain = "φ·e"
    else:
        direction = gradient + place
        gain = "φ·φ"
    if config.full_gradient:
        discount = symbols["discount"]
        direction = f"({direction} − {discount} {gradient}{symbols['next_place']})"
        gain = f"φ·(φ − {discount} φ′)"
    visit = f"e ← 1 where φ{place} is 1" if config.replacing_traces else f"e += {gradient}{place}"
    write = f"w ← w + {symbols['step_size']} δ {direction}"
    return {"visit": visit, "write": write, "gain": gain, "gradient": gradient}

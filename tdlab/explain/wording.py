"""The symbols that a method's pseudocode and formula leave to the set-up."""

import re
from typing import NamedTuple

from tdlab.core.record import Update
from tdlab.engine.setup import Setup

# The parts of an update. Each has one colour in the formula, the diagram and the world.
REWARD, NEXT, OLD, DELTA, RESULT = "reward", "next", "old", "delta", "result"
DROPPED = "dropped"  # a term that the semi-gradient leaves out
NAME = "name"  # the user's, and no symbol
POLICIES = {
    "epsilon-greedy": "ε-greedy in {}",
    "softmax": "softmax of {}",
    "uniform": "uniformly",
    "optimal": "optimally",
    "fixed": "by π",
}


class Span(NamedTuple):
    text: str  # "_a" is a subscript and "^n" a superscript
    part: str = ""


def spans_of(marked: str) -> tuple[Span, ...]:
    parts, pieces = {"«": REWARD, "‹": NEXT}, re.split(r"(«.*?»|‹.*?›| \+ )", marked)
    return tuple(Span(p.strip("«»‹›"), parts.get(p[0], "")) for p in pieces if p)


def twin_of(setup: Setup, column: int) -> int:
    """Which of Double Q's tables a column belongs to, or 0."""
    return column // setup.columns


def words_for(setup: Setup, update: Update | None = None) -> dict[str, str]:
    method, settings, letter = setup.method, setup.settings, "Q" if setup.learns_q else "V"
    second = update is not None and twin_of(setup, update.action) == 2
    ranked, other = letter, letter
    if method.store == "twins":
        ranked, (letter, other) = "Q_1 + Q_2", ("Q_2", "Q_1") if second else ("Q_1", "Q_2")
    place = "(S, A)" if setup.learns_q else "(S)"
    if method.store == "afterstates":
        ranked, letter, place = "V", "V", "(B)"
    value = letter + place
    words = {
        **(_of_weights if setup.approximate else _of_a_table)(setup, letter, place),
        "value": value,
        "Q": letter,
        "other": other,
        "policy": "as written"
        if setup.scripted
        else POLICIES[settings.get("policy", "uniform")].format(ranked),
        "decay": "λ" if settings.get("decay") == "lambda" else "γλ",
        **method.words(settings, setup.approximate),
    }
    return words | {"target": method.target.format(**words), "final": method.final.format(**words)}


def _of_a_table(setup: Setup, letter: str, place: str) -> dict[str, str]:
    method, value = setup.method, letter + place
    write = f"{letter} ← {letter} + α δ e, for all" if method.traced else f"{value} ← {value} + α δ"
    return {
        "visit": f"e{place} ← 1"
        if setup.settings.get("trace") == "replacing"
        else f"e{place} += 1",
        "write": f"{value} ← target" if method.solves else write,
        "reach": f"e{place}" * method.traced,
    }


def _of_weights(setup: Setup, letter: str, place: str) -> dict[str, str]:
    """A linear store's gradient is its features φ."""
    settings, traced = setup.settings, setup.method.traced
    slope = f"∇{letter}" if settings["values"] == "network" else "φ"
    gamma, ahead = ("γ^n", "(S_n, A_n)") if "n" in settings else ("γ", "(S′, A′)")
    way, reach = ("e", "φ·e") if traced else (slope + place, "φ·φ")
    if settings.get("gradient") == "full":
        way, reach = f"({way} − {gamma} {slope}{ahead})", f"φ·(φ − {gamma} φ′)"
    replacing = settings.get("trace") == "replacing"
    return {
        "visit": f"e ← 1 where φ{place} is 1" if replacing else f"e += {slope}{place}",
        "write": f"w ← w + α δ {way}",
        "reach": reach,
        "slope": slope,
    }

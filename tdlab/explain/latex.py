"""Writes a formula as LaTeX that needs only amsmath."""

import re
from collections.abc import Iterable

from tdlab.explain.formula import FormulaRow
from tdlab.explain.symbols import DROPPED, Span

CHARACTERS = str.maketrans(
    {
        "α": r"\alpha ",
        "β": r"\beta ",
        "γ": r"\gamma ",
        "δ": r"\delta ",
        "ε": r"\varepsilon ",
        "η": r"\eta ",
        "θ": r"\theta ",
        "κ": r"\kappa ",
        "λ": r"\lambda ",
        "μ": r"\mu ",
        "π": r"\pi ",
        "ρ": r"\rho ",
        "σ": r"\sigma ",
        "τ": r"\tau ",
        "φ": r"\phi ",
        "Δ": r"\Delta ",
        "Π": r"\prod ",
        "Σ": r"\sum ",
        "∇": r"\nabla ",
        "×": r"\times ",
        "·": r"\cdot ",
        "≈": r"\approx ",
        "←": r"\leftarrow ",
        "…": r"\dots ",
        "≠": r"\neq ",
        "½": r"\tfrac{1}{2}",
        "′": "'",
        "−": "-",
        "*": "^*",
        "⁻": "^-",
    }
)
# The pieces of a span that need more than a character replaced.
PIECE = re.compile(
    r"(?P<script>[_^])(?P<scripted>[\w≠′−+]+)"
    r"|(?P<digit>\d)e(?P<exponent>−?\d+)"
    r"|(?P<prose>,? ?[A-Za-z]{2,}(?: [A-Za-z]{2,})*:? ?)"
)


def latex_of(title: str, rows: Iterable[FormulaRow]) -> str:
    """Return the rows as an align* environment, under the title as a one-line comment."""
    lines = []
    for row in rows:
        right = "".join(map(_convert_span, row.right))
        lines.append("  " + _single_spaced(f"{_convert_span(row.left)} &{right}"))
    body = " \\\\\n".join(lines)
    return f"% {_single_spaced(title)}\n\\begin{{align*}}\n{body}\n\\end{{align*}}\n"


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _convert_span(span: Span) -> str:
    text = PIECE.sub(_convert_piece, span.text).translate(CHARACTERS)
    text = re.sub("(.)\N{COMBINING MACRON}", r"\\bar{\1}", text)
    if span.part == DROPPED:
        return r"\underbrace{{}" + text + r"}_{\text{dropped}}"
    return text


def _convert_piece(match: re.Match[str]) -> str:
    if match["script"]:
        return match["script"] + "{" + PIECE.sub(_convert_piece, match["scripted"]) + "}"
    if match["digit"]:
        return match["digit"] + r"\cdot 10^{" + match["exponent"] + "}"
    word = match["prose"].strip()
    if word == "max":
        return r" \max"
    if word in ("ln", "log", "exp"):
        return f" \\{word} "
    return r"\text{" + match["prose"] + "}"

"""Rewrites formulas from Sutton and Barto's notation into Gerstner's. No number changes."""

import re
from collections.abc import Sequence

from tdlab.explain.formula import FormulaRow
from tdlab.explain.number_format import MINUS
from tdlab.explain.symbols import DELTA, NAME, Span

# Patterns in the book's notation and their replacements, applied in this order.
GERSTNER_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(π|\bb)\((\S+?) ?\| ?(\S+?)\)", r"\1(\3, \2)"),
        ("R̄", "r̄"),
        (r"\bR(_1)?\b", "r_t"),
        (r"\bR_2\b", "r_t+1"),
        (r"\bR_([nT])\b", r"r_t+\1−1"),
        (r"\b([SA])_([nT])\b", r"\1_t+\2"),
        (r"\bS(?=\b|_)", "s"),
        (r"\bA(?=\b|_)", "a"),
        (r"^Q ← Q \+ α δ e\b", "ΔQ(s, a) = α δ e(s, a)"),
        (r"^V ← V \+ α δ e\b", "ΔV(s) = α δ e(s)"),
        (r"^(.+) ← \1 \+ α δ", r"Δ\1 = α δ"),
        ("α", "η"),
    )
]


class Notation:
    """Sutton and Barto's notation. Everything is written in it, so this class changes nothing."""

    def symbols(self, text: str) -> str:
        """Rewrite a formula or a line of pseudocode. It must hold no state or action names."""
        return text

    def labels(self, text: str) -> str:
        """Rewrite symbols for a plain-text label, which cannot typeset subscripts."""
        return self.symbols(text).replace("_t", "ₜ")

    def prose(self, text: str) -> str:
        """Rewrite the symbols in a sentence."""
        return text

    def rows(self, rows: Sequence[FormulaRow]) -> tuple[FormulaRow, ...]:
        """Rewrite the rows of a formula."""
        return tuple(rows)


class Gerstner(Notation):
    """The notation of Gerstner's lectures: s, a, r_t, η, and updates written as ΔQ."""

    def symbols(self, text: str) -> str:
        if "_a" in text and re.search("S[′_]", text):
            # A is about to become a, so a sum or max over next actions needs another index.
            index = "b" if "A′" in text else "a′"
            text = re.sub(r"(?<![A-Za-z])a\b", index, text)
        for pattern, replacement in GERSTNER_REWRITES:
            text = pattern.sub(replacement, text)
        return text

    def prose(self, text: str) -> str:
        return text.replace("α", "η")

    def rows(self, rows: Sequence[FormulaRow]) -> tuple[FormulaRow, ...]:
        rewritten = []
        target_row = next((row for row in rows if row.left.text == "target"), None)
        for row in rows:
            for left, right in _split_update_row(row, target_row) if target_row else [row]:
                rewritten.append(FormulaRow(self._span(left), tuple(map(self._span, right))))
        return tuple(rewritten)

    def _span(self, span: Span) -> Span:
        if span.part == NAME:
            return span
        return span._replace(text=self.symbols(span.text))


def _split_update_row(row: FormulaRow, target_row: FormulaRow) -> list[FormulaRow]:
    """Split Q ← Q + α δ e into ΔQ = α [target − Q] e and Q ← Q + ΔQ. Keep any other row."""
    match row.right:
        case (arrow, value, Span(" + α "), Span(_, part), gain) if part == DELTA:
            change = Span(f"Δ{value.text}")
            error = (*target_row.right[1:], Span(f" {MINUS} "), value)
            return [
                FormulaRow(change, (Span("= α ["), *error, Span("]"), gain)),
                FormulaRow(row.left, (arrow, value, Span(" + "), change)),
            ]
    return [row]


BOOK = Notation()
GERSTNER = Gerstner()
NOTATIONS = {"book": BOOK, "gerstner": GERSTNER}

"""A small typesetter for formulas: italic variables, subscripts and coloured terms."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from tdlab.explain.symbols import DROPPED, NAME, RESULT, Span
from tdlab.ui.widgets import theme

MACRON = "\u0304"  # as in R̄; fonts misplace it over an italic capital, so it is drawn as a line
# A sub- or superscript, or a letter that stands alone and is not the article in "← a random…".
PIECES = re.compile(
    r"([_^][\w≠′−+]+|(?!(?<=← )a [a-z]{2})(?<![A-Za-z\d])[A-Za-z]\u0304?(?![A-Za-z]))"
)
OUTER_SPACE = re.compile(r"(?= )(?![^()]*\))")
BASELINE_SHIFTS = {"_": 0.2, "^": -0.36}  # as fractions of the font size
INDENT = Span("   ")


class Glyphs(NamedTuple):
    """A run of characters in one font."""

    text: str
    font: QFont
    baseline_shift: float  # in pixels, downward
    width: float
    has_bar: bool = False


@theme.cached(4096)
def _glyphs(span: Span, size: int) -> tuple[Glyphs, ...]:
    """Split a span into runs of upright text, variables, subscripts (_) and superscripts (^).

    The name of a state or an action is not mathematics, and stays as it was typed.
    """
    text, bold = span.text, span.part == RESULT
    if span.part == NAME:
        font = theme.text_font(round(size * 0.85))
        return (Glyphs(text, font, 0.0, QFontMetricsF(font).horizontalAdvance(text)),)
    runs = []
    for index, piece in enumerate(PIECES.split(text)):
        if not piece:
            continue
        is_match = index % 2 == 1  # split puts the pattern's matches at the odd indices
        shift = BASELINE_SHIFTS.get(piece[0], 0.0) if is_match else 0.0
        characters = piece[1:] if shift else piece.removesuffix(MACRON)
        italic = is_match and not characters.isdigit()
        font = theme.math_font(round(size * 0.72) if shift else size, italic, bold)
        advance = QFontMetricsF(font).horizontalAdvance(characters)
        runs.append(Glyphs(characters, font, size * shift, advance, piece.endswith(MACRON)))
    return tuple(runs)


def width(spans: Iterable[Span], size: int) -> float:
    """Return the width of typeset spans, in pixels."""
    return sum(glyphs.width for span in spans for glyphs in _glyphs(span, size))


def draw(
    painter: QPainter, x: float, baseline: float, spans: Iterable[Span], size: int, colour: str
) -> None:
    """Draw spans on one line. Those whose part has no colour of its own get `colour`."""
    for span in spans:
        painter.setPen(theme.PARTS.get(span.part, colour))
        if span.part == DROPPED:
            middle = baseline - 0.3 * size
            painter.drawLine(QPointF(x + 4, middle), QPointF(x + width([span], size), middle))
        for glyphs in _glyphs(span, size):
            painter.setFont(glyphs.font)
            painter.drawText(QPointF(x, baseline + glyphs.baseline_shift), glyphs.text)
            if glyphs.has_bar:
                top = baseline - (0.88 if glyphs.text.isupper() else 0.66) * size
                bar = QRectF(x + 0.15 * size, top, glyphs.width - 0.1 * size, max(1.0, size / 20))
                painter.fillRect(bar, painter.pen().color())
            x += glyphs.width


def _groups(spans: Iterable[Span], starts_group: Callable[[str], bool]) -> list[list[Span]]:
    groups: list[list[Span]] = [[]]
    for span in spans:
        if starts_group(span.text):
            groups.append([])
        groups[-1].append(span)
    return groups


def _pieces(span: Span, size: int, max_width: float) -> list[Span]:
    """Split a span that takes over half a line before each space outside its brackets."""
    if width([span], size) <= max_width / 2 or span.part == NAME:
        return [span]
    return [span._replace(text=text) for text in OUTER_SPACE.split(span.text) if text]


def wrapped(spans: Iterable[Span], size: int, max_width: float) -> list[list[Span]]:
    """Break spans into lines before an operator, or at any space if a term is too long."""
    groups = []
    for term in _groups(spans, lambda text: text in (" + ", " − ", " = ", " ≈ ")):
        fits = width([INDENT, *term], size) <= max_width
        if fits:
            groups.append(term)
        else:
            pieces = [piece for span in term for piece in _pieces(span, size, max_width)]
            groups += _groups(pieces, lambda text: text.startswith(" "))
    lines: list[list[Span]] = [groups[0]]
    for group in groups[1:]:
        if not lines[-1] or width(lines[-1] + group, size) <= max_width:
            lines[-1] += group
        else:
            lines.append([INDENT, *group])
    return lines

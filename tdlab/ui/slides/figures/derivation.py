"""Draws the `derivation` figure."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.teaching.lessons.figures.derivation import DerivationOptions
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.slides.figures.fitting import (
    draw_band,
    item_box,
    largest_fitting,
    text_height,
    text_width,
)
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.display_math import MathBox, typeset_formula
from tdlab.ui.widgets.rich_text import draw_text

LARGEST_FONT = 36
REASON_FONT = 22
NARROWEST_REASONS = 230  # pixels
# These are fractions of the font size.
RELATION_SPACE = 0.28
COLUMN_GAP = 1.2
SMALLEST_GAP, LARGEST_GAP = 0.4, 1.1
MIDDLE_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class PlacedLine(NamedTuple):
    """One line of a derivation: both its sides as one formula, and its reason."""

    formula: MathBox
    box: QRectF
    reason: str
    reason_box: QRectF


class PlacedDerivation(NamedTuple):
    """The lines of a derivation at one font size."""

    size: int
    reason_size: int
    lines: list[PlacedLine]
    fits: bool


class DerivationFigure(SlideFigure):
    """Aligned lines with their reasons at the right. A line is tinted while it is the newest."""

    options: DerivationOptions

    def placed(self) -> PlacedDerivation:
        return largest_fitting(self._lay_out, LARGEST_FONT)

    def _aligned_formulas(self, size: int) -> list[MathBox]:
        """Join each line's sides, so that all right sides begin at the same x."""
        sides = [
            [
                typeset_formula(self.content.fill(side), size) if side else MathBox()
                for side in line[:2]
            ]
            for line in self.options.lines
        ]
        left_width = max(left.width for left, _ in sides)
        formulas = []
        for left, right in sides:
            formula = MathBox()
            formula.add(left, left_width - left.width)
            formula.add(right, left_width + RELATION_SPACE * size)
            formulas.append(formula)
        return formulas

    def _lay_out(self, size: int) -> PlacedDerivation:
        formulas = self._aligned_formulas(size)
        reasons = [self.content.fill(line.reason) for line in self.options.lines]
        reason_size = min(REASON_FONT, size)
        formula_width = max(formula.width for formula in formulas)
        wanted = max(text_width(reason, reason_size) for reason in reasons)
        column_gap = COLUMN_GAP * size if wanted else 0
        room = self.width() - formula_width - column_gap - size
        reason_width = min(wanted, max(room, NARROWEST_REASONS))
        left = max(0.0, (self.width() - formula_width - column_gap - reason_width) / 2)

        # A reason is centred on its line's axis, and may reach above and below the formula.
        axis = 0.3 * size
        halves = [text_height(reason, reason_size, reason_width) / 2 for reason in reasons]
        extents = [
            (max(formula.ascent, half + axis), max(formula.descent, half - axis))
            for formula, half in zip(formulas, halves, strict=True)
        ]
        spare = self.height() - sum(map(sum, extents))
        gap = min(LARGEST_GAP * size, max(SMALLEST_GAP * size, spare / len(formulas)))
        top = max(0.0, (spare - gap * (len(formulas) - 1)) / 2)
        lines = []
        for formula, reason, half, (above, below) in zip(
            formulas, reasons, halves, extents, strict=True
        ):
            baseline = top + above
            box = QRectF(
                left, baseline - formula.ascent, formula.width, formula.ascent + formula.descent
            )
            reason_left = left + formula_width + column_gap
            reason_box = QRectF(reason_left, baseline - axis - half, reason_width, 2 * half)
            lines.append(PlacedLine(formula, box, reason, reason_box))
            top = baseline + below + gap
        fits = reason_width <= room and spare >= SMALLEST_GAP * size * len(formulas)
        return PlacedDerivation(size, reason_size, lines, fits)

    def paint(self, painter: QPainter) -> None:
        size, reason_size, lines, _ = self.placed()
        for number, line in enumerate(lines[: self.revealed], 1):
            if number == self.revealed and number > 1:
                extent = line.box.united(line.reason_box)
                padding = SMALLEST_GAP * size / 2
                band = QRectF(0, extent.top(), self.width(), extent.height())
                draw_band(painter, band.adjusted(0, -padding, 0, padding), theme.BLANK)
            line.formula.draw(painter, line.box.left(), line.box.top() + line.formula.ascent)
            draw_text(painter, line.reason_box, line.reason, reason_size, theme.MUTED, MIDDLE_LEFT)

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        return item_box(words, [line.box for line in self.placed().lines])

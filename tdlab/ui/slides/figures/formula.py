"""Draws the update on screen, in symbols and in numbers."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from tdlab.explain.explanation import Explanation
from tdlab.explain.formula import FormulaRow, formula_of, symbolic_formula
from tdlab.explain.symbols import Span
from tdlab.teaching.lessons.figures.formula import FormulaOptions
from tdlab.ui.slides.drawing import draw_unknown
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.widgets import mathtext, theme

SIZES = range(32, 11, -1)
SMALLEST_UNWRAPPED = 22
LINE_SPACING = 1.4  # in font sizes
GROUP_GAP = 0.45
UNKNOWN = FormulaRow(Span(""), (Span("= "),))  # A card with a question mark follows it.


def _part_of(row: FormulaRow) -> str:
    parts = {"target": "target", "G": "target", "δ": "error", "ρ": "ratio", "R̄": "average"}
    return parts.get(row.left.text, "write")


class FormulaFigure(SlideFigure):
    """Its items are the parts of the update: the target, the TD error and the new value."""

    def _groups(self) -> list[list[FormulaRow]]:
        """Return the rows of each part that the figure is to show, in the user's notation."""
        options: FormulaOptions = self.options
        index = self.content.learner_index(options.learner_index)
        explanation = self.content.explanation(index)
        update = explanation.update if explanation else None
        config = (
            explanation.config if explanation else self.content.page.group_config.configs[index]
        )
        symbols = symbolic_formula(config, update)
        numbers = formula_of(update, config).rows[1::2] if update and options.numbers else ()
        is_hidden = index in self.content.stage.hidden.updates or self._is_value_hidden(explanation)
        notation = theme.appearance.notation
        groups = {}
        for position, row in enumerate(symbols):
            # The notation may need the target's row to rewrite another.
            rows = list(notation.rows([symbols[0], row])[1:] if position else notation.rows([row]))
            if position < len(numbers):
                rows.append(UNKNOWN if is_hidden else numbers[position])
            groups[_part_of(row)] = rows
        if explanation and explanation.gradient and not is_hidden:
            groups["gradient"] = list(notation.rows(explanation.gradient.rows))
        return [groups.get(name, []) for name in options.rows]

    def _is_value_hidden(self, explanation: Explanation | None) -> bool:
        if explanation is None or explanation.written is None:
            return False
        return self.content.hides_value(self.options.learner_index, *explanation.written)

    def _lines(self, groups: list[list[FormulaRow]], size: int) -> list[list[FormulaRow]]:
        """Wrap each row's right side to the figure's width."""
        room = self.width() - _left_width(groups, size)
        return [
            [
                row if row is UNKNOWN else FormulaRow(Span("") if index else row.left, tuple(line))
                for row in group
                for index, line in enumerate(mathtext.wrapped(row.right, size, room))
            ]
            for group in groups
        ]

    def paint(self, painter: QPainter) -> None:
        groups = self._groups()
        for size in SIZES:
            lines = self._lines(groups, size)
            count = sum(map(len, lines))
            height = size * (LINE_SPACING * count + GROUP_GAP * (len(groups) - 1))
            is_wrapped = count > sum(map(len, groups))
            if height <= self.height() and (not is_wrapped or size <= SMALLEST_UNWRAPPED):
                break
        widths = [mathtext.width(row.right, size) for group in lines for row in group]
        left_width = _left_width(groups, size)
        x = left_width + max(0.0, (self.width() - left_width - max(widths, default=0)) / 2)
        top = max(0.0, (self.height() - height) / 2)
        self.ink = QRectF(x - left_width, top, left_width + max(widths, default=0), height)
        for name, group in zip(self.options.rows, lines[: self.revealed], strict=False):
            for row in group:
                self._paint_row(painter, row, name, x, top, size)
                top += LINE_SPACING * size
            top += GROUP_GAP * size

    def _paint_row(
        self, painter: QPainter, row: FormulaRow, name: str, x: float, top: float, size: int
    ) -> None:
        baseline = top + size
        left = x - mathtext.width([row.left], size) - 0.3 * size
        mathtext.draw(painter, left, baseline, [row.left], size, theme.INK)
        mathtext.draw(painter, x, baseline, row.right, size, theme.INK)
        for span in row.right:
            box = QRectF(x, top, mathtext.width([span], size), 1.3 * size)
            self.places.setdefault((span.part,), box)
            self.places[name, span.part] = box
            x = box.right()
        self.places.setdefault((name,), QRectF(left, top, x - left, 1.3 * size))
        if row is UNKNOWN:
            draw_unknown(painter, QRectF(x + 4, top + 2, 3 * size, 1.25 * size), size - 4)


def _left_width(groups: Sequence[Sequence[FormulaRow]], size: int) -> float:
    widths = [mathtext.width([row.left], size) for group in groups for row in group]
    return max(widths, default=0) + 0.3 * size

"""Draws the curves or the sweep of a page's study."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from tdlab.core.rounding import format_number
from tdlab.experiments.figures import Figure
from tdlab.teaching.lessons.figures.study import StudyOptions
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.slides.drawing import chosen_colour, draw_label, draw_unknown
from tdlab.ui.slides.figure import LABEL_SIZE, SMALL_SIZE
from tdlab.ui.slides.figures.lines import LinesFigure, PlottedLine
from tdlab.ui.slides.plot import EndLabel, SlideAxis, limits_of
from tdlab.ui.widgets import theme

MAX_BANDS = 4  # With more lines, their confidence bands would hide each other.


class StudyFigure(LinesFigure):
    """Its items are the study's lines."""

    def paint(self, painter: QPainter) -> None:
        results = self.content.results
        self.plotted = ()
        if results is None or not results.share:
            font = theme.text_font(LABEL_SIZE)
            draw_label(painter, QRectF(self.rect()).center(), self._progress(), font, theme.MUTED)
            return
        self._paint_figure(painter, results.figure(self.options.view))
        if results.share < 1:
            corner = QPointF(self.width(), self.height())
            font = theme.text_font(SMALL_SIZE)
            draw_label(painter, corner, self._progress(), font, theme.MUTED, (1, 1))

    def _progress(self) -> str:
        studies = self.session.studies
        share = format_number(self.content.results.share if self.content.results else 0, ".0%")
        return studies.error_message or (
            "Compiling…" if studies.is_compiling else f"Running… {share}"
        )

    def _paint_figure(self, painter: QPainter, figure: Figure) -> None:
        options: StudyOptions = self.options
        count = len(figure.lines)
        indices = [index for index in options.line_indices or range(count) if index < count]
        lines = [
            self._line(figure, index, position, len(indices))
            for position, index in enumerate(indices)
        ]
        hidden = self.content.stage.hidden.lines
        shown = [line for line in lines[: self.revealed] if line.number - 1 not in hidden]
        notation = theme.appearance.notation
        x_limits = limits_of(np.concatenate([line.x for line in figure.lines]), margin=0.0)
        if figure.ticks:
            x_limits = -0.5, len(figure.ticks) - 0.5
        x_label = self.content.fill(options.x_label) or as_markup(notation.prose(figure.x_label))
        x = SlideAxis(x_limits, x_label, [as_markup(tick) for tick in figure.ticks])
        y = SlideAxis(
            options.limits or figure.limits,
            self.content.fill(options.y_label) or as_markup(figure.y_label),
        )
        levels = [
            EndLabel(self.content.fill(text), theme.MUTED, level) for level, text in options.levels
        ]
        all_labels = [each.label for each in lines] + [each.text for each in levels]
        plot = self.plot_lines(painter, (x, y), shown, all_labels, levels)
        for level in levels:
            plot.line(np.array(x_limits), np.full(2, level.y), theme.MUTED, dashed=True, width=2.5)
        if len(shown) < len(lines[: self.revealed]):
            card = QRectF(0, 0, 90, 50)
            card.moveCenter(plot.area.center())
            draw_unknown(painter, card)

    def _line(self, figure: Figure, index: int, position: int, count: int) -> PlottedLine:
        options: StudyOptions = self.options
        line = figure.lines[index]
        return PlottedLine(
            index + 1,
            self.label_for(position, line.label),
            chosen_colour(options.colour_indices, position, position),
            line.x,
            line.y,
            np.nan_to_num(line.margin) if count <= MAX_BANDS else None,
            index in options.dashed,
        )

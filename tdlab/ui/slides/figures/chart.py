"""Draws lines, bars and arrows over named positions, from typed numbers and from facts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from tdlab.explain.number_format import brief
from tdlab.teaching.lessons.facts import Fact
from tdlab.teaching.lessons.figures.chart import ChartOptions, ChartSeries, Terms
from tdlab.teaching.lessons.formatting import Numbers
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.slides import drawing
from tdlab.ui.slides.drawing import draw_arrow, draw_card, draw_disc, draw_label, square_around
from tdlab.ui.slides.figure import SMALL_SIZE, SlideFigure
from tdlab.ui.slides.plot import EndLabel, SlideAxis, SlidePlot, limits_of
from tdlab.ui.widgets import theme

MAX_DOTS = 25
BARS_WIDTH = 0.72  # of all the bars at one position, as a fraction of its width
NUMBER_SIZE = 20


class SeriesValues(NamedTuple):
    """The numbers of one series. Those that are hidden or not yet known are NaN."""

    values: np.ndarray
    names: Sequence[str]
    hidden: list[int]  # the positions of those that a question asks for


class ChartFigure(SlideFigure):
    """Its items are its series."""

    plotted: Sequence[np.ndarray] = ()  # the numbers of the series on show

    def _evaluate(self, terms: Terms) -> SeriesValues:
        values: list[float] = []
        names: Sequence[str] = ()
        hidden: list[int] = []
        for term in terms:
            value = self.content.value_of(term) if isinstance(term, Fact) else term
            numbers = value.values if isinstance(value, Numbers) else [value]
            names = value.names if isinstance(value, Numbers) else names
            for position, number in enumerate(numbers):
                if isinstance(term, Fact) and self._is_hidden(term, names[position : position + 1]):
                    hidden.append(len(values))
                    number = math.nan
                values.append(float(number) if isinstance(number, int | float) else math.nan)
        return SeriesValues(np.array(values), names, hidden)

    def _is_hidden(self, fact: Fact, name: Sequence[str]) -> bool:
        """Return whether a fact is hidden, or else the one of its numbers that has this name."""
        hidden = self.content.stage.hidden
        single = {"values": "value", "exact-values": "exact"}.get(fact.name, fact.name)
        entry = fact._replace(name=single, arguments=(*fact.arguments, *name))
        return hidden.covers(fact) or hidden.covers(entry)

    def paint(self, painter: QPainter) -> None:
        options: ChartOptions = self.options
        evaluated = [self._evaluate(series.terms) for series in options.series]
        offsets = self._evaluate(options.offsets).values
        for each in evaluated:
            each.values[: len(offsets)] += offsets[: len(each.values)]
        count = max(len(each.values) for each in evaluated)
        fact_names = max((each.names for each in evaluated), key=len)
        names = options.ticks or [as_markup(name) for name in fact_names]
        names = [self.content.fill(name) for name in names] or [str(n + 1) for n in range(count)]
        has_bars = any(series.style == "bars" for series in options.series)
        everything = np.concatenate([each.values for each in evaluated])
        if has_bars:  # Bars rise from 0, so the axis must include it.
            everything = np.append(everything, 0.0)
        limits = options.limits or limits_of(everything, 0.14 if options.numbers else 0.06)
        labels = [self.content.fill(series.label) for series in options.series]
        x = SlideAxis(
            (-0.5, max(count, len(names)) - 0.5), self.content.fill(options.x_label), names
        )
        plot = SlidePlot(
            painter,
            QRectF(self.rect()),
            x,
            SlideAxis(limits, self.content.fill(options.y_label)),
            labels,
        )
        self.plotted = [each.values for each in evaluated[: self.revealed]]
        end_labels = []
        # Dashed lines are references, and lie under all else.
        is_solid = [series.style != "dashed" for series in options.series]
        for index in sorted(range(len(self.plotted)), key=is_solid.__getitem__):
            values = self.plotted[index]
            boxes = self._paint_series(painter, plot, index, values, evaluated[0].values)
            for position in evaluated[index].hidden[:MAX_DOTS]:
                centre = QPointF(plot.point(position, 0).x(), plot.area.center().y())
                drawing.draw_unknown(painter, square_around(centre, 16), NUMBER_SIZE)
            for position, box in boxes.items():
                for name in str(position + 1), *names[position : position + 1]:
                    self.places[f"#{index + 1}", name.lower()] = box
            if boxes:
                self.places[(f"#{index + 1}",)] = list(boxes.values())[len(boxes) // 2]
                self.places[f"#{index + 1}", "highest"] = boxes[int(np.nanargmax(values))]
                end_labels.append(EndLabel(labels[index], self._colour(index), values[max(boxes)]))
        plot.end_labels(list({(each.text, each.colour): each for each in end_labels}.values()))

    def _colour(self, index: int) -> str:
        """Dashed lines are references, and grey. Others with one label share a colour."""
        series: Sequence[ChartSeries] = self.options.series
        if series[index].style == "dashed":
            return theme.MUTED
        keys = [each.label or position for position, each in enumerate(series)]
        coloured = [key for key, each in zip(keys, series, strict=True) if each.style != "dashed"]
        position = list(dict.fromkeys(coloured)).index(keys[index])
        return drawing.chosen_colour(self.options.colour_indices, position, position)

    def _paint_series(
        self, painter: QPainter, plot: SlidePlot, index: int, values: np.ndarray, first: np.ndarray
    ) -> dict[int, QRectF]:
        """Draw one series, and return the place of each of its points."""
        style = self.options.series[index].style
        colour = self._colour(index)
        if style in ("line", "dashed"):
            plot.line(np.arange(len(values)), values, colour, dashed=style == "dashed")
        boxes = {}
        for position in np.flatnonzero(~np.isnan(values)).tolist():
            value = values[position]
            point = plot.visible_point(position, value)
            boxes[position] = square_around(point, 6)
            is_below = value < 0
            if style == "bars":
                boxes[position] = self._paint_bar(painter, plot, index, position, values)
                point.setX(boxes[position].center().x())
            elif style == "arrows":
                start = first[position] if position < len(first) else math.nan
                is_below = value < start
                draw_arrow(painter, plot.visible_point(position, start), point, colour, 3.5)
                if value == start:
                    continue
            else:
                is_below = self._has_arrows_above(position, value)
                if style == "line" and len(values) <= MAX_DOTS:
                    draw_disc(painter, point, 6, colour)
            if self.options.numbers and style != "dashed" and len(values) <= MAX_DOTS:
                side, shift = (drawing.UNDER, 8) if is_below else (drawing.OVER, -8)
                font = theme.text_font(
                    NUMBER_SIZE if plot.unit_width > 70 else SMALL_SIZE - 1, True
                )
                text = brief(value, 3 if plot.unit_width > 70 and len(values) < 8 else 2)
                place = point + QPointF(0, shift)
                backing = theme.PAPER if style == "bars" else ""  # A reference line may pass.
                label = draw_label(painter, place, text, font, colour, side, backing)
                boxes[position] |= label
        return boxes

    def _has_arrows_above(self, position: int, value: float) -> bool:
        """Return whether a number must go under its point, since an arrow rises from there."""
        pairs = zip(self.options.series, self.plotted, strict=False)
        arrows = [values for series, values in pairs if series.style == "arrows"]
        return any((values[position : position + 1] > value).any() for values in arrows)

    def _paint_bar(
        self, painter: QPainter, plot: SlidePlot, index: int, position: int, values: np.ndarray
    ) -> QRectF:
        bars = [each for each, series in enumerate(self.options.series) if series.style == "bars"]
        width = BARS_WIDTH / len(bars)
        left = position - BARS_WIDTH / 2 + bars.index(index) * width
        corners = plot.visible_point(left, 0), plot.visible_point(left + width, values[position])
        box = QRectF(*corners).normalized().adjusted(1, -0.5, -1, 0.5)
        is_muted = self.options.highlights_largest and position != np.nanargmax(values)
        draw_card(painter, box, theme.faded(self._colour(index), 0.35 if is_muted else 1.0), 2)
        return box

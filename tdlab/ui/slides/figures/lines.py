"""The base of the figures that plot lines: a study's curves, and the run's own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.slides.drawing import draw_disc, square_around
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.slides.plot import EndLabel, SlideAxis, SlidePlot
from tdlab.ui.widgets import theme

MAX_DOTS = 25  # A line of more points is drawn without them.
BEST_PLACES = {"lowest": np.nanargmin, "highest": np.nanargmax}


class PlottedLine(NamedTuple):
    """A line that is on show."""

    number: int  # by which callouts name it, from 1
    label: str  # in Markdown
    colour: str
    x: np.ndarray
    y: np.ndarray
    margin: np.ndarray | None = None
    dashed: bool = False


class LinesFigure(SlideFigure):
    """Remembers what it has plotted, so that a callout can point at a point of a line."""

    plotted: Sequence[PlottedLine] = ()
    _plot: SlidePlot | None = None

    def label_for(self, position: int, default: str) -> str:
        """Return the author's label of a line, or else a plain default, as Markdown."""
        labels = self.options.labels
        if position < len(labels):
            return self.content.fill(labels[position])
        return as_markup(theme.appearance.notation.prose(default))

    def plot_lines(
        self,
        painter: QPainter,
        axes: tuple[SlideAxis, SlideAxis],
        lines: Sequence[PlottedLine],
        all_labels: Sequence[str],
        other_labels: Sequence[EndLabel] = (),
    ) -> SlidePlot:
        """Draw axes and lines. There is room for `all_labels`, also those of later stages."""
        plot = self._plot = SlidePlot(painter, QRectF(self.rect()), *axes, all_labels)
        self.plotted = [line for line in lines if np.isfinite(line.y).any()]
        labels = list(other_labels)
        for line in self.plotted:
            plot.line(line.x, line.y, line.colour, line.dashed, line.margin)
            if len(line.x) <= MAX_DOTS:
                for x, y in zip(line.x.tolist(), line.y.tolist(), strict=True):
                    if axes[1].limits[0] <= y <= axes[1].limits[1]:
                        draw_disc(painter, plot.point(x, y), 4, line.colour)
        for line in self.plotted:
            label = EndLabel(line.label, line.colour, line.y[np.isfinite(line.y)][-1])
            if not plot.label_exit(line.x, line.y, label):
                labels.append(label)
        plot.end_labels(labels)
        return plot

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        """Find "#2 50", "#2 lowest" or "#2 highest". Without a place, it is the line's middle."""
        line = next((each for each in self.plotted if f"#{each.number}" == words[0]), None)
        if line is None or self._plot is None:
            return None
        index = len(line.x) // 2
        if len(words) > 1 and words[1] in BEST_PLACES:
            index = int(BEST_PLACES[words[1]](line.y))
        elif len(words) > 1:
            try:
                index = int(np.abs(line.x - catalogue.VALUE.parse(words[1])).argmin())
            except InputError:
                return None
        point: QPointF = self._plot.visible_point(line.x[index], line.y[index])
        return square_around(point, 3)

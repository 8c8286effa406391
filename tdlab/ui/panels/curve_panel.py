"""The base of the panels that plot a series with its moving average."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics, QResizeEvent

from tdlab.core.parameter import Number
from tdlab.core.registry import ALGORITHMS
from tdlab.engine.bins import Series
from tdlab.explain.number_format import brief
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import CheckBox, Picker, toggle
from tdlab.ui.widgets.curve_math import (
    MAX_POINTS,
    SymlogScale,
    downsampled,
    robust_range,
    smoothed,
    suitable_window,
)
from tdlab.ui.widgets.fields import NumberField
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, hidden_when_presenting, row
from tdlab.ui.widgets.line_labels import LineLabel, LineLabels
from tdlab.ui.widgets.plots import UprightLines, new_plot, on_click
from tdlab.ui.worker.frame import Frame

SMOOTHING = Number(
    name="smoothing",
    title="Smoothing",
    help="How many points the bold line averages. Leave empty for a number that suits.",
    default=10,
    low=1,
    high=1000,
    whole=True,
)
LIMIT = Number(
    name="limit",
    title="Limit",
    help="Leave empty to fit the curve.",
    default=0,
    low=-1e15,
    high=1e15,
)
MAX_MARKERS = 60
MAX_DOTTED_POINTS = 30  # a curve with more has no dot on each
LATEST_LEVEL_START = 0.95  # as a share of the plot's width, so that some of its line shows
AXIS_ROOM = 24  # pixels of the plot's height that lie outside its y axis
TICK_SPACING = 15  # the least pixels between the numbers of a logarithmic axis


class ReferenceLevel(NamedTuple):
    """A horizontal line to compare a curve with, such as the optimal return."""

    title: str
    value: float


class ComparedSeries(NamedTuple):
    """A series of another learner or another future, with its colour and its label."""

    series: Series
    colour: str
    title: str


class CurvePanel(Panel):
    """Plots one quantity of a series, raw and smoothed, with other learners' for comparison.

    A subclass calls `show_series` from `draw`, and says in `go_to` where a click leads.
    """

    redraw_interval = 0.11
    redraws_last = True
    fits_a_strip = True
    least_window = 10  # of the moving average, unless the user sets one

    def __init__(
        self, session: Session, unit: str, quantities: dict[int, str], colour: str
    ) -> None:
        super().__init__(session)
        self._unit = unit  # of the x axis
        self._quantities = quantities  # titles, by column of the series
        self.quantity = Picker("Quantity", quantities)
        self.quantity.setObjectName("small")
        self.smoothing = NumberField(SMOOTHING, "auto", width=42)
        self.low = NumberField(LIMIT, "min", width=48)
        self.low.setAccessibleName("Lower limit")
        self.high = NumberField(LIMIT, "max", width=48)
        self.high.setAccessibleName("Upper limit")
        self.log = CheckBox("Log")
        fields = label("Mean of", "caption"), self.smoothing, None, self.low, self.high, self.log
        self.options = row(*fields, spacing=4)
        self.more = toggle("", "Smoothing, limits and a log axis", self._toggle_options)
        self.more.setIcon(theme.icon("options"))  # The tabs leave no room for a word.
        self.more.setAccessibleName("Options")
        self.more.setFixedSize(22, 22)
        self.plot = new_plot(unit.title(), "")
        self.plot.getAxis("bottom").showLabel(False)  # The title is in the labels' margin.
        self.line_labels = LineLabels(self.plot)
        self.raw = pg.PlotCurveItem(antialias=True)
        self.mean = pg.PlotCurveItem(antialias=True)
        self.mean.setSegmentedLineMode("on")
        self.clipped = pg.ScatterPlotItem(size=7, pen=None, brush=theme.MUTED)
        self.truncated_markers = pg.ScatterPlotItem(size=8, pen=None, brush=theme.ALARM, symbol="x")
        self.points = pg.ScatterPlotItem(size=5, pen=None)
        self._set_colour(colour)
        for item in self.raw, self.mean, self.points, self.clipped, self.truncated_markers:
            self.plot.addItem(item)
        self.edit_lines = UprightLines(self.plot)
        self.levels: list[pg.InfiniteLine] = []
        self.other_curves: list[pg.PlotCurveItem] = []
        self._default_colour = colour
        on_click(self.plot, lambda x, y: self.go_to(max(1, round(x))))
        self.header = hidden_when_presenting(row(None, self.quantity, self.more, spacing=2))
        fill(self, column(self.options, (self.plot, 1), margins=(6, 2, 4, 0), spacing=2))
        self.plot.setMinimumHeight(60)
        self.options.hide()
        for changed in (self.quantity.picked, self.log.toggled, session.solver.changed):
            changed.connect(self.refresh)
        for field in self.smoothing, self.low, self.high:
            field.entered.connect(self.refresh)
        self._y_title = ""
        self._own_title = ""  # among several learners
        self._world_title = ""

    def _toggle_options(self) -> None:
        self.options.setVisible(self.more.isChecked())

    @property
    def shown_column(self) -> int:
        """The column of the series that is plotted."""
        return int(self.quantity.value)

    def go_to(self, number: int) -> None:
        """Seek to the episode or update that was clicked."""
        raise NotImplementedError

    def _other_learners(
        self, frame: Frame, series_of: Callable[[Frame], Series]
    ) -> list[ComparedSeries]:
        """Return the other learners' series, and give this curve its learner's colour and name."""
        frames = self.session.frames
        colour = theme.LEARNERS[frame.learner_index] if len(frames) > 1 else self._default_colour
        if colour != self.mean.opts["pen"].color().name():
            self._set_colour(colour)
        self._own_title = _learner_title(frame) if len(frames) > 1 else ""
        return [
            ComparedSeries(
                series_of(other), theme.LEARNERS[other.learner_index], _learner_title(other)
            )
            for other in frames
            if other.learner_index != frame.learner_index
        ]

    def _set_colour(self, colour: str) -> None:
        self.raw.setPen(theme.plot_pen(theme.faded(colour, 1 / 3)))
        self.mean.setPen(theme.plot_pen(colour, 2))

    def _show_other_curves(self, lines: list[tuple[np.ndarray, np.ndarray, str]]) -> None:
        while len(self.other_curves) < len(lines):
            self.other_curves.append(pg.PlotCurveItem(antialias=True))
            self.other_curves[-1].setSegmentedLineMode("on")
            self.plot.addItem(self.other_curves[-1])
        for index, item in enumerate(self.other_curves):
            item.setVisible(index < len(lines))
        for item, (x, y, colour) in zip(self.other_curves, lines, strict=False):
            item.setData(
                *_subsampled(x, y), pen=theme.plot_pen(colour, 1.2 if colour == theme.FAINT else 2)
            )
            item.setZValue(-1)

    def show_series(
        self,
        series: Series,
        levels: list[ReferenceLevel],
        truncated: np.ndarray,
        comparisons: list[ComparedSeries],
        edits: Sequence[float] = (),
    ) -> None:
        """Plot a series and others in their colours, with crosses at the `truncated` indices.

        `edits` are the x at which the world changed. The levels hold only from the last of them.
        """
        x, y = series.ends, self._values_of(series)
        window = self.smoothing.value or self._automatic_window(len(x))
        level_values = np.array([level.value for level in levels])
        scale = SymlogScale()
        if self.log.isChecked():
            scale = SymlogScale.logarithmic(np.append(y, level_values))
        others = [self._values_of(other.series) for other in comparisons]
        low, high = self._limits(scale, [y, smoothed(y, window), *others], level_values)

        def plotted(values: np.ndarray) -> np.ndarray:
            return np.clip(scale(values), low, high)

        mean = plotted(smoothed(y, window))
        other_lines = [
            (other.series.ends, plotted(smoothed(values, window)), other.colour)
            for other, values in zip(comparisons, others, strict=True)
        ]
        self.raw.setData(*downsampled(x, plotted(y)))
        self.mean.setData(*_subsampled(x, mean))
        self._show_other_curves(other_lines)
        dotted = len(x) if len(x) <= MAX_DOTTED_POINTS else 0
        self.points.setData(x[:dotted], plotted(y[:dotted]), brush=self.raw.opts["pen"].color())
        clipped = _marker_subset(np.flatnonzero(scale(y) != plotted(y)))
        triangles = np.where(scale(y[clipped]) < low, "t", "t1").tolist()  # pointing down, or up
        self.clipped.setData(x[clipped], plotted(y[clipped]), symbol=triangles)
        crossed = _marker_subset(truncated)
        self.truncated_markers.setData(x[crossed], plotted(y[crossed]))

        last_x = max(ends.max(initial=10) for ends in (x, *(line[0] for line in other_lines)))
        margin = (high - low) * 0.06
        self.plot.setRange(
            xRange=(0, last_x * 1.01), yRange=(low - margin, high + margin), padding=0
        )
        self._show_y_axis(scale, low, high)

        own_title = self._own_title or self._mean_title(series.width * window)
        labels = [LineLabel(own_title, self.mean.opts["pen"].color().name(), x[-1:], mean[-1:])]
        labels = labels if len(x) else [LineLabel(f"no {self._unit} yet", theme.MUTED)]
        labels += self._show_levels(levels, scale, last_x)
        self.edit_lines.show_at(edits)
        for line in self.levels:
            line.setSpan(min(edits[-1] / last_x, LATEST_LEVEL_START) if len(edits) else 0, 1)
        for other, (ends, values, colour) in zip(comparisons, other_lines, strict=True):
            if other.title and len(ends):
                is_future = colour == theme.FAINT
                ink = theme.MUTED if is_future else colour
                labels.append(
                    LineLabel(other.title, ink, ends[-1:], values[-1:], is_optional=is_future)
                )
        if len(edits):
            labels.append(LineLabel("¦ world changed", theme.MUTED, is_optional=True))
        if len(truncated):
            labels.append(LineLabel("× truncated", theme.ALARM, is_optional=True))
        if len(clipped):
            labels.append(LineLabel("▾ off the scale", theme.MUTED, is_optional=True))
        self.line_labels.show_labels(labels, self._unit.title())
        self._show_tooltip(series.width, window)

    def _automatic_window(self, count: int) -> int:
        """Return the length of the moving average of so many points, if the user has set none."""
        return suitable_window(count, self.least_window)

    def _range_of(self, values: np.ndarray) -> tuple[float, float]:
        """Return the part of a line's range that the plot should show."""
        return robust_range(values)

    def _values_of(self, series: Series) -> np.ndarray:
        """Return the chosen quantity, made finite: it can overflow when a run diverges."""
        return np.nan_to_num(series.means[:, self.shown_column]).clip(-1e300, 1e300)

    def _limits(
        self, scale: SymlogScale, lines: list[np.ndarray], level_values: np.ndarray
    ) -> tuple[float, float]:
        """Return the y range in transformed units: the user's limits, or else fitted ones."""
        low, high = self._fitted_limits(scale, lines, scale(level_values))
        span = high - low
        if self.low.value is not None:
            low = float(scale(self.low.value))
            if high <= low:
                high = low + span
        if self.high.value is not None:
            high = float(scale(self.high.value))
            if self.low.value is None and low >= high:
                low = high - span
        low, high = sorted((float(low), float(high)))
        return low, max(high, low + max(abs(low) * 1e-9, 1e-200))

    def _fitted_limits(
        self, scale: SymlogScale, lines: list[np.ndarray], levels: np.ndarray
    ) -> tuple[float, float]:
        """Return a range that holds the levels and the lines, less outliers on a linear axis."""
        lows, highs = zip(*(self._range_of(scale(line)) for line in lines), strict=True)
        low, high = min(lows), max(highs)
        y = np.concatenate(lines)
        if scale.threshold and len(y):
            low, high = float(scale(y.min())), float(scale(y.max()))
        low, high = levels.min(initial=low), levels.max(initial=high)
        if low > high:  # there is nothing to plot
            low, high = 0.0, 1.0
        if high - low <= 1e-9 * max(abs(low), 1e-200):
            spread = max(abs(low) * 0.1, 0.5)
            low, high = low - spread, high + spread
        return low, high

    def _show_levels(
        self, levels: list[ReferenceLevel], scale: SymlogScale, last_x: float
    ) -> list[LineLabel]:
        """Draw dashed lines, and return their labels. Levels that read the same share one."""
        alike: dict[str, list[ReferenceLevel]] = {}
        for level in levels:
            alike.setdefault(brief(level.value), []).append(level)
        while len(self.levels) < len(alike):
            self.levels.append(pg.InfiniteLine(angle=0, pen=theme.plot_pen(theme.INK, dashed=True)))
            self.plot.addItem(self.levels[-1], ignoreBounds=True)
        for index, line in enumerate(self.levels):
            line.setVisible(index < len(alike))
        labels = []
        for line, (text, same) in zip(self.levels, alike.items(), strict=False):
            line.setValue(float(scale(same[0].value)))
            titles = ", ".join(level.title for level in same)
            labels.append(LineLabel(f"{titles} {text}", theme.INK, [last_x], [line.value()]))
        return labels

    def _show_y_axis(self, scale: SymlogScale, low: float, high: float) -> None:
        axis = self.plot.getAxis("left")
        if scale.threshold:
            spacing = (high - low) * TICK_SPACING / max(1, self.plot.getViewBox().height())
            axis.setTicks([scale.ticks(low, high, spacing)])
        else:
            axis.setTicks(None)
        title = self._quantities[self.shown_column]
        if (
            QFontMetrics(axis.label.font()).horizontalAdvance(title)
            > self.plot.height() - AXIS_ROOM
        ):
            title = ""  # The picker names it.
        if title != self._y_title:
            self._y_title = title
            axis.set_title(title)

    def _mean_title(self, count: int) -> str:
        return f"mean of {count:,}" if count > 1 else f"each {self._unit}"

    def _show_tooltip(self, bin_width: int, window: int) -> None:
        unit = self._unit
        pale = f"each {unit}" if bin_width == 1 else f"means of {bin_width:,} {unit}s"
        bold = self._mean_title(bin_width * window)
        self.plot.setToolTip(f"Pale: {pale}. Bold: {bold}. Click to go there.")

    def refresh(self) -> None:
        title = self.session.config.world.title
        if title != self._world_title:
            self._world_title = title  # limits that suited one world mislead in another
            self.low.show_value(None)
            self.high.show_value(None)
        super().refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh_timer.start(0)


def _learner_title(frame: Frame) -> str:
    return f"{frame.learner_index + 1}  {ALGORITHMS[frame.config.algorithm].title}"


def _subsampled(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return evenly spaced points of a smooth curve, going back from the latest."""
    stride = slice(None, None, -(len(x) // MAX_POINTS + 1))
    return x[stride], y[stride]


def _marker_subset(indices: np.ndarray) -> np.ndarray:
    return indices[:: len(indices) // MAX_MARKERS + 1]

"""The base of the panels that plot a series with its moving average."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QResizeEvent

from tdlab.core.parameter import Number
from tdlab.engine.bins import Series
from tdlab.explain.number_format import brief
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import CheckBox, Picker, toggle
from tdlab.ui.widgets.curve_math import MAX_POINTS, SymlogScale, downsampled, robust_range, smoothed
from tdlab.ui.widgets.fields import NumberField
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, hidden_when_presenting, row
from tdlab.ui.widgets.plots import new_plot, on_click
from tdlab.ui.worker.frame import Frame

SMOOTHING = Number(
    name="smoothing",
    title="Smoothing",
    help="How many points the bold line averages.",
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
SHORT_PANEL = 200  # pixels of height, below which the x axis has no title


class ReferenceLevel(NamedTuple):
    """A horizontal line to compare a curve with, such as the optimal return."""

    title: str
    value: float


class CurvePanel(Panel):
    """Plots one quantity of a series, raw and smoothed, with other learners' for comparison.

    A subclass calls `show_series` from `draw`, and says in `go_to` where a click leads.
    """

    redraw_interval = 0.11
    redraws_last = True
    fits_a_strip = True

    def __init__(
        self, session: Session, unit: str, quantities: dict[int, str], colour: str
    ) -> None:
        super().__init__(session)
        self._unit = unit  # of the x axis
        self._quantities = quantities  # titles, by column of the series
        self.quantity = Picker("Quantity", quantities)
        self.quantity.setObjectName("small")
        self.caption = label(style="range")
        self.key = label(style="range")
        self.smoothing = NumberField(SMOOTHING, width=42)
        self.low = NumberField(LIMIT, "min", width=48)
        self.low.setAccessibleName("Lower limit")
        self.high = NumberField(LIMIT, "max", width=48)
        self.high.setAccessibleName("Upper limit")
        self.log = CheckBox("Log")
        fields = label("Mean of", "caption"), self.smoothing, None, self.low, self.high, self.log
        self.options = row(*fields, spacing=4)
        self.more = toggle("Options", "Smoothing, limits and a log axis", self._toggle_options)
        self.plot = new_plot(unit.title(), "")
        self.raw = pg.PlotCurveItem(antialias=True)
        self.mean = pg.PlotCurveItem(antialias=True)
        self.mean.setSegmentedLineMode("on")
        self.clipped = pg.ScatterPlotItem(size=7, pen=None, brush=theme.MUTED)
        self.truncated_markers = pg.ScatterPlotItem(size=8, pen=None, brush=theme.ALARM, symbol="x")
        self.points = pg.ScatterPlotItem(size=5, pen=None)
        self._set_colour(colour)
        for item in self.raw, self.mean, self.points, self.clipped, self.truncated_markers:
            self.plot.addItem(item)
        self.levels: list[pg.InfiniteLine] = []
        self.other_curves: list[pg.PlotCurveItem] = []
        self._default_colour = colour
        on_click(self.plot, lambda x, y: self.go_to(max(1, round(x))))
        self.header = hidden_when_presenting(row(None, self.quantity, self.more))
        fill(self, column(self.options, (self.plot, 1), margins=(6, 2, 4, 0), spacing=2))
        self.plot.setMinimumHeight(60)
        self.options.hide()
        for changed in (self.quantity.picked, self.log.toggled, session.solver.changed):
            changed.connect(self.refresh)
        for field in self.smoothing, self.low, self.high:
            field.entered.connect(self.refresh)
        self._axis_titles: tuple = ()
        self._world_title = ""

    def _toggle_options(self) -> None:
        self.options.setVisible(self.more.isChecked())

    def go_to(self, number: int) -> None:
        """Seek to the episode or update that was clicked."""
        raise NotImplementedError

    def _other_learners(
        self, frame: Frame, series_of: Callable[[Frame], Series]
    ) -> list[tuple[Series, str]]:
        """Return the other learners' series and colours, and give this curve its learner's."""
        frames = self.session.frames
        colour = theme.LEARNERS[frame.learner_index] if len(frames) > 1 else self._default_colour
        if colour != self.mean.opts["pen"].color().name():
            self._set_colour(colour)
        others = (other for other in frames if other.learner_index != frame.learner_index)
        return [(series_of(other), theme.LEARNERS[other.learner_index]) for other in others]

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
        comparisons: list[tuple[Series, str]],
    ) -> None:
        """Plot a series and others in their colours, with crosses at the `truncated` indices."""
        x, y = series.ends, self._values_of(series)
        window = self.smoothing.value
        level_values = np.array([level.value for level in levels])
        scale = SymlogScale()
        if self.log.isChecked():
            scale = SymlogScale.logarithmic(np.append(y, level_values))
        others = [(other.ends, self._values_of(other), colour) for other, colour in comparisons]
        low, high = self._limits(scale, [y, *(values for _, values, _ in others)], level_values)

        def plotted(values: np.ndarray) -> np.ndarray:
            return np.clip(scale(values), low, high)

        self.raw.setData(*downsampled(x, plotted(y)))
        self.mean.setData(*_subsampled(x, plotted(smoothed(y, window))))
        self._show_other_curves(
            [(ends, plotted(smoothed(values, window)), colour) for ends, values, colour in others]
        )
        dotted = len(x) if len(x) <= MAX_DOTTED_POINTS else 0
        self.points.setData(x[:dotted], plotted(y[:dotted]), brush=self.raw.opts["pen"].color())
        clipped = _marker_subset(np.flatnonzero(scale(y) != plotted(y)))
        triangles = np.where(scale(y[clipped]) < low, "t", "t1").tolist()  # pointing down, or up
        self.clipped.setData(x[clipped], plotted(y[clipped]), symbol=triangles)
        crossed = _marker_subset(truncated)
        self.truncated_markers.setData(x[crossed], plotted(y[crossed]))
        self._show_levels(levels, scale)

        last_x = max([x.max(initial=10), *(ends.max(initial=10) for ends, _, _ in others)])
        margin = (high - low) * 0.03
        self.plot.setRange(
            xRange=(0, last_x * 1.01), yRange=(low - margin, high + margin), padding=0
        )
        self.plot.getAxis("left").setTicks([scale.ticks(low, high)] if scale.threshold else None)

        keys = []
        if len(clipped):
            keys.append("▾ clipped")
        if len(truncated):
            keys.append("× truncated")
        if any(colour == theme.FAINT for _, colour in comparisons):
            keys.append("grey: later, or another future")
        self._show_captions(series.width, window, keys)

    def _values_of(self, series: Series) -> np.ndarray:
        """Return the chosen quantity, made finite: it can overflow when a run diverges."""
        return np.nan_to_num(series.means[:, self.quantity.value]).clip(-1e300, 1e300)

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
        lows, highs = zip(*(robust_range(scale(line)) for line in lines), strict=True)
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
        if len(levels):
            label_height = (high - low) * 17 / max(20, self.plot.getViewBox().height() - 34)
            low = min(low, levels.min() - label_height)
            high = max(high, levels.max() + label_height)
        return low, high

    def _show_levels(self, levels: list[ReferenceLevel], scale: SymlogScale) -> None:
        """Draw the levels as dashed lines. Those whose values read the same share one."""
        alike: dict[str, list[ReferenceLevel]] = {}
        for level in levels:
            alike.setdefault(brief(level.value), []).append(level)
        levels = [
            same[0]._replace(title=", ".join(each.title for each in same))
            for same in alike.values()
        ]
        while len(self.levels) < len(levels):
            dashes = theme.plot_pen(theme.INK, dashed=True)
            style = {"color": theme.INK, "position": 0.01, "fill": theme.faded(theme.PAPER, 0.75)}
            line = pg.InfiniteLine(angle=0, pen=dashes, label=" ", labelOpts=style)
            line.label.setFont(theme.text_font(11))
            line.label.textItem.document().setDocumentMargin(1)
            self.plot.addItem(line, ignoreBounds=True)
            self.levels.append(line)
        for index, line in enumerate(self.levels):
            line.setVisible(index < len(levels))
            if index < len(levels):
                title, value = levels[index]
                below = value < max(level.value for level in levels)
                line.label.anchors = [(0, -0.1 if below else 1.1)] * 2
                line.setValue(float(scale(value)))
                line.label.setFormat(f"{title} {brief(value)}")

    def _show_captions(self, bin_width: int, window: int, keys: list[str]) -> None:
        unit = self._unit
        averaged = window * bin_width
        bold = f"bold: mean of {averaged:,}"
        self.caption.setText(f"{bold} {unit}s" if averaged > 1 else f"{bold} {unit}")
        if self.caption.is_cut:
            self.caption.setText(bold)
        pale = f"pale: each {unit}" if bin_width == 1 else f"pale: means of {bin_width:,} {unit}s"
        self.key.setText("    ".join([pale, *keys]))
        y_title = self._quantities[self.quantity.value]
        x_title = None if self.height() < SHORT_PANEL else unit.title()  # the key names it too
        if (x_title, y_title) != self._axis_titles:
            self._axis_titles = x_title, y_title
            self.plot.getAxis("left").setLabel(y_title)
            self.plot.getAxis("bottom").setLabel(x_title)

    def refresh(self) -> None:
        title = self.session.config.world.title
        if title != self._world_title:
            self._world_title = title  # limits that suited one world mislead in another
            self.low.show_value(None)
            self.high.show_value(None)
        super().refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh_timer.start(0)


def _subsampled(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return evenly spaced points of a smooth curve, going back from the latest."""
    stride = slice(None, None, -(len(x) // MAX_POINTS + 1))
    return x[stride], y[stride]


def _marker_subset(indices: np.ndarray) -> np.ndarray:
    return indices[:: len(indices) // MAX_MARKERS + 1]

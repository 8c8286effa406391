"""pyqtgraph plots in the app's style."""

import html
import math
from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt

from tdlab.explain.number_format import tick_labels
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.fitted_text import fitting_size
from tdlab.ui.widgets.key_cursor import KeyCursor

MOST_UPRIGHT_LINES = 12
TITLE_OVERHANG = 6  # pixels by which a title may be longer than its axis
LEAST_TICK_SPACING = 13  # pixels, so that the numbers of a low plot do not touch


class Axis(pg.AxisItem):
    """An axis in the theme's colours, whose large ticks are abbreviated as 20k or 3M."""

    _title = ""

    def __init__(self, side: str, title: str) -> None:
        super().__init__(side, pen=theme.plot_pen(theme.RULE), textPen=theme.MUTED, maxTickLength=3)
        self.setStyle(tickFont=theme.text_font(11), maxTickLevel=0, maxTextLevel=0)
        self.setTickDensity(1.3 if side == "bottom" else 1.7)
        self.enableAutoSIPrefix(False)
        self.set_title(title)

    def set_title(self, title: str) -> None:
        self._title = title
        self.setLabel(html.escape(title) or " ")
        self.resizeEvent()  # Only this centres the title.

    def resizeEvent(self, event: Any = None) -> None:
        """Shrink a title that is longer than its axis."""
        length = self.height() if self.orientation == "left" else self.width()
        font = theme.text_font(fitting_size(self._title, length + TITLE_OVERHANG, 12))
        if self.label is not None and self.label.font() != font:
            self.label.setFont(font)
        super().resizeEvent(event)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(low, high, size)
        least = LEAST_TICK_SPACING * abs(high - low) / max(size, 1)
        if not levels or levels[0][0] >= least:
            return levels
        decade = 10.0 ** math.floor(math.log10(least))
        return [(next(each * decade for each in (1, 2, 5, 10) if each * decade >= least), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return tick_labels(values)


class Plot(pg.PlotWidget):
    """A plot that asks for no more than its minimum size."""

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # in a scrolling panel, it would insist on 600 × 480


class UprightLines:
    """Dashed lines across a plot that mark moments. Of very many, the last are drawn."""

    def __init__(self, plot: pg.PlotWidget) -> None:
        self.positions: Sequence[float] = ()
        self._plot = plot
        self._lines: list[pg.InfiniteLine] = []

    def show_at(self, positions: Sequence[float]) -> None:
        self.positions = positions[-MOST_UPRIGHT_LINES:]
        while len(self._lines) < len(self.positions):
            self._lines.append(pg.InfiniteLine(pen=theme.plot_pen(theme.MUTED, dashed=True)))
            self._plot.addItem(self._lines[-1], ignoreBounds=True)
        for index, line in enumerate(self._lines):
            line.setVisible(index < len(self.positions))
        for line, position in zip(self._lines, self.positions, strict=False):
            line.setValue(position)


def new_plot(x_title: str, y_title: str) -> pg.PlotWidget:
    """Return a plot with fixed axes: no panning, zooming, menu or automatic range."""
    axes = {"bottom": Axis("bottom", x_title), "left": Axis("left", y_title)}
    plot = Plot(background=theme.PAPER, axisItems=axes, enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    for part in plot, plot.viewport():
        part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setAccessibleName(f"A plot of {y_title or 'values'} by {x_title or 'step'}".lower())
    plot.disableAutoRange()
    # Left until the paint, a new range would move the items and ask for a second one.
    plot.getViewBox().sigRangeChanged.connect(lambda box: box.prepareForPaint())
    plot.getPlotItem().setContentsMargins(0, 4, 10, 0)
    plot.setMinimumSize(120, 90)
    return plot


def on_click(plot: pg.PlotWidget, callback: Callable[[float, float], object]) -> None:
    """Call `callback` with the data coordinates of each click, by mouse or by keyboard."""

    def clicked(event: Any) -> None:
        if point := point_in(plot, event.scenePos()):
            callback(*point)

    plot.scene().sigMouseClicked.connect(clicked)
    KeyCursor(plot)
    plot.setCursor(Qt.CursorShape.PointingHandCursor)


def point_in(plot: pg.PlotWidget, position: QPointF) -> tuple[float, float] | None:
    """Map a scene position to data coordinates. Return None outside the plot's area."""
    box = plot.getViewBox()
    point = box.mapSceneToView(position)
    return (point.x(), point.y()) if box.sceneBoundingRect().contains(position) else None

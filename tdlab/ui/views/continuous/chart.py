"""Charts of a quantity over the plane: a surface or a heat map, and slices along each axis."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from tdlab.explain.number_format import brief
from tdlab.ui.views.charts.text import KeyEntry, draw_heading, heading_height
from tdlab.ui.views.continuous.axes import (
    UNIT_AXES,
    Axes,
    PlanePoint,
    name_plot_axes,
    nearest_sample,
)
from tdlab.ui.views.continuous.camera import Camera
from tdlab.ui.views.continuous.colouring import action_colours, value_colours
from tdlab.ui.views.continuous.plane import PlaneView
from tdlab.ui.views.continuous.quantities import Quantity
from tdlab.ui.views.continuous.surface import Surface
from tdlab.ui.views.continuous.tracks import Tracks
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, shrinkable
from tdlab.ui.widgets.plots import new_plot


class ChartStyle(NamedTuple):
    """How quantities are charted."""

    as_surface: bool  # and not as a heat map
    is_smooth: bool  # whether colours are interpolated between the plotted points
    height_range: tuple[float, float]  # of a surface's box


class ChartHeading(QWidget):
    """A chart's title and key, in as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self._title = ""
        self._key: tuple[KeyEntry, ...] = ()

    def show_heading(self, title: str, key: tuple[KeyEntry, ...]) -> None:
        self._title, self._key = title, key
        self.setFixedHeight(round(heading_height(title, key, self.width())))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_heading(self._title, self._key)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_heading(painter, QRectF(self.rect()), self._title, self._key)


class Chart(QStackedWidget):
    """Shows one quantity as either a surface or a heat map."""

    pointer_moved = Signal(object)  # a PlanePoint, or None
    clicked = Signal(object, object)  # a PlanePoint, and the quantity's action or None

    def __init__(self, camera: Camera, heat_map: PlaneView) -> None:
        super().__init__()
        self.surface = Surface(camera)
        self.heat_map = heat_map
        self._heat_map_heading = ChartHeading()
        self._heat_map_page = column(self._heat_map_heading, (self.heat_map, 1), spacing=0)
        self._action: int | None = None
        self.addWidget(self.surface)
        self.addWidget(self._heat_map_page)
        for view in self.surface, self.heat_map:
            view.pointer_moved.connect(self.pointer_moved)
            view.clicked.connect(lambda point: self.clicked.emit(point, self._action))

    def show_quantity(
        self, axes: Axes, quantity: Quantity, scale: Scale, tracks: Tracks, style: ChartStyle
    ) -> None:
        self._action = quantity.action
        if quantity.by_action is not None:
            colours = action_colours(quantity.by_action, style.is_smooth)
        else:
            colours = value_colours(quantity.values, scale, style.is_smooth or style.as_surface)
        if style.as_surface:
            if tracks.terrain is not None:
                colours = tracks.terrain.tinted(colours)
            self.setCurrentWidget(self.surface)
            self.surface.axes = axes
            title, key = quantity.title, quantity.key
            self.surface.show_values(
                quantity.values, scale, title, tracks, colours, key, style.height_range
            )
        else:
            self.setCurrentWidget(self._heat_map_page)
            self._heat_map_heading.show_heading(quantity.title, quantity.key)
            self.heat_map.show_colours(axes, colours, tracks)


class Slices(QWidget):
    """Two line plots, which cut the quantities along each axis through one point."""

    def __init__(self) -> None:
        super().__init__()
        # Each of these lists has an entry for each axis.
        self.plots = [new_plot("", ""), new_plot("", "")]
        self.lines: list[list[pg.PlotCurveItem]] = [[], []]
        self._titles = [label(style="range"), label(style="range")]
        dashes = theme.plot_pen(theme.MUTED, dashed=True)
        self._cursors = [pg.InfiniteLine(pen=dashes), pg.InfiniteLine(pen=dashes)]
        self._axes = UNIT_AXES
        parts: list[QWidget | tuple[QWidget, int]] = []
        for title, plot, cursor in zip(self._titles, self.plots, self._cursors, strict=True):
            plot.addItem(cursor)
            parts += [shrinkable(title), (plot, 1)]
        fill(self, column(*parts, spacing=0))

    def show_slices(
        self, axes: Axes, quantities: list[Quantity], scale: Scale, through: PlanePoint
    ) -> None:
        if axes != self._axes:
            self._axes = axes
            for plot, (name, _) in zip(self.plots, axes, strict=True):
                name_plot_axes(plot, name, "")
        shape = quantities[0].values.shape
        index = nearest_sample(axes, shape, through)
        samples = [
            np.linspace(low, high, n) for (_, (low, high)), n in zip(axes, shape, strict=True)
        ]
        titles = ", ".join(quantity.title for quantity in quantities)
        for axis, other in (0, 1), (1, 0):
            lines = self._show_lines(axis, len(quantities))
            for line, quantity in zip(lines, quantities, strict=True):
                pen = theme.plot_pen(quantity.colour or theme.ACCENT, 2)
                line.setData(samples[axis], quantity.values.take(index[other], other), pen=pen)
            _, x_range = axes[axis]
            self.plots[axis].setRange(xRange=x_range, yRange=(scale.low, scale.high), padding=0.02)
            self._cursors[axis].setValue(samples[axis][index[axis]])
            held_name, _ = axes[other]
            held_value = brief(round(samples[other][index[other]], 9))
            self._titles[axis].setText(f"{titles} at {held_name.lower()} {held_value}")

    def _show_lines(self, axis: int, count: int) -> list[pg.PlotCurveItem]:
        """Make exactly `count` lines of one plot visible, and return them."""
        lines = self.lines[axis]
        while len(lines) < count:
            lines.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self.plots[axis].addItem(lines[-1])
        for index, line in enumerate(lines):
            line.setVisible(index < count)
        return lines[:count]

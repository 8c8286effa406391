"""Plots how one update changed the values of all states."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from tdlab.ui.views.continuous.camera import Camera
from tdlab.ui.views.continuous.surface import Surface
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import value_scale
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, shrinkable
from tdlab.ui.widgets.plots import new_plot
from tdlab.worlds.world import World

MAX_SURFACE_POINTS = 61  # along each axis


class ValueChangeView(QWidget):
    """A line over one axis, or a surface over two."""

    def __init__(self) -> None:
        super().__init__()
        self.title = label(style="caption")
        self.surface = Surface(Camera())
        self.surface.turned.connect(self.surface.update)
        self.plot = new_plot("State", "")
        self.line = pg.PlotCurveItem(pen=theme.plot_pen(theme.ACCENT, 2), antialias=True)
        self.plot.addItem(self.line)
        fill(self, column(shrinkable(self.title), (self.surface, 1), (self.plot, 1), spacing=3))

    def clear(self) -> None:
        self.title.setText("")
        self.surface.hide()
        self.plot.hide()

    def show_change(self, change: np.ndarray, world: World, title: str) -> None:
        """`change` has a number for each of the world's plotted points."""
        self.title.setText(title)
        self.surface.setVisible(change.ndim >= 2)
        self.plot.setVisible(change.ndim == 1)
        scale = value_scale(np.append(change, 0), clip=False)
        if change.ndim == 1:
            ends = world.box[0] if world.axes else (0, len(change) - 1)
            self.plot.getAxis("bottom").set_title(world.axes[0] if world.axes else "State")
            self.line.setData(np.linspace(ends[0], ends[1], len(change)), change)
            self.plot.setRange(xRange=ends, yRange=(scale.low, scale.high))
            return
        if world.axes:
            shown = world.plotted_axes
            self.surface.axes = tuple((world.axes[axis], world.box[axis]) for axis in shown)
            change = np.moveaxis(change, shown, (0, 1))
            # Along any further axes, show the change of the largest magnitude.
            flat = change.reshape(*change.shape[:2], -1)
            change = np.take_along_axis(flat, np.abs(flat).argmax(axis=2)[..., None], 2)[..., 0]
        else:
            rows, columns = change.shape
            self.surface.axes = ("Row", (0, rows - 1)), ("Column", (0, columns - 1))
        stride = max(change.shape) // MAX_SURFACE_POINTS + 1
        if min(change.shape) > 2 * stride:
            change = change[::stride, ::stride]
        self.surface.show_values(change, scale, "")

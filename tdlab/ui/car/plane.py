"""A picture over the plane of position and velocity, with the car's path on it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QWidget

from tdlab.explain import wording
from tdlab.ui import theme
from tdlab.ui.plots import new_plot
from tdlab.ui.widgets import fill
from tdlab.worlds.mountain_car import GOAL, MountainCar


class Plane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = new_plot(*MountainCar.axes)
        self.image = pg.ImageItem(axisOrder="col-major")
        self.path = pg.PlotCurveItem(pen=pg.mkPen(theme.INK, width=1), antialias=True)
        self.ends = pg.ScatterPlotItem(pen=pg.mkPen(theme.PAPER, width=1.5), size=10)
        goal = pg.InfiniteLine(GOAL, pen=pg.mkPen(theme.MUTED, style=Qt.PenStyle.DashLine))
        for item in self.image, goal, self.path, self.ends:
            self.plot.addItem(item)
        self.plot.setRange(xRange=MountainCar.box[0], yRange=MountainCar.box[1], padding=0)
        self._brushes = [pg.mkBrush(theme.PARTS[part]) for part in (wording.OLD, wording.NEXT)]
        fill(self, self.plot)

    def show_colours(self, colours: np.ndarray) -> None:
        """[position, velocity] of ARGB, at points from bound to bound."""
        channels = np.stack([colours >> shift & 255 for shift in (16, 8, 0)], axis=-1)
        self.image.setImage(channels.astype(np.uint8), autoLevels=False, levels=None)
        low, high = np.array(MountainCar.box).T
        pitch = (high - low) / (np.array(colours.shape) - 1)
        self.image.setRect(QRectF(*(low - pitch / 2), *(high - low + pitch)))

    def show_path(self, path: np.ndarray, move: np.ndarray) -> None:
        """`move` is S and S′, which get the colours of their values in the formula."""
        self.path.setData(path[:, 0], path[:, 1])
        self.ends.setData(move[:, 0], move[:, 1], brush=self._brushes[: len(move)])

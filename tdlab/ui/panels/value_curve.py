"""A plot of one value's history."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from tdlab.debugger.history import Cause, History
from tdlab.explain.event_labels import EventMark
from tdlab.explain.symbols import OLD
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.curve_math import downsampled
from tdlab.ui.widgets.layouts import fill
from tdlab.ui.widgets.plots import UprightLines, new_plot, on_click


class ValueCurve(QWidget):
    """A value against the step, with a dot on the selected update. A click seeks there.

    Upright lines mark the changes of the world and of parameters.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.plot = new_plot("Step", "Value")
        for side in "left", "bottom":  # the name above and the table below say what they are
            self.plot.getAxis(side).showLabel(False)
        self.line = pg.PlotCurveItem(pen=theme.plot_pen(theme.PARTS[OLD], 1.6), antialias=True)
        self.line.setSegmentedLineMode("on")
        self.dot = pg.ScatterPlotItem(size=9, pen=pg.mkPen(theme.PAPER), brush=theme.CHAIN)
        self.change_lines = UprightLines(self.plot)
        self.plot.addItem(self.line)
        self.plot.addItem(self.dot)
        self.plot.setToolTip("Click to go to that step")
        on_click(self.plot, lambda x, y: session.playback.seek(max(0, round(x))))
        fill(self, self.plot)

    def show_history(
        self, history: History, selected: Cause | None, changes: list[EventMark]
    ) -> None:
        self.change_lines.show_at([mark.step for mark in changes])
        now = self._session.frame.step if self._session.frame else 0
        steps, values = downsampled(*history.curve)
        is_complete = history.searched == 1 and len(history) == history.total
        if is_complete or not len(steps):
            first_step, first_value = 0, history.start
        else:
            first_step, first_value = steps[0], values[0]
        # A staircase, since a value holds until its next update.
        x = np.concatenate([[first_step], steps.repeat(2), [max(now, steps.max(initial=0))]])
        y = np.append(first_value, values).repeat(2)
        self.line.setData(x, y)
        if selected:
            self.dot.setData([selected.step], [selected.new])
        else:
            self.dot.setData([], [])
        magnitude = np.abs(y).max()
        is_flat = np.ptp(y) <= 1e-5 * magnitude  # its ticks would all read the same
        margin = (0.1 * magnitude or 0.5) if is_flat else 0.06 * np.ptp(y)
        self.plot.setRange(
            xRange=(0, max(10, x[-1]) * 1.01),
            yRange=(y.min() - margin, y.max() + margin),
            padding=0,
        )

"""Draws a study's figure, for the window and for files alike."""

from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QGraphicsPathItem, QWidget

from tdlab.experiments.figures import CURVES, HEAT, Figure, FigureLine
from tdlab.explain.number_format import brief
from tdlab.ui.panels.study.line_styles import line_styles
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colour_bar import ColourBar
from tdlab.ui.widgets.colours import Scale, is_dark
from tdlab.ui.widgets.labels import CENTRE, label
from tdlab.ui.widgets.layouts import column, fill, shrinkable
from tdlab.ui.widgets.line_labels import LineLabel, LineLabels
from tdlab.ui.widgets.pictures import check_suffix, save_picture
from tdlab.ui.widgets.plots import new_plot, on_click

MAX_FULLY_MARKED = 25  # a line with more points has a marker on only some of them
MARKERS_ON_LONG_LINE = 8
MAX_THICK_POINTS = 2500  # thick lines through more points are too slow to draw
MAX_NUMBERED_CELLS = 160
CLICK_DISTANCE = 24  # pixels


class FigureView(QWidget):
    """A figure as labelled lines with error bands, or as a heat map."""

    picked = Signal(int)  # the index of the study's arm that was clicked

    def __init__(self) -> None:
        super().__init__()
        self.shown: Figure | None = None
        self.title = label(style="strong")
        self.footnote = label(style="range", wrap=True)
        self.plot = new_plot("", "")
        self.line_labels = LineLabels(self.plot, font_size=12)
        self.colour_bar = ColourBar()
        self.title.setAlignment(CENTRE)
        parts = shrinkable(self.title), (self.plot, 1)
        fill(self, column(*parts, self.colour_bar, self.footnote, margins=(8, 6, 6, 4), spacing=2))
        on_click(self.plot, self._on_click)

    def show_figure(self, figure: Figure) -> None:
        self.shown = figure
        heat = figure.view == HEAT
        for widget, text in (self.title, figure.title), (self.footnote, figure.footnote):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.colour_bar.setVisible(heat)
        self.plot.clear()
        bottom, left = self.plot.getAxis("bottom"), self.plot.getAxis("left")
        bottom.set_title(theme.appearance.notation.prose(figure.x_label))
        left.set_title("" if heat else figure.y_label)
        bottom.setTicks([list(enumerate(figure.ticks))] if figure.ticks else None)
        left.setTicks([list(enumerate(line.label for line in figure.lines))] if heat else None)
        self.plot.getViewBox().invertY(heat)
        if heat:
            self.line_labels.show_labels([])
            self._draw_heat_map(figure)
        else:
            self._draw_lines(figure)

    def _draw_lines(self, figure: Figure) -> None:
        low, high = figure.limits
        span = high - low
        clip_range = low - 3 * span, high + 3 * span  # diverged values are too large to draw
        width = 1.8 if sum(len(line.x) for line in figure.lines) <= MAX_THICK_POINTS else 1.0
        styles = line_styles(figure.lines, width)
        labels = []
        for index, (line, style) in enumerate(zip(figure.lines, styles, strict=True)):
            x = line.x.astype(float)
            y = line.y.clip(*clip_range)
            text = theme.appearance.notation.prose(line.label)
            labels.append(LineLabel(text, style.hue, x, y, line.note, style.symbol, style.ink))
            self._draw_band(line, style.ink, clip_range)
            if np.isfinite(y).any():
                self.plot.addItem(
                    pg.PlotCurveItem(x, y, pen=style.pen, connect="finite", antialias=True)
                )
            stride = 1 if len(x) <= MAX_FULLY_MARKED else len(x) // MARKERS_ON_LONG_LINE
            # So that the lines' markers do not coincide.
            offset = index * stride // len(figure.lines)
            self._draw_markers(x[offset::stride], y[offset::stride], style.symbol, 8, style.ink)
            y_in_view = np.nan_to_num(y, nan=high).clip(low + 0.03 * span, high - 0.03 * span)
            self._draw_markers(x[line.failed], y_in_view[line.failed], "x", 14, style.ink)
        self.line_labels.show_labels(labels)
        self.plot.setAccessibleDescription("; ".join(f"{x.text} {x.note}" for x in labels))
        first = min(line.x[0] for line in figure.lines)
        last = max(line.x[-1] for line in figure.lines)
        padding = 0.03 * (last - first) or 0.5
        left = 0 if figure.view == CURVES else first - padding
        self.plot.setRange(xRange=(left, last + padding), yRange=figure.limits, padding=0)

    def _draw_band(self, line: FigureLine, ink: str, clip_range: tuple[float, float]) -> None:
        """Shade the margin of error around a line."""
        finite = np.isfinite(line.margin) & (clip_range[0] < line.y) & (line.y < clip_range[1])
        x, y, margin = line.x[finite], line.y[finite], line.margin[finite]
        if margin.any():
            edge = np.r_[y - margin, (y + margin)[::-1]].clip(*clip_range)
            band = QGraphicsPathItem(pg.arrayToQPath(np.r_[x, x[::-1]].astype(float), edge))
            pale = QColor(ink)
            pale.setAlpha(45)
            band.setBrush(pale)
            band.setPen(pg.mkPen(None))
            self.plot.addItem(band)

    def _draw_markers(self, x: np.ndarray, y: np.ndarray, symbol: str, size: int, ink: str) -> None:
        finite = np.isfinite(y)
        if finite.any():
            # Without pyqtgraph's pixmap cache, the markers are exported as vector shapes.
            markers = pg.ScatterPlotItem(
                x[finite],
                y[finite],
                antialias=True,
                symbol=symbol,
                size=size,
                brush=ink,
                pen=None,
                useCache=False,
            )
            self.plot.addItem(markers)

    def _draw_heat_map(self, figure: Figure) -> None:
        cells = np.array([line.y for line in figure.lines])
        low, high = figure.limits
        low_text = f"≤ {brief(low)}" if (cells < low).any() else brief(low)
        high_text = f"≥ {brief(high)}" if (cells > high).any() else brief(high)
        scale = Scale("signed", low, high, low_text, high_text)
        colours = scale.colours(cells)
        rgb = colours[..., None] >> np.array([16, 8, 0], np.uint32) & 255
        image = pg.ImageItem(rgb.astype(np.uint8), axisOrder="row-major", levels=(0, 255))
        rows, columns = cells.shape
        bounds = QRectF(-0.5, -0.5, columns, rows)
        image.setRect(bounds)
        self.plot.addItem(image)
        for (i, j), value in np.ndenumerate(cells):
            text = brief(value) if cells.size <= MAX_NUMBERED_CELLS and not np.isnan(value) else ""
            if figure.lines[i].failed[j]:
                text += "×"
            if text:
                colour = theme.WHITE if is_dark(colours[i, j]) else theme.BLACK
                item = pg.TextItem(text, colour, anchor=(0.5, 0.5))
                item.setFont(theme.text_font(10))
                item.setPos(j, i)
                self.plot.addItem(item)
        self.colour_bar.show_scale(scale, figure.y_label)
        self.plot.setRange(bounds, padding=0)

    def _on_click(self, x: float, y: float) -> None:
        """Emit the arm of the nearest point, if it is near enough."""
        figure = self.shown
        if figure is None:
            return
        pixel_width, pixel_height = self.plot.getViewBox().viewPixelSize()
        candidates = []
        for index, line in enumerate(figure.lines):
            if figure.view == HEAT:
                heights = np.full(len(line.x), index)
            else:
                heights = np.nan_to_num(line.y, nan=figure.limits[1]).clip(*figure.limits)
            distances = np.hypot((line.x - x) / pixel_width, (heights - y) / pixel_height)
            candidates += list(zip(distances, line.arms, strict=True))
        distance, arm = min(candidates)
        max_distance = 3 * CLICK_DISTANCE if figure.view == CURVES else CLICK_DISTANCE
        if figure.view == HEAT or distance < max_distance:
            self.picked.emit(int(arm))


@theme.for_print()
def save_figure(figure: Figure, path: Path, size: tuple[int, int]) -> None:
    """Save a figure as PNG, SVG or PDF, in the light theme."""
    check_suffix(path)
    view = FigureView()
    view.setStyleSheet(theme.style_sheet())
    try:
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.setFixedSize(*size)
        view.show_figure(figure)
        view.show()
        for _ in range(2):  # the axes take their width from a first paint
            view.grab()
            QApplication.sendPostedEvents()
        save_picture(view, path)
    finally:
        view.close()
        view.deleteLater()

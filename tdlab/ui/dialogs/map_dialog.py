"""Shows how a map was read, and lets the user change the legend and the rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.errors import quoted
from tdlab.core.notices import Notice, collecting_notices
from tdlab.core.rounding import format_number
from tdlab.io.maps.legend_choice import nearest_reading, readings_of
from tdlab.io.maps.legends import LEGENDS, Legend
from tdlab.io.maps.reading import Reading, symbol_name
from tdlab.io.maps.symbol_grid import SymbolGrid
from tdlab.io.text.table import listed
from tdlab.ui.views.grid.raster import TILE_COLOURS
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker
from tdlab.ui.widgets.colours import argb, image_of
from tdlab.ui.widgets.fields import ParameterControl
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import LOWER_EDGE, RIGHT_EDGE, Tile
from tdlab.worlds.world import ANY_METHOD

COLOURS = TILE_COLOURS | {Tile.START: theme.FILL}
SWATCH_SIZE = 14
RULES = (catalogue.STEP_REWARD, catalogue.SLIP, catalogue.GAMMA)


class Preview(QWidget):
    """A map drawn as one coloured square for each cell, with its thin walls."""

    def __init__(self) -> None:
        super().__init__()
        self.pixels = np.zeros((1, 1), np.uint32)
        self.setMinimumSize(380, 300)

    def show_map(self, tiles: np.ndarray, edges: np.ndarray | None) -> None:
        self.pixels = np.array([argb(COLOURS[tile]) for tile in Tile], np.uint32)[tiles]
        zoom = min(8, 2048 // max(tiles.shape))
        if edges is not None and zoom > 1:
            # The axes are [row, y within the cell, column, x within the cell].
            cells = np.repeat(np.repeat(self.pixels[:, None, :, None], zoom, 1), zoom, 3)
            cells[:, :, :, -1] = np.where(
                (edges & RIGHT_EDGE)[:, None], argb(theme.BLACK), cells[:, :, :, -1]
            )
            cells[:, -1] = np.where(
                (edges & LOWER_EDGE)[..., None], argb(theme.BLACK), cells[:, -1]
            )
            self.pixels = cells.reshape(len(tiles) * zoom, -1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        rows, columns = self.pixels.shape
        size = min(self.width() / columns, self.height() / rows)
        box = QRectF(0, 0, columns * size, rows * size)
        box.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, size < 1)
            painter.drawImage(box, image_of(self.pixels))


def _swatch(colour: str) -> QPixmap:
    """Return a small outlined square, as a key to the preview's colours."""
    pixmap = QPixmap(SWATCH_SIZE, SWATCH_SIZE)
    pixmap.fill(theme.MUTED)
    with QPainter(pixmap) as painter:
        painter.fillRect(pixmap.rect().adjusted(1, 1, -1, -1), colour)
    return pixmap


def _summary(grid: Grid) -> str:
    """Describe a grid's size and tiles, and say whether it lacks a start or a goal."""
    counts = np.bincount(grid.tiles.ravel(), minlength=len(Tile))
    facts = [f"{grid.shape[0]:,} × {grid.shape[1]:,} cells"]
    for tile in filter(grid.has, list(Tile)[1:]):
        fact = f"{counts[tile]:,} {tile.name.lower()}"
        if counts[tile] > 1:
            fact += "s"
        rewards = np.unique(grid.amounts[grid.tiles == tile])
        if np.isfinite(rewards).all():
            fact += " with reward " + " or ".join(format_number(x, "g") for x in rewards[:4])
        facts.append(fact)
    summary = ", ".join(facts) + "."
    if grid.has_exit_action:
        summary += " A goal or a hole gives its reward on one more action, exit."
    missing = [tile.name.lower() for tile in (Tile.START, Tile.GOAL) if not counts[tile]]
    if missing:
        summary += f" You can paint a {' and a '.join(missing)} next."
    return summary


class MapDialog(QDialog):
    """Previews an imported map, and asks what its symbols mean and which rules apply."""

    def __init__(
        self,
        parent: QWidget,
        symbol_grid: SymbolGrid,
        title: str,
        legend: Legend | None = None,
        notices: Sequence[Notice] = (),
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open {title}")
        self._symbol_grid = symbol_grid
        self._title = title
        self.grid: Grid | None = None
        likely = [Reading(symbol_grid, legend)] if legend else readings_of(symbol_grid)
        likely = likely or [nearest_reading(symbol_grid)]
        self._legends = {each.legend.name: each.legend for each in likely}
        warning = ""
        if strangers := likely[0].strangers:
            warning = (
                f"The legend {likely[0].legend.name} does not know "
                f"{listed(list(map(quoted, strangers)))}. Choose a meaning on the right."
            )
        elif len(likely) > 1:
            warning = f"It can be read as {' or as '.join(self._legends)}."
        for name, other in LEGENDS.items():
            if not Reading(symbol_grid, other).strangers:
                self._legends.setdefault(name, other)
        self.legend = Picker("Legend", {name: name for name in self._legends})
        self.preview = Preview()
        self.facts = label(wrap=True)
        self.notices = label(style="caption", wrap=True)
        self._file_notices = notices
        self.error = label(warning, "error", wrap=True)
        holder = QWidget()
        form = QFormLayout(holder)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Legend", self.legend)
        self.symbols = {
            symbol: Picker(symbol_name(symbol), {tile: tile.name.lower() for tile in Tile})
            for symbol in symbol_grid.symbols
        }
        for symbol, picker in self.symbols.items():
            form.addRow(label(symbol_name(symbol)[:12], "strong"), picker)
            picker.picked.connect(self._show_map)
            for tile in Tile:
                picker.setItemIcon(tile, _swatch(COLOURS[tile]))
        self.controls = {each.name: ParameterControl(each) for each in RULES}
        side = scrolling(column(holder, *self.controls.values(), None, spacing=10))
        side.setFixedWidth(240)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        parts = (
            (row((self.preview, 1), side, spacing=14), 1),
            self.facts,
            self.notices,
            self.error,
            buttons,
        )
        fill(self, column(*parts, margins=(16, 14, 16, 14), spacing=8))
        self.resize(780, 540)
        self.legend.picked.connect(self._show_legend)
        self._show_legend()

    def _reading(self) -> Reading:
        """Return the map as read with the meanings that the user has chosen."""
        meanings = {symbol: picker.value for symbol, picker in self.symbols.items()}
        legend = self._legends[self.legend.value]
        return Reading(self._symbol_grid, replace(legend, symbols={**legend.symbols, **meanings}))

    def _build_grid(self) -> Grid:
        """Return the world as it is read at present, and show the notes on that reading."""
        with collecting_notices() as caveats:
            grid = self._reading().grid(self._title)
        messages = [notice.message for notice in (*self._file_notices, *caveats)]
        self.notices.setText("\n".join(messages))
        self.notices.setHidden(not messages)
        return grid

    def _show_legend(self) -> None:
        legend = self._legends[self.legend.value]
        for symbol, tile in Reading(self._symbol_grid, legend).meanings.items():
            self.symbols[symbol].setCurrentIndex(tile)
        grid = self._build_grid()
        defaults = grid.rules | RunConfig(grid, "sarsa").settings
        for name, control in self.controls.items():
            control.show_value(control.parameter, defaults[name])
        self._show_map()

    def _show_map(self) -> None:
        grid = self._build_grid()
        self.preview.show_map(grid.tiles, self._symbol_grid.edges)
        self.facts.setText(_summary(grid))

    def accept(self) -> None:
        for control in self.controls.values():
            control.editor.editingFinished.emit()
        if all(control.error.isHidden() for control in self.controls.values()):
            rules = {name: control.editor.value for name, control in self.controls.items()}
            suggested = {ANY_METHOD: {"gamma": rules.pop("gamma")}}
            self.grid = self._build_grid().with_changes(suggested=suggested, **rules)
            super().accept()

    def answer(self) -> Grid | None:
        """Run the dialog. Return the grid, or None if it was cancelled."""
        self.exec()
        self.deleteLater()
        return self.grid

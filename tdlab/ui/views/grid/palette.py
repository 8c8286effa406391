"""The grid editor's toolbar: the drawing tools, and what they paint with."""

import numpy as np
from PySide6.QtCore import QLine, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QToolButton, QWidget

from tdlab.core import catalogue
from tdlab.ui.views.grid.jumps import JUMP_COLOUR
from tdlab.ui.views.grid.raster import TILE_COLOURS
from tdlab.ui.views.grid.static_layer import WIND_COLOUR
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker, SegmentedControl, button
from tdlab.ui.widgets.fields import NumberField
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.worlds.finite.grid_editing import (
    ArrowPaint,
    EdgePaint,
    JumpPaint,
    Paint,
    TilePaint,
    WindPaint,
)
from tdlab.worlds.finite.strokes import BOX, BRUSH, FILL, LINE
from tdlab.worlds.finite.tiles import CLIFF_REWARD, DIRECTIONS, Tile

INSPECT = "Inspect"
TOOL_TIPS = {
    INSPECT: "Point at a cell for its values. Drag to pan; the wheel zooms.",
    BRUSH: "Paint by click and drag. Right-drag erases.",
    LINE: "Drag a straight line. Right-drag erases.",
    BOX: "Drag a box. Right-drag erases.",
    FILL: "Fill a region of like cells. A right click erases it.",
}

# The paints that are not tiles. Every other paint has the name of a `Tile`.
THIN_WALL = "Thin wall"
WIND = "Wind"
ARROW = "Arrow"
JUMP = "Jump"
PAINT_TIPS = {
    "Wall": "A cell that cannot be entered",
    THIN_WALL: "A wall between two cells: click an edge, or drag along the lines",
    "Floor": "An ordinary cell",
    "Start": "Each episode begins on one of the starts, drawn at random",
    "Goal": "Gives its reward and ends the episode",
    "Reward": "Gives its reward for every move that ends on it",
    "Cliff": "Gives its reward and sends the agent back to the start; the episode goes on",
    "Hole": "Gives its reward and ends the episode, short of a goal",
    WIND: "Pushes an agent that leaves this cell",
    JUMP: "Drag from one cell to another: every action in the first then leads to the second",
    ARROW: "The fixed policy: the brush points each cell along your drag",
}
DEFAULT_REWARDS = {"Goal": 10.0, "Reward": 1.0, "Cliff": CLIFF_REWARD, "Hole": -10.0, JUMP: 10.0}


class PaletteBar(QWidget):
    """A row of tools and, while a drawing tool is selected, a row of paints below it."""

    commanded = Signal(str)  # the name of a command of the window, to be triggered

    def __init__(self, stage_picker: QWidget) -> None:
        super().__init__()
        self._rewards: dict[str, float | None] = dict(DEFAULT_REWARDS)  # None: the step reward
        self.tools = SegmentedControl(TOOL_TIPS)
        self.tools.hide_first()  # The panel's Done button selects it.
        self.paints = SegmentedControl(PAINT_TIPS, "chip", spacing=0)
        for name, chip in self.paints.buttons.items():
            chip.setIcon(_swatch(name))
            chip.setIconSize(QSize(12, 12))
            chip.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        self.reward = NumberField(catalogue.AMOUNT, "as a step", width=76)
        self.wind_direction = Picker("Direction", {name: name for name in list(DIRECTIONS)[:4]})
        self.wind_direction.setObjectName("small")
        self.wind_strength = NumberField(catalogue.STRENGTH, width=34)
        self._reward_options = row(label("Reward", "caption"), self.reward)
        self._wind_options = row(
            label("Blows", "caption"),
            self.wind_direction,
            label("by", "caption"),
            self.wind_strength,
        )
        self.arrow_direction = Picker("Arrow", {name: name for name in DIRECTIONS})
        self.arrow_direction.setObjectName("small")
        self._arrow_options = row(label("Points", "caption"), self.arrow_direction)
        self._commands = row(
            self._command_button("New…", "Start from an empty grid", "new"),
            self._command_button("Maze…", "Generate a maze", "maze"),
            self._command_button("Resize…", "Change the size", "resize"),
            spacing=0,
        )

        self._paint_row = shrinkable(row(self.paints, None))
        options = self._reward_options, self._wind_options, self._arrow_options
        tool_row = row(self.tools, stage_picker, None, *options, self._commands)
        tool_row.setFixedHeight(27)
        fill(self, column(tool_row, self._paint_row, spacing=4))

        self.reward.entered.connect(self._on_reward_entered)
        self.tools.picked.connect(self._show_options)
        self.paints.picked.connect(self._show_options)
        self._show_options()

    @property
    def is_painting(self) -> bool:
        return self.tools.value != INSPECT

    @property
    def paints_arrows(self) -> bool:
        return self.is_painting and self.paints.value == ARROW

    @property
    def paint(self) -> Paint:
        """The selected paint, with the options that are set for it."""
        name = self.paints.value
        if name == THIN_WALL:
            return EdgePaint()
        if name == ARROW:
            return ArrowPaint(self.arrow_direction.value)
        if name == WIND:
            down, right = DIRECTIONS[self.wind_direction.value]
            strength = self.wind_strength.value
            return WindPaint((down * strength, right * strength))
        reward = self._rewards.get(name)
        if name == JUMP:
            return JumpPaint(reward or 0.0)
        return TilePaint(Tile[name.upper()], np.nan if reward is None else reward)

    def _command_button(self, text: str, tip: str, command: str) -> QToolButton:
        return button(text, tip, lambda: self.commanded.emit(command), "toggle")

    def _on_reward_entered(self, reward: float | None) -> None:
        self._rewards[self.paints.value] = reward

    def _show_options(self) -> None:
        """Show the selected paint's options. If it has none, the commands take their place."""
        name = self.paints.value
        has_reward = self.is_painting and name in self._rewards
        has_wind = self.is_painting and name == WIND
        self._paint_row.setVisible(self.is_painting)
        self._reward_options.setVisible(has_reward)
        self._wind_options.setVisible(has_wind)
        self._arrow_options.setVisible(self.paints_arrows)
        self._commands.setVisible(not (has_reward or has_wind or self.paints_arrows))
        self.reward.setPlaceholderText("0" if name == JUMP else "as a step")
        self.reward.show_value(self._rewards.get(name))


def _swatch(paint_name: str) -> QIcon:
    """Return the icon of a paint's button."""
    other_colours = {
        THIN_WALL: theme.WHITE,
        WIND: WIND_COLOUR,
        ARROW: theme.WHITE,
        JUMP: JUMP_COLOUR,
    }
    colour = other_colours.get(paint_name) or TILE_COLOURS[Tile[paint_name.upper()]]
    swatch = QPixmap(48, 48)
    swatch.fill(Qt.GlobalColor.transparent)
    with QPainter(swatch) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.pen(theme.MUTED, 4))
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(3, 3, 42, 42, 8, 8)
        if paint_name == THIN_WALL:
            painter.fillRect(19, 3, 10, 42, theme.BLACK)
        elif paint_name == "Goal":
            painter.setPen(theme.pen(theme.INK, 8))
            painter.setBrush(QColor(theme.PAPER))
            painter.drawRoundedRect(5, 5, 38, 38, 6, 6)
        elif paint_name == "Cliff":
            painter.drawLines([QLine(8, 28, 28, 8), QLine(20, 40, 40, 20)])
        elif paint_name == ARROW:
            painter.setBrush(QColor(theme.BLACK))
            painter.drawPolygon([QPoint(15, 13), QPoint(36, 24), QPoint(15, 35)])
    return QIcon(swatch)

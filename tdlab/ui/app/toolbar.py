"""The toolbar: one row with the playback buttons, the speed, the timeline and the modes."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from tdlab.explain.position import UNITS, UPDATE
from tdlab.ui.app.speed_control import SpeedControl
from tdlab.ui.app.until_menu import fill_until_menu
from tdlab.ui.session.interaction import DRIVE, GREEDY, PREDICT
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import add_item, button, menu_button
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.ui.widgets.layouts import fill, row
from tdlab.ui.worker.frame import Frame

BUTTON_TEXTS = {"reset": "Reset", "back": "Back", "play": "Play", "step": "Step", "end": "Episode"}


class Toolbar(Panel):
    """Its buttons trigger the window's actions."""

    def __init__(self, session: Session, actions: Mapping[str, QAction], time_bar: QWidget) -> None:
        super().__init__(session)
        self.buttons = {name: _playback_button(name, actions[name]) for name in BUTTON_TEXTS}
        play = self.buttons["play"]
        play.setObjectName("primary")
        play.setFixedWidth(80)
        play.setIconSize(QSize(14, 14))
        play.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.unit = menu_button(
            "", "How far Step and Back go", partial(fill_unit_menu, session=session), "unit"
        )
        self.unit.setAccessibleName("Step by")
        self.until = menu_button(
            "Until",
            "Run flat out until…",
            lambda menu: fill_until_menu(menu, self, session),
            "transport",
        )
        self.speed_control = SpeedControl(session)
        self.speed = self.speed_control.slider
        self.modes = {name: _mode_button(actions[name]) for name in (DRIVE, PREDICT, GREEDY)}
        self.buttons["step"].setObjectName("step")
        content = row(
            self.buttons["reset"],
            self.buttons["back"],
            play,
            row(self.buttons["step"], self.unit, spacing=0),
            self.buttons["end"],
            self.until,
            row(self.speed_control, margins=(8, 0, 0, 0)),
            (time_bar, 1),
            row(*self.modes.values(), spacing=0),
            margins=(8, 1, 6, 4),
            spacing=4,
        )
        fill(self, content)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        session.playback.playing_changed.connect(self._show_play_button)
        self.unit.menu().triggered.connect(self._show_unit)
        self._show_play_button()
        self._show_unit()

    def draw(self, frame: Frame) -> None:
        self.buttons["back"].setEnabled(frame.step > 0)
        self.buttons["end"].setText(frame.unit.title())
        self.modes[DRIVE].setVisible(frame.config.world.program is None)
        self._show_unit()

    def _show_unit(self) -> None:
        """Name the unit of stepping, unless it is the usual one."""
        unit = self.session.playback.unit
        self.unit.setText("▾" if unit == UPDATE else f"by {unit} ▾")

    def _show_play_button(self) -> None:
        name = "pause" if self.session.playback.playing else "play"
        self.buttons["play"].setText(name.title())
        self.buttons["play"].setIcon(theme.icon(name))


def fill_unit_menu(menu: QMenu, session: Session) -> None:
    """Add an item for each distance that Step and Back can go."""
    for unit in UNITS:
        item = add_item(menu, f"Step by {unit}", partial(setattr, session.playback, "unit", unit))
        item.setCheckable(True)
        item.setChecked(unit == session.playback.unit)


def _playback_button(name: str, action: QAction) -> QToolButton:
    tooltip = with_shortcut(action.toolTip(), name)
    return button(BUTTON_TEXTS[name], tooltip, action.trigger, "transport")


def _mode_button(action: QAction) -> QToolButton:
    tool_button = button("", "", lambda: None, "mode")
    tool_button.setDefaultAction(action)
    return tool_button

"""The buttons and keys with which the user chooses the agent's actions."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QToolButton, QWidget

from tdlab.debugger.controls import why_no_driving
from tdlab.ui.panels.diagram_layout import ARROWS
from tdlab.ui.session.interaction import DRIVE
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.keyboard import is_typing
from tdlab.ui.widgets.labels import escape_mnemonics, label
from tdlab.ui.widgets.layouts import box_layout, column, fill, row, shrinkable
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.tiles import EXIT_ACTION

Key = Qt.Key
ACTION_NAMES_BY_KEY: dict[int, tuple[str, ...]] = {
    Key.Key_Up: ("up", "burn"),
    Key.Key_Right: ("right",),
    Key.Key_Down: ("down", "coast"),
    Key.Key_Left: ("left",),
    Key.Key_PageUp: ("up-right",),
    Key.Key_PageDown: ("down-right",),
    Key.Key_End: ("down-left",),
    Key.Key_Home: ("up-left",),
}
DIGIT_KEYS = 9  # the first actions also have the keys 1 to 9
IGNORED_MODIFIERS = Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.ShiftModifier
# By the name of the world's picture, or else by its kind of view.
HINTS = {
    "valley": "←, ↓ and → push the car. A click in the plane puts it there.",
    "lander": "↑ burns and ↓ coasts. A click in the plane puts the lander there.",
    "cart-pole": "← and → push the cart. A click in the plane puts it there.",
    "acrobot": "←, ↓ and → work the motor at the elbow. A click in the plane puts it there.",
    "grid": "Arrow keys or a click on a neighbour move it. A click elsewhere drops it there.",
    "map": "Arrow keys move the point. A click on the map puts it there.",
    "plane": "The keys 1 to 9 take an action. A click in the plane puts the agent there.",
}
DEFAULT_HINT = "The keys 1 to 9 take an action. A click on a state drops it there."


def _can_only_exit(frame: Frame) -> bool:
    """Return whether the agent stands in a grid's goal or hole, and has yet to exit."""
    world = frame.config.world
    names = [world.action_names[action] for action in frame.drivable_actions]
    return world.view_kind == "grid" and names == [EXIT_ACTION]


def _hint(frame: Frame) -> str:
    if _can_only_exit(frame):
        return "The only action here is exit. Any arrow key takes it."
    if frame.explanation and not frame.explanation.has("choose next"):
        return "This step's target waits for A′: your next move."
    world = frame.config.world
    return HINTS.get(world.picture) or HINTS.get(world.view_kind, DEFAULT_HINT)


class DriveBar(QWidget):
    """A button for each legal action. While it is shown, it takes the arrow and digit keys."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._action_names: tuple[str, ...] = ()
        self._must_exit = False
        self.buttons: list[QToolButton] = []
        self._button_row = row(None, spacing=3)
        self.hint = label(style="caption")
        fill(
            self,
            column(
                shrinkable(self._button_row),
                shrinkable(self.hint),
                margins=(10, 2, 8, 2),
                spacing=2,
            ),
        )
        self.hide()

    def draw(self, frame: Frame) -> None:
        driving = DRIVE in self._session.interaction.modes
        if driving != self.isVisible():
            self.setVisible(driving)
            self._capture_keys(driving)
        if not driving:
            return
        objection = why_no_driving(frame.config)
        self._action_names = () if objection else frame.config.world.action_names
        self._must_exit = not objection and _can_only_exit(frame)
        self._show_buttons(frame.drivable_actions)
        self.hint.setText(objection or _hint(frame))

    def _capture_keys(self, capture: bool) -> None:
        app = QApplication.instance()
        assert app is not None
        if capture:
            app.installEventFilter(self)
        else:
            app.removeEventFilter(self)

    def _show_buttons(self, legal_actions: list[int]) -> None:
        for action in range(len(self.buttons), len(self._action_names)):
            self.buttons.append(button("", "", partial(self._session.interaction.drive, action)))
            box_layout(self._button_row).insertWidget(action, self.buttons[action])
        for action, action_button in enumerate(self.buttons):
            action_button.setVisible(action < len(self._action_names) and action in legal_actions)
        for action, name in enumerate(self._action_names):
            text = f"{ARROWS[name]} {name}" if name in ARROWS else name
            self.buttons[action].setText(escape_mnemonics(text))
            self.buttons[action].setToolTip(f"Key {action + 1}" if action < DIGIT_KEYS else "")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if not self.isVisible() or QApplication.activeModalWidget() or is_typing():
            return False
        action = self._action_for(event)
        if action is not None:
            self._session.interaction.drive(action)
        return action is not None

    def _action_for(self, event: QKeyEvent) -> int | None:
        if event.modifiers() & ~IGNORED_MODIFIERS:
            return None
        for name in ACTION_NAMES_BY_KEY.get(event.key(), ()):
            if self._must_exit:  # any arrow key serves, so that the hand can stay on them
                return self._action_names.index(EXIT_ACTION)
            if name in self._action_names:
                return self._action_names.index(name)
        for action in range(min(DIGIT_KEYS, len(self._action_names))):
            if event.text() == str(action + 1):
                return action
        return None

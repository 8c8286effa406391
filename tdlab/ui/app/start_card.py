"""A strip that suggests first steps, until the user takes one or dismisses it."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QWidget

from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import fill, row

SEEN_KEY = "start card seen"


class StartCard(QWidget):
    """Shows a button for each suggestion, with the function that it calls."""

    def __init__(
        self, settings: QSettings, suggestions: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__()
        self._settings = settings
        self.setObjectName("start")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.buttons = {
            text: button(text, "", partial(self._follow, handler))
            for text, handler in suggestions.items()
        }
        content = row(
            label("New here?  Press Space to watch it learn, or:"),
            *self.buttons.values(),
            button(" × ", "Do not show this again", self._dismiss, "toggle"),
            margins=(10, 1, 4, 1),
            spacing=6,
        )
        fill(self, content)
        self._is_wanted = not settings.contains(SEEN_KEY)
        self.setHidden(not self._is_wanted)

    def put_away(self) -> None:
        """Hide the card until the next start."""
        self._is_wanted = False
        self.give_way(True)

    def give_way(self, is_room_needed: bool) -> None:
        """Hide the card for as long as a message needs its room."""
        if is_room_needed and any(each.hasFocus() for each in self.findChildren(QWidget)):
            self.window().setFocus()  # Qt would pass the focus on to Reset.
        self.setVisible(self._is_wanted and not is_room_needed)

    def _dismiss(self) -> None:
        self._settings.setValue(SEEN_KEY, True)
        self.put_away()

    def _follow(self, handler: Callable[[], object]) -> None:
        self._dismiss()
        handler()

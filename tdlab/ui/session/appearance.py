"""The user's choice of theme and notation, which is kept in the settings."""

from typing import cast

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from tdlab.explain.notation import BOOK, GERSTNER, NOTATIONS
from tdlab.ui.widgets import theme

SYSTEM = "As the system"
LIGHT = "Light"
DARK = "Dark"
THEMES = SYSTEM, LIGHT, DARK


class AppearanceSettings(QObject):
    """Emits `changed` when the user chooses, and when the system's colour scheme changes."""

    changed = Signal()

    def __init__(self, parent: QObject, settings: QSettings) -> None:
        super().__init__(parent)
        self._settings = settings
        saved_theme = str(settings.value("theme"))
        self.theme_name = saved_theme if saved_theme in THEMES else SYSTEM
        self.gerstner = settings.value("notation") == "gerstner"  # or else Sutton and Barto's
        self.lesson_notation = ""  # while a lesson has its own, which is not kept in the settings
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._on_color_scheme_changed)

    def resolve(self, zoom: float = 1.0) -> theme.Appearance:
        """Return the appearance that these settings ask for at the moment."""
        dark = self.theme_name == DARK or (self.theme_name == SYSTEM and system_is_dark())
        notation = NOTATIONS.get(self.lesson_notation, GERSTNER if self.gerstner else BOOK)
        return theme.Appearance(dark, notation, zoom)

    def apply(self, zoom: float = 1.0) -> None:
        """Style the application. Panels that exist already keep their colours and symbols."""
        theme.apply(cast(QApplication, QApplication.instance()), self.resolve(zoom))

    def toggle_notation(self) -> None:
        """Switch from the notation on show to the other."""
        self.set_gerstner(self.resolve().notation is not GERSTNER)

    def set_theme(self, name: str) -> None:
        self.theme_name = name
        self._settings.setValue("theme", name)
        self.changed.emit()

    def set_gerstner(self, on: bool) -> None:
        self.gerstner = on
        self.lesson_notation = ""
        self._settings.setValue("notation", "gerstner" if on else "book")
        self.changed.emit()

    def _on_color_scheme_changed(self) -> None:
        self.changed.emit()


def system_is_dark() -> bool:
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark

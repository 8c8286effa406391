"""Puts a lesson's slides on one screen and the presenter's notes on another."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from tdlab.ui.controllers.theme_controller import ThemeController
from tdlab.ui.session.session import Session
from tdlab.ui.slides.notes import NotesWindow
from tdlab.ui.slides.scene import SlideScene


class NotesController(QObject):
    """With two screens, presenting a lesson opens the notes on the primary one.

    With one screen the audience would see them, so they open only on request.
    """

    def __init__(self, window: QWidget, session: Session, themes: ThemeController) -> None:
        super().__init__(window)
        self.notes: NotesWindow | None = None
        self._window = window
        self._state = session.lesson_state
        self._themes = themes
        self._screens: tuple[QScreen, QScreen] | None = None  # of the slides and of the notes
        self._is_swapped = False
        themes.presenting_changed.connect(self._on_presenting_changed)
        self._state.turned.connect(self._on_turned)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.screenRemoved.connect(self._on_screen_removed)

    def toggle_notes(self) -> None:
        if self.notes and self.notes.isVisible():
            self.close_notes()
        elif self._screens:
            self._place_windows()
        else:
            self._notes_window().show()

    def close_notes(self) -> None:
        if self.notes:
            self.notes.close()
            self.notes.deleteLater()
        self.notes = None

    def _notes_window(self) -> NotesWindow:
        self.notes = self.notes or NotesWindow(self._state, self._scene, self._swap_screens)
        self.notes.swap.setVisible(self._screens is not None)
        return self.notes

    def _scene(self) -> SlideScene | None:
        page = self._themes.lesson_page
        return page.view.slide if page else None

    def _on_presenting_changed(self, on: bool) -> None:
        primary = QGuiApplication.primaryScreen()
        # A window that the user has moved to another screen stays there.
        screens = [self._window.screen(), *QGuiApplication.screens()]
        other = next((screen for screen in screens if screen is not primary), None)
        if on and self._state.lesson and other:
            self._screens = (primary, other) if self._is_swapped else (other, primary)
            self._place_windows()
        elif on or self._screens:
            self._screens = None
            self.close_notes()

    def _swap_screens(self) -> None:
        if self._screens:
            self._is_swapped = not self._is_swapped
            self._screens = self._screens[1], self._screens[0]
            self._place_windows()

    def _place_windows(self) -> None:
        assert self._screens is not None
        for window, screen in zip((self._window, self._notes_window()), self._screens, strict=True):
            window.showNormal()  # A window cannot move while it fills a screen.
            window.windowHandle().setScreen(screen)
            window.setGeometry(screen.geometry())
            window.setWindowState(Qt.WindowState.WindowFullScreen)  # This does not activate it.
        self._window.activateWindow()

    def _on_turned(self) -> None:
        if self._state.lesson is None:
            self.close_notes()

    def _on_screen_removed(self, screen: QScreen) -> None:
        """Close the notes, which would now cover the slides."""
        if self._screens and screen in self._screens:
            self._screens = None
            self.close_notes()

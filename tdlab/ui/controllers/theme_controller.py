"""Shows the docks, a presentation or a lesson's page, and rebuilds it when the look changes."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from tdlab.core.panels import STUDY, WORLD
from tdlab.teaching.lessons.lesson import Lesson
from tdlab.ui.docking.default_layouts import BESIDE
from tdlab.ui.docking.dock_manager import DockManager
from tdlab.ui.docking.presentation import NO_PANEL, Presentation, zoom_for
from tdlab.ui.session.appearance import AppearanceSettings
from tdlab.ui.session.session import Session
from tdlab.ui.slides.layout import PANEL_ZOOM
from tdlab.ui.slides.lesson_page import LessonPage
from tdlab.ui.widgets import theme

RETRY_MS = 500


class ThemeController(QObject):
    """Panels take their colours, sizes and symbols when they are built, so each change rebuilds."""

    presenting_changed = Signal(bool)

    def __init__(
        self,
        window: QMainWindow,
        pages: QStackedWidget,
        session: Session,
        docks: DockManager,
        appearance: AppearanceSettings,
        trigger_command: Callable[[str], None],
    ) -> None:
        """`pages` is the window's central widget, to which the other two are added."""
        super().__init__(window)
        self._window = window
        self._pages = pages
        self._session = session
        self._docks = docks
        self._appearance = appearance
        self._trigger_command = trigger_command
        self._windowed_geometry = QByteArray()
        self._lesson: Lesson | None = None  # whose notation has been taken up
        self.is_full_screen = False
        self.lesson_page: LessonPage | None = None  # while it is on show in place of the docks
        appearance.changed.connect(self._on_appearance_changed)

    def present(self, on: bool) -> None:
        """Start or end a full-screen presentation, of a lesson's page or of the panels."""
        if on == self.is_full_screen:
            return
        window = self._window
        self.is_full_screen = on
        if on:
            self._windowed_geometry = window.saveGeometry()
        if self.lesson_page:
            self.lesson_page.set_full_screen(on)
        else:
            self._rebuild(self._panel_to_present() if on else None)
        if on:
            window.showFullScreen()
            window.setGeometry(window.screen().geometry())  # in case there is no window manager
        else:
            window.showNormal()
            window.restoreGeometry(self._windowed_geometry)
        self.presenting_changed.emit(on)

    def toggle_presentation(self) -> None:
        self.present(not self.is_full_screen)

    def follow_lesson(self) -> None:
        """Show the open page, or else the panels, in the notation that the lesson asks for."""
        state = self._session.lesson_state
        if state.lesson is not self._lesson:
            self._lesson = state.lesson
            self._appearance.lesson_notation = state.lesson.notation if state.lesson else ""
        if state.shows_page != bool(self.lesson_page) or self._is_appearance_outdated:
            self._rebuild(self._panel_to_present() if self.is_full_screen else None)

    def close_lesson_page(self) -> None:
        if self.lesson_page:
            self.lesson_page.view.slide.close()
            self._pages.removeWidget(self.lesson_page)
            self.lesson_page.deleteLater()
        self.lesson_page = None

    @property
    def _is_appearance_outdated(self) -> bool:
        return self._appearance.resolve(theme.appearance.zoom) != theme.appearance

    def _on_appearance_changed(self) -> None:
        if QApplication.activeModalWidget():
            # The dialog may belong to a panel, and rebuilding would lose what was typed into it.
            QTimer.singleShot(RETRY_MS, self, self._on_appearance_changed)
        elif self._is_appearance_outdated:
            presentation = self._docks.presentation
            self._rebuild(presentation.chosen if presentation else None)

    def _panel_to_present(self) -> str:
        if page := self._session.lesson_state.page:
            names = list(page.shown)
        else:
            names = [name for name in (STUDY, *BESIDE) if self._docks.cards[name].isVisible()]
        return next((name for name in names if name != WORLD), NO_PANEL)

    def _rebuild(self, presented_panel: str | None) -> None:
        """Build the open page, or else a presentation of this panel, or with None, the docks."""
        docks = self._docks
        shows_page = self._session.lesson_state.shows_page
        zoom = zoom_for(self._window.screen()) if presented_panel else 1.0
        for card in docks.cards.values():
            card.discard()
        # This must precede showing a card, which builds its panel.
        self._appearance.apply(PANEL_ZOOM if shows_page else zoom)
        if docks.presentation:
            self._pages.removeWidget(docks.presentation)
            docks.presentation.deleteLater()
        docks.presentation = None
        self._window.menuBar().setVisible(not presented_panel)
        docks.area.show_floating(not (presented_panel or shows_page))
        if shows_page:
            self._show_lesson_page()
            return
        self.close_lesson_page()
        if presented_panel:
            self._show_presentation(presented_panel, zoom)
        else:
            self._show_docks()

    def _show_lesson_page(self) -> None:
        if self.lesson_page:
            self.lesson_page.view.slide.close()
        page = LessonPage(self._session, self._trigger_command)
        page.set_full_screen(self.is_full_screen)
        # It is queued, since the page is deleted while the other run is still being opened.
        page.view.slide.director.run_replaced.connect(
            self._show_other_run, Qt.ConnectionType.QueuedConnection
        )
        self._pages.setCurrentIndex(self._pages.addWidget(page))
        self.close_lesson_page()
        self.lesson_page = page
        page.setFocus()

    def _show_other_run(self) -> None:
        if self.lesson_page and self.lesson_page.view.slide.director.content is None:
            self._session.lesson_state.show_sandbox(True, has_other_run=True)

    def _show_presentation(self, panel_name: str, zoom: float) -> None:
        docks = self._docks
        presentation = Presentation(
            self._window, self._session, docks.cards, docks.offered_panels, self._leave, zoom
        )
        docks.presentation = presentation
        self._pages.setCurrentIndex(self._pages.addWidget(presentation))
        presentation.choose(panel_name)
        presentation.setFocus()

    def _leave(self) -> None:
        self._trigger_command("present")

    def _show_docks(self) -> None:
        for card in self._docks.cards.values():
            if card.isVisible():
                card.show_content()
        self._window.setFocus()
        self._window.update()

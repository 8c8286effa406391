"""Moves the window between a lesson's page, that page's sandbox, and the user's own layout."""

import json
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from tdlab.core.panels import LESSONS, SETUP, STUDY, WORLD
from tdlab.teaching.lessons.lesson import Page
from tdlab.ui.controllers.theme_controller import ThemeController
from tdlab.ui.docking.default_layouts import BELOW, lesson_layout
from tdlab.ui.docking.dock_manager import DockManager
from tdlab.ui.session.session import Session
from tdlab.ui.slides.director import open_page_run
from tdlab.ui.widgets.panel_state import restore_switches


class LessonController(QObject):
    """Follows `session.lesson_state`, and restores the user's layout when the lesson is closed."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        docks: DockManager,
        theme_controller: ThemeController,
        trigger_command: Callable[[str], None],
    ) -> None:
        super().__init__(parent)
        self.user_layout: str | None = None  # as JSON, while a lesson is open
        self._session = session
        self._docks = docks
        self._theme_controller = theme_controller
        self._trigger_command = trigger_command
        self._page_awaiting_frame: Page | None = None
        session.lesson_state.turned.connect(self._on_turned)
        session.worker.frame_ready.connect(self._on_frame)

    def advance(self, direction: int) -> None:
        """Respond to a presentation remote: go through a lesson, or outside one, step the run."""
        if self._session.lesson_state.lesson:
            self._session.lesson_state.advance(direction)
        else:
            self._session.playback.move(forward=direction > 0)

    def toggle_sandbox(self) -> None:
        state = self._session.lesson_state
        state.show_sandbox(not state.in_sandbox)

    def show_list(self) -> None:
        """Close any lesson, and show the list of all."""
        if self._session.lesson_state.lesson:
            self._session.lesson_state.open(None)
        else:
            self._docks.focus_panel(LESSONS)

    def _on_turned(self) -> None:
        state = self._session.lesson_state
        self._page_awaiting_frame = None
        earlier_view = self._theme_controller.lesson_page
        if state.page:
            self.user_layout = self.user_layout or self._docks.area.saved_layout()
        if state.shows_page:
            for mode in list(self._session.interaction.modes):
                self._trigger_command(mode)  # This turns it off, and unchecks its button.
        elif state.page:
            self._docks.arrange(lesson_layout(state.page.shown))
        else:
            self._restore_user_layout()
        self._theme_controller.follow_lesson()
        lesson_page = self._theme_controller.lesson_page
        if lesson_page and lesson_page is not earlier_view:
            lesson_page.view.setFocus()
        elif state.page and state.in_sandbox:
            self._raise_panels(state.page)

    def _restore_user_layout(self) -> None:
        if self.user_layout:
            self._docks.arrange(json.loads(self.user_layout))
        self.user_layout = None
        # The panel has to show its list of lessons before that can take the focus.
        QTimer.singleShot(0, self, self._focus_list)

    def _focus_list(self) -> None:
        if not self._session.lesson_state.lesson:
            self._docks.focus_panel(LESSONS)

    def _raise_panels(self, page: Page) -> None:
        """Bring the page's panels to the front, unless the user has left it for another run."""
        state = self._session.lesson_state
        self._docks.raise_panel(LESSONS)
        if state.has_other_run:
            self._docks.raise_panel(WORLD)
            return
        if not page.has_run:
            open_page_run(self._session, page, page.stages[0].moment)
        if STUDY not in page.shown:
            self._docks.raise_panel(WORLD)
        for name in reversed(list(page.shown)):  # So of two in one dock, the first is in front.
            self._docks.raise_panel(name)
        if not set(page.shown) & set(BELOW):
            self._docks.cards[BELOW[0]].hide_tab_group()
        self._page_awaiting_frame = page

    def _on_frame(self) -> None:
        """Set the panels' switches, which exist only once the panels have seen the page's world."""
        page = self._page_awaiting_frame
        worker = self._session.worker
        if page is None or not worker.settled or worker.progress:
            return
        self._page_awaiting_frame = None
        cards = self._docks.cards
        symbols = " ".join(slider.parameter.symbol for slider in page.sliders)
        cards[SETUP].content.scroll_to_parameters(symbols)
        for name in dict.fromkeys([WORLD, *page.shown]):
            restore_switches(cards[name].content, page.shown.get(name, ()))

"""Sets the run and the panels up as the open page of a lesson says."""

import json
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from tdlab.core.panels import LESSONS, SETUP, STUDY, WORLD
from tdlab.teaching.lessons.lesson import Page
from tdlab.ui.docking.default_layouts import BELOW, lesson_layout
from tdlab.ui.docking.dock_manager import DockManager
from tdlab.ui.session.document import document_of
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.panel_state import restore_switches


class LessonController(QObject):
    """Follows `session.lesson_state`, and restores the user's layout when the lesson is closed."""

    page_shown = Signal()

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        docks: DockManager,
        trigger_command: Callable[[str], None],
    ) -> None:
        super().__init__(parent)
        self.user_layout: str | None = None  # as JSON, while a lesson's layout replaces it
        self._parent = parent
        self._session = session
        self._docks = docks
        self._trigger_command = trigger_command
        self._lesson_layout: dict | None = None
        self._page_awaiting_frame: Page | None = None
        session.lesson_state.turned.connect(self._on_page_turned)
        session.worker.frame_ready.connect(self._on_frame)

    def advance(self, direction: int) -> None:
        """Respond to a presentation remote: turn the page, or outside a lesson, step the run.

        A page that is being presented reveals its answers one by one before it turns.
        """
        if not self._session.lesson_state.lesson:
            self._session.playback.move(forward=direction > 0)
            return
        presentation = self._docks.presentation
        may_reveal = direction > 0 and presentation and presentation.chosen == LESSONS
        if may_reveal and self._docks.cards[LESSONS].content.reveal_next_answer():
            return
        self._session.lesson_state.turn(direction)

    def _on_page_turned(self) -> None:
        page = self._session.lesson_state.page
        if page is None:
            self._leave_lesson()
            return
        self.user_layout = self.user_layout or self._docks.area.saved_layout()
        layout = lesson_layout(page.shown)
        if layout != self._lesson_layout:
            self._lesson_layout = layout
            self._docks.arrange(layout)
        for mode in list(self._session.interaction.modes):
            self._trigger_command(mode)  # This turns it off, and unchecks its button.
        self._open_run(page)
        self._raise_panels(page)
        self.page_shown.emit()
        self._page_awaiting_frame = page
        self._parent.setFocus()

    def _leave_lesson(self) -> None:
        self._docks.arrange(json.loads(self.user_layout or self._docks.area.saved_layout()))
        self.user_layout = None
        self._lesson_layout = None
        # The panel has to show its list of lessons before that can take the focus.
        QTimer.singleShot(0, self, lambda: self._docks.focus_panel(LESSONS))

    def _open_run(self, page: Page) -> None:
        session = self._session
        timeline = page.timeline()
        document = document_of(page.group_config.world, page.source, page.options)
        newest_world = timeline.future.latest_config.world
        if newest_world is not document.world:  # The page edits its world during the run.
            document = document_of(newest_world, newest_world, {})
        session.runs.open_timeline("turn of the page", document, timeline, page.goal)
        if update := page.stages[0].moment.update:
            session.playback.seek(page.goal.step, update=update - 1)
        session.interaction.pick(page.stages[0].value_ref)
        if page.study:
            session.studies.start(page.study)

    def _raise_panels(self, page: Page) -> None:
        self._docks.raise_panel(LESSONS)
        if STUDY not in page.shown:
            self._docks.raise_panel(WORLD)
        for name in reversed(list(page.shown)):  # So of two in one dock, the first is in front.
            self._docks.raise_panel(name)
        if not set(page.shown) & set(BELOW):
            self._docks.cards[BELOW[0]].hide_tab_group()

    def _on_frame(self) -> None:
        """Set the panels' switches, which exist only once the panels have seen the page's world."""
        page = self._page_awaiting_frame
        worker = self._session.worker
        if page is None or not worker.settled or worker.progress:
            return
        self._page_awaiting_frame = None
        cards = self._docks.cards
        cards[SETUP].content.scroll_to_parameters(page.stages[-1].caption)
        for name in dict.fromkeys([WORLD, *page.shown]):
            restore_switches(cards[name].content, page.shown.get(name, ()))

"""Opens and closes the lesson editor, which stands at the left of the window."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QFileDialog, QMainWindow, QWidget

from tdlab.core.errors import InputError
from tdlab.core.notices import collecting_notices
from tdlab.teaching.lessons.draft import LessonDraft
from tdlab.teaching.lessons.index import SUFFIX
from tdlab.teaching.lessons.templates import NEW_LESSON
from tdlab.ui.controllers.recent_files import RecentFiles
from tdlab.ui.controllers.theme_controller import ThemeController
from tdlab.ui.session.session import Session
from tdlab.ui.slides.editor import LessonEditor

EDITOR_SHARE = 0.4  # of the window's width
NARROWEST_PAGE = 500  # pixels


class LessonEditingController(QObject):
    """The editor steps aside for the sandbox and for a presentation, and ends with its lesson."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        theme_controller: ThemeController,
        recent_files: RecentFiles,
        backups: Path,
    ) -> None:
        super().__init__(window)
        self.editor: LessonEditor | None = None
        self._dock: QDockWidget | None = None
        self._window = window
        self._state = session.lesson_state
        self._theme_controller = theme_controller
        self._recent_files = recent_files
        self._backups = backups
        self._state.turned.connect(self._on_turned)
        theme_controller.presenting_changed.connect(self._show_or_hide)

    def edit_open_lesson(self) -> None:
        """Edit the lesson's file, or a copy of a built-in lesson."""
        lesson = self._state.lesson
        if self.editor:
            self._state.show_sandbox(False)
            self.editor.setFocus()
        elif lesson and lesson.path:
            self._edit(LessonDraft.of_file(lesson.path, self._backups), self._state.number)
        elif lesson:
            self._edit(LessonDraft(lesson.text, None, self._backups), self._state.number)

    def edit_new_lesson(self) -> None:
        if self.finish():
            self._edit(LessonDraft(NEW_LESSON, None, self._backups))

    def choose_and_edit(self) -> None:
        """Edit a file, which may have errors that keep it from opening."""
        start = str(self._recent_files.folder())
        filters = f"Lessons (*{SUFFIX});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self._window, "Edit a lesson", start, filters)
        if name and self.finish():
            self._edit(LessonDraft.of_file(Path(name), self._backups))

    def finish(self) -> bool:
        """Close any editor. Return False if the user keeps it open."""
        return self.editor is None or self.editor.finish()

    def back_up(self) -> None:
        """Keep the latest keystrokes, when the window closes without asking."""
        if self.editor:
            self.editor.stop_following()  # The preview would open a page in a closed window.
            with suppress(InputError):
                self.editor.draft.back_up(self.editor.source.text)

    def _edit(self, draft: LessonDraft, page_index: int = 0) -> None:
        self._theme_controller.present(False)
        self._state.show_sandbox(False)
        self.editor = LessonEditor(self._state, draft, self._recent_files.folder())
        self.editor.finished.connect(self._remove_editor)
        self._dock = QDockWidget("Lesson editor", self._window)
        self._dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self._dock.setTitleBarWidget(QWidget())
        self._dock.setWidget(self.editor)
        self._show_or_hide()
        self._window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self._dock)
        width = round(EDITOR_SHARE * self._window.width())
        self._window.resizeDocks([self._dock], [width], Qt.Orientation.Horizontal)
        self.editor.setFocus()
        self.editor.go_to_page(page_index)

    def _remove_editor(self) -> None:
        editor, dock = self.editor, self._dock
        assert editor is not None and dock is not None
        self.editor = self._dock = None
        self._window.removeDockWidget(dock)
        dock.deleteLater()
        self._show_or_hide()
        draft, state = editor.draft, self._state
        if draft.path:
            self._recent_files.add(draft.path)
        if (
            state.lesson is editor.shown_lesson
            and state.lesson
            and draft.is_modified(state.lesson.text)
        ):
            # The page must not go on showing edits that were discarded.
            lesson = None
            with suppress(InputError), collecting_notices():
                lesson = draft.parse(draft.saved_text)
            state.open(lesson, min(state.number, len(lesson.pages) - 1) if lesson else 0)

    def _show_or_hide(self) -> None:
        has_room = not (self._state.in_sandbox or self._theme_controller.is_full_screen)
        is_shown = self._dock is not None and has_room
        # The panels need more width than a page does. A minimum of 0 leaves it to them.
        if pages := self._window.centralWidget():
            pages.setMinimumWidth(NARROWEST_PAGE if is_shown else 0)
        if self._dock:
            self._dock.setVisible(is_shown)

    def _on_turned(self) -> None:
        if self.editor:
            self._show_or_hide()
            QTimer.singleShot(0, self, self._finish_if_lesson_was_left)

    def _finish_if_lesson_was_left(self) -> None:
        editor = self.editor
        if editor and self._state.lesson is not editor.shown_lesson and not editor.finish():
            self._state.open(editor.shown_lesson)

"""The pane in which an author edits a lesson's text, beside the page itself."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QListWidget, QMenu, QWidget

from tdlab.core.errors import InputError
from tdlab.core.notices import collecting_notices
from tdlab.io.text.fields import version_of
from tdlab.teaching.lessons import outline
from tdlab.teaching.lessons.draft import LessonDraft
from tdlab.teaching.lessons.index import SUFFIX
from tdlab.teaching.lessons.lesson import Lesson, Page
from tdlab.teaching.lessons.templates import PAGE_TEMPLATES
from tdlab.ui.dialogs import prompts
from tdlab.ui.session.lesson_state import LessonState
from tdlab.ui.widgets.buttons import add_item, button, menu_button
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.ui.widgets.source_editor import SourceEditor

TYPING_PAUSE = 400  # milliseconds after the last key, at which the preview follows
PAGE_LIST_HEIGHT = 130
FORMAT_1_NOTE = "These pages need format 2, and this lesson is in format 1."


class LessonEditor(QWidget):
    """Opens the lesson anew after each pause in typing, so that the window's page follows the text.

    While the text has an error, the window keeps the last lesson that had none.
    """

    finished = Signal()

    def __init__(self, state: LessonState, draft: LessonDraft, folder: Path) -> None:
        """`folder` is where the dialog for a lesson's first save starts."""
        super().__init__()
        self.draft = draft
        self.shown_lesson = state.lesson  # the one that this editor has last put in the window
        self._state = state
        self._folder = folder
        self._lesson: Lesson | None = None  # that the text stands for, unless it has an error
        self._parsed_text = ""
        self._error_line: int | None = None
        self._followed_line = 0  # where the cursor stood when the preview last followed it
        self._timer = QTimer(self, singleShot=True, interval=TYPING_PAUSE)
        self._create_widgets()
        self.source.textChanged.connect(self._on_text_changed)
        self.source.cursorPositionChanged.connect(self._timer.start)
        self._timer.timeout.connect(self.follow_text)
        self.pages.currentRowChanged.connect(self.go_to_page)
        self.pages.model().rowsMoved.connect(self._on_page_dragged)
        state.turned.connect(self._follow_window)
        if recovered := draft.recovered_text():
            self.source.replace_text(recovered)
            self.source.go_to_line(0)
            self.recovery_note.show()

    def _create_widgets(self) -> None:
        self.source = SourceEditor(self.draft.saved_text)
        self.source.setAccessibleName("The lesson's text")
        self.pages = QListWidget()
        self.pages.setAccessibleName("Pages")
        self.pages.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.pages.setFixedHeight(PAGE_LIST_HEIGHT)
        self.message = label(style="error", wrap=True)
        self.recovery_note = label("Your unsaved edits are back. Undo returns to the saved text.")
        self.recovery_note.hide()
        self.title = label(style="strong")
        self.buttons = {
            text: button(text, tooltip, handler, "")
            for text, tooltip, handler in (
                ("Save", "Save the lesson", self.save),
                ("Save as…", "Save it under another name", partial(self.save, choose_path=True)),
                ("Show the line", "Go to the line that has the error", self._go_to_error),
                ("Move up", "Move the page up. It can also be dragged", partial(self._shift, -1)),
                ("Move down", "Move the page down", partial(self._shift, 1)),
                ("Delete", "Delete the page. Undo brings it back", self._delete_page),
                ("Done", "Close the editor", self.finish),
            )
        }
        by_text = self.buttons
        self.add_button = menu_button("Add a page", "Add one after this", self._list_templates, "")
        page_buttons = self.add_button, by_text["Move up"], by_text["Move down"], by_text["Delete"]
        content = column(
            row((shrinkable(self.title), 1), by_text["Save"], by_text["Save as…"], by_text["Done"]),
            self.recovery_note,
            (self.source, 1),
            row((self.message, 1), by_text["Show the line"]),
            row((self.pages, 1), column(*page_buttons, None, spacing=3)),
            margins=(8, 6, 4, 8),
        )
        fill(self, content)
        self.setFocusProxy(self.source)

    # Following the text

    def _on_text_changed(self) -> None:
        self._timer.start()
        self._show_title()

    def _show_title(self) -> None:
        mark = " •" if self.draft.is_modified(self.source.text) else ""
        self.title.setText(f"{self.draft.name}{mark}")

    def follow_text(self) -> None:
        """Back the text up, read it if it has changed, and preview the stage at the cursor."""
        self._timer.stop()
        text = self.source.text
        index = outline.page_at(text, self.source.line)
        if text != self._parsed_text:
            self._parsed_text = text
            self._read(text)
        self._show_title()
        self._list_pages(text, index)
        lesson, state = self._lesson, self._state
        if lesson is None:
            return
        index = min(index, len(lesson.pages) - 1)
        stage = self._stage_to_show(lesson.pages[index], index)
        focused = self.window().focusWidget()
        if lesson is not state.lesson or index != state.number:
            self.shown_lesson = lesson
            state.open(lesson, index, stage)
        elif stage != state.stage_number:
            state.go_to_stage(stage)
        if focused and self.isAncestorOf(focused):
            focused.setFocus()  # A page takes the focus when it changes.

    def stop_following(self) -> None:
        """Drop the preview that is due after the latest keystroke."""
        self._timer.stop()

    def _stage_to_show(self, page: Page, index: int) -> int:
        """Keep the stage that the user has clicked to, until the cursor goes into another."""
        state, line = self._state, self.source.line
        has_moved, self._followed_line = line != self._followed_line, line
        at_cursor = page.stages_at(line + 1)
        is_same_page = state.lesson is not None and index == state.number
        if is_same_page and (not has_moved or state.stage_number in at_cursor):
            return min(state.stage_number, len(page.stages) - 1)
        return at_cursor[0]

    def _follow_window(self) -> None:
        """Take the cursor to the page that the user has turned to."""
        state, text = self._state, self.source.text
        is_current = state.lesson is not None and state.lesson.text == text
        if is_current and state.number != outline.page_at(text, self.source.line):
            self.go_to_page(state.number)

    def _read(self, text: str) -> None:
        """Parse the text, and show its error or else what the reader has to report."""
        messages = []
        try:
            self.draft.back_up(text)
        except InputError as error:
            messages.append(f"Save soon, since your edits have no backup. {error}")
        self._lesson = self._error_line = None
        try:
            with collecting_notices() as notices:
                self._lesson = self.draft.parse(text)
            messages += [notice.message for notice in notices[: prompts.MAX_NOTICES_SHOWN]]
        except InputError as error:
            messages.append(str(error))
            if line := re.search(r", line (\d+):", str(error)):
                self._error_line = int(line[1]) - 1
        self.source.mark_error(self._error_line)
        self.message.setText("\n".join(messages))
        self.buttons["Show the line"].setVisible(self._error_line is not None)

    def _go_to_error(self) -> None:
        self.source.go_to_line(self._error_line or 0)
        self.source.setFocus()

    # Pages

    def _list_pages(self, text: str, index: int) -> None:
        titles = [f"{n}   {span.title}" for n, span in enumerate(outline.page_spans(text), 1)]
        with QSignalBlocker(self.pages):
            if titles != [self.pages.item(each).text() for each in range(self.pages.count())]:
                self.pages.clear()
                self.pages.addItems(titles)
            self.pages.setCurrentRow(index)
        self.buttons["Move up"].setEnabled(index > 0)
        self.buttons["Move down"].setEnabled(index < len(titles) - 1)
        self.buttons["Delete"].setEnabled(len(titles) > 1)

    def go_to_page(self, index: int) -> None:
        spans = outline.page_spans(self.source.text)
        if 0 <= index < len(spans):
            self.source.go_to_line(spans[index].start)
            self._followed_line = self.source.line
        self.follow_text()

    def _edit_pages(self, change: Callable[[str, int], tuple[str, int]]) -> None:
        """`change` takes the text and the index of the page at the cursor, and returns new ones."""
        text = self.source.text
        text, index = change(text, outline.page_at(text, self.source.line))
        self.source.replace_text(text)
        self.go_to_page(index)

    def _move_page(self, index: int, new_index: int) -> None:
        if 0 <= min(index, new_index) <= max(index, new_index) < self._page_count:
            self._edit_pages(
                lambda text, _: (outline.with_page_moved(text, index, new_index), new_index)
            )

    @property
    def _page_count(self) -> int:
        return len(outline.page_spans(self.source.text))

    def _shift(self, direction: int) -> None:
        index = outline.page_at(self.source.text, self.source.line)
        self._move_page(index, index + direction)

    def _on_page_dragged(self, _parent: object, row: int, _end: int, _to: object, gap: int) -> None:
        # The list is rebuilt only after Qt has finished the drop.
        QTimer.singleShot(0, self, partial(self._move_page, row, gap - (gap > row)))

    def _delete_page(self) -> None:
        if self._page_count > 1:
            self._edit_pages(lambda text, at: (outline.without_page(text, at), max(at - 1, 0)))

    def _list_templates(self, menu: QMenu) -> None:
        why_not = FORMAT_1_NOTE if version_of(self.source.text, "lesson") == 1 else ""
        for name, page in PAGE_TEMPLATES.items():
            add_item(menu, name, partial(self.add_page, page), why_not)

    def add_page(self, page: str) -> None:
        self._edit_pages(lambda text, at: (outline.with_page_added(text, at + 1, page), at + 1))
        self.source.setFocus()

    # Saving

    def save(self, choose_path: bool = False) -> bool:
        """Save the text, and return whether that was done."""
        path = self.draft.path
        if path and not choose_path and self.draft.has_changed_on_disk():
            question = f"Another program has changed {path.name} since it was opened here."
            keeps_both = prompts.ask(self, question, "Save under another name", "Replace", "Cancel")
            if keeps_both is None:
                return False
            choose_path = keeps_both
        if path is None or choose_path:
            proposed = path or self._folder / f"lesson{SUFFIX}"
            path = prompts.ask_save_path(self, "Save the lesson", proposed, f"Lessons (*{SUFFIX})")
        if path is None:
            return False
        try:
            self.draft.save(self.source.text, path)
        except InputError as error:
            prompts.show_message(self, str(error))
            return False
        self.recovery_note.hide()
        self._parsed_text = ""  # In another folder, the files that it names are other ones.
        self.follow_text()
        return True

    def finish(self) -> bool:
        """Ask about any unsaved edits, and return whether the editor may go."""
        if self.draft.is_modified(self.source.text):
            self._read(self.source.text)
            question = "The lesson has unsaved edits."
            saves = prompts.ask(self, question, "Save", "Discard", "Cancel")
            if saves is None or (saves and not self.save()):
                return False
        self._timer.stop()
        self.draft.discard_backup()
        self.finished.emit()
        return True

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            # Apart from the function keys, the window's shortcuts must not act while one types.
            key = cast(QKeyEvent, event).key()
            event.setAccepted(not Qt.Key.Key_F1 <= key <= Qt.Key.Key_F12)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Save):
            self.save()
        elif event.matches(QKeySequence.StandardKey.Undo):
            self.source.undo()
        else:
            super().keyPressEvent(event)

"""What the window shows in place of its docks while a lesson's page is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from tdlab.ui.panels.preparation_bar import PreparationBar
from tdlab.ui.session.session import Session
from tdlab.ui.slides.view import SlideView
from tdlab.ui.widgets.buttons import Picker, add_item, button, menu_button
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.ui.widgets.labels import label, rule
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.ui.widgets.rich_text import plain_text

# The commands under More, by their names. The menu bar is hidden while a page is on show.
MORE_COMMANDS = {
    "notes": "Presenter notes",
    "handout": "Write a handout…",
    "edit lesson": "Edit this lesson",
}


def _list_commands(trigger_command: Callable[[str], None], menu: QMenu) -> None:
    for name, title in MORE_COMMANDS.items():
        add_item(menu, title, partial(trigger_command, name))


class LessonPage(QWidget):
    """The slide, under a thin bar that leads to other pages, to the sandbox and to full screen."""

    def __init__(self, session: Session, trigger_command: Callable[[str], None]) -> None:
        super().__init__()
        state = self._lesson_state = session.lesson_state
        self.view = SlideView(session)
        self.back = button("‹ Lessons", "Close this lesson", partial(state.open, None), "link")
        self.title = label(style="strong")
        self.page_picker = Picker("Page")
        self.page_picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.page_picker.setMaximumWidth(340)
        self.previous = button(
            "  ‹  ", with_shortcut("One click back", "previous page"), partial(state.advance, -1)
        )
        self.next = button(
            " Next  › ", with_shortcut("One click on", "next page"), partial(state.advance, 1)
        )
        self.sandbox = button(
            "Sandbox",
            with_shortcut("Explore this page's run with all panels and tools", "sandbox"),
            partial(state.show_sandbox, True),
        )
        toggle_full_screen = partial(trigger_command, "present")
        self.present = button(
            "Present", with_shortcut("Full screen", "present"), toggle_full_screen
        )
        self.preparation_bar = PreparationBar(session)
        self.more = menu_button(
            "More",
            "Notes, a handout and the editor",
            partial(_list_commands, trigger_command),
            "small",
        )
        self.tools = row(self.more, self.sandbox, self.present)
        # In a narrow window the titles give way, and the buttons do not.
        self.title.setMinimumWidth(1)
        self.page_picker.setMinimumWidth(60)
        self.tools.setMinimumWidth(self.tools.sizeHint().width())
        self.bar = column(
            row(
                self.back,
                self.title,
                self.page_picker,
                (shrinkable(self.preparation_bar), 1),
                self.tools,
                self.previous,
                self.next,
                margins=(12, 3, 8, 3),
                spacing=10,
            ),
            rule(),
            spacing=0,
        )
        fill(self, column(self.bar, (self.view, 1), spacing=0))
        self.setFocusProxy(self.view)
        self._escape = QShortcut(QKeySequence(Qt.Key.Key_Escape), self, toggle_full_screen)
        self.page_picker.picked.connect(self._on_page_picked)
        state.turned.connect(self._show_position)
        state.staged.connect(self._show_position)
        self._show_position()

    def set_full_screen(self, on: bool) -> None:
        """Show only the slide, or the bar too."""
        self.bar.setVisible(not on)
        self._escape.setEnabled(on)
        self.view.set_full_screen(on)

    def _on_page_picked(self, number: int) -> None:
        self._lesson_state.open(self._lesson_state.lesson, number)

    def _show_position(self) -> None:
        state = self._lesson_state
        lesson, page = state.lesson, state.page
        if lesson is None or page is None:
            return
        self.title.setText(
            self.title.fontMetrics().elidedText(lesson.title, Qt.TextElideMode.ElideRight, 300)
        )
        titles = {
            number: f"{number + 1}  {plain_text(each.title)}"
            for number, each in enumerate(lesson.pages)
        }
        self.page_picker.offer(titles, state.number)
        is_first = state.number == state.stage_number == 0
        is_last = (state.number + 1, state.stage_number + 1) == (len(titles), len(page.stages))
        self.previous.setEnabled(not is_first or bool(state.neighbour(-1)))
        self.next.setEnabled(not is_last or bool(state.neighbour(1)))
        self.next.setText(" Next lesson  › " if is_last and self.next.isEnabled() else " Next  › ")
        self.view.setFocus()

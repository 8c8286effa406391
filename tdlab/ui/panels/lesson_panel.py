"""The Lessons panel: the list of lessons, or in a page's sandbox, the way back to that page."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from tdlab.teaching.lessons.facts import fill_in
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.panels.preparation_bar import PreparationBar
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import ActivateOnEnter, button
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.ui.widgets.layouts import column, fill, row, scrolling
from tdlab.ui.widgets.rich_text import to_html

NAME_ROLE = Qt.ItemDataRole.UserRole
READINESS_MARKS = {  # an icon and a description, by whether a lesson is ready
    True: ("ready", "Ready: no page has to wait for compiling"),
    False: ("not-ready", "Opens now, but some pages will be slow until they are compiled"),
    None: ("not-ready", ""),  # not yet known
}


class LessonPanel(QWidget):
    """Lists the lessons by lecture. While one is open, it has the words of the current stage."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lesson_state = session.lesson_state
        self.list = QListWidget()
        self._stack = QStackedWidget()
        self._fill_list()
        self.back = button(
            "‹ Lessons", "Close this lesson", lambda: self._lesson_state.open(None), "link"
        )
        self.to_page = button(
            "Back to the page",
            with_shortcut("Set the page up again. Undo brings your experiments back", "sandbox"),
            partial(self._lesson_state.show_sandbox, False),
        )
        self.words = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
        heading = row(self.back, None, self.to_page, margins=(12, 6, 10, 0))
        words = scrolling(column(self.words, margins=(12, 4, 10, 6)))
        self._stack.addWidget(self.list)
        self._stack.addWidget(column(heading, (words, 1), spacing=2))
        self.preparation_bar = PreparationBar(session)
        fill(self, column((self._stack, 1), self.preparation_bar, spacing=0))
        session.preparation.changed.connect(self._show_readiness)
        self._lesson_state.turned.connect(self._show_page)
        self._show_readiness()
        self._show_page()

    def _fill_list(self) -> None:
        self.list.setWordWrap(True)
        self.list.setIconSize(QSize(12, 12))
        ActivateOnEnter(self.list)
        self.list.setObjectName("lessons")
        self.list.setAccessibleName("Lessons")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for lecture, group in groupby(lessons().items(), key=lambda each: each[1].lecture):
            heading = QListWidgetItem(lecture, self.list)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(theme.text_font(11, True))
            heading.setForeground(theme.brush(theme.ACCENT))
            for name, listed in group:
                QListWidgetItem(listed.title, self.list).setData(NAME_ROLE, name)
        for signal in self.list.itemClicked, self.list.itemActivated:
            signal.connect(self._on_item)

    def _show_readiness(self) -> None:
        """Tick the lessons that are ready. The others get an empty circle."""
        ready = self._session.preparation.readiness.built_in
        for index in range(self.list.count()):
            item = self.list.item(index)
            name = item.data(NAME_ROLE)
            if name is None:  # a lecture's heading
                continue
            mark, description = READINESS_MARKS[ready.get(name)]
            item.setIcon(theme.icon(mark))
            item.setToolTip(description)
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, description)

    def _on_item(self, item: QListWidgetItem) -> None:
        if item.data(NAME_ROLE) and not self._lesson_state.lesson:
            # Opening a page deletes this panel, which must first be done with the click.
            open_lesson = partial(self._lesson_state.open, find_lesson(item.data(NAME_ROLE)))
            QTimer.singleShot(0, self, open_lesson)

    def _show_page(self) -> None:
        page, stage = self._lesson_state.page, self._lesson_state.stage
        self._stack.setCurrentIndex(0 if page is None else 1)
        if page and stage:
            # The page's numbers would soon be out of date here, where the run moves on.
            texts = [fill_in(text, lambda *_: "…") for text in stage.words[:2]]
            self.words.setText(to_html("\n\n".join([f"### {page.title}", *texts])))

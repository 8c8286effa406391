"""The Lessons panel: the list of lessons, or the open page with its questions."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from tdlab.teaching.lessons.facts import facts_in
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.lesson import LessonQuestion, Page
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.panels.preparation_bar import PreparationBar
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import ActivateOnEnter, button
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling, shrinkable
from tdlab.ui.worker.queries import LessonAnswerQuery

NAME_ROLE = Qt.ItemDataRole.UserRole
READINESS_MARKS = {  # an icon and a description, by whether a lesson is ready
    True: ("ready", "Ready: no page has to wait for compiling"),
    False: ("not-ready", "Opens now, but some pages will be slow until they are compiled"),
    None: ("not-ready", ""),  # not yet known
}


def needs_the_study(question: LessonQuestion) -> bool:
    return any(fact.is_about_study for fact in facts_in(question.answer))


def _paragraph(text: str, style: str = "prose") -> QLabel:
    widget = label(theme.appearance.notation.prose(text), style, wrap=True)
    shrinkable(widget)
    policy = widget.sizePolicy()
    policy.setHeightForWidth(True)
    widget.setSizePolicy(policy)
    return widget


class QuestionCard(QWidget):
    """A question, with a link that reveals its answer."""

    answer_shown = Signal()

    def __init__(self, quiz: LessonQuestion, reveal: Callable[["QuestionCard"], None]) -> None:
        super().__init__()
        self.quiz = quiz
        self.answer = _paragraph("", "answer")
        self.reveal = button(
            "Show the answer",
            "Worked out now, from this page as it was written",
            lambda: reveal(self),
            "link",
        )
        self.reveal.setVisible(bool(quiz.answer))
        self.answer.hide()
        fill(
            self,
            column(
                label("Question", "cue"),
                _paragraph(quiz.question),
                row(self.reveal, None),
                self.answer,
                spacing=3,
            ),
        )

    def show_answer(self, text: str) -> None:
        self.reveal.hide()
        self.answer.setText(theme.appearance.notation.prose(text))
        self.answer.show()
        self.answer_shown.emit()


class LessonPanel(QWidget):
    """Shows the lessons. An answer is computed by the worker only when it is revealed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lesson_state = session.lesson_state
        self.cards: list[QuestionCard] = []
        self._pending: list[QuestionCard] = []  # revealed, and waiting for their answers in turn
        self.list = QListWidget()
        self._stack = QStackedWidget()
        self._area = scrolling(QWidget())
        self._fill_list()
        self.back = button(
            "‹ Lessons", "Close this lesson", lambda: self._lesson_state.open(None), "link"
        )
        self.restore = button(
            "Restore this page",
            "Set the page up again. Undo brings your experiments back",
            partial(self._lesson_state.turn, 0),
            "link",
        )
        self.previous = button(
            "  ‹  ",
            with_shortcut("The page before", "previous page"),
            partial(self._lesson_state.turn, -1),
        )
        self.next = button(
            " Next  › ",
            with_shortcut("The next page", "next page"),
            partial(self._lesson_state.turn, 1),
        )
        self.place = label(style="caption", wrap=True)
        footer = row(
            self.restore, None, self.previous, self.next, margins=(12, 2, 10, 4), spacing=2
        )
        heading = row(self.back, (shrinkable(self.place), 1), margins=(12, 6, 10, 0), spacing=10)
        self._stack.addWidget(self.list)
        self._stack.addWidget(column(heading, (self._area, 1), footer, spacing=2))
        self.preparation_bar = PreparationBar(session)
        fill(self, column((self._stack, 1), self.preparation_bar, spacing=0))
        session.preparation.changed.connect(self._show_readiness)
        self._lesson_state.turned.connect(self._show_page)
        session.queries.answered.connect(self._on_answer)
        session.studies.changed.connect(self._request_answer)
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
            self._lesson_state.open(find_lesson(item.data(NAME_ROLE)))

    def _show_page(self) -> None:
        lesson = self._lesson_state.lesson
        page = self._lesson_state.page
        number = self._lesson_state.number
        self._stack.setCurrentIndex(0 if page is None else 1)
        self._pending = []
        self._request_answer()
        if lesson and page:
            self.place.setText(f"{number + 1} of {len(lesson.pages)}  ·  {lesson.title}")
            self.previous.setEnabled(number > 0 or bool(self._lesson_state.neighbour(-1)))
            last = number + 1 == len(lesson.pages)
            self.next.setEnabled(not last or bool(self._lesson_state.neighbour(1)))
            self.next.setText(" Next lesson  › " if last else " Next  › ")
            self._area.setWidget(self._page_widget(page))

    def _page_widget(self, page: Page) -> QWidget:
        parts: list[QWidget] = [_paragraph(page.title, "headline")]
        parts += map(_paragraph, dict.fromkeys(stage.caption for stage in page.stages))
        self.cards = [QuestionCard(quiz, self._reveal) for quiz in page.questions]
        for card in self.cards:
            card.answer_shown.connect(partial(self._scroll_to, card))
        return column(*parts, *self.cards, None, margins=(12, 4, 10, 6), spacing=10)

    def _scroll_to(self, card: QuestionCard) -> None:
        """Scroll an answer into view, after a delay in which it is laid out."""
        QTimer.singleShot(20, card, lambda: self._area.ensureWidgetVisible(card.answer, 0, 8))

    def reveal_next_answer(self) -> bool:
        """Reveal the first hidden answer. Return whether there was one."""
        card = next(
            (each for each in self.cards if each.quiz.answer and each.answer.isHidden()), None
        )
        if card:
            self._reveal(card)
        return card is not None

    def _reveal(self, card: QuestionCard) -> None:
        card.show_answer("Working it out…")
        self._pending.append(card)
        page = self._lesson_state.page
        if page and page.study and needs_the_study(card.quiz):
            self._session.studies.start(page.study)
        self._request_answer()

    def _request_answer(self) -> None:
        """Ask for the first pending answer, once any study that it needs is complete."""
        page = self._lesson_state.page
        studies = self._session.studies
        query = None
        if page and self._pending:
            quiz = self._pending[0].quiz
            is_page_study = studies.study is page.study
            results = studies.complete if is_page_study and needs_the_study(quiz) else None
            if results or not needs_the_study(quiz):
                query = LessonAnswerQuery(page, quiz, results)
            elif not (is_page_study and studies.busy):
                card = self._pending.pop(0)
                card.show_answer("This needs the page's study, which was stopped.")
                card.reveal.show()
        self._session.queries.ask(LessonAnswerQuery, query)

    def _on_answer(self, kind: type) -> None:
        if (
            kind is LessonAnswerQuery
            and self._pending
            and LessonAnswerQuery in self._session.queries.answers
        ):
            self._pending.pop(0).show_answer(str(self._session.queries.answers[LessonAnswerQuery]))
            self._session.queries.ask(LessonAnswerQuery, None)
            self._request_answer()

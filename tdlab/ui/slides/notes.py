"""The window that only the presenter sees."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QElapsedTimer, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from tdlab.teaching.lessons.facts import FACT
from tdlab.teaching.lessons.handout import quizzes_in
from tdlab.ui.session.lesson_state import LessonState
from tdlab.ui.slides import layout
from tdlab.ui.slides.scene import SlideScene
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.ui.widgets.rich_text import draw_text, fitted_size

LARGEST_FONT = 28
GAP = 24
SLIDE_SHARE = 0.45  # of the width
REFRESH_INTERVAL = 500  # milliseconds; the clock and the picture of a run that plays follow at this


def coming_next(state: LessonState) -> str:
    """Say in Markdown what the next click brings."""
    assert state.lesson is not None and state.page is not None
    stages = state.page.stages
    if state.stage_number + 1 == len(stages):
        later_pages = state.lesson.pages[state.number + 1 :]
        return f"the page “{later_pages[0].title}”" if later_pages else "the end of the lesson"
    now, then = stages[state.stage_number : state.stage_number + 2]
    new_words = [new for old, new in zip(now.words, then.words, strict=True) if new and new != old]
    if then.is_answered and not now.is_answered:
        return "the answer"
    return " ".join(new_words) or "more of the figure"


class NotesCanvas(QWidget):
    """The slide as the audience sees it, what comes next, and the notes."""

    def __init__(self, state: LessonState, scene: Callable[[], SlideScene | None]) -> None:
        super().__init__()
        self._state = state
        self._scene = scene
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def texts(self) -> tuple[str, str]:
        """Return the notes and the line on the next click, both in Markdown."""
        scene = self._scene()
        content = scene.content if scene else None
        if content is None or not self._state.shows_page:
            return "The notes return with the lesson's page.", ""
        # A note stays until a later stage of its page brings another.
        earlier = content.page.stages[: self._state.stage_number + 1]
        notes = next((stage.notes for stage in reversed(earlier) if stage.notes), "")
        stage = content.stage
        if stage.question and stage.question.answer and not stage.is_answered:
            answer = content.fill(stage.question.answer, stage.question.moment)
            notes = f"**Answer:** {answer}\n\n{notes}"
        for quiz in quizzes_in(stage):
            statements = enumerate(quiz.options.statements, 1)
            true = ", ".join(str(number) for number, each in statements if each.is_true)
            notes = f"**True:** {true or 'none'}\n\n{notes}"
        upcoming = FACT.sub("…", coming_next(self._state))
        return content.fill(notes) or "*This page has no notes.*", f"**Next:** {upcoming}"

    def paintEvent(self, event: QPaintEvent) -> None:
        notes, upcoming = self.texts()
        width = SLIDE_SHARE * self.width()
        slide = QRectF(1, 1, width, width * layout.HEIGHT / layout.WIDTH)
        below = QRectF(0, slide.bottom() + GAP, width, self.height() - slide.bottom() - GAP)
        beside = QRectF(width + GAP, 0, self.width() - width - GAP, self.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if scene := self._scene():
                scene.render(painter, slide, layout.SLIDE)
            painter.setPen(theme.RULE)
            painter.drawRect(slide)
            draw_text(painter, below, upcoming, fitted_size(upcoming, below, 20), theme.MUTED)
            draw_text(painter, beside, notes, fitted_size(notes, beside, LARGEST_FONT))


class NotesWindow(QWidget):
    """It never takes the keyboard, so a presentation remote keeps acting on the slide."""

    def __init__(
        self,
        state: LessonState,
        scene: Callable[[], SlideScene | None],
        swap_screens: Callable[[], None],
    ) -> None:
        # It has no parent, since a child window would stay in front of the presentation.
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setWindowTitle("Presenter notes — tdlab")
        self._state = state
        self._elapsed = QElapsedTimer()
        self._elapsed.start()
        self.canvas = NotesCanvas(state, scene)
        self.position = label()
        self.clock = button("", "The time so far. Click to start again", self._restart_clock, "")
        self.swap = button("Swap screens", "Show the slides on this screen", swap_screens, "")
        self.back = button("‹ Back", "One click back", partial(state.advance, -1), "")
        self.next = button("Next ›", "One click on", partial(state.advance, 1), "")
        bar = row((shrinkable(self.position), 1), self.clock, self.swap, self.back, self.next)
        bar.setStyleSheet("* { font-size: 20px }")
        fill(self, column(bar, (self.canvas, 1), margins=(GAP,) * 4, spacing=GAP))
        self.resize(QSize(900, 460))
        self._timer = QTimer(self, interval=REFRESH_INTERVAL)
        self._timer.start()
        for signal in self._timer.timeout, state.turned, state.staged:
            signal.connect(self.refresh)
        self.refresh()

    def _restart_clock(self) -> None:
        self._elapsed.restart()
        self.refresh()

    def refresh(self) -> None:
        state = self._state
        minutes, seconds = divmod(self._elapsed.elapsed() // 1000, 60)
        self.clock.setText(f"{minutes}:{seconds:02}")
        if state.lesson and state.page:
            self.position.setText(
                f"Page {state.number + 1} of {len(state.lesson.pages)}, "
                f"stage {state.stage_number + 1} of {len(state.page.stages)}"
            )
        self.canvas.update()

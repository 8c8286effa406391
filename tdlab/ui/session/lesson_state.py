"""The lesson that is open, and its current page and stage."""

from itertools import pairwise
from typing import Any

from PySide6.QtCore import QObject, Signal

from tdlab.teaching.lessons.controls import PageSlider
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.lesson import Lesson, Page, Stage
from tdlab.teaching.lessons.reading import find_lesson


class LessonState(QObject):
    """Holds only the position. The page's view and `LessonController` act on its signals."""

    turned = Signal()  # to another page or to none, or between a page and its sandbox
    staged = Signal()  # to another stage of the same page
    adjusted = Signal()  # A slider has changed the page's run.

    def __init__(self) -> None:
        super().__init__()
        self.lesson: Lesson | None = None
        self.page: Page | None = None  # with the values that its sliders have now
        self.number = 0  # the index of the page
        self.stage_number = 0  # the index of its stage
        self.in_sandbox = False  # whether the docks are on show in place of the page
        self.has_other_run = False  # there, because the user has opened one

    @property
    def stage(self) -> Stage | None:
        return self.page.stages[self.stage_number] if self.page else None

    @property
    def shows_page(self) -> bool:
        return self.page is not None and not self.in_sandbox

    def open(self, lesson: Lesson | None, number: int = 0, stage_number: int = 0) -> None:
        """Open a lesson at a stage of a page, where −1 is the last. None closes the lesson."""
        self.lesson = lesson
        self.number = number
        self.page = lesson.pages[number] if lesson else None
        self.stage_number = stage_number % len(self.page.stages) if self.page else 0
        self.in_sandbox = False
        self.turned.emit()

    def show_sandbox(self, on: bool, has_other_run: bool = False) -> None:
        """Go from the page to the docks with its run, or back to the page."""
        if self.page and on != self.in_sandbox:
            self.in_sandbox = on
            self.has_other_run = has_other_run
            self.turned.emit()

    def go_to_stage(self, stage_number: int) -> None:
        self.stage_number = stage_number
        self.staged.emit()

    def set_slider(self, slider: PageSlider, value: Any) -> None:
        """Give a slider's parameter a value. One that does not suit raises `InputError`."""
        if self.page:
            self.page = self.page.with_slider(slider, value)
            self.adjusted.emit()

    def advance(self, direction: int) -> None:
        """Go one click forward (1) or back (−1): to a stage, or past the last to another page."""
        if self.in_sandbox:
            self.show_sandbox(False)
        elif self.page and 0 <= self.stage_number + direction < len(self.page.stages):
            self.go_to_stage(self.stage_number + direction)
        else:
            self.turn(direction, stage_number=min(direction, 0))

    def turn(self, direction: int, stage_number: int = 0) -> None:
        """Turn one page forward (1) or back (−1), or set the current page up again (0).

        Past either end, this goes on into the adjacent lesson of the same lecture.
        """
        if self.lesson and 0 <= self.number + direction < len(self.lesson.pages):
            self.open(self.lesson, self.number + direction, stage_number)
        elif name := self.neighbour(direction):
            lesson = find_lesson(name)
            self.open(lesson, 0 if direction > 0 else len(lesson.pages) - 1, stage_number)

    def neighbour(self, direction: int) -> str:
        """Return the name of the lecture's next or previous built-in lesson, or an empty string."""
        if self.lesson is None:
            return ""
        entries = list(lessons().items())
        if direction < 0:
            entries.reverse()
        for (_, current), (name, adjacent) in pairwise(entries):
            if current.title == self.lesson.title and current.lecture == adjacent.lecture:
                return name
        return ""

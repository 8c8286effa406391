"""The lesson that is open, and its page."""

from PySide6.QtCore import QObject, Signal

from tdlab.lessons.lesson import Lesson, Page


class Course(QObject):
    turned = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.lesson: Lesson | None = None
        self.number = 0

    @property
    def page(self) -> Page | None:
        return self.lesson.pages[self.number] if self.lesson else None

    def open(self, lesson: Lesson | None, number: int = 0) -> None:
        self.lesson, self.number = lesson, number
        self.turned.emit()

    def turn(self, by: int) -> None:
        """By 0 restores the page."""
        if self.lesson and 0 <= self.number + by < len(self.lesson.pages):
            self.open(self.lesson, self.number + by)

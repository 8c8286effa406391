"""Prints a lesson to a PDF file: each page's figure, words and questions, and then the answers."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QProgressDialog, QWidget

from tdlab.io.disk import write_bytes
from tdlab.teaching.lessons.controls import PageSlider
from tdlab.teaching.lessons.handout import answer_picture, first_answered_stage, question_picture
from tdlab.teaching.lessons.lesson import Lesson, Page
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.app.slide_export import SlideRenderer
from tdlab.ui.dialogs import prompts
from tdlab.ui.session.session import Session
from tdlab.ui.slides import layout
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.pictures import open_buffer
from tdlab.ui.widgets.rich_text import draw_text, fitted_size, text_document

PAGE_MARGIN = 18  # millimetres
RESOLUTION = 192  # pixels to the inch, at which a slide's own pixels about fill the width
# These are in those pixels.
TITLE_SIZE = 48
BODY_SIZE = 27
FOOTER_HEIGHT = 50
GAP = 18
ENTRY_GAP = 50
PICTURE_SCALE, ANSWER_SCALE = 0.9, 0.7


class HandoutPrinter:
    """Lays entries out down A4 sheets. An entry is a slide's picture with paragraphs under it."""

    def __init__(self, writer: QPdfWriter, painter: QPainter, title: str) -> None:
        self._writer = writer
        self._painter = painter
        self._title = as_markup(title)
        self._area = QRectF(0, 0, writer.width(), writer.height() - FOOTER_HEIGHT)
        self._top = 0.0
        self._sheet_number = 1
        self._is_under_heading = False
        self._draw_footer()

    def _draw_footer(self) -> None:
        box = QRectF(0, self._area.bottom(), self._area.width(), FOOTER_HEIGHT)
        alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        text = f"{self._title} · {self._sheet_number}"
        draw_text(self._painter, box, text, 20, theme.MUTED, alignment)

    def new_sheet(self) -> None:
        self._writer.newPage()
        self._top = 0.0
        self._sheet_number += 1
        self._draw_footer()

    def _take(self, height: float) -> QRectF:
        """Return the next box of this height, on a new sheet if this one has no room."""
        if self._top and self._top + height > self._area.height():
            self.new_sheet()
        box = QRectF(0, self._top, self._area.width(), height)
        self._top += height + GAP
        return box

    def _size_and_height(self, markup: str, size: int) -> tuple[int, float]:
        size = fitted_size(markup, self._area, size)  # so that no paragraph exceeds a sheet
        return size, text_document(markup, size, self._area.width()).size().height()

    def add_text(self, markup: str, size: int = BODY_SIZE) -> None:
        size, height = self._size_and_height(markup, size)
        draw_text(self._painter, self._take(height), markup, size)
        self._is_under_heading = False

    def add_heading(self, markup: str) -> None:
        self.add_text(f"**{markup}**", TITLE_SIZE)
        self._is_under_heading = True

    def add_entry(self, renderer: SlideRenderer, scale: float, paragraphs: Sequence[str]) -> None:
        """Add the slide that the renderer shows, without its band, and keep its words with it."""
        boxes = renderer.scene.boxes.values()
        bottom = max((box.bottom() for box in boxes), default=layout.TITLE.bottom()) + GAP
        source = QRectF(0, 0, layout.WIDTH, min(bottom, layout.HEIGHT))
        size = source.size() * (scale * self._area.width() / layout.WIDTH)
        words = sum(GAP + self._size_and_height(each, BODY_SIZE)[1] for each in paragraphs)
        overflows = self._top + size.height() + words > self._area.height()
        if overflows and self._top and not self._is_under_heading:
            self.new_sheet()
        box = self._take(size.height())
        target = QRectF(box.center().x() - size.width() / 2, box.top(), size.width(), size.height())
        renderer.paint(self._painter, target, source)
        self._painter.setPen(theme.pen(theme.RULE, 2))
        self._painter.drawRect(target)
        self._is_under_heading = False
        for paragraph in paragraphs:
            self.add_text(paragraph)
        self._top += ENTRY_GAP


def _setting_of(slider: PageSlider, page: Page) -> str:
    value = slider.parameter.format(slider.value_in(page.group_config))
    return as_markup(f"{theme.appearance.notation.prose(slider.title)}: {value}")


def words_of_page(
    renderer: SlideRenderer, lesson: Lesson, number: int
) -> tuple[list[str], list[str]]:
    """Return a page's paragraphs with their facts: those for its entry, and those for its answer.

    A caption that follows a question may give the answer away, so it goes with the answers.
    """
    page = lesson.pages[number]
    first_answered = first_answered_stage(page)
    # The picture has no sliders, but its numbers depend on them.
    asked = [_setting_of(slider, page) for slider in page.sliders]
    answered: list[str] = []
    earlier = "", "", ""
    for index, stage in enumerate(page.stages):
        is_new = [bool(new) and new != old for old, new in zip(earlier, stage.words, strict=True)]
        earlier = stage.words
        if not any(is_new):
            continue
        content = renderer.show(lesson, number, index).content
        assert content is not None
        caption, question, answer = (
            content.fill(stage.caption),
            content.fill(stage.words[1]),
            content.fill(stage.words[2], stage.question.moment if stage.question else None),
        )
        if is_new[0]:
            (asked if index < first_answered else answered).append(caption)
        if stage.question and (is_new[1] or is_new[2]):
            label = f"{number + 1}.{page.questions.index(stage.question) + 1}"
            if is_new[1]:
                asked.append(f"**Question {label}:** {question}")
            else:
                answered.append(f"**Answer {label}:** {answer}")
    return asked, answered


def _show_alone(renderer: SlideRenderer, lesson: Lesson, number: int, page: Page) -> None:
    """Show a page in the place of another, so that it has that one's number."""
    pages = (*lesson.pages[:number], page, *lesson.pages[number + 1 :])
    renderer.show(replace(lesson, pages=pages), number)


def write_handout(
    lesson: Lesson, numbers: Sequence[int], path: Path
) -> Generator[float, None, None]:
    """Yield the fraction done. The file is written only at the very end."""
    studies = [study for number in numbers if (study := lesson.pages[number].study)]
    tasks = len(studies) + len(numbers)
    with SlideRenderer() as renderer:
        for done, study in enumerate(studies):
            for _ in renderer.run_in_background(study):
                yield 0.8 * done / tasks
        buffer = open_buffer()
        writer = QPdfWriter(buffer)
        writer.setTitle(lesson.title)
        writer.setResolution(RESOLUTION)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF(*[PAGE_MARGIN] * 4), QPageLayout.Unit.Millimeter)
        answers = []
        renderer.show(lesson, numbers[0], 0)  # This sets the light theme, which the title needs.
        with QPainter(writer) as painter:
            printer = HandoutPrinter(writer, painter, lesson.title)
            printer.add_heading(as_markup(lesson.title))
            for done, number in enumerate(numbers):
                yield 0.8 * (len(studies) + done) / tasks
                asked, answered = words_of_page(renderer, lesson, number)
                _show_alone(renderer, lesson, number, question_picture(lesson.pages[number]))
                printer.add_entry(renderer, PICTURE_SCALE, asked)
                if picture := answer_picture(lesson.pages[number]):
                    answers.append((number, picture, answered))
            if answers:
                printer.new_sheet()
                printer.add_heading("Answers")
            for done, (number, picture, answered) in enumerate(answers):
                yield 0.8 + 0.2 * done / len(answers)
                _show_alone(renderer, lesson, number, picture)
                printer.add_entry(renderer, ANSWER_SCALE, answered)
    write_bytes(path, bytes(buffer.data().data()))


def ask_to_write_handout(parent: QWidget, session: Session) -> None:
    """Ask for a file, and write the open lesson's handout to it."""
    lesson = session.lesson_state.lesson
    if lesson is None:
        return
    start = (lesson.path or Path.home() / "handout").with_suffix(".pdf")
    path = prompts.ask_save_path(parent, "Write a handout", start, "PDF (*.pdf)")
    if path is None:
        return
    session.playback.pause()
    dialog = QProgressDialog("Drawing the pages…", "Cancel", 0, 100, parent, minimumDuration=0)
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    try:
        dialog.setValue(0)
        with closing(write_handout(lesson, range(len(lesson.pages)), path)) as steps:
            for fraction in steps:
                dialog.setValue(round(100 * fraction))
                if dialog.wasCanceled():
                    return
    finally:
        dialog.close()
        dialog.deleteLater()
    prompts.show_toast(parent, f"Saved {path.name}")

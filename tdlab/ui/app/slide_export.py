"""Draws the stages of a lesson's pages without a window: as pictures, or onto any painter."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import TracebackType
from typing import Self, cast

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from tdlab.core.catalogue import PIXELS
from tdlab.core.errors import InputError
from tdlab.experiments.compare import iter_results
from tdlab.experiments.results import Results
from tdlab.experiments.study import Study
from tdlab.experiments.study_file import study_lines
from tdlab.explain.notation import NOTATIONS
from tdlab.io.disk import write_bytes
from tdlab.teaching.lessons.lesson import Lesson
from tdlab.ui.app.offscreen import ensure_application
from tdlab.ui.session.document import built_in_document
from tdlab.ui.session.session import Session
from tdlab.ui.slides import layout
from tdlab.ui.slides.figures.panel import PanelFigure
from tdlab.ui.slides.scene import SlideScene
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.pictures import finish_animations, open_buffer, save_picture, wait_for_events

SLIDE_SIZE = layout.WIDTH, layout.HEIGHT
SHEET_COLUMNS = 3
SHEET_ROWS = 4
THUMBNAIL = QSize(640, 360)
SHEET_GAP = 8


class SlideRenderer:
    """Shows one stage at a time in a session of its own, in the light theme."""

    def __init__(self) -> None:
        ensure_application()
        self._earlier_appearance = theme.appearance
        self._results: dict[str, Results] = {}  # by the text of the study
        self._errors: list[Exception] = []
        self.session = Session(built_in_document("cliff"))
        self.session.worker.failed.connect(self._errors.append)
        self.scene = SlideScene(self.session, self.session, self.results_of)
        self.scene.director.animates = False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.scene.close()
        self.session.close()
        self.scene.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        theme.apply(cast(QApplication, QApplication.instance()), self._earlier_appearance)

    def results_of(self, study: Study) -> Results:
        """Run a study to its end, or recall its results."""
        text = study_lines(study)
        if text not in self._results:
            # An executor's jobs wait for their kernels. Otherwise they would be interpreted
            # meanwhile, and take the processor from the compiler.
            with ThreadPoolExecutor(os.cpu_count()) as executor:
                *_, self._results[text] = iter_results(study, executor)
        return self._results[text]

    def run_in_background(self, study: Study) -> Iterator[None]:
        """Get a study's results ready. This yields all along, so that the caller can give up."""
        text, studies = study_lines(study), self.session.studies
        if text in self._results:
            return
        studies.start(study)
        while studies.busy:
            wait_for_events()
            yield
        if studies.complete:  # Otherwise `results_of` raises the error.
            self._results[text] = studies.complete

    def show(self, lesson: Lesson, number: int, stage_number: int = -1) -> SlideScene:
        """Go to a stage of a page, by default its last, and wait until all of it is computed."""
        notation = NOTATIONS.get(lesson.notation, self._earlier_appearance.notation)
        appearance = theme.Appearance(notation=notation, zoom=layout.PANEL_ZOOM)
        theme.apply(cast(QApplication, QApplication.instance()), appearance)
        state = self.session.lesson_state
        if state.lesson is lesson and state.page is lesson.pages[number]:
            state.go_to_stage(stage_number % len(lesson.pages[number].stages))
        else:
            state.open(lesson, number, stage_number)
        self.settle()
        return self.scene

    def settle(self) -> None:
        """Wait until the scene shows the effect of all that has been done to it."""
        session = self.session
        panels = [each for each in self.scene.figures.values() if isinstance(each, PanelFigure)]
        for _ in range(3 if panels else 1):  # Painting a panel can start queries, and move it.
            while not self._errors and not (
                self.scene.director.is_settled and (session.is_idle or not panels)
            ):
                wait_for_events()
            if panels:
                self.image((16, 9))
                self.scene.director.changed.emit()
            QApplication.processEvents()
        if self._errors:
            raise self._errors.pop()

    def paint(self, painter: QPainter, target: QRectF, source: QRectF = layout.SLIDE) -> None:
        """Paint the slide, or a part of it, as large as fits into a rectangle."""
        for figure in self.scene.figures.values():
            finish_animations(figure)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.scene.render(painter, target, source)

    def image(self, size: tuple[int, int] = SLIDE_SIZE) -> QImage:
        image = QImage(*size, QImage.Format.Format_RGB32)
        image.fill(QColor(theme.PAPER))
        with QPainter(image) as painter:
            self.paint(painter, QRectF(image.rect()))
        return image

    @property
    def problems(self) -> list[str]:
        """What the stage on show could not give, as of the last time that it was painted."""
        content = self.scene.content
        assert content is not None
        values = [*map(content.value_of, content.stage.facts), *content.readings.values()]
        problems = [str(value) for value in values if isinstance(value, InputError)]
        problems += [
            f"A callout points at “{' '.join([each.figure, *each.place])}”, which is not on show."
            for each in self.scene.lost_callouts
        ]
        if self.scene.status:
            problems.append(self.scene.status)
        return problems


class _FigurePicture(QWidget):
    """The figures of the stage on show, without its title and its words."""

    def __init__(self, renderer: SlideRenderer, size: object) -> None:
        super().__init__()
        assert renderer.scene.band is not None
        self._renderer = renderer
        self._area = layout.callout_area(renderer.scene.band.height)
        self.resize(*PIXELS.parse(size or self._area.size().toSize().toTuple()))

    def paintEvent(self, event: QPaintEvent) -> None:
        target = QRectF(self.rect())
        target.setSize(self._area.size().scaled(target.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            self._renderer.paint(painter, target, self._area)


def export_figures(lesson: Lesson, number: int, paths: Sequence[Path], size: object) -> None:
    """Write the figures of a page's last stage as PNG, SVG or PDF."""
    with SlideRenderer() as renderer:
        renderer.show(lesson, number)
        picture = _FigurePicture(renderer, size)
        for path in paths:
            save_picture(picture, path)


def _save(image: QImage, path: Path) -> None:
    buffer = open_buffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_bytes(path, bytes(buffer.data().data()))


def _contact_sheet(thumbnails: Sequence[QImage]) -> QImage:
    cell = THUMBNAIL + QSize(SHEET_GAP, SHEET_GAP)
    rows = math.ceil(len(thumbnails) / SHEET_COLUMNS)
    size = QSize(SHEET_COLUMNS * cell.width() + SHEET_GAP, rows * cell.height() + SHEET_GAP)
    sheet = QImage(size, QImage.Format.Format_RGB32)
    sheet.fill(QColor(theme.MUTED))
    with QPainter(sheet) as painter:
        for index, thumbnail in enumerate(thumbnails):
            row, column = divmod(index, SHEET_COLUMNS)
            left, top = SHEET_GAP + column * cell.width(), SHEET_GAP + row * cell.height()
            painter.drawImage(left, top, thumbnail)
    return sheet


def export_slides(
    lesson: Lesson, numbers: Sequence[int], folder: Path, name: str, size: tuple[int, int]
) -> Iterator[tuple[Path, list[str]]]:
    """Write each stage of some pages as a PNG, and then contact sheets of them all.

    Yield each file, with whatever its stage could not show.
    """
    thumbnails = []
    with SlideRenderer() as renderer:
        for number in numbers:
            for stage_number in range(len(lesson.pages[number].stages)):
                renderer.show(lesson, number, stage_number)
                image = renderer.image(size)
                path = folder / f"{name}-{number + 1:02}-{stage_number + 1:02}.png"
                _save(image, path)
                smooth = Qt.TransformationMode.SmoothTransformation
                thumbnails.append(
                    image.scaled(THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio, smooth)
                )
                yield path, renderer.problems
        per_sheet = SHEET_COLUMNS * SHEET_ROWS
        for sheet_number, first in enumerate(range(0, len(thumbnails), per_sheet), 1):
            path = folder / f"{name}-sheet-{sheet_number}.png"
            _save(_contact_sheet(thumbnails[first : first + per_sheet]), path)
            yield path, []

"""The base class of the figures on a page."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.explain.notation import GERSTNER
from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.lesson import Page
from tdlab.ui.session.session import Session
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.widgets import theme
from tdlab.ui.worker.slide_queries import FigureReading

# Font sizes, in the pixels of a slide that is 720 high.
BODY_SIZE = 26
LABEL_SIZE = 22
SMALL_SIZE = 18
FADED = 0.2  # the opacity of an item that a later stage reveals


class SlideFigure(QWidget):
    """Draws one figure, in the pixels of a 1280 × 720 slide.

    A subclass either overrides `paint`, or has child widgets and overrides `refresh`.
    """

    def __init__(self, session: Session, figure: PageFigure, content: SlideContent) -> None:
        super().__init__()
        self.session = session
        self.figure = figure
        self.content = content
        self.places: dict[tuple[str, ...], QRectF] = {}  # `paint` may fill it, for `anchor`
        self.ink: QRectF | None = None  # what it has painted, if callouts must stay outside that
        self.setAccessibleName(figure.name)
        self.setAttribute(Qt.WidgetAttribute.WA_NoSystemBackground)

    @property
    def options(self) -> Any:
        """What the module of this kind has read from the lesson, as the stage has changed it."""
        return self.figure.options

    @property
    def revealed(self) -> int:
        """How many items are on show. It may exceed their number."""
        return self.content.stage.items_of(self.figure)

    @property
    def is_gerstner(self) -> bool:
        """Whether symbols are to be written in Gerstner's notation."""
        return theme.appearance.notation is GERSTNER

    @classmethod
    def class_for(cls, figure: PageFigure, page: Page) -> type["SlideFigure"]:
        """Return the class that draws a figure of this kind, which may depend on the world."""
        return cls

    @property
    def is_covered(self) -> bool:
        """Whether a card stands in for the figure, since it would answer the question."""
        return self.figure.name in self.content.stage.hidden.figures

    @property
    def takes_clicks(self) -> bool:
        """Whether it has widgets to click on, so that a click does not mean the next stage."""
        return self.findChild(QWidget) is not None

    def zoom_in(self, size: QSizeF) -> float:
        """Return the factor by which the page is to enlarge the figure in a box of this size."""
        return 1.0

    def readings(self) -> list[FigureReading]:
        """Return what the figure needs of the run beyond its frames, for `content.readings`."""
        return []

    def refresh(self) -> None:
        """Follow a change of the stage, the run or the facts."""
        self.update()

    def paint(self, painter: QPainter) -> None:
        """Draw the figure into `self.rect()`."""

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        """Return the place that a callout names, as last painted, or None if it is not on show."""
        return self.places.get(tuple(word.lower() for word in words))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.places = {}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter)

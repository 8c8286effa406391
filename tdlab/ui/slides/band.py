"""The band at the foot of a page: its caption, question and answer, and a dot for each stage."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from tdlab.teaching.lessons.facts import fill_in
from tdlab.teaching.lessons.lesson import Page
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.slides.drawing import draw_disc, markup_size
from tdlab.ui.slides.figure import BODY_SIZE, LABEL_SIZE
from tdlab.ui.slides.layout import HEIGHT, MARGIN, WIDTH
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text

CONTROLS_WIDTH = 260
PADDING = 18  # above the words
FOOT = 30  # below them, where the dots are
GAP = 10  # between the caption, the question and the answer
BAR_INDENT = 16  # of a question and its answer, beside which a bar stands
USUAL_ROOM = 130  # for the words
MAX_HEIGHT = 250
SMALLEST_SIZE = 12
DOT_SPACING = 20
MAX_DOTS_WIDTH = 600
USUAL_FACT = "−0.000"  # stands in for each fact while the band is measured


class Band:
    """Has one height and one font size for all stages of a page, so that nothing jumps."""

    def __init__(self, page: Page, controls_height: float) -> None:
        self._width = WIDTH - 2 * MARGIN - (CONTROLS_WIDTH + 36 if controls_height else 0)
        self._stage_count = len(page.stages)
        samples = {
            tuple(fill_in(text, lambda *_: USUAL_FACT) for text in stage.words)
            for stage in page.stages
        }
        room = MAX_HEIGHT - PADDING - FOOT
        # Many words first take a smaller font, and only then more of the figure's room.
        usual_room = max(USUAL_ROOM, controls_height)
        size = min(self._fitting_size(texts, usual_room, BODY_SIZE) for texts in samples)
        size = max(size, LABEL_SIZE)
        self._size = min(self._fitting_size(texts, room, size) for texts in samples)
        needed = max(controls_height, *(self._height_of(texts, self._size) for texts in samples))
        self.height = round(min(needed, max(room, controls_height)) + FOOT + PADDING * bool(needed))
        self._is_empty = not needed

    @property
    def top(self) -> float:
        return HEIGHT - self.height

    def _height_of(self, texts: tuple[str, ...], size: int) -> float:
        heights = [
            markup_size(text, size, self._width - (BAR_INDENT if index else 0)).height()
            for index, text in enumerate(texts)
            if text
        ]
        return sum(heights) + GAP * max(len(heights) - 1, 0)

    def _fitting_size(self, texts: tuple[str, ...], room: float, size: int) -> int:
        while size > SMALLEST_SIZE and self._height_of(texts, size) > room:
            size -= 1
        return size

    def paint(self, painter: QPainter, content: SlideContent) -> None:
        if not self._is_empty:
            # It goes on past the slide, to the edges of a window of another shape.
            band = QRectF(-2 * WIDTH, self.top, 5 * WIDTH, 3 * HEIGHT)
            painter.fillRect(band, QColor(theme.ZERO))
            band.setHeight(1.5)
            painter.fillRect(band, QColor(theme.RULE))
        self._paint_words(painter, content)
        current = content.page.stages.index(content.stage)
        for number, centre in enumerate(self.dots()):
            draw_disc(painter, centre, 5, theme.ACCENT if number <= current else theme.RULE)

    def _paint_words(self, painter: QPainter, content: SlideContent) -> None:
        texts = content.words
        size = self._fitting_size(texts, self.height - PADDING - FOOT + 6, self._size)
        top = self.top + PADDING
        if texts[0]:
            box = QRectF(MARGIN, top, self._width, 0)
            top = draw_text(painter, box, texts[0], size).bottom() + GAP
        bar_top = top
        for text, colour in (texts[1], theme.ACCENT), (texts[2], theme.INK):
            if text:
                box = QRectF(MARGIN + BAR_INDENT, top, self._width - BAR_INDENT, 0)
                top = draw_text(painter, box, text, size, colour).bottom() + GAP
        if top > bar_top:
            painter.fillRect(QRectF(MARGIN, bar_top, 4, top - GAP - bar_top), QColor(theme.ACCENT))

    def dots(self) -> list[QPointF]:
        """Return the centre of each stage's dot. A page of one stage has none."""
        count = self._stage_count
        spacing = min(DOT_SPACING, MAX_DOTS_WIDTH / count)
        first = WIDTH - MARGIN - 5 - spacing * (count - 1)
        return [
            QPointF(first + spacing * index, HEIGHT - 16) for index in range(count * (count > 1))
        ]

"""A page as a graphics scene of 1280 × 720, which any view or painter can show at any size."""

from contextlib import suppress

from PySide6.QtCore import QMarginsF, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsProxyWidget, QGraphicsScene, QWidget

from tdlab.core.rounding import format_number
from tdlab.teaching.lessons.figures import FIGURE_KINDS
from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.lesson import INVISIBLE, Callout
from tdlab.ui.session.session import Session
from tdlab.ui.slides import layout
from tdlab.ui.slides.band import CONTROLS_WIDTH, PADDING, Band
from tdlab.ui.slides.callouts import PlacedCallout, paint_callouts
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.slides.controls import PageControls
from tdlab.ui.slides.director import SlideDirector, StudyResults
from tdlab.ui.slides.drawing import CENTRED, LEFT_OF, RIGHT_OF, draw_label, draw_unknown
from tdlab.ui.slides.figure import LABEL_SIZE, SlideFigure
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text, fitted_size

TITLE_SIZE = 40
HEADING_SIZE = 24
STATUS_SIZE = 15
NEAR_MISS = 12  # A click this near a control does not turn the page.
LEFT_MIDDLE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def proxy_of(widget: QWidget) -> QGraphicsProxyWidget:
    """Return the item that stands for an embedded widget in its scene."""
    proxy = widget.graphicsProxyWidget()
    assert proxy is not None
    return proxy


class SlideScene(QGraphicsScene):
    """Shows the session's open page. Its figures and controls are embedded widgets."""

    def __init__(
        self, parent: QObject, session: Session, study_results: StudyResults | None = None
    ) -> None:
        super().__init__(layout.SLIDE, parent)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.director = SlideDirector(self, session, study_results)
        self.content: SlideContent | None = None
        self.figures: dict[str, SlideFigure] = {}
        self.controls: PageControls | None = None
        self.band: Band | None = None
        self.lost_callouts: list[Callout] = []  # whose place was not on show when last painted
        self._session = session
        self.boxes: dict[str, QRectF] = {}  # of the figures, with their headings
        self._refusal = ""
        self._is_open = True
        state = session.lesson_state
        state.turned.connect(self._on_turned)
        state.staged.connect(self._on_staged)
        state.adjusted.connect(self._on_adjusted)
        self.director.changed.connect(self._refresh)
        self._on_turned()

    def close(self) -> None:
        """Stop following the lesson, and leave its run to the user."""
        self._is_open = False
        self.director.close()
        self._remove_widgets()

    def _on_turned(self) -> None:
        if not (self._is_open and self._session.lesson_state.shows_page):
            return
        self._remove_widgets()
        self.director.open_page()
        content = self.director.content
        assert content is not None
        page = content.page
        if page.sliders or page.buttons:
            self.controls = PageControls(self._session, page)
            self.controls.pressed.connect(self.director.press)
            self.controls.refused.connect(self._show_refusal)
        self.band = Band(page, self.controls.height() if self.controls else 0)
        if self.controls:
            left = layout.WIDTH - layout.MARGIN - CONTROLS_WIDTH
            self._embed(self.controls).setPos(left, self.band.top + PADDING)
        self._refresh()

    def _on_staged(self) -> None:
        if self.content:
            self.director.follow_stage()

    def _on_adjusted(self) -> None:
        if self.content:
            self._refusal = ""
            self.director.follow_sliders()

    def _show_refusal(self, reason: str) -> None:
        self._refusal = reason
        self.update()

    def _embed(self, widget: QWidget) -> QGraphicsProxyWidget:
        widget.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        proxy = self.addWidget(widget)
        proxy.setFlag(QGraphicsProxyWidget.GraphicsItemFlag.ItemClipsToShape)
        return proxy

    def _remove(self, widget: QWidget) -> None:
        proxy = proxy_of(widget)
        proxy.hide()  # A panel withdraws its queries when it is hidden.
        self.removeItem(proxy)
        proxy.deleteLater()

    def _remove_widgets(self) -> None:
        for widget in self.controls, *self.figures.values():
            if widget:
                self._remove(widget)
        self.figures = {}
        self.controls = None
        self.content = None
        self.band = None
        self._refusal = ""

    def _refresh(self) -> None:
        content = self.director.content
        if content is None or self.band is None:
            return
        self.content = content
        stage = content.stage
        self.boxes = layout.figure_boxes(stage.figures, layout.figure_area(self.band.height))
        for figure in stage.figures:
            self._show_figure(figure, content)
        readings = [reading for each in self.figures.values() for reading in each.readings()]
        self.director.ask_for(dict.fromkeys(readings))
        self.update()

    def _show_figure(self, figure: PageFigure, content: SlideContent) -> None:
        widget = self.figures.get(figure.name)
        if widget is None:
            widget_class = FIGURE_KINDS[figure.kind].widget_class().class_for(figure, content.page)
            widget = self.figures[figure.name] = widget_class(self._session, figure, content)
            self._embed(widget)
        widget.figure, widget.content = figure, content
        box = self.boxes[figure.name].adjusted(0, layout.HEADING_HEIGHT * bool(figure.title), 0, 0)
        zoom = widget.zoom_in(box.size())
        proxy = proxy_of(widget)
        proxy.setScale(zoom)
        widget.setFixedSize((box.size() / zoom).toSize())
        proxy.setPos(box.topLeft())
        proxy.setVisible(content.stage.items_of(figure) != INVISIBLE and not widget.is_covered)
        widget.refresh()

    def takes_clicks_at(self, point: QPointF) -> bool:
        """Return whether a point is on or near a control, or on a figure that has some."""
        widgets = [self.controls, *(each for each in self.figures.values() if each.takes_clicks)]
        margin = QMarginsF(*[NEAR_MISS] * 4)
        proxies = [proxy_of(widget) for widget in widgets if widget]
        return any((each.sceneBoundingRect() + margin).contains(point) for each in proxies)

    def drawBackground(self, painter: QPainter, rect: object) -> None:
        painter.fillRect(layout.SLIDE, QColor(theme.PAPER))
        content = self.content
        state = self._session.lesson_state
        if content is None or self.band is None or state.lesson is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        title = content.page.title
        size = fitted_size(title, layout.TITLE, TITLE_SIZE, bold=True)
        draw_text(painter, layout.TITLE, title, size, alignment=LEFT_MIDDLE, bold=True)
        corner = QPointF(layout.WIDTH - layout.MARGIN, layout.TITLE.center().y())
        place = f"{state.number + 1} / {len(state.lesson.pages)}"
        draw_label(painter, corner, place, theme.text_font(LABEL_SIZE), theme.MUTED, LEFT_OF)
        for figure in content.stage.figures:
            if content.stage.items_of(figure) != INVISIBLE:
                self._paint_behind(painter, figure, content)
        self.band.paint(painter, content)
        foot = QPointF(layout.MARGIN, layout.HEIGHT - 15)
        draw_label(painter, foot, self.status, theme.text_font(STATUS_SIZE), theme.MUTED, RIGHT_OF)

    def _paint_behind(self, painter: QPainter, figure: PageFigure, content: SlideContent) -> None:
        """Paint a figure's heading, and the card that stands in for a covered figure."""
        box = self.boxes[figure.name]
        if figure.title:
            heading = QRectF(box.left(), box.top(), box.width(), layout.HEADING_HEIGHT)
            title = content.fill(figure.title)
            size = fitted_size(title, heading, HEADING_SIZE, bold=True)
            draw_text(painter, heading, title, size, alignment=CENTRED, bold=True)
            box = box.adjusted(0, layout.HEADING_HEIGHT, 0, 0)
        if self.figures[figure.name].is_covered:
            card = QRectF(0, 0, min(box.width(), 160), min(box.height(), 110))
            card.moveCenter(box.center())
            draw_unknown(painter, card, 48)

    @property
    def status(self) -> str:
        """What the page is waiting for, or why its run has stopped."""
        worker = self._session.worker
        if self.content is None or not self.content.page.has_run:
            return ""
        if worker.progress:
            return f"{worker.progress.label}… {format_number(worker.progress.fraction, '.0%')}"
        return self._refusal or worker.notice

    def drawForeground(self, painter: QPainter, rect: object) -> None:
        content = self.content
        if content is None or self.band is None:
            return
        placed = []
        self.lost_callouts = []
        for callout in content.stage.callouts:
            widget = self.figures[callout.figure]
            proxy = proxy_of(widget)
            target = _place_in(widget, callout) if proxy.isVisible() else None
            if target is None:
                self.lost_callouts.append(callout)
                continue
            colour = theme.PARTS.get(callout.part, theme.INK)
            avoided = target if widget.ink is None else widget.ink
            boxes = proxy.mapRectToScene(target), proxy.mapRectToScene(avoided)
            placed.append(PlacedCallout(content.fill(callout.text), colour, callout.side, *boxes))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_callouts(painter, placed, layout.callout_area(self.band.height))


def _place_in(widget: SlideFigure, callout: Callout) -> QRectF | None:
    """Return the part of a figure that a callout points at."""
    if not callout.place:
        return widget.ink or QRectF(widget.rect())
    if len(callout.place) == 3 and callout.place[0].lower() == "at":
        with suppress(ValueError):  # It may be a state that is called "at".
            across, down = (min(1.0, max(0.0, float(each))) for each in callout.place[1:])
            return QRectF(across * widget.width() - 1, down * widget.height() - 1, 2, 2)
    return widget.anchor(callout.place)

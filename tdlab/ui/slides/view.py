"""Shows the open page as large as fits, and takes the keys and clicks that move through it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsView

from tdlab.ui.session.session import Session
from tdlab.ui.slides import layout
from tdlab.ui.slides.band import DOT_SPACING
from tdlab.ui.slides.scene import SlideScene, proxy_of
from tdlab.ui.widgets.rich_text import plain_text

DIRECTIONS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}


class SlideView(QGraphicsView):
    """Scales the slide, so that a page is the same picture in every window and on every screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._lesson_state = session.lesson_state
        self.slide = SlideScene(self, session)
        self.setScene(self.slide)
        self.setAccessibleName("The lesson's page")
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setRenderHints(
            QPainter.RenderHint.TextAntialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Callouts are placed by what the figures have just painted.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.slide.director.changed.connect(self._describe)
        self._lesson_state.turned.connect(self._describe)

    def _describe(self) -> None:
        """Give screen readers the page's words."""
        if content := self.slide.content:
            self.setAccessibleDescription(
                plain_text("\n\n".join([content.page.title, *content.words]))
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = min(self.width() / layout.WIDTH, self.height() / layout.HEIGHT)
        self.setTransform(QTransform.fromScale(scale, scale))
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        controls = self.slide.controls
        is_on_slider = controls is not None and proxy_of(controls).hasFocus()
        direction = DIRECTIONS.get(Qt.Key(event.key()))
        if direction and not is_on_slider:
            self._lesson_state.advance(direction)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        dots = self.slide.band.dots() if self.slide.band else []
        distances = [(dot - point).manhattanLength() for dot in dots]
        if distances and min(distances) < DOT_SPACING:
            self._lesson_state.go_to_stage(distances.index(min(distances)))
        else:
            super().mousePressEvent(event)

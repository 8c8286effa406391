"""Shows the open page as large as fits, and takes the keys and clicks that move through it."""

from typing import cast

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QGraphicsProxyWidget, QGraphicsView

from tdlab.ui.session.session import Session
from tdlab.ui.slides import layout
from tdlab.ui.slides.band import DOT_SPACING
from tdlab.ui.slides.scene import SlideScene
from tdlab.ui.widgets.rich_text import plain_text

Key = Qt.Key
# The keys and buttons are those of other presentation programs, which clickers are made for.
DIRECTIONS = {
    **dict.fromkeys([Key.Key_Right, Key.Key_Down, Key.Key_Space, Key.Key_Return, Key.Key_Enter], 1),
    **dict.fromkeys([Key.Key_Left, Key.Key_Up, Key.Key_Backspace], -1),
}
BLANKING_KEYS = (Key.Key_Period, Key.Key_B)
BUTTON_DIRECTIONS = {Qt.MouseButton.LeftButton: 1, Qt.MouseButton.RightButton: -1}


class SlideView(QGraphicsView):
    """Scales the slide, so that a page is the same picture in every window and on every screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._lesson_state = session.lesson_state
        self._is_full_screen = False
        self.is_blank = False  # whether the screen is black, for the audience to look elsewhere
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
        for signal in self._lesson_state.turned, self._lesson_state.staged:
            signal.connect(self._show_again)

    def set_full_screen(self, on: bool) -> None:
        """Only in full screen does the mouse turn pages, and a key blank the screen."""
        self._is_full_screen = on
        self._show_again()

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

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.is_blank:
            with QPainter(self.viewport()) as painter:
                painter.fillRect(self.viewport().rect(), Qt.GlobalColor.black)
        else:
            super().paintEvent(event)

    def _show_again(self) -> None:
        self.is_blank = False
        self.viewport().update()

    def event(self, event: QEvent) -> bool:
        """Keep Space and the full stop from the commands, which would move the page's run."""
        if event.type() == QEvent.Type.ShortcutOverride and _is_for_a_page(cast(QKeyEvent, event)):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Key(event.key())
        if not _is_for_a_page(event):
            super().keyPressEvent(event)
        elif self.is_blank:
            self._show_again()
        elif key in BLANKING_KEYS:
            self.is_blank = self._is_full_screen
            self.viewport().update()
        elif self._is_on_control:
            super().keyPressEvent(event)
        else:
            self._lesson_state.advance(DIRECTIONS[key])

    @property
    def _is_on_control(self) -> bool:
        """Whether Tab has led to a slider, a button or a tick box, which then gets the keys."""
        item = self.slide.focusItem()
        widget = item.widget().focusWidget() if isinstance(item, QGraphicsProxyWidget) else None
        return isinstance(widget, QAbstractSlider | QAbstractButton) and widget.hasFocus()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        dots = self.slide.band.dots() if self.slide.band else []
        distances = [(dot - point).manhattanLength() for dot in dots]
        if self.is_blank:
            self._show_again()
        elif distances and min(distances) < DOT_SPACING:
            self._lesson_state.go_to_stage(distances.index(min(distances)))
        elif self._is_full_screen and not self.slide.takes_clicks_at(point):
            if direction := BUTTON_DIRECTIONS.get(event.button()):
                self._lesson_state.advance(direction)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Count the second of two quick clicks, too."""
        if self.slide.takes_clicks_at(self.mapToScene(event.position().toPoint())):
            super().mouseDoubleClickEvent(event)
        else:
            self.mousePressEvent(event)


def _is_for_a_page(event: QKeyEvent) -> bool:
    is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return is_plain and (event.key() in DIRECTIONS or event.key() in BLANKING_KEYS)

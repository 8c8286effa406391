"""For a lecture hall: the world and one other panel, at least twice as large."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent, QScreen, QTransform
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QMenu, QWidget

from tdlab.core.panels import STUDY, WORLD
from tdlab.ui.boxes import column, fill, row, yielding
from tdlab.ui.labels import label
from tdlab.ui.model.frame import Frame
from tdlab.ui.panel import Panel
from tdlab.ui.widgets import add_item, button, menu_button

if TYPE_CHECKING:
    from tdlab.ui.window import Window

NONE = "No panel"
LEAST_ZOOM, ROOMIEST = 2.0, 540  # pixels of height, before the zoom


def zoom_for(screen: QScreen) -> float:
    return max(LEAST_ZOOM, screen.size().height() / ROOMIEST)


class Footer(Panel):
    rest = 0.1

    def __init__(self, window: Window, *buttons: QWidget) -> None:
        super().__init__(window.session)
        self.words = label(style="caption")
        fill(self, row((yielding(self.words), 1), *buttons, margins=(10, 0, 6, 3), spacing=4))

    def draw(self, frame: Frame) -> None:
        page, unit = self.session.course.page, "Sweep" if frame.setup.method.plans else "Episode"
        counts = f"{unit} {frame.episode:,}, step {frame.step:,}"
        self.words.setText(f"{counts}   ·   {page.title}" if page else counts)


class Presentation(QGraphicsView):
    """It borrows the cards' contents, and scales them as a whole."""

    def __init__(self, window: Window, zoom: float) -> None:
        super().__init__()
        self.setAccessibleName("Presentation")
        self._window, self._zoom, self.chosen = window, zoom, NONE
        world = window.world
        self._left = yielding(
            column(row(world.header, margins=(8, 2, 0, 0)), (world, 1), spacing=0)
        )
        self._middle = row((self._left, 11), spacing=0)
        self.choice = menu_button("Panel", "What stands beside the world", self._fill_menu)
        play, leave = (window.commands[name].trigger for name in ("play", "present"))
        buttons = (
            button("Play or pause", "Space", play, "toggle"),
            self.choice,
            button("Leave", "Esc", leave, "toggle"),
        )
        self.stage = column((self._middle, 1), Footer(window, *buttons), spacing=0)
        self.stage.setObjectName("stage")
        self.setScene(QGraphicsScene(self))
        self._proxy = self.scene().addWidget(self.stage)
        self._proxy.setFlag(self._proxy.GraphicsItemFlag.ItemIsFocusable)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setRenderHint(QPainter.RenderHint.TextAntialiasing)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self._lent: list[QWidget] = []
        world.header.show()
        window.cards[WORLD].wake()

    def choose(self, name: str) -> None:
        """A study has no use for the world beside it."""
        if name == WORLD:
            name = NONE if self.chosen == STUDY else self.chosen
        self.chosen, card = name, self._window.cards.get(name)
        self._left.setVisible(name != STUDY)
        if card and card.content not in self._lent:
            self._lent.append(yielding(card.content))
            self._middle.layout().addWidget(card.content, 10)  # type: ignore[union-attr,call-arg]
        for each in self._lent:
            each.setVisible(card is not None and each is card.content)
        if card:
            card.wake()

    def _fill_menu(self, menu: QMenu) -> None:
        for name in NONE, *self._window.offered_panels():
            if name != WORLD:
                add_item(menu, name, partial(self.choose, name))

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = QRectF(0, 0, self.width() // self._zoom, self.height() // self._zoom)
        self.stage.setFixedSize(room.size().toSize())
        self.setSceneRect(room)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._window.commands["present"].trigger()
        else:
            super().keyPressEvent(event)

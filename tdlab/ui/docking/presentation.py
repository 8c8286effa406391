"""The display for a lecture hall: the world and one other panel, at least twice as large."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeySequence, QPainter, QResizeEvent, QScreen, QShortcut, QTransform
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QMenu, QWidget

from tdlab.core.panels import STUDY, WORLD
from tdlab.core.registry import ALGORITHMS
from tdlab.core.rounding import format_number
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets.buttons import add_item, button, menu_button
from tdlab.ui.widgets.docks import DockCard
from tdlab.ui.widgets.labels import RIGHT, label
from tdlab.ui.widgets.layouts import box_layout, column, fill, row, shrinkable
from tdlab.ui.widgets.rich_text import plain_text
from tdlab.ui.widgets.scrubber import Scrubber
from tdlab.ui.worker.frame import Frame

NO_PANEL = "No panel"
WIDE_PANELS = ("Other methods",)
MIN_ZOOM = 2.0
# These two are in pixels before the zoom.
MAX_HEIGHT = 540
MIN_WIDTH_TO_SHARE = 800  # for the world and one of the wide panels


def zoom_for(screen: QScreen) -> float:
    return max(MIN_ZOOM, screen.size().height() / MAX_HEIGHT)


class Footer(Panel):
    """The strip under a presentation, with a title, the timeline and the step count."""

    redraw_interval = 0.1

    def __init__(self, session: Session, *buttons: QWidget) -> None:
        super().__init__(session)
        self.title = label(style="strong", wrap=True)
        self.status = label(style="caption", wrap=True)
        self.status.setAlignment(RIGHT)
        self.scrubber = Scrubber()
        self.scrubber.setMinimumWidth(70)
        content = row(
            (shrinkable(self.title), 15),
            (self.scrubber, 4),
            (shrinkable(self.status), 10),
            *buttons,
            margins=(10, 0, 6, 3),
            spacing=4,
        )
        fill(self, content)
        self.scrubber.moved.connect(self._on_scrubbed)
        session.worker.progressed.connect(self.refresh)

    def draw(self, frame: Frame) -> None:
        if progress := self.session.worker.progress:
            self.status.setText(f"{progress.label}… {format_number(progress.fraction, '.0%')}")
        else:
            self.status.setText(frame.counts)
        self.title.setText(self._title_for(frame))
        if timeline := self.session.worker.timeline:
            self.scrubber.show_time(frame.step, timeline.end, timeline.marks)

    def _title_for(self, frame: Frame) -> str:
        state = self.session.lesson_state
        if state.lesson and state.page:
            return f"{state.number + 1}/{len(state.lesson.pages)}  {plain_text(state.page.title)}"
        return f"{frame.config.world.title}: {ALGORITHMS[frame.config.algorithm].title}"

    def _on_scrubbed(self, step: int) -> None:
        self.session.playback.seek(step)


class Presentation(QGraphicsView):
    """Takes panels out of their docks, and shows them scaled in a graphics scene."""

    def __init__(
        self,
        window: QWidget,
        session: Session,
        cards: Mapping[str, DockCard],
        offered_panels: Callable[[], list[str]],
        leave: Callable[[], object],
        zoom: float,
    ) -> None:
        super().__init__()
        self.setAccessibleName("Presentation")
        self.chosen = NO_PANEL  # the name of the panel beside the world
        self._window = window
        self._cards = cards
        self._offered_panels = offered_panels
        self._zoom = zoom
        self._borrowed: list[QWidget] = []
        world = cards[WORLD].content
        header = row(world.header, margins=(8, 2, 0, 0))
        self._world_column = shrinkable(column(header, (world, 1), spacing=0))
        self._panel_row = row((self._world_column, 11), spacing=0)
        panel_button = menu_button("Panel", "What stands beside the world", self._fill_menu)
        leave_button = button("×", "Leave the presentation   ( Esc )", leave, "toggle")
        QShortcut(QKeySequence(Qt.Key.Key_Escape), self, leave)
        footer = Footer(session, panel_button, leave_button)
        self.content = column((self._panel_row, 1), footer, spacing=0)
        self.content.setObjectName("stage")
        self.setScene(QGraphicsScene(self))
        # Its menus and dialogs stay real windows, which Qt keeps within the screen.
        self.content.setWindowFlag(Qt.WindowType.BypassGraphicsProxyWidget)
        self.scene().addWidget(self.content)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setRenderHint(QPainter.RenderHint.TextAntialiasing)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        world.header.show()
        cards[WORLD].show_content()

    def choose(self, name: str) -> None:
        """Show a panel beside the world. A study, or a panel that needs the room, replaces it."""
        if name == WORLD:
            name = NO_PANEL if self.chosen == STUDY else self.chosen
        self.chosen = name
        is_narrow = self._window.width() < MIN_WIDTH_TO_SHARE * self._zoom
        hides_world = name == STUDY or (is_narrow and name in WIDE_PANELS)
        self._world_column.setVisible(not hides_world)
        card = self._cards.get(name)
        if card and card.content not in self._borrowed:
            self._borrowed.append(shrinkable(card.content))
            box_layout(self._panel_row).addWidget(card.content, 10)
        for panel in self._borrowed:
            panel.setVisible(card is not None and panel is card.content)
        if card:
            card.show_content()

    def _fill_menu(self, menu: QMenu) -> None:
        for name in NO_PANEL, *self._offered_panels():
            if name != WORLD:
                add_item(menu, name, partial(self.choose, name))

    def resizeEvent(self, event: QResizeEvent) -> None:
        area = QRectF(0, 0, self.width() // self._zoom, self.height() // self._zoom)
        self.content.setFixedSize(area.size().toSize())
        self.setSceneRect(area)
        self.choose(self.chosen)

"""Folds the tabs under the world while they are empty, and gives each a height that suits it."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from tdlab.core.panels import WORLD
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.docks import DockCard, DockCardArea
from tdlab.ui.widgets.tab_group import TabGroup
from tdlab.worlds.finite.grid import Grid

TALL_SHARE = 0.4  # of the splitter's height, for a table; and the most for a plot
# A plot has PLOT_HEIGHT pixels of a splitter of LAPTOP_HEIGHT, and PLOT_GROWTH of any more.
PLOT_HEIGHT = 112
LAPTOP_HEIGHT = 690
PLOT_GROWTH = 0.35


class GroupSizer(QObject):
    """Keeps the folding, the heights and the buttons of all groups of tabs up to date."""

    def __init__(
        self, parent: QObject, session: Session, area: DockCardArea, cards: Mapping[str, DockCard]
    ) -> None:
        super().__init__(parent)
        self._session = session
        self._area = area
        self._cards = cards
        self._drawn_for: tuple = ()
        self._timer = QTimer(self, singleShot=True)  # One move of a card makes many changes.
        self._timer.timeout.connect(self.update)
        for signal in area.changed, *(card.moved for card in cards.values()):
            signal.connect(self.schedule)
        area.group_clicked.connect(self.update)
        area.splitter_moved.connect(self._remember_share)
        session.worker.frame_ready.connect(self._on_frame)

    def update(self) -> None:
        self._timer.stop()
        maximised = self._area.maximised
        for card in self._cards.values():
            group = card.group
            is_maximised = maximised is not None and card in (
                maximised.group.cards if maximised.group else [maximised]
            )
            can_fold = bool(group and group.splitter and self._cards[WORLD].group is not group)
            if group and group.current is card:
                group.set_folded(can_fold and not is_maximised and self._should_fold(group))
                if can_fold and not maximised:
                    self._resize(group)
            card.controls.show_state(can_fold, bool(group and group.is_folded), is_maximised)

    def favour_the_world(self) -> None:
        """In the usual layout, keep the side columns' widths when the window's width changes."""
        if not any(card.group and card.group.shares is not None for card in self._cards.values()):
            return
        widget: QWidget = self._cards[WORLD]
        while (parent := widget.parentWidget()) is not None:
            if isinstance(parent, QSplitter) and parent.orientation() == Qt.Orientation.Horizontal:
                for index in range(parent.count()):
                    parent.setStretchFactor(index, int(parent.widget(index) is widget))
            widget = parent

    def schedule(self) -> None:
        """Update once the pending events have been handled."""
        self._timer.start(0)

    def _on_frame(self) -> None:
        """Update if anything has changed that decides the folding or the heights."""
        frame = self._session.frame
        if frame is None or QApplication.mouseButtons():  # Nothing may move under a drag.
            return
        groups = {card.group for card in self._cards.values() if card.group}
        folds = {group: self._should_fold(group) for group in groups if group.splitter}
        state = folds, frame.config.world, len(self._session.frames)
        if state != self._drawn_for:
            self._drawn_for = state
            self.schedule()

    def _should_fold(self, group: TabGroup) -> bool:
        if group.user_wants_folded is not None:
            return group.user_wants_folded
        if group.shares is None:
            return False
        frame = self._session.frame
        is_empty = frame is None or getattr(group.current.content, "is_empty", False)
        return is_empty or self._gives_way_to_tools(group)

    def _gives_way_to_tools(self, group: TabGroup) -> bool:
        """Whether a grid is being drawn that has no room for both its tools and a plot."""
        world = self._cards[WORLD].content
        if not (
            group.splitter and world.view.is_editing and Grid.or_none(self._session.config.world)
        ):
            return False
        is_plot = getattr(group.current.content, "fits_a_strip", False)
        return is_plot and self._spare_height(group.splitter.height()) < PLOT_HEIGHT

    def _resize(self, group: TabGroup) -> None:
        """Set the height of a group that shares its splitter with the world alone."""
        splitter = group.splitter
        world = self._cards[WORLD]
        if splitter is None or splitter.count() != 2 or not splitter.isAncestorOf(world):
            return
        if group.shares is None or group.is_folded:
            return
        total = splitter.height() - splitter.handleWidth()
        share = group.shares.get(group.current.name())
        height = round(share * total if share else self._suitable_height(group.current, total))
        sizes = [total - height] * 2
        sizes[splitter.indexOf(group)] = height
        splitter.setSizes(sizes)

    def _suitable_height(self, card: DockCard, total: int) -> float:
        """A table gets a fixed share. A plot gets a strip, and any room that the world leaves."""
        if not getattr(card.content, "fits_a_strip", False):
            return TALL_SHARE * total
        strip = PLOT_HEIGHT + PLOT_GROWTH * max(0, total - LAPTOP_HEIGHT)
        return max(strip, min(self._spare_height(total), TALL_SHARE * total))

    def _spare_height(self, total: int) -> float:
        """Return how much of a height would not make the world any larger."""
        world = self._cards[WORLD]
        return total - world.content.useful_height((world.group or world).width())

    def _remember_share(self, splitter: QSplitter) -> None:
        for card in self._cards.values():
            group = card.group
            if not (group and group.current is card and group.splitter is splitter):
                continue
            if group.shares is not None and not group.is_folded:
                sizes = splitter.sizes()
                group.shares[card.name()] = sizes[splitter.indexOf(group)] / sum(sizes)

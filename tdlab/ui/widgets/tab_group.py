"""A group of tabbed cards that can be folded to its row of tabs."""

from typing import Any

from pyqtgraph.dockarea.Container import TContainer
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter

NO_MAXIMUM = 2**24 - 1  # Qt's QWIDGETSIZE_MAX


class TabGroup(TContainer):
    """pyqtgraph's container of tabs, which also remembers how the user wants it folded or sized."""

    changed = Signal()  # Another tab is current.
    clicked = Signal()  # The user has chosen a tab, or has folded or opened the group.

    def __init__(self, area: Any) -> None:
        super().__init__(area)
        self.is_folded = False
        # Until the user folds or opens the group, it is folded while it has nothing to show.
        self.user_wants_folded: bool | None = None
        # The shares of the splitter's height that the user has given to tabs, by name. The other
        # tabs get a height that suits them. If this is None, the group has one height for all.
        self.shares: dict[str, float] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.hTabLayout.setSpacing(0)
        self.hTabLayout.setContentsMargins(3, 0, 0, 0)
        self.hTabBox.setObjectName("tabs")

    @property
    def current(self) -> Any:
        """The card in front."""
        return self.stack.currentWidget()

    @property
    def cards(self) -> list[Any]:
        return [self.widget(index) for index in range(self.count())]

    @property
    def splitter(self) -> QSplitter | None:
        """The vertical splitter that the group shares with others, which can take its room."""
        parent = self.container()
        is_shared = parent is not None and parent.type() == "vertical" and parent.count() > 1
        return parent if is_shared else None

    def choose_folded(self, is_folded: bool) -> None:
        """Fold or open the group for the user. From now on it stays as they leave it."""
        self.user_wants_folded = is_folded
        self.clicked.emit()

    def set_folded(self, is_folded: bool) -> None:
        if is_folded != self.is_folded:
            self.is_folded = is_folded
            self.stack.setVisible(not is_folded)
            self.setMaximumHeight(self.hTabBox.sizeHint().height() if is_folded else NO_MAXIMUM)

    def tabClicked(self, tab: Any, event: Any = None) -> None:
        """Bring a card to the front. `event` is None unless the user has clicked its tab."""
        super().tabClicked(tab, event)
        for card in self.cards:
            # A stack is as tall as its tallest page, unless the hidden ones are ignored.
            policies = QSizePolicy.Policy
            vertical = policies.Preferred if card is self.current else policies.Ignored
            card.setSizePolicy(policies.Preferred, vertical)
        self.changed.emit()
        if event is not None and self.splitter:
            self.choose_folded(False)

    def saveState(self) -> dict:
        return {
            **super().saveState(),
            "folded": bool(self.user_wants_folded),
            "shares": self.shares,
        }

    def restoreState(self, state: dict) -> None:
        super().restoreState(state)
        self.user_wants_folded = True if state.get("folded") else None
        self.shares = None if state.get("shares") is None else dict(state["shares"])


def is_valid_state(state: dict, tab_count: int) -> bool:
    """Return whether a group can be restored to a state from the settings."""
    shares = dict(state.get("shares") or {}).values()
    return state["index"] in range(tab_count) and all(0 < share < 1 for share in shares)

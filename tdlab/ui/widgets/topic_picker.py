"""A combo box for a long list, which is grouped by topic and searched by typing."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker
from tdlab.ui.widgets.keyboard import ENTER_KEYS
from tdlab.ui.widgets.labels import label, rule
from tdlab.ui.widgets.layouts import column, fill

# In pixels.
POPUP_WIDTH = 300
POPUP_HEIGHT = 640
ROW_HEIGHT = 20
SUMMARY_HEIGHT = 50
MOVING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class ListEntry(NamedTuple):
    """One item of the list."""

    value: Any
    title: str
    summary: str = ""
    name: str = ""  # as on the command line, by which it can be found too


Topics = Mapping[str, list[ListEntry]]


def match_rank(query: str, entry: ListEntry, topic: str) -> int | None:
    """Return how well an entry matches, where 0 is best, or None if it lacks a typed word."""
    typed = _words(query)
    if typed in (_words(entry.title), _words(entry.name)):
        return 0
    if " ".join(_words(entry.title)).startswith(" ".join(typed)):
        return 1
    names = f"{entry.title} {entry.name}"
    for rank, text in enumerate((names, f"{names} {topic}", f"{names} {topic} {entry.summary}"), 2):
        words = _words(text)
        if all(any(word.startswith(start) for word in words) for start in typed):
            return rank
    return 5 if "".join(typed) in "".join(_words(names)) else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|\+", text.casefold())


class TopicPopup(QFrame):
    """The open list. Its search field keeps the focus, and passes the arrow keys on."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("topics")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # A click on the box only closes it.
        self.search = QLineEdit(placeholderText="Type to search")
        self.search.setAccessibleName("Search")
        self.list = QListWidget()
        self.list.setAccessibleName(parent.accessibleName())
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setMouseTracking(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.summary = label(style="caption", wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setMinimumHeight(SUMMARY_HEIGHT)
        parts = self.search, (self.list, 1), rule(), self.summary
        fill(self, column(*parts, margins=(7, 7, 7, 3), spacing=4))
        self._topics: Topics = {}
        self._current: Any = None
        self._why_not: Callable[[Any], str] = lambda value: ""
        self._entries: dict[int, ListEntry] = {}  # by row; the other rows are headings
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._fill)
        self.list.currentRowChanged.connect(self._show_summary)
        self.list.itemEntered.connect(self._on_pointed_at)
        self.list.itemClicked.connect(lambda item: self._choose(self.list.row(item)))

    def open_below(
        self, anchor: QWidget, topics: Topics, current: Any, why_not: Callable[[Any], str]
    ) -> None:
        self._topics = topics
        self._current = current
        self._why_not = why_not
        self.search.clear()
        self._fill()
        screen = anchor.screen().availableGeometry()
        corner = anchor.mapToGlobal(QPoint(0, anchor.height()))
        needed = ROW_HEIGHT * (self.list.count() + 3) + SUMMARY_HEIGHT
        below = max(screen.bottom() - corner.y(), screen.height() // 2)
        self.resize(POPUP_WIDTH, min(needed, POPUP_HEIGHT, below))
        self.move(
            min(corner.x(), screen.right() - self.width()),
            min(corner.y(), screen.bottom() - self.height()),
        )
        self.show()
        self.list.scrollToItem(self.list.currentItem())
        self.search.setFocus()

    def _fill(self) -> None:
        """List the entries that match the search, and select the best match."""
        query = self.search.text()
        self._entries = {}
        self.list.clear()
        ranks = {}
        for topic, entries in self._topics.items():
            ranked = [(each, match_rank(query, each, topic)) for each in entries]
            matches = [(each, rank) for each, rank in ranked if rank is not None]
            if matches and topic:
                self._add_row(topic, theme.ACCENT, is_heading=True)
            for entry, rank in matches:
                row = self.list.count()
                is_unsuited = bool(self._why_not(entry.value))
                self._entries[row] = entry
                ranks[row] = (rank, is_unsuited) if query else (entry.value != self._current, False)
                self._add_row(f"   {entry.title}", theme.FAINT if is_unsuited else theme.INK)
        if ranks:
            self.list.setCurrentRow(min(ranks, key=ranks.__getitem__))
        else:
            self.summary.setText("Nothing matches. Try fewer letters.")

    def _add_row(self, text: str, colour: str, is_heading: bool = False) -> None:
        item = QListWidgetItem(text, self.list)
        item.setSizeHint(QSize(0, ROW_HEIGHT))
        item.setForeground(theme.brush(colour))
        item.setFont(theme.text_font(12 if is_heading else 13, is_heading))
        if is_heading:
            item.setFlags(Qt.ItemFlag.NoItemFlags)

    def _on_pointed_at(self, item: QListWidgetItem) -> None:
        if self.list.row(item) in self._entries:
            self.list.setCurrentItem(item)

    def _show_summary(self, row: int) -> None:
        if entry := self._entries.get(row):
            self.summary.setText(self._why_not(entry.value) or entry.summary)

    def _choose(self, row: int) -> None:
        if entry := self._entries.get(row):
            self.hide()
            self.chosen.emit(entry.value)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress:
            return False
        key = cast(QKeyEvent, event).key()
        if key in MOVING_KEYS:
            QApplication.sendEvent(self.list, event)
        elif key in ENTER_KEYS:
            self._choose(self.list.currentRow())
        elif key == Qt.Key.Key_Escape:
            self.hide()
        else:
            return False
        return True


class TopicPicker(Picker):
    """`why_not` gives the reason for which an item is greyed, or "". It can still be picked."""

    def __init__(self, name: str, why_not: Callable[[Any], str] = lambda value: "") -> None:
        super().__init__(name)
        self.popup = TopicPopup(self)
        self.popup.chosen.connect(self.pick)
        self._topics: Topics = {}
        self._why_not = why_not

    def offer_topics(self, topics: Topics, value: Any) -> None:
        """Set the items under their headings, and select one without a signal."""
        self._topics = topics
        self.offer({each.value: each.title for group in topics.values() for each in group}, value)

    def showPopup(self) -> None:
        self.popup.open_below(self, self._topics, self.value, self._why_not)

    def hidePopup(self) -> None:
        self.popup.hide()
        super().hidePopup()

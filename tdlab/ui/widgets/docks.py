"""pyqtgraph's docks, restyled as cards, with a layout that is remembered."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from pyqtgraph.dockarea import Dock, DockArea
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from tdlab.ui.widgets.dock_title import CardControls, DockTitle
from tdlab.ui.widgets.panel_state import Refreshable, restore_switches, switches_of
from tdlab.ui.widgets.tab_group import TabGroup, is_valid_state

GAP = 6  # pixels between cards


class DockCard(Dock):
    """A dock that builds its content when it is first shown, so the window opens sooner."""

    maximise_clicked = Signal()
    moved = Signal()  # to another container

    def __init__(self, name: str, build: Callable[[], QWidget]) -> None:
        super().__init__(name, label=DockTitle(name), autoOrientation=False)
        self._build = build
        self._content: Any = None
        self._switches: list[str] = []  # of the content that was discarded
        self.controls = CardControls(self._toggle_folded, self.maximise_clicked.emit)
        self.label.controls = self.controls
        self.hStyle = self.nStyle = self.dragStyle = ""
        self.updateStyle()
        self.topLayout.setContentsMargins(1, 1, 1, 2)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    @property
    def content(self) -> Any:
        if self._content is None:
            self._content = self._build()
            self.addWidget(self._content)
            if header := getattr(self._content, "header", None):
                self.controls.set_header(header)
        return self._content

    @property
    def is_content_visible(self) -> bool:
        """Whether the content has been built and is visible."""
        return self._content is not None and self._content.isVisible()

    def discard(self) -> None:
        """Delete the content, so that it is rebuilt in the current theme when next shown."""
        content = self._content
        if content is None:
            return
        is_refreshable = isinstance(content, Refreshable)
        self._switches = switches_of(content) if is_refreshable else []
        for each in filter(None, (content, self.controls.header)):
            each.hide()
            each.setParent(None)
            each.deleteLater()
        self._content = self.controls.header = None
        self.widgets.clear()
        self.currentRow = 0

    def show_content(self) -> None:
        """Show the content, with its switches as they were before it was discarded."""
        self.content.show()
        if switches := self._switches:
            self._switches = []
            restore_switches(self.content, switches)

    @property
    def group(self) -> TabGroup | None:
        """The group of tabs that the card is in, if it is in one."""
        container = self.container()
        return container if isinstance(container, TabGroup) else None

    def raise_tab(self) -> None:
        """Make this card the current tab of its group, and show the group."""
        self.label.show()
        if group := self.group:
            group.show()
            if group.splitter:
                group.user_wants_folded = False
            group.tabClicked(self.label)

    def hide_tab_group(self) -> None:
        """Hide this card's whole group of tabs, until one of them is raised."""
        if self.group:
            self.group.hide()

    def offer(self, applies: bool) -> None:
        """Show or hide this card's tab. A card without tabs stays visible either way."""
        group = self.group
        if group and group.count() > 1:
            if not applies and group.current is self:
                group.tabClicked(next(each for each in group.cards if each is not self).label)
            self.label.setVisible(applies)

    def _toggle_folded(self) -> None:
        if self.group:
            self.group.choose_folded(not self.group.is_folded)

    def showEvent(self, event: QShowEvent) -> None:
        self.show_content()

    def containerChanged(self, container: Any) -> None:
        super().containerChanged(container)
        self.label.show()
        if isinstance(container, TabGroup):
            self.setOrientation("horizontal", force=True)
            container.hTabLayout.addWidget(self.controls, 1)
        else:
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            self.label.hold(self.controls)
        self.label.updateStyle()
        self.moved.emit()


class DockCardArea(DockArea):
    """A dock area for cards, whose layout can be saved and safely restored."""

    changed = Signal()  # The area's size, or a group's current tab, is another.
    group_clicked = Signal()
    splitter_moved = Signal(object)  # the splitter whose handle the user has dragged

    def __init__(self) -> None:
        super().__init__()
        self.maximised: DockCard | None = None
        self._hidden: list[QWidget] = []  # to make room for the maximised card

    def makeContainer(self, kind: str) -> Any:
        if kind == "tab":
            group = TabGroup(self)
            group.changed.connect(self.changed)
            group.clicked.connect(self.group_clicked)
            return group
        splitter = super().makeContainer(kind)
        splitter.setHandleWidth(GAP)
        splitter.setChildrenCollapsible(False)
        splitter.splitterMoved.connect(self._on_splitter_moved)
        return splitter

    def _on_splitter_moved(self) -> None:
        self.splitter_moved.emit(self.sender())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.changed.emit()

    def maximise(self, card: DockCard) -> None:
        """Give a card's group the whole area, by hiding all else in the splitters around it."""
        self.unmaximise()
        self.maximised = card
        widget: QWidget = card
        while (parent := widget.parentWidget()) is not None and parent is not self:
            if isinstance(parent, QSplitter):
                siblings = filter(None, map(parent.widget, range(parent.count())))
                self._hidden += [x for x in siblings if x is not widget and not x.isHidden()]
            widget = parent
        for each in self._hidden:
            each.hide()
        self.changed.emit()

    def unmaximise(self) -> None:
        """Show the other cards again. The splitters have kept their sizes."""
        if self.maximised:
            self.maximised = None
            while self._hidden:
                widget = self._hidden.pop()
                widget.show()
                if isinstance(splitter := widget.parentWidget(), QSplitter):
                    splitter.refresh()  # Its sizes may be saved before the next event.
            self.changed.emit()

    def addDock(self, *args: Any, **keywords: Any) -> Any:
        self.unmaximise()  # A move may dissolve the containers that are hidden.
        return super().addDock(*args, **keywords)

    def floatDock(self, dock: DockCard) -> None:
        self.unmaximise()
        super().floatDock(dock)

    def addTempArea(self) -> Any:
        """Create the window of a floating card."""
        area = super().addTempArea()
        area.makeContainer = self.makeContainer
        area.win.setWindowTitle("tdlab")
        area.win.setParent(self.window(), Qt.WindowType.Tool)  # so that it stays in front
        area.win.show()
        return area

    def removeTempArea(self, area: Any) -> None:
        super().removeTempArea(area)
        area.win.deleteLater()

    def saved_layout(self) -> str:
        self.unmaximise()  # A splitter gives hidden widgets a size of 0.
        return json.dumps(self.saveState())

    def arrange(self, layout: dict) -> None:
        """Apply a layout that is known to be valid."""
        self.unmaximise()
        # Each card is in front for a moment as it is added, and would be built and drawn if shown.
        was_visible = self.isVisible()
        if was_visible:
            self.hide()
        # As the old containers empty, each would hand its last card to its parent. Qt styles all of
        # a card's widgets anew at every move, so the containers are cut off from their parents.
        for container in self.findAll()[0]:
            if not isinstance(container.container(), DockArea):
                container.containerChanged(None)
        self.restoreState(layout)
        for container in self.findAll()[0]:
            if container.type() == "tab":  # pyqtgraph restores the page but not its tab
                container.tabClicked(container.stack.currentWidget().label)
        if was_visible:
            self.show()
        for area in self.tempAreas:
            if not any(
                s.geometry().intersects(area.win.geometry()) for s in QGuiApplication.screens()
            ):
                area.win.move(self.window().pos())  # it was on a screen that is gone

    def restore(self, saved: object, default: dict) -> None:
        """Apply a saved layout, or the default if the saved one is invalid.

        It is checked first, because pyqtgraph leaves the docks corrupt if it fails halfway.
        """
        try:
            layout = json.loads(str(saved))
            trees = [layout["main"], *(state["main"] for state, _ in layout["float"])]
            names = [name for tree in trees for name in _dock_names(tree)]
            usable = sorted(names) == sorted(_dock_names(default["main"])) and all(
                QRect(*geometry).isValid() for _, geometry in layout["float"]
            )
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            usable = False
        self.arrange(layout if usable else default)

    def show_floating(self, shown: bool) -> None:
        for area in list(self.tempAreas):
            area.win.setVisible(shown)


def _dock_names(tree: Any) -> Iterator[str]:
    """Yield the names of the docks in a saved layout. Raise an error if it is malformed."""
    kind, contents, state = tree
    if kind == "dock":
        yield contents
        return
    if kind == "tab":
        is_valid = is_valid_state(state, len(contents)) and all(c[0] == "dock" for c in contents)
    else:
        sizes = [size for size in state["sizes"] if isinstance(size, int) and 0 <= size < 10**5]
        is_valid = kind in ("horizontal", "vertical") and 0 < len(contents) == len(sizes)
    if not is_valid:
        raise ValueError(kind)
    for child in contents:
        yield from _dock_names(child)

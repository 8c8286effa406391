"""Buttons, menus and lists that several panels use."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QHideEvent,
    QKeyEvent,
    QPaintEvent,
    QShowEvent,
    QStandardItemModel,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.keyboard import ENTER_KEYS, is_character
from tdlab.ui.widgets.labels import LEFT, escape_mnemonics, fitting_font, plain_tooltip
from tdlab.ui.widgets.layouts import column, fill, row

DEFAULT_CHECKED = "default_checked"  # the Qt property that holds a toggle's default state


class Button(QToolButton):
    """A tool button that Enter presses, because Space is the shortcut for Play."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif self.menu():
            self.showMenu()
        else:
            self.click()


class Menu(QMenu):
    """A menu that shows tooltips, and suspends the window's shortcuts while it is open."""

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(title, parent)
        self.setToolTipsVisible(True)

    def showEvent(self, event: QShowEvent) -> None:
        if app := QApplication.instance():
            app.installEventFilter(self)
        opener = self.parent()
        if theme.appearance.presenting and isinstance(opener, QToolButton):
            self._move_to(opener)

    def _move_to(self, opener: QToolButton) -> None:
        """Place the menu at its button. Qt's own placement ignores a presentation's zoom."""
        corner = opener.mapToGlobal(opener.rect().bottomRight())
        fits_below = corner.y() + self.height() < self.screen().geometry().bottom()
        self.move(corner - QPoint(self.width(), 0 if fits_below else self.height()))

    def hideEvent(self, event: QHideEvent) -> None:
        if app := QApplication.instance():
            app.removeEventFilter(self)
        super().hideEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Claim every key for the menu, whichever widget has the focus."""
        if event.type() != QEvent.Type.ShortcutOverride:
            return False
        event.accept()
        return True


class ActivateOnEnter(QObject):
    """Makes Enter activate a view's current item. Qt does not do so on macOS."""

    def __init__(self, view: QAbstractItemView) -> None:
        super().__init__(view)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or cast(QKeyEvent, event).key() not in ENTER_KEYS:
            return False
        view = cast(QAbstractItemView, watched)
        if view.currentIndex().isValid():
            view.activated.emit(view.currentIndex())
        return True


class CheckBox(QCheckBox):
    """A check box that Enter toggles, with a `value` like that of the other editors."""

    @property
    def value(self) -> bool:
        return self.isChecked()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)


def accepts_tab_focus(widget: QWidget) -> bool:
    """Whether the Tab key can move the focus to a widget now."""
    tabbed = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(tabbed) and widget.isVisible() and widget.isEnabled()


def button(
    text: str, tooltip: str, on_click: Callable[[], object], style: str = "small"
) -> QToolButton:
    """Return a button. `style` is its object name, by which style.qss selects it."""
    widget = Button()
    if not any(map(str.isalpha, text)):
        widget.setAccessibleName(tooltip)
    widget.setText(text)
    widget.setToolTip(tooltip)
    widget.setObjectName(style)
    # A click commits a number that was being typed.
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


def toggle(
    text: str, tooltip: str, on_click: Callable[[], object], on: bool = False
) -> QToolButton:
    """Return a checkable button, which remembers `on` as its default state."""
    widget = button(text, tooltip, on_click, "toggle")
    widget.setCheckable(True)
    widget.setChecked(on)
    widget.setProperty(DEFAULT_CHECKED, on)
    return widget


def menu_button(
    text: str, tooltip: str, fill_menu: Callable[[QMenu], None], style: str = "toggle"
) -> QToolButton:
    """Return a button with a menu, which `fill_menu` fills again each time it opens."""
    widget = button(f"{text} ▾", tooltip, lambda: None, style)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    menu = Menu("", widget)
    widget.setMenu(menu)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill_menu(menu))
    return widget


def add_item(menu: QMenu, text: str, on_click: Callable[[], object], why_not: str = "") -> QAction:
    """Add an action to a menu. A `why_not` disables it, and becomes its tooltip."""
    item = menu.addAction(escape_mnemonics(text))
    item.triggered.connect(lambda: on_click())
    item.setEnabled(not why_not)
    item.setToolTip(plain_tooltip(why_not))
    return item


class Picker(QComboBox):
    """A combo box whose items have values. `picked` is emitted only for a deliberate choice."""

    picked = Signal(object)

    def __init__(self, name: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.options: dict[Any, str] = {}
        self.has_default = True  # whether resetting a panel's switches selects its first item
        self.setAccessibleName(name)
        self.setMaxVisibleItems(34)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores an item's colour
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(lambda _: self.picked.emit(self.value))
        if options:
            self.offer(options, next(iter(options)))

    @property
    def value(self) -> Any:
        return list(self.options)[self.currentIndex()]

    def offer(self, options: Mapping[Any, str], value: Any) -> None:
        """Set the items, as a mapping from value to text, and select one without a signal."""
        if list(options.items()) != list(self.options.items()):
            self.options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(value))

    def mark(self, value: Any, heading: bool = False, warning: str = "") -> None:
        """Style an item as a heading, which cannot be picked, or grey it with a warning tooltip."""
        item = cast(QStandardItemModel, self.model()).item(list(self.options).index(value))
        item.setSelectable(not heading)
        item.setEnabled(not heading)
        item.setFont(theme.text_font(11 if heading else 13, heading))
        if heading:
            colour = theme.ACCENT
        elif warning:
            colour = theme.FAINT
        else:
            colour = theme.INK
        item.setForeground(theme.brush(colour))
        item.setToolTip(warning)

    def pick(self, value: Any) -> None:
        """Select an item as the user would."""
        self.setCurrentIndex(list(self.options).index(value))
        self.picked.emit(value)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Shrink a text that is too long for the box, and if that is not enough, elide it."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        control = QStyle.ComplexControl.CC_ComboBox
        field = QStyle.SubControl.SC_ComboBoxEditField
        box = self.style().subControlRect(control, option, field, self)
        text = self.currentText()
        if self.fontMetrics().horizontalAdvance(text) <= box.width():
            super().paintEvent(event)
            return
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.setFont(fitting_font(self.font(), text, box.width()))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, LEFT, shown)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In the main window letters are commands, so only the open list searches by them."""
        if is_character(event) and not self.window().isModal():
            event.ignore()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past must not change the world


class SegmentedControl(QWidget):
    """A row of mutually exclusive buttons. Its value is the checked button's text."""

    picked = Signal()

    def __init__(self, tooltips: Mapping[str, str], style: str = "small", spacing: int = 4) -> None:
        super().__init__()
        self.buttons = {
            name: button(name, tooltip, self.picked.emit, style)
            for name, tooltip in tooltips.items()
        }
        self._group = QButtonGroup(self)
        for segment in self.buttons.values():
            segment.setCheckable(True)
            self._group.addButton(segment)
        self._first = next(iter(self.buttons.values()))
        self._first.setChecked(True)
        self._unseen: QToolButton | None = None
        fill(self, row(*self.buttons.values(), spacing=spacing))

    @property
    def value(self) -> str:
        return next(name for name, segment in self.buttons.items() if segment.isChecked())

    @property
    def offered(self) -> dict[str, QToolButton]:
        """The buttons whose values can be selected now, by name."""
        return {
            name: segment
            for name, segment in self.buttons.items()
            if segment is self._unseen or not segment.isHidden()
        }

    def hide_first(self) -> None:
        """Keep the first value as the default, but leave it to another control to select it."""
        self._unseen = self._first
        self._first.hide()

    def offer(self, name: str, offered: bool) -> None:
        """Show or hide a button. If the checked one is hidden, the first is clicked."""
        if self.buttons[name].isHidden() == offered:
            self.buttons[name].setVisible(offered)
        if not offered and self.value == name:
            self._first.click()


class Disclosure(QWidget):
    """A heading that expands and collapses the widget under it."""

    def __init__(self, title: str, body: QWidget) -> None:
        super().__init__()
        self.heading = button(title, "", lambda: None, "disclosure")
        self.heading.setCheckable(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setIconSize(QSize(12, 12))
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.heading.toggled.connect(self._show_body)
        self._body = body
        fill(self, column(self.heading, body, spacing=2))
        self._show_body(False)

    def _show_body(self, expanded: bool) -> None:
        self.heading.setIcon(theme.icon("down" if expanded else "right"))
        self._body.setVisible(expanded)

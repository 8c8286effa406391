"""Small controls that several panels use."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QMenu,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tdlab.ui import theme
from tdlab.ui.colours import Scale, image_of, ramp

LEFT, RIGHT, CENTRE = (
    side | Qt.AlignmentFlag.AlignVCenter
    for side in (
        Qt.AlignmentFlag.AlignLeft,
        Qt.AlignmentFlag.AlignRight,
        Qt.AlignmentFlag.AlignHCenter,
    )
)


class Label(QLabel):
    """A line that has too little room is set smaller, or else ends in … and has a tooltip."""

    _tip = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        room, text = self.contentsRect(), self.text()
        fits = self.wordWrap() or self.fontMetrics().horizontalAdvance(text) <= room.width()
        if self._tip or not fits:
            self._tip = plain_tip(text * self.is_cut)
            self.setToolTip(self._tip)
        if fits:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.setFont(self._fitting_font())
            shown = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, room.width()
            )
            painter.drawText(room, self.alignment(), shown)

    def _fitting_font(self) -> QFont:
        font = self.font()
        while font.pixelSize() > theme.legible(11) and self._overflows(font):
            font.setPixelSize(font.pixelSize() - 1)
        return font

    def _overflows(self, font: QFont) -> bool:
        return QFontMetrics(font).horizontalAdvance(self.text()) > self.contentsRect().width()

    @property
    def is_cut(self) -> bool:
        return not self.wordWrap() and self._overflows(self._fitting_font())


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Never rich text, so a user's title cannot turn into markup."""
    made = Label(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


def yielding(widget: QWidget) -> QWidget:
    """Takes what room there is, and never forces its dock wider."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter  # presses a control, since Space plays


class Button(QToolButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER:
            super().keyPressEvent(event)
        elif self.menu():
            self.showMenu()
        else:
            self.click()


class Menu(QMenu):
    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(title, parent)
        self.setToolTipsVisible(True)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:  # its letters are its own while it is open
            event.accept()
            return True
        return super().event(event)


class Check(QCheckBox):
    @property
    def value(self) -> bool:
        return self.isChecked()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.click() if event.key() in ENTER else super().keyPressEvent(event)


def takes_keys(widget: QWidget) -> bool:
    tabbed = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(tabbed) and widget.isVisible() and widget.isEnabled()


def backstage(widget: QWidget) -> QWidget:
    """A presentation leaves it out, though a lesson can still set its switches."""
    widget.setProperty("backstage", True)
    if theme.look.presenting:
        widget.hide()
    return widget


def button(text: str, tip: str, act: Callable[[], object], style: str = "small") -> QToolButton:
    made = Button()
    if not any(map(str.isalpha, text)):
        made.setAccessibleName(tip)
    made.setText(text)
    made.setToolTip(tip)
    made.setObjectName(style)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # a click commits a number that was being typed
    made.clicked.connect(lambda: act())
    return made


def toggle(text: str, tip: str, act: Callable[[], object], on: bool = False) -> QToolButton:
    made = button(text, tip, act, "toggle")
    made.setCheckable(True)
    made.setChecked(on)
    made.setProperty("usual", on)
    return made


def menu_button(
    text: str, tip: str, fill_menu: Callable[[QMenu], None], style: str = "toggle"
) -> QToolButton:
    """The menu is filled anew whenever it opens."""
    made = button(f"{text} ▾", tip, lambda: None, style)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(menu := Menu("", made))
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill_menu(menu))
    return made


def add_item(menu: QMenu, text: str, act: Callable[[], object], why_not: str = "") -> QAction:
    item = menu.addAction(literal(text))
    item.triggered.connect(lambda: act())
    item.setEnabled(not why_not)
    item.setToolTip(plain_tip(why_not))
    return item


def literal(text: str) -> str:
    """For a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def plain_tip(text: str) -> str:
    """For a tooltip, which would take a tag for markup."""
    return text and f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def _filled(layout: QBoxLayout, items: tuple, margins: tuple[int, ...], spacing: int) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, tuple):
            layout.addWidget(*item)
        else:
            layout.addWidget(item)
    return holder


def row(*items: Any, margins: tuple[int, ...] = (0, 0, 0, 0), spacing: int = 6) -> QWidget:
    """An item is a widget, (widget, stretch), or None for a gap that stretches."""
    return _filled(QHBoxLayout(), items, margins, spacing)


def column(*items: Any, margins: tuple[int, ...] = (0, 0, 0, 0), spacing: int = 6) -> QWidget:
    return _filled(QVBoxLayout(), items, margins, spacing)


def fill(parent: QWidget, content: QWidget) -> None:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(content)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setWidget(content)
    area.setAccessibleName("Scrolling area")
    return area


def rule() -> QLabel:
    line = label(style="rule")
    line.setFixedHeight(1)
    return line


class Picker(QComboBox):
    picked = Signal(object)

    def __init__(self, name: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.options: dict[Any, str] = {}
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
        if list(options.items()) != list(self.options.items()):
            self.options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(value))

    def mark(self, value: Any, heading: bool = False, doubt: str = "") -> None:
        """A heading cannot be picked. What is in doubt is greyed, and says why."""
        item = self.model().item(list(self.options).index(value))  # type: ignore[attr-defined]
        item.setSelectable(not heading)
        item.setEnabled(not heading)
        item.setFont(theme.text_font(11 if heading else 13, heading))
        item.setForeground(
            theme.brush(theme.ACCENT if heading else theme.FAINT if doubt else theme.INK)
        )
        item.setToolTip(doubt)

    def pick(self, value: Any) -> None:
        self.setCurrentIndex(list(self.options).index(value))
        self.picked.emit(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past must not change the world


class Segments(QWidget):
    """A row of buttons, of which one is down."""

    picked = Signal()

    def __init__(self, tips: Mapping[str, str], style: str = "small", spacing: int = 4) -> None:
        super().__init__()
        self.buttons = {
            name: button(name, tip, self.picked.emit, style) for name, tip in tips.items()
        }
        self._group = QButtonGroup(self)
        for each in self.buttons.values():
            each.setCheckable(True)
            self._group.addButton(each)
        self._first = next(iter(self.buttons.values()))
        self._first.setChecked(True)
        fill(self, row(*self.buttons.values(), spacing=spacing))

    @property
    def value(self) -> str:
        return next(name for name, each in self.buttons.items() if each.isChecked())

    def offer(self, name: str, offered: bool) -> None:
        if self.buttons[name].isHidden() == offered:
            self.buttons[name].setVisible(offered)
        if not offered and self.value == name:
            self._first.click()


class Disclosure(QWidget):
    """A heading that opens and closes what lies under it."""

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

    def _show_body(self, shown: bool) -> None:
        self.heading.setIcon(theme.icon("down" if shown else "right"))
        self._body.setVisible(shown)


class ColourBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.caption = ""
        self.setFixedHeight(28)
        self.setMinimumWidth(150)

    def show_scale(self, scale: Scale | None, caption: str) -> None:
        if (scale, caption) != (self.scale, self.caption):
            self.scale, self.caption = scale, caption
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.text_font(12))
            painter.setPen(theme.MUTED)
            painter.drawText(self.rect(), LEFT, self.caption)
            if self.scale is None:
                return
            left = painter.fontMetrics().horizontalAdvance(self.caption) + 10
            width = min(220, self.width() - left - 4)
            painter.drawImage(QRectF(left, 3, width, 9), image_of(ramp(self.scale.ramp)[None]))
            painter.setFont(theme.text_font(11))
            painter.drawText(QRectF(left, 13, width, 15), LEFT, self.scale.low_text)
            painter.drawText(QRectF(left, 13, width, 15), RIGHT, self.scale.high_text)

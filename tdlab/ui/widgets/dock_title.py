"""The top row of a card: its title, the panel's own controls, and the buttons that size it."""

from collections.abc import Callable

from pyqtgraph.dockarea import DockLabel
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.ui.widgets.labels import LEFT
from tdlab.ui.widgets.layouts import box_layout, row, shrinkable

# In pixels.
PADDING = 6
TITLE_HEIGHT = 30


class CardControls(QWidget):
    """Follows the last tab of a group, or the title of a lone card, while its card is in front."""

    def __init__(self, on_fold: Callable[[], object], on_maximise: Callable[[], object]) -> None:
        super().__init__()
        self.header: QWidget | None = None  # the panel's own tabs and switches
        self.fold = _icon_button(on_fold)
        self.maximise = _icon_button(on_maximise)
        self._slot = shrinkable(row())
        policy = self._slot.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # The buttons stay at the right.
        self._slot.setSizePolicy(policy)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.setSpacing(0)
        layout.addWidget(self._slot, 1)
        layout.addWidget(self.fold)
        layout.addWidget(self.maximise)
        self.setFixedHeight(TITLE_HEIGHT)
        self._state: tuple[bool, ...] = ()
        self.show_state(can_fold=False, is_folded=False, is_maximised=False)

    @property
    def has_tabs(self) -> bool:
        """Whether the panel has tabs of its own here, of which one is underlined."""
        return self.findChild(QToolButton, "tab") is not None

    def set_header(self, header: QWidget) -> None:
        self.header = header
        box_layout(self._slot).setContentsMargins(0, 0, 2, 0)
        box_layout(self._slot).addWidget(header)

    def show_state(self, can_fold: bool, is_folded: bool, is_maximised: bool) -> None:
        if (can_fold, is_folded, is_maximised) == self._state:
            return
        self._state = can_fold, is_folded, is_maximised
        self.fold.setVisible(can_fold and not is_maximised)
        if is_folded:
            _describe(self.fold, "up", "Open this panel")
        else:
            _describe(self.fold, "down", "Fold this panel away")
        if is_maximised:
            _describe(self.maximise, "restore", "Show all panels again", "maximise")
        else:
            _describe(self.maximise, "maximise", "Fill the window with this panel", "maximise")
        self._slot.setVisible(not is_folded)


def _icon_button(on_click: Callable[[], object]) -> QToolButton:
    widget = button("", "", on_click, "toggle")
    widget.setIconSize(QSize(14, 14))
    widget.setFixedSize(22, 22)
    return widget


def _describe(widget: QToolButton, icon: str, text: str, command: str = "") -> None:
    widget.setIcon(theme.icon(icon))
    widget.setAccessibleName(text)
    widget.setToolTip(with_shortcut(text, command) if command else text)


class DockTitle(DockLabel):
    """A card's title, which is also its tab when cards are stacked."""

    controls: CardControls | None = None

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setFixedHeight(TITLE_HEIGHT)
        self.setAccessibleName(text)
        self.setToolTip("Drag to move this panel; double-click to float it.")
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(self.text_width() + 2 * PADDING, 0, 0, 0)

    def hold(self, controls: CardControls) -> None:
        """Take the controls of a card that has no group of tabs to hold them."""
        self._layout.addWidget(controls)

    def updateStyle(self) -> None:
        if self.controls and self.controls.parent():
            self.controls.setVisible(not self.dim)
        self.update()

    def text_width(self) -> int:
        return QFontMetrics(theme.text_font(13, True)).horizontalAdvance(self.text())

    def sizeHint(self) -> QSize:
        return QSize(self.text_width() + 2 * PADDING, TITLE_HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, theme.RULE)
            painter.setFont(theme.text_font(13, not self.dim))
            painter.setPen(theme.MUTED if self.dim else theme.INK)
            painter.drawText(self.rect().adjusted(PADDING, 0, 0, 0), LEFT, self.text())
            if not self.dim and not (self.controls and self.controls.has_tabs):
                underline = QRectF(PADDING, self.height() - 2, self.text_width(), 2)
                painter.fillRect(underline, theme.ACCENT)

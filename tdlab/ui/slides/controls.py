"""The sliders and buttons that sit at the right of a page's band."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QSlider, QToolButton, QWidget

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.controls import PageSlider
from tdlab.teaching.lessons.lesson import Page
from tdlab.ui.session.session import Session
from tdlab.ui.slides.band import CONTROLS_WIDTH
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.labels import escape_mnemonics, label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable

SLIDER_HEIGHT = 58
BUTTON_HEIGHT = 38
SPACING = 6
PAGE_KEYS = (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def _style_sheet() -> str:
    return f"""
        QWidget {{ background: transparent; font-size: 20px }}
        QLabel {{ color: {theme.MUTED} }}
        QLabel#number {{ color: {theme.INK}; font-weight: 600 }}
        QToolButton {{
            color: {theme.ACCENT}; background: {theme.PAPER}; padding: 0;
            border: 2px solid {theme.RULE}; border-radius: 8px
        }}
        QToolButton:hover, QToolButton:focus {{ border-color: {theme.ACCENT} }}
        QSlider {{ min-height: 28px; border: none }}
        QSlider::groove:horizontal {{ height: 6px; border-radius: 3px; background: {theme.RULE} }}
        QSlider::sub-page:horizontal {{ border-radius: 3px; background: {theme.ACCENT} }}
        QSlider::handle:horizontal {{
            width: 18px; margin: -9px 0; border-radius: 12px;
            border: 3px solid {theme.ACCENT}; background: {theme.PAPER}
        }}
        QSlider::handle:horizontal:focus {{ background: {theme.ACCENT} }}
    """


class _ClickerSafeSlider(QSlider):
    """Leaves the page keys to the clicker, also while it has the focus."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in PAGE_KEYS:
            event.ignore()
        else:
            super().keyPressEvent(event)


class PageControls(QWidget):
    """Holds the page's sliders, and under them its buttons, two to a row."""

    pressed = Signal(object)  # the PageButton
    refused = Signal(str)  # why a slider's value does not suit the run

    def __init__(self, session: Session, page: Page) -> None:
        super().__init__()
        self._session = session
        self.sliders: dict[str, QSlider] = {}  # by parameter
        self.buttons: dict[str, QToolButton] = {}  # by label
        self._play_buttons: dict[QToolButton, str] = {}
        self.setStyleSheet(_style_sheet())
        rows = [self._slider_row(slider, page) for slider in page.sliders]
        if page.buttons:
            rows.append(self._button_grid(page))
        fill(self, column(*rows, spacing=SPACING))
        self.setFixedSize(CONTROLS_WIDTH, sum(each.height() + SPACING for each in rows) - SPACING)
        session.playback.playing_changed.connect(self._show_playing)

    def _slider_row(self, slider: PageSlider, page: Page) -> QWidget:
        parameter = slider.parameter
        title = slider.title
        number = label(style="number")
        widget = self.sliders[parameter.name] = _ClickerSafeSlider(Qt.Orientation.Horizontal)
        widget.setAccessibleName(title)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a drag, the arrow keys still click.
        widget.setRange(0, len(slider.values) - 1)
        widget.setPageStep(max(1, len(slider.values) // 10))
        widget.setValue(slider.values.index(slider.value_in(page.group_config)))

        def show_value(index: int) -> None:
            number.setText(parameter.format(slider.values[index]))

        show_value(widget.value())
        widget.valueChanged.connect(show_value)
        widget.valueChanged.connect(partial(self._on_slider_moved, slider))
        heading = row((shrinkable(label(theme.appearance.notation.prose(title))), 1), number)
        content = column(heading, widget, spacing=0)
        content.setFixedHeight(SLIDER_HEIGHT)
        return content

    def _on_slider_moved(self, slider: PageSlider, index: int) -> None:
        try:
            self._session.lesson_state.set_slider(slider, slider.values[index])
        except InputError as error:
            self.refused.emit(str(error))

    def _button_grid(self, page: Page) -> QWidget:
        content = QWidget()
        layout = QGridLayout(content)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(SPACING)
        is_short = all(len(each.label) <= 9 for each in page.buttons)
        columns = 2 if is_short and len(page.buttons) > 1 else 1
        for index, each in enumerate(page.buttons):
            widget = button(escape_mnemonics(each.label), "", partial(self.pressed.emit, each))
            widget.setFixedSize((CONTROLS_WIDTH + SPACING) // columns - SPACING, BUTTON_HEIGHT)
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            layout.addWidget(widget, *divmod(index, columns))
            self.buttons[each.label] = widget
            if each.action == "play":
                self._play_buttons[widget] = widget.text()
        content.setFixedHeight(layout.rowCount() * (BUTTON_HEIGHT + SPACING) - SPACING)
        return content

    def _show_playing(self) -> None:
        for widget, text in self._play_buttons.items():
            widget.setText("Pause" if self._session.playback.playing else text)

"""Controls for declared parameters."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QToolTip, QWidget

from tdlab.core.errors import InputError
from tdlab.core.parameter import Choice, Fractions, Mixture, Number, Parameter, Switch, Vector
from tdlab.core.rounding import format_number
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import CheckBox, Picker
from tdlab.ui.widgets.labels import RIGHT, fitting_font, label, plain_tooltip
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable

SLIDER_STEPS = 100
# In pixels.
FIELD_PADDING = 13
MOST_WIDENING = 18


def help_text(parameter: Parameter) -> str:
    """Return a parameter's help, with its range and whether changing it restarts the run."""
    restarts = "" if parameter.live else " Changing it starts a new run."
    limits = f" From {parameter.span}." if isinstance(parameter, Number) else ""
    return theme.appearance.notation.prose(parameter.help + limits + restarts)


class NumberField(QLineEdit):
    """A text field for a parameter, which accepts a decimal point or comma in any locale.

    Enter and Esc give up the focus, so that the window's shortcuts work again.
    """

    entered = Signal(object)
    rejected = Signal(str)  # why the text is invalid

    def __init__(self, parameter: Parameter, blank: str = "", width: int = 66) -> None:
        """`blank` is a placeholder. If there is one, an empty field has the value None."""
        super().__init__(alignment=RIGHT, placeholderText=blank, maxLength=400)
        self.parameter = parameter
        self._was_rejected = False
        self.value: Any = None if blank else parameter.default
        self._usual_width = width
        self.setFixedWidth(width)
        self.setAccessibleName(parameter.title)
        self.setToolTip(help_text(parameter))
        self.editingFinished.connect(self._commit)
        self.show_value(self.value)

    def show_value(self, value: Any) -> None:
        self.value = value
        if not self.isModified():  # keep what the user is typing
            self.setText("" if value is None else self.text_of(value))
            self.setCursorPosition(0)
            self._fit_text()

    def _fit_text(self) -> None:
        """Make room for a long number: by a smaller font, and then by a little more width."""
        font = fitting_font(theme.text_font(13), self.text(), self._usual_width - FIELD_PADDING)
        if font.pixelSize() != self.font().pixelSize():
            self.setFont(font)
        needed = QFontMetrics(font).horizontalAdvance(self.text()) + FIELD_PADDING
        self.setFixedWidth(min(max(needed, self._usual_width), self._usual_width + MOST_WIDENING))

    def text_of(self, value: Any) -> str:
        short = isinstance(value, float) and abs(value) < 1
        return format_number(value, ".4g") if short else self.parameter.format(value)

    def _commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        try:
            empty = self.placeholderText() and not self.text().strip()
            self.show_value(None if empty else self.parameter.parse(self.text()))
        except InputError as error:
            self.show_value(self.value)
            self._was_rejected = True
            self.reject(str(error))
        else:
            self.entered.emit(self.value)

    def reject(self, message: str) -> None:
        """Report invalid text: by the signal if it is connected, or else in a tooltip."""
        if self.receivers("2rejected(QString)"):
            self.rejected.emit(message)
        else:
            QToolTip.showText(self.mapToGlobal(QPoint(0, self.height())), plain_tooltip(message))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.show_value(self.value)
        self._was_rejected = False
        super().keyPressEvent(event)
        if self._was_rejected and self.window().isModal():
            self.selectAll()  # in a dialog, keep the focus for another try
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.clearFocus()
            if not self.window().isModal():
                event.accept()  # Passed on, Esc would also end a presentation.


class Slider(QSlider):
    """A horizontal slider that ignores the mouse wheel."""

    def __init__(self, name: str, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(steps)
        self.setPageStep(max(1, steps // 10))
        self.setAccessibleName(name)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past must not change a parameter


class ParameterControl(QWidget):
    """One parameter, with its symbol, its range and whichever editor suits it."""

    changed = Signal(object)
    help_requested = Signal(str)  # the help, when the pointer or the focus comes here

    def __init__(self, parameter: Parameter, beside: QWidget | None = None) -> None:
        super().__init__()
        self.parameter = parameter
        self.slider: Slider | None = None
        self.error = label(style="error", wrap=True)
        self.editor: Any  # a Check, Picker or NumberField, by the kind of parameter
        title = theme.appearance.notation.prose(f"{parameter.title} {parameter.symbol}".strip())
        if isinstance(parameter, Switch):
            self.editor = CheckBox(title)
            self.editor.clicked.connect(lambda: self.changed.emit(self.editor.isChecked()))
            parts = [self.editor]
        elif isinstance(parameter, Choice):
            self.editor = Picker(title)
            self.editor.picked.connect(self.changed)
            parts = [label(title, "caption"), shrinkable(self.editor)]
        else:
            parts = self._with_field(title, beside)
        fill(self, column(*parts, self.error, spacing=3))
        self.error.hide()
        self.setToolTip(help_text(parameter))
        self.editor.installEventFilter(self)

    def _with_field(self, title: str, beside: QWidget | None) -> list[QWidget]:
        """Create a text field as the editor. Return its row, and its slider or range if any."""
        parameter = self.parameter
        if isinstance(parameter, Fractions | Mixture | Vector):
            width = 126
        elif parameter.name == "seed":
            width = 74
        else:
            width = 56
        self.editor = NumberField(parameter, width=width)
        self.editor.entered.connect(self._on_entered)
        self.editor.rejected.connect(self.show_error)
        extras = [] if beside is None else [beside]
        parts = [row((shrinkable(label(title)), 1), self.editor, *extras, spacing=4)]
        if isinstance(parameter, Number) and (parameter.low, parameter.high) == (0, 1):
            self.slider = Slider(title, SLIDER_STEPS)
            self.slider.valueChanged.connect(lambda step: self._on_entered(step / SLIDER_STEPS))
            parts.append(row(label("0", "range"), self.slider, label("1", "range")))
        elif isinstance(parameter, Number) and parameter.name != "seed":
            parts.append(label(parameter.span, "range"))
        return parts

    @property
    def value(self) -> Any:
        """The value on show."""
        return self.editor.isChecked() if isinstance(self.parameter, Switch) else self.editor.value

    def _on_entered(self, value: Any) -> None:
        self.error.hide()
        self.changed.emit(value)

    def show_error(self, message: str) -> None:
        self.error.setText(message)
        self.error.show()

    def show_value(self, parameter: Parameter, value: Any) -> None:
        """Show a value without a signal. `parameter` gives a choice's current options."""
        if isinstance(parameter, Switch):
            self.editor.setChecked(value)
        elif isinstance(parameter, Choice):
            self.editor.offer(parameter.options, value)
        else:
            self.editor.show_value(value)
        if self.slider is not None and not isinstance(value, str):
            self.slider.blockSignals(True)
            self.slider.setValue(round(value * SLIDER_STEPS))
            self.slider.blockSignals(False)

    def enterEvent(self, event: QEvent) -> None:
        self.help_requested.emit(self.toolTip())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self.help_requested.emit(self.toolTip())
        return False

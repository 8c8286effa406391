"""Reads and sets a panel's switches by name, as lessons do.

A switch is a tab, a toggle or an item of a combo box. Its name is its text, and "no NAME" turns off
a toggle that is on by default.
"""

from collections.abc import Sequence
from typing import Protocol, TypeVar, cast, runtime_checkable

from PySide6.QtWidgets import QToolButton, QWidget

from tdlab.ui.widgets.buttons import DEFAULT_CHECKED, Picker, SegmentedControl
from tdlab.ui.widgets.layouts import HIDDEN_WHEN_PRESENTING

OFF = "no "
W = TypeVar("W", bound=QWidget)


@runtime_checkable
class Refreshable(Protocol):
    """A panel that redraws itself on demand, after which it has the switches for its world."""

    def refresh(self) -> None: ...


def _available(panel: QWidget, kind: type[W]) -> list[W]:
    """Return the available widgets of one kind, in a panel and in its header."""
    roots = [panel]
    if header := getattr(panel, "header", None):
        roots.append(header)
    widgets = (
        child for root in roots for child in root.findChildren(kind) if _is_available(child, root)
    )
    return list(dict.fromkeys(widgets))


def _is_available(widget: QWidget | None, root: QWidget) -> bool:
    """Whether nothing between a widget and `root` is hidden, other than by a presentation."""
    while widget is not None and widget is not root:
        if widget.isHidden() and not widget.property(HIDDEN_WHEN_PRESENTING):
            return False
        widget = widget.parentWidget()
    return True


def _toggles(panel: QWidget) -> list[QToolButton]:
    buttons = _available(panel, QToolButton)
    return [button for button in buttons if button.property(DEFAULT_CHECKED) is not None]


def switches_of(panel: QWidget) -> list[str]:
    """Return the names of the switches that differ from their defaults."""
    names = []
    for segments in _available(panel, SegmentedControl):
        if segments.value != next(iter(segments.offered), segments.value):
            names.append(segments.value)
    for toggle in _toggles(panel):
        if toggle.isChecked() != toggle.property(DEFAULT_CHECKED):
            names.append(toggle.text() if toggle.isChecked() else OFF + toggle.text())
    for picker in _available(panel, Picker):
        if picker.currentIndex() > 0:
            names.append(picker.currentText())
    return names


def set_switches(panel: QWidget, names: Sequence[str]) -> None:
    """Set the named switches, and reset all others. Names that the panel lacks are ignored."""
    wanted = {name.lower() for name in names}
    for segments in _available(panel, SegmentedControl):
        if tabs := segments.offered:
            name = next((name for name in tabs if name.lower() in wanted), next(iter(tabs)))
            if name != segments.value:
                tabs[name].click()
    for toggle in _toggles(panel):
        name = toggle.text().lower()
        stays_on = toggle.property(DEFAULT_CHECKED) and OFF + name not in wanted
        if toggle.isChecked() != (name in wanted or stays_on):
            toggle.click()
    for picker in _available(panel, Picker):
        if picker.options:
            named = (value for value, text in picker.options.items() if text.lower() in wanted)
            default = next(iter(picker.options)) if picker.has_default else picker.value
            value = next(named, default)
            if value != picker.value:
                picker.pick(value)


def restore_switches(panel: QWidget, names: Sequence[str]) -> None:
    """Set the switches of a new panel, which must first be drawn to have those for its world."""
    cast(Refreshable, panel).refresh()
    for _ in range(2):  # a tab may bring further switches
        set_switches(panel, names)

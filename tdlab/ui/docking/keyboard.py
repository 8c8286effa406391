"""Moves and resizes the docks without a mouse."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from tdlab.core.errors import InputError
from tdlab.core.panels import WORLD
from tdlab.core.parameter import Choice
from tdlab.ui.dialogs import prompts
from tdlab.ui.docking.dock_manager import DockManager

FLOATING = "floating"
POSITIONS = {  # The other keys are pyqtgraph's.
    "left": "To the left of",
    "right": "To the right of",
    "top": "Above",
    "bottom": "Below",
    "above": "In a tab with",
    FLOATING: "In a window of its own",
}
NOTE = "A panel can also be dragged by its title. View > Reset layout puts them all back."


def scale_focused_panel(docks: DockManager, factor: float) -> None:
    """Scale a panel's width and height, each in the nearest splitter of that orientation."""
    widget: QWidget = docks.cards[docks.focused_panel() or WORLD]
    scaled: set[Qt.Orientation] = set()
    while (parent := widget.parentWidget()) is not None:
        if isinstance(parent, QSplitter) and parent.count() > 1:
            if parent.orientation() not in scaled:
                index = parent.indexOf(widget)
                sizes = parent.sizes()
                total = sum(sizes)
                sizes[index] = round(factor * sizes[index])
                # Qt would take any excess from the panel that stretches, which may be this one.
                parent.setSizes([round(size * total / sum(sizes)) for size in sizes])
                docks.area.splitter_moved.emit(parent)
            scaled.add(parent.orientation())
        widget = parent


def ask_to_move_panel(parent: QWidget, docks: DockManager) -> None:
    panels = {name: name for name in docks.offered_panels()}
    focused = docks.focused_panel() or WORLD
    choices = [
        Choice(name="moved", title="Panel", help="", default=focused, options=panels),
        Choice(name="position", title="Goes", help="", default="right", options=POSITIONS),
        Choice(name="neighbour", title="This one", help="", default=WORLD, options=panels),
    ]
    fields = [(choice, choice.default) for choice in choices]
    if answers := prompts.ParameterDialog(parent, "Move a panel", NOTE, fields).answers():
        _move_panel(docks, **answers)


def _move_panel(docks: DockManager, moved: str, position: str, neighbour: str) -> None:
    if position == FLOATING:
        docks.cards[moved].float()
    elif moved == neighbour:
        raise InputError(f"Choose another panel than {moved} to put it by.")
    else:
        anchor = docks.cards[neighbour]
        anchor.raise_tab()
        anchor.area.moveDock(docks.cards[moved], position, anchor)
    docks.focus_panel(moved)

"""The default arrangements of the docks, in the format of pyqtgraph's `DockArea.saveState`."""

from collections.abc import Collection

from tdlab.core import panels
from tdlab.core.panels import LEFT, LESSONS, MIDDLE, SETUP, panels_at

# The names of the panels that lie to the right of the world, and of those under it.
BESIDE = panels_at(panels.BESIDE)
BELOW = panels_at(panels.BELOW)


def split(direction: str, *parts: tuple[tuple, int]) -> tuple:
    """Describe a splitter. Each part comes with its size in pixels."""
    return direction, [part for part, _ in parts], {"sizes": [size for _, size in parts]}


def tabs(*names: str) -> tuple:
    """Describe a group of tabs, or a plain dock if there is only one name."""
    docks: list[tuple] = [("dock", name, {}) for name in names]
    return docks[0] if len(docks) == 1 else ("tab", docks, {"index": 0})


def default_layout() -> dict:
    """Return the usual layout. Its sizes are those in a window of 1366 × 768."""
    kind, cards, state = tabs(*BELOW)
    below = kind, cards, {**state, "shares": {}}  # `TabGroup` then gets a height for each tab.
    middle = split("vertical", (tabs(*panels_at(MIDDLE)), 580), (below, 108))
    columns = [(tabs(*panels_at(LEFT)), 198), (middle, 818), (tabs(*BESIDE), 326)]
    return {"main": split("horizontal", *columns), "float": []}


def lesson_layout(shown: Collection[str]) -> dict:
    """Return the layout for a lesson's page. It has a right column only if the page uses one."""
    left = split("vertical", (tabs(LESSONS), 580), (tabs(SETUP), 230))
    top = tabs(*panels_at(MIDDLE))
    if set(shown) & set(BESIDE):
        middle = split("vertical", (top, 480), (tabs(*BELOW), 330))
        columns = [(left, 330), (middle, 650), (tabs(*BESIDE), 430)]
    else:
        middle = split("vertical", (top, 480), (tabs(*BELOW, *BESIDE), 330))
        columns = [(left, 330), (middle, 1080)]
    return {"main": split("horizontal", *columns), "float": []}

"""The keyboard shortcuts of the commands, on each platform.

Keys are in Qt's portable notation, in which "Ctrl" is the Command key of a Mac and "Alt" is its
Option key. A command's first key is the one that menus and tooltips name.
"""

import sys

from PySide6.QtGui import QKeySequence

PLATFORM = sys.platform

_DEFAULT_KEYS = {
    "new": "Ctrl+N",
    "maze": "Ctrl+G",
    "graph": "Ctrl+Shift+N",
    "episodes": "Ctrl+E",
    "open": "Ctrl+O",
    "save": "Ctrl+S",
    "save as": "Ctrl+Shift+S",
    "save run": "Ctrl+Shift+R; Ctrl+Alt+S",
    "quit": "Ctrl+Q",
    "undo": "Ctrl+Z",
    "redo": "Ctrl+Shift+Z; Ctrl+Y",
    "paste": "Ctrl+V",
    "copy": "Ctrl+Shift+C",
    "tool": "T",
    "play": "Space",
    "step": ".",
    "back": ",",
    "end": "E",
    "go to": "Ctrl+J",
    "drive": "D",
    "predict": "P",
    "greedy": "G",
    "duplicate": "Ctrl+D",
    "learner": "N",
    "compare": "Ctrl+M",
    "reset": "Ctrl+R",
    "zoom in": "Ctrl++; Ctrl+=",
    "zoom out": "Ctrl+-",
    "fit": "Ctrl+0",
    "next panel": "F6",
    "last panel": "Shift+F6",
    "maximise": "M",
    "larger": "F8",
    "smaller": "Shift+F8",
    "lessons": "Ctrl+L",
    "sandbox": "S",
    "next page": "PgDown",
    "previous page": "PgUp",
    "present": "F5; F11",
    "help": "F1",
}

_PLATFORM_KEYS = {
    # A MacBook needs Fn for the function and page keys. Those stay as second keys, for full
    # keyboards and for presentation remotes.
    "darwin": {
        "compare": "Ctrl+K",  # Command-M minimises a window.
        "next panel": "Ctrl+Alt+Right; F6",
        "last panel": "Ctrl+Alt+Left; Shift+F6",
        "larger": "Ctrl+Alt+Up; F8",
        "smaller": "Ctrl+Alt+Down; Shift+F8",
        "next page": "Ctrl+Right; PgDown",
        "previous page": "Ctrl+Left; PgUp",
        "present": "Ctrl+Alt+P; F5",  # F11 shows the desktop.
        "help": "Ctrl+/; F1",
    },
    # Windows reports AltGr as Ctrl+Alt, and AltGr+S types a letter on Polish keyboards.
    "win32": {"save run": "Ctrl+Shift+R"},
}


def shortcuts_for(command: str) -> list[QKeySequence]:
    """Return a command's shortcuts on this platform. It may have none."""
    keys = _PLATFORM_KEYS.get(PLATFORM, {}).get(command) or _DEFAULT_KEYS.get(command)
    return QKeySequence.listFromString(keys) if keys else []


def native_name(keys: QKeySequence | str) -> str:
    """Write keys as this platform does, such as ⌘R on a Mac."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def with_shortcut(tooltip: str, command: str) -> str:
    """Append a command's first shortcut to a tooltip."""
    return f"{tooltip}   ( {native_name(shortcuts_for(command)[0])} )"

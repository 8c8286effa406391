"""Colours, fonts and notation.

`apply` rebinds this module's names, so read them as `theme.NAME` where they are used, and never
import them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontDatabase, QIcon, QPalette, QPen
from PySide6.QtWidgets import QApplication

from tdlab.explain.notation import BOOK, Notation
from tdlab.explain.symbols import DELTA, DROPPED, NEXT, OLD, REWARD

# These are drawn over heat maps, and so are the same in both themes.
WHITE = "#ffffff"
BLACK = "#1b2030"
FILL = "#2156d4"  # the agent, and selections
WAITING = "#ffd800"  # values whose update is pending
CHAIN = "#ec14aa"  # the chain of updates that a value came from
PATH = "#1ae2f6"  # the greedy path

# The light theme.
INK = BLACK  # text and lines
MUTED = "#5d677c"  # secondary text
FAINT = "#a9b1bf"  # disabled text
RULE = "#d9dde5"  # borders and separators
PAPER = WHITE  # the background of a panel
DESK = "#eef0f4"  # the background between panels
ACCENT = FILL
TINT = "#e8eefc"  # the background of what is selected
MARK = "#fdf0c4"  # the background of the current line or row
PENDING = "#d9a800"  # WAITING, where it must stand out from a panel's background
PLANNED = "#8a2bd6"  # moves that planning simulates
ALARM = "#b3261e"  # errors
ALARM_TINT = "#fdecea"  # the background of an error
BLANK = "#f4f5f8"  # a cell that has no value
ZERO = "#f7f8fa"  # a value of 0: the paper, shaded just enough to show where a cell is
FACET_LINE = "#e9ecf1"  # between the values of one cell
INFINITE = "#c3c8d2"  # an infinite value
# The shades of each hue of the colour scales, from the least magnitude to the greatest. The teal
# leans to blue and the wine to red, or they would be one grey to red-green colour-blind eyes.
HUES = {
    "teal": ("#d9f0f6", "#8bcfe2", "#36a6b9", "#127791", "#084862"),
    "wine": ("#fde3dc", "#f3aca4", "#d66f79", "#a93850", "#6c1733"),
    "amber": ("#fdf0cf", "#f8cf7c", "#e8a030", "#b86e0c", "#74400a"),
    "indigo": ("#e9e7fa", "#bdb7ec", "#8f85d8", "#6153b5", "#382c7d"),
}
GRASS = "#e6ece2"  # the mountain car's hill
LEARNERS = (FILL, "#c85400", "#008560", "#a64ca6")
# The colours of the parts of a formula.
PARTS = {REWARD: "#088552", NEXT: "#c35600", OLD: "#465ee0", DELTA: "#87008b", DROPPED: "#8790a3"}
DARK: dict[str, Any] = {
    "INK": "#e6e9f0",
    "MUTED": "#a0a9bc",
    "FAINT": "#656e82",
    "RULE": "#373e4f",
    "PAPER": "#1c202b",
    "DESK": "#12151d",
    "ACCENT": "#7aa5ff",
    "TINT": "#27334f",
    "MARK": "#453d1e",
    "PLANNED": "#d19bff",
    "ALARM": "#ff9187",
    "ALARM_TINT": "#452222",
    "BLANK": "#2b3140",
    "ZERO": "#212632",
    "FACET_LINE": "#2c3240",
    "INFINITE": "#565d6e",
    "HUES": {
        "teal": ("#1c3850", "#185d85", "#2289b3", "#4db9da", "#9fe5f7"),
        "wine": ("#4a2930", "#83383f", "#b95458", "#e6837e", "#ffbfb0"),
        "amber": ("#41371f", "#74561a", "#ac7b1c", "#e0a836", "#ffdd8f"),
        "indigo": ("#302f56", "#4a448c", "#6f66c2", "#9d94e8", "#d3ceff"),
    },
    "GRASS": "#27342b",
    "PENDING": WAITING,
    "LEARNERS": ("#5693f9", "#fe913c", "#57dea5", "#e999de"),
    "PARTS": {
        REWARD: "#5ae2ac",
        NEXT: "#fa9a3a",
        OLD: "#4a9afa",
        DELTA: "#eea4ec",
        DROPPED: "#7f889c",
    },
}
LIGHT = {name: globals()[name] for name in DARK}
SMALLEST_PRESENTED = 12  # a font size in pixels, which a presentation at least doubles
TEXT_FAMILIES = ("Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans")
MATH_FAMILIES = ("STIX Two Text", "STIXGeneral", "STIX", "Cambria", "Times New Roman")


class Appearance(NamedTuple):
    """The user's choice of theme, notation and zoom."""

    dark: bool = False
    notation: Notation = BOOK
    zoom: float = 1.0  # above 1 in a presentation

    @property
    def presenting(self) -> bool:
        return self.zoom > 1


appearance = Appearance()
_caches: list[Any] = []


def cached(size: int) -> Callable[[Callable], Any]:
    """Return an `lru_cache` decorator whose cache is cleared when the appearance changes."""

    def decorate(function: Callable) -> Any:
        _caches.append(lru_cache(size)(function))
        return _caches[-1]

    return decorate


def _activate(new: Appearance) -> None:
    globals().update(DARK if new.dark else LIGHT, appearance=new)
    for each in _caches:
        each.cache_clear()


def install(app: QApplication) -> None:
    """Give a new application its style, font, icon and colours."""
    QDir.setSearchPaths("icons", [str(files("tdlab.resources") / "icons")])
    app.setStyle("Fusion")
    app.setFont(text_font(13))
    app.setWindowIcon(icon("app"))
    apply(app, appearance)


def apply(app: QApplication, new: Appearance) -> None:
    """Switch to another appearance. Existing panels must be rebuilt to follow it."""
    _activate(new)
    if (sheet := style_sheet()) != app.styleSheet():
        app.setPalette(palette())
        app.setStyleSheet(sheet)


def palette() -> QPalette:
    role = QPalette.ColorRole
    colours = {
        role.WindowText: INK,
        role.Text: INK,
        role.ButtonText: INK,
        role.Base: PAPER,
        role.Highlight: FILL,
        role.HighlightedText: WHITE,
        role.PlaceholderText: FAINT,
    }
    result = QPalette(QColor(PAPER), QColor(PAPER))
    for colour_role, colour in colours.items():
        result.setColor(colour_role, QColor(colour))
    return result


def style_sheet() -> str:
    """Return style.qss with the current theme's colours filled in."""
    text = (files("tdlab.resources") / "style.qss").read_text(encoding="utf-8")
    return Template(text).substitute(globals())


@contextmanager
def for_print() -> Iterator[None]:
    """Use the light theme, without zoom, while a figure is exported.

    The application is not restyled, so the exported widget must be given `style_sheet()` itself.
    """
    before = appearance
    _activate(Appearance(notation=before.notation))
    try:
        yield
    finally:
        _activate(before)


def legible(size: int) -> int:
    """Return a font size, raised in a presentation to one that an audience can read."""
    return max(size, SMALLEST_PRESENTED) if appearance.presenting else size


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(min(1.0, opacity))
    return result


def icon(name: str) -> QIcon:
    return QIcon(str(files("tdlab.resources") / "icons" / f"{name}.svg"))


@cache
def _family(preferred: tuple[str, ...]) -> str | None:
    """Return the first of the font families that is installed."""
    return next((name for name in preferred if QFontDatabase.hasFamily(name)), None)


@cached(256)
def text_font(size: int, bold: bool = False) -> QFont:
    font = QFont(_family(TEXT_FAMILIES) or QFont().family())
    font.setPixelSize(legible(size))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


@cached(256)
def math_font(size: int, italic: bool = False, bold: bool = False) -> QFont:
    font = QFont(_family((*MATH_FAMILIES, "Liberation Serif", "Nimbus Roman")) or "serif")
    font.setPixelSize(legible(size))
    font.setItalic(italic)
    font.setBold(bold)
    return font


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    return _pen(colour if isinstance(colour, str) else colour.rgba(), width, dashed)


@lru_cache(1024)
def _pen(colour: str | int, width: float, dashed: bool) -> QPen:
    qcolour = QColor(colour) if isinstance(colour, str) else QColor.fromRgba(colour)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(qcolour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def plot_pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    """Return a pen whose width is in screen pixels, whatever the plot's units."""
    result = QPen(QColor(colour), width * appearance.zoom, pen(colour, dashed=dashed).style())
    result.setCosmetic(True)
    return result


@cache
def brush(colour: str) -> QBrush:
    return QBrush(QColor(colour))

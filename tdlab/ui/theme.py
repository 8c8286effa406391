"""Colours and fonts."""

from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontDatabase, QIcon, QPalette, QPen
from PySide6.QtWidgets import QApplication

from tdlab.explain import wording

INK, MUTED, FAINT, RULE = "#1b2030", "#5d677c", "#a9b1bf", "#d9dde5"
PAPER, DESK, ACCENT, TINT, MARK = "#ffffff", "#eef0f4", "#2156d4", "#e8eefc", "#fdf0c4"
ALARM, ALARM_TINT = "#b3261e", "#fdecea"
WAITING, CHAIN, PATH = "#e0a800", "#d81b8c", "#12d1e0"
LEARNERS = (ACCENT, "#d55e00", "#009e73", "#a64ca6")
PARTS = {
    wording.REWARD: "#0b8550",
    wording.NEXT: "#c85a00",
    wording.OLD: "#1a6ad0",
    wording.DELTA: "#9c27b0",
    wording.DROPPED: "#8790a3",
}
TEXT_FAMILIES = ("Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans")
MATH_FAMILIES = ("STIX Two Text", "STIXGeneral", "STIX", "Cambria", "Times New Roman")


def apply(app: QApplication) -> None:
    resources = files("tdlab.resources")
    QDir.setSearchPaths("icons", [str(resources / "icons")])
    app.setStyle("Fusion")
    palette = QPalette(QColor(PAPER), QColor(PAPER))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(ACCENT))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor(PAPER))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(FAINT))
    app.setPalette(palette)
    app.setFont(text_font(13))
    app.setWindowIcon(icon("app"))
    sheet = Template((resources / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(globals()))


def icon(name: str) -> QIcon:
    return QIcon(f"icons:{name}.svg")


@cache
def _family(wishes: tuple[str, ...]) -> str | None:
    return next((name for name in wishes if QFontDatabase.hasFamily(name)), None)


@cache
def text_font(size: int, bold: bool = False) -> QFont:
    font = QFont(_family(TEXT_FAMILIES) or QFont().family())
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


@cache
def math_font(size: int, italic: bool = False, bold: bool = False) -> QFont:
    font = QFont(_family((*MATH_FAMILIES, "Liberation Serif", "Nimbus Roman")) or "serif")
    font.setPixelSize(size)
    font.setItalic(italic)
    font.setBold(bold)
    return font


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


@cache
def brush(colour: str) -> QBrush:
    return QBrush(QColor(colour))

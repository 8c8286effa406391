"""The style of each line in a figure: a hue for each method, and distinct in greyscale too."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from tdlab.experiments.figures import FigureLine
from tdlab.ui.widgets import theme

EXTRA_HUES = ("#b07a00", "#2d8fc7", "#a5705f")
DASHES = ((), (4, 2), (1, 2), (6, 2, 1, 2), (9, 3))
SYMBOLS = ("o", "s", "t1", "d", "t", "star", "p")
# The first line of a family is mixed with this much of the paper, and the last with as much ink.
LARGEST_MIX = 0.45


class LineStyle(NamedTuple):
    """The colours, pen and pyqtgraph marker of one line."""

    hue: str  # of its family, and of its label
    ink: str  # its own shade of that hue
    pen: QPen
    symbol: str


def line_styles(lines: Sequence[FigureLine], width: float = 1.8) -> list[LineStyle]:
    """Return each line's style. A line that names no family is one by itself."""
    hues = *theme.LEARNERS, theme.INK, *EXTRA_HUES
    families = [line.family or index for index, line in enumerate(lines)]
    distinct = list(dict.fromkeys(families))
    styles = []
    for index, family in enumerate(families):
        hue = hues[distinct.index(family) % len(hues)]
        ink = _shade(hue, families[:index].count(family), families.count(family))
        dashes = DASHES[index % len(DASHES)]
        pen = pg.mkPen(ink, width=width * theme.appearance.zoom, dash=dashes or None)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        styles.append(LineStyle(hue, ink, pen, SYMBOLS[index % len(SYMBOLS)]))
    return styles


def _shade(hue: str, rank: int, count: int) -> str:
    """Return one of `count` shades of a hue, which run from pale to strong."""
    if count == 1:
        return hue
    mix = LARGEST_MIX * (2 * rank / (count - 1) - 1)
    base, other = (
        np.array(QColor(colour).getRgb()) for colour in (hue, theme.INK if mix > 0 else theme.PAPER)
    )
    return QColor(*np.rint(base + abs(mix) * (other - base)).astype(int).tolist()).name()

"""Draws a policy in a grid's cells: arrows for the greedy actions, or for every probability."""

import math

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.highlights import arrowhead
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.pictures import pixel_ratio_of
from tdlab.worlds.finite.tiles import DIRECTIONS

# The smallest cells, in pixels, that get arrows, and arrows with shafts.
SMALLEST_WITH_ARROWS = 11
SMALLEST_WITH_SHAFTS = 26
LENGTHS = 8  # an arrow's length is a whole number from 0 up to this
MOST_TIED = 4  # more arrows would only make a star
LONGEST_PROBABILITY = 0.46  # in cells


def greedy_lengths(action_scores: np.ndarray) -> np.ndarray:
    """Return full arrows for each cell's best actions, but none where all or many tie."""
    best = action_scores.max(axis=1, keepdims=True)
    is_greedy = np.isclose(action_scores, best, rtol=1e-13, atol=0)
    tied = is_greedy.sum(axis=1, keepdims=True)
    return LENGTHS * (is_greedy & (tied < is_greedy.shape[1]) & (tied <= MOST_TIED))


def probability_lengths(probabilities: np.ndarray) -> np.ndarray:
    """Return arrows whose areas are in proportion to the probabilities."""
    return (LENGTHS * np.sqrt(np.nan_to_num(probabilities))).round().astype(int)


def draw_policy_arrows(
    painter: QPainter,
    placement: Placement,
    moves: tuple[str, ...],
    cells: np.ndarray,
    lengths: np.ndarray,
    are_probabilities: bool = False,
) -> None:
    """Draw arrows in `cells`, [cell, (row, column)], with `lengths` as [cell, move]."""
    viewport = placement.viewport
    size = viewport.cell_size
    radius = placement.mark_radius
    has_disc = size >= SMALLEST_WITH_SHAFTS
    if are_probabilities and not placement.has_numbers:
        radius, has_disc = LONGEST_PROBABILITY * size, False
    ratio = pixel_ratio_of(painter)
    half_side = math.ceil((radius + 1) * ratio)  # in the device's pixels
    origin = placement.anchor((0, 0))
    corners = (((cells * size + (origin.y(), origin.x())) * ratio).round() - half_side) / ratio
    # Cells with the same arrows get the same code, and share a pixmap.
    codes = lengths @ (LENGTHS + 1) ** np.arange(len(moves), dtype=np.int64)
    pixmaps = {
        int(code): _arrows_pixmap(
            tuple(zip(moves, lengths[index].tolist(), strict=True)),
            radius,
            half_side,
            ratio,
            has_shafts=size >= SMALLEST_WITH_SHAFTS,
            has_disc=has_disc,
        )
        for code, index in zip(*np.unique(codes, return_index=True), strict=True)
        if code
    }
    for (y, x), code in zip(corners[codes > 0].tolist(), codes[codes > 0].tolist(), strict=True):
        painter.drawPixmap(QPointF(x, y), pixmaps[code])


@theme.cached(2048)
def _arrows_pixmap(
    lengths: tuple[tuple[str, int], ...],
    radius: float,
    half_side: int,
    pixel_ratio: float,
    has_shafts: bool,
    has_disc: bool,
) -> QPixmap:
    """Return one cell's arrows. Copying a pixmap is faster than drawing them."""
    pixmap = QPixmap(2 * half_side, 2 * half_side)
    pixmap.fill(Qt.GlobalColor.transparent)
    arrows = [(name, length / LENGTHS) for name, length in lengths if length]
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(half_side, half_side)
        painter.scale(pixel_ratio, pixel_ratio)
        if has_disc:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.ZERO))
            painter.drawEllipse(QPointF(), radius, radius)
        inks = [(theme.INK, 0.0)] if has_disc else [(theme.ZERO, 1.6), (theme.INK, 0.0)]
        for colour, halo in inks:
            painter.setBrush(QColor(colour))
            for name, length in arrows:
                # A lone arrow passes through the centre. Several start from it.
                is_centred = len(arrows) == 1 and (has_disc or not has_shafts)
                reach = radius * length * (0.72 if is_centred else 0.9)
                head = reach * (0.8 if is_centred else 0.5 if has_disc else 0.36)
                if not has_shafts:
                    head = reach * (1.5 if is_centred else 0.6)
                shaft = max(1.0, 0.26 * head) + halo if has_shafts else 0.0
                _draw_arrow(painter, name, reach, head, shaft, is_centred, colour, halo)
    pixmap.setDevicePixelRatio(pixel_ratio)
    return pixmap


def _draw_arrow(
    painter: QPainter,
    move: str,
    reach: float,
    head: float,
    shaft: float,
    is_centred: bool,
    colour: str,
    halo: float,
) -> None:
    """Draw an arrow whose tip is `reach` from the origin, or a dot for staying."""
    down, right = DIRECTIONS[move]
    outline = theme.pen(colour, halo + 0.2)
    if move == "stay":
        painter.setPen(outline)
        painter.drawEllipse(QPointF(), 0.3 * reach, 0.3 * reach)
        return
    direction = QPointF(right, down) / math.hypot(down, right)
    if shaft:
        painter.setPen(theme.pen(colour, shaft))
        tail = -direction * 0.9 * reach if is_centred else QPointF()
        painter.drawLine(tail, direction * (reach - head))
    painter.setPen(outline)
    painter.drawPolygon(arrowhead(direction * reach, direction, head))

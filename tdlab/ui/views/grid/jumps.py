"""Draws a grid's jumps, as curved arrows that are labelled with their rewards."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from tdlab.explain.number_format import brief
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE
from tdlab.worlds.finite.grid import Grid

JUMP_COLOUR = "#8a3ffc"
MOST_JUMPS_DRAWN = 500  # of those in sight; more would only hide the grid
SMALLEST_WITH_REWARD = 22  # pixels of a cell
# In cells: an arrow's ends keep clear of the values in the centres, and it bulges to one side.
END_OFFSET = 0.36
BULGE = 0.3


def draw_jumps(painter: QPainter, placement: Placement, world: Grid) -> list[QRectF]:
    """Draw the jumps that begin or end in sight, and return the boxes of their labels."""
    viewport = placement.viewport
    rows, columns = viewport.visible_cells()
    in_sight = [
        (start, jump)
        for start, jump in world.jumps.items()
        if any(row in rows and column in columns for row, column in (start, jump.to))
    ]
    size = viewport.cell_size
    tags = []
    for start, jump in in_sight[:MOST_JUMPS_DRAWN]:
        path = _arc(viewport.centre(start), viewport.centre(jump.to), size)
        _draw_arrow(painter, path, width=min(2.4, max(1.0, size / 20)))
        if size >= SMALLEST_WITH_REWARD:
            tags += _draw_reward(painter, placement, path, jump.reward)
    return tags


def _arc(start: QPointF, end: QPointF, cell_size: float) -> QPainterPath:
    """Return a curve between the centres of two cells. From a cell to itself it is a loop."""
    along = end - start
    length = math.hypot(along.x(), along.y())
    along = along / length * cell_size if length else QPointF(0, cell_size)
    aside = QPointF(along.y(), -along.x())
    first = start + aside * END_OFFSET + along * (END_OFFSET if length else -0.2)
    last = end + aside * END_OFFSET + along * (-0.25 if length else 0.2)
    path = QPainterPath(first)
    path.quadTo((first + last) / 2 + aside * BULGE, last)
    return path


def _draw_arrow(painter: QPainter, path: QPainterPath, width: float) -> None:
    tip = path.pointAtPercent(1)
    angle = math.radians(path.angleAtPercent(1))
    forward = QPointF(math.cos(angle), -math.sin(angle)) * (4 * width)
    aside = QPointF(forward.y(), -forward.x()) * 0.45
    head = QPolygonF(
        [tip + forward * 0.4, tip - forward * 0.7 + aside, tip - forward * 0.7 - aside]
    )
    # A white outline keeps the arrow distinct from any colour of the cells.
    for colour, outline in (QColor(theme.WHITE), 2.0), (QColor(JUMP_COLOUR), 0.0):
        painter.setPen(theme.pen(colour, width + outline))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(path)
        painter.setPen(theme.pen(colour, 0.5 + outline))
        painter.setBrush(colour)
        painter.drawPolygon(head)
        painter.drawEllipse(path.pointAtPercent(0), 1.6 * width, 1.6 * width)


def _draw_reward(
    painter: QPainter, placement: Placement, path: QPainterPath, reward: float
) -> list[QRectF]:
    """Label an arrow as near its middle as the cells' numbers allow, and return the label's box."""
    text = f"+{brief(reward)}" if reward > 0 else brief(reward)
    size = placement.tag_font_size
    painter.setFont(theme.text_font(size, True))
    box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 0.6 * size, 1.2 * size)
    fractions = sorted((step / 80 for step in range(81)), key=lambda each: abs(each - 0.5))
    tag = placement.first_clear(
        box.translated(path.pointAtPercent(fraction) - box.center()) for fraction in fractions
    )
    if tag is None:
        return []
    painter.setPen(theme.pen(theme.WHITE, 1))
    painter.setBrush(QColor(JUMP_COLOUR))
    painter.drawRoundedRect(tag, 4, 4)
    painter.drawText(tag.adjusted(-4, -4, 4, 4), CENTRE, text)
    return [tag]

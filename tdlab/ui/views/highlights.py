"""Arrows, paths and rings for moves and the debugger's answers, alike on every kind of world."""

import math
from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from tdlab.ui.widgets import theme

ARC_SEGMENTS = 20


def arc_between(start: QPointF, end: QPointF, bulge: float) -> list[QPointF]:
    """Return points along an arc whose middle is `bulge` pixels to the left of the direct way."""
    line = end - start
    length = math.hypot(line.x(), line.y())
    aside = QPointF(line.y(), -line.x()) * (bulge / length) if length else QPointF()
    fractions = (index / ARC_SEGMENTS for index in range(ARC_SEGMENTS + 1))
    return [start + line * each + aside * (4 * each * (1 - each)) for each in fractions]


def arrowhead(tip: QPointF, direction: QPointF, length: float) -> QPolygonF:
    """Return a triangle that points along a direction, which has length 1."""
    base = tip - direction * length
    sideways = QPointF(-direction.y(), direction.x()) * 0.55 * length
    return QPolygonF([tip, base + sideways, base - sideways])


def _beyond(points: list[QPointF], distance: float) -> list[QPointF]:
    """Return the part of a path from where it gets a distance away from its first point."""
    for index, (near, far) in enumerate(pairwise(points)):
        inner, outer = (QLineF(points[0], point).length() for point in (near, far))
        if outer > distance:
            crossing = QLineF(near, far).pointAt((distance - inner) / (outer - inner))
            return [crossing, *points[index + 1 :]]
    return []


def draw_arrow(
    painter: QPainter,
    points: list[QPointF],
    colour: str,
    width: float,
    start_gap: float = 0.0,
    end_gap: float = 0.0,
    dashed: bool = False,
) -> None:
    """Draw an arrow along a path, with a halo. It stops short of each end by a gap."""
    backward = _beyond(_beyond(points, start_gap)[::-1], end_gap)
    if not backward:
        return
    tip = backward[0]
    head_length = min(3.4 * width, 0.7 * QLineF(tip, backward[-1]).length())
    shaft = _beyond(backward, head_length)
    if head_length < 1 or not shaft:
        return
    head = arrowhead(tip, (tip - shaft[0]) / head_length, head_length)
    for ink, halo in (theme.PAPER, 2.2), (colour, 0):
        painter.setPen(theme.pen(ink, width + halo, dashed=dashed and not halo))
        painter.drawPolyline(QPolygonF(shaft))
        painter.setPen(theme.pen(ink, 0.5 + halo))
        painter.setBrush(QColor(ink))
        painter.drawPolygon(head)


def draw_route(
    painter: QPainter,
    points: list[QPointF],
    colour: str,
    width: float,
    with_dots: bool = False,
    bulges: Sequence[float] = (),
) -> None:
    """Draw an outlined path, with an arrowhead on each leg that has room for one.

    `bulges` bends each leg aside by so many pixels.
    """
    outline = theme.BLACK if colour == theme.PATH else theme.WHITE
    legs = list(zip(pairwise(points), bulges or [0.0] * len(points), strict=False))
    line = points[:1]
    for (start, end), bulge in legs:
        line += arc_between(start, end, bulge)[1:] if bulge else [end]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in theme.pen(outline, width + 2), theme.pen(colour, width):
        painter.setPen(pen)
        painter.drawPolyline(QPolygonF(line))

    painter.setPen(theme.pen(outline, 1))
    painter.setBrush(QColor(colour))
    for (start, end), bulge in legs:
        length = QLineF(start, end).length()
        if length > 7 * width:
            direction = (end - start) / length
            middle = (start + end) / 2 + QPointF(direction.y(), -direction.x()) * bulge
            painter.drawPolygon(arrowhead(middle + direction * 2 * width, direction, 3.6 * width))
    if with_dots:
        for point in points:
            painter.drawEllipse(point, width * 1.4, width * 1.4)


def draw_ring(painter: QPainter, centre: QPointF, radius: float) -> None:
    """Draw the ring that marks the value that the user has picked."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in theme.pen(theme.WHITE, 4.5), theme.pen(theme.CHAIN, 2.4):
        painter.setPen(pen)
        painter.drawEllipse(centre, radius, radius)

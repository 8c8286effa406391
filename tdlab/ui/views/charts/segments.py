"""Draws many straight lines in one call."""

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter, QPen

DASH_PERIOD = 12  # pixels
DASH_PIECES = 12  # into which each segment is cut


def draw_segments(painter: QPainter, segments: np.ndarray) -> None:
    """Draw [segment, (x₁, y₁, x₂, y₂)] with the painter's pen, leaving out those with a NaN.

    Qt draws separate square-ended segments ten times as fast as one line with joins.
    """
    segments = segments[np.isfinite(segments).all(axis=1)]
    if not len(segments):
        return
    pen = QPen(painter.pen())
    is_opaque = pen.color().alpha() == 255  # Otherwise the overlapping ends would show as beads.
    pen.setCapStyle(Qt.PenCapStyle.SquareCap if is_opaque else Qt.PenCapStyle.FlatCap)
    painter.setPen(pen)
    lines = PrimitiveArray(QLineF, 4)
    lines.resize(len(segments))
    lines.ndarray()[:] = segments
    painter.drawLines(*lines.drawargs())


def segments_through(points: np.ndarray) -> np.ndarray:
    """Return the segments of one or more lines through [..., point, (x, y)]."""
    return np.concatenate([points[..., :-1, :], points[..., 1:, :]], axis=-1).reshape(-1, 4)


def dashes_along(segments: np.ndarray) -> np.ndarray:
    """Return the parts of short segments that make them look like one dashed line.

    The dashes alternate with the distance from the top left corner of them all.
    """
    fractions = np.linspace(0, 1, DASH_PIECES + 1)[:, None]
    starts, ends = segments[:, None, :2], segments[:, None, 2:]
    pieces = segments_through(starts + fractions * (ends - starts))
    distances = np.hypot(*(pieces[:, :2] - pieces[:, :2].min(axis=0)).T)
    return pieces[distances % DASH_PERIOD < DASH_PERIOD / 2]

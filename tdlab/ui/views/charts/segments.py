"""Draws many straight lines in one call."""

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter, QPen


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

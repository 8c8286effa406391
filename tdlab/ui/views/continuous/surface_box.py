"""Paints the box around a surface: the floor with its contours, the walls and the three axes."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter, QPolygonF

from tdlab.explain.number_format import tick_labels
from tdlab.ui.views.charts.segments import draw_segments, segments_through
from tdlab.ui.views.charts.text import (
    TICK_FONT_SIZE,
    TITLE_FONT_SIZE,
    box_at,
    line_height,
    write_in,
)
from tdlab.ui.views.charts.ticks import round_ticks
from tdlab.ui.views.continuous.axes import Axes
from tdlab.ui.views.continuous.camera import FLOOR, Projection
from tdlab.ui.views.continuous.colouring import finite
from tdlab.ui.views.continuous.contours import contour_segments
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale

BASE_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
CONTOUR_LEVELS = 14  # the most
# In pixels.
TICK_LENGTH = 4
BASE_TICK_SPACING = 40
HEIGHT_TICK_SPACING = 24


def at_height(points: np.ndarray, height: np.ndarray | float) -> np.ndarray:
    """Return points of the base, given as [..., (x, y)], with a height as a third coordinate."""
    heights = np.broadcast_to(height, points.shape[:-1])
    return np.concatenate([points, heights[..., None]], axis=-1)


class SurfaceBox:
    """The box in one projection. It leaves out any label that would touch another or an edge."""

    def __init__(
        self, projection: Projection, axes: Axes, height_range: tuple[float, float], bounds: QRectF
    ) -> None:
        self._projection = projection
        self._axes = axes
        self._height_range = low, high = height_range
        self._bounds = bounds
        self._written: list[QRectF] = []
        self._corners = projection.to_pixels(at_height(BASE_CORNERS, FLOOR))
        self._nearest = int(projection.depth(*BASE_CORNERS.T).argmin())
        most = projection.height_scale / HEIGHT_TICK_SPACING
        self._height_ticks = round_ticks(low, high, max(most, 2))
        self._heights = (np.array(self._height_ticks) - low) / (high - low)

    def draw_floor_and_walls(self, painter: QPainter, values: np.ndarray, scale: Scale) -> None:
        """Draw the two far walls with a line at each round height, and the floor with contours."""
        to_pixels = self._projection.to_pixels
        far_corners = np.roll(BASE_CORNERS, -self._nearest, axis=0)[1:]
        rails = np.array([at_height(far_corners, height) for height in self._heights])
        posts = np.stack([at_height(far_corners, FLOOR), at_height(far_corners, 1)], axis=1)
        painter.setPen(theme.pen(theme.RULE))
        for lines in rails, posts:
            draw_segments(painter, segments_through(to_pixels(lines)))
        painter.setPen(theme.pen(theme.FAINT))
        painter.setBrush(theme.brush(theme.ZERO))
        painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in self._corners.tolist()]))

        wanted = round_ticks(*self._height_range, min(CONTOUR_LEVELS, 4 * len(self._heights)))
        values = finite(values)
        # A level at which the values merely come to rest would have a ragged line.
        crossed = [level for level in wanted if values.min() < level]
        segments, levels = contour_segments(values, crossed)
        lines = to_pixels(at_height(segments - 0.5, FLOOR)).reshape(-1, 4)
        # Lines in the palest shades would not show, so each sign has one colour.
        for sign in np.unique(np.sign(levels)).tolist():
            colour = scale.colour(0.6 * sign * max(-scale.low, scale.high)) if sign else theme.FAINT
            painter.setPen(theme.pen(colour))
            draw_segments(painter, lines[np.sign(levels) == sign])

    def draw_labels(self, painter: QPainter) -> None:
        """Label the heights at the leftmost corner, and the axes along the two nearest sides."""
        foot = BASE_CORNERS[self._corners[:, 0].argmin()]
        column = np.broadcast_to(foot, (len(self._heights), 2))
        points = self._projection.to_pixels(at_height(column, self._heights))
        self._draw_ticks(painter, points, np.array([-1.0, 0.0]), tick_labels(self._height_ticks))
        for axis in 0, 1:
            self._label_side(painter, axis)

    def _label_side(self, painter: QPainter, axis: int) -> None:
        name, (low, high) = self._axes[axis]
        ends = np.array([BASE_CORNERS[self._nearest]] * 2)
        ends[:, axis] = -0.5, 0.5
        start, end = self._projection.to_pixels(at_height(ends, FLOOR))
        length = float(np.hypot(*(end - start)))
        if length < 1 or high <= low:
            return
        outward = np.array([start[1] - end[1], end[0] - start[0]]) / length
        if outward @ (start - self._corners.mean(axis=0)) < 0:
            outward = -outward
        ticks = round_ticks(low, high, max(length / BASE_TICK_SPACING, 3))
        fractions = (np.array(ticks)[:, None] - low) / (high - low)
        self._draw_ticks(painter, start + fractions * (end - start), outward, tick_labels(ticks))
        painter.setFont(theme.text_font(TITLE_FONT_SIZE))
        for gap in np.arange(1.6, 4, 0.3) * line_height():  # the nearest that clears the ticks
            if self._write(painter, (start + end) / 2, outward, gap, name, may_shift=True):
                break

    def _draw_ticks(
        self, painter: QPainter, points: np.ndarray, outward: np.ndarray, labels: list[str]
    ) -> None:
        painter.setPen(theme.pen(theme.FAINT))
        draw_segments(painter, np.hstack([points, points + outward * TICK_LENGTH]))
        painter.setFont(theme.text_font(TICK_FONT_SIZE))
        for point, text in zip(points, labels, strict=True):
            self._write(painter, point, outward, TICK_LENGTH + 2, text)

    def _write(
        self,
        painter: QPainter,
        point: np.ndarray,
        outward: np.ndarray,
        gap: float,
        text: str,
        may_shift: bool = False,
    ) -> bool:
        """Write text `gap` pixels from a point in a direction, and return whether it had room."""
        x, y = point + outward * gap
        box = box_at(QFontMetricsF(painter.font()), x, y, text)
        box.translate(outward[0] * box.width() / 2, outward[1] * box.height() / 2)
        if may_shift:
            box.moveLeft(max(0, min(box.left(), self._bounds.right() - box.width())))
        if not self._bounds.contains(box) or any(map(box.intersects, self._written)):
            return False
        self._written.append(box.adjusted(-3, 0, 3, 0))
        painter.setPen(theme.MUTED)
        write_in(painter, box, text)
        return True

"""Finds which point of a surface is seen at each pixel, with numpy and no OpenGL.

Each column of pixels looks along one line across the base. Going along it from the front, a point
is visible if it is drawn higher than all before it, or lower: this is the floating horizon
algorithm. Interpolating between the visible points gives the point at each pixel.
"""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from tdlab.ui.views.continuous.camera import Projection
from tdlab.ui.views.continuous.interpolation import sample_at

OUTLINE_SPACING = 3  # pixels between the points of the silhouette
FEWEST_SAMPLES = 48  # along each line
COLUMNS_PER_SAMPLE = 7


class HeightField:
    """The visible part of a surface, whose heights sample the base from end to end."""

    def __init__(
        self, heights: np.ndarray, projection: Projection, columns_per_pixel: float
    ) -> None:
        self._projection = projection
        half_width = (abs(projection.cos) + abs(projection.sin)) / 2
        width = 2 * half_width * projection.right_scale
        columns = max(8, round(columns_per_pixel * width))
        samples = max(FEWEST_SAMPLES, columns // COLUMNS_PER_SAMPLE)
        self._fractions = np.linspace(0, 1, samples, dtype=np.float32)
        rights = ((np.arange(columns) + 0.5) / columns * 2 - 1) * half_width
        self.xs = projection.centre_x + rights * projection.right_scale  # [column], in pixels
        self._near, self._far = _crossing(rights, projection.cos, projection.sin)

        # [column, 1]: where each line enters the unit square, and how far it runs in it.
        length = self._far - self._near
        self._u, self._v, self._du, self._dv = (
            each.astype(np.float32)[:, None]
            for each in (
                0.5 + rights * projection.cos + self._near * projection.sin,
                0.5 - rights * projection.sin + self._near * projection.cos,
                length * projection.sin,
                length * projection.cos,
            )
        )
        along = sample_at(heights.astype(np.float32), *self._on_lines(self._fractions))
        depths = self._near[:, None] + length[:, None] * self._fractions
        ys = projection.centre_y - depths * projection.away_scale - along * projection.height_scale
        # [column, sample]: the highest and the lowest pixel reached so far.
        self._tops = np.minimum.accumulate(ys, axis=1)
        self._bottoms = np.maximum.accumulate(ys, axis=1)
        top, bottom = self._tops[:, -1].min() - 1, self._bottoms[:, -1].max() + 1
        self.box = QRectF(projection.centre_x - width / 2, top, width, bottom - top)

    def outline(self) -> np.ndarray:
        """Return the silhouette as [point, (x, y)]."""
        stride = max(1, round(OUTLINE_SPACING * len(self.xs) / self.box.width()))
        columns = np.append(np.arange(0, len(self.xs) - 1, stride), -1)
        upper = np.column_stack([self.xs, self._tops[:, -1]])[columns]
        lower = np.column_stack([self.xs, self._bottoms[:, -1]])[columns]
        return np.concatenate([upper, lower[::-1], upper[:1]])

    def pixels(self, texture: np.ndarray) -> np.ndarray:
        """Return [row, column]: an image of `box`, in a square texture's colours over the base.

        Beyond the silhouette the colours of its edge go on, so the image must be clipped.
        """
        columns = len(self.xs)
        rows = max(2, round(self.box.height() * columns / self.box.width()))
        ys = self.box.top() + (np.arange(rows) + 0.5) / rows * self.box.height()
        u, v = self._on_lines(self._fractions_at(slice(None), ys).astype(np.float32))
        size = len(texture)
        index = (u * (size - 1) + 0.5).astype(np.int32) * size
        index += (v * (size - 1) + 0.5).astype(np.int32)
        return texture.take(index.T, mode="clip")

    def point_at(self, position: QPointF, tolerance: float) -> tuple[float, float] | None:
        """Return the point of the unit square that is seen at a pixel, or near it, if any."""
        column = int(np.abs(self.xs - position.x()).argmin())
        top, bottom = self._tops[column, -1], self._bottoms[column, -1]
        distance = max(
            abs(self.xs[column] - position.x()), top - position.y(), position.y() - bottom
        )
        if distance > tolerance:
            return None
        fraction = self._fractions_at(slice(column, column + 1), np.array([position.y()]))
        u, v = (float(each[column, 0].clip(0, 1)) for each in self._on_lines(fraction))
        return u, v

    def is_visible(self, points: np.ndarray) -> np.ndarray:
        """Return which of the surface's own points, as [..., (x, y, height)], nothing hides."""
        pixels = self._projection.to_pixels(points)
        x, y = pixels[..., 0], pixels[..., 1]
        last = len(self.xs) - 1
        column = ((x - self.box.left()) / self.box.width() * len(self.xs)).astype(int).clip(0, last)
        depth = self._projection.depth(points[..., 0], points[..., 1])
        fraction = (depth - self._near[column]) / (self._far - self._near)[column]
        last_sample = len(self._fractions) - 1
        before = ((fraction * last_sample).astype(int) - 1).clip(0, last_sample)
        return (y <= self._tops[column, before] + 1) | (y >= self._bottoms[column, before] - 1)

    def _on_lines(self, fractions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the points of the unit square that lie so far along each column's line."""
        return self._u + self._du * fractions, self._v + self._dv * fractions

    def _fractions_at(self, columns: slice, ys: np.ndarray) -> np.ndarray:
        """Return [column, y]: how far along its line lies the point that is seen at each pixel."""
        seen_at = np.hstack([self._tops[columns, ::-1], self._bottoms[columns]])
        # Set far enough apart, all the columns can be interpolated in one call.
        offsets = np.arange(len(seen_at))[:, None] * (self.box.height() + 2)
        inside = ys.clip(seen_at[:, :1] + 1e-3, seen_at[:, -1:] - 1e-3)
        fractions = np.tile(np.concatenate([self._fractions[::-1], self._fractions]), len(seen_at))
        return np.interp(inside + offsets, (seen_at + offsets).ravel(), fractions)


def _crossing(rights: np.ndarray, cos: float, sin: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the depths at which lines of sight enter and leave the base."""
    near, far = np.full(len(rights), -np.inf), np.full(len(rights), np.inf)
    for start, slope in (rights * cos, sin), (-rights * sin, cos):
        if abs(slope) > 1e-9:  # Otherwise the lines are parallel to these two sides.
            ends = np.sort([(-0.5 - start) / slope, (0.5 - start) / slope], axis=0)
            near, far = np.maximum(near, ends[0]), np.minimum(far, ends[1])
    return near, far

"""Paints a map: its colours, the terrain over them, the policy's arrows and the agent's tracks."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPixmap

from tdlab.explain.number_format import tick_labels
from tdlab.ui.views.charts.ticks import round_ticks
from tdlab.ui.views.continuous.plane import PlaneOverlay, draw_colours
from tdlab.ui.views.continuous.policy_field import draw_policy_field
from tdlab.ui.views.continuous.terrain import Terrain
from tdlab.ui.views.continuous.tracks import Tracks, draw_tracks
from tdlab.ui.views.grid.renderer import clear_pixmap
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE, RIGHT
from tdlab.ui.widgets.pictures import pixel_ratio_of

TICK_SPACING = 40  # pixels, at least


class MapPainter:
    """Paints maps, and keeps the picture of the terrain from one to the next."""

    def __init__(self) -> None:
        self._key: tuple | None = None
        self._terrain_picture = QPixmap()

    def paint(
        self,
        painter: QPainter,
        viewport: Viewport,
        colours: np.ndarray,
        tracks: Tracks,
        overlay: PlaneOverlay | None = None,
        is_editing: bool = False,
    ) -> None:
        """Paint ARGB colours, given as [x, y] at points from end to end, and the tracks' marks."""
        terrain = tracks.terrain
        assert terrain is not None
        to_pixels = partial(terrain.to_pixels, viewport)

        def unit_square_to_pixels(fractions: np.ndarray) -> np.ndarray:
            return to_pixels(fractions * terrain.size)

        painter.save()
        if viewport.has_rulers:
            _draw_rulers(painter, viewport, terrain)
        painter.setClipRect(viewport.visible_rect, Qt.ClipOperation.IntersectClip)
        draw_colours(painter, colours, unit_square_to_pixels)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if tracks.policy is not None:
            draw_policy_field(painter, viewport, terrain, tracks.policy, colours)
        self._paint_terrain(painter, viewport, terrain, is_editing)
        if overlay:
            overlay(painter, unit_square_to_pixels)
        draw_tracks(painter, tracks, to_pixels)
        painter.setPen(theme.pen(theme.MUTED, 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(viewport.visible_rect)
        painter.restore()

    def _paint_terrain(
        self, painter: QPainter, viewport: Viewport, terrain: Terrain, is_editing: bool
    ) -> None:
        """Paint the terrain from its picture; in an SVG or a PDF, as lines and text."""
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:
            terrain.paint(painter, viewport, is_editing)
            return
        ratio = pixel_ratio_of(painter)
        key = viewport, terrain, is_editing, ratio, theme.appearance
        if key != self._key:
            self._key = key
            self._terrain_picture = clear_pixmap(viewport, ratio)
            with QPainter(self._terrain_picture) as on_picture:
                on_picture.setRenderHint(QPainter.RenderHint.Antialiasing)
                terrain.paint(on_picture, viewport, is_editing)
        painter.drawPixmap(0, 0, self._terrain_picture)


def _draw_rulers(painter: QPainter, viewport: Viewport, terrain: Terrain) -> None:
    """Write x above the map and y to its left."""
    visible = viewport.visible_rect
    lowest = terrain.point_at(viewport, visible.bottomLeft())
    highest = terrain.point_at(viewport, visible.topRight())
    painter.setFont(theme.text_font(11))
    painter.setPen(theme.MUTED)
    for axis, length in enumerate((visible.width(), visible.height())):
        square = terrain.size[axis] / terrain.shape[1 - axis]
        most = min(length / TICK_SPACING, (highest[axis] - lowest[axis]) / square + 0.5)
        ticks = round_ticks(lowest[axis] - 1e-9, highest[axis] + 1e-9, max(most, 1))
        pixels = terrain.to_pixels(viewport, np.column_stack([ticks, ticks]))[:, axis].tolist()
        for pixel, text in zip(pixels, tick_labels(ticks), strict=True):
            if axis == 1:
                middle = min(max(pixel, visible.top() + 6), visible.bottom() - 6)
                painter.drawText(QRectF(visible.left() - 43, middle - 8, 40, 16), RIGHT, text)
            else:
                half = painter.fontMetrics().horizontalAdvance(text) / 2
                middle = min(pixel, visible.right() - half)
                painter.drawText(QRectF(middle - 20, visible.top() - 16, 40, 15), CENTRE, text)

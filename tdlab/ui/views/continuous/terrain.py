"""What lies on a map, drawn over its values: a grid's walls and tiles, or puddles."""

from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from tdlab.core.puddles import Puddle
from tdlab.ui.views.charts.pixels import blended
from tdlab.ui.views.grid.raster import TILE_COLOURS
from tdlab.ui.views.grid.renderer import paint_tiles_over
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import argb
from tdlab.ui.widgets.fitted_text import draw_fitted_text
from tdlab.ui.widgets.labels import CENTRE
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid
from tdlab.worlds.continuous.map_world import MapWorld
from tdlab.worlds.continuous.puddle import GOAL_SUM, START, PuddleWorld
from tdlab.worlds.finite.tiles import LOWER_EDGE, RIGHT_EDGE, Tile, can_stand

WALL_OPACITY = 0.86  # The values go on under a wall, and show through a little.
MOST_THIN_WALLS_ON_A_SURFACE = 5000
WATER = "#1f6fd6"
RIM_POINTS = 16  # of each round end of a puddle


class Terrain:
    """Draws one world. Points are [..., (x, y)] in the world's own units."""

    shape: tuple[int, int]  # the rows and columns of the squares by which a `Viewport` lays it out

    def __init__(self, world: MapWorld) -> None:
        self.world = world
        self.size = np.array(world.box)[:, 1]  # of the map, which begins at (0, 0)

    @property
    def outlines(self) -> np.ndarray:
        """[line, end, (x, y)]: short lines that mark on a surface what tiles cannot show."""
        raise NotImplementedError

    def paint(self, painter: QPainter, viewport: Viewport, is_editing: bool) -> None:
        """Paint over a map of values."""
        raise NotImplementedError

    def to_pixels(self, viewport: Viewport, points: np.ndarray) -> np.ndarray:
        rows, columns = self.shape
        squares = points / self.size * (columns, -rows) + (0, rows)
        return squares * viewport.cell_size + (viewport.left, viewport.top)

    def point_at(self, viewport: Viewport, position: QPointF) -> tuple[float, float]:
        rows, columns = self.shape
        row, column = viewport.point_at(position)
        width, height = self.size.tolist()
        return column / columns * width, (1 - row / rows) * height

    def tinted(self, colours: np.ndarray) -> np.ndarray:
        """Return ARGB colours, [x, y] from end to end, with those of walls, goals and the like."""
        tiles = self.world.tiles_at(self.world.points(colours.shape)).reshape(colours.shape)
        palette = np.array([argb(TILE_COLOURS[tile]) for tile in Tile], np.uint32)
        return blended(colours, palette[tiles], WALL_OPACITY * ~can_stand(tiles))


class GridTerrain(Terrain):
    """Draws a grid's tiles, thin walls, wind and jumps as the view of a grid does."""

    def __init__(self, world: ContinuousGrid) -> None:
        super().__init__(world)
        self._grid = world.terrain
        self.shape = self._grid.shape

    @cached_property
    def outlines(self) -> np.ndarray:
        lines = []
        # The ends of each kind of thin wall, from the bottom left corner of its cell.
        for bit, ends in (RIGHT_EDGE, [(1, 0), (1, 1)]), (LOWER_EDGE, [(0, 0), (1, 0)]):
            corners = np.argwhere(self._grid.edges[::-1].T & bit)
            lines.append(corners[:, None] + np.array(ends, float))
        outlines = np.concatenate(lines)
        return outlines if len(outlines) <= MOST_THIN_WALLS_ON_A_SURFACE else outlines[:0]

    def paint(self, painter: QPainter, viewport: Viewport, is_editing: bool) -> None:
        paint_tiles_over(painter, viewport, self._grid, WALL_OPACITY, with_lines=is_editing)


class PuddleTerrain(Terrain):
    """Draws the puddles, the start and the goal, and while editing the grips of each puddle."""

    shape = 10, 10

    def __init__(self, world: PuddleWorld) -> None:
        super().__init__(world)
        self._puddles = world.puddles

    @cached_property
    def outlines(self) -> np.ndarray:
        rims = np.reshape([_rim_of(each) for each in self._puddles], (-1, 4 * RIM_POINTS, 2))
        return np.stack([rims, np.roll(rims, 1, axis=1)], axis=2).reshape(-1, 2, 2)

    def paint(self, painter: QPainter, viewport: Viewport, is_editing: bool) -> None:
        def polygon(points: object) -> QPolygonF:
            pixels = self.to_pixels(viewport, np.array(points, float))
            return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])

        water = QPainterPath()
        water.setFillRule(Qt.FillRule.WindingFill)
        for puddle in self._puddles:
            water.addPolygon(polygon(_rim_of(puddle)))
            water.closeSubpath()
        shore = water if is_editing else water.simplified()
        painter.fillPath(water, theme.faded(WATER, 0.22))
        painter.strokePath(shore, theme.pen(theme.WHITE, 4))
        painter.strokePath(shore, theme.pen(WATER, 2))
        for puddle in self._puddles if is_editing else ():
            painter.setPen(theme.pen(WATER, 2))
            painter.setBrush(QColor(theme.WHITE))
            for end in polygon([puddle[:2], puddle[2:4]]).toList():
                painter.drawEllipse(end, 4.5, 4.5)

        side = viewport.cell_size
        font_size = round(min(max(side / 3.6, 9), 18))
        painter.setPen(theme.pen(theme.INK, 1.5))
        painter.setBrush(QColor(TILE_COLOURS[Tile.GOAL]))
        painter.drawPolygon(polygon([(GOAL_SUM - 1, 1), (1, 1), (1, GOAL_SUM - 1)]))
        start, corner = polygon([START, (1, 1)]).toList()
        painter.setPen(theme.BLACK)
        goal_box = QRectF(corner.x() - side / 2, corner.y(), side / 2, side / 2)
        draw_fitted_text(painter, goal_box, CENTRE, "G", font_size, bold=True)
        tag = QRectF(0, 0, 3.1 * font_size, 1.35 * font_size)
        tag.moveCenter(start - QPointF(tag.width() / 2 + 7, 0))
        painter.setBrush(QColor(theme.WHITE))
        painter.drawEllipse(start, 3, 3)
        painter.fillRect(tag, theme.WHITE)
        draw_fitted_text(painter, tag, CENTRE, "Start", font_size, bold=True)


def _rim_of(puddle: Puddle) -> np.ndarray:
    """Return points round a puddle: a half circle about each end, and a straight side after it."""
    ends = np.reshape(puddle[:4], (2, 2))
    dx, dy = ends[1] - ends[0]
    angles = np.arctan2(dy, dx) + np.linspace(0.5 * np.pi, 1.5 * np.pi, RIM_POINTS)
    arc = puddle.radius * np.column_stack([np.cos(angles), np.sin(angles)])
    first, second = ends[0] + arc, ends[1] - arc
    sides = (np.linspace(a[-1], b[0], RIM_POINTS) for a, b in [(first, second), (second, first)])
    return np.concatenate([first, next(sides), second, next(sides)])


@lru_cache(maxsize=4)
def terrain_of(world: MapWorld) -> Terrain:
    """Return the drawing of a world."""
    if grid := ContinuousGrid.or_none(world):
        return GridTerrain(grid)
    return PuddleTerrain(PuddleWorld.require(world))

"""What a drag of the pointer does to a grid. Points are (row, column) with fractions."""

import math

import numpy as np

from tdlab.worlds.finite import grid_editing
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.grid_editing import (
    ArrowPaint,
    Cells,
    Corner,
    EdgePaint,
    JumpPaint,
    Paint,
    TilePaint,
    WindPaint,
)
from tdlab.worlds.finite.tiles import DIRECTIONS

Point = tuple[float, float]
BRUSH, LINE, BOX, FILL = "Brush", "Line", "Box", "Fill"


class Stroke:
    """One drag with a drawing tool. `result` is the grid as it would be if the drag ended now."""

    def __init__(self, grid: Grid, tool: str, paint: Paint, erasing: bool, start: Point) -> None:
        self.before = grid
        self.result = grid
        self._tool = tool
        self._paint = paint
        self._erasing = erasing
        self._start = start
        self._last = start
        self._base = grid  # what the next segment is drawn on; only a brush accumulates
        self.reach(start)

    def reach(self, point: Point) -> None:
        """Extend the drag to this point."""
        paint = self._paint
        if isinstance(paint, JumpPaint) and not self._erasing:
            self._draw_jump(point, paint.reward)
            return
        if self._tool == FILL and self.result is not self.before:
            return
        start = self._last if self._tool == BRUSH else self._start
        self._last = point
        if isinstance(paint, EdgePaint):
            self._draw_edges(start, point)
        elif isinstance(paint, ArrowPaint) and self._tool == BRUSH and not self._erasing:
            self._keep(self._with_arrow_trail(start, point, paint.action))
        else:
            self._keep(self._painted(self._cells(start, point), paint))

    def _draw_jump(self, point: Point, reward: float) -> None:
        """With any tool, join the drag's two ends. A click gives a cell's jump the reward."""
        start, end = self._cell(self._start), self._cell(point)
        if start == end and start not in self.before.jumps:
            self.result = self.before
            return
        if start == end:
            end = self.before.jumps[start].to
        self.result = grid_editing.with_jump(self.before, start, end, reward)

    def _keep(self, grid: Grid) -> None:
        self.result = grid
        if self._tool == BRUSH:
            self._base = grid

    def _cells(self, start: Point, end: Point) -> Cells:
        if self._tool == FILL:
            return grid_editing.region(self.before, self._cell(start))
        shape = grid_editing.box if self._tool == BOX else grid_editing.line
        return shape(self._cell(start), self._cell(end))

    def _painted(self, cells: Cells, paint: TilePaint | WindPaint | ArrowPaint | JumpPaint) -> Grid:
        if isinstance(paint, JumpPaint):
            return grid_editing.without_jumps(self._base, cells)
        if isinstance(paint, ArrowPaint):
            action = None if self._erasing else paint.action
            return grid_editing.with_arrows(self._base, cells, action)
        if not self._erasing:
            return grid_editing.painted(self._base, cells, paint)
        if isinstance(paint, WindPaint):
            return grid_editing.painted(self._base, cells, WindPaint((0, 0)))
        return grid_editing.erased(self._base, cells)

    def _with_arrow_trail(self, start: Point, end: Point, click_action: str) -> Grid:
        """Point each cell that the brush leaves at the next. A mere click sets `click_action`."""
        grid = self._base
        rows, columns = grid_editing.line(self._cell(start), self._cell(end))
        if grid is self.before:
            grid = grid_editing.with_arrows(grid, (rows[:1], columns[:1]), click_action)
        action_names = {step: name for name, step in DIRECTIONS.items()}
        steps = zip(np.diff(rows).tolist(), np.diff(columns).tolist(), strict=True)
        for i, step in enumerate(steps):
            cell = rows[i : i + 1], columns[i : i + 1]
            grid = grid_editing.with_arrows(grid, cell, action_names[step])
        return grid

    def _draw_edges(self, start: Point, end: Point) -> None:
        """Draw thin walls from corner to corner, or the nearest one while the drag is too short."""
        shape = self.before.shape
        present = not self._erasing
        if self._tool in (BOX, FILL):
            edges = grid_editing.edges_around(shape, self._cells(start, end))
        else:
            edges = grid_editing.edges_along(shape, self._corner(start), self._corner(end))
            if not edges.any() and self._base is self.before:
                nearest = self._nearest_edge(self._start)
                self.result = grid_editing.with_edges(self.before, nearest, present)
                return
        self._keep(grid_editing.with_edges(self._base, edges, present))

    def _nearest_edge(self, point: Point) -> np.ndarray:
        row, column = self._cell(point)
        corner_row, corner_column = self._corner(point)
        if abs(point[0] - corner_row) < abs(point[1] - corner_column):
            ends = (corner_row, column), (corner_row, column + 1)
        else:
            ends = (row, corner_column), (row + 1, corner_column)
        return grid_editing.edges_along(self.before.shape, *ends)

    def _cell(self, point: Point) -> Cell:
        height, width = self.before.shape
        return _clamp(math.floor(point[0]), height - 1), _clamp(math.floor(point[1]), width - 1)

    def _corner(self, point: Point) -> Corner:
        height, width = self.before.shape
        return _clamp(round(point[0]), height), _clamp(round(point[1]), width)


def _clamp(number: int, highest: int) -> int:
    return min(max(number, 0), highest)

"""Colours a grid pixel by pixel, so that a frame costs the same for any number of cells."""

import numpy as np
from PySide6.QtCore import QRectF

from tdlab.ui.views.grid.cell_geometry import CellGeometry
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import argb
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import LOWER_EDGE, RIGHT_EDGE, Tile

TILE_COLOURS = {
    Tile.FLOOR: "#f4f5f8",
    Tile.START: theme.WHITE,
    Tile.REWARD: "#088552",
    Tile.GOAL: "#f5c443",
    Tile.HOLE: "#0c1220",
    Tile.CLIFF: "#262a38",
    Tile.WALL: "#4a5367",
}
# The smallest cells, in pixels, in which thin walls are drawn, and are given a light rim.
SMALLEST_WITH_THIN_WALLS = 2.5
SMALLEST_WITH_RIMS = 14

# A frame's palette holds the tiles' colours, then a blank, then every visible facet's colour.
BLANK_INDEX = len(Tile)
FIRST_FACET_INDEX = BLANK_INDEX + 1


class Raster:
    """A lookup table from each device pixel to the cell and the facet that it shows.

    It is costly to build, and stays valid until the viewport or the cells' geometry changes.
    """

    def __init__(self, viewport: Viewport, geometry: CellGeometry, pixel_ratio: float) -> None:
        self.viewport = viewport
        self.geometry = geometry
        self.pixel_ratio = pixel_ratio

        visible = viewport.visible_rect
        xs = self._device_pixels(visible.left(), visible.right())
        ys = self._device_pixels(visible.top(), visible.bottom())
        # Where the image goes, in the widget's coordinates.
        self.target = QRectF(*(np.array([xs[0], ys[0], len(xs), len(ys)]) / pixel_ratio).tolist())

        # The fractional row at each line of pixels, and the fractional column at each column.
        self._y = self._in_cells(ys, viewport.top, viewport.shape[0])
        self._x = self._in_cells(xs, viewport.left, viewport.shape[1])
        rows, row_of_pixel = np.unique(self._y.astype(int), return_inverse=True)
        columns, column_of_pixel = np.unique(self._x.astype(int), return_inverse=True)
        # [row, column]: the states that at least one pixel shows.
        self.states = rows[:, None] * viewport.shape[1] + columns
        self._cell_of_pixel = row_of_pixel[:, None] * len(columns) + column_of_pixel
        # A pixel on a slanting edge gets the mean colour of the facets at its left and right.
        shift = 0.25 / (pixel_ratio * viewport.cell_size) if geometry.triangles else 0.0
        down, right = self._y[:, None] % 1, self._x % 1
        self._facet_of_pixel = geometry.facets_at(down, right - shift)
        other_facets = geometry.facets_at(down, right + shift) if shift else self._facet_of_pixel
        self._edge_pixels = np.flatnonzero(other_facets != self._facet_of_pixel)
        self._other_facets = other_facets.ravel()[self._edge_pixels]
        self._cached_indices: tuple[Grid, np.ndarray, np.ndarray] | None = None

    def _device_pixels(self, start: float, end: float) -> np.ndarray:
        first = round(start * self.pixel_ratio)
        return np.arange(first, max(round(end * self.pixel_ratio), first + 1))

    def _in_cells(self, pixels: np.ndarray, grid_start: float, cell_count: int) -> np.ndarray:
        cells = ((pixels + 0.5) / self.pixel_ratio - grid_start) / self.viewport.cell_size
        return cells.clip(0, cell_count - 1e-9)

    def is_valid_for(self, viewport: Viewport, geometry: CellGeometry, pixel_ratio: float) -> bool:
        return (self.viewport, self.geometry, self.pixel_ratio) == (viewport, geometry, pixel_ratio)

    def pixels(self, world: Grid, colours: np.ndarray) -> np.ndarray:
        """Return the ARGB image, given colours as [row, column, facet] for `states`."""
        fixed = [*(argb(TILE_COLOURS[tile]) for tile in Tile), argb(theme.ZERO)]
        palette = np.append(np.array(fixed, np.uint32), colours)
        if self._cached_indices is None or self._cached_indices[0] is not world:
            cells_at_edges = self._cell_of_pixel.ravel()[self._edge_pixels]
            self._cached_indices = (
                world,
                self._palette_indices(world, self._cell_of_pixel, self._facet_of_pixel),
                self._palette_indices(world, cells_at_edges, self._other_facets),
            )
        _, indices, other_indices = self._cached_indices
        pixels = palette.take(indices)
        first, second = pixels.take(self._edge_pixels), palette.take(other_indices)
        # This is the mean of each of the four bytes, with no carry from one into the next.
        pixels.put(self._edge_pixels, (first & second) + ((first ^ second) >> 1 & 0x7F7F7F7F))
        return pixels

    def _palette_indices(self, world: Grid, cells: np.ndarray, facets: np.ndarray) -> np.ndarray:
        """Return some pixels' indices in the palette: a facet's where the agent acts."""

        def by_pixel(layer: np.ndarray) -> np.ndarray:
            return layer.ravel()[self.states].ravel()[cells]

        facet_count, exit_facet = self.geometry.facet_count, self.geometry.exit_facet
        if exit_facet is not None:
            facets = np.where(by_pixel(world.exit_cells), exit_facet, facets)
        indices = FIRST_FACET_INDEX + cells * facet_count + facets
        indices[facets == facet_count] = BLANK_INDEX
        return np.where(by_pixel(world.acting_cells), indices, by_pixel(world.tiles))

    def thin_wall_pixels(self, world: Grid) -> np.ndarray | None:
        """Return the thin walls as an ARGB image on a clear ground, or None if none is drawn."""
        cell = self.viewport.cell_size
        if cell < SMALLEST_WITH_THIN_WALLS or not world.edges.any():
            return None
        # In cells: 3% of a cell, but at least 1.5 pixels, and never more than a fifth.
        half_width = min(0.2, max(1.5, cell * 0.03) / cell)
        on_wall = self._near_thin_walls(world, half_width)
        pixels = np.where(on_wall, np.uint32(argb(theme.BLACK)), np.uint32(0))
        if cell >= SMALLEST_WITH_RIMS:  # the rim sets a wall off from dark cells
            rim = self._near_thin_walls(world, half_width + 1 / cell) & ~on_wall
            pixels[rim] = argb(theme.WHITE)
        return pixels

    def _near_thin_walls(self, world: Grid, distance: float) -> np.ndarray:
        """Return a mask of the pixels within a distance, in cells, of a thin wall."""
        padded = np.pad(world.edges, 1)
        mask = np.zeros(self._cell_of_pixel.shape, bool)
        # Horizontal walls are found as the vertical ones of the transposed grid.
        for bit, along, across, edges, out in (
            (RIGHT_EDGE, self._y, self._x, padded, mask),
            (LOWER_EDGE, self._x, self._y, padded.T, mask.T),
        ):
            near_line = np.flatnonzero(np.abs(across - across.round()) <= distance)
            has_wall = (edges[:, across[near_line].round().astype(int)] & bit) > 0
            # A wall overhangs both ends of its cell, so that corners are closed.
            before = (along - distance + 1).astype(int)
            after = (along + distance + 1).astype(int)
            out[:, near_line] |= has_wall[before] | has_wall[after]
        return mask

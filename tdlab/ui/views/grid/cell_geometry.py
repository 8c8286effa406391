"""Divides a cell into facets, the regions that each show one value."""

from dataclasses import dataclass

import numpy as np

from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import DIRECTIONS, EXIT_ACTION


@dataclass(frozen=True)
class CellGeometry:
    """The facets of a cell, of which facet i shows the value of action i.

    Four moves get a triangle each, and more get the squares of a 3 × 3 block. The exit action is
    alone in its cell, and fills it. With no actions, the whole cell is one facet, which shows a
    value of the state.
    """

    actions: tuple[str, ...]

    @property
    def moves(self) -> tuple[str, ...]:
        """The actions that share a cell. They come first, so they keep their numbers."""
        return tuple(name for name in self.actions if name != EXIT_ACTION)

    @property
    def exit_facet(self) -> int | None:
        return self.actions.index(EXIT_ACTION) if EXIT_ACTION in self.actions else None

    @property
    def triangles(self) -> bool:
        return len(self.moves) == 4

    @property
    def facet_count(self) -> int:
        return max(1, len(self.actions))

    def facets_at(self, down: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return the move's facet at each point, given in fractions of a cell from its top left.

        A square of the 3 × 3 block that has no action gives `len(self.actions)`.
        """
        if not self.actions:
            return np.zeros(np.broadcast(down, right).shape, np.intp)
        if self.triangles:
            facets = [self.actions.index(name) for name in ("left", "down", "up", "right")]
            above_diagonal = (right > down).astype(int)
            below_antidiagonal = (right + down > 1).astype(int)
            return np.reshape(facets, (2, 2))[above_diagonal, below_antidiagonal]
        block = np.full((3, 3), len(self.actions))
        for facet, name in enumerate(self.moves):
            row_step, column_step = DIRECTIONS[name]
            block[row_step + 1, column_step + 1] = facet
        return block[(down * 3).astype(int).clip(0, 2), (right * 3).astype(int).clip(0, 2)]

    def action_at(self, world: Grid, row: float, column: float) -> int | None:
        """Return the action whose facet lies at a fractional position in the grid, if any."""
        if world.exit_cells[int(row), int(column)]:
            return self.exit_facet
        facet = int(self.facets_at(np.array(row % 1), np.array(column % 1)))
        return facet if facet < len(self.actions) else None

    def label_offset(self, facet: int | None) -> tuple[float, float]:
        """Return where a facet's number goes, as (down, right) in cells from the cell's centre."""
        if facet is None or not self.actions or facet == self.exit_facet:
            return 0.0, 0.0
        down, right = DIRECTIONS[self.actions[facet]]
        if self.triangles:
            return down * 0.35, right * 0.305
        return down / 3, right / 3


WHOLE_CELL = CellGeometry(())

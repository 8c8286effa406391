"""Describes what one picture of a grid shows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtGui import QPainter

from tdlab.solvers.results import Solution
from tdlab.ui.session.interaction import Highlights
from tdlab.ui.views import overlays
from tdlab.ui.views.grid.cell_geometry import WHOLE_CELL, CellGeometry
from tdlab.ui.views.grid.layers import Layer, build_layer, has_action_values
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.layer_tabs import LEARNED
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Grid

# Draws over the colours and the policy, and under the agent and the numbers.
Decoration = Callable[[QPainter, Viewport, Grid, "GridScene"], None]


@dataclass(frozen=True)
class GridScene:
    """One learner's frame, together with the settings for drawing it."""

    frame: Frame
    world: Grid  # the frame's
    layer: Layer
    geometry: CellGeometry
    show_numbers: bool = False
    show_arrows: bool = True
    show_trail: bool = False
    show_step: bool = True  # the agent, its move and the update
    show_fixed_policy: bool = False  # arrows show the policy being painted, not the greedy one
    highlights: Highlights = field(default_factory=lambda: Highlights(None, [], []))
    overlay: str = overlays.NONE
    decorations: tuple[Decoration, ...] = ()

    @classmethod
    def of(
        cls,
        frame: Frame,
        layer_name: str = LEARNED,
        by_action: bool = True,
        numbers: bool = True,
        solution: Solution | None = None,
        **settings: Any,
    ) -> "GridScene":
        """Return the scene of one layer of a frame. `settings` are any of the other fields."""
        world = Grid.require(frame.config.world)
        by_action = by_action and has_action_values(layer_name, frame.config)
        geometry = CellGeometry(world.action_names) if by_action else WHOLE_CELL
        layer = build_layer(layer_name, frame, world, solution, by_action)
        return cls(frame, world, layer, geometry, numbers, **settings)

    @property
    def world_at_step(self) -> Grid:
        """The grid as it was at the step on show, before any later edit."""
        shown = self.frame.shown
        return (Grid.or_none(shown.config.world) if shown else None) or self.world

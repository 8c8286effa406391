"""Draws a policy over a map as a field of arrows."""

from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPainter

from tdlab.ui.views.charts.segments import draw_segments
from tdlab.ui.views.continuous.colouring import finite
from tdlab.ui.views.continuous.interpolation import sample_at
from tdlab.ui.views.continuous.terrain import Terrain
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import is_dark
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.tiles import can_stand

LEAST_SPACING = 19  # pixels
ARROWS_PER_SQUARE = 2.0 ** np.arange(1, -11, -1)  # along each side; the first that has room is used
# As fractions of the spacing.
ARROW_LENGTH = 0.52
LINE_WIDTH = 0.055
TIE = 1e-13  # a difference between two values, relative to their size, that is only rounding


class PolicyField(NamedTuple):
    """A policy at the plotted points of a map."""

    scores: np.ndarray  # [x, y, action]: the largest is the greedy action's
    are_probabilities: bool = False

    def vectors_at(self, fractions: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Return the policy's mean direction at points of the unit square. Ties are averaged."""
        layers = np.moveaxis(finite(self.scores), -1, 0)
        shares = np.column_stack([sample_at(layer, *fractions.T) for layer in layers])
        if not self.are_probabilities:
            is_best = np.isclose(shares, shares.max(axis=1, keepdims=True), rtol=TIE, atol=0)
            shares = is_best / is_best.sum(axis=1, keepdims=True)
        return shares @ (directions / np.hypot(*directions.T).clip(1)[:, None])


def policy_field_of(frame: Frame) -> PolicyField | None:
    """Return the policy that a frame's learner has learned, or None if it only predicts."""
    if frame.action_probabilities is not None:
        return PolicyField(frame.action_probabilities, are_probabilities=True)
    return PolicyField(frame.values) if frame.config.learns_q else None


def draw_policy_field(
    painter: QPainter, viewport: Viewport, terrain: Terrain, field: PolicyField, colours: np.ndarray
) -> None:
    """Draw evenly spaced arrows wherever the agent acts, in white where `colours` are dark."""
    density = ARROWS_PER_SQUARE[np.argmax(viewport.cell_size / ARROWS_PER_SQUARE >= LEAST_SPACING)]
    rows, columns = (
        (np.arange(int(cells.start * density), cells.stop * density) + 0.5) / density / count
        for cells, count in zip(viewport.visible_cells(), terrain.shape, strict=True)
    )
    fractions = np.stack(np.meshgrid(columns, 1 - rows), axis=-1).reshape(-1, 2)
    fractions = fractions[can_stand(terrain.world.tiles_at(fractions * terrain.size))]

    spacing = min(viewport.cell_size / density, 2 * LEAST_SPACING)
    vectors = field.vectors_at(fractions, terrain.world.directions) * (1, -1)
    half = vectors * ARROW_LENGTH * spacing / 2
    centres = terrain.to_pixels(viewport, fractions * terrain.size)
    tips, sideways = centres + half, half[:, ::-1] * (0.55, -0.55)
    tails = centres - half, centres + 0.2 * half + sideways, centres + 0.2 * half - sideways
    lines = np.stack([np.hstack([tail, tips]) for tail in tails], axis=1)

    samples = (fractions.clip(0, 1) * (np.array(colours.shape) - 1)).round().astype(int)
    on_dark = is_dark(colours[tuple(samples.T)])
    is_visible = np.hypot(*half.T) >= 1
    for colour, chosen in (theme.WHITE, on_dark), (theme.BLACK, ~on_dark):
        painter.setPen(theme.pen(theme.faded(colour, 0.8), max(1.1, LINE_WIDTH * spacing)))
        draw_segments(painter, lines[chosen & is_visible].reshape(-1, 4))

"""The direction from which a surface is seen, and the projection of its box onto a widget.

The box has a base of 1 × 1, centred on the origin. Heights run from 0 to 1, and the floor lies
somewhat below 0, so that more of it shows.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

FLOOR = -0.3  # its height
BOX_HEIGHT = 0.55  # the length of a height of 1, relative to a side of the base
MOST_STRETCHED = 1.4  # The picture may be so much wider or taller than in true proportion.
DIAGONAL = math.sqrt(2)


@dataclass
class Camera:
    """The direction from which surfaces are seen. Those that share one rotate together."""

    turn: float = -35.0  # degrees about the vertical
    tilt: float = 33.0  # degrees above the floor


class Projection(NamedTuple):
    """A parallel projection. Its scales are in pixels for a length of 1."""

    cos: float  # of the turn
    sin: float
    centre_x: float  # the pixel of the origin
    centre_y: float
    right_scale: float
    away_scale: float  # What is further away is drawn higher.
    height_scale: float

    @classmethod
    def fitting(cls, camera: Camera, area: QRectF) -> "Projection":
        """Return the largest projection that stays within an area however the box is turned."""
        turn, tilt = math.radians(camera.turn), math.radians(camera.tilt)
        away, height = math.sin(tilt), BOX_HEIGHT * math.cos(tilt)
        across = max(10, area.width()) / DIAGONAL
        down = max(10, area.height()) / (DIAGONAL * away + (1 - FLOOR) * height)
        across, down = min(across, MOST_STRETCHED * down), min(down, MOST_STRETCHED * across)
        centre = area.center()
        centre_y = centre.y() + down * height * (1 + FLOOR) / 2
        return cls(
            math.cos(turn), math.sin(turn), centre.x(), centre_y, across, down * away, down * height
        )

    def depth(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return how far points of the base are from the viewer, relative to the origin."""
        return x * self.sin + y * self.cos

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Map [..., (x, y, height)] to [..., (right, down)]."""
        matrix = np.array(
            [
                (self.cos * self.right_scale, -self.sin * self.away_scale),
                (-self.sin * self.right_scale, -self.cos * self.away_scale),
                (0, -self.height_scale),
            ]
        )
        return points @ matrix + (self.centre_x, self.centre_y)

"""Limits on the size of a basis, whose features multiply with each axis of the world."""

from dataclasses import replace

from tdlab.core import catalogue
from tdlab.core.parameter import Number

MAX_TILES = 200_000  # in one tiling of more than two axes
MAX_SERIES_FEATURES = 5_000  # of a polynomial or Fourier basis
USUAL_SERIES_FEATURES = 1_000  # at most, under the default order
MAX_RBF_FEATURES = 25_000  # of more than two axes
USUAL_RBF_FEATURES = 1_300  # at most, under the default number of centres


def restricted_order(axes: int) -> Number:
    """Return the orders that are affordable, as there are (order + 1) ^ axes features."""

    def highest(features: int) -> int:
        return max(1, int(features ** (1 / max(1, axes))) - 1)

    return replace(
        catalogue.ORDER,
        high=min(catalogue.ORDER.high, highest(MAX_SERIES_FEATURES)),
        default=min(catalogue.ORDER.default, highest(USUAL_SERIES_FEATURES)),
    )


def restricted_centres(axes: int) -> Number:
    """Return the numbers of centres that are affordable, as there are centres ^ axes features."""
    default = max(2, int(USUAL_RBF_FEATURES ** (1 / axes)))
    return replace(catalogue.CENTRES, high=int(MAX_RBF_FEATURES ** (1 / axes)), default=default)


def max_tiles_per_axis(axes: int) -> int:
    """Return how finely each axis can be divided, as there are divisions ^ axes tiles or bins."""
    return int(MAX_TILES ** (1 / axes))

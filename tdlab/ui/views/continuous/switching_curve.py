"""The curve along which a policy changes from one of two actions to the other."""

import numpy as np

from tdlab.ui.views.charts.text import KeyEntry
from tdlab.ui.views.continuous.axes import from_unit_square
from tdlab.ui.views.continuous.colouring import blurred, finite
from tdlab.ui.views.continuous.contours import contour_segments
from tdlab.ui.views.continuous.quantities import Quantity
from tdlab.ui.views.continuous.section import Section
from tdlab.ui.views.continuous.tracks import Tracks
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import Frame

MOSTLY = 0.7  # of the points around one, for it to count as unvisited


def with_curves_in_key(quantity: Quantity, tracks: Tracks) -> Quantity:
    """Add to a chart's key whichever of the two curves are drawn on it."""
    key = list(quantity.key)
    if len(tracks.learned_curve):
        key.append(KeyEntry("learned", theme.INK, "line"))
    if len(tracks.optimal_curve):
        key.append(KeyEntry("optimal", theme.INK, "dashed"))
    return quantity._replace(key=tuple(key))


def with_switching_curves(
    tracks: Tracks, frame: Frame, section: Section, reference: np.ndarray | None
) -> Tracks:
    """Add the learner's curve to its tracks, and the optimal one if there is a reference."""
    learned = _zero_crossings(_preference(section.cut(frame.values)))
    if tracks.unvisited is not None:  # Where the agent has never been, its choice means nothing.
        nearest = (learned.mean(axis=1) * (np.array(tracks.unvisited.shape) - 1)).round()
        is_known = blurred(tracks.unvisited.astype(float)) < MOSTLY
        learned = learned[is_known[tuple(nearest.astype(int).T)]]
    tracks = tracks._replace(learned_curve=from_unit_square(section.axes, learned))
    if reference is None:
        return tracks
    # The optimal preference is slight on one side of the curve and huge on the other, so
    # interpolating it would pull the curve aside. Its sign has no such bias.
    optimal = _zero_crossings(blurred(np.sign(_preference(section.cut(reference)))))
    return tracks._replace(optimal_curve=from_unit_square(section.axes, optimal))


def _preference(by_action: np.ndarray) -> np.ndarray:
    """Return by how much the second action is better than the first."""
    return np.diff(finite(by_action))[..., 0]


def _zero_crossings(values: np.ndarray) -> np.ndarray:
    """Return [segment, end, axis] in the unit square."""
    segments, _ = contour_segments(values, [0.0])
    return segments

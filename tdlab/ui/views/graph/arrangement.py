"""Decides whether a finite world is shown as a drawn graph, as a picture of its values, or both."""

from typing import NamedTuple

from PySide6.QtCore import QSize

from tdlab.ui.views.charts.line_plot import LEFT_MARGIN
from tdlab.ui.views.graph.geometry import has_lanes
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.graph import Graph

MOST_DRAWN_STATES = 80
MOST_DRAWN_EDGES = 600
# Beyond these, a drawing has no room for all its labels, so charts come first.
MOST_LABELLED_ELEMENTS = 70  # states and actions
MOST_LABELLED_IN_A_ROW = 12  # states
MOST_ACTIONS_OF_A_ROW = 24  # of all its states together
# For a row that is drawn above its chart, in pixels.
LEAST_PITCH = 56
LEAST_PITCH_WITH_ACTIONS = 76
ROW_HEIGHT = 124
ROW_HEIGHT_WITH_ACTIONS = 232
LEAST_ROW_SHARE = 0.8  # of that height
LEAST_CHART_HEIGHT = 150


class ViewArrangement(NamedTuple):
    """The parts of a learner's view."""

    has_canvas: bool
    has_picture: bool
    canvas_height: int = 0  # if it has both


def can_be_drawn(world: FiniteWorld) -> bool:
    """Return whether a world is a graph with positions for its states, and small enough to draw."""
    graph = Graph.or_none(world)
    if graph is None or not graph.editable:
        return False
    return len(graph.nodes) <= MOST_DRAWN_STATES and len(graph.edges) <= MOST_DRAWN_EDGES


def prefers_charts(world: FiniteWorld) -> bool:
    """Return whether charts show a world better than a drawing would."""
    graph = Graph.or_none(world)
    if graph is None or not can_be_drawn(graph) or graph.picture or graph.axis_names:
        return True
    if graph.is_row and len(graph.nodes) > MOST_LABELLED_IN_A_ROW:
        return True
    actions = len(graph.branches) if len(graph.action_names) > 1 else 0
    return len(graph.nodes) + actions > MOST_LABELLED_ELEMENTS


def arrangement_for(world: FiniteWorld, as_charts: bool, size: QSize) -> ViewArrangement:
    """Return what a view of this size shows. Above its chart, a row is drawn if it has room."""
    if not as_charts or not world.model.acting.any():
        return ViewArrangement(has_canvas=True, has_picture=False)
    graph = Graph.or_none(world)
    if graph and graph.picture not in ("", "features") and can_be_drawn(graph):
        has_actions = len(graph.action_names) > 1
        pitch = (size.width() - LEFT_MARGIN) / len(graph.nodes)
        is_plain = not has_actions or has_lanes(graph)
        wanted = ROW_HEIGHT_WITH_ACTIONS if has_actions or not graph.is_row else ROW_HEIGHT
        height = min(wanted, size.height() - LEAST_CHART_HEIGHT)
        if (
            pitch >= (LEAST_PITCH_WITH_ACTIONS if has_actions else LEAST_PITCH)
            and (is_plain or len(graph.branches) <= MOST_ACTIONS_OF_A_ROW)
            and height >= LEAST_ROW_SHARE * wanted
        ):
            return ViewArrangement(has_canvas=True, has_picture=True, canvas_height=height)
    return ViewArrangement(has_canvas=False, has_picture=True)

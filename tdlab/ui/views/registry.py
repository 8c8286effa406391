"""Finds the view that shows a world."""

from typing import Any

from tdlab.ui.views.continuous.map_view import MapView
from tdlab.ui.views.continuous.view import ContinuousView
from tdlab.ui.views.graph.view import GraphView
from tdlab.ui.views.grid.view import GridView
from tdlab.ui.views.world_view import WorldView
from tdlab.worlds.world import ViewKind, World

VIEW_CLASSES: dict[ViewKind, type[WorldView[Any]]] = {
    "grid": GridView,
    "graph": GraphView,
    "plane": ContinuousView,
    "map": MapView,
    "projection": ContinuousView,
}


def view_class_for(world: World) -> type[WorldView[Any]]:
    """Return the class of view that a world asks for. Its constructor takes the session."""
    return VIEW_CLASSES[world.view_kind]

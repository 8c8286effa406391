"""Draws a world as its view does, but for print and without any values."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from tdlab.ui.views.graph import geometry
from tdlab.ui.views.graph.annotations import Annotations
from tdlab.ui.views.graph.arrangement import can_be_drawn
from tdlab.ui.views.graph.drawing import draw_graph
from tdlab.ui.views.grid import viewport
from tdlab.ui.views.grid.renderer import paint_bare_grid
from tdlab.ui.widgets import theme
from tdlab.worlds.finite.graph import Graph
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.world import World

PRINT_PIXEL_RATIO = 3
# All in logical pixels.
WIDTH = 620
MAX_HEIGHT = 270
LARGEST_CELL = 40
GRAPH_ROW_HEIGHT = 70


def world_picture(world: World) -> QImage | None:
    """Return a picture of a grid or a small graph. The window shows others only by their values."""
    with theme.for_print():
        if grid := Grid.or_none(world):
            return _grid_picture(grid)
        graph = Graph.or_none(world)
        return _graph_picture(graph) if graph and can_be_drawn(graph) else None


def _grid_picture(grid: Grid) -> QImage:
    rows, columns = grid.shape
    width = min(WIDTH, columns * LARGEST_CELL + viewport.LEFT_MARGIN + viewport.RIGHT_MARGIN)
    height = min(MAX_HEIGHT, rows * LARGEST_CELL + viewport.TOP_MARGIN + viewport.BOTTOM_MARGIN)
    image = _blank_image(width, height)
    with _painting(image) as painter:
        paint_bare_grid(painter, viewport.Viewport.fitting(grid.shape, (width, height)), grid)
    return image


def _graph_picture(graph: Graph) -> QImage:
    bounds = geometry.bounds_of(graph, with_room_to_edit=False)
    margin_x, margin_y = geometry.MARGIN_X, geometry.MARGIN_Y
    # The dots of a state's actions fan out above and below it.
    rows = max(bounds.height(), (len(graph.action_names) - 1) / 4, 1.5 * geometry.has_lanes(graph))
    height = min(MAX_HEIGHT, round(rows * GRAPH_ROW_HEIGHT) + 2 * margin_y)
    whole = QRectF(0, 0, WIDTH, height)
    area = whole.adjusted(margin_x, margin_y, -margin_x, -margin_y + 1)
    graph_viewport = geometry.GraphViewport(bounds, area, whole)
    layout = geometry.GraphGeometry(graph, graph_viewport, editing=False)
    image = _blank_image(WIDTH, height)
    with _painting(image) as painter:
        draw_graph(painter, layout, Annotations(), selected=None)
    return image


def _blank_image(width: int, height: int) -> QImage:
    ratio = PRINT_PIXEL_RATIO
    image = QImage(width * ratio, height * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(theme.PAPER)
    return image


@contextmanager
def _painting(image: QImage) -> Iterator[QPainter]:
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter

"""The base of the figures that draw a world large, and the choice among them."""

import numpy as np

from tdlab.core.panels import WORLD
from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.figures.panel import ZOOM, PanelOptions
from tdlab.teaching.lessons.figures.world import WorldOptions
from tdlab.teaching.lessons.lesson import Page
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.slides.figures.panel import PanelFigure
from tdlab.ui.views.components import value_estimates
from tdlab.ui.views.graph.view import GraphView
from tdlab.ui.views.grid.model_layers import model_numbers
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.slide_queries import FigureReading, LayerReading
from tdlab.worlds.finite.graph import PICTURES, Graph
from tdlab.worlds.finite.grid import Grid

SPARSE_LAYERS = ("changes", "traces")  # in which most numbers are 0
LAYERS = (*SPARSE_LAYERS, "exact")  # the values that a frame does not hold
MODEL_LAYERS = ("model", "bonus", "queue")  # of a method that plans with a learned model
MAX_NODES = 40


class WorldFigure(SlideFigure):
    """Has the numbers that a picture of a grid or a graph shows."""

    @classmethod
    def class_for(cls, figure: PageFigure, page: Page) -> type[SlideFigure]:
        # These modules import this one.
        from tdlab.ui.slides.figures.feature_world import FeatureGraphFigure
        from tdlab.ui.slides.figures.graph_world import GraphFigure
        from tdlab.ui.slides.figures.grid_world import GridFigure
        from tdlab.ui.slides.figures.map_world import MapFigure

        world = page.group_config.world
        if Grid.or_none(world):
            return GridFigure
        if world.view_kind == "map":
            return MapFigure
        if world.picture == "features":
            return FeatureGraphFigure
        graph = Graph.or_none(world)
        is_small = graph and len(graph.nodes) <= MAX_NODES and not graph.layout
        return (
            GraphFigure
            if graph and is_small and graph.picture in ("", *PICTURES)
            else OtherWorldFigure
        )

    @property
    def learner_index(self) -> int:
        return self.content.learner_index(self.options.learner_index)

    def readings(self) -> list[FigureReading]:
        layer = self.options.values
        return [LayerReading(self.learner_index, layer)] if layer in LAYERS else []

    def numbers(self, frame: Frame) -> np.ndarray:
        """Return the values to show, as [state, action] or [state, 1]. NaN is not drawn."""
        return _numbers(self.content, self.options, frame)

    def hidden_entries(self, frame: Frame) -> list[tuple[int, int]]:
        """Return the (state, action) of each value that a question asks for."""
        return _hidden_entries(self.content, self.options, frame)

    def numbers_on_page(self, states: np.ndarray | slice) -> np.ndarray:
        """Return these states' numbers in all worlds that share this one's colours."""
        return np.concatenate([numbers[states].ravel() for numbers in self.layers_on_page()])

    def layers_on_page(self) -> list[np.ndarray]:
        """Return the `numbers` of each world that shares this one's colours."""
        numbers = []
        for figure in self.content.stage.figures:
            options = figure.options
            is_alike = isinstance(options, WorldOptions) and _unit(options) == _unit(self.options)
            if is_alike and (frame := self.content.frame(options.learner_index)):
                numbers.append(_numbers(self.content, options, frame))
        return numbers


def _unit(options: WorldOptions) -> str:
    """Return what a figure's numbers are. Learned and exact values can be compared."""
    return options.values if options.values in SPARSE_LAYERS else "values"


def _numbers(content: SlideContent, options: WorldOptions, frame: Frame) -> np.ndarray:
    values = value_estimates(frame).copy()
    if options.values in LAYERS:
        layer = content.readings.get(LayerReading(frame.learner_index, options.values))
        is_ready = isinstance(layer, np.ndarray) and len(layer) == len(values)
        values = np.array(layer, float) if is_ready else np.full_like(values, np.nan)
    elif options.values in MODEL_LAYERS:
        layer = model_numbers(options.values.title(), frame)
        return np.full_like(values, np.nan) if layer is None else layer
    elif options.values == "none":
        return np.full((*values.shape[:-1], 1), np.nan)
    for state, action in _hidden_entries(content, options, frame):
        values[state, action % values.shape[1]] = np.nan
    if options.values == "state":
        return np.fmax.reduce(values, axis=-1, keepdims=True)
    return values


def _hidden_entries(
    content: SlideContent, options: WorldOptions, frame: Frame
) -> list[tuple[int, int]]:
    hidden = content.stage.hidden
    if options.values == "none" or not frame.config.finite:
        return []
    if options.values == "exact":
        value_refs = set(hidden.exact_values)
    else:
        value_refs = {each for index, each in hidden.values if index == frame.learner_index}
    if None in value_refs:
        return [(state, action) for state, action in np.ndindex(frame.values.shape)]
    entries = (each.find_in(frame.config) for each in value_refs if each)
    return [(entry[0][0], entry[1]) for entry in entries if entry]


class OtherWorldFigure(PanelFigure):
    """The World panel, for a world that is neither a grid nor a small graph."""

    @property
    def panel_options(self) -> PanelOptions:
        return PanelOptions(WORLD, (), ZOOM.default, self.options.learner_index)

    def refresh(self) -> None:
        super().refresh()
        marks_step = "none" not in self.options.marks
        for view in self.panel.findChildren(GraphView):
            if view.marks_step != marks_step:
                view.marks_step = marks_step
                view.redraw()

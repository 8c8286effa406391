"""Draws a continuous grid or the puddle world on a page: values under the terrain, and arrows."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QTransform

from tdlab.core.errors import InputError
from tdlab.debugger.greedy_test import GreedyTest
from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.figures.world import WorldOptions
from tdlab.ui.session.interaction import Highlights
from tdlab.ui.session.session import Session
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.slides.drawing import square_around
from tdlab.ui.slides.figure import SMALL_SIZE
from tdlab.ui.slides.figures.world import SPARSE_LAYERS, WorldFigure
from tdlab.ui.views.continuous.colouring import value_colours
from tdlab.ui.views.continuous.map_painter import MapPainter
from tdlab.ui.views.continuous.policy_field import PolicyField, policy_field_of
from tdlab.ui.views.continuous.quantities import has_smooth_values
from tdlab.ui.views.continuous.section import Section
from tdlab.ui.views.continuous.terrain import terrain_of
from tdlab.ui.views.continuous.tracks import NO_POINTS, Tracks, tracks_of
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.overlays import PLACES, draw_overlay
from tdlab.ui.widgets.colour_bar import draw_colour_bar
from tdlab.ui.widgets.colours import Scale, SteadyScale, value_scale
from tdlab.ui.worker.frame import WEIGHTS, Frame
from tdlab.ui.worker.slide_queries import FigureReading, GreedyReading, LayerReading
from tdlab.worlds.continuous.map_world import MapWorld

ZOOM = 1.5  # of the sandbox's drawing, whose marks and letters are made for a near reader
LEGEND_HEIGHT = 44
MOST_PATH_STEPS = 150  # of a greedy path, which may never end


class MapFigure(WorldFigure):
    """Shows each state's best value, or its largest change."""

    def __init__(self, session: Session, figure: PageFigure, content: SlideContent) -> None:
        super().__init__(session, figure, content)
        self.values = np.zeros((0, 0))  # those on show, as [x, y]
        self.tracks = Tracks()
        self._painter = MapPainter()
        self._scale = SteadyScale()
        self._viewport: Viewport | None = None

    def readings(self) -> list[FigureReading]:
        if "greedy" in self.options.marks:
            return [*super().readings(), GreedyReading(self.learner_index)]
        return super().readings()

    def refresh(self) -> None:
        wanted = [WEIGHTS] if "features" in self.options.marks else []
        self.session.worker.request_extras(self, *wanted)
        super().refresh()

    def paint(self, painter: QPainter) -> None:
        options: WorldOptions = self.options
        frame = self.content.frame(self.learner_index)
        if frame is None:
            return
        world = MapWorld.require(frame.config.world)
        numbers = self.numbers(frame)
        self.values = self._by_state(numbers, world)
        self.tracks = self._tracks(frame, world, numbers)
        scale = self._scale_on_page(world)
        is_smooth = has_smooth_values(frame.config) or options.values == "exact"
        colours = value_colours(self.values, scale, is_smooth)

        box = QRectF(self.rect()).adjusted(3, 3, -3, -LEGEND_HEIGHT)
        shape = terrain_of(world).shape
        rows, columns = map(range, shape)
        unzoomed = QTransform.fromScale(1 / ZOOM, 1 / ZOOM).mapRect(box)
        viewport = self._viewport = Viewport.showing(shape, rows, columns, unzoomed)
        overlay = None
        if "features" in options.marks:
            overlay = partial(draw_overlay, kind=PLACES, frame=frame)
        painter.save()
        painter.scale(ZOOM, ZOOM)
        self._painter.paint(painter, viewport, colours, self.tracks, overlay)
        painter.restore()
        self.ink = QTransform.fromScale(ZOOM, ZOOM).mapRect(viewport.visible_rect)
        if options.values != "none" and self.values.any():
            legend = QRectF(self.ink.left(), self.ink.bottom() + 8, self.ink.width(), 34)
            draw_colour_bar(painter, legend, scale, SMALL_SIZE)

    def _by_state(self, numbers: np.ndarray, world: MapWorld) -> np.ndarray:
        """Return [x, y], given [x, y, action]. What is not known or not shown is 0."""
        if self.options.values == "none":
            return np.zeros(world.plot_grid)
        numbers = np.where(np.isnan(numbers), 0.0, numbers)
        ranks = np.abs(numbers) if self.options.values in SPARSE_LAYERS else numbers
        return np.take_along_axis(numbers, ranks.argmax(axis=-1)[..., None], -1)[..., 0]

    def _scale_on_page(self, world: MapWorld) -> Scale:
        """Return a scale that fits the page's exact values, or without those all its maps."""
        layers = self.layers_on_page()
        if self.options.values not in SPARSE_LAYERS:
            exact = (
                values
                for reading, values in self.content.readings.items()
                if isinstance(reading, LayerReading) and reading.layer == "exact"
            )
            layers = [each for each in exact if isinstance(each, np.ndarray)] or layers
        is_open = world.nonterminal_points().reshape(world.plot_grid)
        maps = [self._by_state(each, world)[is_open] for each in layers]
        scale = value_scale(np.concatenate([*maps, [0.0]]), clip=False)
        return self._scale.follow(scale, (self.options.values, self.content.stage))

    def _tracks(self, frame: Frame, world: MapWorld, numbers: np.ndarray) -> Tracks:
        marks = self.options.marks
        tracks = tracks_of(frame, Section(world, (0, 1), None), Highlights(None, [], []), None)
        is_hidden = self.learner_index in self.content.stage.hidden.paths
        test = self.content.readings.get(GreedyReading(self.learner_index))
        if "greedy" in marks and isinstance(test, GreedyTest) and not is_hidden:
            tracks = tracks._replace(greedy_path=np.array(test.states[:MOST_PATH_STEPS]))
        policy = PolicyField(numbers) if self.options.values == "exact" else policy_field_of(frame)
        step = tracks.step if len(tracks.step) else np.array([world.usual_start])
        return tracks._replace(
            path=tracks.path if "trail" in marks else NO_POINTS,
            step=step if "move" in marks else step[-1:] if "agent" in marks else NO_POINTS,
            unvisited=None,
            terrain=terrain_of(world),
            policy=policy if "arrows" in marks and not is_hidden else None,
        )

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        """Find a point such as (2.5, 1), "start" or "agent"."""
        terrain = self.tracks.terrain
        if terrain is None or self._viewport is None:
            return None
        if words[0].lower() == "agent" and len(self.tracks.step):
            point = self.tracks.step[-1]
        else:
            try:
                point = np.array(
                    terrain.world.parse_state(terrain.world.location_from_text(words[0]))
                )
            except InputError:
                return None
        return square_around(QPointF(*terrain.to_pixels(self._viewport, point)) * ZOOM, 6)

"""Draws a grid on a page: zoomed to some cells, with a move spelled out, or with greedy paths."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF, QTransform

from tdlab.core.errors import InputError
from tdlab.debugger.greedy_test import GreedyTest
from tdlab.explain.number_format import brief
from tdlab.explain.symbols import REWARD
from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.figures.world import WorldOptions
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.session.session import Session
from tdlab.ui.slides import drawing
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.slides.drawing import draw_arrow, draw_card, draw_markup, markup_size, square_around
from tdlab.ui.slides.figure import BODY_SIZE, LABEL_SIZE
from tdlab.ui.slides.figures import grid_marks
from tdlab.ui.slides.figures.world import LAYERS, MODEL_LAYERS, SPARSE_LAYERS, WorldFigure
from tdlab.ui.views.grid import marks, moves
from tdlab.ui.views.grid.cell_geometry import WHOLE_CELL, CellGeometry
from tdlab.ui.views.grid.decorations import DECORATIONS
from tdlab.ui.views.grid.layers import Layer
from tdlab.ui.views.grid.model_layers import model_scale
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.grid.planning import draw_planning_updates
from tdlab.ui.views.grid.renderer import GridRenderer
from tdlab.ui.views.grid.scene import Decoration, GridScene
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.step_animation import StepAnimation
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import SteadyScale, value_scale
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.slide_queries import FigureReading, GreedyReading
from tdlab.worlds.finite.grid import Grid

ZOOM = 1.5  # of the sandbox's drawing, whose marks and letters are made for a near reader
ARC_ROOM = 76  # above a single row of cells, for the arrow of a move
NAMES_ROOM = 36  # below it, for S and S′
CALLOUT_ROOM = 46
SMALLEST_WITH_NUMBERS = {True: 84, False: 38}  # a cell's side, by whether it has facets
MOST_MARKED = 60  # of the hidden values
FAINTEST = 0.25  # the least fraction of the colour range that a change or a trace gets


class GridFigure(WorldFigure):
    """Its items are the greedy paths."""

    def __init__(self, session: Session, figure: PageFigure, content: SlideContent) -> None:
        super().__init__(session, figure, content)
        self.paths: dict[int, list[tuple[int, int]]] = {}  # the cells of those on show, by learner
        self._renderer = GridRenderer()
        self._scale = SteadyScale()
        self._animation = StepAnimation(self)
        self._placement: Placement | None = None

    def readings(self) -> list[FigureReading]:
        learners = self.options.path_learners if "greedy" in self.options.marks else ()
        return [*super().readings(), *map(GreedyReading, learners)]

    def refresh(self) -> None:
        if frame := self.content.frame(self.learner_index):
            self._animation.follow(frame.shown, self.session.playback.animation_seconds)
        super().refresh()

    def _viewport(self, grid: Grid) -> Viewport:
        """Return the viewport before the zoom. It leaves room for what any stage adds outside."""
        rows, columns = map(range, grid.shape)
        if self.options.cells:
            (top, left), (bottom, right) = self.options.cells
            rows, columns = rows[top : bottom + 1] or rows, columns[left : right + 1] or columns
        box = QRectF(self.rect()).adjusted(3, 3, -3, -3)
        stages = self.content.page.stages
        own = [each for stage in stages for each in stage.figures if each.name == self.figure.name]
        if len(rows) == 1 and any("move" in each.options.marks for each in own):
            box.adjust(0, ARC_ROOM, 0, -NAMES_ROOM)
        sides = {c.side for stage in stages for c in stage.callouts if c.figure == self.figure.name}
        box.adjust(
            0, CALLOUT_ROOM * ("above" in sides), 0, -CALLOUT_ROOM * bool(sides & {"", "below"})
        )
        return Viewport.showing(grid.shape, rows, columns, _zoomed(box, 1 / ZOOM))

    def _layer(self, frame: Frame, grid: Grid) -> Layer:
        numbers = self.numbers(frame)
        scores = frame.action_scores if self.options.values != "exact" else numbers
        if self.learner_index in self.content.stage.hidden.paths:
            scores = None
        if self.options.values == "none":
            return Layer(numbers, None, "", scores)
        acting = self.numbers_on_page(grid.acting_cells.ravel())
        if self.options.values in MODEL_LAYERS:
            name = self.options.values.title()
            return Layer(numbers, model_scale(name, acting)[0], "", None, name=name)
        if self.options.values not in SPARSE_LAYERS:
            scale = self._scale.follow(value_scale(acting), self.options.values)
            return Layer(numbers, scale, "", scores)
        largest = float(np.fmax.reduce(np.abs(acting), None, initial=0.0)) or 1.0

        def shade(some: np.ndarray) -> np.ndarray:
            return np.sign(some) * (FAINTEST + (1 - FAINTEST) * np.abs(some) / largest)

        return Layer(numbers, value_scale(np.array([-1.0, 1.0])), "", scores, shade)

    def _decorations(self) -> tuple[Decoration, ...]:
        """Return what is drawn over the colours. A method's own marks go with its values."""
        decorations = () if self.options.values in (*LAYERS, "none") else DECORATIONS
        if self.options.values == "none":
            decorations += (grid_marks.draw_wind,)
        if "trail" in self.options.marks:
            decorations += (grid_marks.draw_trail,)
        return decorations

    def paint(self, painter: QPainter) -> None:
        options: WorldOptions = self.options
        frame = self.content.frame(self.learner_index)
        if frame is None:
            return
        grid = Grid.require(frame.config.world)
        viewport = self._viewport(grid)
        layer = self._layer(frame, grid)
        amounts = layer.numbers
        has_arrows = (
            options.values in SPARSE_LAYERS and not options.numbers and amounts.shape[1] > 1
        )
        if has_arrows:  # A lone triangle looks like an arrow that points the other way.
            layer = Layer(amounts[:, :1], None, "", layer.action_scores)
        has_facets = layer.numbers.shape[1] > 1
        geometry = CellGeometry(grid.action_names) if has_facets else WHOLE_CELL
        has_room = ZOOM * viewport.cell_size >= SMALLEST_WITH_NUMBERS[has_facets]
        has_numbers = options.numbers and options.values != "none" and has_room
        placement = self._placement = Placement(viewport, geometry, has_numbers)
        spells_move = "move" in options.marks and len(viewport.visible_cells()[0]) == 1
        shows_step = "move" in options.marks and not spells_move
        scene = GridScene(
            frame,
            grid,
            layer,
            geometry,
            show_numbers=has_numbers,
            show_arrows="arrows" in options.marks,
            show_step=shows_step,
            decorations=self._decorations(),
        )
        painter.save()
        painter.scale(ZOOM, ZOOM)
        draws_wind = options.values == "none" and viewport.cell_size >= grid_marks.SMALLEST_CELL
        drawn = grid_marks.without_wind(grid) if draws_wind else grid
        self._renderer.paint(painter, viewport, drawn, scene, self._animation.progress)
        painter.setClipRect(viewport.visible_rect.adjusted(-3, -3, 3, 3))
        if has_arrows:
            grid_marks.draw_action_arrows(painter, viewport, grid, amounts)
        if not shows_step:
            self._paint_marks(painter, placement, grid, frame)
        painter.restore()
        self.ink = _zoomed(viewport.visible_rect, ZOOM)
        self._paint_hidden(painter, grid, frame)
        if spells_move and frame.moved:
            self._spell_move(painter, grid, frame)
        self._paint_paths(painter, grid)

    def _paint_marks(
        self, painter: QPainter, placement: Placement, grid: Grid, frame: Frame
    ) -> None:
        if "update" in self.options.marks:
            marks.draw_update(painter, placement, grid, frame, None)
        if "planning" in self.options.marks:
            draw_planning_updates(painter, placement, grid, frame)
        state = frame.agent or grid.usual_start
        if {"agent", "move"} & self.options.marks and not frame.config.method.is_model_based:
            record = frame.moved.record if frame.moved else None
            glide = self._animation.progress.glide
            position = moves.agent_position(placement, grid, grid.cell(state[0]), record, glide)
            moves.draw_agent(painter, placement, position)

    def _centre(self, grid: Grid, state: int) -> QPointF:
        assert self._placement is not None
        return self._placement.viewport.centre(grid.cell(state)) * ZOOM

    def _paint_hidden(self, painter: QPainter, grid: Grid, frame: Frame) -> None:
        assert self._placement is not None and self.ink is not None
        entries = [each for each in self.hidden_entries(frame) if grid.can_act_in(each[:1])]
        for state, action in entries if len(entries) <= MOST_MARKED else ():
            facet = action % len(grid.action_names) if self._placement.geometry.actions else None
            centre = self._placement.value_position(grid.cell(state), facet) * ZOOM
            radius = min(17.0, ZOOM * self._placement.viewport.cell_size / 5)
            if self.ink.contains(centre):
                drawing.draw_unknown(painter, square_around(centre, radius), round(1.3 * radius))

    def _spell_move(self, painter: QPainter, grid: Grid, frame: Frame) -> None:
        """Draw a move as an arc over the row, with its action and reward, and name its states."""
        assert frame.moved is not None and self.ink is not None
        record = frame.moved.record
        row = QRectF(self.ink)
        start, end = (self._centre(grid, each[0]) for each in (record.state, record.next_state))
        if not (row.contains(start) and row.contains(end)):
            return
        colour = theme.PARTS[REWARD]
        spread = 24 * (start == end)
        feet = QPointF(start.x() - spread, row.top() - 8), QPointF(end.x() + spread, row.top() - 8)
        apex = (feet[0] + feet[1]) / 2
        draw_arrow(painter, *feet, colour, 3, apex - QPointF(0, 58))
        reward, state, next_state = ("r_t", "s", "s'") if self.is_gerstner else ("R", "S", "S'")
        text = f"{as_markup(grid.action_names[record.action])}, ${reward} = {brief(record.reward)}$"
        place = apex - QPointF(0, 34)
        self.places[("reward",)] = draw_markup(
            painter, place, text, BODY_SIZE, colour, drawing.OVER
        )
        names = {
            start.x(): state,
            end.x(): f"{state} = {next_state}" if start == end else next_state,
        }
        for x, name in names.items():
            place = QPointF(x - 0.22 * row.height(), row.bottom() + 4)
            draw_markup(painter, place, f"${name}$", BODY_SIZE, theme.INK, drawing.UNDER)
        self.ink = row.adjusted(0, -ARC_ROOM, 0, NAMES_ROOM)

    def _paint_paths(self, painter: QPainter, grid: Grid) -> None:
        options: WorldOptions = self.options
        self.paths = {}
        for position, index in enumerate(options.path_learners[: self.revealed]):
            test = self.content.readings.get(GreedyReading(index))
            is_hidden = index in self.content.stage.hidden.paths
            if "greedy" not in options.marks or is_hidden or not isinstance(test, GreedyTest):
                continue
            self.paths[index] = [grid.cell(state[0]) for state in test.states]
            # Paths that share cells run side by side.
            shift = 11 * (position - (len(options.path_learners) - 1) / 2)
            points = [self._centre(grid, each[0]) + QPointF(shift, shift) for each in test.states]
            points[0] = points[0] * 0.7 + points[1] * 0.3  # clear of the start's label
            colour = drawing.series_colour(index)
            painter.setPen(theme.pen(theme.PAPER, 9))
            painter.drawPolyline(QPolygonF(points[:-1]))
            painter.setPen(theme.pen(colour, 5.5))
            painter.drawPolyline(QPolygonF(points[:-1]))
            draw_arrow(painter, points[-2], points[-2] * 0.3 + points[-1] * 0.7, colour, 5.5)
            start, end = list(pairwise(points))[(len(points) - 1) // 2]
            self.places[(f"#{index + 1}",)] = square_around((start + end) / 2, 4)
            if position < len(options.labels):
                self._label_path(painter, (start + end) / 2, options.labels[position], colour)

    def _label_path(self, painter: QPainter, point: QPointF, label: str, colour: str) -> None:
        text = self.content.fill(label)
        box = QRectF(QPointF(), markup_size(text, LABEL_SIZE, bold=True))
        box.moveCenter(point)
        draw_card(painter, box.adjusted(-12, -4, 12, 4), colour)
        draw_markup(painter, point, text, LABEL_SIZE, theme.PAPER, bold=True)

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        """Find a cell, one of its actions, "reward", or "#2" for a greedy path."""
        frame = self.content.frame(self.learner_index)
        place = super().anchor(words)
        if place or frame is None or self._placement is None:
            return place
        grid = Grid.require(frame.config.world)
        try:
            cell = grid.cell(grid.parse_state(grid.location_from_text(words[0]))[0])
            action = grid.parse_action(words[1]) if words[1:] else None
        except InputError:
            return None
        viewport = self._placement.viewport
        box = viewport.box(cell)
        if action is not None and self._placement.geometry.actions:
            box = self._placement.number_box(cell, action).adjusted(-2, -4, 2, 4)
        elif len(viewport.visible_cells()[0]) > 1:
            box = square_around(box.center(), 0.3 * box.width())
        return _zoomed(box, ZOOM) if viewport.visible_rect.contains(box.center()) else None


def _zoomed(box: QRectF, factor: float) -> QRectF:
    return QTransform.fromScale(factor, factor).mapRect(box)

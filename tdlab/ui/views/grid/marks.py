"""Draws what changes with each frame over a grid's colours: arrows, numbers, trail and update."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QPolygonF

from tdlab.config.run_config import RunConfig
from tdlab.explain import symbols
from tdlab.explain.number_format import cell_label, numeral
from tdlab.tape.record import State, StepRecord
from tdlab.ui.session.interaction import Highlights
from tdlab.ui.views.components import action_of_column, touched_values
from tdlab.ui.views.grid.cell_geometry import CellGeometry
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.highlights import draw_ring, draw_route
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE
from tdlab.ui.widgets.pictures import pixel_ratio_of
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import DIRECTIONS, Tile

# The smallest cells, in pixels, that get each kind of mark.
SMALLEST_WITH_ARROWS = 11
SMALLEST_WITH_REWARD_TAG = 30
TRAIL_LENGTH = 40  # steps
MOST_OUTLINES = 120  # of each kind


def smallest_cell_with_numbers(geometry: CellGeometry) -> int:
    """Return the size of the smallest cell, in pixels, in which every facet's number is legible."""
    if not geometry.actions:
        size = 28
    elif geometry.triangles:
        size = 54
    else:
        size = 78
    return size * theme.legible(9) // 9


def _line_width(viewport: Viewport) -> float:
    return min(3.0, max(1.4, viewport.cell_size / 18))


def _arrowhead(tip: QPointF, down: float, right: float, size: float) -> QPolygonF:
    forward = QPointF(right, down) * size
    sideways = QPointF(-down, right) * size * 0.55
    return QPolygonF([tip, tip - forward + sideways, tip - forward - sideways])


@lru_cache(maxsize=512)
def _arrow_pixmap(actions: tuple[str, ...], radius: int, pixel_ratio: float) -> QPixmap:
    """Return arrowheads for a set of actions. Copying a pixmap is faster than drawing them."""
    side = round(2 * radius * pixel_ratio)
    pixmap = QPixmap(side, side)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    centre = QPointF(radius, radius)
    # One arrowhead is large and central. Several are small, and stand around the centre.
    tip_distance = 0.58 if len(actions) == 1 else 0.93
    head_size = 1.0 if len(actions) == 1 else 0.55
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.pen(QColor(20, 25, 40, 150), 0.8))
        painter.setBrush(QColor(theme.WHITE))
        for action in actions:
            if action == "stay":
                painter.drawEllipse(centre, radius * 0.25, radius * 0.25)
            else:
                down, right = np.divide(DIRECTIONS[action], math.hypot(*DIRECTIONS[action]))
                tip = centre + QPointF(right, down) * radius * tip_distance
                painter.drawPolygon(_arrowhead(tip, down, right, radius * head_size))
    return pixmap


def draw_greedy_arrows(
    painter: QPainter,
    viewport: Viewport,
    moves: tuple[str, ...],
    cells: np.ndarray,
    action_scores: np.ndarray,
    small: bool,
) -> None:
    """Point at each cell's highest-scoring actions, except where all of its actions are tied.

    `cells` is [cell, (row, column)], and `action_scores` is [cell, action] for the named `moves`.
    """
    best = action_scores.max(axis=1, keepdims=True)
    is_greedy = np.isclose(action_scores, best, rtol=1e-13, atol=0)
    # Each set of greedy actions becomes a bit mask, so that cells with the same set share a pixmap.
    bits = 1 << np.arange(is_greedy.shape[1])
    masks = np.where(is_greedy.all(axis=1), 0, is_greedy @ bits)
    radius = round(min(13, viewport.cell_size * (0.08 if small else 0.16) + 3))
    pixel_ratio = pixel_ratio_of(painter)
    corners = (cells + 0.5) * viewport.cell_size + (viewport.top - radius, viewport.left - radius)
    for mask in np.unique(masks[masks > 0]).tolist():
        actions = tuple(name for bit, name in enumerate(moves) if mask >> bit & 1)
        pixmap = _arrow_pixmap(actions, radius, pixel_ratio)
        for y, x in corners[masks == mask].round().astype(int).tolist():
            painter.drawPixmap(x, y, pixmap)


def draw_numbers(
    painter: QPainter,
    viewport: Viewport,
    geometry: CellGeometry,
    cells: np.ndarray,
    numbers: np.ndarray,
    on_dark: np.ndarray,
    lift: float,
) -> None:
    """Write numbers, given as [cell, facet], in white where `on_dark` and otherwise in black.

    `lift` raises an undivided cell's number by a fraction of the cell, to make way for its arrow.
    """
    smallest = smallest_cell_with_numbers(geometry)
    digits = 2 if geometry.actions and viewport.cell_size < 2.2 * smallest else 3
    painter.setFont(theme.text_font(int(min(15, max(8, viewport.cell_size / smallest * 8.6)))))
    for facet in range(numbers.shape[1]):
        offset = geometry.label_offset(facet) if geometry.actions else (-lift, 0.0)
        centres = (cells + 0.5 + offset) * viewport.cell_size + (viewport.top, viewport.left)
        for colour, chosen in (theme.WHITE, on_dark[:, facet]), (theme.BLACK, ~on_dark[:, facet]):
            painter.setPen(colour)
            for (y, x), number in zip(
                centres[chosen].tolist(), numbers[chosen, facet].tolist(), strict=True
            ):
                if not math.isnan(number):
                    painter.drawText(
                        QRectF(x - 40, y - 10, 80, 20), CENTRE, cell_label(number, digits)
                    )


def draw_hatching(painter: QPainter, viewport: Viewport, cells: np.ndarray) -> None:
    """Hatch some cells, given as [cell, (row, column)]."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.BDiagPattern)
    painter.setOpacity(0.35)
    painter.drawRects([viewport.box((row, column)) for row, column in cells.tolist()])
    painter.setOpacity(1)


def draw_trail(
    painter: QPainter, viewport: Viewport, world: Grid, frame: Frame, has_numbers: bool
) -> None:
    """Draw the episode's latest moves, fading with age, back to the last fall off a cliff."""
    transitions = frame.trail[-TRAIL_LENGTH:, :, 0].tolist()
    width = min(2.2, max(1.0, viewport.cell_size / 14))
    for age, (state, next_state) in enumerate(reversed(transitions)):
        start = world.cell(state)
        end = world.cell(next_state)
        sent_back = math.dist(start, end) > 1.5 and world.tiles[end] == Tile.START
        if sent_back:
            break
        if start == end:
            continue
        line = QLineF(viewport.centre(start), viewport.centre(end))
        if has_numbers:  # draw only across the border, clear of the numbers
            line = QLineF(line.pointAt(0.42), line.pointAt(0.58))
        opacity = 1 - age / TRAIL_LENGTH
        painter.setPen(theme.pen(QColor(20, 25, 40, int(90 * opacity)), width + 1.6))
        painter.drawLine(line)
        painter.setPen(theme.pen(QColor(255, 255, 255, int(255 * opacity)), width))
        painter.drawLine(line)


def draw_update(
    painter: QPainter, viewport: Viewport, world: Grid, geometry: CellGeometry, frame: Frame
) -> None:
    """Outline the values that await an update, and those that this update read and wrote.

    The colours are those of the same values in the formula.
    """
    read, written = touched_values(frame)
    colours = {
        (state, action_of_column(frame.config, column)): theme.WAITING
        for state, column in frame.last_waiting(MOST_OUTLINES)
    }
    for pairs, part in (read[:MOST_OUTLINES], symbols.NEXT), (written, symbols.OLD):
        for pair in pairs:
            colours.pop(pair, None)  # it moves to the end, and so is drawn on top
        colours |= dict.fromkeys(pairs, theme.PARTS[part])
    outlines = [
        (geometry.outline(viewport.box(world.cell(state)), action), colour)
        for (state, action), colour in colours.items()
    ]
    width = _line_width(viewport)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    # All halos come first, so that none covers a neighbour's outline.
    for outline, colour in outlines:
        if colour == theme.WAITING:
            painter.setPen(theme.pen(theme.BLACK, width + 1.5))
        else:
            painter.setPen(theme.pen(theme.PAPER, width + 3))
        painter.drawPolygon(outline)
    for outline, colour in outlines:
        painter.setPen(theme.pen(colour, width))
        painter.drawPolygon(outline)


def draw_transition(painter: QPainter, viewport: Viewport, world: Grid, record: StepRecord) -> None:
    """Show a step's reward, and add arrows if the agent slipped or was sent elsewhere."""
    start = viewport.centre(world.cell(record.state[0]))
    landing = viewport.centre(world.cell(record.landing))
    intended = world.action_names[record.action]
    slipped = world.move_made(record) != intended
    if slipped:
        down, right = DIRECTIONS[intended]
        end = start + QPointF(right, down) * viewport.cell_size * 0.85
        _draw_arrow(painter, start, end, theme.LIGHT["ALARM"], dashed=True)
    if slipped or record.landing != record.next_state[0]:
        _draw_arrow(painter, start, start + (landing - start) * 0.75, theme.BLACK, dashed=False)
    if viewport.cell_size >= SMALLEST_WITH_REWARD_TAG:
        _draw_reward_tag(painter, viewport, landing, record.reward)


def _draw_reward_tag(
    painter: QPainter, viewport: Viewport, cell_centre: QPointF, reward: float
) -> None:
    text = theme.appearance.notation.labels(f"R = {numeral(reward)}")
    painter.setFont(theme.text_font(11, True))
    tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 10, 16)
    tag.moveCenter(cell_centre - QPointF(0, viewport.cell_size * 0.5 + 4))
    tag.moveLeft(min(max(tag.left(), 0), viewport.widget_size[0] - tag.width()))
    painter.setPen(theme.pen(theme.PARTS[symbols.REWARD], 1))
    painter.setBrush(QColor(theme.PAPER))
    painter.drawRoundedRect(tag, 8, 8)
    painter.drawText(tag, CENTRE, text)


def _draw_arrow(painter: QPainter, start: QPointF, end: QPointF, colour: str, dashed: bool) -> None:
    """Draw an arrow with a white halo."""
    length = QLineF(start, end).length()
    if length < 4:
        return
    direction = (end - start) / length
    head = _arrowhead(end, direction.y(), direction.x(), min(9, length / 3))
    for ink, extra_width, dashes in (theme.WHITE, 3, False), (colour, 0, dashed):
        painter.setPen(theme.pen(ink, 2 + extra_width, dashed=dashes))
        painter.drawLine(start, end)
        painter.setPen(theme.pen(ink, 1 + extra_width))
        painter.setBrush(QColor(ink))
        painter.drawPolygon(head)


def draw_highlights(
    painter: QPainter,
    viewport: Viewport,
    world: Grid,
    geometry: CellGeometry,
    config: RunConfig,
    highlights: Highlights,
) -> None:
    """Draw the greedy path, the picked value, and the chain of updates that it came from."""

    def position_of(state: State, column: int) -> QPointF:
        down, right = geometry.label_offset(action_of_column(config, column))
        return (
            viewport.centre(world.cell(state[0])) + QPointF(right, down) * viewport.cell_size * 0.9
        )

    width = _line_width(viewport)
    if highlights.greedy_path:
        path = [viewport.centre(world.cell(state[0])) for state in highlights.greedy_path]
        draw_route(painter, path, theme.PATH, width)
    if highlights.chain:
        chain = [position_of(state, column) for state, column in highlights.chain]
        draw_route(painter, chain, theme.CHAIN, width * 0.8, with_dots=True)
    if highlights.selected:
        radius = max(5, viewport.cell_size * (0.16 if geometry.actions else 0.42))
        draw_ring(painter, position_of(*highlights.selected), radius)


def draw_agent(painter: QPainter, viewport: Viewport, cell: Cell) -> None:
    """Draw the agent as a black dot."""
    radius = min(13, max(4, viewport.cell_size * 0.17))
    painter.setPen(theme.pen(theme.WHITE, max(1.4, radius / 4)))
    painter.setBrush(QColor(theme.BLACK))
    painter.drawEllipse(viewport.centre(cell), radius, radius)

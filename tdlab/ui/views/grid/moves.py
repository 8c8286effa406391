"""Draws the agent and how it moved: its trail, its latest move and that move's reward."""

import math
from collections.abc import Iterator

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from tdlab.explain import symbols
from tdlab.explain.number_format import brief
from tdlab.tape.record import StepRecord
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.highlights import arc_between, draw_arrow
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.fitted_text import text_width
from tdlab.ui.widgets.labels import CENTRE
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import DIRECTIONS, Tile

# The smallest cells, in pixels, that get each kind of mark.
SMALLEST_WITH_MOVE = 16
SMALLEST_WITH_REWARD_TAG = 30
TRAIL_LENGTH = 24  # steps
# In cells.
LEAST_BULGE = 0.17  # of a move's arrow, which so misses the arrow of an action that points back
BESIDE_LABEL = 0.42  # from the centre of a goal, a hole or a cliff to where the agent stops
TILE_LABEL = QRectF(-0.3, -0.26, 0.6, 0.52)  # around the centre of such a cell


def resting_place(placement: Placement, world: Grid, cell: Cell, came_from: Cell) -> QPointF:
    """Return where the agent stops in a cell. On a goal that is at the edge, off its label."""
    viewport = placement.viewport
    if world.acting_cells[cell] or cell == came_from or viewport.cell_size < SMALLEST_WITH_MOVE:
        return placement.anchor(cell)
    down, right = came_from[0] - cell[0], came_from[1] - cell[1]
    toward_start = QPointF(right, down) / max(abs(down), abs(right))
    return viewport.centre(cell) + toward_start * BESIDE_LABEL * viewport.cell_size


def _arc_of_move(placement: Placement, world: Grid, start: Cell, end: Cell) -> list[QPointF]:
    bulge = max(placement.bulge(start, end), LEAST_BULGE * placement.viewport.cell_size)
    if not world.acting_cells[end]:
        bulge *= 0.8
    return arc_between(placement.anchor(start), resting_place(placement, world, end, start), bulge)


def _arc_of_attempt(placement: Placement, start: Cell, move: str) -> list[QPointF]:
    """Return the way from a cell toward its neighbour, as far as the border between them."""
    down, right = DIRECTIONS[move]
    end = start[0] + down, start[1] + right
    arc = arc_between(placement.anchor(start), placement.anchor(end), placement.bulge(start, end))
    return list(filter(placement.viewport.box(start).adjusted(-1, -1, 1, 1).contains, arc))


def draw_trail(painter: QPainter, placement: Placement, world: Grid, frame: Frame) -> None:
    """Draw the episode's earlier moves, fading with age, back to the last fall off a cliff."""
    transitions = frame.trail[-TRAIL_LENGTH:, :, 0].tolist()
    has_arrow = bool(frame.moved) and placement.viewport.cell_size >= SMALLEST_WITH_MOVE
    drawn = set()
    for age, (state, next_state) in enumerate(reversed(transitions)):
        start, end = world.cell(state), world.cell(next_state)
        sent_back = math.dist(start, end) > 1.5 and world.tiles[end] == Tile.START
        if sent_back:
            break
        if start == end or (start, end) in drawn or start in world.jumps:
            continue
        drawn |= {(start, end), (end, start)}
        if age == 0 and has_arrow:
            continue
        points = [placement.anchor(start), resting_place(placement, world, end, start)]
        if bulge := placement.bulge(start, end):
            points = arc_between(points[0], points[1], bulge)
        opacity = 0.55 * (1 - age / TRAIL_LENGTH)
        painter.setPen(theme.pen(theme.faded(theme.INK, opacity), 0.7 * placement.line_width))
        painter.drawPolyline(QPolygonF(points))


def draw_move(
    painter: QPainter, placement: Placement, world: Grid, record: StepRecord, colour: str
) -> None:
    """Draw a step's move as an arrow. If the agent slipped, a dashed one shows its choice."""
    chosen = world.action_names[record.action]
    if placement.viewport.cell_size < SMALLEST_WITH_MOVE or chosen not in DIRECTIONS:
        return
    start, landing = world.cell(record.state[0]), world.cell(record.landing)
    made = world.move_made(record)
    width, radius = placement.line_width, placement.mark_radius
    if made != chosen and chosen != "stay":
        arc = _arc_of_attempt(placement, start, chosen)
        draw_arrow(painter, arc, colour, width, radius, dashed=True)
        colour = theme.INK
    if landing != start:
        arc = _arc_of_move(placement, world, start, landing)
        draw_arrow(painter, arc, colour, width, radius, radius + 1)
    elif made != "stay" and made in DIRECTIONS:
        draw_arrow(painter, _arc_of_attempt(placement, start, made), colour, width, radius)


def agent_position(
    placement: Placement, world: Grid, cell: Cell, record: StepRecord | None, glide: float
) -> QPointF:
    """Return where to draw an agent that has come a fraction of the way of a step to a cell."""
    if record is None or world.cell(record.next_state[0]) != cell:
        return placement.anchor(cell)
    start, landing = world.cell(record.state[0]), world.cell(record.landing)
    end = resting_place(placement, world, cell, start)
    made = world.move_made(record)
    if glide >= 1 or made not in DIRECTIONS:
        return end
    if landing == start:  # it bumps into something, and comes back
        outward = _arc_of_attempt(placement, start, made)
        outward = outward[: 2 * len(outward) // 3]
        way = [*outward, *reversed(outward)]
    else:
        way = _arc_of_move(placement, world, start, landing)
        if landing != cell:  # it falls, and is sent back
            way += arc_between(way[-1], end, 0)
    index, rest = divmod(glide * (len(way) - 1), 1)
    return QLineF(way[int(index)], way[int(index) + 1]).pointAt(rest)


def draw_agent(painter: QPainter, placement: Placement, position: QPointF) -> None:
    """Draw the agent as a dot, or as a ring where the centre of a cell holds a number."""
    radius = placement.mark_radius
    if placement.centre_has_number:
        radius = 0.185 * placement.viewport.cell_size
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, halo in (theme.PAPER, 2), (theme.INK, 0):
            painter.setPen(theme.pen(colour, placement.line_width + halo))
            painter.drawEllipse(position, radius, radius)
        return
    painter.setPen(theme.pen(theme.PAPER, max(1.2, radius / 6)))
    painter.setBrush(QColor(theme.INK))
    painter.drawEllipse(position, radius, radius)


def draw_reward_tag(
    painter: QPainter, placement: Placement, world: Grid, record: StepRecord, taken: list[QRectF]
) -> None:
    """Write a step's reward beside its move, off all numbers and the boxes that are `taken`."""
    viewport = placement.viewport
    size = viewport.cell_size
    start, landing = world.cell(record.state[0]), world.cell(record.landing)
    if size < SMALLEST_WITH_REWARD_TAG or not viewport.visible_rect.contains(
        viewport.centre(landing)
    ):
        return
    if not world.acting_cells[landing]:
        label = QRectF(TILE_LABEL.topLeft() * size, TILE_LABEL.size() * size)
        taken = [*taken, label.translated(viewport.centre(landing))]
    font_size = placement.tag_font_size
    number = brief(record.reward)
    for text in theme.appearance.notation.labels(f"R = {number}"), number:
        tag = QRectF(0, 0, text_width(text, font_size, True) + 0.7 * font_size, 1.25 * font_size)
        for centre in _places_beside(placement, world, start, landing, tag):
            tag.moveCenter(centre)
            is_free = placement.is_clear(tag) and not any(map(tag.intersects, taken))
            if is_free and viewport.visible_rect.contains(tag):
                painter.setPen(theme.pen(theme.PARTS[symbols.REWARD], 1))
                painter.setBrush(QColor(theme.PAPER))
                painter.drawRoundedRect(tag, tag.height() / 2, tag.height() / 2)
                painter.setFont(theme.text_font(font_size, True))
                painter.drawText(tag.adjusted(-4, -4, 4, 4), CENTRE, text)
                return


def _places_beside(
    placement: Placement, world: Grid, start: Cell, landing: Cell, tag: QRectF
) -> Iterator[QPointF]:
    """Yield centres for a tag near a move, the best first."""
    viewport = placement.viewport
    arc = _arc_of_move(placement, world, start, landing)
    apex = arc[len(arc) // 2]
    if start != landing and not placement.has_numbers:
        chord = (arc[0] + arc[-1]) / 2
        outward = (apex - chord) / QLineF(chord, apex).length()
        step = QPointF(outward.x() * (tag.width() / 2 + 4), outward.y() * (tag.height() / 2 + 4))
        yield apex + step
        yield chord - step
    # The corners of cells are farthest from their numbers. Next come the gaps between two rows.
    for rows in (0, 1), (0.33, 0.67):
        places = [
            viewport.corner(row + down, column + right)
            for row, column in (start, landing)
            for down in rows
            for right in (0, 1)
        ]
        yield from sorted(places, key=lambda place: QLineF(place, apex).length())
    for down in 0.33, 0.67, 0.14, 0.86:  # within the cell, for a grid that is one cell wide
        yield viewport.corner(landing[0] + down, landing[1] + 0.5)

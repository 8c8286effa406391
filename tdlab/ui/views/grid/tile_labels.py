"""Labels a grid's tiles: goals, holes and cliffs, and tags for starts, rewards, exits and wind."""

import itertools

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from tdlab.explain.number_format import brief
from tdlab.explain.symbols import REWARD
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.grid.raster import TILE_COLOURS
from tdlab.ui.views.grid.static_layer import (
    SMALLEST_WITH_LABELS,
    SMALLEST_WITH_LINES,
    WIND_COLOUR,
    cells_in_sight,
)
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.fitted_text import draw_fitted_text, text_width
from tdlab.ui.widgets.labels import CENTRE, RIGHT
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.tiles import Tile, can_stand, is_terminal

# The smallest cells, in pixels, that get each kind of detail.
SMALLEST_WITH_WHOLE_NAMES = 34
SMALLEST_WITH_EVERY_WIND_BADGE = 36
MOST_DOTS = 200  # of one kind of tile, where cells are too small even for grid lines
CLIFF_STRIPE = "#3a4052"


def draw_tiles(painter: QPainter, viewport: Viewport, world: Grid) -> None:
    """Draw the goals, holes and cliffs, which have no values, in colours that no value has."""
    size = viewport.cell_size
    if size < SMALLEST_WITH_LABELS:
        _draw_tiles_as_dots(painter, viewport, world)
        return
    font_size = round(max(9, min(size / 4.6, 8 + size / 11)))
    for cell in cells_in_sight(viewport, is_terminal(world.tiles) & ~world.exit_cells):
        tile, reward = Tile(world.tiles[cell]), _reward_text(world.amounts[cell])
        _draw_ending(painter, viewport.box(cell), tile, reward, font_size)
    _draw_cliffs(painter, viewport, world, font_size)


def _draw_ending(painter: QPainter, box: QRectF, tile: Tile, reward: str, font_size: int) -> None:
    """Draw a goal as a framed card and a hole as a dark one, each with its name and reward."""
    is_goal = tile == Tile.GOAL
    width = min(2.5, max(1.4, box.width() / 40))
    painter.fillRect(box, theme.PAPER)
    painter.setPen(theme.pen(theme.INK if is_goal else TILE_COLOURS[Tile.WALL], width))
    painter.setBrush(QColor(theme.PAPER if is_goal else TILE_COLOURS[tile]))
    painter.drawRoundedRect(box.adjusted(width, width, -width, -width), 2 * width, 2 * width)
    name = tile.name.title() if box.width() >= SMALLEST_WITH_WHOLE_NAMES else tile.name[0]
    lines = [(name, theme.INK if is_goal else theme.WHITE)]
    if reward:
        lines.append((reward, (theme.PARTS if is_goal else theme.DARK["PARTS"])[REWARD]))
    line = QRectF(0, 0, box.width() - 2 * width - 2, 1.15 * font_size)
    for index, (text, colour) in enumerate(lines):
        line.moveCenter(box.center() + QPointF(0, (index - (len(lines) - 1) / 2) * line.height()))
        painter.setPen(colour)
        draw_fitted_text(painter, line, CENTRE, text, font_size, bold=True)


def _reward_text(reward: float) -> str:
    """Return a tile's reward with its sign; or "" for NaN, which means the usual step reward."""
    if np.isnan(reward):
        return ""
    return f"+{brief(reward)}" if reward > 0 else brief(reward)


def _draw_cliffs(painter: QPainter, viewport: Viewport, world: Grid, font_size: int) -> None:
    """Draw the cliffs, striped. Neighbours in a row that have the same reward share one label."""

    def stretch_key(numbered: tuple[int, Cell]) -> tuple[int, int, str]:
        index, (row, column) = numbered
        # Along an unbroken stretch, the column and the index grow together.
        return row, column - index, _reward_text(world.amounts[row, column])

    size = viewport.cell_size
    cells = cells_in_sight(viewport, world.tiles == Tile.CLIFF)
    for (_, _, reward), group in itertools.groupby(enumerate(cells), stretch_key):
        stretch = [cell for _, cell in group]
        box = viewport.box(stretch[0]) | viewport.box(stretch[-1])
        painter.save()
        painter.setClipRect(box.adjusted(0.6, 0.6, -0.6, -0.6), Qt.ClipOperation.IntersectClip)
        painter.fillRect(box, TILE_COLOURS[Tile.CLIFF])
        painter.setPen(theme.pen(CLIFF_STRIPE, size / 16))
        for x in np.arange(box.left() - size, box.right() + 1, size / 4).tolist():
            painter.drawLine(QPointF(x, box.bottom()), QPointF(x + size, box.top()))
        painter.restore()
        box &= viewport.visible_rect
        title = f"Cliff: {reward}" if reward else "Cliff"
        longest_first = f"{title}, back to the start", title, reward, ""
        text = next(t for t in longest_first if text_width(t, font_size) <= max(0, box.width() - 2))
        painter.setFont(theme.text_font(font_size))
        painter.setPen(theme.WHITE)
        painter.drawText(box, CENTRE, text)


def draw_tags(painter: QPainter, placement: Placement, world: Grid) -> list[QRectF]:
    """Tag the cells that have both values and something to say, and return the tags' boxes."""
    viewport = placement.viewport
    if viewport.cell_size < SMALLEST_WITH_LABELS:
        return []
    boxes = _draw_winds(painter, placement, world)
    is_tagged = np.isin(world.tiles, (Tile.START, Tile.REWARD)) | world.exit_cells
    for cell in cells_in_sight(viewport, is_tagged):
        tile = Tile(world.tiles[cell])
        reward = _reward_text(world.amounts[cell])
        if tile == Tile.START:
            texts = ["Start", "S"]
        elif tile == Tile.REWARD:
            texts = [reward or "R"]
        else:
            texts = [f"Exit {reward}".strip(), reward or "E"]
        if tile != Tile.START:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(theme.pen(_tag_colours(tile)[0], 2))
            painter.drawRoundedRect(viewport.box(cell).adjusted(1.5, 1.5, -1.5, -1.5), 3, 3)
        boxes += _draw_tag(painter, placement, world, cell, texts)
    return boxes


def _tag_colours(tile: Tile) -> tuple[str, str]:
    """Return the colours of a tag and of its text."""
    if tile == Tile.REWARD:
        return TILE_COLOURS[tile], theme.WHITE
    return (theme.PAPER, theme.INK) if tile == Tile.START else (theme.INK, theme.PAPER)


def _draw_tag(
    painter: QPainter, placement: Placement, world: Grid, cell: Cell, texts: list[str]
) -> list[QRectF]:
    """Draw the first of the texts that has room at the left of a cell, and return its box."""
    size = placement.tag_font_size
    cell_box = placement.viewport.box(cell)
    # An exit has no arrows. In any other cell, those that point up pass through the middle.
    widest = cell_box.width() * (0.8 if world.exit_cells[cell] else 0.49)
    for text in texts:
        width = text_width(text, size, True) + 0.5 * size
        if text != texts[-1] and width > widest:
            continue
        box = placement.tag_box(
            cell, width, 1.15 * size, at_right=False, in_corner=text != texts[-1]
        )
        if world.exit_cells[cell] and placement.geometry.actions:  # its only number is lower down
            box = QRectF(cell_box.left() + 1.5, cell_box.top() + 1.5, width, 1.25 * size)
        if box is None:
            continue
        fill, ink = _tag_colours(Tile(world.tiles[cell]))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(box, 2, 2)
        painter.setFont(theme.text_font(size, True))
        painter.setPen(ink)
        painter.drawText(box.adjusted(-4, -4, 4, 4), CENTRE, text)
        return [box]
    return []


def _draw_winds(painter: QPainter, placement: Placement, world: Grid) -> list[QRectF]:
    """Put a badge on each windy cell, and return the badges' boxes.

    In small cells the badges would hide the arrows. There a column of uniform wind gets one badge
    at its foot, and a line above that.
    """
    viewport = placement.viewport
    has_badge = world.windy & can_stand(world.tiles)
    rows, columns = viewport.visible_cells()
    if rows and viewport.cell_size < SMALLEST_WITH_EVERY_WIND_BADGE:
        painter.setPen(theme.pen(WIND_COLOUR, 1.5))
        inset = QPointF(-2, 2)
        for column in columns:
            winds = world.wind[rows.start : rows.stop, column]
            if has_badge[rows[-1], column] and (winds == winds[-1]).all():
                has_badge[: rows[-1], column] = False
                top = viewport.box((rows[0], column)).topRight()
                foot = viewport.box((rows[-1], column)).topRight()
                painter.drawLine(top + inset, foot + inset)
    boxes = []
    size = placement.tag_font_size
    for cell in cells_in_sight(viewport, has_badge):
        strength = int(np.abs(world.wind[cell]).max())
        text = str(strength) if strength > 1 else ""
        height = 1.15 * size
        box = placement.tag_box(cell, height + text_width(text, size, True), height, at_right=True)
        if box is not None:
            _draw_wind_badge(painter, box, world.wind[cell], text, size)
            boxes.append(box)
    return boxes


def _draw_wind_badge(
    painter: QPainter, badge: QRectF, wind: np.ndarray, strength: str, font_size: int
) -> None:
    down, right = np.sign(wind).tolist()
    unit = badge.height() / 12
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(WIND_COLOUR))
    painter.drawRoundedRect(badge, 3 * unit, 3 * unit)

    centre = QPointF(badge.left() + 5.5 * unit, badge.center().y())
    forward = QPointF(right, down) * 3.6 * unit
    sideways = QPointF(-down, right) * 2.7 * unit
    base = centre + forward / 4
    painter.setPen(theme.pen(theme.BLACK, 1.2 * unit))
    painter.drawLine(centre - forward, centre + forward)
    painter.drawPolyline(QPolygonF([base + sideways, centre + forward, base - sideways]))
    painter.setFont(theme.text_font(font_size, True))
    painter.drawText(badge.adjusted(0, -4, -1.5 * unit, 4), RIGHT, strength)


def _draw_tiles_as_dots(painter: QPainter, viewport: Viewport, world: Grid) -> None:
    """Keep the winds, rewards, starts and goals in sight where cells are too small for text."""
    has_lines = viewport.cell_size >= SMALLEST_WITH_LINES
    if has_lines:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(WIND_COLOUR))
        for row, column in cells_in_sight(viewport, world.windy):
            top_left = viewport.corner(row, column + 0.7)
            painter.drawRect(QRectF(top_left, viewport.corner(row + 0.3, column + 1)))
    radius = max(3.5, viewport.cell_size * 0.32)
    painter.setPen(theme.pen(theme.BLACK, 1))
    for tile in Tile.REWARD, Tile.HOLE, Tile.START, Tile.GOAL:
        mask = world.tiles == tile
        if tile == Tile.HOLE:
            mask &= world.exit_cells  # any other hole has its own colour
        if has_lines or np.count_nonzero(mask) <= MOST_DOTS:
            painter.setBrush(QColor(TILE_COLOURS[tile]))
            for cell in cells_in_sight(viewport, mask):
                painter.drawEllipse(viewport.centre(cell), radius, radius)

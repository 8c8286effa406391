"""Draws one backup diagram at the size of a slide, as Sutton and Barto draw theirs."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.explain.diagram import ACTION, FOLD, TERMINAL, DiagramNode
from tdlab.explain.number_format import MINUS
from tdlab.explain.symbols import NEXT, OLD, REWARD
from tdlab.ui.slides import drawing
from tdlab.ui.slides.drawing import LEFT_OF, RIGHT_OF, UNDER, draw_disc, draw_label, square_around
from tdlab.ui.slides.figure import SMALL_SIZE
from tdlab.ui.widgets import theme

MAX_LEAF_SPACING = 72
NUMBER_SIZE = 23
TOP = 16  # from the top of the box to the root's centre


def depth_of(node: DiagramNode) -> int:
    """Return the number of edges from a node down to its deepest leaf."""
    return max((1 + depth_of(child) for child in node.children), default=0)


def room_below(node: DiagramNode) -> float:
    """Return the height that the labels under a tree's lowest leaves take."""
    while inner := [child for child in node.children if child.children]:
        node = max(inner, key=depth_of)
    has_shares = len(node.children) > 1 and any(child.edge for child in node.children)
    lines = any(child.value for child in node.children) + has_shares
    return 16 + 25 * lines


def _leaf_count(node: DiagramNode) -> int:
    return sum(map(_leaf_count, node.children)) or 1


class TreePainter:
    """Paints a tree from the top of a box down, with one height for every edge."""

    def __init__(self, painter: QPainter, box: QRectF, edge_height: float, names: bool) -> None:
        self.places: dict[str, QRectF] = {}  # for callouts: root, reward, state, leaf and rows
        self._painter = painter
        self._box = box
        self._edge_height = edge_height
        self._names = names
        self._scale = min(1.0, max(0.6, edge_height / 52))
        self._size = max(SMALL_SIZE - 1, round(NUMBER_SIZE * min(1.0, edge_height / 40)))

    def paint(self, root: DiagramNode) -> None:
        top = QPointF(self._box.center().x(), self._box.top() + TOP)
        self._paint_subtree(root, top, self._box.width())
        self.places["root"] = self._paint_node(root, top, theme.PARTS[OLD])
        self._paint_beside(root, top)

    def _offsets(self, node: DiagramNode, width: float) -> list[tuple[float, float]]:
        """Return each child's distance from its parent's x, and the width that it may use."""
        children = node.children
        trunks = [child for child in children if child.children]
        if len(children) == 1:
            return [(0.0, width)]
        if len(trunks) == 1:  # It goes straight down, with the leaves on either side.
            leaves = [child for child in children if not child.children]
            on_left = (len(leaves) + 1) // 2
            spacing = min(MAX_LEAF_SPACING, width / (2 * on_left + 2))
            slots = iter([slot for slot in range(-on_left, len(leaves) + 1) if slot])
            return [(0.0 if each.children else next(slots) * spacing, width) for each in children]
        spacing = min(MAX_LEAF_SPACING, width / _leaf_count(node))
        left = -spacing * _leaf_count(node) / 2
        offsets = []
        for child in children:
            own_width = spacing * _leaf_count(child)
            offsets.append((left + own_width / 2, own_width))
            left += own_width
        return offsets

    def _paint_subtree(self, node: DiagramNode, centre: QPointF, width: float) -> None:
        """Paint all that hangs from a node, but not the node, which must cover its edges."""
        offsets = self._offsets(node, width) if node.children else []
        is_last_fan = not any(child.children for child in node.children)
        for child, (offset, own_width) in zip(node.children, offsets, strict=True):
            point = centre + QPointF(offset, self._edge_height)
            colour = self._colour_of(child, is_in_fan=len(offsets) > 1)
            self._paint_edge(node, child, centre, point, colour)
            self._paint_subtree(child, point, own_width)
            box = self._paint_node(child, point, colour)
            if is_last_fan:
                box |= self._paint_under(child, point, own_width, len(offsets) > 1)
            else:
                self._paint_beside(child, point, offset)
            row = f"row {round((point.y() - self._box.top() - TOP) / self._edge_height)}"
            self.places[row] = self.places.get(row, QRectF()) | box
            if child.part == NEXT:
                self.places["leaf"] = box
            if child.shape not in (ACTION, FOLD):
                self.places["state"] = square_around(point, 14)
        if node.arc and offsets:
            self._paint_arc(node.arc, centre, max(abs(offset) for offset, _ in offsets))

    def _colour_of(self, node: DiagramNode, is_in_fan: bool) -> str:
        """Stored values have their colour, and what the target passes over is faint."""
        if node.part == NEXT:
            return theme.PARTS[NEXT]
        is_passed_over = is_in_fan and not node.children and node.shape == ACTION
        return theme.FAINT if is_passed_over else theme.INK

    def _paint_edge(
        self, parent: DiagramNode, child: DiagramNode, start: QPointF, end: QPointF, colour: str
    ) -> None:
        is_folded = FOLD in (parent.shape, child.shape)
        width = 2.4
        if child.shape == ACTION and child.edge.replace(".", "").isdigit():
            width = 1.6 + 5.5 * float(child.edge)  # It is the action's probability.
        colour = colour if child.shape == ACTION else theme.INK
        self._painter.setPen(theme.pen(colour, width, dashed=is_folded))
        self._painter.drawLine(start, end)
        middle = (start + end) / 2
        if child.edge_part == REWARD:
            self.places.setdefault("reward", square_around(middle, 4))
        if child.edge.startswith("R = "):
            text = child.edge.removeprefix("R = ")
            font = theme.math_font(self._size)
            place = middle + QPointF(12, -3)
            box = draw_label(self._painter, place, text, font, theme.PARTS[REWARD], RIGHT_OF)
            if self.places.get("reward") == square_around(middle, 4):
                self.places["reward"] = box

    def _paint_node(self, node: DiagramNode, centre: QPointF, colour: str) -> QRectF:
        painter = self._painter
        if node.shape == ACTION:
            return draw_disc(painter, centre, 9.5 * self._scale, colour)
        box = square_around(centre, 13 * self._scale)
        if node.shape == FOLD:
            font = theme.text_font(SMALL_SIZE - 1)
            text = node.name or "…"
            box = square_around(centre, 11).adjusted(-20, 0, 20, 0)
            drawing.draw_card(painter, box, theme.PAPER)
            return draw_label(painter, centre, text, font, theme.MUTED)
        if node.shape == TERMINAL:
            painter.setPen(theme.pen(theme.INK, 2.4))
            painter.setBrush(theme.brush(theme.FAINT))
            painter.drawRect(box)
            return box
        draw_disc(painter, centre, box.width() / 2, theme.PAPER)
        tint = theme.faded(colour, 0.4 if node.part in (NEXT, OLD) else 0.0)
        return draw_disc(painter, centre, box.width() / 2, tint, colour)

    def _paint_beside(self, node: DiagramNode, centre: QPointF, offset: float = 0.0) -> None:
        """Write a node's name at its left, and its value or note away from the trunk."""
        if node.shape == FOLD:
            return
        gap = QPointF(19 * self._scale, 0)
        if self._names and not offset:
            font = theme.text_font(SMALL_SIZE)
            draw_label(self._painter, centre - gap, node.name, font, theme.MUTED, LEFT_OF)
        text = node.value if node.part == NEXT or (node.part == OLD and self._names) else ""
        if text and node.shape == ACTION and node.edge:
            text = f"{node.edge} × ({text})" if text.startswith(MINUS) else f"{node.edge} × {text}"
        note = node.note.lstrip(", ").replace(",  ", ", ")
        colour = theme.PARTS.get(node.part, theme.MUTED) if text else theme.MUTED
        font = theme.math_font(self._size - 2 * bool(offset or note))
        place, side = (centre - gap, LEFT_OF) if offset < 0 else (centre + gap, RIGHT_OF)
        text = " ".join(filter(None, [text, note.split(", the rest")[0]]))
        draw_label(self._painter, place, text, font, colour, side)

    def _paint_under(
        self, node: DiagramNode, centre: QPointF, width: float, in_fan: bool
    ) -> QRectF:
        """Write a leaf's value under it, and under that its probability."""
        if self._names and not in_fan:
            self._paint_beside(DiagramNode(node.shape, node.name), centre)
        place = centre + QPointF(0, 15 * self._scale)
        share = node.edge.partition("\n")[0] if in_fan else ""
        lines = [
            (node.value, theme.PARTS.get(node.part, theme.MUTED), self._size),
            (share or node.note, theme.MUTED, self._size - 3),
        ]
        box = QRectF()
        for text, colour, size in lines:
            while size > 12 and drawing.text_width(text, theme.math_font(size)) > width - 6:
                size -= 1
            if text:
                box |= draw_label(self._painter, place, text, theme.math_font(size), colour, UNDER)
                place.setY(box.bottom())
        return box

    def _paint_arc(self, text: str, centre: QPointF, reach: float) -> None:
        radius = 0.45 * self._edge_height
        angle = math.degrees(math.atan2(reach, self._edge_height)) + 8
        self._painter.setPen(theme.pen(theme.INK, 2))
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        start, span = round(16 * (270 - angle)), round(32 * angle)
        self._painter.drawArc(square_around(centre, radius), start, span)
        font = theme.math_font(self._size)
        draw_label(self._painter, centre + QPointF(22, 0), text, font, theme.INK, RIGHT_OF)

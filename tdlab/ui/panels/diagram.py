"""Draws a backup diagram from its tree."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.explain.diagram import ACTION, TERMINAL, Node
from tdlab.ui import theme
from tdlab.ui.widgets import CENTRE, LEFT, RIGHT

TOP, BOTTOM, WIDEST_SLOT, LONGEST_EDGE = 34, 46, 100, 105
ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←", "stay": "•"} | {
    "up-right": "↗",
    "down-right": "↘",
    "down-left": "↙",
    "up-left": "↖",
}


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.children)) if node.children else 0


class DiagramView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tree: Node | None = None
        self.setMinimumHeight(180)

    def show_tree(self, tree: Node | None) -> None:
        self.tree = tree
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            _write(painter, QRectF(14, 6, 200, 18), LEFT, "Backup diagram", theme.MUTED)
            if self.tree is None:
                hint = "The first step will draw it."
                _write(painter, QRectF(self.rect()), CENTRE, hint, theme.FAINT)
                return
            room = self.height() - TOP - BOTTOM
            drop = min(LONGEST_EDGE, room / max(2, _depth(self.tree)))
            top = TOP + (room - drop * max(2, _depth(self.tree))) / 3
            self._draw(painter, self.tree, QPointF(self.width() / 2, top), drop)

    def _draw(self, painter: QPainter, node: Node, at: QPointF, drop: float, fan: int = 1) -> None:
        count = len(node.children)
        slot = min(WIDEST_SLOT, (self.width() - 12) / max(count, 1))
        places = [at + QPointF((i - (count - 1) / 2) * slot, drop) for i in range(count)]
        for child, place in zip(node.children, places, strict=True):
            _draw_edge(painter, child, at, place, count)
        if node.arc and count > 1:
            _draw_arc(painter, node.arc, at, places[-1], min(44, drop * 0.55))
        for child, place in zip(node.children, places, strict=True):
            self._draw(painter, child, place, drop, count)
        _draw_node(painter, node, at, faded=fan > 1 and not node.part)
        if fan > 1:
            _label_below(painter, node, at, min(WIDEST_SLOT, (self.width() - 12) / fan))
        else:
            _label_beside(painter, node, at)


def _write(
    painter: QPainter, box: QRectF, align: Qt.AlignmentFlag, text: str, ink: str, bold: bool = False
) -> None:
    for size in 13, 12, 11, 10, 9:
        painter.setFont(theme.text_font(size, bold))
        if painter.fontMetrics().horizontalAdvance(text) <= box.width():
            break
    painter.setPen(ink)
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)


def _draw_edge(painter: QPainter, child: Node, start: QPointF, end: QPointF, fan: int) -> None:
    colour = theme.PARTS.get(child.part, theme.FAINT) if fan > 1 else theme.INK
    heavy = fan > 1 and child.part and not child.edge
    painter.setPen(theme.pen(colour, 2.6 if heavy else 1.4))
    painter.drawLine(start, end)
    ink = theme.PARTS.get(child.edge_part, theme.MUTED)
    if child.edge and fan == 1:
        middle = (start + end) / 2
        _write(
            painter, QRectF(middle.x() + 10, middle.y() - 9, 170, 18), LEFT, child.edge, ink, True
        )
    elif child.edge:
        middle, room = start * 0.3 + end * 0.7, 44 if fan <= 5 else 27
        box = QRectF(middle.x() - room / 2, middle.y() - 8, room, 15)
        painter.fillRect(box, theme.PAPER)
        _write(painter, box, CENTRE, child.edge, ink)


def _draw_arc(painter: QPainter, text: str, at: QPointF, last: QPointF, radius: float) -> None:
    half = math.degrees(math.atan2(last.x() - at.x(), last.y() - at.y()))
    painter.setPen(theme.pen(theme.INK, 1.4))
    circle = QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius)
    painter.drawArc(circle, round(16 * (270 - half)), round(16 * 2 * half))
    _write(painter, QRectF(at.x() + radius + 6, at.y() - 4, 60, 18), LEFT, text, theme.INK)


def _draw_node(painter: QPainter, node: Node, at: QPointF, faded: bool) -> None:
    colour = theme.PARTS.get(node.part, theme.FAINT if faded else theme.INK)
    painter.setPen(theme.pen(colour, 2.4 if node.part else 1.6))
    if node.shape == ACTION:
        painter.setBrush(QColor(colour))
        painter.drawEllipse(at, 7, 7)
    elif node.shape == TERMINAL:
        painter.setBrush(QColor(theme.RULE))
        painter.drawRect(QRectF(at.x() - 11, at.y() - 11, 22, 22))
    else:
        painter.setBrush(QColor(theme.PAPER))
        painter.drawEllipse(at, 12, 12)


def _label_beside(painter: QPainter, node: Node, at: QPointF) -> None:
    room = at.x() - 24
    _write(painter, QRectF(4, at.y() - 9, room, 18), RIGHT, node.name, theme.INK)
    value = "terminal" if node.shape == TERMINAL else node.value
    ink = theme.PARTS.get(node.part, theme.MUTED)
    _write(painter, QRectF(at.x() + 20, at.y() - 9, room, 18), LEFT, value, ink, bool(node.part))


def _label_below(painter: QPainter, node: Node, at: QPointF, slot: float) -> None:
    box, ink = QRectF(at.x() - slot / 2, at.y() + 10, slot, 16), theme.PARTS.get(node.part)
    name = ARROWS.get(node.name, node.name) if slot < 64 else node.name
    _write(painter, box, CENTRE, name, ink or theme.MUTED)
    _write(painter, box.translated(0, 16), CENTRE, node.value, ink or theme.MUTED, bool(ink))

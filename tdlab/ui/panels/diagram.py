"""Draws a backup diagram from its tree."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from tdlab.explain.diagram import ACTION, FOLD, TERMINAL, DiagramNode
from tdlab.ui.panels.diagram_layout import Arc, DiagramLayout, PlacedNode, lay_out_diagram
from tdlab.ui.panels.typeset import WIDEST_SCROLL_BAR
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.fitted_text import draw_fitted_text
from tdlab.ui.widgets.labels import CENTRE, LEFT

# In pixels.
TITLE_HEIGHT = 22
MARGIN = 6
MOST_STRETCH = 55  # of a row of edges


class DiagramView(QWidget):
    """A backup diagram, stretched to the widget's height."""

    def __init__(self, title: str = "Backup diagram", least_stretch: int = 0) -> None:
        """`least_stretch` lengthens each row of edges by so many pixels."""
        super().__init__()
        self.tree: DiagramNode | None = None
        self._title = title
        self._least_stretch = least_stretch
        self._top = TITLE_HEIGHT if title else MARGIN
        self._placeholder = ""
        self._compact = DiagramLayout()  # the tree with its shortest edges

    def show_tree(self, tree: DiagramNode | None, placeholder: str) -> None:
        """Show a tree, or else the placeholder. The minimum height only grows, to avoid jitter."""
        self.tree = tree
        self._placeholder = placeholder
        self._measure()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        change = abs(event.size().width() - event.oldSize().width())
        if change > WIDEST_SCROLL_BAR:  # as in `FormulaView`
            self.setMinimumHeight(0)
        if change:
            self._measure()

    def _measure(self) -> None:
        self._compact = lay_out_diagram(self.tree, self.width()) if self.tree else DiagramLayout()
        height = self._compact.height + self._least_stretch * self._compact.edge_rows
        self.setMinimumHeight(max(self.minimumHeight(), round(self._top + height + MARGIN)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.text_font(12))
            painter.setPen(theme.MUTED)
            painter.drawText(QRectF(12, 2, self.width() - 12, 18), LEFT, self._title)
            if self.tree is None:
                painter.setPen(theme.FAINT)
                box = self.rect().adjusted(12, self._top, -12, 0)
                painter.drawText(box, CENTRE | Qt.TextFlag.TextWordWrap, self._placeholder)
                return
            spare = self.height() - self._top - MARGIN - self._compact.height
            stretch = min(MOST_STRETCH, max(0.0, spare) / max(1, self._compact.edge_rows))
            painter.translate(0, self._top)
            draw_diagram(painter, lay_out_diagram(self.tree, self.width(), stretch))


def draw_diagram(painter: QPainter, layout: DiagramLayout) -> None:
    """Draw a diagram that has been laid out: its edges, then its nodes, then its labels."""
    painter.setPen(theme.pen(theme.RULE, 1))
    painter.drawLines(layout.leaders)
    painter.setPen(theme.pen(theme.INK, 1.3))
    painter.drawLines(layout.stems)
    for placed in layout.nodes:
        _draw_edge(painter, placed)
    for arc in layout.arcs:
        _draw_arc(painter, arc)
    for placed in layout.nodes:
        _draw_node(painter, placed)
    for box, align, text, colour, bold, size in layout.labels:
        if align == CENTRE and layout.leaders:  # a leader passes behind the labels of upper tiers
            painter.fillRect(box, theme.PAPER)
        painter.setPen(colour)
        draw_fitted_text(painter, box, align, text, size, bold)


def _draw_edge(painter: QPainter, placed: PlacedNode) -> None:
    node = placed.node
    if placed.start is None:
        return
    is_fan_leaf = placed.in_fan and not node.children
    is_selected = is_fan_leaf and node.part and not node.edge  # as by a max
    colour = theme.INK
    if is_fan_leaf and node.shape in (ACTION, FOLD):
        colour = theme.PARTS.get(node.part, theme.FAINT)
    painter.setPen(theme.pen(colour, 2.6 if is_selected else 1.3, dashed=node.shape == FOLD))
    painter.drawLine(placed.start, placed.centre)


def _draw_arc(painter: QPainter, arc: Arc) -> None:
    """Draw an arc across a fan's edges, as the book does for a max."""
    radius = min(40, (arc.first.y() - arc.centre.y()) * 0.55)
    first, last = (QLineF(arc.centre, end).angle() for end in (arc.first, arc.last))
    corner = QPointF(radius, radius)
    painter.setPen(theme.pen(theme.INK, 1.4))
    # Qt measures angles in sixteenths of a degree.
    circle = QRectF(arc.centre - corner, arc.centre + corner)
    painter.drawArc(circle, round(16 * first), round(16 * (last - first)))


def _draw_node(painter: QPainter, placed: PlacedNode) -> None:
    """Draw an action as a dot, a state as a circle and a terminal state as a square."""
    node, centre = placed.node, placed.centre
    x, y = centre.x(), centre.y()
    is_passed_over = placed.in_fan and node.shape == ACTION and not node.children
    colour = theme.PARTS.get(node.part, theme.FAINT if is_passed_over else theme.INK)
    painter.setPen(theme.pen(colour, 2.2 if node.part else 1.5))
    if node.shape == FOLD:
        painter.fillRect(QRectF(x - 10, y - 6, 20, 12), theme.PAPER)
        for offset in -6, 0, 6:
            painter.drawEllipse(QPointF(x + offset, y), 0.7, 0.7)
    elif node.shape == ACTION:
        painter.setBrush(QColor(colour))
        painter.drawEllipse(centre, 5.5, 5.5)
    elif node.shape == TERMINAL:
        painter.setBrush(QColor(theme.RULE))
        painter.drawRect(QRectF(x - 8, y - 8, 16, 16))
    else:
        painter.setBrush(QColor(theme.PAPER))
        painter.drawEllipse(centre, 9, 9)

"""Paints a graph with its values, and the backup of the update on show."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from tdlab.explain.symbols import REWARD
from tdlab.ui.views.charts.text import write_at, write_in
from tdlab.ui.views.graph.annotations import Annotations
from tdlab.ui.views.graph.geometry import (
    DOT_RADIUS,
    Arrow,
    Element,
    GraphGeometry,
    normal,
    state_of,
    unit,
)
from tdlab.ui.views.graph.labels import (
    FONT_SIZE,
    NAME_ONLY,
    ONE_LINE,
    START,
    TWO_LINES,
    VALUE_ONLY,
    GraphLabels,
    ReservedWidths,
    label_metrics,
    reserved_widths,
)
from tdlab.ui.views.highlights import draw_ring, draw_route
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import ink_on
from tdlab.worlds.finite.graph import Node


@theme.cached(8)
def labels_of(geometry: GraphGeometry, widths: ReservedWidths) -> GraphLabels:
    """Return the places of a geometry's labels, which take too long to find for every frame."""
    return GraphLabels(geometry, widths)


def draw_graph(
    painter: QPainter,
    geometry: GraphGeometry,
    annotations: Annotations,
    selected: str | None,
    hovered: Element | None = None,
) -> None:
    """Paint a graph. `selected` names the state that is being edited, if any."""
    labels = labels_of(geometry, reserved_widths(annotations))
    _draw_lines(painter, geometry, annotations, hovered)
    _draw_routes(painter, geometry, annotations)
    for pair, dot in geometry.dots.items():
        colour = _outline_of(pair, geometry, annotations)
        painter.setPen(theme.pen(colour, 1.2 if colour == theme.INK else 3))
        painter.setBrush(annotations.fills.get(pair, QColor(colour)))
        radius = DOT_RADIUS if pair in annotations.fills else DOT_RADIUS - 2.5
        painter.drawEllipse(dot, radius, radius)
    for node in geometry.graph.nodes:
        _draw_state(painter, labels, node, annotations, node.name == selected)
    if annotations.picked is not None:
        is_dot = annotations.picked in geometry.dots
        for point in _positions(geometry, [annotations.picked]):
            draw_ring(painter, point, (DOT_RADIUS if is_dot else geometry.radius) + 2)
    _write_states(painter, labels, annotations)
    _write_actions(painter, labels, annotations)
    _write_arrows(painter, labels)
    for element, box in labels.faults.items():
        _write(painter, box, geometry.graph.faults[element], theme.ALARM, bold=True)


def _draw_lines(
    painter: QPainter, geometry: GraphGeometry, annotations: Annotations, hovered: Element | None
) -> None:
    """Draw the stems and the arrows. Folded arrows show only while active or pointed at."""
    active_pairs = {transition[:2] for transition in annotations.active}
    stressed = {hovered, *annotations.greedy}
    for pair, dot in geometry.dots.items():
        centre = geometry.centres[pair[0]]
        outward = unit(dot - centre)
        painter.setPen(_line_pen(pair in active_pairs, pair in stressed))
        painter.drawLine(centre + outward * geometry.radius, dot)
    for arrow in geometry.arrows:
        is_active = arrow.edge[:3] in annotations.active
        _draw_arrow(painter, arrow, _line_pen(is_active, arrow.edge[:2] in stressed))
    for arrow in geometry.folded_arrows:
        is_active = arrow.edge[:3] in annotations.active
        if is_active or arrow.edge[:2] == hovered:
            _draw_arrow(painter, arrow, _line_pen(is_active, True))
        else:
            painter.setPen(_line_pen(False, False))
            start = arrow.path.pointAtPercent(0)
            painter.drawLine(start, start + unit(arrow.path.pointAtPercent(0.2) - start) * 10)


def _line_pen(active: bool, stressed: bool) -> QPen:
    if active:
        return theme.pen(theme.INK, 2.2)
    return theme.pen(theme.MUTED, 1.6) if stressed else theme.pen(theme.FAINT, 1.2)


def _outline_of(element: Element, geometry: GraphGeometry, annotations: Annotations) -> str:
    if element in geometry.graph.faults:
        return theme.ALARM
    return annotations.colours.get(element, theme.INK)


def _draw_arrow(painter: QPainter, arrow: Arrow, pen: QPen) -> None:
    painter.strokePath(arrow.path, pen)
    tip = arrow.path.currentPosition()
    forward = unit(tip - arrow.path.pointAtPercent(0.92))
    base = tip - forward * 7
    sideways = normal(forward) * 3.6
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(pen.color())
    painter.drawPolygon(QPolygonF([tip + forward, base - sideways, base + sideways]))


def _draw_state(
    painter: QPainter, labels: GraphLabels, node: Node, annotations: Annotations, selected: bool
) -> None:
    """Draw a state as a circle in the colour of its value, or as a square if it is terminal."""
    geometry = labels.geometry
    centre = geometry.centres[node.name]
    radius = geometry.radius
    fill = QColor(theme.TINT) if selected else annotations.fills.get(node.name, QColor(theme.PAPER))
    outline = theme.ACCENT if selected else _outline_of(node.name, geometry, annotations)
    painter.setPen(theme.pen(outline, 1.4 if outline == theme.INK else 3.2))
    painter.setBrush(fill)
    if node.terminal:
        side = 2 * radius - 4
        painter.drawRoundedRect(
            QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side), 4, 4
        )
    else:
        painter.drawEllipse(centre, radius, radius)

    lines = []  # each with its font
    if labels.name_is_inside(node.name):
        size = FONT_SIZE if node.terminal else labels.name_font_size
        lines.append((node.name, theme.text_font(size, True)))
    if labels.values_are_inside and node.name in annotations.values:
        lines.append((annotations.values[node.name], theme.text_font(FONT_SIZE + (not lines))))
    painter.setPen(ink_on(fill))
    spacing = theme.legible(FONT_SIZE) + 3
    for index, (text, font) in enumerate(lines):
        painter.setFont(font)
        write_at(painter, centre.x(), centre.y() + (index - (len(lines) - 1) / 2) * spacing, text)


def _write(painter: QPainter, box: QRectF, text: str, colour: str, bold: bool = False) -> None:
    """Write text in the middle of its box, on enough paper for it to read over a line."""
    if not text:
        return
    paper = QRectF(QPointF(), label_metrics(bold).size(0, text)).adjusted(-1, 1, 1, -1)
    paper.moveCenter(box.center())
    painter.fillRect(paper, theme.faded(theme.PAPER, 0.9))
    painter.setFont(theme.text_font(FONT_SIZE, bold))
    painter.setPen(colour)
    write_in(painter, box, text)


def _ink_of(element: Element, annotations: Annotations) -> str:
    """Return the colour of a value's text. That of a pending update is too pale to read."""
    colour = annotations.colours.get(element, theme.INK)
    return theme.INK if colour == theme.PENDING else colour


def _write_states(painter: QPainter, labels: GraphLabels, annotations: Annotations) -> None:
    for box, text in labels.names.values():
        _write(painter, box, text, theme.INK)
    for name, box in labels.state_values.items():
        text = annotations.values.get(name, "")
        _write(painter, box, text, _ink_of(name, annotations), name in annotations.colours)
    for name, box in labels.state_notes.items():
        _write(painter, box, annotations.notes.get(name, ""), theme.MUTED)
    for box in labels.starts:
        _write(painter, box, START, theme.MUTED)


def _write_actions(painter: QPainter, labels: GraphLabels, annotations: Annotations) -> None:
    """Write each action's name and value: in bold if it is greedy or part of the update."""
    for pair, places in labels.actions.items():
        note = annotations.notes.get(pair, "")
        name = f"{pair[1]}  {note}".strip()
        value = annotations.values.get(pair, "")
        texts = {
            ONE_LINE: f"{pair[1]}  {value}  {note}".strip(),
            TWO_LINES: f"{pair[1]}  {value}\n{note}" if note else f"{name}\n{value}",
            NAME_ONLY: name,
            VALUE_ONLY: value,
        }
        bold = pair in annotations.colours or pair in annotations.greedy
        for box, form in places:
            if form == VALUE_ONLY and pair in labels.geometry.stacked:  # close to its dot
                width = label_metrics(bold).horizontalAdvance(value) + 4
                box = box.adjusted(box.width() - width, 0, 0, 0)
            _write(painter, box, texts[form], _ink_of(pair, annotations), bold)


def _write_arrows(painter: QPainter, labels: GraphLabels) -> None:
    metrics = label_metrics()
    for box, probability, reward in labels.arrows:
        first, second = QRectF(box), QRectF(box)
        if box.height() > 1.5 * metrics.height():
            first.setBottom(box.center().y())
            second.setTop(box.center().y())
        else:
            first.setWidth(metrics.horizontalAdvance(probability) + 4)
            second.setLeft(box.right() - metrics.horizontalAdvance(reward) - 4)
        _write(painter, first, probability, theme.MUTED)
        _write(painter, second, reward, theme.PARTS[REWARD])


def _positions(geometry: GraphGeometry, elements: list[Element]) -> list[QPointF]:
    """Return the dot of each element, or else the centre of its state if that still exists."""
    points = (
        geometry.position_of(each) or geometry.centres.get(state_of(each)) for each in elements
    )
    return [point for point in points if point is not None]


def _draw_routes(painter: QPainter, geometry: GraphGeometry, annotations: Annotations) -> None:
    """Draw the greedy path and the chain of updates. States and labels are drawn over them."""
    draw_route(painter, _positions(geometry, annotations.greedy_path), theme.PATH, 2.6)
    draw_route(painter, _positions(geometry, annotations.chain), theme.CHAIN, 2.2, with_dots=True)

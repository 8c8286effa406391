"""Places the nodes, edges and labels of a backup diagram, so that no two labels overlap.

The diagram is built row by row. A node that is alone in its row has its labels beside it. In a
*fan*, a row of several nodes, each has a block of labels under it. Blocks that would touch go down
a tier, and a fan that is too wide even so folds its least important leaves into one.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt

from tdlab.explain.diagram import FOLD, TERMINAL, DiagramNode
from tdlab.explain.number_format import MINUS
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.fitted_text import text_width, wrapped_words
from tdlab.ui.widgets.labels import CENTRE, LEFT, RIGHT

# All lengths are in pixels.
MARGIN = 4
NODE_RADIUS = 10
LABEL_GAP = 5  # between the labels of neighbours
WIDEST_SLOT = 100
NARROWEST_SLOT = 23
WIDEST_BLOCK = 96
PLAIN_EDGE = 8  # the least length of each kind of edge, between the labels of its ends
LABELLED_EDGE = 15
FAN_EDGE = 26
FONT_SIZES = (13, 12, 11, 10)
MOST_TIERS = 2  # that a fan's labels may fill before it is folded
NUMBER = re.compile(r"-?\d+(\.\d+)?")

ARROWS = {
    "up": "↑",
    "right": "→",
    "down": "↓",
    "left": "←",
    "up-right": "↗",
    "down-right": "↘",
    "down-left": "↙",
    "up-left": "↖",
    "stay": "•",
}


class _Line(NamedTuple):
    text: str
    colour: str
    bold: bool = False


class DiagramLabel(NamedTuple):
    """One line of text, and the box that it stays in."""

    box: QRectF
    align: Qt.AlignmentFlag
    text: str
    colour: str
    bold: bool
    size: int


class PlacedNode(NamedTuple):
    node: DiagramNode
    centre: QPointF
    start: QPointF | None  # of the edge that leads to it
    in_fan: bool


class Arc(NamedTuple):
    """The arc across the edges of a max, from the first child's edge to the last's."""

    centre: QPointF
    first: QPointF
    last: QPointF


@dataclass
class DiagramLayout:
    """All that is to be drawn, with y = 0 at the top of the root's labels."""

    nodes: list[PlacedNode] = field(default_factory=list)
    labels: list[DiagramLabel] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)
    leaders: list[QLineF] = field(default_factory=list)  # from nodes to their lowered labels
    stems: list[QLineF] = field(default_factory=list)  # from a node's labels to its next edges
    height: float = 0.0
    edge_rows: int = 0


class _Slot(NamedTuple):
    """A node with the horizontal space of its subtree."""

    node: DiagramNode
    x: float
    width: float
    start: QPointF | None = None  # of the edge that leads to it


def lay_out_diagram(tree: DiagramNode, width: float, stretch: float = 0.0) -> DiagramLayout:
    """Lay a tree out in a width. `stretch` is added to the height of each row of edges."""
    layout = DiagramLayout()
    row = [_Slot(tree, width / 2, width - 2 * MARGIN)]
    top = 0.0
    note = ""
    while row:
        if len(row) == 1:
            y, layout.height = _place_alone(layout, row[0], top, note, width)
            exit_y = y
            note = ""
        else:
            y = top + NODE_RADIUS
            exit_y = layout.height = _place_fan(layout, row, y, width)
            note = next((slot.node.note for slot in row if slot.node.children), "")
        layout.nodes += [
            PlacedNode(slot.node, QPointF(slot.x, y), slot.start, len(row) > 1) for slot in row
        ]
        parents = [slot for slot in row if slot.node.children]
        groups = [_child_slots(slot, QPointF(slot.x, exit_y)) for slot in parents]
        row = [slot for group in groups for slot in group]
        if not row:
            break
        is_labelled = bool(row[0].node.edge or note)
        edge = FAN_EDGE if len(row) > 1 else LABELLED_EDGE if is_labelled else PLAIN_EDGE
        top = layout.height + edge + stretch
        layout.edge_rows += 1
        for parent, group in zip(parents, groups, strict=True):
            if parent.node.arc and len(group) > 1:
                ends = (QPointF(slot.x, top + NODE_RADIUS) for slot in (group[0], group[-1]))
                layout.arcs.append(Arc(QPointF(parent.x, exit_y), *ends))
    return layout


# Across


def _leaf_count(node: DiagramNode) -> int:
    return sum(map(_leaf_count, node.children)) or 1


def _child_slots(parent: _Slot, start: QPointF) -> list[_Slot]:
    """Divide a node's space among its children. If only one has children, it stays in line."""
    children = _folded(parent.node.children, parent.width)
    trunks = [child for child in children if child.children]
    if len(children) == 1:
        return [_Slot(children[0], parent.x, parent.width, start)]
    if len(trunks) == 1:
        leaves = [child for child in children if not child.children]
        side = (len(leaves) + 1) // 2
        pitch = min(WIDEST_SLOT, parent.width / (2 * side + 1))
        return [
            _Slot(child, parent.x + (index - side) * pitch, parent.width, start)
            for index, child in enumerate([*leaves[:side], *trunks, *leaves[side:]])
        ]
    total = sum(map(_leaf_count, children))
    pitch = min(WIDEST_SLOT, parent.width / total)
    left = parent.x - pitch * total / 2
    slots = []
    for child in children:
        width = pitch * _leaf_count(child)
        slots.append(_Slot(child, left + width / 2, width, start))
        left += width
    return slots


def _folded(children: list[DiagramNode], width: float) -> list[DiagramNode]:
    """Return as many children as have room, those that enter the target first, and a fold."""
    size = FONT_SIZES[-1]
    widest = max(_block_width(_block(child, size, True), size) for child in children)
    room = max(4, int(width / max(NARROWEST_SLOT, (widest + LABEL_GAP) / MOST_TIERS)))
    if len(children) <= room:
        return children
    real = [child for child in children if child.shape != FOLD]
    ranked = sorted(real, key=_importance, reverse=True)
    kept_count = max(2, room // MOST_TIERS - 1, sum(bool(child.children) for child in children))
    kept = {id(child) for child in ranked[:kept_count]}
    hidden = sum(child.stands_for for child in children if id(child) not in kept)
    fold = DiagramNode(FOLD, f"{hidden:,} more", stands_for=hidden)
    return [*(child for child in children if id(child) in kept), fold] if hidden else children


def _importance(node: DiagramNode) -> tuple[bool, bool, float, float]:
    """Rank a node by whether it enters the target, then by its probability, then by its value."""

    def number_in(text: str) -> float:
        match = NUMBER.search(text.replace(MINUS, "-"))
        return float(match[0]) if match else 0.0

    return bool(node.children), bool(node.part), number_in(node.edge), number_in(node.value)


# A node alone in its row


def _place_alone(
    layout: DiagramLayout, slot: _Slot, top: float, note: str, width: float
) -> tuple[float, float]:
    """Label a node and its edge on both sides, and return the y of its centre and of its end."""
    node = slot.node
    if slot.start is not None:
        edge = theme.appearance.notation.labels(node.edge).replace("\n", ",  ")
        colour = theme.PARTS.get(node.edge_part, theme.MUTED)
        sides = [_Line(note, theme.INK)], [_Line(edge, colour, True)]
        labels, height = _beside(*sides, slot.x, 8, width, largest=12)
        top = max(top, layout.height + height)
        _add_labels(layout, labels, (layout.height + top) / 2)

    value = "terminal" if node.shape == TERMINAL and node.name else node.value
    colour = theme.PARTS.get(node.part, theme.MUTED)
    right = [_Line(f"{value}  {node.note}".strip(" ,"), colour, bool(node.part))]
    is_fan = len(node.children) > 1
    if is_fan:
        right.append(_Line(node.arc, theme.INK))
    labels, height = _beside([_Line(node.name, theme.INK)], right, slot.x, 15, width)
    if is_fan:  # its labels end above the edges that spread from it
        y = top + max(NODE_RADIUS, height - 4)
        _add_labels(layout, labels, y + 4 - height / 2)
        return y, y + NODE_RADIUS
    half = max(height / 2, 8)
    _add_labels(layout, labels, top + half)
    return top + half, top + 2 * half


def _beside(
    left: list[_Line], right: list[_Line], x: float, gap: float, width: float, largest: int = 13
) -> tuple[list[DiagramLabel], float]:
    """Return labels at both sides of x, centred on y = 0, and their height."""
    labels = []
    height = 0.0
    for lines, start, end, align in (
        (left, MARGIN, x - gap, RIGHT),
        (right, x + gap, width - MARGIN, LEFT),
    ):
        lines = [line for line in lines if line.text]
        room = end - start
        sizes = [size for size in FONT_SIZES if size <= largest]
        size = next((each for each in sizes if _block_width(lines, each) <= room), sizes[-1])
        lines = _wrapped(lines, size, room)
        line_height = _line_height(size)
        height = max(height, len(lines) * line_height)
        for index, line in enumerate(lines):
            box = QRectF(start, (index - len(lines) / 2) * line_height, room, line_height)
            labels.append(DiagramLabel(box, align, *line, size))
    return labels, height


def _add_labels(layout: DiagramLayout, labels: list[DiagramLabel], y: float) -> None:
    layout.labels += [label._replace(box=label.box.translated(0, y)) for label in labels]


# A fan


def _place_fan(layout: DiagramLayout, row: list[_Slot], y: float, width: float) -> float:
    """Put each node's labels under it, as large as they can be, and return where they end."""
    for size, as_arrows in (*((size, False) for size in FONT_SIZES), (FONT_SIZES[-1], True)):
        blocks = [_block(slot.node, size, as_arrows) for slot in row]
        boxes, tiers = _tiers(row, [_block_width(block, size) for block in blocks], width)
        if max(tiers) == 0:
            break
    line_height = _line_height(size)
    tier_height = max(map(len, blocks)) * line_height + 2
    first = y + NODE_RADIUS + 1
    bottom = first + (max(tiers) + 1) * tier_height
    for slot, block, box, tier in zip(row, blocks, boxes, tiers, strict=True):
        top = first + tier * tier_height
        if tier and block:
            layout.leaders.append(QLineF(slot.x, first, slot.x, top))
        if slot.node.children and block:
            layout.stems.append(QLineF(slot.x, top + len(block) * line_height + 1, slot.x, bottom))
        for index, line in enumerate(block):
            line_box = QRectF(box.left(), top + index * line_height, box.width(), line_height)
            layout.labels.append(DiagramLabel(line_box, CENTRE, *line, size))
    return bottom if any(blocks) else y


def _tiers(row: list[_Slot], widths: list[float], width: float) -> tuple[list[QRectF], list[int]]:
    """Return each block's horizontal extent, and the highest tier in which it touches no other."""
    boxes, tiers = [], []
    ends: list[float] = []  # of the last block in each tier
    for slot, block_width in zip(row, widths, strict=True):
        block_width = min(block_width, WIDEST_BLOCK, width - 2 * MARGIN)
        left = min(max(slot.x - block_width / 2, MARGIN), width - MARGIN - block_width)
        tier = next((i for i, end in enumerate(ends) if end + LABEL_GAP <= left), len(ends))
        if block_width:
            ends[tier : tier + 1] = [left + block_width]
        boxes.append(QRectF(left, 0, block_width, 0))
        tiers.append(tier if block_width else 0)
    return boxes, tiers


def _block(node: DiagramNode, size: int, as_arrows: bool) -> list[_Line]:
    """Return the lines under a node of a fan: its name, value, weight, reward and note."""
    colour = theme.PARTS.get(node.part, theme.INK if node.children else theme.MUTED)
    has_note = bool(node.note) and not node.children  # otherwise it goes beside the next edge
    is_stressed = bool(node.part) and not has_note
    lines = [
        _Line(ARROWS.get(node.name, node.name) if as_arrows else node.name, colour),
        _Line(node.value, colour if is_stressed else theme.MUTED, is_stressed),
    ]
    edge = theme.appearance.notation.labels(node.edge).split("\n")
    if edge[0] == "1":
        edge[0] = ""
    elif NUMBER.match(edge[0].removeprefix(MINUS)) and not edge[0].endswith("×"):
        edge[0] = f"×{edge[0]}"
    lines += [_Line(text, theme.MUTED) for text in edge[:-1]]
    lines.append(_Line(edge[-1], theme.PARTS.get(node.edge_part, theme.MUTED)))
    if has_note:
        lines.append(_Line(node.note, colour, True))
    return _wrapped([line for line in lines if line.text], size, WIDEST_BLOCK)


def _wrapped(lines: list[_Line], size: int, width: float) -> list[_Line]:
    return [
        line._replace(text=text)
        for line in lines
        for text in wrapped_words(line.text, width, size, line.bold)
    ]


def _block_width(lines: list[_Line], size: int) -> float:
    return max((text_width(line.text, size, line.bold) for line in lines), default=0.0)


def _line_height(size: int) -> int:
    return theme.legible(size) + 2

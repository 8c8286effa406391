"""Typesets a formula in display style, with stacked fractions and limits, as boxes to paint."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPolygonF

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.formula_tree import (
    PRIMES,
    Atom,
    AtomClass,
    Compound,
    MathList,
    atoms_of,
    nucleus,
    spaces_before,
)
from tdlab.teaching.lessons.latex import parse_formula
from tdlab.ui.widgets import theme

# These lengths are fractions of the font size.
SCRIPT_SCALE = 0.68
AXIS_HEIGHT = 0.3  # of a fraction's bar above the baseline
ASCENT, DESCENT = 0.78, 0.24
LARGE_SIGNS = ("∑", "∏")
OPERATORS_WITH_LIMITS = (*LARGE_SIGNS, "max", "min", "argmax", "argmin", "lim")


@dataclass
class MathBox:
    """A typeset formula. Its origin is the left end of its baseline."""

    width: float = 0.0
    ascent: float = 0.0
    descent: float = 0.0
    glyphs: list[tuple[QPointF, str, QFont, str]] = field(default_factory=list)  # with the part
    strokes: list[tuple[QPolygonF, float, str]] = field(default_factory=list)  # with width and part

    def add(self, other: "MathBox", x: float, y: float = 0.0) -> None:
        """Place another box with its origin at (x, y), and grow to hold it."""
        offset = QPointF(x, y)
        self.glyphs += [(point + offset, *rest) for point, *rest in other.glyphs]  # type: ignore[misc]
        self.strokes += [(line.translated(offset), w, part) for line, w, part in other.strokes]
        self.width = max(self.width, x + other.width)
        self.ascent = max(self.ascent, other.ascent - y)
        self.descent = max(self.descent, other.descent + y)

    def stroke(self, points: list[tuple[float, float]], size: float, part: str) -> None:
        self.strokes.append((QPolygonF([QPointF(*point) for point in points]), size / 20, part))

    def draw(self, painter: QPainter, x: float, baseline: float, colour: str | None = None) -> None:
        """Paint the formula. What has no colour of its own gets `colour`."""
        colour = colour or theme.INK
        painter.save()
        painter.translate(x, baseline)
        for point, text, font, part in self.glyphs:
            painter.setFont(font)
            painter.setPen(theme.PARTS.get(part, colour))
            painter.drawText(point, text)
        for line, width, part in self.strokes:
            painter.setPen(theme.pen(theme.PARTS.get(part, colour), width))
            painter.drawPolyline(line)
        painter.restore()


@theme.cached(512)
def typeset_formula(latex: str, size: int) -> MathBox:
    """Typeset a formula at a font size in pixels. The box is shared, so do not change it."""
    try:
        return _row(parse_formula(latex), size)
    except InputError:  # A fact that was filled in may hold any text.
        return _atom(Atom(latex, AtomClass.TEXT), size)


def _row(nodes: MathList, size: float, is_script: bool = False) -> MathBox:
    boxes = [
        _atom(node, size) if isinstance(node, Atom) else _compound(node, size, is_script)
        for node in nodes
    ]
    _enlarge_brackets(nodes, boxes, size)
    row = MathBox()
    for box, space in zip(boxes, spaces_before(nodes), strict=True):
        row.add(box, row.width + (0 if is_script else space * size))
    return row


def _enlarge_brackets(nodes: MathList, boxes: list[MathBox], size: float) -> None:
    """Replace the boxes of each pair of brackets around something tall with larger ones."""
    openings = []
    for index, node in enumerate(nodes):
        if nucleus(node).atom_class == AtomClass.OPENING:
            openings.append(index)
        elif nucleus(node).atom_class == AtomClass.CLOSING and openings:
            start = openings.pop()
            pair = nodes[start], node
            is_tall = max(box.ascent for box in boxes[start:index]) > 1.05 * ASCENT * size and any(
                (isinstance(inner, Compound) and inner.kind == "fraction")
                or nucleus(inner).text in LARGE_SIGNS
                for inner in nodes[start:index]
            )
            if is_tall and isinstance(pair[0], Atom) and isinstance(pair[1], Atom):
                boxes[start], boxes[index] = _atom(pair[0], size, 1.6), _atom(pair[1], size, 1.6)


def _atom(atom: Atom, size: float, scale: float = 1.0) -> MathBox:
    """Typeset an atom. One that is scaled up stays centred on the axis."""
    if atom.text in LARGE_SIGNS:
        scale = 1.4
    pixels = round(size * scale)
    if atom.atom_class == AtomClass.TEXT:
        font = theme.text_font(round(0.92 * pixels), atom.bold)
    else:
        font = theme.math_font(pixels, atom.italic, atom.bold)
    text = atom.text.replace("∣", "|")
    metrics = QFontMetricsF(font)
    width = metrics.horizontalAdvance(text)
    if scale == 1:
        return MathBox(width, ASCENT * size, DESCENT * size, [(QPointF(), text, font, atom.part)])
    ink = metrics.tightBoundingRect(text)
    drop = -AXIS_HEIGHT * size - ink.center().y()
    glyph = (QPointF(0, drop), text, font, atom.part)
    return MathBox(width, -ink.top() - drop, ink.bottom() + drop, [glyph])


def _compound(node: Compound, size: float, is_script: bool) -> MathBox:
    if node.kind == "fraction":
        return _fraction(node, size * (0.8 if is_script else 1), is_script)
    body = _row(node.body, size, is_script)
    if node.kind == "root":
        return _root(body, size, node.part)
    lower = _row(node.lower, size * SCRIPT_SCALE, node.kind != "brace")
    upper = _row(node.upper, size * SCRIPT_SCALE, True)
    if node.kind == "brace":
        return _with_limits(_with_brace(body, size, node.part), lower, upper, size)
    if nucleus(node).text in OPERATORS_WITH_LIMITS and not is_script:
        return _with_limits(body, lower, upper, size)
    box = MathBox()
    box.add(body, 0)
    if all(atom.text in PRIMES for atom in atoms_of(node.upper)):  # Its glyph is raised already.
        box.add(_row(node.upper, size, True), body.width)
    else:
        box.add(upper, body.width + 0.06 * size, 0.36 * size - body.ascent)
    if node.lower:
        box.add(lower, body.width, 0.26 * size if node.upper else 0.2 * size)
    return box


def _fraction(node: Compound, size: float, is_script: bool) -> MathBox:
    numerator, denominator = _row(node.body, size, is_script), _row(node.lower, size, is_script)
    width = max(numerator.width, denominator.width) + 0.4 * size
    bar, gap = -AXIS_HEIGHT * size, 0.12 * size
    box = MathBox(width)
    box.add(numerator, (width - numerator.width) / 2, bar - gap - numerator.descent)
    box.add(denominator, (width - denominator.width) / 2, bar + gap + denominator.ascent)
    box.stroke([(0.1 * size, bar), (width - 0.1 * size, bar)], size, node.part)
    return box


def _root(body: MathBox, size: float, part: str) -> MathBox:
    top, left = -body.ascent - 0.12 * size, 0.65 * size
    box = MathBox(ascent=-top)
    box.add(body, left)
    hook = [(0.05 * size, -0.25 * size), (0.15 * size, -0.3 * size), (0.3 * size, body.descent)]
    box.stroke([*hook, (0.55 * size, top), (box.width, top)], size, part)
    return box


def _with_brace(body: MathBox, size: float, part: str) -> MathBox:
    top, bottom = body.descent + 0.08 * size, body.descent + 0.24 * size
    box = MathBox(descent=bottom + 0.1 * size)
    box.add(body, 0)
    box.stroke([(0, top), (0, bottom), (body.width, bottom), (body.width, top)], size, part)
    return box


def _with_limits(body: MathBox, lower: MathBox, upper: MathBox, size: float) -> MathBox:
    """Centre one box below another, and one above it."""
    width = max(body.width, lower.width, upper.width)
    box = MathBox()
    box.add(body, (width - body.width) / 2)
    box.add(lower, (width - lower.width) / 2, body.descent + lower.ascent + 0.04 * size)
    box.add(upper, (width - upper.width) / 2, -body.ascent - upper.descent - 0.04 * size)
    return box

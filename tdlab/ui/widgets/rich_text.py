"""Shows a lesson's Markdown and its formulas as Qt rich text, in the terms' colours."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFontMetricsF,
    QPainter,
    QPalette,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)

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
from tdlab.teaching.lessons.markup import MATH_TOKENS, new_parser
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.mathtext import MACRON

TOP_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
NARROW_SPACE = "<small>&nbsp;</small>"  # Qt would break a line at Unicode's narrow spaces.
MAX_MATH_ENLARGEMENT = 1.15  # Beyond this, a formula would touch the lines around it.
SUPERSCRIPT_BASELINE = 32.0  # in percent of the font's height; at Qt's 50 it hits the line above
SMALLEST_FONT = 12  # in pixels; text that is fitted to a box shrinks no further


def formula_html(nodes: MathList, is_script: bool = False) -> str:
    """Write a formula as rich text on one line, with a slash for a fraction."""
    pieces = []
    for node, space in zip(nodes, spaces_before(nodes), strict=True):
        if space and not is_script:
            pieces.append("&nbsp;" if space > 0.2 else NARROW_SPACE)
        markup = _atom_html(node) if isinstance(node, Atom) else _compound_html(node, is_script)
        colour = theme.PARTS.get(node.part)
        pieces.append(f'<span style="color:{colour}">{markup}</span>' if colour else markup)
    return "".join(pieces)


def _in_font(markup: str, css_class: str, family: str) -> str:
    return f"""<span class="{css_class}" style="font-family:'{family}'">{markup}</span>"""


def _math_size(size: int) -> int:
    """Return the size at which the smaller letters of formulas match words of this size."""
    words, math = (
        QFontMetricsF(font(100)).xHeight() for font in (theme.text_font, theme.math_font)
    )
    return round(size * min(max(words / max(math, 1), 1), MAX_MATH_ENLARGEMENT))


def _atom_html(atom: Atom) -> str:
    markup = escape(atom.text.replace("∣", "|"))
    if markup.endswith(MACRON):
        markup = f'<span style="text-decoration:overline">{markup.removesuffix(MACRON)}</span>'
    if atom.atom_class == AtomClass.TEXT:
        markup = _in_font(markup, "words", theme.text_font(13).family())
    if atom.italic:
        markup = f"<i>{markup}</i>"
    return f"<b>{markup}</b>" if atom.bold else markup


def _compound_html(node: Compound, is_script: bool) -> str:
    if node.kind == "fraction":
        numerator, denominator = (_bracketed(each, is_script) for each in (node.body, node.lower))
        return f"{numerator}/{denominator}{NARROW_SPACE}"
    if node.kind == "root":
        return f"√{_bracketed(node.body, is_script)}"
    markup = formula_html(node.body, is_script)
    is_prime = bool(node.upper) and all(atom.text in PRIMES for atom in atoms_of(node.upper))
    if is_prime:  # A prime's glyph is raised already.
        markup += formula_html(node.upper, True)
    scripts = [("sub", node.lower), ("sup", () if is_prime else node.upper)]
    if nucleus(node).atom_class != AtomClass.OPERATOR:
        # Rich text cannot stack the two, so the shorter stands next to the base.
        scripts.sort(key=lambda script: len(script[1]))
    return markup + "".join(
        f"<{tag}>{formula_html(nodes, True)}</{tag}>" for tag, nodes in scripts if nodes
    )


def _bracketed(nodes: MathList, is_script: bool) -> str:
    """Write part of a fraction or a root, in brackets unless it is one symbol or number."""
    markup = formula_html(nodes, is_script)
    is_number = all(nucleus(node).text.isdigit() or nucleus(node).text == "." for node in nodes)
    return markup if len(nodes) == 1 or is_number else f"({markup})"


def _render_math(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    token = tokens[index]
    try:
        body = formula_html(parse_formula(token.content))
    except InputError:  # Reading a lesson reports it. Other text is shown as it was typed.
        return escape(f"${token.content}$")
    markup = _in_font(body, "math", theme.math_font(13).family())
    return f'<p align="center">{markup}</p>' if token.type == "math_block" else markup


@cache
def _renderer() -> MarkdownIt:
    parser = new_parser()
    for name in MATH_TOKENS:
        parser.add_render_rule(name, _render_math)
    return parser


@theme.cached(1024)
def to_html(markup: str) -> str:
    """Convert a lesson's text to the HTML that Qt's labels and documents show."""
    return _renderer().render(markup).strip()


@theme.cached(512)
def text_document(
    markup: str,
    size: int,
    width: float = -1,
    bold: bool = False,
    alignment: Qt.AlignmentFlag = TOP_LEFT,
) -> QTextDocument:
    """Lay text out at a font size in pixels. With no width it is not wrapped.

    The document is shared, so do not change it.
    """
    document = QTextDocument()
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)  # so that lines break alike at every scale
    document.setDefaultFont(theme.text_font(size, bold))
    document.setDefaultTextOption(QTextOption(alignment & Qt.AlignmentFlag.AlignHorizontal_Mask))
    document.setIndentWidth(1.3 * size)
    gap = round(0.5 * size)
    # With a fixed height, a line's baseline is the same with and without a formula in it.
    line_height = round(QFontMetricsF(document.defaultFont()).lineSpacing())
    document.setDefaultStyleSheet(
        f"p, li {{ line-height: {line_height}px; -qt-line-height-type: fixed }}"
        f"p, ul, ol, li, h1, h2, h3 {{ margin-top: 0; margin-bottom: {gap}px }}"
        f"h1, h2, h3, strong {{ font-weight: 600 }} h1, h2, h3 {{ font-size: large }}"
        f".math {{ font-size: {_math_size(theme.legible(size))}px }}"
        f".words {{ font-size: {theme.legible(size)}px }}"
    )
    document.setHtml(to_html(markup))
    lowered = QTextCharFormat()
    lowered.setSuperScriptBaseline(SUPERSCRIPT_BASELINE)
    cursor = QTextCursor(document)
    cursor.select(QTextCursor.SelectionType.Document)
    cursor.mergeCharFormat(lowered)
    document.setTextWidth(width)
    return document


def plain_text(markup: str) -> str:
    """Return the characters that a text shows, for a place that cannot show rich text."""
    return text_document(markup, SMALLEST_FONT).toPlainText()


def fitted_size(markup: str, rect: QRectF, size: int, bold: bool = False) -> int:
    """Return the largest font size up to `size` at which a text fits into a rectangle."""
    while size > SMALLEST_FONT:
        document = text_document(markup, size, rect.width(), bold)
        if document.size().height() <= rect.height() and document.idealWidth() <= rect.width() + 1:
            break
        size -= 1
    return size


def draw_text(
    painter: QPainter,
    rect: QRectF,
    markup: str,
    size: int,
    colour: str | None = None,
    alignment: Qt.AlignmentFlag = TOP_LEFT,
    bold: bool = False,
) -> QRectF:
    """Draw text wrapped to a rectangle's width, and return the rectangle that it takes up."""
    document = text_document(markup, size, rect.width(), bold, alignment)
    width, height = document.idealWidth(), document.size().height()
    flags = Qt.AlignmentFlag
    down = 0.5 if alignment & flags.AlignVCenter else float(bool(alignment & flags.AlignBottom))
    across = 0.5 if alignment & flags.AlignHCenter else float(bool(alignment & flags.AlignRight))
    top = rect.top() + int(down * (rect.height() - height))
    context: Any = QAbstractTextDocumentLayout.PaintContext()
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Text, QColor(colour or theme.INK))
    context.palette = palette
    painter.save()
    painter.translate(rect.left(), top)
    document.documentLayout().draw(painter, context)
    painter.restore()
    return QRectF(rect.left() + across * (rect.width() - width), top, width, height)

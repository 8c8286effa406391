"""The `text` figure: paragraphs and lists, which can be revealed one item at a time."""

import re
from dataclasses import dataclass
from textwrap import dedent
from typing import NamedTuple

from tdlab.core.errors import InputError
from tdlab.io.text.fields import TextField
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup
from tdlab.teaching.lessons.markup import new_parser

OPTIONS = ("text",)
MAX_ITEMS = 30
BULLET = "•"
LIST_MARKER = re.compile(r"\s*([-*+]|\d+[.)])")


class TextItem(NamedTuple):
    """A paragraph, a heading, a displayed formula, or an item of a list."""

    markup: str  # of a displayed formula, its LaTeX
    marker: str = ""  # the bullet or the number of an item of a list
    is_formula: bool = False


@dataclass(frozen=True)
class TextOptions:
    """The items of a text figure."""

    items: tuple[TextItem, ...]

    @property
    def item_count(self) -> int:
        return len(self.items)


def read(source: FigureSource) -> TextOptions:
    items = [item for field in source.all("text") for item in _items_in(field)]
    if not 1 <= len(items) <= MAX_ITEMS:
        raise InputError(
            f"A text figure has an indented line “text:” of 1 to {MAX_ITEMS} paragraphs or items."
        )
    return TextOptions(tuple(items))


def _items_in(field: TextField) -> list[TextItem]:
    """Split Markdown into its top-level blocks, and each list into its items."""
    with field.blamed():
        markup = checked_markup(field.block)
    lines = markup.split("\n")
    items = []
    number = None  # of the next item, in a numbered list
    for token in new_parser().parse(markup):
        if token.map is None:
            continue
        block = "\n".join(lines[slice(*token.map)])
        if token.level == 0 and token.type.endswith("list_open"):
            number = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
        elif token.level == 1 and token.type == "list_item_open":
            body = dedent(LIST_MARKER.sub(lambda marker: " " * len(marker[0]), block, count=1))
            items.append(TextItem(body.strip(), BULLET if number is None else f"{number}."))
            number = None if number is None else number + 1
        elif token.level == 0 and token.type == "math_block":
            items.append(TextItem(token.content.strip(), is_formula=True))
        elif token.level == 0:
            items.append(TextItem(block.strip()))
    return items

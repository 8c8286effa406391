"""The markup of a lesson's text: Markdown, with formulas between dollar signs.

HTML, links and images are not part of it. They are shown as typed, so text can load nothing.
"""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.latex import parse_formula

MAX_LENGTH = 20_000
MATH_TOKENS = ("math_inline", "math_inline_double", "math_block")
# An escaped character, code, or a formula, as the Markdown parser finds them.
VERBATIM = re.compile(
    r"(\\.|`[^`]*`|\$\$.+?\$\$|(?<!\d)\$(?!\s)(?:\\.|[^$\\])+(?<!\s)\$(?!\d))", re.S
)


def new_parser() -> MarkdownIt:
    """Return a parser of this markup. Prices such as $5 and $6 are not taken for a formula."""
    parser = MarkdownIt("commonmark", {"html": False})
    parser.disable(["link", "image", "autolink", "reference", "code", "lheading"])
    return parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )


_parser = cache(new_parser)


def _tokens(text: str) -> Iterator[Token]:
    for token in _parser().parse(text):
        yield token
        yield from token.children or ()


def check_markup(text: str) -> None:
    """Raise `InputError` if a text is too long, or has a formula that cannot be shown."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"This text is longer than the limit of {MAX_LENGTH:,} characters.")
    for token in _tokens(text):
        if token.type in MATH_TOKENS:
            parse_formula(token.content)
        elif token.type == "text" and "$" in token.content:
            command = re.search(r"\\[A-Za-z]+", token.content)
            if command:
                raise InputError(
                    f"{command[0]} stands outside a formula. Put a formula between two dollar "
                    r"signs, with no space just inside them, as in $\gamma = 1$."
                )


def as_markup(plain: str) -> str:
    """Escape plain text, such as a state's name, so that it is shown as it is."""
    escaped = re.sub(r"([\\`*_$&~])", r"\\\1", plain)
    escaped = re.sub(r"(?m)^(\s*)([#>+-])", r"\1\\\2", escaped)
    return re.sub(r"(?m)^(\s*\d+)([.)])(?=\s|$)", r"\1\\\2", escaped)

"""Parses a formula in LaTeX notation into a tree. latex2mathml does the parsing.

That library passes over what it does not know, and expands macros. So a formula's commands and
braces are checked first.
"""

import html
import re
import unicodedata
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from textwrap import shorten
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from tdlab.core.errors import InputError
from tdlab.explain.symbols import DELTA, DROPPED, NEXT, OLD, REWARD
from tdlab.teaching.lessons.formula_tree import (
    PLAIN,
    Atom,
    AtomClass,
    Compound,
    MathList,
    with_part,
    with_term_colours,
)

MAX_LENGTH = 2000
MAX_DEPTH = 20
COLOUR_COMMANDS = {
    "reward": REWARD,
    "stored": OLD,
    "next": NEXT,
    "error": DELTA,
    "dropped": DROPPED,
    "plain": PLAIN,
}
OPERATOR_NAMES = ("max", "min", "argmax", "argmin", "arg", "exp", "log", "ln", "lim", "sin", "cos")
OPERATOR_NAMES_AND_SIGNS = (*OPERATOR_NAMES, "tanh", "Pr", "∑", "∏", "∫")
# The commands that are understood, besides the names of single symbols.
COMMANDS = (
    *COLOUR_COMMANDS,
    *OPERATOR_NAMES,
    *("tanh", "Pr", "frac", "tfrac", "dfrac", "sqrt", "underbrace", "operatorname"),
    *("hat", "bar", "tilde", "vec", "overline", "left", "right", "big", "Big", "bigl", "bigr"),
    *("text", "textbf", "mathrm", "mathbf", "boldsymbol", "mathbb", "mathcal", "mathit"),
    *("quad", "qquad", "dots", "ldots", "cdots", "le", "ge", "ne", "to", "gets"),
)
COMMON_SYMBOLS = (
    "alpha",
    "gamma",
    "delta",
    "epsilon",
    "varepsilon",
    "lambda",
    "sigma",
    "leftarrow",
)
TOKEN = re.compile(r"\\[A-Za-z]+|\\.?|.", re.DOTALL)
ACCENTS = {"^": "\u0302", "¯": "\u0304", "―": "\u0305", "~": "\u0303", "→": "\u20d7"}
CLASSES = {
    character: atom_class
    for characters, atom_class in (
        ("+−±×·⋅∗∪∩÷", AtomClass.BINARY),
        ("=<>≤≥≠≈≐≡∼∝∈∉←→↔⇒⇐⟵⟶∣≪≫:", AtomClass.RELATION),
        ("([{⟨", AtomClass.OPENING),
        (")]}⟩", AtomClass.CLOSING),
        (",;", AtomClass.PUNCTUATION),
    )
    for character in characters
}


@lru_cache(4096)
def parse_formula(latex: str) -> MathList:
    """Return a formula's tree, with its terms coloured. Raise `InputError` if it is not valid."""
    try:
        source = _checked(latex)
        try:
            element = convert_to_element(source)
        except Exception:  # The library's errors have no common base class and no messages.
            raise InputError(
                r"It is incomplete. Check that each ^, _ and command has one argument, "
                r"and each \left its \right."
            ) from None
        return with_term_colours(_nodes(element))
    except InputError as error:
        raise error.about(f"In the formula “{shorten(latex, 60, placeholder=' …')}”") from None


def _checked(latex: str) -> str:
    """Check a formula's size, braces and commands, and return it as latex2mathml must get it."""
    if len(latex) > MAX_LENGTH:
        raise InputError(f"It is longer than the limit of {MAX_LENGTH:,} characters.")
    if not latex.strip():
        raise InputError("It is empty.")
    depth = 0
    tokens = []
    for token in TOKEN.findall(latex):
        depth += (token == "{") - (token == "}")
        if depth < 0:
            raise InputError("A } has no { before it.")
        if depth > MAX_DEPTH:
            raise InputError(f"Its braces are nested deeper than the limit of {MAX_DEPTH}.")
        tokens.append(_checked_token(token))
    if depth:
        raise InputError("A { is not closed.")
    return "".join(tokens)


def _checked_token(token: str) -> str:
    name = token.removeprefix("\\")
    if token in ("&", "\\\\", r"\begin"):
        raise InputError(
            f"{token} is not supported. Use a derivation or a table for several lines."
        )
    if token in ("%", "#", "$"):
        raise InputError(rf"Write {token} as \{token}.")
    if token == name or name in (*",;:! {}|%#$&_",):
        return token
    if name in COLOUR_COMMANDS:
        return rf"\class{{{name}}}"
    if name in ("arg", "argmax", "argmin"):
        return rf"\operatorname{{{name}}}"
    if name in COMMANDS or (name.isalpha() and convert_symbol(token)):
        return token
    close = get_close_matches(name, (*COMMANDS, *COMMON_SYMBOLS), n=1)
    hint = rf"Did you mean \{close[0]}?" if close else "The page on writing lessons lists them."
    raise InputError(f"{token} is not a known command. {hint}")


def _nodes(element: Element) -> MathList:
    """Convert an element of MathML."""
    children = [_nodes(child) for child in element]
    nodes: MathList
    match element.tag, children:
        case ("mrow", [(Atom(text=","),)]):  # as in 1{,}000
            nodes = (Atom(","),)
        case ("math" | "mrow" | "mstyle", _):
            nodes = tuple(node for child in children for node in child)
        case ("mi" | "mn" | "mo" | "mtext", _):
            nodes = _atoms(element)
        case ("mspace", _):
            ems = re.fullmatch(r"([\d.]+)em", element.get("width", ""))
            nodes = (Atom("\u00a0" * round(float(ems[1]) * 3.5)),) if ems else ()
        case ("mfrac", [numerator, denominator]):
            nodes = (Compound("fraction", numerator, denominator),)
        case ("msqrt", [body]) if body:
            nodes = (Compound("root", body),)
        case ("munder", [body, (Atom(text="⏟"),)]):
            nodes = (Compound("brace", body),)
        case ("munder" | "msub", [(Compound(kind="brace") as brace,), label]):
            nodes = (replace(brace, lower=label),)
        case ("mover", [(Atom() as atom,), (Atom(text=accent),)]) if accent in ACCENTS:
            nodes = (replace(atom, text=atom.text + ACCENTS[accent]),)
        case ("msub" | "munder", [base, lower]):
            nodes = _with_scripts(base, lower, ())
        case ("msup", [base, upper]):
            nodes = _with_scripts(base, (), upper)
        case ("msubsup" | "munderover", [base, lower, upper]):
            nodes = _with_scripts(base, lower, upper)
        case ("mover", _):
            raise InputError("An accent goes on one letter.")
        case _:
            raise InputError("A command lacks an argument, or has one that is not supported.")
    part = COLOUR_COMMANDS.get(element.get("class", ""))
    return with_part(nodes, part) if part else nodes


def _with_scripts(base: MathList, lower: MathList, upper: MathList) -> MathList:
    """Attach scripts to the last node of `base`, and give them its colour."""
    last = base[-1:]
    scripted: MathList = (Compound("scripts", last, lower, upper),)
    return base[:-1] + with_part(scripted, last[0].part if last else "")


def _atoms(element: Element) -> MathList:
    text = html.unescape(element.text or "")
    variant = element.get("mathvariant", "")
    if element.tag == "mtext":
        words = re.sub(r"\\([%#$&_{} ])", r"\1", text)
        if "\\" in words:
            raise InputError(r"\text holds only words. Put commands outside it.")
        return (Atom(words, AtomClass.TEXT, bold="bold" in variant),)
    if text in OPERATOR_NAMES_AND_SIGNS or (element.tag == "mo" and text.isalpha()):
        return (Atom(text, AtomClass.OPERATOR),)
    if "\\" in text and len(text) > 1:
        raise InputError(f"{text} is not supported here.")
    return tuple(_atom(character, variant) for character in text)


def _atom(character: str, variant: str) -> Atom:
    # Text fonts lack Unicode's bold and italic alphabets, so a plain letter takes on the style.
    name = unicodedata.name(character, "")
    if re.match("MATHEMATICAL (BOLD|ITALIC)", name):
        character = unicodedata.normalize("NFKC", character)
        variant = name.lower()
    is_letter = character.isalpha() and not re.match("GREEK CAPITAL|MATH|.*(STRUCK|SCRIPT)", name)
    italic = is_letter and (not variant or "italic" in variant)
    return Atom(character, CLASSES.get(character, AtomClass.ORDINARY), italic, "bold" in variant)

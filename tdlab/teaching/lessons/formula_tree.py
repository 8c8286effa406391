"""The nodes of a parsed formula, and the rules that space and colour them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from tdlab.explain.symbols import DELTA, NEXT, OLD, REWARD

PLAIN = "plain"  # the part of a symbol that the author keeps uncoloured
PRIMES = ("′", "″", "‴")


class AtomClass(Enum):
    """TeX's classes of symbols, which decide the space between two of them."""

    ORDINARY = auto()
    TEXT = auto()  # words, which are set in the font of the prose
    OPERATOR = auto()  # a name such as max, or a sum sign
    BINARY = auto()
    RELATION = auto()
    OPENING = auto()
    CLOSING = auto()
    PUNCTUATION = auto()


@dataclass(frozen=True)
class Atom:
    """A letter, a number, a sign or some words."""

    text: str
    atom_class: AtomClass = AtomClass.ORDINARY
    italic: bool = False
    bold: bool = False
    part: str = ""  # the part of an update whose colour it has


@dataclass(frozen=True)
class Compound:
    """A fraction, a root, a base with scripts, or an underbrace with its label."""

    kind: str  # "fraction", "root", "scripts" or "brace"
    body: "MathList"  # of a fraction, the numerator
    lower: "MathList" = ()  # the subscript, the denominator or the label
    upper: "MathList" = ()  # the superscript
    part: str = ""


MathList = tuple[Atom | Compound, ...]


def atoms_of(nodes: MathList) -> Iterator[Atom]:
    """Yield every atom in a formula, however deeply it is nested."""
    for node in nodes:
        if isinstance(node, Atom):
            yield node
        else:
            yield from atoms_of(node.body + node.lower + node.upper)


def nucleus(node: Atom | Compound) -> Atom:
    """Return the atom that a node is spaced as: itself, or the one that carries its scripts."""
    if isinstance(node, Atom):
        return node
    if node.kind == "scripts" and len(node.body) == 1:
        return nucleus(node.body[0])
    return Atom("")


def spaces_before(nodes: MathList) -> list[float]:
    """Return the space that goes before each node, as a fraction of the font size."""
    classes = [nucleus(node).atom_class for node in nodes]
    operands = (AtomClass.ORDINARY, AtomClass.TEXT, AtomClass.CLOSING)
    spaces = [0.0] * len(nodes)
    for index in range(1, len(nodes)):
        before, here = classes[index - 1], classes[index]
        if here == AtomClass.BINARY and before not in operands:
            here = classes[index] = AtomClass.ORDINARY  # It is a sign, as in γ = −1.
        if AtomClass.RELATION in (before, here):
            spaces[index] = 0.0 if before == here else 0.28
        elif before == AtomClass.BINARY:
            spaces[index] = 0.22 if index > 1 else 0.0
        elif here == AtomClass.BINARY:
            spaces[index] = 0.22
        elif (
            before == AtomClass.PUNCTUATION
            or (here == AtomClass.OPERATOR and before != AtomClass.OPENING)
            or (before == AtomClass.OPERATOR and nucleus(nodes[index]).text != "(")
            or (before == AtomClass.CLOSING and nucleus(nodes[index]).text.isalpha())
        ):
            spaces[index] = 0.17
    return spaces


def with_part(nodes: MathList, part: str) -> MathList:
    """Colour all in a formula that has no colour yet."""
    result = []
    for node in nodes:
        if isinstance(node, Compound):
            body, lower, upper = (
                with_part(each, part) for each in (node.body, node.lower, node.upper)
            )
            node = replace(node, body=body, lower=lower, upper=upper)
        result.append(replace(node, part=node.part or part))
    return tuple(result)


def with_term_colours(nodes: MathList) -> MathList:
    """Colour the rewards R and r, the TD error δ, and the values Q(…) and V(…).

    A value is a next value if its state has a prime or a later time index.
    """
    result: MathList = ()
    start = 0
    while start < len(nodes):
        node, symbol = nodes[start], nucleus(nodes[start])
        letter = symbol.text if symbol.italic else ""
        end = start + 1
        if letter in ("R", "r", "δ"):
            result += with_part((node,), DELTA if letter == "δ" else REWARD)
        elif letter in ("Q", "V") and (end := _end_of_arguments(nodes, end)) > start + 1:
            result += with_part(
                nodes[start:end], NEXT if _is_later(nodes[start + 1 : end]) else OLD
            )
        elif isinstance(node, Compound):
            body, lower, upper = map(with_term_colours, (node.body, node.lower, node.upper))
            result += (replace(node, body=body, lower=lower, upper=upper),)
        else:
            result += (node,)
        start = end
    return result


def _end_of_arguments(nodes: MathList, start: int) -> int:
    """Return the index after the brackets that open at `start`, or `start` if none do."""
    depth = 0
    for index in range(start, len(nodes)):
        text = nucleus(nodes[index]).text
        depth += (text == "(") - (text == ")")
        if depth <= 0:
            return index + 1 if index > start else start
    return start


def _is_later(arguments: MathList) -> bool:
    """Return whether the first argument of a value is a later state, such as S′ or S_{t+1}."""
    for atom in atoms_of(arguments):
        if atom.text == ",":
            break
        if atom.text in (*PRIMES, "+"):
            return True
    return False

"""Names and numbers in a line of text, as people write them."""

import re

from tdlab.core import catalogue
from tdlab.core.errors import InputError

# Quotes or brackets keep a name whole.
WHOLE = r'"[^"]*"|[^\s,;"(\[]*(?:\([^()]*\)|\[[^\[\]]*\])[^\s,;"(\[]*'
ARROW = re.compile(r"\\(?:long)?rightarrow|-+>|=>|[→⟶⇒➔$*]")
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?(/\d+)?")
PRIMES = str.maketrans({"′": "'", "’": "'", "‘": "'", "´": "'", "−": "-", "“": '"', "”": '"'})
LONGEST_NAME = 60


def split(line: str, decimal_commas: bool = False) -> list[str]:
    """Spaces, commas, semicolons and arrows all separate. Quoted names keep their quotes."""
    pieces = re.split(r'("[^"]*")', line.translate(PRIMES))
    line = "".join(piece if i % 2 else ARROW.sub(" ", piece) for i, piece in enumerate(pieces))
    plain = r"(?:[^\s,;]|(?<=\d),(?=\d))+" if decimal_commas else r"[^\s,;]+"
    return (
        re.findall(f"(?:{WHOLE})|{plain}", line)
        if re.search(r'["(\[]', line)
        else re.findall(plain, line)
    )


def name_of(token: str) -> str:
    if token.startswith('"'):
        return token.strip('"')
    return re.sub(r"\s*,\s*", ", ", re.sub(r"(?<=[(\[])\s+|\s+(?=[)\]])", "", token))


def token_of(name: str) -> str:
    plain = re.fullmatch(r"[\w']+(\.\w+)*|\(\d+, \d+\)", name) and name.lower() not in (
        "map",
        "wind",
    )
    return (
        name
        if plain and not re.fullmatch("states|transitions|episodes|policy|amounts", name, re.I)
        else f'"{name}"'
    )


def checked_name(typed: str) -> str:
    name = " ".join(typed.translate(PRIMES).split())
    if not 0 < len(name) <= LONGEST_NAME or '"' in name:
        raise InputError(f"A name needs 1 to {LONGEST_NAME} characters, and no double quote.")
    return name


def is_number(token: str) -> bool:
    return len(token) < 40 and NUMBER.fullmatch(token) is not None


def amount_of(token: str) -> float:
    return float(catalogue.AMOUNT.parse(token))

"""Splits a line into names and numbers, tolerating the ways in which people write and paste them.

A token is a name or number as it stands in the text, with any quotes.
"""

import re

from tdlab.core import catalogue
from tdlab.core.errors import InputError

MAX_NAME_LENGTH = 60
MAX_NUMBER_LENGTH = 39
# Translates typographic primes, quotes and minus signs to ASCII.
PRIMES = str.maketrans({"′": "'", "’": "'", "‘": "'", "´": "'", "−": "-", "“": '"', "”": '"'})

# A token that may hold separators, because it has quotes or brackets.
ENCLOSED_TOKEN = r'"[^"]*"|[^\s,;"(\[]*(?:\([^()]*\)|\[[^\[\]]*\])[^\s,;"(\[]*'
BARE_TOKEN = r"[^\s,;]+"
BARE_TOKEN_WITH_DECIMAL_COMMA = r"(?:[^\s,;]|(?<=\d),(?=\d))+"
# Arrows, and the $ and * of LaTeX and Markdown.
ARROW = re.compile(r"\\(?:long)?rightarrow|-+>|=>|[→⟶⇒➔$*]")
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d+)?(/\d+)?")
QUOTED = re.compile(r'["“”][^"“”]*["“”]')
PLAIN_NAME = re.compile(r"[\w']+(\.\w+)*|\(\d+, \d+\)")
# Names that would be taken for the heading of a section, or for the number of an episode.
RESERVED = re.compile(
    r"map|wind|states|transitions|episodes|policy|amounts|features|(episode|trial)?\d+\.\D.*",
    re.IGNORECASE,
)


def masked(line: str) -> str:
    """Blank out each quoted name, keeping its length, so that no pattern mistakes it for syntax."""
    return QUOTED.sub(lambda name: '"' + "_" * (len(name[0]) - 2) + '"', line)


def replace_unquoted(pattern: re.Pattern[str], replacement: str, line: str) -> str:
    """Replace each match that lies outside quotes."""
    if not QUOTED.search(line):
        return pattern.sub(replacement, line)
    for match in reversed(list(pattern.finditer(masked(line)))):
        line = line[: match.start()] + replacement + line[match.end() :]
    return line


def split(line: str, decimal_commas: bool = False) -> list[str]:
    """Split a line into tokens at spaces, commas, semicolons and arrows.

    With `decimal_commas`, a comma between two digits is part of a number.
    """
    line = replace_unquoted(ARROW, " ", line.translate(PRIMES))
    pattern = BARE_TOKEN_WITH_DECIMAL_COMMA if decimal_commas else BARE_TOKEN
    if re.search(r'["(\[]', line):  # most lines can do without the slower pattern
        pattern = f"(?:{ENCLOSED_TOKEN})|{pattern}"
    return re.findall(pattern, line)


def name_of(token: str) -> str:
    """Return the name that a token stands for: unquoted, or respaced so that ( 2,3) is (2, 3)."""
    if token.startswith('"') or token.isalnum():
        return token.strip('"')
    tight_brackets = re.sub(r"(?<=[(\[])\s+|\s+(?=[)\]])", "", token)
    return re.sub(r"\s*,\s*", ", ", tight_brackets)


def token_of(name: str) -> str:
    """Write a name for a file, in quotes unless it can be taken for nothing else."""
    is_plain = PLAIN_NAME.fullmatch(name) and not RESERVED.fullmatch(name)
    return name if is_plain else f'"{name}"'


def checked_name(text: str) -> str:
    """Normalise the name of a state or action, or raise `InputError` if a file cannot hold it."""
    name = " ".join(text.translate(PRIMES).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or '"' in name:
        raise InputError(f"A name needs 1 to {MAX_NAME_LENGTH} characters, and no double quote.")
    return name


def is_number(token: str) -> bool:
    """Return whether a token has the form of a number, such as -1, 0,5, 1e3 or 2/3."""
    return len(token) <= MAX_NUMBER_LENGTH and NUMBER.fullmatch(token) is not None


def amount_of(token: str) -> float:
    """Parse a reward or a value, or raise `InputError` if it is out of range."""
    return float(catalogue.AMOUNT.parse(token))

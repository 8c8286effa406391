"""Numbered lines, and errors that name the one at fault."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tdlab.core import catalogue
from tdlab.core.errors import InputError

Lines = list[tuple[int, str]]
PADDING = " \t,;\u00a0"
MOST_LINES = 2 * catalogue.LONGEST_SIDE**2


class Cursor:
    """Remembers the line that is being read."""

    def __init__(self, source: str) -> None:
        self.source, self.line = source, 0

    def each(self, lines: Iterable[tuple[int, str]]) -> Iterator[str]:
        for self.line, text in lines:
            yield text
        self.line = 0

    @contextmanager
    def naming_the_line(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            place = f"{self.source}, line {self.line}" if self.line else self.source
            raise InputError(f"{place}: {error}") from None


def numbered(text: str) -> Lines:
    """Without the empty ones."""
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise InputError(f"There are more than the limit of {MOST_LINES:,} lines.")
    return [
        (n, line.rstrip()) for n, line in enumerate(text.splitlines(), 1) if line.strip(PADDING)
    ]

"""The two failures that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A name, parameter, file or world that cannot be used. The message names the cause."""

    def about(self, place: str) -> "InputError":
        self.args = (f"{place}: {self}",)
        return self


class Diverged(ArithmeticError):
    """The values have grown without bound, so the run cannot go on."""


def quoted(text: object) -> str:
    """A user's text, cut to fit in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    names = list(known)
    close = get_close_matches(name[:60].lower(), names, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return InputError(f"Unknown {kind} {quoted(name)}.{hint} Choose from: {', '.join(names)}.")

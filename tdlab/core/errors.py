"""The exceptions that users see as messages, and helpers for writing those messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A name, parameter, file or world that cannot be used. The message names the cause."""

    def about(self, place: str) -> "InputError":
        """Prefix the message with where the error lies, such as a file's name, and return self."""
        self.args = (f"{place}: {self}",)
        return self


class Diverged(ArithmeticError):
    """The values have grown without bound, so the run cannot go on."""


class Unstable(Diverged):
    """The divergence is that of the deadly triad: a result to look at, and no one's mistake."""


def quoted(text: object) -> str:
    """Return a user's text in quotes, shortened to fit in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for an unknown name, with the closest match and all the known names."""
    names = list(known)
    close = get_close_matches(name[:60].lower(), names, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return InputError(f"Unknown {kind} {quoted(name)}.{hint} Choose from: {', '.join(names)}.")

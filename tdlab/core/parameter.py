"""The types of parameter. Each parses and validates a user's input, and formats a value."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tdlab.core.errors import InputError, quoted
from tdlab.core.rounding import format_number


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """A setting's name, label, help text and default. Subclasses define its valid values."""

    name: str
    title: str
    help: str
    default: Any
    symbol: str = ""
    live: bool = True  # it can change during a run; changing any other starts a new run
    basic: bool = False  # the set-up panel shows it without being expanded

    @property
    def allowed(self) -> str:
        """The valid values, as a phrase that can follow "must be"."""
        raise NotImplementedError

    def parse(self, raw: object) -> Any:
        """Return the value that a text or a Python object stands for, or raise InputError."""
        raise NotImplementedError

    def format(self, value: Any) -> str:
        """Return text that `parse` turns back into exactly this value."""
        return str(value)

    def refusal(self, raw: object) -> InputError:
        """Return the error for an invalid input."""
        return InputError(f"{self.name} must be {self.allowed}, not {quoted(raw)}.")


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    """A number in a closed range. It may be typed as a fraction, or with a decimal comma."""

    low: float
    high: float
    whole: bool = False  # it must be an integer

    @property
    def span(self) -> str:
        """The range as text, such as "0 to 1,000"."""
        low, high = (
            f"{int(end):,}" if end == int(end) else str(end) for end in (self.low, self.high)
        )
        return f"{low} to {high}"

    @property
    def allowed(self) -> str:
        noun = "whole number" if self.whole else "number"
        return f"a {noun} from {self.span}"

    def parse(self, raw: object) -> float:
        text = str(raw).strip().replace("−", "-")
        if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+", text):  # commas that may group thousands
            if not self.whole and text.count(",") == 1:
                raise InputError(
                    f"{self.name} {quoted(text)} can be read two ways. "
                    f"Write {text.replace(',', '')} or {text.replace(',', '.')}."
                )
            text = text.replace(",", "")
        numerator, slash, denominator = text.replace(",", ".").partition("/")
        try:
            value = float(numerator) / (float(denominator) if slash else 1.0)
        except (ValueError, ZeroDivisionError):
            raise self.refusal(raw) from None
        if not self.low <= value <= self.high or (self.whole and value != int(value)):
            raise self.refusal(raw)
        return int(value) if self.whole else value

    def format(self, value: float) -> str:
        return repr(value).removesuffix(".0")


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    """One of a fixed set of options."""

    options: Mapping[Any, str]  # {value: label}

    @property
    def allowed(self) -> str:
        return " or ".join(map(str, self.options))

    def parse(self, raw: object) -> Any:
        text = str(raw).strip().lower().replace("_", "-")
        for option in self.options:
            if str(option) == text:
                return option
        raise self.refusal(raw)


@dataclass(frozen=True, kw_only=True)
class LongChoice(Choice):
    """One of too many options to list in a message. Hyphens may stand for their spaces."""

    summary: str  # describes the options

    @property
    def allowed(self) -> str:
        return self.summary

    def parse(self, raw: object) -> Any:
        words = re.split(r"[\s_-]+", str(raw).strip().lower())
        for option in self.options:
            if option.lower().split() == words:
                return option
        raise self.refusal(raw)


@dataclass(frozen=True, kw_only=True)
class Switch(Parameter):
    """A boolean, written as yes or no."""

    @property
    def allowed(self) -> str:
        return "yes or no"

    def parse(self, raw: object) -> bool:
        text = str(raw).strip().lower()
        if text in ("yes", "true", "on", "1"):
            return True
        if text in ("no", "false", "off", "0"):
            return False
        raise self.refusal(raw)

    def format(self, value: bool) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True, kw_only=True)
class Size(Parameter):
    """A grid's rows and columns, written as 30x30. A single number gives a square."""

    longest: int  # the limit on either side

    @property
    def allowed(self) -> str:
        return f"rows x columns, such as 30x30: two cells or more, at most {self.longest:,} a side"

    def parse(self, raw: object) -> tuple[int, int]:
        text = "x".join(map(str, raw)) if isinstance(raw, tuple | list) else str(raw)
        match = re.fullmatch(r"(\d{1,9})(?:\s*[xX×*]\s*(\d{1,9}))?", text.strip())
        if match:
            height, width = int(match[1]), int(match[2] or match[1])
            if height * width >= 2 and max(height, width) <= self.longest:
                return height, width
        raise self.refusal(raw)

    def format(self, value: tuple[int, int]) -> str:
        return f"{value[0]}x{value[1]}"


@dataclass(frozen=True, kw_only=True)
class Pixels(Size):
    """An image's width and height."""

    shortest: int

    @property
    def allowed(self) -> str:
        return (
            f"width x height in pixels, such as 800x500, from {self.shortest} to {self.longest:,}"
        )

    def parse(self, raw: object) -> tuple[int, int]:
        size = super().parse(raw)
        if min(size) < self.shortest:
            raise self.refusal(raw)
        return size


BY_COUNT = "1/N"  # the step size that makes a value the sample average of its targets


@dataclass(frozen=True, kw_only=True)
class StepSize(Number):
    """A step size, which is a number or 1/N."""

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, or {BY_COUNT}"

    def parse(self, raw: object) -> Any:
        if str(raw).replace(" ", "").upper() == BY_COUNT:
            return BY_COUNT
        return super().parse(raw)

    def format(self, value: Any) -> str:
        return value if value == BY_COUNT else super().format(value)


@dataclass(frozen=True, kw_only=True)
class HalfLife(Number):
    """The parameter NAME_decay. Many programs have a factor of that name, which is NAME_rate."""

    def refusal(self, raw: object) -> InputError:
        error = super().refusal(raw)
        if re.fullmatch(r"0?[.,]\d+", str(raw).strip()):
            rate = self.name.replace("_decay", "_rate")
            return InputError(f"{error} To multiply by it after each episode, write {rate}={raw}.")
        return error


def _fraction(name: str) -> Number:
    """Return a parser for a number from 0 to 1."""
    return Number(name=name, title="", help="", default=0, low=0, high=1)


@dataclass(frozen=True, kw_only=True)
class Fractions(Parameter):
    """A sequence of one or more numbers from 0 to 1."""

    @property
    def allowed(self) -> str:
        return "a number from 0 to 1, or a list such as 1,0,1,0"

    def parse(self, raw: object) -> tuple[float, ...]:
        text = " ".join(map(str, raw)) if isinstance(raw, tuple | list) else str(raw).strip()
        if re.fullmatch(r"0,\d*[2-9]\d*|0,\d\d+", text):  # not a valid list, so a decimal comma
            text = text.replace(",", ".")
        items = re.split(r"[\s,;]+", text.strip("[]() "), maxsplit=999)
        try:
            return tuple(map(_fraction(self.name).parse, items))
        except InputError:
            raise self.refusal(raw) from None

    def format(self, value: tuple[float, ...]) -> str:
        return ", ".join(repr(number).removesuffix(".0") for number in value)


@dataclass(frozen=True, kw_only=True)
class Vector(Parameter):
    """A sequence of numbers, in which a single number stands for all."""

    largest: float  # in magnitude
    length: int = 0  # 0 while it is not known

    @property
    def allowed(self) -> str:
        if not self.length:
            return "a number, or a list such as 1, 1, 10"
        return f"one number, or a list of {self.length:,}: one for each feature"

    def parse(self, raw: object) -> tuple[float, ...]:
        items = raw.tolist() if hasattr(raw, "tolist") else raw
        if not isinstance(items, tuple | list):
            text = str(items).strip("[]() \n")
            # Commas are decimal only where something else separates the numbers.
            separators = r"[\s;]+" if re.search(r"\d[\s;]+[-−+]?\d", text) else r"[\s,;]+"
            items = [item.rstrip(",") for item in re.split(separators, text)]
        number = Number(
            name=f"Each of the {self.name}",
            title="",
            help="",
            default=0,
            low=-self.largest,
            high=self.largest,
        )
        if not items:
            raise self.refusal(raw)
        return tuple(map(number.parse, items))

    def format(self, value: tuple[float, ...]) -> str:
        return ", ".join(repr(number).removesuffix(".0") for number in value)


@dataclass(frozen=True, kw_only=True)
class Probabilities(Fractions):
    """A positive probability for each action. The word "uniform" stands for the empty tuple."""

    length: int = 0  # the number of actions, once the world is known

    @property
    def allowed(self) -> str:
        count = f"{self.length} " if self.length else ""
        return f"uniform, or {count}numbers above 0 that sum to 1, one for each action"

    def parse(self, raw: object) -> tuple[float, ...]:
        if str(raw).strip().lower() in ("uniform", "()", "[]"):
            return ()
        numbers = super().parse(raw)
        if min(numbers) == 0 or abs(sum(numbers) - 1) > 1e-6:
            raise self.refusal(raw)
        return numbers

    def format(self, value: tuple[float, ...]) -> str:
        return super().format(value) or "uniform"


@dataclass(frozen=True, kw_only=True)
class Mixture(Parameter):
    """The weights of a compound return, as (n, weight) pairs in order of n."""

    longest: int  # the limit on n

    @property
    def allowed(self) -> str:
        return f"like 0.5 G2 + 0.5 G4 or 2:0.5,4:0.5, with n from 1 to {self.longest:,}"

    def parse(self, raw: object) -> tuple[tuple[int, float], ...]:
        if isinstance(raw, Mapping | tuple | list):
            raw = ", ".join(f"{n}:{weight}" for n, weight in dict(raw).items())
        text = unicodedata.normalize("NFKC", str(raw)).replace("⁄", "/").strip()
        weights: dict[int, float] = {}
        fraction = _fraction(f"Each of the {self.name}")
        for term in re.split(r"\s*(?:[+;]|,(?=\s*\d+:)|,\s)\s*", text):
            if match := re.fullmatch(r"([\d.,/e-]*)\s*[*×]?\s*[Gg]_?(\d{1,9})", term):  # 0.5 G2
                weight, n = match[1] or "1", int(match[2])
            elif match := re.fullmatch(r"(\d{1,9})\s*:\s*(\S+)", term):  # 2:0.5
                n, weight = int(match[1]), match[2]
            if not match or not 1 <= n <= self.longest:
                raise self.refusal(raw)
            weights[n] = weights.get(n, 0.0) + fraction.parse(weight)
        total = sum(weights.values())
        if abs(total - 1) > 1e-9:
            shown = format_number(total, "g")
            raise InputError(f"{self.name} must sum to 1, but {quoted(raw)} sums to {shown}.")
        return tuple((n, weight) for n, weight in sorted(weights.items()) if weight)

    def format(self, value: tuple[tuple[int, float], ...]) -> str:
        return " + ".join(f"{weight!r} G{n}" for n, weight in value)

"""Kinds of parameter. Each reads what people type, checks it, and writes it back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tdlab.core.errors import InputError, quoted


@dataclass(frozen=True, kw_only=True)
class Parameter:
    name: str
    title: str
    help: str
    default: Any
    symbol: str = ""
    live: bool = True  # can change while a run learns
    basic: bool = False  # on show in the set-up panel without a click

    @property
    def allowed(self) -> str:
        """The range in words that follow "must be"."""
        raise NotImplementedError

    def parse(self, given: object) -> Any:
        raise NotImplementedError

    def format(self, value: Any) -> str:
        """Text that `parse` turns back into exactly this value."""
        return str(value)

    def refusal(self, given: object) -> InputError:
        return InputError(f"{self.name} must be {self.allowed}, not {quoted(given)}.")


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    low: float
    high: float
    whole: bool = False

    @property
    def span(self) -> str:
        low, high = (
            f"{end:,.0f}" if end == int(end) else str(end) for end in (self.low, self.high)
        )
        return f"{low} to {high}"

    @property
    def allowed(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.span}"

    def parse(self, given: object) -> float:
        text = str(given).strip().replace("−", "-")
        if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+", text):
            if not self.whole and text.count(",") == 1:
                raise InputError(
                    f"{self.name} {quoted(text)} can be read two ways. "
                    f"Write {text.replace(',', '')} or {text.replace(',', '.')}."
                )
            text = text.replace(",", "")
        top, slash, bottom = text.replace(",", ".").partition("/")
        try:
            value = float(top) / (float(bottom) if slash else 1.0)
        except (ValueError, ZeroDivisionError):
            raise self.refusal(given) from None
        if not self.low <= value <= self.high or (self.whole and value != int(value)):
            raise self.refusal(given)
        return int(value) if self.whole else value

    def format(self, value: float) -> str:
        return repr(value).removesuffix(".0")


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    options: Mapping[Any, str]  # value -> title

    @property
    def allowed(self) -> str:
        return " or ".join(map(str, self.options))

    def parse(self, given: object) -> Any:
        text = str(given).strip().lower().replace("_", "-")
        for option in self.options:
            if str(option) == text:
                return option
        raise self.refusal(given)


@dataclass(frozen=True, kw_only=True)
class Switch(Parameter):
    @property
    def allowed(self) -> str:
        return "yes or no"

    def parse(self, given: object) -> bool:
        text = str(given).strip().lower()
        if text not in ("yes", "true", "on", "1", "no", "false", "off", "0"):
            raise self.refusal(given)
        return text in ("yes", "true", "on", "1")

    def format(self, value: bool) -> str:
        return "yes" if value else "no"


@dataclass(frozen=True, kw_only=True)
class Size(Parameter):
    """Rows by columns, as in 30x30. One number gives a square."""

    longest: int

    @property
    def allowed(self) -> str:
        return f"rows x columns, such as 30x30: two cells or more, at most {self.longest:,} a side"

    def parse(self, given: object) -> tuple[int, int]:
        text = "x".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
        match = re.fullmatch(r"(\d{1,9})(?:\s*[xX×*]\s*(\d{1,9}))?", text.strip())
        if match:
            height, width = int(match[1]), int(match[2] or match[1])
            if height * width >= 2 and max(height, width) <= self.longest:
                return height, width
        raise self.refusal(given)

    def format(self, value: tuple[int, int]) -> str:
        return f"{value[0]}x{value[1]}"

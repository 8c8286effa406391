"""Reads the keywords that go to `gymnasium.make`, and tells them from tdlab's own parameters."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_note
from tdlab.core.parameter import Switch
from tdlab.core.registry import plain_name

MASK_SWITCH = Switch(name="action_mask", title="", help="", default=True)
# The keywords that `gymnasium.make` takes itself, each with a value of its type.
KEYWORDS_OF_MAKE = {"max_episode_steps": 0, "disable_env_checker": True}
MAX_LITERAL_LENGTH = 1_000_000
MIN_LIKENESS_OF_TYPO = 0.8

QUOTED_TEXT = r"""'[^']*'|"[^"]*\""""
# Matches quoted text, a bracket, or the "name=" that begins a keyword.
KEYWORD_SYNTAX = re.compile(rf"{QUOTED_TEXT}|[(\[{{]|[)\]}}]|(?<![^\s,])(\w+)\s*=")


def split_keywords(text: str) -> tuple[str, dict[str, str]]:
    """Split text such as "FrozenLake-v1 map_name=8x8" into the ID and each keyword's text."""
    starts = []
    depth = 0
    for match in KEYWORD_SYNTAX.finditer(text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[1] and depth == 0:
            starts.append(match)
    ends = [*(match.start() for match in starts), len(text)]
    env_id = text[: ends[0]].strip(" ,'\"")
    if not re.fullmatch(r"[^\s,=()]+", env_id):
        raise InputError(
            f"Expected an ID and then keywords, as in FrozenLake-v1 is_slippery=False, "
            f"not {quoted(text)}."
        )
    keywords: dict[str, str] = {}
    for match, end in zip(starts, ends[1:], strict=True):
        if match[1] in keywords:
            raise InputError(f"{match[1]} is given twice.")
        keywords[match[1]] = text[match.end() : end].strip().rstrip(",")
    return env_id, keywords


class EnvironmentKeywords:
    """The keywords that one registered environment takes."""

    def __init__(
        self, env_id: str, creator: Callable[..., Any], defaults: Mapping[str, Any]
    ) -> None:
        """`creator` is the environment's entry point, and `defaults` are its registered values."""
        self._env_id = env_id
        self._defaults: dict[str, Any] = dict(KEYWORDS_OF_MAKE)
        self._takes_any = False
        for function in _constructors(creator):
            parameters = inspect.signature(function).parameters.values()
            for each in parameters:
                if each.name != "self" and each.kind in (
                    each.POSITIONAL_OR_KEYWORD,
                    each.KEYWORD_ONLY,
                ):
                    self._defaults.setdefault(each.name, each.default)
            self._takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
            if not self._takes_any:  # otherwise it may pass them on to its base class
                break
        self._defaults |= defaults

    def _spelling_of(self, name: str) -> str | None:
        if name in self._defaults:
            return name
        return next((each for each in self._defaults if plain_name(each) == plain_name(name)), None)

    def claims(self, name: str) -> bool:
        """Return whether a name among a run's parameters is meant for the environment."""
        key = plain_name(name).rstrip("-").replace("-", "_")
        is_keyword = self._spelling_of(name) is not None
        if key in catalogue.LEARNING:
            if name in self._defaults:
                report_note(
                    f"{name} is taken as tdlab's parameter. To give it to {self._env_id}, write "
                    f'it with the ID: "gym:{self._env_id} {name}=…".'
                )
            return False
        own_names = [*catalogue.LEARNING, *catalogue.OF_WORLDS, "bounds", "chances", "legend"]
        own_names.append("features")
        if is_keyword or key == MASK_SWITCH.name:
            return True
        if key in own_names:
            return False
        # An environment that takes any keyword would swallow a mistyped name without a word.
        known = [*self._defaults, *own_names]
        if self._takes_any and not get_close_matches(key, known, 1, MIN_LIKENESS_OF_TYPO):
            return True
        raise self._unknown("parameter", name, known)

    def _unknown(self, kind: str, name: str, known: Iterable[str]) -> InputError:
        close = get_close_matches(name[:60].lower(), known, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        return InputError(
            f"Unknown {kind} {quoted(name)}.{hint} "
            f"The keywords of {self._env_id} are {', '.join(sorted(self._defaults))}."
        )

    def parse(self, keywords: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        """Return keywords under their right names, with typed text converted to Python values."""
        parsed: dict[str, Any] = {}
        for name, value in keywords:
            spelling = self._spelling_of(name)
            if spelling is None and not self._takes_any and name != MASK_SWITCH.name:
                if name in catalogue.LEARNING:
                    raise InputError(
                        f"{name} is tdlab's parameter, and no keyword of {self._env_id}. "
                        "Set it apart from the ID; in the window, with the method's parameters."
                    )
                raise self._unknown("keyword", name, [*self._defaults, *catalogue.LEARNING])
            name = spelling or name
            if name in parsed:
                raise InputError(f"{name} is given twice.")
            default = self._defaults.get(name)
            parsed[name] = _parse_text(name, value, default) if isinstance(value, str) else value
        return parsed


def _constructors(creator: Callable[..., Any]) -> list[Callable[..., Any]]:
    """Return a function itself, or a class's own `__init__` and then those of its bases."""
    if not isinstance(creator, type):
        return [creator]
    defined = (vars(each).get("__init__") for each in creator.__mro__)
    return [function for function in defined if inspect.isfunction(function)]


def _parse_text(name: str, text: str, default: object) -> Any:
    """Convert typed text. The default tells a switch, where any word would count as true."""
    if isinstance(default, bool):
        return Switch(name=name, title="", help="", default=default).parse(text)
    value = _literal_or_text(text)
    if isinstance(default, str) and not isinstance(value, str | None):
        return text
    if isinstance(default, int | float) and isinstance(value, str):
        raise InputError(f"{name} must be a number, not {quoted(text)}.")
    if isinstance(value, str) and (name == "desc" or re.fullmatch(r"\[.*\]", text)):
        # A shell removes the quotes from ["SF", "FG"].
        return [_literal_or_text(item) for item in re.findall(r"[^\s,\[\]]+", value)]
    return value


def _literal_or_text(text: str) -> Any:
    try:
        return parse_literal(text)
    except InputError:
        return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def parse_literal(text: str) -> Any:
    """Read a Python literal, such as a number, a list or a dict. This runs no code."""
    try:
        if len(text) <= MAX_LITERAL_LENGTH:
            return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        pass
    raise InputError(f"Expected a number, a text in quotes, a list or a dict, not {quoted(text)}.")


def can_be_written(keywords: dict[str, Any]) -> bool:
    """Return whether a file can hold these keywords, which it cannot if one is, say, a function."""
    try:
        return bool(parse_literal(repr(keywords)) == keywords)
    except (InputError, ValueError):  # arrays cannot be compared so
        return False

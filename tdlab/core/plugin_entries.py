"""Registers the names that plug-ins give their methods, worlds and parameters.

A plug-in may take a built-in name, so that a new built-in one never breaks it. Only the names of
the basic methods, worlds and parameters are reserved, since checks of homework and the defaults
rely on them. For the same reason, nothing is ever added to these sets.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tdlab.core import catalogue, registry
from tdlab.core.errors import InputError
from tdlab.core.parameter import Number, Parameter
from tdlab.core.registry import RegistryEntry

RESERVED_NAMES = frozenset(
    """
    cliff windy maze four-rooms frozen-lake open mountain-car random-walk track driving-home
    ten-episodes maximization-bias blackjack tic-tac-toe
    td sarsa expected-sarsa q-learning double-q afterstate-td mc-prediction mc-control
    mc-exploring-starts n-step-td n-step-sarsa n-step-expected-sarsa tree-backup q-sigma td-lambda
    sarsa-lambda q-lambda true-online-td lambda-return compound-return batch-td batch-mc
    batch-expected-sarsa policy-evaluation value-iteration
    """.split()  # noqa: SIM905
)
RESERVED_PARAMETERS = frozenset(
    """
    learn policy target alpha gamma epsilon temperature lambda n sigma form weights visits batch
    trace decay offline ties alpha_decay epsilon_decay initial max_steps values gradient bins
    inputs centres width normalise tilings tiles units seed run
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True, kw_only=True)
class SharedParameter(Number):
    """The catalogue's entry for a name that a plug-in's parameter shares with another.

    It reads any value that one of them allows. A method then takes the value as its own one does.
    """

    original: Parameter  # for every method that declares none of its own
    of_plugins: tuple[Number, ...]

    def parse(self, raw: object) -> Any:
        for meaning in self.of_plugins:
            with suppress(InputError):
                return meaning.parse(raw)
        return self.original.parse(raw)

    def format(self, value: Any) -> str:
        return super().format(value) if type(value) in (int, float) else self.original.format(value)


def unshared(parameter: Parameter) -> Parameter:
    """Return an entry of the catalogue as it was before any plug-in shared its name."""
    return parameter.original if isinstance(parameter, SharedParameter) else parameter


def value_for(parameter: Parameter, value: Any) -> Any:
    """Return a value that the catalogue has read, as this parameter reads it, or else None."""
    shared = catalogue.LEARNING.get(parameter.name)
    if value is None or not isinstance(shared, SharedParameter):
        return value
    try:
        return parameter.parse(shared.format(value))
    except InputError:
        return None


def plugin_entry(name: str, title: str, code: Any, attribute: str) -> tuple[str, RegistryEntry]:
    """Return the checked name, and an entry that loads `attribute` of a class or function."""
    name = registry.plain_name(name)
    if name in RESERVED_NAMES or not name.replace("-", "").isalnum():
        raise InputError(f"{name!r} is taken, or is not a name such as my-method.")
    summary = (code.__doc__ or "").strip().split("\n")[0]
    source = f"{code.__module__}:{code.__name__}.{attribute}"
    return name, RegistryEntry(title or name, summary, source)


def register_method(name: str, entry: RegistryEntry) -> None:
    """List a plug-in's method under the heading for those, in place of any other of its name."""
    families = registry.FAMILIES
    for heading, methods in families.items():
        families[heading] = {other: each for other, each in methods.items() if other != name}
    families.setdefault(registry.PLUGIN_TOPIC, {})[name] = entry
    registry.ALGORITHMS[name] = entry


def check_parameter_name(name: str) -> None:
    """Raise `InputError` if a plug-in may not declare a parameter of this name."""
    if name in RESERVED_PARAMETERS:
        raise InputError(f"tdlab has a parameter {name}; name it as a field to use that.")
    if name in catalogue.OF_WORLDS:
        raise InputError(f"{name} is a parameter of worlds; give yours another name.")


def register_parameter(parameter: Number) -> None:
    """Let commands and files give a plug-in's parameter, beside any other of its name."""
    existing = catalogue.LEARNING.get(parameter.name)
    if isinstance(existing, SharedParameter):
        parameter = replace(existing, of_plugins=(parameter, *existing.of_plugins))
    elif existing is not None and existing != parameter:
        parameter = SharedParameter(**vars(parameter), original=existing, of_plugins=(parameter,))
    catalogue.LEARNING[parameter.name] = parameter

"""A world, a method and their parameters: all that decides a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tdlab.algorithms.method import Method
from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import Choice, Parameter
from tdlab.core.registry import ALGORITHMS
from tdlab.worlds.grid import Grid
from tdlab.worlds.world import ANY_METHOD, World

POLICY_PARAMETERS = {"epsilon-greedy": ("epsilon",), "softmax": ("temperature",), "uniform": ()}


@dataclass(frozen=True, eq=False)
class Setup:
    world: World
    algorithm: str
    given: Mapping[str, Any] = field(default_factory=dict)  # may hold some that do not apply now
    seed: int = 0
    run: int = 0

    @property
    def method(self) -> Method:
        return ALGORITHMS[self.algorithm].load()

    @property
    def tabular(self) -> bool:
        return isinstance(self.world, Grid)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Those that apply, with choices narrowed to what works here."""
        narrowed = {"values": "table" if self.tabular else "rbf"}
        if not self.method.learns_q:
            narrowed["policy"] = "uniform"
        if not self.tabular:
            narrowed["trace"] = "accumulating"
        offered = {
            name: _only(parameter, narrowed[name]) if name in narrowed else parameter
            for name, parameter in catalogue.LEARNING.items()
        }
        names = {"policy", "alpha", "gamma", "max_steps", "values", *self.method.parameters}
        names.update(POLICY_PARAMETERS[self._value(offered["policy"])])
        names.update(["initial"] if self.tabular else ["gradient", "centres", "width", "normalise"])
        return {name: parameter for name, parameter in offered.items() if name in names}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {name: self._value(parameter) for name, parameter in self.parameters.items()}

    def _value(self, parameter: Parameter) -> Any:
        suggested = self.world.suggested
        for source in (
            self.given,
            suggested.get(self.algorithm, {}),
            self.method.defaults,
            suggested.get(ANY_METHOD, {}),
        ):
            value = source.get(parameter.name)
            if value is not None and (
                not isinstance(parameter, Choice) or value in parameter.options
            ):
                return value
        return parameter.default

    def with_settings(self, typed: Mapping[str, object]) -> "Setup":
        """A copy with these learning parameters, each checked."""
        for name in typed:
            if name not in catalogue.LEARNING:
                rules = catalogue.GRID_RULES if self.tabular else ()
                raise unknown("parameter", name, [*self.parameters, *rules])
        parsed = {name: catalogue.LEARNING[name].parse(value) for name, value in typed.items()}
        changed = replace(self, given={**self.given, **parsed})
        for name, value in parsed.items():
            where = f"{self.algorithm} on {self.world.title}"
            if name not in changed.parameters:
                raise InputError(
                    f"{name} does not apply to {where} with policy={changed.settings['policy']}. "
                    f"These do: {', '.join(changed.parameters)}."
                )
            if changed.settings[name] != value:
                allowed = changed.parameters[name].allowed
                raise InputError(f"For {where}, {name} must be {allowed}, not {value}.")
        return changed

    def with_world(self, world: World) -> "Setup":
        return replace(self, world=world)


def _only(parameter: Parameter, option: str) -> Choice:
    assert isinstance(parameter, Choice)
    return replace(parameter, options={option: parameter.options[option]}, default=option)

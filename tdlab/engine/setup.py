"""A world, a method and their parameters: all that decides a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tdlab.algorithms.method import Method
from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import BY_COUNT, Choice, Number, Parameter, StepSize
from tdlab.core.registry import ALGORITHMS
from tdlab.worlds.graph import Graph
from tdlab.worlds.tabular import Tabular
from tdlab.worlds.world import ANY_METHOD, World

# Undiscounted, a random walker's values run to many thousands and take millions of steps.
GAMMA_OF_WANDERING = 0.9


def unsuited(algorithm: str, world: World) -> str:
    """Why this method cannot learn this world, or ""."""
    method = ALGORITHMS[algorithm].load()
    graph = world if isinstance(world, Graph) else None
    if method.needs_table and not isinstance(world, Tabular):
        return "it keeps a table, and these states are continuous"
    if method.store == "afterstates" and (graph is None or graph.afterstates is None):
        return "it needs moves that share a position, as in tic-tac-toe"
    if graph and graph.trials and method.plans:
        return "it needs the world's chances, and there are only episodes; try a batch method"
    if graph and graph.trials and method.exploring_starts:
        return "it picks its own starts, and these episodes are written out"
    return ""


@dataclass(frozen=True, eq=False)
class Setup:
    world: World
    algorithm: str
    given: Mapping[str, Any] = field(default_factory=dict)  # may hold some that do not apply now
    seed: int = 0
    run: int = 0

    @cached_property
    def method(self) -> Method:
        return ALGORITHMS[self.algorithm].load()

    def __getstate__(self) -> dict:
        return {name: vars(self)[name] for name in self.__dataclass_fields__}  # not the caches

    @property
    def tabular(self) -> bool:
        return isinstance(self.world, Tabular)

    @property
    def scripted(self) -> bool:
        return isinstance(self.world, Graph) and bool(self.world.trials)

    @property
    def learns_q(self) -> bool:
        return self.settings["learn"] == "q" if "learn" in self.settings else self.method.learns_q

    def check_world(self) -> None:
        if obstacle := self.world.obstacle:
            raise InputError(f"{self.world.title} {obstacle}.")

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """Those that apply, narrowed to what works here."""
        method, offered = self.method, self._narrowed()
        names = {"gamma", "values", *method.parameters}
        names |= {"initial"} if self.tabular else {"gradient", "centres", "width", "normalise"}
        names |= set() if method.plans or self.scripted else {"max_steps"}
        if "form" in names and self._value(offered["form"]) != "book":
            names.remove("target")
        if not method.solves:
            names |= (
                {"alpha"} if self._value(offered["alpha"]) == BY_COUNT else {"alpha", "alpha_decay"}
            )
        if method.predicts or not method.plans:
            policy = self._value(offered["policy"])
            names |= {"policy", "temperature"} if policy == "softmax" else {"policy"}
            names |= {"epsilon", "epsilon_decay", "ties"} if policy == "epsilon-greedy" else set()
        return {name: parameter for name, parameter in offered.items() if name in names}

    def _narrowed(self) -> dict[str, Parameter]:
        offered, barred = dict(catalogue.LEARNING), set()
        barred |= {"rbf"} if self.tabular else {"table", "optimal", "fixed", "replacing"}
        barred |= {"epsilon-greedy", "softmax"} if self.method.predicts else set()
        barred |= {"optimal"} if self.scripted else set()
        for name, parameter in offered.items():
            if isinstance(parameter, Choice):
                options = {
                    key: title for key, title in parameter.options.items() if key not in barred
                }
                if "fixed" in options and isinstance(self.world, Graph) and self.world.policy_title:
                    options["fixed"] = self.world.policy_title
                default = parameter.default if parameter.default in options else next(iter(options))
                offered[name] = replace(parameter, options=options, default=default)
        if not self.tabular or self.method.store == "afterstates":  # no count belongs to a value
            offered["alpha"] = Number(**vars(catalogue.ALPHA))
        return offered

    @cached_property
    def settings(self) -> dict[str, Any]:
        settings = {name: self._value(parameter) for name, parameter in self.parameters.items()}
        if self.method.predicts and settings["policy"] == "uniform":
            settings["gamma"] = self._value(replace(catalogue.GAMMA, default=GAMMA_OF_WANDERING))
        return settings

    def _value(self, parameter: Parameter) -> Any:
        world = self.world
        # A world that comes with a policy is there to have it evaluated.
        own = (
            isinstance(world, Tabular) and world.policy and (self.method.predicts or self.scripted)
        )
        for source in (
            self.given,
            world.suggested.get(self.algorithm, {}),
            {"policy": "fixed"} if own else {},
            world.suggested.get(ANY_METHOD, {}),
            self.method.defaults,
        ):
            value = source.get(parameter.name)
            if value is not None and _admits(parameter, value):
                return value
        return parameter.default

    def with_settings(self, typed: Mapping[str, object]) -> "Setup":
        """A copy with these learning parameters, each checked."""
        for name in typed:
            if name not in catalogue.LEARNING:
                raise unknown(
                    "parameter", name, [*self.parameters, *getattr(self.world, "rules", ())]
                )
        parsed = {name: catalogue.LEARNING[name].parse(value) for name, value in typed.items()}
        changed = replace(self, given={**self.given, **parsed})
        for name, value in parsed.items():
            where = f"{self.algorithm} on {self.world.title}"
            if name not in changed.parameters:
                raise InputError(
                    f"{name} does not apply to {where}, as it is set up. "
                    f"These do: {', '.join(changed.parameters)}."
                )
            if changed.settings[name] != value:
                allowed = changed.parameters[name].allowed
                raise InputError(f"For {where}, {name} must be {allowed}, not {value}.")
        return changed

    def with_world(self, world: World) -> "Setup":
        return replace(self, world=world)


def _admits(parameter: Parameter, value: Any) -> bool:
    if isinstance(parameter, Choice):
        return value in parameter.options
    return value != BY_COUNT or isinstance(parameter, StepSize)

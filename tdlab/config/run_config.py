"""The configuration of a run: a world, a method, their parameters and a seed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from tdlab.algorithms.support.spec import AlgorithmSpec, Component
from tdlab.config.compatibility import explain_unsuitable_value_functions, supports_features
from tdlab.config.parameter_resolver import ParameterResolver, is_approximate
from tdlab.config.schedule_parameters import SCHEDULE_NAMES
from tdlab.core import catalogue, plugins
from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import BY_COUNT, Parameter
from tdlab.core.registry import ALGORITHMS
from tdlab.worlds.world import World

PolicyKind = Literal["epsilon-greedy", "softmax", "uniform", "optimal", "fixed"]
TargetPolicyKind = Literal["same", "greedy", "fixed"]
ValueFunctionKind = Literal["table", "rbf", "tiles", "polynomial", "fourier", "matrix", "network"]


@dataclass(frozen=True, eq=False)
class RunConfig:
    """Everything that decides how one learner's run goes. It is immutable."""

    world: World
    algorithm: str  # the method's name in the registry
    # The parameter values that the user has set. Those that do not apply now are kept, so that
    # they come back when the method or the world changes again.
    overrides: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    run: int = 0  # the number of this run among the independent runs of one seed

    @cached_property
    def method(self) -> AlgorithmSpec:
        """The method's declaration, or that of the variant which the settings select."""
        declared = self._declared_method
        return declared.variant(self.settings) if declared.variant else declared

    @cached_property
    def _declared_method(self) -> AlgorithmSpec:
        return ALGORITHMS[self.algorithm].load()

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The learning parameters that apply, each restricted to the values that work here."""
        return self._resolver().applicable_parameters()

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The value of each of `parameters`, whether it is an override or a default."""
        return self._resolver().settings(self.parameters)

    @property
    def schedule_settings(self) -> dict[str, Any]:
        """The settings, without those of a plug-in that only share a name with a schedule's."""
        own = self.method.adapted_parameters.keys() & SCHEDULE_NAMES
        return {name: value for name, value in self.settings.items() if name not in own}

    def _resolver(self) -> ParameterResolver:
        return ParameterResolver(self.world, self.algorithm, self._declared_method, self.overrides)

    # The common settings, typed. Each has a neutral value where its parameter does not apply.

    @property
    def gamma(self) -> float:
        """The discount factor γ. It is 1 for a method that maximises the average reward."""
        return self.settings.get("gamma", 1.0)

    @property
    def alpha(self) -> float | None:
        """The step size α before any decay. None if it is 1/N, or if the method has none."""
        return None if self.alpha_by_count else self.settings.get("alpha")

    @property
    def alpha_by_count(self) -> bool:
        """Whether α = 1/N, so that each value is the sample average of its targets."""
        return self.settings.get("alpha") == BY_COUNT

    @property
    def epsilon(self) -> float:
        """The exploration rate ε before any decay, or 0 if the policy is not ε-greedy."""
        return self.settings.get("epsilon", 0.0)

    @property
    def final_epsilon(self) -> float:
        """The ε that its schedule approaches."""
        if self.decays("epsilon"):
            return min(self.epsilon, self.schedule_settings.get("epsilon_min", 0.0))
        return self.epsilon

    def decays(self, name: str) -> bool:
        """Return whether "alpha" or "epsilon" follows a schedule that is not constant."""
        is_harmonic = self.schedule_settings.get(f"{name}_schedule", "harmonic") == "harmonic"
        return not is_harmonic or bool(self.settings.get(f"{name}_decay"))

    @property
    def has_counted_traces(self) -> bool:
        """Whether α = 1/N, and each value that has a trace moves by its own."""
        return self.method.traced and self.settings.get("counts") == "own"

    @property
    def policy(self) -> PolicyKind | None:
        """The kind of behaviour policy, or None if the method follows none (value iteration)."""
        return self.settings.get("policy")

    @property
    def policy_depends_on_values(self) -> bool:
        """Whether the behaviour policy changes as the values are learned."""
        return self.policy in ("epsilon-greedy", "softmax")

    @property
    def target_policy(self) -> TargetPolicyKind:
        """The `target` setting, or "same" without one. See also `method.greedy_target`."""
        return self.settings.get("target", "same")

    @property
    def uses_fixed_policy(self) -> bool:
        """Whether the world's fixed policy is the behaviour policy or the target policy."""
        return "fixed" in (self.policy, self.target_policy)

    @property
    def value_function_kind(self) -> ValueFunctionKind:
        """The `values` setting. State aggregation is a "table" that is `approximate`."""
        return self.settings["values"]

    @property
    def initial_value(self) -> float:
        """The value of every state or action before learning, unless the world gives its own."""
        return self.settings.get("initial", 0.0)

    @property
    def max_steps(self) -> int:
        """The number of steps after which an episode is truncated, or 0 for no limit."""
        return self.settings.get("max_steps", 0)

    @property
    def replacing_traces(self) -> bool:
        """Whether a visit sets an eligibility trace to 1, instead of adding 1 to it."""
        return self.settings.get("trace") == "replacing"

    @property
    def full_gradient(self) -> bool:
        """Whether updates follow the residual gradient, instead of the semi-gradient."""
        return self.settings.get("gradient") == "full"

    # The shape of what is learned

    @property
    def finite(self) -> bool:
        """Whether the world has a finite number of states."""
        return self.world.is_finite

    @property
    def scripted(self) -> bool:
        """Whether the world replays recorded moves, instead of sampling them."""
        return self.world.is_scripted

    @property
    def is_continuing(self) -> bool:
        """Whether the agent moves in a world that never ends, so that progress goes by steps."""
        return self.world.is_continuing and not self.method.is_model_based

    @cached_property
    def supports_features(self) -> bool:
        """Whether function approximation can be chosen for this method and world."""
        return supports_features(self.method, self.world)

    @property
    def approximate(self) -> bool:
        """Whether the run uses function approximation, instead of one table entry per state."""
        return is_approximate(self.settings)

    @property
    def learns_q(self) -> bool:
        """Whether the run learns action values, instead of state values."""
        if "learn" in self.settings:
            return self.settings["learn"] == "q"
        return self.method.learns_q

    @property
    def columns(self) -> int:
        """The number of values per state in one block of columns: one per action, or one."""
        return len(self.world.action_names) if self.learns_q else 1

    @property
    def components(self) -> tuple[Component, ...]:
        """The named things that the method learns. Empty if it learns just one value function."""
        return self.method.components

    @property
    def column_blocks(self) -> int:
        """The number of blocks of columns: what the policy acts on, then each component."""
        return 1 + len(self.components)

    def is_by_action(self, block: int) -> bool:
        """Return whether a block of columns holds action values, instead of one state value."""
        return self.learns_q and (block == 0 or self.components[block - 1].by_action)

    # Checks

    def check_modelled(self, consequence: str) -> None:
        """Raise `InputError` if the world has no model. The message ends in `consequence`."""
        if not self.world.modelled:
            message = f"{self.world.title} has no transition model, so {consequence}."
            raise InputError(f"{message} {self.world.why_no_model}".rstrip())

    def check_world(self) -> None:
        """Raise `InputError` if no step can be taken in the world, as when it has no start."""
        if validation_error := self.world.validation_error:
            raise InputError(f"{self.world.title} {validation_error}.")

    # Copies

    def with_world(self, world: World) -> "RunConfig":
        return replace(self, world=world)

    def after_step(self, step: int) -> "RunConfig":
        """Return the configuration in the stage of the world that is in force after a step."""
        return self._stages[self.world.stage_index(step)] if self.world.change_steps else self

    @cached_property
    def _stages(self) -> tuple["RunConfig", ...]:
        return tuple(map(self.with_world, self.world.stages))

    def with_known_table(self) -> "RunConfig":
        """Return a copy in the world's `table_without_starts`, if it has one, for solving."""
        table = self.world.table_without_starts
        return self if table is None else self.with_world(table)

    def with_settings(self, typed: Mapping[str, object]) -> "RunConfig":
        """Return a copy with more overrides, each parsed and checked against method and world."""
        for name in typed:
            if name not in catalogue.LEARNING:
                raise unknown("parameter", name, [*self.parameters, *self.world.rules])
        declared = {**catalogue.LEARNING, **self._declared_method.adapted_parameters}
        parsed = {name: declared[name].parse(value) for name, value in typed.items()}
        changed = replace(self, overrides={**self.overrides, **parsed})
        for name, value in parsed.items():
            changed._check_in_effect(name, value)
        return changed

    def _check_in_effect(self, name: str, value: object) -> None:
        """Raise `InputError` if an override is ignored, as it does not apply or is not valid."""
        subject = f"{self.algorithm} on {self.world.title}"
        if name not in self.parameters:
            raise InputError(
                f"{name} does not apply to {subject}, as it is set up. "
                f"These do: {', '.join(self.parameters)}."
            )
        if self.settings[name] != value:
            message = f"For {subject}, {name} must be {self.parameters[name].allowed}, not {value}."
            if name == "values":
                message += " " + explain_unsuitable_value_functions(self.method, self.world, value)
            raise InputError(message)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the cached properties, but with the source of the method's plug-in."""
        module = ALGORITHMS[self.algorithm].source.partition(":")[0]
        fields = {name: vars(self)[name] for name in self.__dataclass_fields__}
        return fields | {"plugin": plugins.SOURCES.get(module)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickle, and load the method's plug-in, which this process may not have yet."""
        if plugin := state.pop("plugin"):
            plugins.load_source(*plugin)
        vars(self).update(state)

"""Works out which learning parameters apply to a run, with what ranges, and what their values are.

A parameter takes the first valid value among these:

1. The user's override.
2. The world's suggestion for this method.
3. The world's own fixed policy, if the run is there to evaluate it.
4. The world's suggestion for any method.
5. The method's default.
6. The default in the catalogue of parameters.

All but the first are meant for a table, unless they say otherwise, so with function approximation
some are then rescaled.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.config import schedule_parameters
from tdlab.config.actor_defaults import actor_defaults, with_alpha_as_beta
from tdlab.config.compatibility import (
    supports_bases,
    supports_features,
    unsuitable_policies,
    unsuitable_value_functions,
)
from tdlab.config.dqn_defaults import DEPENDENT_PARAMETERS, dqn_defaults
from tdlab.config.feature_limits import max_tiles_per_axis, restricted_centres, restricted_order
from tdlab.config.off_policy_defaults import default_target, off_policy_defaults
from tdlab.config.value_function_defaults import defaults_for_value_function
from tdlab.core import catalogue
from tdlab.core.parameter import (
    BY_COUNT,
    Choice,
    Number,
    Parameter,
    Probabilities,
    StepSize,
    Vector,
)
from tdlab.core.plugin_entries import unshared, value_for
from tdlab.worlds.world import ANY_METHOD, World

# Undiscounted, a uniform policy's values run to many thousands and take millions of steps to learn.
GAMMA_OF_UNIFORM_POLICY = 0.9
NETWORK_INPUT_CENTRES = 16  # the default number of Gaussians that encode each input of a network

VALUE_FUNCTION_PARAMETERS = {
    "table": ("bins",),
    "rbf": ("centres", "width", "normalise"),
    "tiles": ("tilings", "tiles"),
    "polynomial": ("order",),
    "fourier": ("order",),
    "matrix": ("initial_weights",),
    "network": ("inputs", "centres", "units"),
}
POLICY_PARAMETERS = {
    "epsilon-greedy": ("epsilon", "ties"),
    "softmax": ("temperature",),
}


class ParameterResolver:
    """Resolves the parameters of one method in one world, under the user's overrides."""

    def __init__(
        self, world: World, algorithm: str, method: AlgorithmSpec, overrides: Mapping[str, Any]
    ) -> None:
        self._world = world
        self._method = method
        self._overrides = overrides
        self._supports_features = supports_features(self._method, world)

        for_this_method = world.suggested.get(algorithm, {})
        for_any_method = world.suggested.get(ANY_METHOD, {})
        if method.learns_policy:
            for_any_method = actor_defaults(method, world) | with_alpha_as_beta(for_any_method)
        if method.learns_from_minibatches:
            for_any_method = dqn_defaults(for_any_method)
        self._suggestions = {**for_any_method, **for_this_method}
        self._sources: list[Mapping[str, Any]] = [overrides, for_this_method]
        if world.has_policy and (self._method.is_prediction or world.recorded_episodes):
            self._sources.append({"policy": "fixed"})
        self._sources.append(for_any_method)
        if method.stores_episodes and method.target_policies:
            self._sources.append(off_policy_defaults(world, {**self._suggestions, **overrides}))
        self._sources.append(self._method.defaults)
        self._sources = schedule_parameters.with_implied_schedules(self._sources)

    def applicable_parameters(self) -> dict[str, Parameter]:
        """Return the parameters that apply, each restricted to the values that work here."""
        parameters = self._restricted_catalogue()
        names = self._applicable_names(parameters)
        return {name: parameter for name, parameter in parameters.items() if name in names}

    def settings(self, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
        """Return the value of each of the applicable parameters."""
        settings = {name: self._value_of(parameter) for name, parameter in parameters.items()}
        if self._method.is_prediction and settings["policy"] == "uniform":
            gamma = replace(catalogue.GAMMA, default=GAMMA_OF_UNIFORM_POLICY)
            settings["gamma"] = self._value_of(gamma)
        if is_approximate(settings) and not self._method.learns_from_minibatches:
            defaults = defaults_for_value_function(settings, self._world, self._method)
            for name, default in defaults.items():
                if not self._is_explicit(parameters[name], settings["values"]):
                    settings[name] = default
        return settings

    def _value_of(self, parameter: Parameter) -> Any:
        """Return the first valid value among the sources, or else the parameter's default."""
        for source in self._sources:
            value = value_for(parameter, source.get(parameter.name))
            if value is not None and _is_valid(parameter, value):
                return value
        return parameter.default

    def _is_explicit(self, parameter: Parameter, value_function_kind: str) -> bool:
        """Whether the user set a parameter, or the world did for this kind of value function."""
        name = parameter.name
        suggested_kind = self._suggestions.get("values")
        if suggested_kind is None and name == "alpha" and not self._world.is_finite:
            suggested_kind = "rbf"  # a continuous world has no table for its α to be meant for
        sources = [self._overrides]
        if suggested_kind == value_function_kind:
            sources.append(self._suggestions)
        return any(name in source and _is_valid(parameter, source[name]) for source in sources)

    def _uses_features(self, parameters: Mapping[str, Parameter]) -> bool:
        names = {"values", *self._value_function_names(parameters)}
        settings = {name: self._value_of(parameters[name]) for name in names}
        return self._supports_features and is_approximate(settings)

    # Which parameters apply

    def _applicable_names(self, parameters: Mapping[str, Parameter]) -> set[str]:
        method = self._method
        names = {"gamma", "values", "initial", *method.parameters}
        names |= self._value_function_names(parameters)
        if not self._uses_features(parameters):
            names.discard("gradient")
        if not (method.is_model_based or self._world.is_scripted):
            names.add("max_steps")
        if "form" in names and self._value_of(parameters["form"]) != "book":
            names.remove("target")  # only the book's form of Q(σ) can learn off-policy
        if method.target_policies and list(cast(Choice, parameters["target"]).options) == ["same"]:
            names.remove("target")
        if not method.has_no_step_size:
            names.add("alpha")
            if self._value_of(parameters["alpha"]) != BY_COUNT:
                names |= self._schedule_names("alpha", parameters)
            elif "trace" in names and not method.components:
                names.add("counts")
        if method.is_prediction or method.policies or not method.is_model_based:
            names.add("policy")
            names.update(POLICY_PARAMETERS.get(self._value_of(parameters["policy"]), ()))
        if "epsilon" in names:
            schedule_names = self._schedule_names("epsilon", parameters)
            names |= schedule_names
            if "n0" in schedule_names:  # the visits alone decide ε
                names.remove("epsilon")
        if self._world.program:  # it has a schedule of its own for each step
            names.discard("schedule_by")
        for switch, dependent in DEPENDENT_PARAMETERS.items():
            if method.learns_from_minibatches and self._value_of(parameters[switch]):
                names.update(dependent)
        if method.maximises_average_reward:
            names.remove("gamma")
        return names - self._unused_by_an_actor(parameters)

    def _schedule_names(self, name: str, parameters: Mapping[str, Parameter]) -> set[str]:
        if schedule_parameters.SCHEDULE_NAMES & self._method.adapted_parameters.keys():
            return {f"{name}_decay"}  # A plug-in uses another law's name for a purpose of its own.
        choice = parameters[f"{name}_schedule"]
        return {choice.name, *schedule_parameters.names_of_law(name, self._value_of(choice))}

    def _unused_by_an_actor(self, parameters: Mapping[str, Parameter]) -> set[str]:
        if not self._method.learns_policy:
            return set()
        unused = {"temperature"}  # the preferences can learn any scale
        if "baseline" in self._method.parameters and not self._value_of(parameters["baseline"]):
            unused |= {"beta", "initial_weights"}
        if self._value_of(parameters["values"]) not in ("table", "tiles"):
            unused.add("initial_policy")
        return unused

    def _value_function_names(self, parameters: Mapping[str, Parameter]) -> set[str]:
        if not self._supports_features:
            return set()
        kind = self._value_of(parameters["values"])
        names = set(VALUE_FUNCTION_PARAMETERS[kind])
        if kind == "network" and self._value_of(parameters["inputs"]) != "coded":
            names.remove("centres")
        if not supports_bases(self._world):
            names.discard("bins")
        return names

    # Their ranges and defaults

    def _restricted_catalogue(self) -> dict[str, Parameter]:
        """Return every learning parameter, with its range and default adapted to this run."""
        parameters = {name: unshared(each) for name, each in catalogue.LEARNING.items()}
        actions = len(self._world.action_names)
        parameters["initial_policy"] = replace(catalogue.INITIAL_POLICY, length=actions)
        if not self._world.state_count:
            parameters["epsilon_schedule"] = _without_options(
                cast(Choice, catalogue.EPSILON_SCHEDULE), {"visits"}
            )
        if self._world.is_continuing:  # there, an episode ends only at a step cap
            parameters["schedule_by"] = replace(catalogue.SCHEDULE_BY, default="steps")
            parameters["discounted"] = replace(catalogue.DISCOUNTED, default=False)
        policy = self._restricted_policy(catalogue.POLICY)
        if self._method.policies:
            policy = _without_options(policy, set(policy.options) - set(self._method.policies))
        parameters["policy"] = policy
        parameters["target"] = self._restricted_policy(catalogue.TARGET)
        parameters |= self._restricted_value_function_parameters()
        if self._method.target_policies:
            parameters |= self._restricted_for_importance_sampling(parameters)
        kind = self._value_of(parameters["values"])
        if kind == "table" and self._uses_features(parameters):
            values = cast(Choice, parameters["values"])
            options = {**values.options, "table": "State aggregation"}
            parameters["values"] = replace(values, options=options)
        if not self._world.is_finite:  # no state recurs
            parameters["visits"] = _without_options(catalogue.VISITS, {"first"})
        if kind not in ("table", "tiles"):  # replacing traces need binary features
            parameters["trace"] = _without_options(catalogue.TRACE, {"replacing"})
        if self._world.is_finite or not self._method.learns_from_minibatches:
            parameters["inputs"] = _without_options(catalogue.INPUTS, {"unscaled"})
        if kind == "network":
            parameters["centres"] = replace(catalogue.CENTRES, default=NETWORK_INPUT_CENTRES)
        elif len(self._world.plot_grid) > 2:
            parameters["centres"] = restricted_centres(len(self._world.plot_grid))
        if self._uses_features(parameters) or self._method.uses_afterstates:
            # α = 1/N counts the visits to one entry of a table, which shared weights do not have.
            parameters["alpha"] = Number(**vars(catalogue.ALPHA))
        return {**parameters, **self._method.adapted_parameters}

    def _restricted_for_importance_sampling(
        self, parameters: Mapping[str, Parameter]
    ) -> dict[str, Parameter]:
        """Return the choices of a method that weights its updates by ρ = π/b."""
        offered = set(self._method.target_policies)
        if "same" in offered and not self._world.has_policy:  # there is no other policy to evaluate
            offered.remove("fixed")
        target = cast(Choice, parameters["target"])
        target = _without_options(target, set(target.options) - offered)
        if "same" not in offered:  # the choice is between prediction and control
            target = replace(target, live=False, default=default_target(self._world))
        restricted: dict[str, Parameter] = {"target": target}
        if self._value_of(target) == "fixed":  # b must try every action that π might take
            policy = cast(Choice, parameters["policy"])
            restricted["policy"] = _without_options(policy, set(policy.options) - {"uniform"})
        else:
            restricted["learn"] = _without_options(catalogue.LEARN, {"v"})
        if self._uses_features(parameters):  # weights have no sum of ratios for each state
            restricted["sampling"] = _without_options(catalogue.SAMPLING, {"weighted"})
        return restricted

    def _restricted_policy(self, choice: Choice) -> Choice:
        choice = _without_options(choice, unsuitable_policies(self._method, self._world))
        if self._world.policy_title:
            return replace(choice, options={**choice.options, "fixed": self._world.policy_title})
        return choice

    def _restricted_value_function_parameters(self) -> dict[str, Parameter]:
        unsuitable = unsuitable_value_functions(self._method, self._world)
        values = _without_options(catalogue.VALUES, unsuitable)
        if self._method.learns_from_minibatches and self._supports_features:
            return {"values": values}
        axes = len(self._world.plot_grid)
        order = restricted_order(axes)
        if self._world.is_finite:
            if "matrix" in values.options:
                values = replace(values, default="matrix")
            return {
                "values": values,
                "bins": replace(catalogue.BINS, default=0),
                "order": order,
                "initial_weights": replace(
                    catalogue.INITIAL_WEIGHTS, length=self._world.feature_count
                ),
            }
        bins = replace(catalogue.BINS, low=1)
        if axes <= 2:
            return {"values": replace(values, default="rbf"), "bins": bins, "order": order}
        max_per_axis = max_tiles_per_axis(axes)
        return {
            "order": order,
            "values": replace(values, default="tiles"),
            "bins": replace(bins, high=max_per_axis),
            "tiles": replace(catalogue.TILES, high=max_per_axis),
        }


def is_approximate(settings: Mapping[str, Any]) -> bool:
    """Return whether settings ask for function approximation, which includes state aggregation."""
    return settings["values"] != "table" or bool(settings.get("bins"))


def _is_valid(parameter: Parameter, value: Any) -> bool:
    """Return whether an already parsed value is among a parameter's options, or in its range."""
    if isinstance(parameter, Choice):
        return value in parameter.options
    if isinstance(parameter, Probabilities):
        return len(value) in (0, parameter.length)
    if isinstance(parameter, Vector):
        return len(value) in (1, parameter.length)
    if value == BY_COUNT:
        return isinstance(parameter, StepSize)
    if isinstance(parameter, Number):
        return parameter.low <= value <= parameter.high
    return True


def _without_options(choice: Choice, excluded: set[str]) -> Choice:
    options = {key: title for key, title in choice.options.items() if key not in excluded}
    default = choice.default if choice.default in options else next(iter(options))
    return replace(choice, options=options, default=default)

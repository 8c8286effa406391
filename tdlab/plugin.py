"""All that a plug-in imports. docs/plugins.md shows how to write one."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tdlab.algorithms.support import pseudocode
from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import AlgorithmSpec, Component
from tdlab.core import catalogue, registry
from tdlab.core.compilable import compilable
from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import Number
from tdlab.core.plugin_entries import plugin_entry
from tdlab.core.rng import Rng
from tdlab.io.worlds.plugin_worlds import world
from tdlab.policies.policy import GREEDY, SAME
from tdlab.tape.tape import NO_ACTION, Tape
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.env import environment
from tdlab.worlds.finite.model import Model

__all__ = [
    "GREEDY",
    "NO_ACTION",
    "SAME",
    "Agent",
    "Component",
    "ContinuousWorld",
    "Number",
    "Rng",
    "Tape",
    "Transition",
    "algorithm",
    "compilable",
    "environment",
    "world",
]
_BUILT_IN_PARAMETERS = {
    *catalogue.LEARNING,
    *catalogue.RULES,
    *catalogue.WORLD_OPTIONS,
    "seed",
    "run",
}

ArrayMaker = Callable[[int, int], dict[str, np.ndarray]]


def algorithm(
    name: str,
    *,
    target: str,
    title: str = "",
    parameters: Sequence[str | Number] = (),
    make: ArrayMaker | None = None,
    **declarations: Any,
) -> Callable[[Any], Any]:
    """Register a NamedTuple with a method `learn(self, agent, t)` as a method of this name.

    Each field gets the parameter of its name, or else the array that `make(states, actions)`
    returns under that name. `declarations` are further fields of `AlgorithmSpec`.
    """

    def register(rule: Any) -> Any:
        own = {each.name: each for each in parameters if isinstance(each, Number)}
        _check_rule(rule, own, has_arrays=make is not None)
        known = {*catalogue.LEARNING, *own}
        # A field named lambda_ gets the parameter lambda.
        fields = {field: field.rstrip("_") for field in rule._fields if field.rstrip("_") in known}
        unfilled = [field for field in rule._fields if field not in fields]
        if unfilled and make is None:
            raise unknown("parameter", unfilled[0], known)

        def new_rule(settings: Settings, model: Model | None) -> Any:
            # A continuous world has no count of states.
            shape = model.allowed().shape if model else (0, 0)
            arrays = make(*shape) if make else {}
            return rule(**{field: settings[key] for field, key in fields.items()}, **arrays)

        listed = [each if isinstance(each, str) else each.name for each in parameters]
        defaults: dict[str, Any] = {"pseudocode": pseudocode.ONE_STEP, "needs_table": bool(make)}
        rule.SPEC = AlgorithmSpec(
            rule=new_rule,
            target=target,
            parameters=(*fields.values(), *listed),
            **(defaults | declarations),
        )
        key, entry = plugin_entry(name, title, update_rule(rule), "SPEC")
        catalogue.LEARNING.update({key: replace(each, basic=True) for key, each in own.items()})
        registry.ALGORITHMS[key] = entry
        registry.FAMILIES.setdefault(registry.PLUGIN_TOPIC, {})[key] = entry
        return rule

    return register


def _check_rule(rule: Any, own_parameters: dict[str, Number], has_arrays: bool) -> None:
    if clashing := set(own_parameters) & _BUILT_IN_PARAMETERS:
        raise InputError(f"tdlab has a parameter {clashing.pop()}; name it as a field to use that.")
    is_rule = hasattr(rule, "_fields") and hasattr(rule, "learn")
    if not is_rule or len(inspect.signature(rule.learn).parameters) != 3:
        raise InputError(
            "An algorithm is a NamedTuple with a method learn(self, agent, t). "
            "The changelog for 0.3.0 says how to rewrite one that takes a tape."
        )
    if has_arrays and not hasattr(rule, "forget"):
        raise InputError("A rule with arrays needs a method forget(self) that clears them.")

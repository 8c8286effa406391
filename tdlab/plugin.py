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
from tdlab.core import catalogue, plugin_entries
from tdlab.core.compilable import compilable
from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import Number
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
        own = {
            each.name: replace(each, basic=True) for each in parameters if isinstance(each, Number)
        }
        _check_rule(rule, own, has_arrays=make is not None)
        known = {*catalogue.LEARNING, *own}
        # A field named lambda_ gets the parameter lambda. An array named theta gets no parameter.
        fields = {
            field: field.rstrip("_")
            for field in rule._fields
            if field.rstrip("_") in known and "ndarray" not in str(rule.__annotations__.get(field))
        }
        unfilled = [field for field in rule._fields if field not in fields]
        if unfilled and make is None:
            raise unknown("parameter", unfilled[0], known)

        def new_rule(settings: Settings, model: Model | None) -> Any:
            # A continuous world has no count of states.
            shape = model.allowed().shape if model else (0, 0)
            arrays = make(*shape) if make else {}
            return rule(**{field: settings[key] for field, key in fields.items()} | arrays)

        listed = [each if isinstance(each, str) else each.name for each in parameters]
        defaults: dict[str, Any] = {"pseudocode": pseudocode.ONE_STEP, "needs_table": bool(make)}
        rule.SPEC = AlgorithmSpec(
            rule=new_rule,
            target=target,
            parameters=(*fields.values(), *listed),
            adapted_parameters=own,
            **(defaults | declarations),
        )
        key, entry = plugin_entries.plugin_entry(name, title, update_rule(rule), "SPEC")
        for parameter in own.values():
            plugin_entries.register_parameter(parameter)
        plugin_entries.register_method(key, entry)
        return rule

    return register


def _check_rule(rule: Any, own_parameters: dict[str, Number], has_arrays: bool) -> None:
    for name in own_parameters:
        plugin_entries.check_parameter_name(name)
    is_rule = hasattr(rule, "_fields") and hasattr(rule, "learn")
    if not is_rule or len(inspect.signature(rule.learn).parameters) != 3:
        raise InputError(
            "An algorithm is a NamedTuple with a method learn(self, agent, t). "
            "The changelog for 0.3.0 says how to rewrite one that takes a tape."
        )
    if has_arrays and not hasattr(rule, "forget"):
        raise InputError("A rule with arrays needs a method forget(self) that clears them.")

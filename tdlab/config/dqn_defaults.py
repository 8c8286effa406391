"""The parameters and defaults of a method that trains a network on minibatches."""

from collections.abc import Mapping
from typing import Any

# A world's suggestions for any method are meant for a table or for linear features. Only these
# describe the task itself, and so hold for DQN too.
SETTINGS_OF_THE_TASK = ("gamma", "max_steps")
DEFAULTS = {
    "units": 64,
    "epsilon": 1.0,
    "epsilon_schedule": "linear",
    "epsilon_span": 10_000,
    "epsilon_min": 0.01,
    "schedule_by": "steps",
}
# The parameters that apply only while a switch is on.
DEPENDENT_PARAMETERS = {
    "replay": ("buffer", "warm_up"),
    "target_network": ("target_period", "double"),
}


def dqn_defaults(suggested: Mapping[str, Any]) -> dict[str, Any]:
    """Return what takes the place of a world's suggestions for any method."""
    return DEFAULTS | {name: suggested[name] for name in SETTINGS_OF_THE_TASK if name in suggested}

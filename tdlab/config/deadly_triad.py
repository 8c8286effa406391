"""The three parts of the deadly triad, each of which can be taken out of a run of prediction.

Sutton and Barto, section 11.3.
"""

from dataclasses import replace
from typing import NamedTuple

from tdlab.config.run_config import RunConfig

# The method of prediction, by whether it bootstraps and whether it is off-policy.
METHODS = {
    (True, True): "td",
    (True, False): "td",
    (False, True): "off-policy-mc",
    (False, False): "mc-prediction",
}


class Triad(NamedTuple):
    """Which of the three parts a run has."""

    has_features: bool
    bootstraps: bool
    is_off_policy: bool


def triad_of(config: RunConfig) -> Triad | None:
    """Return a run's parts, or None unless its world and method let each of them be switched."""
    world = config.world
    can_switch = world.feature_count and world.has_policy and not world.is_scripted
    if not can_switch or config.algorithm not in METHODS.values() or config.learns_q:
        return None
    bootstraps = not config.method.stores_episodes
    return Triad(config.approximate, bootstraps, config.target_policy == "fixed")


def with_triad(config: RunConfig, triad: Triad) -> RunConfig:
    """Return a run with these parts. On-policy, it evaluates the behaviour policy itself."""
    overrides = {
        **config.overrides,
        "values": "matrix" if triad.has_features else "table",
        "policy": "uniform",
        "target": "fixed" if triad.is_off_policy else "same",
        "sampling": "ordinary",  # which works both with features and without
    }
    algorithm = METHODS[triad.bootstraps, triad.is_off_policy]
    return replace(config, algorithm=algorithm, overrides=overrides)

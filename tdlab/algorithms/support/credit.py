"""How far back a method passes a TD error.

Each function takes the settings and an array of lags. It returns the fraction of a TD error that
reaches the value of the state visited that many steps earlier.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

Settings = Mapping[str, Any]


def trace_decay(settings: Settings) -> float:
    """The factor by which eligibility traces shrink in each step: γλ, or λ alone if so chosen."""
    factor = 1.0 if settings.get("decay") == "lambda" else settings.get("gamma", 1.0)
    return factor * settings.get("lambda", 0.0)


def one_step(settings: Settings, lags: np.ndarray) -> np.ndarray:
    return np.where(lags < 1, 1.0, 0.0)


def n_steps(settings: Settings, lags: np.ndarray) -> np.ndarray:
    return np.where(lags < settings["n"], settings["gamma"] ** lags, 0.0)


def traces(settings: Settings, lags: np.ndarray) -> np.ndarray:
    return trace_decay(settings) ** lags


def mixture(settings: Settings, lags: np.ndarray) -> np.ndarray:
    remaining_weight = sum(np.where(lags < n, weight, 0.0) for n, weight in settings["weights"])
    return settings["gamma"] ** lags * remaining_weight


def whole_episode(settings: Settings, lags: np.ndarray) -> np.ndarray:
    return settings["gamma"] ** lags

"""The measures that a study can take, and the inputs that each one needs."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tdlab.config.reference_values import ReferenceChoice, reference_choices
from tdlab.config.run_config import RunConfig
from tdlab.config.schedule_parameters import SCHEDULE_NAMES
from tdlab.core.errors import InputError, unknown
from tdlab.debugger.greedy_test import check_greedy
from tdlab.experiments import metric_recorder
from tdlab.io.references import value_ref_called
from tdlab.io.text.fields import word_text, words_of
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.world import World

METRICS = {
    "return": metric_recorder.RETURN,
    "length": metric_recorder.LENGTH,
    "reward": metric_recorder.REWARD,
    "cumulative": metric_recorder.CUMULATIVE_REWARD,
    "rms": metric_recorder.RMS_ERROR,
    "mse": metric_recorder.SQUARED_ERROR,
    "ve": metric_recorder.RMS_ERROR,
    "error": metric_recorder.SQUARED_ERROR,
    "share": metric_recorder.ACTION_SHARE,
    "greedy": metric_recorder.GREEDY_RETURN,
    "value": metric_recorder.VALUE,
}
TITLES = {
    "return": "Return",
    "length": "Steps in the episode",
    "reward": "Reward per step",
    "cumulative": "Cumulative reward",
    "rms": "RMS error",
    "mse": "Mean squared error",
    "ve": "√VE, weighted by visits",
    "error": "Squared error of one value",
    "share": "Share of one action",
    "greedy": "The greedy policy's exact return",
    "value": "One value",
}
# Words that may follow a measure's name without changing its meaning, as in "rms error".
OPTIONAL_WORDS = {
    "reward": ["per", "step"],
    "cumulative": ["reward"],
    "rms": ["error"],
    "greedy": ["return"],
    "share": ["of"],
    "value": ["of"],
    "error": ["of"],
}
MEASURES_OF_ONE_VALUE = ("value", "error")
ERROR_MEASURES = ("rms", "mse", "ve", "error")  # against the exact values
AVERAGED_MEASURES = ("return", "length", "share", "reward")  # the others are taken at each point
MEASURES_OF_MOVES = ("length", "share", "reward", "cumulative")
# The settings on which the exact values depend. Arms that agree on them share one solution.
REFERENCE_SETTINGS = ("gamma", "epsilon", "policy", "target", "learn", "form", *SCHEDULE_NAMES)


class MetricInputs(NamedTuple):
    """What the kernel needs for a measure. See `MetricRecorder` and `ActionCounter`."""

    probe_states: np.ndarray = np.zeros((0, 0))
    probe_targets: np.ndarray = np.zeros((0, 0))
    counted_state: int = metric_recorder.NO_STATE
    counted_action: int = 0
    probe_weights: np.ndarray | None = None  # None if they are equal

    def weights_of_probes(self) -> np.ndarray:
        weights = self.probe_weights
        return np.ones(len(self.probe_states)) if weights is None else np.array(weights)


@dataclass(frozen=True)
class Measure:
    """A quantity to measure. Its state and action stay text, since a sweep can change the world."""

    name: str = "return"
    state: str = ""
    action: str = ""

    @classmethod
    def parse(cls, text: object) -> "Measure":
        """Read a measure as a study file writes it, such as "share of left in A"."""
        first, *words = words_of(str(text)) or [""]
        name = first.lower()
        if name not in METRICS:
            raise unknown("measure", first, METRICS)
        optional = OPTIONAL_WORDS.get(name, [])
        if [word.lower() for word in words[: len(optional)]] == optional:
            words = words[len(optional) :]
        if name == "share":
            if len(words) == 1:
                return cls(name, action=words[0])
            if len(words) == 3 and words[1].lower() == "in":
                return cls(name, state=words[2], action=words[0])
            raise InputError("Write: share of ACTION, or share of ACTION in STATE.")
        if name in MEASURES_OF_ONE_VALUE and len(words) not in (1, 2):
            raise InputError(f"Write: {name} of STATE, or {name} of STATE ACTION.")
        if name not in MEASURES_OF_ONE_VALUE and words:
            raise InputError(f"The measure {name} takes no state or action.")
        return cls(name, *words)

    def __str__(self) -> str:
        state = word_text(self.state) if self.state else ""
        action = word_text(self.action) if self.action else ""
        if self.name == "share":
            return f"share of {action} in {state}" if state else f"share of {action}"
        if self.name in MEASURES_OF_ONE_VALUE:
            return f"{self.name} of {state} {action}".strip()
        return TITLES[self.name].lower() if self.name in ("reward", "cumulative") else self.name

    @property
    def title(self) -> str:
        """The label for a figure's axis."""
        if self.name in MEASURES_OF_ONE_VALUE:
            value = f"Q({self.state}, {self.action})" if self.action else f"V({self.state})"
            return value if self.name == "value" else f"Squared error of {value}"
        if self.name == "share":
            text = str(self)
            return text[0].upper() + text[1:]
        return TITLES[self.name]

    @property
    def sign(self) -> int:
        """1 if more is better, −1 if less is better, and 0 if neither is."""
        if self.name in ("return", "reward", "cumulative", "greedy"):
            return 1
        return -1 if self.name in ("length", *ERROR_MEASURES) else 0

    @property
    def statistic(self) -> str:
        """What a run's score is of its measurements: their "mean" or their "total"."""
        return "total" if self.name == "cumulative" else "mean"

    def check(self, config: RunConfig) -> None:
        """Raise `InputError` if this cannot be measured in runs of a configuration."""
        if config.method.is_model_based and self.name in MEASURES_OF_MOVES:
            noun = "share" if self.name == "share" else self
            raise InputError(f"{config.algorithm} makes no moves, so it has no {noun}.")
        if self.name == "greedy":
            check_greedy(config)
        needs_finite_world = self.name in ("greedy", "ve", "error") or (
            self.name == "share" and self.state
        )
        if needs_finite_world and not config.finite:
            raise InputError(f"The measure “{self}” needs a world with a finite number of states.")
        if self.name == "ve" and (config.learns_q or not config.method.is_prediction):
            raise InputError(
                f"√VE is for the state values of a given policy, which {config.algorithm} does "
                "not learn here. Measure rms instead."
            )
        if self.name == "error":
            value_ref_called(config, [self.state, self.action])
        if self.name in ERROR_MEASURES:  # their inputs take solving, which is too slow for a check
            config.check_modelled("it has no exact values")
        else:
            self.inputs(config)

    def inputs(self, config: RunConfig) -> MetricInputs:
        """Return what the kernel needs to take this measure in runs of a configuration."""
        world = config.world
        if self.name == "share":
            state = metric_recorder.ANY_STATE
            if self.state:
                state = int(world.parse_state(world.location_from_text(self.state))[0])
            return MetricInputs(counted_state=state, counted_action=world.parse_action(self.action))
        if self.name == "value":
            entry = value_ref_called(config, [self.state, self.action]).find_in(config)
            assert entry is not None
            probe_state, column = entry
            targets = np.full((1, config.columns * config.column_blocks), np.nan)
            targets[0, column] = 0.0
            return MetricInputs(np.array([probe_state], float), targets)
        if self.name not in ERROR_MEASURES:
            return MetricInputs()
        settings = (item for item in config.settings.items() if item[0] in REFERENCE_SETTINGS)
        inputs = _rms_inputs(world, config.algorithm, tuple(settings))
        if self.name == "ve":
            from tdlab.engine.exact_values import visit_shares  # imports scipy

            return inputs._replace(probe_weights=visit_shares(config)[world.model.acting])
        return self._one_error(config, inputs) if self.name == "error" else inputs

    def _one_error(self, config: RunConfig, inputs: MetricInputs) -> MetricInputs:
        """Narrow the inputs of the RMS error to this measure's own value."""
        entry = value_ref_called(config, [self.state, self.action]).find_in(config)
        assert entry is not None
        (state,), column = entry
        exact = inputs.probe_targets[inputs.probe_states[:, 0] == state, column % config.columns]
        is_of_its_kind = config.is_by_action(column // config.columns) == config.learns_q
        if not (len(exact) and np.isfinite(exact[0]) and is_of_its_kind):
            raise InputError(f"There is no finite exact value for the measure “{self}”.")
        targets = np.full((1, config.columns * config.column_blocks), np.nan)
        targets[0, column] = exact[0]
        return MetricInputs(np.array([[state]], float), targets)


def stationary_reference(config: RunConfig) -> ReferenceChoice:
    """Return the first reference that does not depend on the values, so all runs can share it."""
    return next(choice for choice in reference_choices(config) if not choice.depends_on_values)


@lru_cache(maxsize=4)
def _rms_inputs(
    world: World, algorithm: str, settings: tuple[tuple[str, Any], ...]
) -> MetricInputs:
    """Return the non-terminal states and their exact values."""
    from tdlab.engine.exact_values import solve, true_values  # imports scipy

    config = RunConfig(world, algorithm, dict(settings))
    if world.is_finite:
        solution = solve(config, stationary_reference(config).kind)
        exact = solution.q if config.learns_q else solution.v
        states = np.arange(world.state_count)[:, None]
        nonterminal = world.model.acting
    else:
        if config.method.is_prediction and not config.learns_q:
            raise InputError(
                f"{world.title} has no exact values for a given policy to compare with."
            )
        exact = true_values(config, np.zeros(0), 0)
        continuous_world = ContinuousWorld.require(world)
        states = continuous_world.points()
        nonterminal = continuous_world.nonterminal_points()
    exact = exact.reshape(len(states), -1)[nonterminal]
    if not np.isfinite(exact).any():
        raise InputError("No state here has a finite exact value, so there is no error to measure.")
    targets = np.where(np.isfinite(exact), exact, np.nan)
    return MetricInputs(states[nonterminal].astype(float), targets)

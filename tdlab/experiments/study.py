"""A study compares methods by one measure, perhaps over sweeps of one or two parameters.

Each combination of a method and swept values is an arm, which is run many times.
"""

import contextlib
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.catalogue import OF_WORLDS
from tdlab.core.errors import InputError, quoted
from tdlab.core.parameter import Number, Parameter
from tdlab.core.registry import ALGORITHMS, algorithm_name
from tdlab.experiments.measures import AVERAGED_MEASURES, Measure
from tdlab.io.references import PARAMETERS, ConfigFactory, formatted, parameter_called, parsed
from tdlab.io.text.fields import name_and_pairs, pairs_text
from tdlab.io.worlds.value_sources import (
    following_policy,
    pop_state_tables,
    report_unused_values,
    table_mention,
)
from tdlab.worlds.world import World

MAX_ARMS = 2000
MAX_SWEEP_VALUES = 200
MAX_RUNS = 20_000_000  # of all arms together
MAX_POINTS = 2000  # of a curve
MAX_SOLVED_POINTS = 100  # of a curve that needs the solver for each point
DEFAULT_POINTS_BY_STEPS = 100  # of a curve of means, since a mean of a few steps is mostly noise
DEFAULT_STEPS = 10_000  # of a run of a continuing task
# The sizes that a study sets, and that each of its methods can override.
COUNTS = {
    "runs": catalogue.count("runs", 1, 1e6),
    "episodes": catalogue.count("episodes", 1, 1e9),
    "steps": catalogue.count("steps", 1, 1e12),
    "full_runs": catalogue.count("full runs", 1, 1e6),
}


@dataclass(frozen=True)
class MethodEntry:
    """One of the methods that a study compares, with its own overrides."""

    algorithm: str
    overrides: Mapping[str, Any] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)  # overrides of COUNTS
    label: str = ""
    # Its own initial= and chances= by state, each a path or the numbers themselves.
    tables: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def parse(cls, entry: Any, folder: Path = Path()) -> "MethodEntry":
        """Read text such as "sarsa alpha=0.5 as Slow SARSA", or a (name, settings) pair.

        The paths of files are relative to `folder`.
        """
        label = ""
        if isinstance(entry, str):
            text, *rest = re.split(r"\s+as\s+", entry.strip(), maxsplit=1, flags=re.I)
            if rest:
                label = rest[0]
            name, typed = name_and_pairs(text)
        else:
            try:
                name = entry[0]
                typed = dict(entry[1])
            except (TypeError, LookupError, ValueError):
                raise InputError(
                    f"A method is a name, or (name, {{parameter: value}}); not {quoted(entry)}."
                ) from None
        counts = {}
        for key, parameter in COUNTS.items():
            if key in typed:
                counts[key] = int(parameter.parse(typed.pop(key)))
        tables = pop_state_tables(typed, folder)
        overrides = parsed(following_policy(typed, tables))
        return cls(algorithm_name(name), overrides, counts, label, tables)

    def __str__(self) -> str:
        tables = {name: table_mention(value) for name, value in self.tables.items()}
        text = pairs_text(self.algorithm, {**formatted(self.overrides), **tables, **self.counts})
        return f"{text} as {self.label}" if self.label else text


@dataclass(frozen=True, eq=False)
class Arm:
    """One condition of the experiment: a method with one value of each swept parameter."""

    method: int  # an index into the study's methods
    swept: tuple[Any, ...]  # a value for each of the study's sweeps
    config: RunConfig
    options: Mapping[str, Any]  # those with which a built-in world was made
    runs: int
    by_steps: bool  # whether the numbers below count steps, and not episodes
    duration: int  # of a run
    stride: int  # per point of the curve
    score_range: tuple[int, int]  # the first and last of a run's score, from 1

    @property
    def episodes(self) -> int:
        """The number of episodes in a run, or 0 if it goes by steps."""
        return 0 if self.by_steps else self.duration

    @property
    def ends(self) -> np.ndarray:
        """The last episode or step of each point of the curve."""
        return np.minimum(np.arange(0, self.duration, self.stride) + self.stride, self.duration)


@dataclass(frozen=True, eq=False)
class Study:
    """The description of a study. It is validated when `arms` is first read."""

    world: str | World  # a name stands for a built-in world, whose options can be swept
    methods: tuple[MethodEntry, ...]
    overrides: Mapping[str, Any] = field(default_factory=dict)  # each for the methods that have it
    sweeps: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    measure: Measure = field(default_factory=Measure)
    runs: int = 30
    episodes: int = 500
    full_runs: int = 0  # a larger number of runs that the window offers, or 0
    seed: int = 0
    score: tuple[int, int] | None = None  # the episodes that a run's score is the mean of
    bin: int = 1  # the fewest episodes per point of a curve
    title: str = ""
    limits: tuple[float, float] | None = None  # of the measure's axis
    steps: int = 0  # If given, a run has this many steps, and `score` and `bin` count steps too.

    @property
    def unit(self) -> str:
        """What measures the time of a run: "step" or "episode"."""
        return "step" if self.steps else "episode"

    @property
    def duration(self) -> int:
        """The number of those in a run, unless a method has its own."""
        return self.steps or self.episodes

    @cached_property
    def arms(self) -> list[Arm]:
        """The arms by method, then by each sweep in turn. Raises `InputError` if not valid."""
        if not self.methods:
            raise InputError("A study needs at least one method.")
        if len(self.sweeps) > 2:
            raise InputError("A study sweeps one or two parameters, not more.")
        count = len(self.methods) * math.prod(map(len, self.sweeps.values()))
        if count > MAX_ARMS:
            raise InputError(f"That makes {count:,} settings; the limit is {MAX_ARMS:,}.")
        factory = ConfigFactory(self.world)
        combinations = product(range(len(self.methods)), product(*self.sweeps.values()))
        arms = [self._arm(method, swept, factory) for method, swept in combinations]
        for name in {**self.overrides, **self.sweeps}:
            if name not in OF_WORLDS and not any(name in arm.config.settings for arm in arms):
                raise InputError(f"{name} applies to none of the methods, as they are set up.")
        runs = sum(arm.runs for arm in arms)
        if runs > MAX_RUNS:
            raise InputError(f"That makes {runs:,} runs in all; the limit is {MAX_RUNS:,}.")
        return arms

    def _arm(self, method: int, swept: tuple, factory: ConfigFactory) -> Arm:
        entry = self.methods[method]
        if clash := set(entry.overrides) & set(self.sweeps):
            raise InputError(f"{clash.pop()} is swept, so {entry.algorithm} cannot have its own.")
        shared = {**self.overrides, **dict(zip(self.sweeps, swept, strict=True))}
        config, options = factory.config_of(
            entry.algorithm, shared, entry.overrides, self.seed, entry.tables
        )
        report_unused_values(config, entry.tables)
        config.check_world()
        self.measure.check(config)
        runs = entry.counts.get("runs", self.runs)
        other_unit = "episodes" if self.steps else "steps"
        if other_unit in entry.counts:
            raise InputError(
                f"The study goes by {self.unit}s, so {entry.algorithm} cannot go by {other_unit}."
            )
        duration = entry.counts.get(f"{self.unit}s", self.duration)
        score_range = self.score or (1, duration)
        if score_range[1] > duration:
            raise InputError(
                f"The score ends at {self.unit} {score_range[1]:,}, but runs have {duration:,}."
            )
        max_points = MAX_SOLVED_POINTS if self.measure.name == "greedy" else MAX_POINTS
        stride = max(self.bin, math.ceil(duration / max_points))
        by_steps = self.steps > 0
        if by_steps and self.bin == 1 and self.measure.name in AVERAGED_MEASURES:
            stride = math.ceil(duration / DEFAULT_POINTS_BY_STEPS)
        return Arm(method, swept, config, options, runs, by_steps, duration, stride, score_range)

    @cached_property
    def at_full_size(self) -> "Study | None":
        """This study with its `full_runs` in place of its `runs`, or None if it has none."""
        methods = []
        for each in self.methods:
            counts = dict(each.counts)
            if "full_runs" in counts:
                counts["runs"] = counts.pop("full_runs")
            methods.append(replace(each, counts=counts))
        if self.full_runs or tuple(methods) != self.methods:
            return replace(
                self, methods=tuple(methods), runs=self.full_runs or self.runs, full_runs=0
            )
        return None

    def with_sweeps(self, sweeps: Mapping[str, tuple[Any, ...]]) -> "Study":
        """Return a copy with other sweeps, and without the overrides that no longer apply."""
        factory = ConfigFactory(self.world)
        methods = tuple(
            replace(each, overrides={k: v for k, v in each.overrides.items() if k not in sweeps})
            for each in self.methods
        )
        applicable = set(OF_WORLDS)
        for entry in methods:
            config, _ = factory.config_of(
                entry.algorithm, self.overrides, entry.overrides, 0, entry.tables
            )
            applicable.update(config.settings)
        overrides = {k: v for k, v in self.overrides.items() if k in applicable and k not in sweeps}
        return replace(self, methods=methods, overrides=overrides, sweeps=sweeps)

    @cached_property
    def labels(self) -> list[str]:
        """The label of each method, with what distinguishes it from others of its algorithm."""
        labels = []
        for entry in self.methods:
            same_algorithm = [each for each in self.methods if each.algorithm == entry.algorithm]
            distinctive = {
                name: value
                for name, value in entry.overrides.items()
                if any(each.overrides.get(name) != value for each in same_algorithm)
            }
            parts = [ALGORITHMS[entry.algorithm].title, *describe_settings(distinctive)]
            if len(same_algorithm) > 1:
                parts += [describe_table(name, value) for name, value in entry.tables.items()]
            labels.append(entry.label or ", ".join(parts))
        return labels


def is_continuing(study: Study) -> bool:
    """Return whether no episode of a study can end, so that its runs must go by steps."""
    if not study.methods or "max_steps" in study.sweeps:
        return False
    world = ConfigFactory(study.world).world_of(study.overrides)
    configs = (
        RunConfig(world, each.algorithm, {**study.overrides, **each.overrides})
        for each in study.methods
    )
    return world.is_continuing and not any(
        config.max_steps or config.method.is_model_based for config in configs
    )


def describe_settings(values: Mapping[str, Any]) -> list[str]:
    """Return a text such as "α = 0.5" for each setting."""
    return [f"{symbol_of(name)} = {text}" for name, text in formatted(values).items()]


def describe_table(name: str, value: object) -> str:
    """Return a text such as "initial from q.csv" for a method's own values or policy."""
    return f"{name} from {value.name if isinstance(value, Path) else 'a table'}"


def symbol_of(name: str) -> str:
    """Return a parameter's Greek letter if that is well known, or else its name in words."""
    greek = name in ("alpha", "gamma", "epsilon", "lambda", "sigma")
    return PARAMETERS[name].symbol if greek else name.replace("_", " ")


def parse_sweep(name: str, sweep: str | Iterable[object]) -> tuple[str, tuple[Any, ...]]:
    """Return the parameter's name and its values, from a list or from "0.1 to 1 by 0.1"."""
    parameter = parameter_called(name)
    if isinstance(sweep, str):
        match = re.fullmatch(r"\s*(\S+)\s+to\s+(\S+)\s+by\s+(\S+)\s*", sweep, re.I)
        sweep = _expand_range(parameter, *match.groups()) if match else _split_list(sweep)
    elif not np.iterable(sweep):
        sweep = [sweep]
    typed = list(sweep)
    if not 1 <= len(typed) <= MAX_SWEEP_VALUES:
        raise InputError(f"A sweep has 1 to {MAX_SWEEP_VALUES} values, not {len(typed):,}.")
    values = tuple(map(parameter.parse, typed))
    if len(set(values)) < len(values):
        raise InputError(f"The sweep of {parameter.name} has a value twice.")
    if isinstance(parameter, Number):
        with contextlib.suppress(TypeError):  # 1/N cannot be sorted among numbers
            values = tuple(sorted(values))
    return parameter.name, values


def sweep_text(name: str, values: Iterable[Any]) -> str:
    """Return a sweep's values as text that `parse_sweep` reads back."""
    texts = list(map(PARAMETERS[name].format, values))
    separator = "; " if re.search(r"[\s,]", "".join(texts)) else ", "
    return separator.join(texts)


def _split_list(text: str) -> list[str]:
    """Split at semicolons if there are any, or else at spaces, or else at commas."""
    text = text.strip("[] ,;")
    if not text:
        return []
    if ";" in text:
        return re.split(r"\s*;\s*", text)
    if re.search(r"\s", text):
        return re.split(r",?\s+", text)
    return text.split(",")


def _expand_range(parameter: Parameter, *ends_and_step: str) -> list[float]:
    """Return the values from first to last by step, rounded so that 0.1 + 0.2 gives 0.3."""
    if not isinstance(parameter, Number):
        raise InputError(f"{parameter.name} is not a number, so list its values.")
    number = Number(name=parameter.name, title="", help="", default=0, low=-1e9, high=1e9)
    first, last, step = map(number.parse, ends_and_step)
    if not (step and 0 <= (last - first) / step < MAX_SWEEP_VALUES):
        raise InputError(f"A sweep has 1 to {MAX_SWEEP_VALUES} values, and these steps do not.")
    count = int((last - first) / step + 1e-9) + 1
    return [float(f"{round(first + i * step, 14):.12g}") for i in range(count)]

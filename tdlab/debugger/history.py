"""The history of one value: the updates and events that made it what it is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, overload

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import ValueRef
from tdlab.debugger.scan import EPISODE_TRUNCATED, TYPED_BY_USER, Moment, Scan
from tdlab.engine.watchpoint import ENTRY
from tdlab.explain.components import component_of, incremented_component, is_action_value
from tdlab.explain.number_format import NOISE, numeral
from tdlab.timeline.future import TimelineFuture
from tdlab.timeline.timeline import Timeline

MAX_LISTED = 1_000_000
MAX_LARGEST = 200
MAX_PRINTED = 20
# A change matters if it is at least this fraction of the largest one.
LEAST_IMPORTANT = 0.05
FIRST_LOCATED = 20  # of the largest changes, so many get their states before the others
# The curve of changes too old to be listed is drawn from a sample of them.
SAMPLES_PER_SLICE = 32
MAX_SAMPLES = 4096
UNFINISHED = 0.999  # the progress to report while the last entries are still to be listed

NO_UPDATE = -1
TYPED = "typed"
MINIBATCH = "minibatch"
EVENT_SOURCES = {TYPED_BY_USER: TYPED, EPISODE_TRUNCATED: "episode cut off"}


class Cause(NamedTuple):
    """One change of a value.

    If an event or a recorded program made it, `target`, `error` and `alpha` are NaN. If an
    increment made it, `target` is NaN, `error` is the product of the increment's factors, and
    `alpha` is its step size. If a minibatch made it, `target`, `error` and `share` are NaN.
    """

    step: int
    update: int  # its index among the step's updates, or NO_UPDATE for an event
    source: str  # the name of the value that the update was for, or one of EVENT_SOURCES
    target: float
    error: float
    alpha: float
    share: float  # of α δ that came to this value: a trace, 1, or the overlap of features
    old: float
    new: float
    error_symbol: str = "δ"
    alpha_symbol: str = "α"

    @property
    def change(self) -> float:
        return self.new - self.old

    @property
    def is_update(self) -> bool:
        """Whether the rule made this change, and not the user or the end of an episode."""
        return self.update != NO_UPDATE

    def __str__(self) -> str:
        numbers = [
            ("target", self.target),
            (self.error_symbol, self.error),
            (self.alpha_symbol, self.alpha),
        ]
        details = [f"{symbol} {numeral(x, 4)}" for symbol, x in numbers if not math.isnan(x)]
        change = f"{numeral(self.old, 4)} → {numeral(self.new, 4)}"
        return f"step {self.step:,}: {', '.join([self.source, *details])}: {change}"


def cause_of(entry: np.void, future: TimelineFuture, learner_index: int) -> Cause:
    """Convert an entry of a watchpoint's log."""
    step, index, key, column, *numbers = entry.tolist()
    if key in EVENT_SOURCES:
        return Cause(step, NO_UPDATE, EVENT_SOURCES[key], *numbers)
    config = future.group_config_at(step - 1).configs[learner_index]
    cause = Cause(step, index, _source_name(config, key, column), *numbers)
    if config.method.is_recorded:
        return cause._replace(target=math.nan, error=math.nan, alpha=math.nan)
    if config.method.learns_from_minibatches:  # all its samples have made the change together
        return cause._replace(source=MINIBATCH, target=math.nan, error=math.nan, share=math.nan)
    if config.approximate:
        # With linear features this is φ(S)·φ(s), or φ(s)·e with traces.
        push = cause.alpha * cause.error
        cause = cause._replace(share=cause.change / push if push else 0.0)
    if symbol := config.method.words(config.settings, config.approximate).get("step_size"):
        cause = cause._replace(alpha_symbol=symbol)  # such as α ρ
    component = incremented_component(config, column)
    if index > 0 and (updated := component_of(config, column)):  # a correction never comes first
        component = component or updated.correction
    if component:
        return cause._replace(
            target=math.nan,
            error_symbol=" × ".join(component.factors),
            alpha_symbol=component.step_size,
        )
    if component := component_of(config, column):
        return cause._replace(alpha_symbol=component.step_size)
    return cause


def _source_name(config: RunConfig, key: int, column: int) -> str:
    if config.world.is_finite:
        return ValueRef.at(config, (key,), column).name_in(config)
    # The key of a continuous state has long since been reused, so only a replay finds the state.
    if is_action_value(config, column):
        return config.world.action_names[column % config.columns]
    component = component_of(config, column)
    return component.name if component else "V"


@dataclass(frozen=True, eq=False)
class History(Sequence[Cause]):
    """The changes of a value, oldest first. `start` plus those changes is `value`."""

    name: str
    value: float
    future: TimelineFuture
    learner_index: int
    # These three are arrays of a watchpoint's ENTRY.
    entries: np.ndarray  # only the newest, if there are very many
    largest_entries: np.ndarray  # those that changed the value most, the largest first
    sampled_entries: np.ndarray  # spread over all of the past
    total: int = 0  # the number of changes, listed or not
    searched: float = 0.0  # the fraction of the past that has been searched
    total_change: float = 0.0  # the sum of the changes, listed or not
    # In a continuous world, what the largest changes' updates were for, by (step, update).
    sources: Mapping[tuple[int, int], str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.entries)

    @overload
    def __getitem__(self, index: int) -> Cause: ...

    @overload
    def __getitem__(self, index: slice) -> list[Cause]: ...

    def __getitem__(self, index: int | slice) -> Cause | list[Cause]:
        if isinstance(index, slice):
            return self._causes(self.entries[index])
        return self.cause_at(self.entries[index])

    def cause_at(self, entry: np.void) -> Cause:
        """Convert one element of this history's arrays."""
        cause = cause_of(entry, self.future, self.learner_index)
        return cause._replace(source=self.sources.get((cause.step, cause.update), cause.source))

    def _causes(self, entries: np.ndarray) -> list[Cause]:
        return [self.cause_at(entry) for entry in entries]

    @property
    def start(self) -> float:
        """The value before the first listed change."""
        return float(self.entries[0]["old"]) if len(self) else self.value

    @property
    def largest(self) -> list[Cause]:
        """The changes that moved the value most, from all of the past."""
        return self._causes(self.largest_entries)

    def important_entries(self, also: Sequence[int] = ()) -> np.ndarray:
        """Return the changes that mattered, newest first, with those of the steps in `also`."""
        first_listed = self.entries[0]["step"] if len(self) else 0
        earlier = self.largest_entries[self.largest_entries["step"] < first_listed]
        known = np.concatenate([np.sort(earlier, order=["step", "index"]), self.entries])
        sizes = _sizes(known)
        matters = (sizes >= LEAST_IMPORTANT * sizes.max(initial=0)) & (sizes >= NOISE)
        return known[matters | np.isin(known["step"], also)][::-1]

    @property
    def curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The steps of the changes, and the value after each. Unlisted ones are only sampled."""
        first_listed = self.entries[0]["step"] if len(self) else 0
        earlier = self.sampled_entries[self.sampled_entries["step"] < first_listed]
        points = np.concatenate([earlier, self.entries])
        return points["step"], points["new"]

    def __str__(self) -> str:
        printed = self[-MAX_PRINTED:]
        lines = [f"{self.name} = {numeral(self.value, 4)}, after {self.total:,} updates"]
        if self.total > len(printed):
            lines.append(f"… {self.total - len(printed):,} earlier ones")
        lines += map(str, printed)
        return "\n".join(lines)

    __repr__ = __str__


def histories(
    timeline: Timeline,
    learner_index: int,
    value_ref: ValueRef,
    moment: Moment,
    value: float,
    max_listed: int = MAX_LISTED,
) -> Iterator[History]:
    """Search the past, and yield the history so far after each slice. The last one is complete."""
    name = value_ref.name_in(timeline.learners[learner_index].config)
    listed = largest = sampled = np.zeros(0, ENTRY)
    future = replace(timeline.future)  # a copy, which later events leave alone
    history = History(name, value, future, learner_index, listed, largest, sampled)
    total, total_change = 0, 0.0
    is_finite = timeline.learners[learner_index].config.world.is_finite
    # An interval's slices come oldest first, so none can be listed until the interval ends.
    slices: list[np.ndarray] = []
    scan = Scan(timeline, learner_index, value_ref)
    for entries, progress, ends_interval in scan.back_from(moment):
        if len(entries):
            total += len(entries)
            total_change += float(np.sum(entries["new"] - entries["old"]))
            largest = _merge_largest(largest, entries)
            sampled = _merge_samples(sampled, entries, moment.step)
        if len(listed) < max_listed:
            slices.append(entries)
            while sum(map(len, slices[1:])) >= max_listed:
                del slices[0]
        if ends_interval:
            if slices:
                listed = np.concatenate([*slices, listed])[-max_listed:]
                slices = []
            history = replace(
                history,
                entries=listed,
                largest_entries=largest,
                sampled_entries=sampled,
                total=total,
                total_change=total_change,
            )
        if progress >= 1 and not (ends_interval and is_finite):
            progress = UNFINISHED
        yield replace(history, searched=progress)
    if not (is_finite or timeline.learners[learner_index].config.method.learns_from_minibatches):
        for batch in np.split(history.largest_entries, [FIRST_LOCATED]):
            for key, source in _replayed_sources(timeline, learner_index, batch):
                history = replace(history, sources={**history.sources, key: source})
                yield replace(history, searched=UNFINISHED)
    yield replace(history, searched=1.0)


def _replayed_sources(
    timeline: Timeline, learner_index: int, entries: np.ndarray
) -> Iterator[tuple[tuple[int, int], str]]:
    """Name the value that each update was for. In order of time, one replay finds them all."""
    for step, index in sorted(entries[entries["key"] >= 0][["step", "index"]].tolist()):
        _, config, record = timeline.recorded(step, learner_index)
        update = record.updates[index]
        yield (step, index), ValueRef.at(config, update.state, update.action).name_in(config)


def _sizes(entries: np.ndarray) -> np.ndarray:
    return np.abs(entries["new"] - entries["old"])


def _merge_largest(largest: np.ndarray, entries: np.ndarray) -> np.ndarray:
    threshold = _sizes(largest[-1]) if len(largest) == MAX_LARGEST else 0.0
    merged = np.concatenate([largest, entries[_sizes(entries) > threshold]])
    return merged[np.argsort(-_sizes(merged), kind="stable")[:MAX_LARGEST]]


def _merge_samples(sampled: np.ndarray, entries: np.ndarray, steps: int) -> np.ndarray:
    """Add a few of the entries. Keep one at most in each of MAX_SAMPLES bins of time, in order."""
    stride = len(entries) // SAMPLES_PER_SLICE + 1
    merged = np.concatenate([entries[::-stride], sampled])
    bins = merged["step"] // (steps // MAX_SAMPLES + 1)
    _, first_in_bin = np.unique(bins, return_index=True)
    return merged[first_in_bin]

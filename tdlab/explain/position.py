"""The debugger's position within a step: one of its updates, and one line of pseudocode."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from tdlab.config.run_config import RunConfig
from tdlab.explain.components import increment_of
from tdlab.explain.minibatch import CLOSING_PARTS, is_sample
from tdlab.explain.planning import BOOKKEEPING_PARTS, PLANNING_PARTS, is_planned
from tdlab.explain.pseudocode import HEADING_PARTS, UPDATE_PARTS, increment_parts, is_skipped
from tdlab.explain.sweeps import IMPROVEMENT_PARTS, is_improvement
from tdlab.tape.record import StepRecord, Update

# The units by which the debugger steps.
LINE = "line"
UPDATE = "update"
STEP = "step"
EPISODE = "episode"
UNITS = (LINE, UPDATE, STEP, EPISODE)

LAST_UPDATE = -1


@dataclass(frozen=True)
class Position:
    """How much of a step is shown. The kernel has always finished the whole step."""

    number: int  # of the step, from 1
    config: RunConfig
    record: StepRecord
    index: int = LAST_UPDATE  # of the update that is shown, among the step's
    line: int | None = None  # the last line that has run; None once the whole update has
    planning_is_done: bool = False  # the update from the real move is shown, but all are written

    # Where it is

    @property
    def update(self) -> Update | None:
        """The update that is shown, or None if the step made none."""
        return self.record.updates[self.index] if self.record.updates else None

    @property
    def update_number(self) -> int:
        """The number of that update within the step, from 1; or 0 if there is none."""
        return self.index + 1 if self.index >= 0 else len(self.record.updates)

    @property
    def updates_written(self) -> int:
        """How many of the step's updates have been written so far."""
        if self.planning_is_done or (is_sample(self.update) and self.has("write")):
            return len(self.record.updates)
        if self.update is not None and not self.has("write"):
            return self.updates_before
        return self.update_number

    @property
    def updates_before(self) -> int:
        """How many updates had been written when this one's target was built."""
        return 0 if is_sample(self.update) else max(0, self.update_number - 1)

    @property
    def is_over(self) -> bool:
        """Whether everything that the step does has been shown."""
        return (
            self.updates_written == len(self.record.updates)
            and self.has("act")
            and self.has("choose next")
        )

    @property
    def current_line(self) -> int:
        """The line to highlight. For a whole update, that is its last line of substance."""
        if self.line is not None:
            return self.line
        minor_parts = "advance", "sweep", "copy", *BOOKKEEPING_PARTS
        lines = (line for line, part in self._stops.items() if part not in minor_parts)
        return max(lines, default=0)

    def has(self, part: str) -> bool:
        """Return whether every line of this part has run. That is so if there are none."""
        if self.line is None:
            return True
        if part == "write" and is_sample(self.update) and part not in self._stops.values():
            return False  # it comes after the minibatch's last sample
        return all(line <= self.line for line, each in self._stops.items() if each == part)

    @cached_property
    def _stops(self) -> dict[int, str]:
        """The lines on which the debugger stops for this update, in order, with their parts.

        The transition goes with the step's first update, and S ← S′ with its last.
        """
        update_parts = self._update_parts()
        other_updates = {*UPDATE_PARTS, *increment_parts(self.config)}
        is_first = self.update_number <= 1
        is_last = self.update_number == len(self.record.updates)
        stops = {}
        for line, (part, _) in enumerate(self.config.method.pseudocode):
            if part in HEADING_PARTS or is_skipped(part, self.config, self.record, self.update):
                continue
            if part in update_parts:
                stops[line] = update_parts[part]
            elif part in CLOSING_PARTS:
                if is_last:
                    stops[line] = CLOSING_PARTS[part]
            elif part not in other_updates and (is_last if part == "advance" else is_first):
                stops[line] = part
        return stops

    def _update_parts(self) -> dict[str, str]:
        """Map the parts that this update runs to what they count as. An increment is one write."""
        if is_improvement(self.update):
            return IMPROVEMENT_PARTS
        if is_planned(self.update):
            return PLANNING_PARTS
        component = self.update and increment_of(self.config, self.update)
        if not component:
            return {part: part for part in UPDATE_PARTS}
        has_own_line = any(part == component.name for part, _ in self.config.method.pseudocode)
        return {component.name if has_own_line else "write": "write"}

    # Other positions in the same step

    def at(self, index: int, line: int | None = None) -> Self:
        """Return the position at another update and line."""
        return replace(self, index=index, line=line, planning_is_done=False)

    @property
    def summary(self) -> Self:
        """The position that stands for the whole step: its last update, or the one from the real
        move if planning updates follow that, or the first sample of a minibatch."""
        updates = self.record.updates
        if is_sample(self.update):
            return self.at(0)
        if updates and is_planned(updates[-1]) and not is_planned(updates[0]):
            return replace(self.at(0), planning_is_done=True)
        return self.at(LAST_UPDATE)

    @property
    def updates(self) -> list[Self]:
        """The step, update by update."""
        return [self.at(index) for index in range(len(self.record.updates))]

    @property
    def lines(self) -> list[Self]:
        """The step, line by line."""
        return [each._at_line(line) for each in self.updates or [self] for line in each._stops]

    def just_before(self, part: str) -> Self:
        """Return the position in this update at which the lines of a part are about to run."""
        parts = [each for each, _ in self.config.method.pseudocode]
        # An increment and a recorded value have a write, but no target.
        if is_planned(self.update) and part in PLANNING_PARTS.values():
            first = min(line for line, each in self._stops.items() if each == part)
        elif is_sample(self.update) and part == "write":
            first = parts.index("descend")
        elif is_improvement(self.update):
            first = min(self._stops if part == "target" else [max(self._stops)])
        elif part in UPDATE_PARTS and not (part in self._update_parts() and part in parts):
            first = min((line for line, each in self._stops.items() if each == "write"), default=0)
        else:
            first = parts.index(part)
        return self._at_line(max((line for line in self._stops if line < first), default=0))

    def first(self, unit: str) -> Self:
        """Return where stepping forward by this unit enters the step."""
        if self._moves_by_steps(unit):
            return self.at(LAST_UPDATE)
        return self.at(0 if self.record.updates else LAST_UPDATE)._start(unit)

    def last(self, unit: str) -> Self:
        """Return where stepping back by this unit enters the step."""
        return self.at(LAST_UPDATE)._end(unit)

    def following(self, unit: str) -> Self | None:
        """Return the position one unit later, or None if that lies in the next step."""
        if self._moves_by_steps(unit) or (is_sample(self.update) and self.line is None):
            return None if self.is_over else self.at(LAST_UPDATE)
        if unit == LINE:
            later = [line for line in self._stops if line > self.current_line]
            if later:
                return self._at_line(later[0])
        elif not all(self.has(part) for part in ("act", "choose next", "write")):
            return self.at(self.index)  # finish this update first
        if self.update_number >= len(self.record.updates):
            return None
        return self.at(self.index + 1)._start(unit)

    def preceding(self, unit: str) -> Self | None:
        """Return the position one unit earlier, or None if that lies in the previous step."""
        if unit == LINE:
            earlier = [line for line in self._stops if line < self.current_line]
            if earlier:
                return self._at_line(earlier[-1])
        if self._moves_by_steps(unit) or self.update_number <= 1:
            return None
        index = self.update_number - 1
        return self.at(index - 1)._end(unit)

    def _moves_by_steps(self, unit: str) -> bool:
        """Whether a unit spans whole steps. A minibatch is one update of the weights."""
        return unit in (STEP, EPISODE) or (unit == UPDATE and is_sample(self.update))

    def _at_line(self, line: int) -> Self:
        return self.at(self.index, line)

    def _start(self, unit: str) -> Self:
        return self._at_line(min(self._stops, default=0)) if unit == LINE else self

    def _end(self, unit: str) -> Self:
        return self._at_line(max(self._stops, default=0)) if unit == LINE else self

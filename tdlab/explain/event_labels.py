"""Labels for a run's events, as the timeline marks them."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.explain.number_format import numeral
from tdlab.timeline.events import ConfigChange, ForceAction, GroupConfig, SetValue, Teleport
from tdlab.timeline.future import TimelineFuture

# The kinds of mark.
EDIT = "edit"  # the world changed, or one of its parameters, such as slip
PARAMETER = "parameter"  # a learning parameter changed
INTERVENTION = "hand"  # the user drove or dropped the agent, or typed a value
MISTAKE = "mistake"  # a recorded program made its first wrong update


class EventMark(NamedTuple):
    """One mark on the timeline."""

    step: int
    kind: str
    label: str


class _Change(NamedTuple):
    """One difference between two configurations of a learner."""

    kind: str
    name: str
    label: str


def marks_of(future: TimelineFuture, learner_index: int) -> list[EventMark]:
    """Return a mark for each event of a future.

    A slider makes many changes to one thing at one step. Only the last of those is marked.
    """
    group_config = future.initial_config
    marks: dict[Hashable, EventMark] = {}  # by the step and the thing that changed
    if (program := group_config.world.program) and program.wrong_step:
        marks[MISTAKE] = EventMark(program.wrong_step, MISTAKE, "The first wrong update")
    for event in future.events[1:]:
        config = group_config.configs[learner_index]
        step = event.step
        if isinstance(event, ConfigChange):
            pairs = zip(group_config.configs, event.group_config.configs, strict=True)
            for index, (old, new) in enumerate(pairs):
                for kind, name, label in _changes(old, new):
                    # All learners share the world, so an edit belongs to none of them.
                    prefix = "" if kind == EDIT else _learner_prefix((index,), group_config)
                    marks[step, prefix, name] = EventMark(step, kind, prefix + label)
            group_config = event.group_config
        elif isinstance(event, SetValue):
            prefix = _learner_prefix(event.learner_indices, group_config)
            label = f"{prefix}{event.value_ref.name_in(config)} set to {numeral(event.value, 4)}"
            marks[step, event.learner_indices, event.value_ref] = EventMark(
                step, INTERVENTION, label
            )
        elif isinstance(event, Teleport):
            state = config.world.state_at(event.location)
            if state is not None:
                prefix = _learner_prefix(event.learner_indices, group_config)
                label = f"{prefix}Dropped on {config.world.name_state(state)}"
                marks[step, event.learner_indices, "drop"] = EventMark(step, INTERVENTION, label)
        elif isinstance(event, ForceAction):
            marks[step + 1, "drive"] = EventMark(step + 1, INTERVENTION, "Driven by you")
    for step, label in _scheduled_changes(future):
        marks[step, "scheduled"] = EventMark(step, EDIT, label)
    return sorted(marks.values(), key=lambda mark: mark.step)


def _scheduled_changes(future: TimelineFuture) -> Iterator[tuple[int, str]]:
    """Yield the step and the label of each scheduled change that happens in a future."""
    worlds = [each.group_config.world for each in future.events if isinstance(each, ConfigChange)]
    for step in {step for world in worlds for step in world.change_steps}:
        if step in future.group_config_at(step - 1).world.change_steps:
            yield step, "The world changes, as scheduled"


def _learner_prefix(learner_indices: tuple[int, ...], group_config: GroupConfig) -> str:
    """Return "Learner 2: " or the like, or "" if the event is for all learners."""
    if not 0 < len(learner_indices) < len(group_config.configs):
        return ""
    numbers = ", ".join(str(learner_index + 1) for learner_index in learner_indices)
    return f"Learner {numbers}: "


def _changes(old: RunConfig, new: RunConfig) -> Iterator[_Change]:
    old_rules = old.world.rules
    changed_rules = {
        name: value for name, value in new.world.rules.items() if old_rules.get(name) != value
    }
    for name, value in changed_rules.items():
        rule = catalogue.RULES[name]
        yield _Change(EDIT, name, f"{rule.title}: {rule.format(value)}")
    if new.world is not old.world and not changed_rules:
        yield _Change(EDIT, "world", "World edited")
    for name, value in new.settings.items():
        if old.settings.get(name, value) != value:
            parameter = new.parameters[name]
            label = f"{parameter.symbol or parameter.title} = {parameter.format(value)}"
            yield _Change(PARAMETER, name, label)

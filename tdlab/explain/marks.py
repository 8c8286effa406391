"""A run's events in words."""

from collections.abc import Iterator
from typing import NamedTuple

from tdlab.core import catalogue
from tdlab.engine.events import Change, Drop, Lineup, Overwrite, Steer
from tdlab.engine.future import Future
from tdlab.engine.setup import Setup
from tdlab.engine.spot import state_at
from tdlab.explain.numerals import numeral

EDIT, PARAMETER, HAND = "edit", "parameter", "hand"


class EventMark(NamedTuple):
    step: int
    kind: str
    words: str


def marks_of(future: Future, who: int) -> list[EventMark]:
    """Of several changes to one thing at one step, as a slider makes them, the last."""
    lineup, marks = future.events[0].lineup, dict[tuple, EventMark]()  # type: ignore[attr-defined]
    for event in future.events[1:]:
        setup, step = lineup.setups[who], event.step
        if isinstance(event, Change):
            for index, pair in enumerate(zip(lineup.setups, event.lineup.setups, strict=True)):
                for kind, name, words in _differences(*pair):
                    whose = _whose((index,), lineup) * (kind != EDIT)
                    marks[step, whose, name] = EventMark(step, kind, whose + words)
            lineup = event.lineup
        elif isinstance(event, Overwrite):
            words = f"{event.spot.name_in(setup)} set to {numeral(event.value, 4)}"
            marks[step, event.whom, event.spot] = EventMark(
                step, HAND, _whose(event.whom, lineup) + words
            )
        elif isinstance(event, Drop) and (state := state_at(setup.world, event.place)):
            words = f"{_whose(event.whom, lineup)}Dropped on {setup.world.name_state(state)}"
            marks[step, event.whom, "drop"] = EventMark(step, HAND, words)
        elif isinstance(event, Steer):
            marks[step + 1, "steer"] = EventMark(step + 1, HAND, "Driven by you")
    return list(marks.values())


def _whose(whom: tuple[int, ...], lineup: Lineup) -> str:
    named = ", ".join(str(who + 1) for who in whom)
    return f"Learner {named}: " * (0 < len(whom) < len(lineup.setups))


def _differences(old: Setup, new: Setup) -> Iterator[tuple[str, str, str]]:
    rules = {name: x for name, x in new.world.rules.items() if old.world.rules.get(name) != x}
    for name, value in rules.items():
        yield EDIT, name, f"{catalogue.RULES[name].title}: {catalogue.RULES[name].format(value)}"
    if new.world is not old.world and not rules:
        yield EDIT, "world", "World edited"
    for name, value in new.settings.items():
        if old.settings.get(name, value) != value:
            parameter = new.parameters[name]
            yield (
                PARAMETER,
                name,
                f"{parameter.symbol or parameter.title} = {parameter.format(value)}",
            )

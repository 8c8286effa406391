"""A run's set-up and futures as text: all that it takes to replay it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.engine.events import Adopt, Change, Lineup
from tdlab.engine.future import Future
from tdlab.engine.timeline import Timeline
from tdlab.files import casting
from tdlab.files.fields import Field, field_text, heading, read_fields

COUNT = catalogue.count("A count")


class Story(NamedTuple):
    lineup: Lineup  # at the saved step
    step: int
    who: int
    futures: list[Future]  # none if they can no longer be read
    present: int


def story_text(timeline: Timeline, who: int) -> str:
    present = timeline.futures.index(timeline.future)
    lines = [heading("run"), f"step: {timeline.step}", f"focus: {who + 1}", f"present: {present}"]
    lines += casting.lineup_lines(timeline.lineup, timeline.lineup.world, {})
    lines += [
        field_text("future", "\n".join(_future_lines(each, timeline))) for each in timeline.futures
    ]
    return "\n".join([*lines, ""])


def _future_lines(future: Future, timeline: Timeline) -> Iterator[str]:
    first, *events = future.events
    assert isinstance(first, Change)
    world = None if first.lineup.world is timeline.lineup.world else first.lineup.world
    yield f"{future.parted} {future.end}"
    yield from casting.lineup_lines(first.lineup, world, {})
    told = casting.event_lines(
        [each for each in events if not isinstance(each, Adopt)], first.lineup
    )
    yield field_text("events", "\n".join(["", *told]))


def read_story(text: str, source: str, folder: Path) -> Story:
    fields = read_fields(text, source, "run")
    named = {field.name: field for field in fields}
    lineup = casting.lineup_of(fields, folder)[0]
    step, present = (int(COUNT.parse(named[name].value)) for name in ("step", "present"))
    who, futures = casting.learner_called(named["focus"].value, lineup), []
    with contextlib.suppress(InputError):
        futures = [_future(field, lineup, folder) for field in fields if field.name == "future"]
    return Story(lineup, step, who, futures if present < len(futures) else [], present)


def _future(field: Field, now: Lineup, folder: Path) -> Future:
    (parted, end), inner = map(COUNT.parse, field.value.split()), field.inner
    lineup = casting.lineup_of(inner, folder, now.world)[0]
    if len(lineup.setups) != len(now.setups):
        raise InputError("A future has other learners than the run.")
    events = [
        e
        for each in inner
        if each.name == "events"
        for e in casting.events_of(each.inner, lineup, folder)
    ]
    return Future((Change(0, lineup), *events), int(parted), int(end))

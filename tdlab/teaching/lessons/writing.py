"""Writes the present moment of a run as a page of a lesson."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tdlab.config.value_ref import ValueRef
from tdlab.experiments.study import Study
from tdlab.experiments.study_file import study_lines
from tdlab.io.disk import read_text, write_text
from tdlab.io.references import value_ref_text
from tdlab.io.runs import events_format
from tdlab.io.text.fields import TextField, field_text, heading, version_of
from tdlab.teaching.lessons.facts import FACT
from tdlab.teaching.lessons.format_1 import figure_lines
from tdlab.teaching.lessons.reading import VERSION, parse_lesson
from tdlab.timeline.events import ConfigChange, Event
from tdlab.worlds.world import World

FORMAT_1_NAMES = {"caption": "text"}


def page_text(
    texts: Mapping[str, str],
    world: tuple[str | World, Mapping[str, Any]],
    events: Sequence[Event],
    step: int,
    learner_index: int,
    panels: Mapping[str, list[str]],
    value_ref: ValueRef | None,
    study: Study | None,
    version: int = VERSION,
) -> str:
    """Return the text of a page that opens at this step of a run, in a version of the format.

    `texts` maps field names to text, and begins with "page", the title. `world` is a world, or a
    built-in one's name, with its options. `events` begins with the one that configured the run.
    """
    initial_event, *later_events = events
    assert isinstance(initial_event, ConfigChange)
    group_config = initial_event.group_config
    lines = []
    for name, text in texts.items():
        if version == 1:
            name, text = FORMAT_1_NAMES.get(name, name), FACT.sub(r"{\1}", text)
        if text.strip() or name == "page":
            lines.append(field_text(name, text.strip()))
    for panel, switches in panels.items():
        lines.append(f"show: {' / '.join([panel, *switches])}")
    if version > 1:
        focus = TextField("focus", str(learner_index + 1), [], 0, "")
        for figure in figure_lines([focus], group_config, dict(panels)):
            lines.append(field_text("figure", "\n".join([figure.value, *figure.more])))
    lines.append(f"at: {step} steps")
    if learner_index > 0:
        lines.append(f"focus: {learner_index + 1}")
    if value_ref:
        lines.append(f"pick: {value_ref_text(value_ref)}")
    lines += events_format.group_config_lines(group_config, *world)
    if later_events:
        event_lines = events_format.event_lines(later_events, group_config)
        lines.append(field_text("events", "\n".join(["", *event_lines])))
    if study:
        lines.append(field_text("study", "\n" + study_lines(study)))
    return "\n".join(lines) + "\n"


def version_for(path: Path) -> int:
    """Return the version of the format that a page must have to be added to a file."""
    return (path.exists() and version_of(read_text(path), "lesson")) or VERSION


def add_page(path: Path, page: str) -> None:
    """Append a page's text to the lesson in a file, or start a new lesson with it."""
    if path.exists():
        existing = read_text(path).rstrip()
    else:
        existing = f"{heading('lesson', VERSION)}\ntitle: {path.stem}"
    text = f"{existing}\n\n{page}"
    parse_lesson(text, str(path), path.parent)  # A lesson that would not open is never written.
    write_text(path, text)

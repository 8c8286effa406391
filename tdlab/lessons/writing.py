"""A moment of a run as a lesson's page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tdlab.engine.events import Change, Event
from tdlab.engine.spot import Spot
from tdlab.experiments.study import Study
from tdlab.experiments.study_file import study_lines
from tdlab.files import casting
from tdlab.files.disk import read_text, write_text
from tdlab.files.fields import field_text, heading
from tdlab.files.mentions import spot_mention
from tdlab.lessons.reading import parse_lesson
from tdlab.worlds.world import World


def page_text(
    words: Mapping[str, str],
    world: tuple[str | World, Mapping[str, Any]],
    events: Sequence[Event],
    step: int,
    who: int,
    shown: Mapping[str, Sequence[str]],
    spot: Spot | None,
    study: Study | None,
) -> str:
    """`words` begins with the page's title, and `events` with the Change that set the run up."""
    first, *later = events
    assert isinstance(first, Change)
    lines = [
        field_text(name, text.strip())
        for name, text in words.items()
        if text.strip() or name == "page"
    ]
    lines += [f"show: {' / '.join([name, *switches])}" for name, switches in shown.items()]
    lines += [f"at: {step} steps", *[f"focus: {who + 1}"] * bool(who)]
    lines += [f"pick: {spot_mention(spot)}"] if spot else []
    lines += casting.lineup_lines(first.lineup, *world)
    if later:
        lines.append(
            field_text("events", "\n".join(["", *casting.event_lines(later, first.lineup)]))
        )
    if study:
        lines.append(field_text("study", "\n" + study_lines(study)))
    return "\n".join(lines) + "\n"


def add_page(path: Path, page: str) -> None:
    """To the end of the lesson in this file, or as a new one."""
    before = (
        read_text(path).rstrip() if path.exists() else f"{heading('lesson')}\ntitle: {path.stem}"
    )
    parse_lesson(text := f"{before}\n\n{page}", str(path), path.parent)
    write_text(path, text)

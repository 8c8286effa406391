"""Writes a stretch of the past to a file."""

from pathlib import Path

from tdlab.core.errors import InputError
from tdlab.engine.playhead import Goal
from tdlab.engine.timeline import Timeline
from tdlab.files.disk import write_csv
from tdlab.files.trace_table import HEADING, trace_rows
from tdlab.inquiry.tasks import Task

MOST_STEPS = 1_000_000  # about as many rows as a spreadsheet holds


def export_trace(timeline: Timeline, who: int, path: Path, first: int, last: int) -> Task[None]:
    if last - first >= MOST_STEPS:
        raise InputError(f"A trace holds at most {MOST_STEPS:,} steps, not {last - first + 1:,}.")
    head, rows = timeline.playhead(saves=False), [HEADING]
    yield from head.travel(Goal(first - 1))
    for step in range(first, last + 1):
        episode = head.team.learners[who].count("episodes") + 1
        rows += trace_rows(head.record_step()[who], episode)  # type: ignore[arg-type]
        yield (step - first) / (last - first + 1)
    write_csv(path, rows)

"""Works out what a name, a file or pasted text holds, and reads it."""

from pathlib import Path
from typing import NamedTuple

from tdlab.core.notices import report_note
from tdlab.experiments.study import Study
from tdlab.experiments.study_file import parse_study
from tdlab.io import formats, resolve
from tdlab.io.disk import decoded, read_bytes
from tdlab.io.episodes.log_columns import Assignments
from tdlab.io.maps.legend_choice import legend_for
from tdlab.io.maps.legends import Legend
from tdlab.io.maps.symbol_grid import SymbolGrid
from tdlab.io.runs import saved_run
from tdlab.io.runs.saved_run import Loaded
from tdlab.io.worlds.gym_reader import gym_name
from tdlab.teaching.lessons.lesson import Lesson
from tdlab.teaching.lessons.reading import parse_lesson
from tdlab.ui.session.document import Document, built_in_document, digest_of


class ForeignMap(NamedTuple):
    """A map from another program. The user has yet to confirm what its symbols mean."""

    symbols: SymbolGrid
    title: str
    legend: Legend | None


Openable = Document | Study | Lesson | ForeignMap | Loaded


def opened(source: str | Path, legend: str | None = None, columns: Assignments = None) -> Openable:
    """Read a built-in world, a Gymnasium environment or a file, such as a map or a log."""
    if name := resolve.built_in_name(source):
        return built_in_document(name)
    if gym_name(source):
        world = resolve.find_world(source)
        if world.why_no_model:
            report_note(f"{world.title} has no exact values. {world.why_no_model}")
        return Document(world.title, world, world)
    path = resolve.world_path(source)
    if saved_run.is_saved_run(path):
        return saved_run.load_run(path)
    return parse_content(read_bytes(path), path, legend, columns=columns)


def parse_content(
    content: bytes,
    path: Path,
    legend: str | None = None,
    on_disk: bool = True,
    columns: Assignments = None,
) -> Openable:
    """Parse anything but a saved run. If it is not `on_disk`, `path` only gives it a name."""
    kind = formats.declared_kind(content, path)
    if kind == "study":
        return parse_study(decoded(content, path), str(path), path.parent)
    if kind == "lesson":
        return parse_lesson(decoded(content, path), str(path), path.parent, path)
    parsed = formats.parse_world_or_map(content, path, legend, columns)
    if isinstance(parsed, SymbolGrid):
        legend = formats.map_legend(legend)
        return ForeignMap(parsed, path.stem, legend_for(parsed, legend) if legend else None)
    document = Document(parsed.title, parsed, saved=parsed if on_disk else None)
    if on_disk and kind == "world":  # Saving must not overwrite a log or a list of episodes.
        document.path = path.resolve()
        document.file_digest = digest_of(content)
    return document

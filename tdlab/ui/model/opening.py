"""Whatever a name or a file holds."""

from pathlib import Path

from tdlab.experiments.study import Study
from tdlab.experiments.study_file import read_study
from tdlab.files import library
from tdlab.files.disk import read_text
from tdlab.files.fields import kind_of
from tdlab.lessons.lesson import Lesson
from tdlab.lessons.reading import find_lesson
from tdlab.ui.model.document import Document, named_document

Opened = Document | Study | Lesson


def opened(source: str | Path) -> Opened:
    if not library.built_in_name(source):
        path = library.world_path(source)
        kind = path.suffix.lower()[1:]
        kind = kind if kind in ("study", "lesson") else kind_of(read_text(path))
        if kind in ("study", "lesson"):
            return read_study(path) if kind == "study" else find_lesson(path)
    return named_document(source)

"""Lists the built-in lessons without parsing their pages, so that `tdlab list` needs no numpy."""

import re
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

SUFFIX = ".lesson"
FOLDER = files("tdlab.resources") / "lessons"
FILE_NAME = re.compile(rf"\d+-(?P<name>.+){re.escape(SUFFIX)}")
HEADER_LINE = re.compile(r"^(title|lecture): (.*)", re.MULTILINE)


class LessonEntry(NamedTuple):
    """A built-in lesson, as a list of lessons shows it."""

    title: str
    lecture: str
    file: Traversable


@cache
def lessons() -> dict[str, LessonEntry]:
    """Return the built-in lessons by name, in the order of the lectures' slides."""
    entries = {}
    for file in sorted(FOLDER.iterdir(), key=lambda file: file.name):
        match = FILE_NAME.fullmatch(file.name)
        if match:
            header = dict(HEADER_LINE.findall(file.read_text("utf-8").partition("\npage:")[0]))
            entries[match["name"]] = LessonEntry(header["title"], header["lecture"], file)
    return entries

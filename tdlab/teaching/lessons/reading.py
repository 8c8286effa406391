"""Parses a lesson's text into its pages. Nothing in a lesson is ever run as code."""

import os
from pathlib import Path

from tdlab.core.errors import InputError, unknown
from tdlab.core.notices import report_skipped
from tdlab.core.parameter import Switch
from tdlab.core.registry import plain_name
from tdlab.explain.notation import NOTATIONS
from tdlab.io.disk import confined_to, read_text
from tdlab.io.text.fields import (
    TextField,
    check_field_count,
    once_each,
    read_fields,
    report_indented_fields,
    version_of,
)
from tdlab.teaching.lessons import format_1
from tdlab.teaching.lessons.figures.page_figure import one_of
from tdlab.teaching.lessons.index import FOLDER, lessons
from tdlab.teaching.lessons.lesson import Lesson
from tdlab.teaching.lessons.pages import ALL_FIELDS, parse_format_1_page, parse_page

VERSION = 2
MAX_PAGES = 200
HEADER_FIELDS = ("title", "lecture", "notation")  # Only the list of lessons reads the lecture.
MAIN = Switch(name="main", title="", help="", default=False)


def find_lesson(source: str | os.PathLike[str]) -> Lesson:
    """Return the built-in lesson of this name, or else the lesson in this file."""
    if isinstance(source, str):
        name = plain_name(source)
        if name in lessons():
            return parse_lesson(lessons()[name].file.read_text("utf-8"), name, Path(str(FOLDER)))
    path = Path(source)
    if not path.suffix and not os.path.lexists(path):
        raise unknown("lesson", str(source), lessons())
    return parse_lesson(read_text(path), str(path), path.parent, path)


def parse_lesson(text: str, source: str, folder: Path, path: Path | None = None) -> Lesson:
    """Parse a lesson. `source` names it in errors, and the files that it names are in `folder`.

    The fields before the first page are defaults for every page.
    """
    check_field_count(text, source, "page", MAX_PAGES)
    # Text that is pasted from a web page may have only no-break spaces, and could then not wrap.
    plain_text = text.replace("\N{NO-BREAK SPACE}", " ")
    header: list[TextField] = []
    defaults: list[TextField] = []
    sections: list[list[TextField]] = []  # each is a "page" field and then that page's fields
    for field in read_fields(plain_text, source, "lesson", ALL_FIELDS, VERSION):
        if field.name == "page":
            sections.append([field, *field.inner])
        elif sections:
            sections[-1].append(field)
        else:
            (header if field.name in HEADER_FIELDS else defaults).append(field)
    if not 1 <= len(sections) <= MAX_PAGES:
        raise InputError(
            f"{source} must have 1 to {MAX_PAGES} pages, each from a line “page: Its title”."
        )
    once_each(header, repeatable=("lecture",))
    report_indented_fields(header, ALL_FIELDS)
    _report_unused_defaults(defaults, sections)

    is_format_1 = version_of(text, "lesson") == 1
    parse = parse_format_1_page if is_format_1 else parse_page
    marks_main_page = format_1.marks_the_figure if is_format_1 else _marks_main_page
    pages = []
    main_page = 0
    for index, (page_field, *own_fields) in enumerate(sections):
        own_names = {field.name for field in own_fields}
        inherited = [field for field in defaults if field.name not in own_names]
        if any(map(marks_main_page, own_fields)):
            main_page = index
        with page_field.blamed(), confined_to(folder):
            pages.append(parse(page_field, inherited + own_fields, folder))
    title = next((field.prose for field in header if field.name == "title"), Path(source).stem)
    return Lesson(title, tuple(pages), main_page, _notation_in(header), text, path)


def _notation_in(header: list[TextField]) -> str:
    for field in header:
        if field.name == "notation":
            with field.blamed():
                return one_of("notation", field.prose, NOTATIONS)
    return ""


def _marks_main_page(field: TextField) -> bool:
    with field.blamed():
        return field.name == "main" and MAIN.parse(field.prose or "yes")


def _report_unused_defaults(defaults: list[TextField], sections: list[list[TextField]]) -> None:
    names_by_page = [{field.name for field in section} for section in sections]
    for field in defaults:
        if all(field.name in names for names in names_by_page):
            reason = f"every page has its own {field.name}"
            report_skipped(field.source, f"line {field.line}", reason)

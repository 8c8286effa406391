"""Reads a line that may have an indented `reason`, as those of derivations and quizzes do."""

from tdlab.core.errors import InputError
from tdlab.io.text.fields import FIELD, TextField, fields_of, once_each
from tdlab.teaching.lessons.figures.page_figure import checked_markup


def value_and_reason(field: TextField) -> tuple[str, str]:
    """Return a field's text, which may go on over indented lines, and its reason or ""."""
    start = next(
        (index for index, line in enumerate(field.more) if _begins_reason(line)), len(field.more)
    )
    value = " ".join(field._replace(more=field.more[:start]).block.split())
    inner = fields_of(field.more[start:], field.source, field.line + 1 + start)
    once_each(inner)
    for other in inner[1:]:
        with other.blamed():
            raise InputError(f"Only a reason can stand here, not {other.name}.")
    if not inner:
        return value, ""
    with inner[0].blamed():
        return value, checked_markup(inner[0].prose)


def _begins_reason(line: str) -> bool:
    match = FIELD.fullmatch(line)
    return match is not None and match[1].lower() == "reason"

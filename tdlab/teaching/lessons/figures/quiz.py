"""The `quiz` figure: statements to tick, each with its answer and the reason for it."""

from dataclasses import dataclass
from typing import NamedTuple

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup
from tdlab.teaching.lessons.figures.reasons import value_and_reason

OPTIONS = ("prompt", "true", "false")
MAX_STATEMENTS = 8


class QuizStatement(NamedTuple):
    """One statement of a quiz. Its texts are Markdown."""

    text: str
    is_true: bool
    reason: str


@dataclass(frozen=True)
class QuizOptions:
    """A quiz. Its statements are always on show, and its items are their answers."""

    prompt: str
    statements: tuple[QuizStatement, ...]

    @property
    def item_count(self) -> int:
        return len(self.statements)


def read(source: FigureSource) -> QuizOptions:
    statements = []
    for field in source.fields:
        if field.name in ("true", "false"):
            with field.blamed():
                text, reason = value_and_reason(field)
                checked_markup(text)
                if not text or not reason:
                    raise InputError(
                        "Write the statement here, and an indented line “reason: Why”."
                    )
                statements.append(QuizStatement(text, field.name == "true", reason))
    if not 1 <= len(statements) <= MAX_STATEMENTS:
        raise InputError(
            f"A quiz has 1 to {MAX_STATEMENTS} indented lines “true: Its words” or “false: …”."
        )
    return QuizOptions(source.markup("prompt"), tuple(statements))

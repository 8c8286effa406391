"""Turns a page of format 1 into the lines that format 2 would have for it.

Such a page has plain prose and a list of panels. The first few panels become its figures, and the
parameters that its prose names become sliders.
"""

import re
from collections.abc import Iterator

from tdlab.core.errors import InputError
from tdlab.core.panels import STUDY, WORLD
from tdlab.core.parameter import Number, Switch
from tdlab.io.runs import events_format
from tdlab.io.text.fields import TextField, once_each
from tdlab.teaching.lessons.facts import facts_in, parse_fact
from tdlab.teaching.lessons.figures.page_figure import one_of
from tdlab.teaching.lessons.markup import as_markup
from tdlab.timeline.events import GroupConfig

QUESTION_FIELDS = ("question", "answer", "answer at")
UNCHANGED_FIELDS = (*events_format.NAMES, "path", "events", "show", "study")
PAGE_FIELDS = (
    *UNCHANGED_FIELDS,
    *("at", "focus", "pick", "figure", "text", "try", "watch"),
    *QUESTION_FIELDS,
)
FIGURE = Switch(name="figure", title="", help="", default=False)
FACT = re.compile(r"\{([^{}]*)\}")
DIGITS = 6  # of a fact about the run
MAX_FIGURES = 3  # The sandbox shows any further panels.
MAX_SLIDERS = 2
SHARED_ZOOM = 1.2  # of panels that share the page


def marks_the_figure(field: TextField) -> bool:
    with field.blamed():
        return field.name == "figure" and FIGURE.parse(field.prose or "yes")


def converted(fields: list[TextField]) -> tuple[list[TextField], list[list[TextField]]]:
    """Return a page's own lines in format 2, and the lines of each of its stages."""
    once_each(fields, repeatable=("plugin", "learner", "show", *QUESTION_FIELDS))
    for field in fields:
        with field.blamed():
            one_of("line", field.name, PAGE_FIELDS)
    by_name = {field.name: field for field in fields}
    page = [field for field in fields if field.name in UNCHANGED_FIELDS]
    moment = by_name.get("at") or _line(fields, "at", "0 steps")
    texts = [field for field in fields if field.name == "text"]
    caption = [_line([text], "caption", _escaped(text)) for text in texts]
    first = [moment, *caption, *(by_name[name] for name in ("focus", "pick") if name in by_name)]
    stages = [[moment, *question] for question in _questions(fields)] or [[]]
    stages[0] = first + stages[0][1:]
    cues = [by_name[name] for name in ("try", "watch") if name in by_name]
    if cues:
        text = "\n\n".join(f"**{cue.name.title()}.** {_escaped(cue)}" for cue in cues)
        stages.append([moment, _line(cues, "caption", text)])
    return page, stages


def figure_lines(
    fields: list[TextField], group_config: GroupConfig, shown: dict[str, list[str]]
) -> Iterator[TextField]:
    """Yield a `figure` line for each of the first panels. The first gets the most room."""
    panels = list(shown.items())[:MAX_FIGURES]
    focus = 0
    for field in fields:
        if field.name == "focus":
            with field.blamed():
                focus = events_format.learner_called(field.value, group_config)
    for index, (panel, switches) in enumerate(panels):
        if panel == STUDY and not switches:
            yield _line(fields, "figure", "study")
            continue
        if panel == "Update" and len(panels) < MAX_FIGURES:  # The panel itself would scroll.
            has_weights = group_config.configs[focus].approximate
            rows = "rows: target, error, write" + ", gradient" * has_weights
            yield _line(fields, "figure", "formula")._replace(more=["width: 1.3", rows])
            if not has_weights:
                options = [f"learners: {focus + 1}", "names: yes", "targets: no", "width: 0.8"]
                yield _line(fields, "figure", "backups")._replace(more=options)
            continue
        options = [f"zoom: {SHARED_ZOOM if len(panels) < MAX_FIGURES else 1}"] if panels[1:] else []
        if index == 0:
            options.append("width: 1.4")
        elif index > 1:
            options.append("place: below")
        line = _line(fields, "figure", " / ".join([f"panel {panel}", *switches]))
        yield line._replace(more=options)


def control_lines(
    fields: list[TextField], group_config: GroupConfig, shown: dict[str, list[str]]
) -> Iterator[TextField]:
    """Yield buttons that move the run, and sliders for the parameters that `try` names."""
    if list(shown) == [STUDY]:
        return
    for action in "back", "step", "episode", "play":
        yield _line(fields, "button", action)
    if any(field.name == "events" for field in fields):  # Its changes would undo a slider's.
        return
    words = {
        word.strip(".,;:")
        for field in fields
        if field.name == "try"
        for word in field.prose.split()
    }
    names = [
        name
        for name, parameter in group_config.configs[0].parameters.items()
        if parameter.symbol in words and isinstance(parameter, Number) and parameter.high == 1
        if len({config.settings.get(name) for config in group_config.configs} - {None}) == 1
    ]
    for name in names[:MAX_SLIDERS]:
        yield _line(fields, "slider", f"{name} 0 to 1 by 0.05")


def default_panels(shown: dict[str, list[str]], has_study: bool) -> dict[str, list[str]]:
    """Put the study first if a page shows neither it nor the world, or else default to World."""
    if has_study and STUDY not in shown and WORLD not in shown:
        return {STUDY: [], **shown}
    return shown or {WORLD: []}


def _line(near: list[TextField], name: str, value: str) -> TextField:
    """Return a new line, for which errors name the first of some lines in the file."""
    return near[0]._replace(name=name, value=value, more=[])


def _escaped(field: TextField) -> str:
    return _plain(field.prose)


def _plain(text: str) -> str:
    """Escape plain text, so that it holds neither Markdown nor a fact."""
    return re.sub(r"\{(?=\{)|(?<=\{)\{", r"\\{", as_markup(text))


def _questions(fields: list[TextField]) -> list[list[TextField]]:
    questions: list[list[TextField]] = []
    for field in fields:
        if field.name not in QUESTION_FIELDS:
            continue
        with field.blamed():
            if field.name == "question":
                questions.append([_line([field], "question", _escaped(field))])
            elif not questions:
                raise InputError("An answer must follow its question.")
            elif field.name == "answer":
                questions[-1].append(_line([field], "answer", _answer(field.prose)))
            else:
                questions[-1].append(field)
    for question in questions:
        # A study is what such a page is about, and its question is read off the curves.
        answers = (line.value for line in question if line.name == "answer")
        if any(fact.is_about_study for answer in answers for fact in facts_in(answer)):
            question.append(_line(question, "hide", "nothing"))
    return questions


def _answer(text: str) -> str:
    """Double the braces of an answer's facts, and keep their number of digits."""
    pieces = FACT.split(text)
    pieces[::2] = map(_plain, pieces[::2])
    for index in range(1, len(pieces), 2):
        fact, _ = parse_fact(pieces[index])
        digits = "" if fact.is_about_study else f" | {DIGITS}"
        pieces[index] = f"{{{{{pieces[index]}{digits}}}}}"
    return "".join(pieces)

"""Reads the stages of a page. Each begins as the one before it, and its lines change that."""

import re
from dataclasses import replace

from tdlab.core import catalogue
from tdlab.core.errors import InputError, quoted
from tdlab.core.parameter import Number
from tdlab.explain.symbols import DELTA, NEXT, OLD, REWARD
from tdlab.io.references import value_ref_called
from tdlab.io.runs.events_format import learner_called
from tdlab.io.text.fields import TextField, once_each, words_of
from tdlab.teaching.lessons.facts import check_fact, facts_in, parse_fact
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup, one_of
from tdlab.teaching.lessons.figures.reading import PageFigures
from tdlab.teaching.lessons.hiding import Hidden, hiding
from tdlab.teaching.lessons.lesson import ALL_ITEMS, INVISIBLE, Callout, LessonQuestion, Stage
from tdlab.teaching.lessons.moments import PageMoment, parse_moment

QUESTION_FIELDS = ("question", "answer", "answer at", "hide")
REPEATABLE_FIELDS = ("reveal", "change", "callout", *QUESTION_FIELDS)
STAGE_FIELDS = ("caption", "notes", "at", "play", "focus", "pick", *REPEATABLE_FIELDS)
ONE_LINE_FIELDS = ("at", "play", "focus", "pick", "answer at", "reveal", "hide")
SIDES = ("above", "below", "left", "right")
SECONDS = Number(name="The seconds", title="", help="", default=3.0, low=0.1, high=600)
MAX_ITEMS = 200


class StageReader:
    """Collects the stages of one page."""

    def __init__(self, page: FigureSource, figures: PageFigures, checks_markup: bool) -> None:
        self._page = page
        self._figures = figures
        self._checks_markup = checks_markup
        self._stages: list[Stage] = []
        self._first_revealed: dict[str, int] = {}  # the items on show before any is revealed
        self._later_items: list[tuple[str, int]] = []  # of "reveal: proof 2 to 6", one a click

    def read(self, fields: list[TextField]) -> None:
        """Add the stage that these lines describe, and those that its questions bring."""
        once_each(fields, REPEATABLE_FIELDS)
        stage = self._stages[-1] if self._stages else Stage(())
        stage = replace(stage, callouts=(), notes="", seconds=0.0, hidden=Hidden())
        if self._stages and fields:
            stage = replace(stage, line=fields[0].line)
        self._later_items = []
        # "focus" goes first, because "pick" names a value of the learner that has the focus.
        for field in sorted(fields, key=lambda field: field.name != "focus"):
            with field.blamed():
                one_of("line of a stage", field.name, STAGE_FIELDS)
                if field.name in ONE_LINE_FIELDS:
                    check_one_line(field)
                stage = self._changed(stage, field)
        stage = replace(stage, figures=tuple(self._figures.by_name.values()))
        questions = _grouped_by_question(fields)
        if not questions:
            self._stages.append(stage)
        for question_fields in questions:
            self._add_question(stage, question_fields)
            stage = replace(self._stages[-1], seconds=0.0)
        for name, items in self._later_items:
            stage = self._stages[-1]
            revealed = {**stage.revealed, name: items}
            self._stages.append(replace(stage, revealed=revealed, seconds=0.0, hidden=Hidden()))

    def stages(self) -> tuple[Stage, ...]:
        """Return all stages. Each now also hides what a later question asks about its moment."""
        self._hold_back_quiz_answers()
        stages: list[Stage] = []
        for stage in reversed(self._stages):
            hidden = stage.hidden
            if stages and stages[-1].moment.has_step_of(stage.moment):
                hidden |= stages[-1].hidden
            revealed = {**self._first_revealed, **stage.revealed}
            stages.append(replace(stage, hidden=hidden, revealed=revealed))
        return tuple(reversed(stages))

    def _hold_back_quiz_answers(self) -> None:
        """Let a quiz begin with no answer on show. If no stage reveals any, add one that does."""
        last = self._stages[-1]
        quizzes = [figure.name for figure in last.figures if figure.kind == "quiz"]
        if unrevealed := {name: ALL_ITEMS for name in quizzes if name not in last.revealed}:
            revealed = {**last.revealed, **unrevealed}
            self._stages.append(replace(last, revealed=revealed, seconds=0.0, hidden=Hidden()))
        self._first_revealed |= dict.fromkeys(quizzes, 0)

    def _changed(self, stage: Stage, field: TextField) -> Stage:
        focus = stage.moment.goal.learner_index
        match field.name:
            case "caption":
                return replace(stage, caption=self._text(field), question=None, is_answered=False)
            case "notes":
                return replace(stage, notes=self._text(field))
            case "focus":
                focus = learner_called(field.value, self._page.group_config)
                return replace(stage, moment=stage.moment.with_focus(focus))
            case "at":
                return replace(stage, moment=self._moment(field.value, focus))
            case "play":
                match = re.fullmatch(r"(.*?)(?:,? in (\S+) seconds?)?", field.prose.lower())
                assert match is not None
                seconds = SECONDS.parse(match[2] or SECONDS.default)
                return replace(stage, moment=self._moment(match[1], focus), seconds=seconds)
            case "pick":
                config = self._page.group_config.configs[focus]
                return replace(stage, value_ref=value_ref_called(config, words_of(field.value)))
            case "reveal":
                return replace(stage, revealed={**stage.revealed, **self._revealed(field.prose)})
            case "callout":
                return replace(stage, callouts=(*stage.callouts, self._callout(field)))
            case "change":
                self._figures.change(field)
        return stage

    def _moment(self, text: str, focus: int) -> PageMoment:
        if self._page.learners is None:
            raise InputError("A moment belongs to a run. Add a line such as “learner: sarsa”.")
        return parse_moment(text).with_focus(focus)

    def _text(self, field: TextField) -> str:
        return self._checked(field.block)

    def _checked(self, text: str) -> str:
        for fact in facts_in(text):
            check_fact(fact, self._page.learners, self._page.study is not None)
        if self._checks_markup:
            checked_markup(text)
        return text

    def _revealed(self, text: str) -> dict[str, int]:
        figure, items = self._figures.split_name(text)
        if not items:
            self._first_revealed.setdefault(figure.name, INVISIBLE)
            return {figure.name: ALL_ITEMS}
        count = min(getattr(figure.options, "item_count", 0), MAX_ITEMS)
        if not count:
            raise InputError(f"{figure.name} has no items to count, so reveal it as a whole.")
        number = catalogue.count(f"An item of {figure.name}", 0, count)
        first_text, _, last_text = items.lower().replace("#", "").partition(" to ")
        first, last = (int(number.parse(each)) for each in (first_text, last_text or first_text))
        if last < first:
            raise InputError(f"Items are revealed in order, as in “2 to 6”, not {quoted(items)}.")
        self._first_revealed.setdefault(figure.name, max(first - 1, 0))
        self._later_items += [(figure.name, item) for item in range(first + 1, last + 1)]
        return {figure.name: first}

    def _callout(self, field: TextField) -> Callout:
        sides = re.split("->|→", field.value, maxsplit=1)
        if len(sides) != 2 or not sides[1].strip():
            raise InputError("A callout is like “world (1, 1) down -> the next action”.")
        target, text = sides
        figure, place = self._figures.split_name(target.strip())
        for option in field.inner:
            with option.blamed():
                one_of("option of a callout", option.name, ("side", "colour"))
        options = replace(self._page, fields=field.inner)
        return Callout(
            figure.name,
            tuple(words_of(place)),
            self._checked(text.strip()),
            options.choice("side", SIDES, ""),
            options.choice("colour", (REWARD, NEXT, OLD, DELTA), ""),
        )

    def _add_question(self, stage: Stage, fields: list[TextField]) -> None:
        """Add the stage that asks a question, and the one that answers it."""
        texts = {"question": "", "answer": ""}
        moment = stage.moment
        hidden = None
        lines = {field.name: field.line for field in fields}
        if self._stages and self._stages[-1].line >= stage.line:  # A stage's second question.
            stage = replace(stage, line=lines["question"])
        for field in fields:
            with field.blamed():
                if field.name == "hide":
                    hidden = (hidden or Hidden()) | self._hidden_by(field.value)
                elif field.name == "answer at":
                    moment = self._moment(field.value, moment.goal.learner_index)
                elif texts[field.name]:
                    raise InputError("This is a second answer to one question.")
                else:
                    texts[field.name] = self._text(field)
        question = LessonQuestion(texts["question"], texts["answer"], moment)
        if hidden is None:
            with fields[0].blamed():
                hidden = self._hidden_for(question, stage.moment)
        asked = replace(stage, question=question, is_answered=False, hidden=hidden)
        self._stages.append(asked)
        if question.answer:
            answered = replace(asked, is_answered=True, hidden=Hidden(), moment=moment, seconds=0.0)
            self._stages.append(replace(answered, line=lines["answer"]))

    def _hidden_for(self, question: LessonQuestion, on_screen: PageMoment) -> Hidden:
        """Hide the facts of an answer, except those of moments that are not on screen."""
        facts = facts_in(question.answer, question.moment)
        visible = [
            fact for fact in facts if fact.moment is None or fact.moment.has_step_of(on_screen)
        ]
        if self._page.learners is None:
            return Hidden(lines=frozenset(fact.position for fact in visible))
        return hiding(visible, self._page.learners)

    def _hidden_by(self, text: str) -> Hidden:
        """Parse a `hide` line. A fact without a number is hidden for every learner."""
        name = " ".join(text.lower().split())
        if name == "nothing":
            return Hidden()
        if name in self._figures.by_name:
            return Hidden(figures=frozenset([name]))
        fact, _ = parse_fact(text.strip("{} "))
        study = self._page.study
        check_fact(fact, self._page.learners, study is not None)
        if fact.is_about_study and study:
            indices = [fact.position] if fact.number else range(len(study.arms))
            return Hidden(lines=frozenset(indices))
        group_config = self._page.group_config
        numbers = [fact.number] if fact.number else range(1, len(group_config.configs) + 1)
        return hiding([fact._replace(number=number) for number in numbers], group_config)


def check_one_line(field: TextField) -> None:
    if any(field.more):
        raise InputError(f"{field.name} takes one line, but the next is indented under it.")


def _grouped_by_question(fields: list[TextField]) -> list[list[TextField]]:
    """Return each `question` line with the lines that follow it and belong to it."""
    groups: list[list[TextField]] = []
    for field in fields:
        if field.name == "question":
            groups.append([field])
        elif field.name in QUESTION_FIELDS:
            if not groups:
                with field.blamed():
                    raise InputError(f"“{field.name}” must follow its question.")
            groups[-1].append(field)
    return groups

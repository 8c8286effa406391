"""Divides a page for a handout: what a student may see, and what belongs with the answers."""

from dataclasses import replace
from functools import reduce
from operator import or_

from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.figures.quiz import QuizOptions
from tdlab.teaching.lessons.lesson import ALL_ITEMS, Page, Stage


def quizzes_in(stage: Stage) -> list[PageFigure]:
    return [figure for figure in stage.figures if isinstance(figure.options, QuizOptions)]


def first_answered_stage(page: Page) -> int:
    """Return the index of the first stage that may give an answer away, or the number of stages.

    That is the one after the first question, or the first that shows an answer of a quiz.
    """
    for index, stage in enumerate(page.stages[1:], 1):
        shows_answer = any(stage.items_of(quiz) > 0 for quiz in quizzes_in(stage))
        if shows_answer or page.stages[index - 1].question:
            return index
    return len(page.stages)


def question_picture(page: Page) -> Page:
    """Return a page of one stage that shows as much as it can without giving an answer away."""
    stage = page.stages[first_answered_stage(page) - 1]
    hidden = [each.hidden for each in page.stages if each.moment.has_step_of(stage.moment)]
    revealed = {**stage.revealed, **{quiz.name: 0 for quiz in quizzes_in(stage)}}
    return _picture_only(page, replace(stage, hidden=reduce(or_, hidden), revealed=revealed))


def answer_picture(page: Page) -> Page | None:
    """Return a page of one stage that shows the answers, or None if the page asks nothing."""
    stage = page.stages[-1]
    quizzes = quizzes_in(stage)
    if not quizzes and first_answered_stage(page) == len(page.stages):
        return None
    revealed = {**stage.revealed, **{quiz.name: ALL_ITEMS for quiz in quizzes}}
    return _picture_only(page, replace(stage, revealed=revealed))


def _picture_only(page: Page, stage: Stage) -> Page:
    """Leave out the controls, and the words, which the handout prints below the picture."""
    stage = replace(stage, caption="", question=None, is_answered=False, seconds=0.0)
    return replace(page, stages=(stage,), sliders=(), buttons=())

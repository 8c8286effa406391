"""Fills in the facts of a lesson's answer without a window."""

from tdlab.core.errors import InputError
from tdlab.debugger.tasks import finish
from tdlab.teaching.lessons.facts import compute_facts, facts_in, fill_in, study_fact
from tdlab.teaching.lessons.formatting import format_fact


def filled_answer(text, moment, timeline, results=None):
    """`results` are those of the page's study, which only facts about that need."""
    values = finish(compute_facts(facts_in(text, moment), timeline))

    def words_for(fact, digits):
        value = study_fact(fact, results) if fact.is_about_study else values[fact]
        if isinstance(value, InputError):
            raise value
        return format_fact(value, digits)

    return fill_in(text, words_for, moment)

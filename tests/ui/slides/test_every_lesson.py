"""Every stage of every built-in lesson can be read, and has all the facts that it quotes."""

import pytest

from tdlab.teaching.lessons.index import lessons
from tests.support.slides import is_quick, lesson_with_seed


@pytest.mark.parametrize("name", lessons())
def test_every_stage_of_the_quick_pages_is_legible(slides, name):
    """The pages with a study or a long run are drawn by the tests of their claims."""
    lesson = lesson_with_seed(name, 0)
    faults = {
        (number, stage): slides.show(lesson, number, stage).faults
        for number, page in enumerate(lesson.pages, 1)
        if is_quick(page)
        for stage in range(1, len(page.stages) + 1)
    }
    assert {place: found for place, found in faults.items() if found} == {}

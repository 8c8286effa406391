"""Moving pages within a lesson's text."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tdlab.teaching.lessons import outline
from tdlab.teaching.lessons.reading import parse_lesson
from tdlab.teaching.lessons.templates import NEW_LESSON, PAGE_TEMPLATES

TEXT = """tdlab lesson 2
page: A
caption: Its words
    page: are no page

// about B
Page = B
caption: $\\broken$
page: C"""


def test_pages_are_found_even_in_a_text_with_errors():
    assert outline.page_spans(TEXT) == [("A", 1, 5), ("B", 5, 8), ("C", 8, 9)]
    assert [outline.page_at(TEXT, line) for line in (0, 4, 5, 8)] == [0, 0, 1, 2]


@settings(max_examples=20, derandomize=True)
@given(st.integers(0, 2), st.integers(0, 2))
def test_a_move_keeps_every_line_and_the_comment_with_its_page(index, new_index):
    moved = outline.with_page_moved(TEXT, index, new_index)
    titles = [span.title for span in outline.page_spans(moved)]
    assert titles[new_index] == "ABC"[index]
    assert sorted(filter(None, moved.split("\n"))) == sorted(filter(None, TEXT.split("\n")))
    assert "// about B\nPage = B" in moved


def test_every_template_is_a_valid_page():
    text = NEW_LESSON
    for page in PAGE_TEMPLATES.values():
        text = outline.with_page_added(text, 0, page)
    assert len(parse_lesson(text, "a", Path()).pages) == len(PAGE_TEMPLATES) + 1

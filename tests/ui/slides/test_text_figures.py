"""What the figures made of text show at each stage, and what a handout prints of them."""

import re
from dataclasses import replace
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF

from tdlab.teaching.lessons.handout import answer_picture, question_picture
from tdlab.teaching.lessons.reading import find_lesson, parse_lesson
from tdlab.ui.app.handout import words_of_page
from tdlab.ui.slides.figures.fitting import item_box
from tdlab.ui.widgets.rich_text import plain_text
from tests.support import processes

TEXT = r"""tdlab lesson 2
page: Algebra
figure: derivation
    line: abc &= 1
        reason: Given
    line: d &= 2
        reason: Follows
reveal: derivation 1
stage:
    reveal: derivation 2

page: Quiz
figure: quiz
    true: Yes
        reason: Obviously
    false: No
        reason: Never

page: Asked
world: ten-episodes
learner: batch-expected-sarsa batch=10
at: 10 episodes
figure: table
    row: Early | {{value s a2}}
    row: Late | {{value s' a4}}
caption: Before
question: First?
answer: {{value s a2}}
stage:
    caption: So it was {{value s a2}}
    question: Second?
    answer: {{value s' a4}}
"""
LESSON = parse_lesson(TEXT, "a.lesson", Path())


def test_a_derivation_is_aligned_and_comes_line_by_line(slides):
    assert slides.show(LESSON, 1, 1).text("derivation") == "abc = 1 Given"
    screen = slides.show(LESSON, 1, 2)
    assert screen.text("derivation") == "abc = 1 Given d = 2 Follows"
    first, second = (run.box.left() for run in screen.runs if run.text == "=")
    assert abs(first - second) < 0.01


def test_a_quiz_keeps_its_ticks_and_gives_reasons_a_click_later(slides):
    screen = slides.show(LESSON, 2, 1)
    assert screen.text("quiz") == "Yes No"
    screen.figure("quiz").tick_boxes[1].click()
    screen = slides.show(LESSON, 2, 2)
    assert screen.text("quiz") == "Yes True. Obviously No False. Never"
    assert [box.isChecked() for box in screen.figure("quiz").tick_boxes] == [False, True]


def test_a_picture_keeps_its_shape(slides, tmp_path):
    Image.new("RGB", (30, 30), "red").save(tmp_path / "a.jpg")
    slides.show(parse_lesson("tdlab lesson 2\npage: A\nfigure: picture a.jpg", "a", tmp_path), 1)
    image = slides.renderer.image()
    across = sum(image.pixelColor(x, 360).green() < 50 for x in range(1280))
    down = sum(image.pixelColor(640, y).green() < 50 for y in range(720))
    assert down > 400 and abs(across - down) <= 2


def test_a_handout_keeps_all_that_is_asked_for_the_answers(slides):
    def printed(page, figure):
        return slides.show(replace(LESSON, pages=(page,)), 1).text(figure)

    algebra, quiz, asked = LESSON.pages
    assert printed(question_picture(algebra), "derivation").endswith("Follows")
    assert answer_picture(algebra) is None
    assert printed(question_picture(quiz), "quiz") == "Yes No"
    assert "Never" in printed(answer_picture(quiz), "quiz")
    assert printed(question_picture(asked), "table") == "Early Late ? ?"
    assert printed(answer_picture(asked), "table") == "Early Late 0.8 0.2"
    assert words_of_page(slides.renderer, LESSON, 2) == (
        ["Before", "**Question 3.1:** First?", "**Question 3.2:** Second?"],
        ["**Answer 3.1:** 0.8", "So it was 0.8", "**Answer 3.2:** 0.2"],
    )


def test_a_handout_says_where_the_sliders_stand(slides):
    asked, _ = words_of_page(slides.renderer, find_lesson("three-targets"), 0)
    assert plain_text(asked[0]) == "Exploration ε: 0.2"


def test_the_command_writes_a_handout_with_a_sheet_of_answers(themed, tmp_path):
    lesson, handout = tmp_path / "a.lesson", tmp_path / "a.pdf"
    lesson.write_text(TEXT)
    assert processes.tdlab("lesson", lesson, "--handout", handout, "--page", "2").returncode == 0
    assert len(re.findall(rb"/Type /Page\b", handout.read_bytes())) == 2
    refused = processes.tdlab("lesson", lesson, "--handout", tmp_path / "a.png")
    assert "--handout takes a .pdf" in refused.stderr


def test_a_callout_with_two_numbers_does_not_point_at_the_item_that_they_spell():
    boxes = [QRectF(0, number, 1, 1) for number in range(1, 13)]
    assert item_box(["12"], boxes) == item_box(["#12"], boxes) == boxes[11]
    assert item_box(["1", "2"], boxes) is None

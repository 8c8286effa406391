"""What a lesson's page draws: its stages, callouts, controls and hidden answers."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageQt

from tdlab.cli.lesson import export_lesson, export_stages
from tdlab.teaching.lessons.formatting import format_fact
from tdlab.teaching.lessons.reading import find_lesson, parse_lesson
from tdlab.ui.worker.frame import VISITS
from tests.support.slides import FORMAT_1_LESSONS

HEAD = """tdlab lesson 2
world:
    map:
    ....
    S..G
    ....
    starting values:
    (1, 1): -4 -2 -6 -4
set: gamma=0.9 alpha=0.5 epsilon=0.2
learner: sarsa
learner: expected-sarsa
leader: 1
path: right down
page: One move
at: 1 step
"""
TARGETS = """figure: world
    cells: (1, 0) to (1, 1)
    marks: move, update
figure: backups
    width: 2
slider: epsilon 0 to 1 by 0.1
button: restart
caption: SARSA has {{target}}, and the other {{target #2}}.
callout: world (1, 1) down -> it explores
reveal: backups 1
stage:
    reveal: backups 2
    question: What is the second target?
    answer: It is {{target #2}}.
"""


def lesson_of(text):
    return parse_lesson(HEAD + text, "a.lesson", Path())


def test_stages_reveal_ask_and_answer_and_go_back(slides):
    lesson = lesson_of(TARGETS)
    first, asked, answered, again = (slides.show(lesson, 1, stage) for stage in (1, 2, 3, 1))
    assert "it explores" in first.text() and "Expected SARSA" not in first.text()
    assert "Expected SARSA" in asked.text("backups") and "the other ?" in asked.text("words")
    # −1 + 0.9 × (0.85 × −2 + 0.05 × −14)
    assert -3.16 not in asked.numbers() and -6.4 in asked.numbers("backups")
    assert -3.16 in answered.numbers("backups") and "It is −3.16." in answered.text("words")
    assert again.text() == first.text()
    assert slides.faults_of(lesson) == {}


def test_a_slider_runs_the_page_again_and_a_button_moves_it(slides):
    slides.show(lesson_of(TARGETS), 1)
    screen = slides.move_slider("epsilon", 1)  # −1 + 0.9 × the mean, −4
    assert "It is −4.6." in screen.text("words") and -4.6 in screen.numbers("backups")
    assert slides.press("Restart").numbers("backups") == []


@pytest.mark.parametrize(
    "figure",
    ["world", "formula", *(f"panel {name}" for name in ("Update", "Table", "Trace", "Why"))],
)
@pytest.mark.parametrize("fact", ["new", "value (1, 0) right"])
def test_no_figure_gives_an_answer_away(slides, figure, fact):
    """The new value is 0 + 0.5 × −6.4."""
    question = f"question: What is the new value?\nanswer: {{{{{fact}}}}}\n"
    lesson = lesson_of(f"pick: (1, 0) right\nfigure: {figure} as it\n{question}")
    assert -3.2 not in slides.show(lesson, 1, 1).numbers()
    assert -3.2 in slides.show(lesson, 1, 2).numbers("it")


def test_two_world_panels_each_get_the_data_that_they_show(slides):
    lesson = lesson_of("figure: panel World / Changes as a\nfigure: panel World / Visits as b\n")
    frame = slides.show(lesson, 1).figure("a").content.frame()
    assert VISITS in frame.extras and len(frame.extras) == 2


def test_a_fact_has_its_digits_and_no_exponent(slides):
    lesson = lesson_of("caption: {{steps @ 254 steps}} {{target #2 | 2}}\n")
    assert slides.show(lesson, 1).numbers("words") == [254, -3.2]
    assert format_fact(254.0, 2) == "250"


def test_a_fact_or_a_callout_that_finds_nothing_is_reported(slides):
    lesson = lesson_of("figure: world\ncaption: {{weights}}\ncallout: world (9, 9) -> here\n")
    assert len(slides.show(lesson, 1).faults) == 2


def test_a_page_is_the_same_picture_at_720_and_1080_lines(slides):
    slides.show(lesson_of(TARGETS), 1)
    small, large = (
        np.asarray(ImageQt.fromqimage(slides.renderer.image(size)).resize((160, 90)), float)
        for size in ((1280, 720), (1920, 1080))
    )
    assert small.std() > 20 and np.abs(small - large).max() < 20


@pytest.mark.parametrize("name", ["10-driving-home", "18-tree-backup"])
def test_a_lesson_of_format_1_is_shown_as_pages(slides, name):
    lesson = find_lesson(FORMAT_1_LESSONS / f"{name}.lesson")
    screen = slides.show(lesson, 1, 2)
    answer = {"10-driving-home": "Monte Carlo: 43", "18-tree-backup": "0.153156"}[name]
    assert answer in screen.text("words") and screen.problems == []
    assert answer not in slides.show(lesson, 1, 1).text()


def test_the_command_writes_every_stage_and_the_figure(slides, tmp_path):
    (path := tmp_path / "mine.lesson").write_text(HEAD + TARGETS, encoding="utf-8")
    export_stages(str(path), None, tmp_path / "out", None)
    names = sorted(each.name for each in (tmp_path / "out").iterdir())
    assert names == ["mine-01-01.png", "mine-01-02.png", "mine-01-03.png", "mine-sheet-1.png"]
    assert Image.open(tmp_path / "out" / names[0]).size == (1280, 720)
    export_lesson(str(path), None, [tmp_path / "a.svg"], None)
    drawing = (tmp_path / "a.svg").read_text("utf-8")
    assert "Expected SARSA" in drawing and "−3.16" in drawing

"""Reading lessons of format 2, and those of format 1 that were released."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdlab
from tdlab.core.notices import collecting_notices
from tdlab.io.text.fields import fields_of
from tdlab.teaching.lessons.facts import fill_in
from tdlab.teaching.lessons.lesson import ALL_ITEMS, INVISIBLE
from tdlab.teaching.lessons.reading import find_lesson, parse_lesson

RELEASED = sorted((Path(__file__).parents[1] / "samples" / "format-1-lessons").iterdir())
HEAD = "tdlab lesson 2\npage: One\n"
RUN = "world: cliff\nlearner: sarsa\nlearner: q-learning\n"
STAGES = """at: 1 step, before the update
figure: world
    cells: (2, 0) to (3, 1)
figure: backups
figure: chart as bars
    place: below
    bars: 1 {{target #2}} as Mine
slider: epsilon #2 0 to 1 by 0.25
button: 10 episodes as More
caption: First.
callout: world start up -> here
    side: left
stage:
    reveal: backups 2
    question: Which?
    answer: {{target #2 | 2}}
stage:
    play: 3 episodes in 5 seconds
    reveal: bars
    change: world
        numbers: no
    caption: Second.
"""


def page_of(text, folder=Path()):
    return parse_lesson(HEAD + text, "a.lesson", folder).pages[0]


def test_a_stage_keeps_what_it_does_not_change():
    stages = page_of(RUN + STAGES).stages
    assert [stage.words for stage in stages] == [
        ("First.", "", ""),
        ("First.", "Which?", ""),
        ("First.", "Which?", "{{target #2 | 2}}"),
        ("Second.", "", ""),
    ]
    assert [[stage.items_of(each) for each in stage.figures[1:]] for stage in stages] == [
        [1, INVISIBLE],
        [2, INVISIBLE],
        [2, INVISIBLE],
        [2, ALL_ITEMS],
    ]
    assert [len(stage.callouts) for stage in stages] == [1, 0, 0, 0]
    assert [stage.seconds for stage in stages] == [0, 0, 0, 5]
    world = stages[-1].figures[0].options
    assert (world.numbers, world.cells) == (False, ((2, 0), (3, 1)))


def test_an_answer_is_hidden_from_the_first_stage_at_its_moment():
    stages = page_of(RUN + STAGES).stages
    assert [stage.hidden.updates for stage in stages] == [{1}, {1}, set(), set()]
    later = "stage:\n    at: 2 steps\n    question: Now?\n    answer: {{delta}}\n"
    stages = page_of(f"{RUN}at: 1 step\n{later}").stages
    assert [stage.hidden.updates for stage in stages] == [set(), {0}, set()]


def test_a_slider_changes_only_its_learners_and_offers_the_page_s_own_value():
    page = page_of(RUN + STAGES)
    [slider] = page.sliders
    assert slider.values == (0, 0.1, 0.25, 0.5, 0.75, 1)
    configs = page.with_slider(slider, 0.5).group_config.configs
    assert [config.settings["epsilon"] for config in configs] == [0.1, 0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("figure: world\n", "line 3: This figure shows a run"),
        (RUN + "figure: wrold\n", "line 6: .*Did you mean world"),
        (RUN + "figure: world\n    cels: (0, 0) to (1, 1)\n", "line 7: .*Did you mean cells"),
        (RUN + "figure: world\nfigure: world\n", "line 7: Two figures are called world"),
        (RUN + "figure: backups\nreveal: backups 3\n", "line 7: .*from 0 to 2"),
        (RUN + "figure: world\ncallout: map start -> here\n", "line 7: Unknown figure"),
        (RUN + "stage:\n    at: 1 step\ncaption: Lost.\n", "line 8: Indent this caption"),
        (RUN + "caption: {{target #3}}\n", "line 6: .*from 1 to 2"),
        (RUN + "caption: {{score}}\n", "line 6: .*about a study"),
        (RUN + "slider: lambda 0 to 1 by 0.5\n", "line 6: Unknown parameter of this page"),
        (RUN + "answer: So.\n", "line 6: .*must follow its question"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(tdlab.InputError, match=message):
        page_of(text)


def test_no_break_spaces_are_read_as_spaces():
    text = f"{RUN}figure: world as map\n    numbers: no\ncaption: A few words.\n"
    [stage] = page_of(text.replace(" ", "\N{NO-BREAK SPACE}")).stages
    assert (stage.figures[0].name, stage.caption) == ("map", "A few words.")


def test_a_lesson_reads_only_files_in_its_own_folder(tmp_path):
    folder = tmp_path / "lesson"
    folder.mkdir()
    for place in tmp_path, folder:
        (place / "map.txt").write_text("S.G\n")
        (place / "values.csv").write_text("state,value\nA,0.25\n")
    study = "world: random-walk\nstudy:\n    method: td\n    initial: {}\n"
    assert page_of("world: map.txt\n", folder).group_config.world.shape == (1, 3)
    assert page_of(study.format("values.csv"), folder).study
    for text in (
        "world: ../map.txt\n",
        f"world: {tmp_path / 'map.txt'}\n",
        study.format("../values.csv"),
    ):
        with pytest.raises(tdlab.InputError, match="outside the lesson's folder"):
            page_of(text, folder)
    format_1 = "tdlab lesson 1\npage: One\nlearner: sarsa\nworld: {}\n"
    assert parse_lesson(format_1.format("map.txt"), "a.lesson", folder).pages
    with pytest.raises(tdlab.InputError, match="outside the lesson's folder"):
        parse_lesson(format_1.format("../map.txt"), "a.lesson", folder)


@given(st.integers(0, len(STAGES)), st.integers(0, 30), st.text(":= \n01{}#|@->(", max_size=4))
def test_a_damaged_page_reads_or_says_why(place, cut, patch):
    with collecting_notices():
        try:
            assert page_of(RUN + STAGES[:place] + patch + STAGES[place + cut :]).stages
        except tdlab.InputError as error:
            assert str(error).startswith("a.lesson")


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_lesson_of_format_1_keeps_all_its_words(path):
    lesson = find_lesson(path)
    texts = [text for page in lesson.pages for stage in page.stages for text in stage.words]
    texts += [page.title for page in lesson.pages]
    shown = fill_in(" ".join(texts), lambda *_: "{}").replace("\\", "")
    fields = fields_of(path.read_text("utf-8").splitlines()[1:], path.name, 2)
    prose = ("page", "text", "try", "watch", "question", "answer")
    written = [re.sub(r"\{.*?\}", "{}", field.prose) for field in fields if field.name in prose]
    assert len(written) > 5 and [text for text in written if text not in shown] == []

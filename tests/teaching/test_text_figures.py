"""Reading the figures that are made of text, and picture files."""

import os

import pytest
from PIL import Image

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.figures import picture
from tdlab.teaching.lessons.reading import parse_lesson


def options_of(figure, folder, run=""):
    """Read a page whose line 3 is a figure. Its other lines are indented here."""
    text = "tdlab lesson 2\npage: A\nfigure: " + figure.replace("\n", "\n    ") + "\n" + run
    return parse_lesson(text, "a.lesson", folder).pages[0].stages[0].figures[0].options


def test_text_is_split_into_paragraphs_items_and_formulas(tmp_path):
    text = "text\ntext: One\n  line.\n\n  3. a\n     - inner\n  3. b\n\n  $$x$$\n\n  - c"
    assert [tuple(item) for item in options_of(text, tmp_path).items] == [
        ("One\nline.", "", False),
        ("a\n- inner", "3.", False),
        ("b", "4.", False),
        ("x", "", True),
        ("c", "•", False),
    ]


def test_a_derivation_may_be_pasted_from_latex(tmp_path):
    text = "derivation\nline: a &= b \\\\\nline: &= c\n  + d\n  Reason: Since\n    $b$\nline: $e$"
    assert [tuple(line) for line in options_of(text, tmp_path).lines] == [
        ("a", "= b", ""),
        ("", "= c + d", "Since $b$"),
        ("", "e", ""),
    ]


def test_a_bar_in_a_formula_or_a_fact_does_not_end_a_cell(tmp_path):
    text = "table\nheader: | b | c\nrow: $|x|$ | {{steps | 2}} | a \\| b\nhighlight: 1 2; 1"
    table = options_of(text, tmp_path, "learner: sarsa")
    assert table.header == ("", "b", "c")
    assert table.rows == (("$|x|$", "{{steps | 2}}", "a \\| b"),)
    assert table.highlights == ((1, 2), (1, 0))


@pytest.mark.parametrize(
    ("figure", "line", "message"),
    [
        ("text", 3, "A text figure has"),
        ("text\ntext: $\\gama$", 4, "Did you mean \\gamma?"),
        ("derivation\nline: a\nline: a &= b & c", 5, "one & at most"),
        ("derivation\nline: a\n  reason: $\\foo$", 5, "not a known command"),
        ("table\nheader: a | b\nrow: 1 | 2 | 3", 5, "3 cells, but the table has 2"),
        ("table\nrow: 1 | 2\nhighlight: 1 3", 5, "from 1 to 2"),
        ("quiz\ntrue: a", 4, "reason: Why"),
        ("quiz\nprompt: a", 3, "A quiz has"),
        ("episodes", 3, "this page's has none"),
        ("picture", 3, "Name the file"),
        ("picture missing.png", 3, "There is no file"),
    ],
)
def test_an_error_names_its_line(tmp_path, figure, line, message):
    with pytest.raises(InputError, match=f"^a.lesson, line {line}: ") as error:
        options_of(figure, tmp_path, "learner: sarsa")
    assert message in str(error.value)


@pytest.fixture
def folder(tmp_path):
    """A lesson's folder with a picture in it, and another beside it."""
    inner = tmp_path / "lesson"
    inner.mkdir()
    for place in tmp_path, inner:
        Image.new("RGB", (40, 20), "red").save(place / "my board.png")
    return inner


def test_a_picture_comes_only_from_the_folder_of_its_lesson(folder):
    assert options_of("picture my board.png", folder).path == folder / "my board.png"
    names = ["../my board.png", str(folder.parent / "my board.png")]
    if os.name == "posix":  # Windows lets only an administrator make links.
        (folder / "link.png").symlink_to(folder.parent / "my board.png")
        (folder / "up").symlink_to(folder.parent)
        names += ["link.png", "up/my board.png"]
    for name in names:
        with pytest.raises(InputError, match="outside the lesson's folder"):
            options_of(f"picture {name}", folder)


def test_a_picture_of_another_kind_or_past_a_limit_is_refused(folder, monkeypatch):
    (folder / "drawing.png").write_text("<svg></svg>")
    (folder / "cut.png").write_bytes((folder / "my board.png").read_bytes()[:50])
    for name in "drawing.png", "cut.png":
        with pytest.raises(InputError, match="not a PNG or JPEG"):
            options_of(f"picture {name}", folder)
    monkeypatch.setattr(picture, "MAX_PIXELS", 799)
    with pytest.raises(InputError, match="more than 799 pixels"):
        options_of("picture my board.png", folder)
    monkeypatch.setattr(picture, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        options_of("picture my board.png", folder)


def test_non_breaking_spaces_from_a_word_processor_are_spaces(tmp_path):
    text = (
        "tdlab lesson 2\npage: A\nlearner: sarsa\nat: 1 step, before the update\n"
        "figure: table as mine\n  row: a\n  row: b\n"
        "stage:\n  play: 2 steps in 1 second\n  reveal: mine 1 to 2"
    )
    clean, pasted = (
        [(stage.moment, stage.seconds, stage.revealed) for stage in lesson.pages[0].stages]
        for each in (text, text.replace(" ", "\u00a0"))
        for lesson in [parse_lesson(each, "a", tmp_path)]
    )
    assert pasted == clean and len(clean) == 3

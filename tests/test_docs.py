"""The manual says what the product does."""

import re
import runpy
from pathlib import Path

import pytest

from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.experiments.study_file import parse_study
from tdlab.io.episodes.reading import episodes_world
from tdlab.io.formats import read_world
from tdlab.io.worlds.world_reader import parse_world
from tdlab.teaching.lessons.figures import FIGURE_KINDS
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import parse_lesson
from tdlab.teaching.lessons.run_facts import RUN_FACTS
from tdlab.teaching.lessons.study_facts import STUDY_FACTS
from tests.support.answers import filled_answer

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/*.md"))


def blocks(page, language=""):
    text = (ROOT / page).read_text(encoding="utf-8")
    return [
        body for kind, body in re.findall(r"```(\w*)\n(.*?)```", text, re.S) if kind == language
    ]


def test_the_parameter_page_is_current():
    made = runpy.run_path(str(ROOT / "docs/make.py"))["parameters_page"]()
    assert (ROOT / "docs/parameters.md").read_text(encoding="utf-8") == made


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/python.md", "docs/gymnasium.md", "docs/debugger.md", "docs/studies.md"],
)
def test_the_python_examples_run(page, capsys):
    for block in blocks(page, "python"):
        exec(block, {})
    assert "target = R" in capsys.readouterr().out


def test_the_example_world_opens():
    world = parse_world(blocks("docs/worlds.md")[0], "docs")
    assert (world.title, world.amounts[0, 4], world.amounts[1, 4]) == ("Two rooms", 10, 2.5)


def test_the_example_graph_and_episodes_open():
    _, changing, graph, reward_process, car = blocks("docs/worlds.md")
    assert parse_world(changing, "docs").change_steps == (500,)
    assert parse_world(car, "docs").force == 0.002
    assert parse_world(graph, "docs").fixed_probabilities()[0].tolist() == [0.25, 0.75, 0]
    assert parse_world(reward_process, "docs").action_names == ("go",)
    worlds = [episodes_world(text, "docs", "") for text in blocks("docs/data.md")]
    cut_off = [[episode.cut_off for episode in world.recorded_episodes] for world in worlds]
    assert cut_off == [[0, 0, 1], [0, 0], [0, 1]]


def test_the_readme_lists_every_page_and_counts_right():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    table = readme.partition("## Manual")[2]
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in table] == []
    counts = re.findall(r"(\d+)\s+\[(?:methods|worlds|lessons)\]", readme)
    assert counts == [str(len(each)) for each in (ALGORITHMS, WORLDS, lessons())]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_link_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES]:
        for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text(encoding="utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))
    assert broken == []


def test_every_method_world_and_lesson_is_listed():
    for page, names in ("algorithms", ALGORITHMS), ("worlds", WORLDS), ("lessons", lessons()):
        text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
        assert [name for name in names if f"\n| `{name}` |" not in text] == []


def test_every_figure_option_and_fact_of_a_lesson_is_listed():
    text = (ROOT / "docs/writing-lessons.md").read_text(encoding="utf-8")
    for name, kind in FIGURE_KINDS.items():
        row = re.search(rf"\n\| `{name}\b.*", text.partition("## Figures")[2])[0]
        assert [each for each in kind.reader().OPTIONS if f"`{each}" not in row] == []
    assert [name for name in [*RUN_FACTS, *STUDY_FACTS] if f"`{name}`" not in text] == []


def test_the_example_study_and_lesson_open():
    assert len(parse_study(blocks("docs/studies.md")[0], "docs", ROOT).arms) == 10
    [page] = parse_lesson(blocks("docs/writing-lessons.md")[0], "docs", ROOT).pages
    [(_, answer, moment)] = page.questions
    assert filled_answer(answer, moment, page.timeline()).startswith("−1, since")
    [quiz] = parse_lesson(blocks("docs/writing-lessons.md")[1], "docs", ROOT).pages
    assert len(quiz.stages) == 2


def test_the_example_map_opens(tmp_path):
    (path := tmp_path / "map.txt").write_text(blocks("docs/maps.md")[0])
    assert read_world(path).shape == (3, 4)

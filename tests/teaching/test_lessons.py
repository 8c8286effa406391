"""The list of lessons, the command that exports one, and the answers of the released lessons.

Those are of format 1. The claims of today's pages are checked on screen, in `tests/ui/slides`.
"""

import csv
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdlab
from tdlab.experiments.compare import iter_results
from tdlab.teaching.lessons.facts import facts_in
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson, parse_lesson
from tests.support import processes
from tests.support.answers import filled_answer

FORMAT_1 = Path(__file__).parents[1] / "samples" / "format-1-lessons"
SEEDS = pytest.mark.parametrize("seed", [0, 1])


@cache
def page_of(name, number, seed=0):
    [path] = FORMAT_1.glob(f"??-{name}.lesson")
    page = find_lesson(path).pages[number - 1]
    configs = tuple(replace(each, seed=seed) for each in page.group_config.configs)
    study = page.study and replace(page.study, seed=seed)
    return replace(page, group_config=replace(page.group_config, configs=configs), study=study)


@cache
def results_of(name, number, seed=0):
    return list(iter_results(page_of(name, number, seed).study))[-1]


def answers(name, number, seed=0):
    page = page_of(name, number, seed)
    texts = []
    for _, answer, moment in page.questions:
        needs_study = any(fact.is_about_study for fact in facts_in(answer))
        results = results_of(name, number, seed) if needs_study else None
        texts.append(filled_answer(answer, moment, page.timeline(), results))
    return " ".join(texts).replace("\\", "")  # without the escapes of Markdown


def numbers(name, number, seed=0):
    found = re.findall(r"−?\d+(?:\.\d+)?", answers(name, number, seed).replace(",0", "0"))
    return [float(each.replace("−", "-")) for each in found]


def runs_of(name, number, seed):
    page = page_of(name, number, seed)
    list((timeline := page.timeline()).iter_seek(page.goal))
    return [
        tdlab.Run.on(timeline, learner_index) for learner_index in range(len(timeline.learners))
    ]


def near(found, expected, margins):
    return bool((abs(np.array(found) - expected) <= margins).all())


def test_all_are_listed_and_the_released_names_remain():
    released = {path.stem.partition("-")[2] for path in FORMAT_1.iterdir()}
    assert len(released) == 19 and released <= set(lessons())
    assert processes.answer("list")["lessons"] == list(lessons())


@pytest.mark.parametrize(
    ("name", "number", "facts"),
    [
        ("three-targets", 1, ["SARSA −6.4, Expected SARSA −3.16, Q-learning −2.8"]),
        ("monte-carlo", 1, ["First visit: 10. Every visit: 8.5"]),
        ("ten-episodes", 1, ["Monte Carlo: 0.45", "Expected SARSA: 0.48125"]),
        ("ten-episodes", 2, ["½ × 1 + ½ × 0.2 = 0.8"]),
        ("batch", 1, ["Batch TD says 0.75", "Batch MC says 0,"]),
        ("slow-flow", 1, ["0.75 and 0;", "is 0.225"]),
        ("slow-flow", 2, ["10, 20 and 40"]),
        ("slow-flow", 3, ["5, 5 and 5", "1, 1 and 1"]),
        ("n-step-or-traces", 1, ["SARSA 1,", "SARSA 10,", "all 17"]),
        ("n-step-or-traces", 3, ["δ is 1, and 17 values"]),
        (
            "n-step-or-traces",
            4,
            ["3 rise: Q((0, 4), right) by 0.1,", "0.09025.", "5 do", "0.0814506."],
        ),
        ("gradients", 2, ["Φ(S′): 800 of 1,200", "change: 400 of 1,200"]),
        ("gradients", 3, ["]: 400 of 1,200", "updates 400 of 1,200"]),
    ],
)
@SEEDS
def test_exact_answers(name, number, facts, seed, interpreted):
    assert [fact for fact in facts if fact not in answers(name, number, seed)] == []


@SEEDS
def test_bellman_and_three_targets(seed):
    backup, stored, exact = numbers("bellman", 1, seed)
    assert backup == stored == exact
    *_, q, v = numbers("bellman", 2, seed)
    assert v < q
    exact, swept, sampled = numbers("bellman", 3, seed)
    assert near([swept, sampled], exact, [1e-6, 0.3])
    _, greedy, _, exploring = numbers("three-targets", 2, seed)
    assert exploring < -20 and greedy == pytest.approx(-13, abs=0.01)


@SEEDS
def test_monte_carlo(seed):
    assert -0.052 < numbers("monte-carlo", 2, seed)[-1] <= -0.0465
    [run] = runs_of("monte-carlo", 4, seed)
    assert 63 <= np.count_nonzero(run.learner.step_log.totals.all_visits()) <= min(run.step, 4000)


def test_a_lesson_writes_its_figure_or_data(tmp_path):
    outs = "--out", tmp_path / "a.csv", "--out", tmp_path / "a.png"
    assert processes.tdlab("lesson", "ten-episodes", *outs).returncode == 0
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        values = {row["action"]: float(row["value"]) for row in csv.DictReader(file)}
    assert values == pytest.approx({"a1": 0, "a2": 0.8, "a3": 1, "a4": 0.2})
    assert (tmp_path / "a.png").stat().st_size > 10_000
    assert "Did you mean cliff" in processes.tdlab("lesson", "clif", *outs).stderr


TEXT = (FORMAT_1 / "07-n-step-or-traces.lesson").read_text("utf-8") + (
    FORMAT_1 / "13-cliff.lesson"
).read_text("utf-8").partition("\n\n")[2]


@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.text(":= \n01{}*/#", max_size=4))
def test_a_damaged_lesson_reads_or_says_why(place, cut, patch):
    try:
        assert parse_lesson(TEXT[:place] + patch + TEXT[place + cut :], "a.lesson", Path()).pages
    except tdlab.InputError as error:
        assert str(error).startswith("a.lesson")

"""Every page opens, its figures are the published ones, and its claims hold on other seeds."""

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
from tdlab.debugger.tasks import finish
from tdlab.experiments.compare import iter_results
from tdlab.teaching.lessons.facts import answering, facts_in
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson, parse_lesson
from tests.support import processes
from tests.ui.conftest import start, themed  # noqa: F401

SEEDS = pytest.mark.parametrize("seed", [0, 1])


@cache
def page_of(name, number, seed=0):
    page = find_lesson(name).pages[number - 1]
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
        texts.append(finish(answering(answer, moment, page.timeline(), results)))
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


def test_all_nineteen_are_listed():
    assert len(processes.answer("list")["lessons"]) == len(lessons()) == 19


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
        ("driving-home", 1, ["Monte Carlo: 43", "TD: 40"]),
        ("driving-home", 2, ["10, −5, 5, 3, 0"]),
        ("maximization-bias", 1, ["−0.1"]),
        ("tree-backup", 2, ["0.2935 and 0.2935"]),  # 1 − 0.9 × 2 + 0.81 × 0 + 0.729 × 1.5
        ("lambda-return", 1, ["39"]),
        ("lambda-return", 2, ["0.5, 0.25, 0.125, 0.0625, 0.0625"]),
        ("lambda-return", 3, ["TD(λ) 34.5625, and the λ-return 34.5625"]),
    ],
)
@SEEDS
def test_exact_answers(name, number, facts, seed):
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
def test_monte_carlo_and_its_rivals(seed):
    assert -0.052 < numbers("monte-carlo", 2, seed)[-1] <= -0.0465
    [run] = runs_of("monte-carlo", 4, seed)
    assert 63 <= np.count_nonzero(run.learner.step_log.totals.all_visits()) <= min(run.step, 4000)
    online, whole, batch = results_of("ten-episodes", 3, seed).curves[:, 29]
    assert batch < online < whole
    td, mc = results_of("batch", 2, seed).curves
    assert td[0] == pytest.approx(mc[0]) and (td[2:] < mc[2:]).all()
    assert near(td[[9, 24, 49, 99]], [0.122, 0.075, 0.053, 0.037], [0.03, 0.019, 0.013, 0.009])
    assert near(mc[[9, 24, 49, 99]], [0.176, 0.113, 0.080, 0.056], [0.035, 0.023, 0.017, 0.012])


@SEEDS
def test_the_random_walk(seed):
    assert re.search(r": V\((A\) by −|E\) by )0.05\.", answers("random-walk", 1, seed))
    curves = results_of("random-walk", 2, seed).curves
    late = [0.035, 0.055, 0.071, 0.097, 0.081, 0.094, 0.107]
    assert near(curves[:, 99], late, [0.007, 0.01, 0.012, 0.01, 0.016, 0.02, 0.022])
    assert near(curves[:3, 9], [0.175, 0.128, 0.095], [0.002, 0.004, 0.007])
    assert curves[:3, 24].max() < curves[3:, 24].min()


@SEEDS
def test_the_wind_and_the_cliff(seed):
    assert near(results_of("windy", 3, seed).scores, [20.4, 11.1, 11.5, 38], [1.5, 1, 1.2, 11])
    sarsa, q_learning = (run.test_greedy() for run in runs_of("cliff", 1, seed))
    assert sarsa.total in (-15, -17) and q_learning.total == -13
    assert near(results_of("cliff", 2, seed).scores, [-26.7, -50], [4, 4.5])


@SEEDS
def test_step_sizes_on_the_cliff(seed):
    scores = results_of("cliff-step-sizes", 1, seed).scores
    early = [[-139.4, -71.1, -72.0], [-150.3, -80.2, -75.1], [-134.2, -56.3, -44.2]]
    assert near(scores[:3, [0, 4, 9]], early, [[2, 2.1, 3.3], [2.7, 2.2, 2.3], [2, 1, 0.9]])
    assert near(scores[3, [0, 4, 6, 8]], [-22, -27, -38.8, -85], [0.5, 0.9, 2.5, 9])
    assert near(scores[4:, [0, 9]], [[-50.8, -51], [-20.9, -20.7]], [[1], [0.3]])
    assert scores[3, 9] < -500
    full = page_of("cliff-step-sizes", 1).study.at_full_size
    assert {(arm.runs, arm.episodes) for arm in full.arms} == {(50_000, 100), (10, 100_000)}


@SEEDS
def test_maximization_bias_and_afterstates(seed):
    single, double = (
        100 * results_of("maximization-bias", 2, seed).curves[:, [0, 9, 24, 49, 99, 299]]
    )
    assert near(single, [50, 87.2, 93.3, 82.8, 45.9, 11.8], [2.3, 1.5, 1.2, 1.7, 2.3, 1.5])
    assert near(double, [50, 45.2, 23.4, 13.7, 9.1, 6.9], [2.3, 2.3, 1.9, 1.6, 1.3, 1.2])
    assert numbers("afterstates", 1, seed)[0] >= 2
    assert numbers("afterstates", 2, seed)[-1] >= 0.97


@SEEDS
def test_n_and_lambda_on_the_long_walk(seed):
    by_n, by_lambda = (
        results_of(*page, seed).scores[0] for page in (("n-step-walk", 2), ("lambda-return", 4))
    )
    assert by_n[0] == pytest.approx(0.547723, abs=1e-6)
    at_four_tenths = [0.412, 0.310, 0.263, 0.315, 0.415, 0.534, 0.640, 0.701, 0.717, 0.719]
    assert near(
        by_n[7],
        at_four_tenths,
        [0.003, 0.01, 0.021, 0.024, 0.024, 0.026, 0.029, 0.034, 0.036, 0.037],
    )
    assert near(
        by_lambda[7, [0, 2, 3, 7]], [0.420, 0.261, 0.308, 0.719], [0.003, 0.023, 0.028, 0.037]
    )
    for scores in by_n, by_lambda:
        assert 0 < scores.min(axis=0).argmin() < 4
        assert (np.diff(scores.argmin(axis=0)) <= 0).all()
    together = results_of("lambda-return", 5, seed)
    assert np.ptp(together.scores[:3].min(axis=1)) < 0.02
    assert together.aggregates[-1].outcome_counts["diverged"] > 0


@SEEDS
def test_the_car(seed):
    boxes, table, bumps, network = results_of("table-to-rbf", 4, seed).curves
    assert boxes[-10:].mean() > 500 > table[-10:].mean() and network[-1] < 250
    assert bumps[9] < table[9] / 2
    semi, full = results_of("gradients", 5, seed).curves[:, -1]
    assert semi < 200 and full > 900


def test_a_lesson_writes_its_figure_or_data(tmp_path):
    outs = "--out", tmp_path / "a.csv", "--out", tmp_path / "a.png"
    assert processes.tdlab("lesson", "ten-episodes", *outs).returncode == 0
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        values = {row["action"]: float(row["value"]) for row in csv.DictReader(file)}
    assert values == pytest.approx({"a1": 0, "a2": 0.8, "a3": 1, "a4": 0.2})
    assert (tmp_path / "a.png").stat().st_size > 10_000
    assert "Did you mean cliff" in processes.tdlab("lesson", "clif", *outs).stderr


TEXT = (
    lessons()["n-step-or-traces"].file.read_text("utf-8")
    + lessons()["cliff"].file.read_text("utf-8").partition("\n\n")[2]
)


@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.text(":= \n01{}*/#", max_size=4))
def test_a_damaged_lesson_reads_or_says_why(place, cut, patch):
    try:
        assert parse_lesson(TEXT[:place] + patch + TEXT[place + cut :], "a.lesson", Path()).pages
    except tdlab.InputError as error:
        assert str(error).startswith("a.lesson")

"""The arguments of a lesson's facts."""

from pathlib import Path

import pytest

from tdlab.core.errors import InputError
from tdlab.experiments.compare import iter_results
from tdlab.experiments.study_file import parse_study
from tdlab.teaching.lessons.facts import parse_fact, run_fact, study_fact
from tdlab.teaching.lessons.reading import parse_lesson

STUDY = "tdlab study 1\nworld: random-walk\nmethod: td\nepisodes: 3\nruns: 2\n"

pytestmark = pytest.mark.usefixtures("interpreted")


def page_of(text):
    return parse_lesson(f"tdlab lesson 2\npage: One\n{text}", "test", Path()).pages[0]


@pytest.mark.parametrize(
    ("world", "name"),
    [
        ("cliff", "discounts"),
        ("puddle", "weight"),
        ("puddle", "weight-history"),
        ("puddle", "values-across"),
    ],
)
def test_two_numbers_after_a_fact_about_a_run_are_not_read_as_one(world, name):
    timeline = page_of(f"world: {world}\nlearner: sarsa\n").timeline()
    assert not isinstance(run_fact(parse_fact(f"{name} 1")[0], timeline), InputError)
    refusal = run_fact(parse_fact(f"{name} 0 1")[0], timeline)
    assert isinstance(refusal, InputError) and "0 1" in str(refusal)


@pytest.mark.parametrize("name", ["curve", "score"])
def test_two_numbers_after_a_fact_about_a_study_are_not_read_as_one(name):
    study = parse_study(STUDY, "test", Path())
    results = list(iter_results(study))[-1]
    assert isinstance(study_fact(parse_fact(f"{name} 1")[0], results), float)
    refusal = study_fact(parse_fact(f"{name} 0 1")[0], results)
    assert isinstance(refusal, InputError) and "0 1" in str(refusal)

"""A handout's studies run in the background, so that the window answers and Cancel works."""

import threading
from contextlib import closing

import pytest

from tdlab.experiments.compare import iter_results
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.app.handout import write_handout

LESSON = """tdlab lesson 2
title: A study

page: A comparison
world: track
study:
    method: q-learning
    measure: return
    episodes: 3
    runs: 2
figure: study
"""


@pytest.fixture
def lesson(themed, interpreted, tmp_path, monkeypatch):
    """Running a study on the main thread fails."""
    monkeypatch.delattr("tdlab.ui.app.slide_export.iter_results")
    monkeypatch.setattr("tdlab.jit.kernels.Kernel.load", lambda *_: None)
    (path := tmp_path / "a.lesson").write_text(LESSON)
    return find_lesson(str(path))


def test_the_main_thread_runs_no_study(lesson, tmp_path):
    fractions = list(write_handout(lesson, [0], tmp_path / "a.pdf"))
    assert fractions == sorted(fractions)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_handout_can_be_cancelled_during_a_study(lesson, tmp_path, monkeypatch):
    may_start = threading.Event()

    def held_back(*arguments):
        assert may_start.wait(30)
        return iter_results(*arguments)

    monkeypatch.setattr("tdlab.ui.worker.study_runner.iter_results", held_back)
    with closing(write_handout(lesson, [0], tmp_path / "a.pdf")) as steps:
        assert [next(steps) for _ in range(5)] == [0] * 5
        may_start.set()
    assert not (tmp_path / "a.pdf").exists()

"""The lists of kernels are those that running really asks for."""

from dataclasses import replace

import pytest

import tdlab
from tdlab.config.compatibility import incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.debugger.tasks import finish
from tdlab.engine import exact_values
from tdlab.experiments.jobs import run_job, split_into_jobs
from tdlab.experiments.multi_run import MultiRun
from tdlab.io.resolve import built_in
from tdlab.jit.kernels import Kernel
from tdlab.preparation import needed_kernels
from tdlab.teaching.lessons.facts import run_fact
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson, parse_lesson
from tdlab.timeline.playhead import SeekTarget
from tdlab.ui.session.document import built_in_document
from tdlab.ui.session.session import _first_run
from tests.support.compiling import folder_of, folders, record_kernels

FEW_STEPS = 45


class Loading(Exception):
    """Ends a job at the point where it would wait for its kernel."""


@pytest.fixture
def used(interpreted, monkeypatch):
    monkeypatch.setattr(Kernel, "load", lambda *_: None)
    return record_kernels(monkeypatch)


def shortened(goal):
    return goal._replace(step=min(goal.step, FEW_STEPS))


def kernels_of_study(study, monkeypatch):
    def load(kernel, *_):
        raise Loading(folder_of(kernel))

    with monkeypatch.context() as patch:
        patch.setattr(Kernel, "load", load)
        for arm in study.arms:
            job = split_into_jobs(arm, study.measure, 1)[0]
            with pytest.raises(Loading) as caught:
                run_job(job)
            yield caught.value.args[0]


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_lists_just_what_its_pages_and_answers_use(name, used, monkeypatch):
    lesson = find_lesson(name)
    fast_kernels = set()
    for page in lesson.pages:
        used.clear()
        timeline = page.timeline()
        learners = timeline.learners if page.has_run else []
        finish(timeline.iter_seek(shortened(page.goal)))
        used.update(folder_of(learner.kernel) for learner in learners)  # as in the window
        for fact in {fact for stage in page.stages for fact in stage.facts}:
            if not fact.is_about_study:
                finish(
                    timeline.iter_seek(shortened(fact.moment.goal if fact.moment else page.goal))
                )
                run_fact(fact, timeline)
        if page.study:
            used.update(kernels_of_study(page.study, monkeypatch))
        listed = list(needed_kernels.for_page(page))
        assert used <= folders(listed), page.title
        unused = {entry.function.__name__ for entry in listed if entry.folder not in used}
        assert unused <= {"sweep_improvements", "fill_probabilities"}  # which depend on the solving
        fast_kernels |= {
            folder_of(each.fast_kernel) for each in learners if each.can_use_fast_kernel
        }
    of_pages = folders(entry for page in lesson.pages for entry in needed_kernels.for_page(page))
    assert folders(needed_kernels.for_built_in_lesson(name)) == of_pages | fast_kernels


def test_listing_takes_no_step_and_solves_nothing(used, monkeypatch, tmp_path):
    monkeypatch.setattr("tdlab.solvers.bellman.Bellman.__init__", lambda *_: pytest.fail("solved"))
    text = "tdlab lesson 1\nworld: maze\npage: One\nlearner: td policy=optimal gamma=0.77\n"
    text += "study:\n    method: td policy=optimal gamma=0.77\n    measure: rms\n"
    entries = list(needed_kernels.for_lesson(parse_lesson(text, "mine.lesson", tmp_path)))
    assert [each.function.__name__ for each in entries] == ["run_loop", "run_measured", "run_loop"]
    assert not used
    monkeypatch.undo()
    assert entries[0].folder == folder_of(tdlab.Run("maze", "td", policy="optimal").learner.kernel)


def test_a_lesson_of_text_needs_no_kernel(tmp_path):
    text = "tdlab lesson 2\npage: Targets\nfigure: table\n    header: Method\n    row: SARSA\n"
    assert not list(needed_kernels.for_lesson(parse_lesson(text, "mine.lesson", tmp_path)))


def test_later_pages_come_first(tmp_path):
    methods = "sarsa", "q-learning", "expected-sarsa"
    pages = "".join(f"page: {name}\nlearner: {name}\n" for name in methods)
    lesson = parse_lesson(f"tdlab lesson 2\nworld: cliff\n{pages}", "mine.lesson", tmp_path)
    first_of = [next(needed_kernels.for_page(page)).folder for page in lesson.pages]
    listed = [entry.folder for entry in needed_kernels.for_lesson(lesson, first_page=2)]
    assert listed[0] == first_of[2] != first_of[0]
    assert folders(needed_kernels.for_lesson(lesson)) == set(listed)


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_lists_what_the_window_and_the_run_command_use(name, used):
    config = _first_run(built_in_document(name), "q-learning", None).config
    run = tdlab.Run.of(config)
    finish(run.timeline.iter_seek(SeekTarget(3)))
    MultiRun(config, runs=1, steps=3).run()
    assert len(used) == 2
    assert used <= folders(needed_kernels.for_built_in_world(name))


def test_a_large_world_lists_the_solver_s_kernels(used, monkeypatch, tmp_path):
    monkeypatch.setattr("tdlab.solvers.bellman.WORTH_COMPILING", 0)
    text = "tdlab lesson 1\npage: One\nworld: open\nset: size=32x32 slip=0.3\nlearner: sarsa\n"
    [page] = parse_lesson(text, "mine.lesson", tmp_path).pages
    [config] = page.group_config.configs
    exact_values.solve(config, "optimal")
    exact_values.solve(config, "current", tdlab.Run.of(config).learner.values())
    assert len(used) == 2
    assert used <= folders(needed_kernels.for_page(page))


@pytest.mark.parametrize("name", ["cliff", "mountain-car"])
def test_the_other_methods_are_those_that_suit_the_world(name):
    config = RunConfig(built_in(name), "sarsa")
    others = [each for each in ALGORITHMS if not incompatibility(each, config.world)]
    expected = [
        folder_of(tdlab.Run.of(replace(config, algorithm=each)).learner.kernel)
        for each in others
        if each != "sarsa" and ALGORITHMS[each].source.startswith("tdlab.")
    ]
    assert [entry.folder for entry in needed_kernels.for_other_methods(config)] == expected


def test_an_environment_that_is_always_interpreted_needs_nothing():
    config = tdlab.Run("gym:CartPole-v1", "sarsa").config
    assert list(needed_kernels.for_other_methods(config)) == []

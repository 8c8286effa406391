"""Compiling ahead and the Prepare button, with a stand-in for the compiler."""

import pytest

from tdlab.preparation import needed_kernels
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.panels.lesson_panel import NAME_ROLE
from tdlab.ui.session.preparation import likely_next
from tests.support.compiling import FakeCompiler, folders, store_code, use_empty_cache


@pytest.fixture
def compiler(monkeypatch, tmp_path, interpreted):
    use_empty_cache(monkeypatch, tmp_path)
    monkeypatch.setattr("tdlab.ui.session.preparation.PLANNING_DELAY", 0)
    monkeypatch.setattr("tdlab.ui.session.preparation.READINESS_DELAY", 0)
    return FakeCompiler(monkeypatch)


def ready_lessons(panel):
    items = [panel.list.item(index) for index in range(panel.list.count())]
    return [item.data(NAME_ROLE) for item in items if item.toolTip().startswith("Ready")]


def lessons_within(*names):
    """Return the lessons that need no kernels but those of these."""
    needs = {name: folders(needed_kernels.for_built_in_lesson(name)) for name in lessons()}
    compiled = set().union(*(needs[name] for name in names))
    return [name for name, needed in needs.items() if needed <= compiled]


def test_the_open_lesson_comes_first_then_other_methods_then_the_next_lessons():
    lesson = find_lesson("table-to-rbf")
    config = lesson.pages[0].group_config.configs[0]
    expected = [
        *needed_kernels.for_lesson(lesson, first_page=1),
        *needed_kernels.for_other_methods(config),
        *needed_kernels.for_built_in_lesson("table-to-rbf"),
        *needed_kernels.for_built_in_lesson("gradients"),
    ]
    order = [entry.folder for entry in likely_next(lesson, 0, config)]
    assert order[: len(expected)] == [entry.folder for entry in expected]
    assert folders(needed_kernels.for_built_in_lesson("bellman")) <= set(order)


def test_the_window_compiles_ahead_until_all_is_ready_unless_that_is_turned_off(compiler, start):
    compiler.is_held = True
    app = start()
    panel = app.panel("Lessons")
    status = f"0 of {len(lessons())} are ready."
    app.wait(lambda: panel.preparation_bar.status.text() == status)
    assert not compiler.started  # Only the real application starts it.
    app.window.start_compiling_ahead()
    app.wait(lambda: compiler.busy)
    assert [each.lowest_priority for each in compiler.busy] == [True]
    app.window.commands["compile ahead"].trigger()
    assert not compiler.busy
    app.window.shut_down()

    compiler.is_held = False
    app = start()
    app.window.start_compiling_ahead()
    assert not app.session.preparation.compiles_ahead
    app.window.commands["compile ahead"].trigger()
    panel = app.panel("Lessons")
    app.wait(lambda: panel.preparation_bar.status.text() == "All lessons are ready.")
    assert ready_lessons(panel) == list(lessons())
    assert not panel.preparation_bar.prepare.isVisible()
    app.wait(lambda: all(process.is_closed for process in compiler.processes))


def test_the_button_prepares_with_progress_and_can_be_cancelled(compiler, start):
    for entry in needed_kernels.for_built_in_lesson("gradients"):
        store_code(entry.folder)
    compiler.is_held = True
    app = start()
    panel = app.panel("Lessons")
    app.wait(lambda: ready_lessons(panel) == lessons_within("gradients"))
    app.session.lesson_state.open(find_lesson("driving-home"))  # two methods, with two kernels each
    page = app.window.theme_controller.lesson_page
    bar = page.preparation_bar
    app.wait(bar.prepare.isVisible)
    app.click(bar.prepare)
    app.wait(lambda: len(compiler.busy) == 2)
    compiler.busy[0].finish()
    app.wait(lambda: bar.status.text() == "Compiling: 25%")
    assert bar.progress.isVisible() and bar.progress.value() == 250
    app.click(bar.cancel)
    assert not compiler.busy and not bar.progress.isVisible()

    compiler.is_held = False
    compiler.can_write = False
    app.click(bar.prepare)
    app.wait(bar.failure.isVisible)
    assert "cannot be stored" in bar.failure.text()

    compiler.can_write = True
    app.click(bar.prepare)
    app.wait(lambda: not bar.status.isVisible())
    app.click(page.back)
    assert ready_lessons(app.panel("Lessons")) == lessons_within("gradients", "driving-home")


def test_closing_the_window_ends_the_compiling(compiler, start):
    compiler.is_held = True
    app = start()
    app.session.preparation.prepare(find_lesson("cliff"))
    app.wait(lambda: compiler.busy)
    app.window.shut_down()
    assert not compiler.busy
